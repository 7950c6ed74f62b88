"""A world from a mesh."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sandbox.documents.axes import Axes, Numbers
from sandbox.documents.files import blaming
from sandbox.documents.mesh_files import in_our_axes, mesh_kind, read_mesh_parts
from sandbox.documents.mesh_parts import MeshPart, Progress, joined
from sandbox.documents.polygons import face_normals
from sandbox.documents.scene_file import CameraSetup, Prop, SceneDocument
from sandbox.documents.worlds.footing import stood_on
from sandbox.documents.worlds.surfaces import SURFACES, UNKNOWN, materials_for, surface_named
from sandbox.documents.worlds.world import (
    SURROUND_DEPTH,
    Choices,
    World,
    name_of,
    near_origin,
    surround,
)
from sandbox.errors import InputError
from sim import Material, Shape, cook_triangle_mesh

Z_UP = Axes("-y", "+z")  # As in Blender.
_MOST_MATERIALS = 256
USUAL_SIZES = 1.0, 20_000.0  # m


class Level(NamedTuple):
    """A mesh as it was read, in its own axes and unit."""

    path: Path
    parts: list[MeshPart]
    likely_axes: Axes
    size: Numbers  # Along its x, y and z.
    remarks: list[str]


def import_level(path: Path, choices: Choices) -> World:
    """Return a scene with a mesh as one static actor, and a vehicle on it."""
    choices.axes(Axes())  # A bad option is refused before the wait.
    level = read_level(path, lambda doing, share: choices.progress(doing, 0.5 * share))
    return level_world(level, choices)


def read_level(path: Path, progress: Progress) -> Level:
    """Do the part of that which no choice changes."""
    remarks: list[str] = []
    parts = read_mesh_parts(path, Axes(), progress, remarks)
    size = np.ptp([end for it in parts for end in (it.vertices.min(0), it.vertices.max(0))], axis=0)
    return Level(path, parts, _likely_axes(path, parts), size, remarks)


def level_world(level: Level, choices: Choices) -> World:
    """Do the rest. This empties the level, as cooking needs the memory."""
    path, axes = level.path, choices.axes(level.likely_axes)
    report = [f"Read as {axes}" + " (--frame and --scale change this)" * (not choices.frame)]
    report += level.remarks
    materials, colours, chosen = _palette(path, level.parts, choices, report)
    vertices, triangles = joined(in_our_axes(level.parts, axes))
    level.parts.clear()
    vertices = near_origin(vertices, report)
    choices.progress("Cooking", 0.5)
    with blaming(path):
        mesh = cook_triangle_mesh(vertices, triangles, materials, chosen)
    report[:0] = _measures(vertices, len(triangles), len(mesh.triangles) // 12)
    choices.progress("Placing the vehicle", 0.9)
    floor = _floor_under(vertices, triangles)
    entrant = stood_on(mesh, choices.vehicle, floor, report)
    ground = Prop((Shape(mesh),), name="level", motion="static", look="ground", colours=colours)
    scene = SceneDocument(
        name_of(path),
        camera=CameraSetup(yaw=20.0, pitch=14.0, distance=11.0),
        actors=(ground, surround(floor, Material())),
        vehicles=(entrant,),
    )
    return World(scene, report)


def _likely_axes(path: Path, parts: list[MeshPart]) -> Axes:
    """Return the usual axes of a kind of file, unless its faces plainly lie another way."""
    if (kind := mesh_kind(path)) in ("gltf", "glb"):
        return Axes()
    _, y, z = sum(abs(face_normals(it.vertices, it.triangles)).sum(0) for it in parts) + np.zeros(3)
    return Z_UP if z > (0.5 if kind == "stl" else 2.0) * y else Axes()


def _floor_under(vertices: Numbers, triangles: np.ndarray) -> float:
    """Return the lowest height, or a little less if that would hide a floor of the mesh's own."""
    lowest = float(vertices[:, 1].min())
    low = triangles[(vertices[:, 1] < lowest + SURROUND_DEPTH)[triangles].all(1)]
    return lowest - SURROUND_DEPTH * bool(len(low))


def _measures(vertices: Numbers, given: int, kept: int) -> list[str]:
    x, y, z = np.ptp(vertices, axis=0).tolist()
    lines = [f"A mesh of {kept:,} triangles, {x:.4g} by {z:.4g} m and {y:.4g} m high"]
    if kept < given:
        lines.append(f"Left out {given - kept:,} triangles that are flat or repeated")
    if not USUAL_SIZES[0] < max(x, z) < USUAL_SIZES[1]:
        lines.append("That is an odd size for a world. If it is in centimetres, give --scale 100")
    return lines


def _palette(
    path: Path, parts: list[MeshPart], choices: Choices, report: list[str]
) -> tuple[list[Material], tuple[str, ...], np.ndarray]:
    """Return materials, the colour of each, and each triangle's place among them."""
    names = [it.material or surface_named(it.name) or "default" for it in parts]
    materials = materials_for(dict.fromkeys(names), choices.frictions, report)
    looks = [(materials[name], _colour(it, name)) for name, it in zip(names, parts, strict=True)]
    if len({*looks}) > _MOST_MATERIALS:
        looks = _fewer(path, looks)
        report.append(
            f"A mesh holds {_MOST_MATERIALS} materials, so some share a name and a colour"
        )
    places = {look: i for i, look in enumerate(dict.fromkeys(looks))}
    chosen = np.repeat([places[it] for it in looks], [len(it.triangles) for it in parts])
    return [it for it, _ in places], tuple(it for _, it in places), chosen


def _colour(part: MeshPart, name: str) -> str:
    """Return a part's own colour. White, as an exporter leaves an untextured one, is none."""
    if part.colours is None or part.colours.min() == 255:
        return SURFACES.get(surface_named(name), UNKNOWN).colour
    return "#" + bytes(part.colours.mean(0).round().astype(np.uint8)).hex()


def _fewer(path: Path, looks: list[tuple[Material, str]]) -> list[tuple[Material, str]]:
    """Keep the commonest looks. Each of the others becomes one that has its friction."""
    common = [look for look, _ in Counter(looks).most_common()]
    by_friction = {look[0].tire_friction: look for look in reversed(common)}
    if (room := _MOST_MATERIALS - len(by_friction)) < 0:
        raise InputError(f"{path}: it has more than the limit of {_MOST_MATERIALS} frictions")
    kept = {*common[:room]}
    return [it if it in kept else by_friction[it[0].tire_friction] for it in looks]
