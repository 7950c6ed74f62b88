"""Reads OBJ, STL and glTF files, through trimesh, as triangles in our axes."""

import io
import logging
import re
import warnings
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from sandbox.documents.axes import Axes, Numbers
from sandbox.documents.files import blaming
from sandbox.errors import InputError
from sim import TriangleMesh, cook_triangle_mesh
from sim.geometry.shapes import MAX_TRIANGLES
from sim.parameters.declare import LARGEST

MAX_MESH_BYTES = 512 * 2**20
MESH_KINDS = ("obj", "stl", "gltf", "glb")
_COMPRESSIONS = (b"KHR_draco_mesh_compression", b"EXT_meshopt_compression")


class MeshPart(NamedTuple):
    """One use of a mesh by a node, in its place in the world."""

    name: str
    vertices: Numbers
    triangles: npt.NDArray[np.int64]


def mesh_kind(path: Path) -> str | None:
    """Return which of ``MESH_KINDS`` a file is, by its content or else by its name."""
    with blaming(path), path.open("rb") as file:
        head, size = file.read(4096), path.stat().st_size
    text = head.removeprefix(b"\xef\xbb\xbf").lstrip()
    if head.startswith(b"glTF"):
        return "glb"
    if size == 84 + 50 * int.from_bytes(head[80:84], "little"):
        return "stl"
    if text[:5].lower() == b"solid" and b"facet" in text.lower():
        return "stl"
    if text.startswith(b"{") and b'"asset"' in text:
        return "gltf"
    if re.search(rb"(?m)^\s*v[ \t]", text):
        return "obj"
    return suffix if (suffix := path.suffix.lower()[1:]) in MESH_KINDS else None


def usual_axes(path: Path, otherwise: Axes) -> Axes:
    """Return glTF's own axes, which are ours. OBJ and STL have none."""
    return Axes() if mesh_kind(path) in ("gltf", "glb") else otherwise


def read_mesh_parts(path: Path, axes: Axes) -> list[MeshPart]:
    """Return every node's triangles, with its transforms applied, in metres and with y up."""
    scene, parts, count = _load(path), [], 0
    for node in sorted(scene.graph.nodes_geometry, key=str):
        transform, name = scene.graph[node]
        mesh = scene.geometry[name]
        if not len(faces := np.asarray(getattr(mesh, "faces", ()), np.int64)):
            continue  # Points or lines.
        if (count := count + len(faces)) > MAX_TRIANGLES:
            raise InputError(f"{path}: it has more than the limit of {MAX_TRIANGLES:,} triangles")
        points = np.asarray(mesh.vertices, float)
        if points.ndim != 2 or points.shape[1] != 3 or not np.all(abs(points) <= LARGEST):
            raise InputError(f"{path}: {name}: each vertex must be three finite numbers")
        if faces.min() < 0 or faces.max() >= len(points):
            raise InputError(f"{path}: {name}: a face names a vertex that the file lacks")
        vertices = axes.lengths(points @ transform[:3, :3].T + transform[:3, 3])
        inside_out = np.linalg.det(transform[:3, :3]) * axes.hand < 0.0
        parts.append(MeshPart(str(name), vertices, faces[:, ::-1] if inside_out else faces))
    if not parts:
        raise InputError(f"{path}: there are no triangles in it")
    return parts


def read_mesh(path: Path, axes: Axes) -> TriangleMesh:
    """Return all of a file as one cooked mesh."""
    parts = read_mesh_parts(path, axes)
    firsts = np.cumsum([0, *(len(it.vertices) for it in parts[:-1])])
    with blaming(path):
        return cook_triangle_mesh(
            np.concatenate([it.vertices for it in parts]),
            np.concatenate([it.triangles + at for it, at in zip(parts, firsts, strict=True)]),
        )


def _load(path: Path) -> Any:
    import trimesh  # It is slow to import.

    if not (kind := mesh_kind(path)):
        raise InputError(f"{path}: this is not an OBJ, STL or glTF mesh")
    with blaming(path):
        if path.stat().st_size > MAX_MESH_BYTES:
            raise InputError(f"{path}: it is larger than the limit of {MAX_MESH_BYTES >> 20} MB")
        contents = path.read_bytes()
    if contents.startswith(b"version https://git-lfs"):
        raise InputError(f"{path}: this is a Git LFS pointer; fetch the file with git lfs pull")
    if kind in ("gltf", "glb") and any(it in contents for it in _COMPRESSIONS):
        raise InputError(f"{path}: its meshes are compressed; export it without Draco or meshopt")
    if kind == "obj":
        contents = _plain_obj(path, contents)
    logging.getLogger("trimesh").setLevel(logging.CRITICAL)
    try:
        with warnings.catch_warnings(action="ignore"):
            return trimesh.load_scene(
                io.BytesIO(contents.removeprefix(b"\xef\xbb\xbf")),
                file_type=kind,
                resolver=trimesh.resolvers.FilePathResolver(str(path)),
                process=False,
                skip_materials=True,
            )
    except OSError as error:
        raise InputError(f"{path}: a file that it refers to cannot be read: {error}") from None
    except Exception as error:  # Its readers raise whatever a damaged file leads to.
        cause = "it is cut short or damaged" if isinstance(error, ImportError) else error
        raise InputError(f"{path}: this cannot be read as {kind.upper()}: {cause}") from None


def _plain_obj(path: Path, contents: bytes) -> bytes:
    """Return the lines as trimesh expects them, as it passes over an indented one in silence."""
    if b"\0" in contents[:4096]:
        raise InputError(f"{path}: this is not UTF-8 text; save it as UTF-8")
    lines = contents.decode("utf-8-sig", "replace").replace("\t", " ").splitlines()
    return "\n".join(line.partition("#")[0].strip() for line in lines).encode()
