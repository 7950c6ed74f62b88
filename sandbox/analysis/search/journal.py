"""The journal: a line of JSON for each finished run, from which a job goes on after a stop."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import msgspec

from sandbox.analysis.search.job import Result
from sandbox.analysis.search.ranges import Values
from sandbox.documents.files import blaming, refuse_newer, refuse_pointer
from sandbox.errors import InputError

FORMAT, VERSION = "jounce-journal", 1
MAX_BYTES = 2**30
_HEADER_BYTES = 4096


class _Header(msgspec.Struct):
    format: str
    version: int
    job: str = ""


class _Line(msgspec.Struct):
    values: Values
    result: Result


class Journal:
    """``results`` has every run so far, of this process and of those before it."""

    def __init__(self, path: Path, file: BinaryIO) -> None:
        self.path, self._file = path, file
        self.results: dict[Values, Result] = {}

    def add(self, values: Values, result: Result) -> None:
        """Keep a result. It outlasts the process from now on."""
        self.results[values] = result
        self._write(_Line(values, result))

    def _write(self, line: _Header | _Line) -> None:
        with blaming(self.path):
            self._file.write(msgspec.json.encode(line) + b"\n")
            self._file.flush()

    def _begin(self, job: str) -> None:
        self._file.seek(0)
        if not (line := self._file.readline(_HEADER_BYTES)):
            self._write(_Header(FORMAT, VERSION, job))
            return
        self._check(line, job)
        for line in self._file:
            with suppress(msgspec.MsgspecError, UnicodeError):  # A torn line's run is done again.
                found = msgspec.json.decode(line, type=_Line)
                self.results[found.values] = found.result
        if not line.endswith(b"\n"):
            self._file.write(b"\n")

    def _check(self, line: bytes, job: str) -> None:
        path, header = self.path, None
        refuse_pointer(path, line)
        with suppress(msgspec.MsgspecError, UnicodeError):
            header = msgspec.json.decode(line.decode("utf-8-sig"), type=_Header)
        if not header or header.format != FORMAT:
            raise InputError(f"{path}: this is not a journal, and is left as it is")
        refuse_newer(path, header.version, VERSION)
        if header.job != job:
            raise InputError(
                f"{path}: this is the journal of another job, whose vehicle, parameters, "
                "manoeuvres, trace, plugins or Jounce differ; name another, or delete it"
            )
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: it is larger than the limit of {MAX_BYTES >> 20} MB")


@contextmanager
def open_journal(path: Path, job: str) -> Iterator[Journal]:
    """Yield the journal of a job, given its digest. The file is made if there is none."""
    with blaming(path):
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: a journal must be a regular file")
        file = path.open("a+b")
    with file:
        journal = Journal(path, file)
        with blaming(path):
            journal._begin(job)
        yield journal
