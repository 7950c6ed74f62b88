"""Reads OBJ, STL and glTF files as triangles in our axes."""

import contextlib
import io
import logging
import re
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

from sandbox.documents.axes import Axes
from sandbox.documents.files import blaming, refuse_pointer
from sandbox.documents.mesh_parts import MeshPart, Progress, joined, srgb, unwatched
from sandbox.documents.obj_files import read_obj, too_many_triangles
from sandbox.errors import InputError
from sim import TriangleMesh, cook_triangle_mesh
from sim.geometry.shapes import MAX_TRIANGLES
from sim.parameters.declare import LARGEST

MAX_MESH_BYTES = 512 * 2**20
MESH_KINDS = ("obj", "stl", "gltf", "glb")
_COMPRESSED = re.compile(rb'"(KHR_draco_mesh|EXT_meshopt)_compression"')
_VERSION = re.compile(rb'"asset"\s*:\s*{[^{}]*"version"\s*:\s*"(\d+)')
_DEEPEST_NAME = 8
_TEXELS = 512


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
    if re.search(rb"(?mi)^\s*v[ \t]+[-+.\d]", text):
        return "obj"
    return suffix if (suffix := path.suffix.lower()[1:]) in MESH_KINDS else None


def usual_axes(path: Path, otherwise: Axes) -> Axes:
    """Return glTF's own axes, which are ours. OBJ and STL have none."""
    return Axes() if mesh_kind(path) in ("gltf", "glb") else otherwise


def read_mesh_parts(path: Path, axes: Axes, progress: Progress = unwatched) -> list[MeshPart]:
    """Return every node's triangles, with its transforms applied, in metres and with y up."""
    if not (kind := mesh_kind(path)):
        raise InputError(f"{path}: this is not an OBJ, STL or glTF mesh")
    with blaming(path), path.open("rb") as file:
        refuse_pointer(path, file.read(32))
        if path.stat().st_size > MAX_MESH_BYTES:
            raise InputError(f"{path}: it is larger than the limit of {MAX_MESH_BYTES >> 20} MB")
    progress("Reading", 0.0)
    parts = read_obj(path, progress) if kind == "obj" else _parts_of(path, _load(path, kind))
    if not parts:
        raise InputError(f"{path}: there are no triangles in it")
    return in_our_axes(parts, axes)


def in_our_axes(parts: list[MeshPart], axes: Axes) -> list[MeshPart]:
    """Return some parts that were read with no change of axes."""
    order = [2, 1, 0] if axes.left_handed else [0, 1, 2]
    return parts if axes == Axes() else [
        it._replace(vertices=axes.lengths(it.vertices), triangles=it.triangles[:, order])
        for it in parts
    ]


def read_mesh(path: Path, axes: Axes) -> TriangleMesh:
    """Return all of a file as one cooked mesh."""
    with blaming(path):
        return cook_triangle_mesh(*joined(read_mesh_parts(path, axes)))


def _parts_of(path: Path, scene: Any) -> list[MeshPart]:
    nodes = [(node, scene.graph[node]) for node in sorted(scene.graph.nodes_geometry, key=str)]
    counts = {name: len(getattr(it, "faces", ())) for name, it in scene.geometry.items()}
    if sum(counts.get(name, 0) for _, (_, name) in nodes) > MAX_TRIANGLES:
        raise too_many_triangles(path)
    parts, parents, textures = [], scene.graph.transforms.parents, dict[int, Any]()
    for node, (transform, name) in nodes:
        if not counts.get(name):
            continue  # Points or lines.
        mesh = scene.geometry[name]
        points, faces = np.asarray(mesh.vertices, float), np.asarray(mesh.faces, np.int64)
        if points.ndim != 2 or points.shape[1] != 3 or not np.all(abs(points) <= LARGEST):
            raise InputError(f"{path}: {name}: each vertex must be three finite numbers")
        if not np.all(abs(transform) <= LARGEST):
            raise InputError(f"{path}: {node}: its transform must be finite")
        if faces.min() < 0 or faces.max() >= len(points):
            raise InputError(f"{path}: {name}: a face names a vertex that the file lacks")
        line = [node]
        while line[0] in parents and parents[line[0]] in parents and len(line) < _DEEPEST_NAME:
            line.insert(0, parents[line[0]])
        material = getattr(mesh.visual, "material", None)
        parts.append(
            MeshPart(
                "/".join(map(str, line)),
                points @ transform[:3, :3].T + transform[:3, 3],
                faces[:, ::-1] if np.linalg.det(transform[:3, :3]) < 0.0 else faces,
                str(getattr(material, "name", None) or ""),
                _colours_of(mesh.visual, faces, textures),
            )
        )
    return parts


def _colours_of(visual: Any, faces: Any, textures: dict[int, Any]) -> npt.NDArray[np.uint8] | None:
    """Return glTF's base colour, times its texture's or its vertices' amid each triangle."""
    material, linear = getattr(visual, "material", None), np.ones((1, 3))
    if (factor := getattr(material, "baseColorFactor", None)) is not None:
        linear = linear * factor[:3] / 255.0
    elif material is None and visual.kind != "vertex":
        return None
    with contextlib.suppress(OSError, ValueError, IndexError):  # They only decorate.
        if visual.kind == "vertex":
            linear = linear * np.asarray(visual.vertex_colors)[faces, :3].mean(1) / 255.0
        elif (image := getattr(material, "baseColorTexture", None)) and visual.uv is not None:
            if id(image) not in textures:
                textures[id(image)] = np.asarray(image.convert("RGB").resize((_TEXELS,) * 2, 0))
            middles = np.nan_to_num(np.asarray(visual.uv)[faces].mean(1)) * (1.0, -1.0) % 1.0
            across, down = (middles * _TEXELS).astype(int).clip(0, _TEXELS - 1).T
            linear = linear * (textures[id(image)][down, across] / 255.0) ** 2.2
    return srgb(linear)


def _load(path: Path, kind: str) -> Any:
    import trimesh  # It is slow to import.

    with blaming(path):
        contents = path.read_bytes().removeprefix(b"\xef\xbb\xbf")
    if kind != "stl":
        if _COMPRESSED.search(contents):
            raise InputError(
                f"{path}: its meshes are compressed; export it without Draco or meshopt"
            )
        if (version := _VERSION.search(contents)) and version[1] != b"2":
            raise InputError(f"{path}: it is glTF {version[1].decode()}, and Jounce reads glTF 2")
    logging.getLogger("trimesh").setLevel(logging.CRITICAL)
    try:
        with warnings.catch_warnings(action="ignore"):
            return trimesh.load_scene(
                io.BytesIO(contents),
                file_type=kind,
                resolver=trimesh.resolvers.FilePathResolver(str(path)),
                process=False,
            )
    except OSError as error:
        raise InputError(f"{path}: a file that it refers to cannot be read: {error}") from None
    except Exception as error:  # Its readers raise whatever a damaged file leads to.
        cause = "it is cut short or damaged" if isinstance(error, ImportError) else error
        raise InputError(f"{path}: this cannot be read as {kind.upper()}: {cause}") from None
