"""The overlays of frames, velocities, bounds and trees, and the selection's brackets."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

import sim
from sandbox.render.arrays import Floats, compose, rotate, unit
from sandbox.render.palette import GREEN, ORANGE, PURPLE, SKY_BLUE, VERMILLION, WHITE, YELLOW
from sandbox.render.shape_meshes import outline_lines
from sandbox.render.sketch import Sketch
from sandbox.render.stage import Build, Lens, Stage, kept_with_stage
from sandbox.timeline.frame import Moment
from sim.geometry.hierarchy import boxes_at_level
from sim.geometry.meshes import surface_of, triangles_of

AXIS_LENGTH = 0.5
AXIS_COLOURS = VERMILLION, GREEN, SKY_BLUE
VELOCITY_SECONDS = 0.25  # An arrow is as long as its actor goes in this time, or turns in rad.
MOST_BODIES = 1000
DEEPEST_LEVEL = 12
MOST_NODES = 2**13
_AXES = np.eye(3)
_CUBE = outline_lines(sim.Box((1.0, 1.0, 1.0)))


def _posed(
    moment: Moment, stage: Stage, lens: Lens, wanted: np.ndarray | bool = True
) -> Iterator[tuple[Build, np.ndarray, Floats, Floats]]:
    """Yield each build that the lens takes, with the readings and the poses of its copies."""
    actors = moment.frame.actors
    rows = np.flatnonzero(lens.takes(actors["id"]) & wanted)
    rows = lens.nearest(rows, actors["position"], MOST_BODIES)
    for build, copies in stage.builds(moment.frame.tuning, rows):
        positions, rotations = (
            moment.blend("actors", it, copies) for it in ("position", "rotation")
        )
        yield build, actors[copies], positions, rotations


def _within(
    positions: Floats, rotations: Floats, part: sim.Shape | sim.Transform
) -> tuple[Floats, Floats]:
    return (
        positions + rotate(rotations, np.array(part.position)),
        compose(rotations, unit(np.array(part.rotation))),
    )


def _axes(sketch: Sketch, origins: Floats, rotations: Floats, reach: float, width: float) -> None:
    tips = origins[:, None] + rotate(rotations[:, None], _AXES * reach)
    for axis, colour in enumerate(AXIS_COLOURS):
        sketch.lines(origins, tips[:, axis], colour, width)


def draw_actor_frames(sketch: Sketch, moment: Moment, stage: Stage, lens: Lens) -> None:
    """Draw the axes of each actor."""
    for _, _, positions, rotations in _posed(moment, stage, lens):
        _axes(sketch, positions, rotations, AXIS_LENGTH * lens.scale, 3.0)


def draw_shape_frames(sketch: Sketch, moment: Moment, stage: Stage, lens: Lens) -> None:
    """Draw the axes of each shape."""
    for build, _, positions, rotations in _posed(moment, stage, lens):
        for shape in build.spec.shapes:
            _axes(
                sketch, *_within(positions, rotations, shape), 0.6 * AXIS_LENGTH * lens.scale, 1.6
            )


def draw_mass_frames(sketch: Sketch, moment: Moment, stage: Stage, lens: Lens) -> None:
    """Draw each centre of mass, its principal axes, and the even box that has its inertia."""
    for build, _, positions, rotations in _posed(moment, stage, lens, stage.motions == "dynamic"):
        assert build.mass
        mass, moments, frame = build.mass
        centres, turns = _within(positions, rotations, frame)
        halves = np.sqrt(np.maximum(1.5 * (sum(moments) - 2.0 * np.array(moments)) / mass, 0.0))
        sketch.dots(centres, YELLOW, 0.06 * lens.scale)
        _axes(sketch, centres, turns, 0.8 * AXIS_LENGTH * lens.scale, 2.2)
        sketch.outlines(centres, turns, _CUBE * halves, YELLOW, 1.2)


def draw_velocities(sketch: Sketch, moment: Moment, stage: Stage, lens: Lens) -> None:
    """Draw the velocity and the spin of each awake actor, from its centre of mass."""
    awake, reach = moment.frame.actors["awake"] > 0.0, VELOCITY_SECONDS * lens.scale
    found = [
        (_within(positions, rotations, build.mass.frame)[0] if build.mass else positions, actors)
        for build, actors, positions, rotations in _posed(moment, stage, lens, awake)
    ]
    if found:
        centres, actors = (np.concatenate(it) for it in zip(*found, strict=True))
        sketch.arrows(centres, actors["velocity"] * reach, ORANGE)
        sketch.arrows(centres, actors["spin"] * reach, PURPLE)


@lru_cache(256)
def _core_of(geometry: sim.Geometry) -> tuple[Floats, float, float]:
    """Return points, and the radii of a ball and of a disc about y that together sweep it out."""
    match geometry:
        case sim.Sphere(radius):
            return np.zeros((1, 3)), radius, 0.0
        case sim.Capsule(radius, half_length):
            return np.outer((-half_length, half_length), _AXES[1]), radius, 0.0
        case sim.Cylinder(radius, half_length):
            return np.outer((-half_length, half_length), _AXES[1]), 0.0, radius
        case sim.TriangleMesh() | sim.Heightfield():
            return triangles_of(geometry)[0], 0.0, 0.0
    return np.unique(outline_lines(geometry).reshape(-1, 3), axis=0), 0.0, 0.0


def draw_bounds(sketch: Sketch, moment: Moment, stage: Stage, lens: Lens) -> None:
    """Draw the least world-aligned box around each shape but a plane."""
    for build, _, positions, rotations in _posed(moment, stage, lens):
        for shape in (it for it in build.spec.shapes if not isinstance(it.geometry, sim.Plane)):
            origins, turns = _within(positions, rotations, shape)
            core, ball, disc = _core_of(shape.geometry)
            axes = rotate(turns[:, None], _AXES)
            points = axes.transpose(0, 2, 1) @ core.T
            low, high = points.min(2), points.max(2)
            halves = (high - low) / 2 + ball + disc * np.sqrt(np.maximum(1 - axes[:, 1] ** 2, 0.0))
            edges = (origins + (low + high) / 2)[:, None, None] + _CUBE * halves[:, None, None]
            pairs = edges.reshape(-1, 2, 3)
            sketch.lines(pairs[:, 0], pairs[:, 1], SKY_BLUE, 1.2 * lens.scale)


@kept_with_stage
def surfaces_of(stage: Stage) -> list[tuple[int, sim.Shape]]:
    """Return each mesh and heightfield, with the id of its actor."""
    return [
        (actor.id, shape)
        for actors in stage.copies
        for shape in actors[0].spec.shapes
        if isinstance(shape.geometry, sim.TriangleMesh | sim.Heightfield)
        for actor in actors
    ]


@kept_with_stage
def _tree_lines(stage: Stage, only: int | None, level: int) -> list[tuple[int, sim.Shape, Floats]]:
    found, room = [], MOST_NODES
    for actor, shape in (it for it in surfaces_of(stage) if only in (None, it[0])):
        assert isinstance(shape.geometry, sim.TriangleMesh | sim.Heightfield)
        # A level of eight children stands for three of the broad phase's two.
        boxes = boxes_at_level(surface_of(shape.geometry).nodes, (level + 2) // 3)
        if len(boxes) <= room:
            low, high = boxes.reshape(-1, 2, 1, 1, 3).swapaxes(0, 1)
            found.append((actor, shape, (low + high) / 2 + _CUBE * (high - low) / 2))
            room -= len(boxes)
    return found


def draw_trees(sketch: Sketch, moment: Moment, stage: Stage, lens: Lens) -> None:
    """Draw one level of the hierarchy with which the engine searches each mesh."""
    for actor, shape, lines in _tree_lines(stage, lens.only, lens.level):
        position, rotation = (moment.of([actor], it) for it in ("position", "rotation"))
        sketch.outlines(*_within(position, rotation, shape), lines, PURPLE, 1.2 * lens.scale)


def draw_broad_phase(sketch: Sketch, moment: Moment, _: Stage, lens: Lens) -> None:
    """Draw the nodes that the frame has: all, or those around the selection's origin."""
    for nodes, colour in zip(moment.frame.trees, (GREEN, ORANGE), strict=False):
        if lens.only is not None:
            origins = moment.frame.actors["position"][lens.takes(moment.frame.actors["id"]), None]
            nodes = nodes[((nodes[:, 0] <= origins) & (origins <= nodes[:, 1])).all(2).any(0)]
        low, high = nodes[:, 0, None, None], nodes[:, 1, None, None]
        pairs = np.where(_CUBE > 0.0, high, low).reshape(-1, 2, 3)
        sketch.lines(pairs[:, 0], pairs[:, 1], colour, 1.2 * lens.scale)


def draw_selection(sketch: Sketch, moment: Moment, stage: Stage, actor: int) -> None:
    """Put a bracket at each corner of a box around an actor."""
    low, high = stage.build_of(moment.frame.tuning, actor).extent
    edges = (low + high) / 2 + _CUBE * np.maximum(0.53 * (high - low), 0.1)
    edges = np.concatenate([edges, edges[:, ::-1]])
    edges[:, 1] = edges[:, 0] + 0.2 * (edges[:, 1] - edges[:, 0])
    position, rotation = (moment.of([actor], it) for it in ("position", "rotation"))
    sketch.outlines(position, rotation, edges, WHITE, 2.5)
