"""Reads OBJ files. trimesh's reader fills in the hollows of concave faces, and names no line."""

import contextlib
import re
from array import array
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import numpy.typing as npt

from sandbox.documents.files import blaming
from sandbox.documents.mesh_parts import MeshPart, Progress, srgb
from sandbox.documents.polygons import Indices, triangulated
from sandbox.documents.side_files import SideFiles
from sandbox.errors import InputError
from sim.geometry.shapes import MAX_TRIANGLES
from sim.parameters.declare import LARGEST

MAX_CORNERS = 10_000  # Of one face.
_BATCH = 2**20  # Characters between two reports of progress.


def read_obj(path: Path, progress: Progress, sides: SideFiles) -> list[MeshPart]:
    """Return a part for each object and material, in the file's own axes."""
    reader, held = _Reader(), ""
    for first, lines in numbered_lines(path, progress):
        for number, line in enumerate(lines, first):
            if line.endswith("\\\n"):
                held += line[:-2] + " "
                continue
            try:
                reader.take((held + line).partition("#")[0].split(), number)
            except ValueError as error:
                raise InputError(f"{path}, line {number}: {error}") from None
            held = ""
        if len(reader.corners) - 2 * len(reader.sizes) > MAX_TRIANGLES:
            raise too_many_triangles(path)
    return reader.parts(path, _colours(sides, reader.libraries))


def numbered_lines(path: Path, progress: Progress) -> Iterator[tuple[int, list[str]]]:
    """Yield a large file's lines in batches, each after its number. Names need not be UTF-8."""
    with blaming(path), path.open(encoding="utf-8-sig", errors="replace") as file:
        size, done, number = path.stat().st_size, 0, 1
        while lines := file.readlines(_BATCH):
            if "\0" in lines[0]:
                raise InputError(f"{path}: this is not UTF-8 text; save it as UTF-8")
            yield number, lines
            done, number = done + sum(map(len, lines)), number + len(lines)
            progress("Reading", min(done / size, 1.0))


def vertex_in(words: list[str]) -> tuple[float, float, float]:
    """Return the three numbers after a line's first word, or raise ValueError."""
    try:
        x, y, z = float(words[1]), float(words[2]), float(words[3])
    except (ValueError, IndexError):
        if any("," in it for it in words):  # An exporter has followed its locale.
            return vertex_in([it.replace(",", ".") for it in words])
        x = y = z = np.nan
    if not abs(x) + abs(y) + abs(z) <= LARGEST:
        raise ValueError(f"a vertex must be three finite numbers, not {_quoted(words)}")
    return x, y, z


def too_many_triangles(path: Path) -> InputError:
    """Return the refusal of a mesh that is past the limit."""
    return InputError(f"{path}: it has more than the limit of {MAX_TRIANGLES:,} triangles")


class _Reader:
    def __init__(self) -> None:
        self.points, self.corners = array("d"), array("q")
        self.sizes, self.lines, self.groups = array("q"), array("q"), array("q")  # By face.
        self.libraries: list[str] = []
        self._names = {"o": "", "g": "", "usemtl": ""}
        self._known, self._group = {("", "", ""): 0}, 0

    def take(self, words: list[str], line: int) -> None:
        key = words[0].lower() if words else ""
        if key == "v":
            self.points.extend(vertex_in(words))
        elif key == "f":
            self._take_face(words, line)
        elif key in self._names:
            self._names |= {key: " ".join(words[1:])} | ({"g": ""} if key == "o" else {})
            owner, group, material = self._names.values()
            self._group = self._known.setdefault((owner, group, material), len(self._known))
        elif key == "mtllib":
            self.libraries.append(" ".join(words[1:]))

    def _take_face(self, words: list[str], line: int) -> None:
        if not 3 < len(words) <= MAX_CORNERS + 1:
            raise ValueError(f"a face must have 3 to {MAX_CORNERS:,} corners, not {len(words) - 1}")
        try:
            corners = [int(it.partition("/")[0]) for it in words[1:]]
            if min(corners) < 0:  # Counted back from the latest vertex.
                corners = [it + len(self.points) // 3 + 1 if it < 0 else it for it in corners]
            self.corners.extend(corners)
        except (ValueError, OverflowError):
            raise ValueError(f"a face must list vertex numbers, not {_quoted(words)}") from None
        self.sizes.append(len(corners))
        self.lines.append(line)
        self.groups.append(self._group)

    def parts(self, path: Path, colours: dict[str, npt.NDArray[np.uint8]]) -> list[MeshPart]:
        points, sizes = np.array(self.points).reshape(-1, 3), np.array(self.sizes)
        corners = np.array(self.corners) - 1
        if (wrong := np.flatnonzero((corners < 0) | (corners >= len(points)))).size:
            line = self.lines[np.searchsorted(np.cumsum(sizes), wrong[0], "right")]
            reason = f"a face names a vertex that the file lacks; it has 1 to {len(points):,}"
            raise InputError(f"{path}, line {line}: {reason}")
        triangles, faces = triangulated(points, corners, sizes)
        groups = np.array(self.groups)[faces]
        ends = np.cumsum(np.bincount(groups, minlength=len(self._known)))
        batches: list[Indices] = np.split(triangles[np.argsort(groups, kind="stable")], ends[:-1])
        parts = []
        for (*names, material), batch in zip(self._known, batches, strict=True):
            if len(batch):
                used, places = np.unique(batch, return_inverse=True)
                name, own = "/".join(filter(None, names)), places.reshape(-1, 3)
                parts.append(MeshPart(name, points[used], own, material, colours.get(material)))
        return parts


def _quoted(words: list[str]) -> str:
    return repr(" ".join(words[1:5])[:60])


def _colours(sides: SideFiles, libraries: list[str]) -> dict[str, npt.NDArray[np.uint8]]:
    """Return each material's diffuse colour. A ``mtllib`` may name several files."""
    colours, name = {}, ""
    for library in dict.fromkeys(libraries):
        several = not sides.find(library) and any(map(sides.find, library.split()))
        for file in library.split() if several else [library]:
            text = sides.decoration(file).decode("utf-8-sig", "replace")
            for key, rest in re.findall(r"(?mi)^[ \t]*(newmtl|kd)[ \t]([^#\r\n]*)", text):
                if key.lower() == "newmtl":
                    name = " ".join(rest.split())
                else:
                    with contextlib.suppress(ValueError):
                        colours[name] = srgb([vertex_in([key, *rest.split()])])
    return colours
