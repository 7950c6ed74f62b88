"""Reads STL files. trimesh's reader needs six times a text file's size in memory."""

import re
from array import array
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from sandbox.documents.axes import Numbers
from sandbox.documents.files import blaming
from sandbox.documents.mesh_parts import MeshPart, Progress
from sandbox.documents.obj_files import numbered_lines, too_many_triangles, vertex_in
from sandbox.errors import InputError
from sim.geometry.shapes import MAX_TRIANGLES
from sim.parameters.declare import LARGEST

_HEADER = 84
_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])


def is_binary_stl(head: bytes, size: int) -> bool:
    """Tell whether a file is as long as the count of triangles in its first bytes says."""
    return size == _HEADER + _FACET.itemsize * int.from_bytes(head[80:_HEADER], "little")


def read_stl(path: Path, progress: Progress) -> list[MeshPart]:
    """Return a part for each solid, in the file's own axes."""
    with blaming(path), path.open("rb") as file:
        head, size = file.read(512), path.stat().st_size
    if is_binary_stl(head, size):
        solids = [("", _binary_corners(path, size))]
    elif b"\0" in head[80:_HEADER]:
        raise InputError(f"{path}: this STL file is cut short or damaged, or is not UTF-8 text")
    else:
        solids = list(_text_solids(path, progress))
    return [
        MeshPart(name, points, np.arange(len(points)).reshape(-1, 3))
        for name, points in solids
        if len(points)
    ]


def _binary_corners(path: Path, size: int) -> Numbers:
    if size > _HEADER + _FACET.itemsize * MAX_TRIANGLES:
        raise too_many_triangles(path)
    with blaming(path), np.errstate(invalid="ignore"):
        points = np.fromfile(path, _FACET, offset=_HEADER)["corners"].reshape(-1, 3).astype(float)
    if (wrong := np.flatnonzero(~(abs(points) <= LARGEST))).size:
        where = f"{path}: triangle {wrong[0] // 9 + 1}"
        raise InputError(f"{where}: a vertex must be three finite numbers")
    return points


def _plain_batch(text: str, in_loop: int) -> tuple[Numbers, int] | None:
    """Return the vertices of lines that hold only sound facets, and how many the last one has."""
    rows, left_open = re.findall("vertex(.*)", text), text.rpartition("endloop")[2].count("vertex")
    if "solid" in text or not rows or in_loop + len(rows) != 3 * text.count("endloop") + left_open:
        return None
    try:
        points = np.loadtxt(rows, ndmin=2)
    except ValueError:
        return None
    is_sound = points.shape == (len(rows), 3) and np.all(abs(points) <= LARGEST)
    return (points, left_open) if is_sound else None


def _text_solids(path: Path, progress: Progress) -> Iterator[tuple[str, Numbers]]:
    name, points, in_loop, is_open = "", array("d"), 0, False
    for first, lines in numbered_lines(path, progress):
        if plain := _plain_batch("".join(lines).lower(), in_loop):
            points.frombytes(plain[0].tobytes())
            in_loop = plain[1]
            continue
        for number, line in enumerate(lines, first):
            key = line.lstrip()[:4].lower()
            try:
                if key == "vert":
                    points.extend(vertex_in(line.split()))
                    in_loop += 1
                elif key == "endl" and in_loop != 3:
                    raise ValueError(f"a facet must have 3 vertices, not {in_loop}")
                elif key == "endl":
                    in_loop = 0
                elif key == "soli":
                    name, is_open = " ".join(line.split()[1:]), True
                elif key == "ends" and not in_loop:
                    yield name, np.array(points).reshape(-1, 3)
                    points, is_open = array("d"), False
            except ValueError as error:
                raise InputError(f"{path}, line {number}: {error}") from None
    if is_open or points:
        raise InputError(f"{path}: it is cut short, before its endsolid")
