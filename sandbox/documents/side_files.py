"""The files that a model names: glTF's buffers and textures, and OBJ's materials."""

import os
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from sandbox.documents.files import blaming, refuse_pointer
from sandbox.errors import InputError


class SideFiles:
    """They must be in the model's folder or below it, and share the model's limit of size."""

    def __init__(self, model: Path, limit: int) -> None:
        self._model, self._folder = model, Path(os.path.realpath(model.parent))
        self._limit, self._used = limit, model.stat().st_size
        self.passed_over: list[str] = []  # Why each that only decorates was not read.

    def read(self, name: str) -> bytes:
        """Return the contents of a file that the model cannot do without."""
        source = f"{self._model}: its file {name[:200]!r}"
        with blaming(source):
            if not (path := self.find(name)):
                raise InputError(f"{source} is not in the model's folder or below it; put it there")
            if self._used + (size := path.stat().st_size) > self._limit:
                raise InputError(f"{source} takes it past the limit of {self._limit >> 20} MB")
            self._used += size
            contents = path.read_bytes()
        refuse_pointer(source, contents)
        return contents

    def decoration(self, name: str) -> bytes:
        """Return the contents of one that gives only colours, or else nothing."""
        try:
            return self.read(name)
        except InputError as error:
            self.passed_over.append(str(error).removeprefix(f"{self._model}: "))
            return b""

    def find(self, name: str) -> Path | None:
        """Return what a URI or a path names. One from another machine may be beside the model."""
        spellings = [it.replace("\\", "/") for it in (unquote(name), name) if "\0" not in it]
        for spelling in (*spellings, *(PurePosixPath(it).name for it in spellings)):
            path = Path(os.path.realpath(self._folder / spelling))
            if path.is_relative_to(self._folder) and os.path.isfile(path):  # noqa: PTH113, as it never raises.
                return path
        return None
