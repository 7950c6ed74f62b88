"""Reads OBJ, STL and glTF files as triangles in our axes."""

import re
from pathlib import Path

from sandbox.documents.axes import Axes
from sandbox.documents.files import blaming, refuse_larger, refuse_pointer
from sandbox.documents.gltf_files import read_gltf
from sandbox.documents.mesh_parts import MAX_MESH_BYTES, MeshPart, Progress, joined, unwatched
from sandbox.documents.obj_files import read_obj
from sandbox.documents.side_files import SideFiles
from sandbox.documents.stl_files import is_binary_stl, read_stl
from sandbox.errors import InputError
from sim import TriangleMesh, cook_triangle_mesh

MESH_KINDS = ("obj", "stl", "gltf", "glb")
_VERTEX = re.compile(rb"\s*v([ \t]+([-+.\d]|nan|inf)\S*){3}", re.I)


def mesh_kind(path: Path) -> str | None:
    """Return which of ``MESH_KINDS`` a file is, by its content or else by its name."""
    with blaming(path), path.open("rb") as file:
        head, size = file.read(4096), path.stat().st_size
    text = head.removeprefix(b"\xef\xbb\xbf").lstrip()
    if head.startswith(b"glTF") and b"\0" in head[:8]:
        return "glb"
    if is_binary_stl(head, size):
        return "stl"
    if text[:5].lower() == b"solid" and re.search(rb"(?i)facet\s+normal", text):
        return "stl"
    if text.startswith(b"{") and b'"asset"' in text:
        return "gltf"
    lines = text.splitlines()
    if lines and sum(bool(_VERTEX.match(it)) for it in lines) >= min(len(lines), 3):
        return "obj"
    return suffix if (suffix := path.suffix.lower()[1:]) in MESH_KINDS else None


def usual_axes(path: Path, otherwise: Axes) -> Axes:
    """Return glTF's own axes, which are ours. OBJ and STL have none."""
    return Axes() if mesh_kind(path) in ("gltf", "glb") else otherwise


def read_mesh_parts(
    path: Path, axes: Axes, progress: Progress = unwatched, report: list[str] | None = None
) -> list[MeshPart]:
    """Return every node's triangles, with its transforms applied, in metres and with y up."""
    if not (kind := mesh_kind(path)):
        raise InputError(f"{path}: this is not an OBJ, STL or glTF mesh")
    with blaming(path), path.open("rb") as file:
        refuse_pointer(path, file.read(32))
        refuse_larger(path, path.stat().st_size, MAX_MESH_BYTES)
    progress("Reading", 0.0)
    sides = SideFiles(path, MAX_MESH_BYTES)
    if kind == "obj":
        parts = read_obj(path, progress, sides)
    else:
        parts = read_stl(path, progress) if kind == "stl" else read_gltf(path, kind, sides)
    if not parts:
        raise InputError(f"{path}: there are no triangles in it")
    if report is not None and (lost := sides.passed_over):
        more = f". {len(lost) - 1} more were not read" * (len(lost) > 1)
        report.append(f"Some colours may be missing: {lost[0]}{more}")
    return in_our_axes(parts, axes)


def in_our_axes(parts: list[MeshPart], axes: Axes) -> list[MeshPart]:
    """Return some parts that were read with no change of axes."""
    order = [2, 1, 0] if axes.left_handed else [0, 1, 2]
    return (
        parts
        if axes == Axes()
        else [
            it._replace(vertices=axes.lengths(it.vertices), triangles=it.triangles[:, order])
            for it in parts
        ]
    )


def read_mesh(path: Path, axes: Axes) -> TriangleMesh:
    """Return all of a file as one cooked mesh."""
    with blaming(path):
        return cook_triangle_mesh(*joined(read_mesh_parts(path, axes)))
