"""The arrays that are too large for TOML, in NumPy files beside the document that names them.

A file is named after its contents. So writing one never loses another, and documents can share it.
"""

import re
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypeAlias

import msgspec
import numpy as np
import numpy.typing as npt
import xxhash

from sandbox.documents.files import blaming, refuse_pointer, replacing
from sandbox.documents.model import Model
from sandbox.errors import InputError
from sim import Heightfield, TriangleMesh
from sim.parameters.paths import ParameterError, join

Arrays: TypeAlias = dict[str, npt.NDArray[Any]]

MAX_ARRAY_BYTES = 768 * 2**20
_INLINE_BYTES = 16 * 2**10  # A smaller geometry is written as lists of numbers.
_NAME = re.compile(r"(mesh|heightfield|model)-[0-9a-f]{16}\.npz")
_TYPES = {
    "vertices": "<f8",
    "triangles": "<u4",
    "heights": "<f8",
    "face_materials": "u1",
    "colours": "u1",
}


def set_aside(value: object) -> tuple[str, Arrays] | None:
    """Return the name and the contents of a value's file, if it needs one."""
    if not isinstance(value, TriangleMesh | Heightfield | Model):
        return None
    arrays: Arrays = {}
    for field in (it for it in value.__struct_fields__ if it in _TYPES):
        array = np.frombuffer(getattr(value, field), _TYPES[field])
        width = getattr(value, "columns", 3)
        arrays[field] = array if field == "face_materials" else array.reshape(-1, width)
    if not isinstance(value, Model) and sum(it.nbytes for it in arrays.values()) <= _INLINE_BYTES:
        return None
    return f"{value.__struct_config__.tag or 'model'}-{_digest(arrays)}.npz", arrays


def files_of(value: object) -> Iterator[tuple[str, Arrays]]:
    """Yield the name and the contents of each file that a document needs."""
    if found := set_aside(value):
        yield found
    elif isinstance(value, msgspec.Struct):
        for part in msgspec.structs.astuple(value):
            yield from files_of(part)
    elif isinstance(value, tuple) and value and isinstance(value[0], msgspec.Struct):
        for part in value:
            yield from files_of(part)


def write_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    """Write a file, unless it is there and sound."""
    try:
        _read(path)
    except InputError:
        with replacing(path) as partial, partial.open("wb") as file:
            np.savez(file, **arrays)


def with_arrays_read(
    data: Any, folder: Path, known: Mapping[str, Arrays] | None = None, path: str = ""
) -> Any:
    """Return a document's plain data with each ``file`` replaced by the fields that it holds."""
    if isinstance(data, list) and data and isinstance(data[0], dict):
        return [with_arrays_read(it, folder, known, join(path, i)) for i, it in enumerate(data)]
    if not isinstance(data, dict):
        return data
    if not ("file" in data and path.endswith(("geometry", "model"))):
        return {
            key: with_arrays_read(it, folder, known, join(path, key)) for key, it in data.items()
        }
    if not _NAME.fullmatch(name := str(data["file"])):
        reason = f"{name!r} is not a name that Jounce gave; jounce import reads meshes and pictures"
        raise ParameterError(join(path, "file"), reason)
    try:
        arrays = (known or {}).get(name) or _read(folder / name)
    except InputError as error:
        raise ParameterError(join(path, "file"), str(error)) from None
    fields: dict[str, Any] = {key: it for key, it in data.items() if key != "file"}
    if "heights" in arrays:
        fields["columns"] = arrays["heights"].shape[-1]
    return fields | {field: array.tobytes() for field, array in arrays.items()}


def _digest(arrays: Arrays) -> str:
    digest = xxhash.xxh3_64()
    for field, array in sorted(arrays.items()):
        digest.update(f"{field} {array.dtype.str} {array.shape}".encode())
        digest.update(array.tobytes())
    return digest.hexdigest()


def _read(path: Path) -> Arrays:
    with blaming(path), path.open("rb") as file:
        refuse_pointer(path, file.read(32))
        try:
            with zipfile.ZipFile(file) as archive:
                if sum(it.file_size for it in archive.infolist()) > MAX_ARRAY_BYTES:
                    raise InputError(
                        f"{path}: it holds over the limit of {MAX_ARRAY_BYTES >> 20} MB"
                    )
                arrays = {
                    it.removesuffix(".npy"): np.lib.format.read_array(archive.open(it))
                    for it in archive.namelist()
                }
        except (zipfile.BadZipFile, zlib.error, ValueError, EOFError, MemoryError, RuntimeError):
            arrays = {}
    if not path.stem.endswith(_digest(arrays)):
        raise InputError(f"{path}: it is damaged or has been changed; import its source again")
    return arrays
