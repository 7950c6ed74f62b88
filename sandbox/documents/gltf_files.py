"""Reads glTF and GLB files, through trimesh."""

import contextlib
import io
import logging
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

from sandbox.documents.files import blaming
from sandbox.documents.gltf_header import checked_sources, damaged
from sandbox.documents.mesh_parts import MeshPart, srgb
from sandbox.documents.obj_files import too_many_triangles
from sandbox.documents.side_files import SideFiles
from sandbox.errors import InputError
from sim.geometry.shapes import MAX_TRIANGLES
from sim.parameters.declare import LARGEST

_DEEPEST_NAME = 8
_TEXELS = 512


def read_gltf(path: Path, kind: str, sides: SideFiles) -> list[MeshPart]:
    """Return a part for each use of a mesh by a node, with the node's transforms applied."""
    scene = _load(path, kind, sides)
    try:
        nodes = [(it, scene.graph[it]) for it in sorted(scene.graph.nodes_geometry, key=str)]
    except ValueError:
        raise InputError(f"{path}: its nodes do not form a tree") from None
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


def _load(path: Path, kind: str, sides: SideFiles) -> Any:
    import trimesh  # It is slow to import.

    with blaming(path):
        contents = path.read_bytes().removeprefix(b"\xef\xbb\xbf")
    sources = checked_sources(path, kind, contents, sides)
    logging.getLogger("trimesh").setLevel(logging.CRITICAL)
    try:
        with warnings.catch_warnings(action="ignore"):
            return trimesh.load_scene(io.BytesIO(contents), kind, sources, process=False)
    except Exception as error:  # Its readers raise whatever a damaged file leads to.
        raise damaged(path, kind, error) from None
