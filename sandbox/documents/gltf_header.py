"""Checks what a glTF file says of its data, before any room is made for that."""

import json
import re
from pathlib import Path
from typing import Annotated, Literal, TypeAlias, TypeVar

import msgspec

from sandbox.documents.files import blaming
from sandbox.documents.mesh_parts import MAX_MESH_BYTES
from sandbox.documents.obj_files import too_many_triangles
from sandbox.documents.side_files import SideFiles
from sandbox.errors import InputError
from sim.geometry.shapes import MAX_TRIANGLES
from sim.parameters.paths import ParameterError

Count: TypeAlias = Annotated[int, msgspec.Meta(ge=0)]
Item = TypeVar("Item")

_COMPRESSED = re.compile(r'"(KHR_draco_mesh|EXT_meshopt)_compression"')
_VERSION = re.compile(r'"asset"\s*:\s*{[^{}]*"version"\s*:\s*"(\d+)')
_COMPONENT_BYTES = {5120: 1, 5121: 1, 5122: 2, 5123: 2, 5125: 4, 5126: 4}
_COMPONENTS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT2": 4, "MAT3": 9, "MAT4": 16}
_TRIANGLES = 4  # A primitive's mode. Strips and fans come after it.


class _Table(msgspec.Struct, rename="camel"):
    pass


class _Source(_Table):
    uri: str = ""
    byte_length: Count = 0

    @property
    def is_apart(self) -> bool:
        return bool(self.uri) and "base64," not in self.uri


class _View(_Table):
    buffer: Count
    byte_length: Count
    byte_offset: Count = 0
    byte_stride: Count = 0


class _Accessor(_Table):
    count: Count
    component_type: Literal[5120, 5121, 5122, 5123, 5125, 5126]
    type: Literal["SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4"]
    buffer_view: Count | None = None
    byte_offset: Count = 0


class _Primitive(_Table):
    attributes: dict[str, Count] = {}
    indices: Count | None = None
    mode: Count = _TRIANGLES


class _Mesh(_Table):
    primitives: tuple[_Primitive, ...] = ()


class _Header(_Table):
    buffers: tuple[_Source, ...] = ()
    images: tuple[_Source, ...] = ()
    buffer_views: tuple[_View, ...] = ()
    accessors: tuple[_Accessor, ...] = ()
    meshes: tuple[_Mesh, ...] = ()


def checked_sources(path: Path, kind: str, contents: bytes, sides: SideFiles) -> dict[str, bytes]:
    """Return the contents of each file that a sound model names, by its URI."""
    with blaming(path):
        header = _header_of(path, kind, contents)
        _check_sizes(header)
        _check_meshes(path, header)
    sources: dict[str, bytes] = {}
    for buffer in (it for it in header.buffers if it.is_apart):
        sources[buffer.uri] = sources.get(buffer.uri) or sides.read(buffer.uri)
        if (size := len(sources[buffer.uri])) < buffer.byte_length:
            reason = f"is cut short, at {size:,} of {buffer.byte_length:,} bytes"
            raise InputError(f"{path}: its file {buffer.uri[:200]!r} {reason}")
    textures = dict.fromkeys(it.uri for it in header.images if it.is_apart)
    return {it: sides.decoration(it) for it in textures} | sources


def _header_of(path: Path, kind: str, contents: bytes) -> _Header:
    if kind == "glb":
        contents = contents[20 : 20 + int.from_bytes(contents[12:16], "little")]
    text = contents.decode(errors="replace")
    if _COMPRESSED.search(text):
        raise InputError(f"{path}: its meshes are compressed; export it without Draco or meshopt")
    if (version := _VERSION.search(text)) and version[1] != "2":
        raise InputError(f"{path}: it is glTF {version[1]}, and Jounce reads glTF 2")
    try:
        return msgspec.convert(json.loads(text), _Header, strict=False)
    except (ValueError, msgspec.ValidationError) as error:
        raise damaged(path, kind, error) from None


def damaged(path: Path, kind: str, error: Exception) -> InputError:
    """Return the refusal of a file that could not be parsed."""
    cause = f"it is cut short or damaged ({type(error).__name__}: {error})"
    return InputError(f"{path}: this cannot be read as {kind.upper()}: {cause}")


def _item(items: tuple[Item, ...], place: int, field: str) -> Item:
    if place >= len(items):
        raise ParameterError(field, f"it is {place}, but the file has only {len(items)}, from 0")
    return items[place]


def _check_sizes(header: _Header) -> None:
    for i, view in enumerate(header.buffer_views):
        room = _item(header.buffers, view.buffer, f"bufferViews.{i}.buffer").byte_length
        if view.byte_offset + view.byte_length > room:
            raise ParameterError(f"bufferViews.{i}", f"it ends past its buffer's {room:,} bytes")
    total = 0
    for i, accessor in enumerate(header.accessors):
        size = _COMPONENT_BYTES[accessor.component_type] * _COMPONENTS[accessor.type]
        total += size * accessor.count
        if accessor.buffer_view is not None:
            view = _item(header.buffer_views, accessor.buffer_view, f"accessors.{i}.bufferView")
            last = accessor.byte_offset + (view.byte_stride or size) * (accessor.count - 1)
            if last + size > view.byte_length:
                reason = f"{accessor.count:,} do not fit in its view's {view.byte_length:,} bytes"
                raise ParameterError(f"accessors.{i}.count", reason)
    viewed = sum(it.byte_length for it in header.buffer_views)
    for field, size in ("accessors", total), ("bufferViews", viewed):
        if size > MAX_MESH_BYTES:
            raise ParameterError(field, f"they hold over the limit of {MAX_MESH_BYTES >> 20} MB")


def _check_meshes(path: Path, header: _Header) -> None:
    """Count what each primitive would copy, as many can share an accessor."""
    triangles = vertices = 0
    for i, mesh in enumerate(header.meshes):
        for part in (it for it in mesh.primitives if "POSITION" in it.attributes):
            points, corners = (
                _item(header.accessors, it, f"meshes.{i}: an accessor").count
                for it in (
                    part.attributes["POSITION"],
                    part.attributes["POSITION"] if part.indices is None else part.indices,
                )
            )
            vertices += points
            if part.mode >= _TRIANGLES:
                triangles += corners // 3 if part.mode == _TRIANGLES else corners - 2
    if triangles > MAX_TRIANGLES:
        raise too_many_triangles(path)
    if vertices > 3 * MAX_TRIANGLES:
        raise ParameterError(
            "meshes", f"they have over the limit of {3 * MAX_TRIANGLES:,} vertices"
        )
