"""The overlays of joints, colliders, triggers and probes."""

from collections import defaultdict
from functools import cached_property

import numpy as np

from sandbox.documents.cast import Cast, PlacedActor
from sandbox.documents.scene_file import SceneDocument
from sandbox.render.arrays import Floats, Rgb, compose, rotate, unit
from sandbox.render.palette import GREEN, ORANGE, SKY_BLUE, VERMILLION, WHITE, YELLOW
from sandbox.render.shape_meshes import outline_lines
from sandbox.render.sketch import Sketch
from sandbox.timeline.frame import Moment
from sim import Box, Cylinder, Heightfield, Plane, Quat, Shape, TriangleMesh
from sim.geometry.meshes import triangles_of
from sim.geometry.shapes import Geometry
from sim.maths.rotation import normalised
from sim.vehicle import ChassisBox
from sim.vehicle.frames import axle_rotation

AXIS_LENGTH = 0.18
LONGEST_MISS = 200.0
MOST_COLLIDER_LINES = 200_000


class Stage:
    """What these overlays need to know of a scene, found once."""

    def __init__(self, document: SceneDocument, cast: Cast) -> None:
        self.probes, self.has_joints = document.probes, bool(cast.joints)
        self.triggers = [
            (it.id - 1, shape) for it in cast.actors for shape in it.spec.shapes if shape.trigger
        ]
        self.vehicles, self._actors = cast.vehicles, cast.actors

    @cached_property
    def colliders(self) -> list[tuple[list[int], Floats]]:
        """The rows of a prop's copies, and the lines of one of its shapes in their frame.

        Past a number of lines, only what is drawn unlike its shapes has any.
        """
        copies: defaultdict[int, list[PlacedActor]] = defaultdict(list)
        for actor in self._actors:
            copies[id(actor.prop)].append(actor)
        found, room = [], MOST_COLLIDER_LINES
        for actors in copies.values():
            rows, disguised = [it.id - 1 for it in actors], actors[0].prop.look == "cone"
            for shape in actors[0].spec.shapes:
                if shape.trigger or not (disguised or _may_fit(shape.geometry, room)):
                    continue
                lines = _lines_of(shape)
                if kept := rows if disguised else rows[: room // len(lines)]:
                    found.append((kept, lines))
                    room = max(room - len(kept) * len(lines), 0)
        return found


def _may_fit(geometry: Geometry, room: int) -> bool:
    """Tell whether its edges are worth finding. A plane has none."""
    if isinstance(geometry, TriangleMesh | Heightfield):
        return len(triangles_of(geometry)[1]) < room
    return room > 0 and not isinstance(geometry, Plane)


def _lines_of(shape: Shape) -> Floats:
    turned = rotate(unit(np.array(shape.rotation)), outline_lines(shape.geometry))
    return np.asarray(turned + shape.position)


def _outline(
    sketch: Sketch, geometry: Geometry, position: Floats, rotation: Floats, colour: Rgb
) -> None:
    points = position + rotate(rotation, outline_lines(geometry))
    sketch.lines(points[:, 0], points[:, 1], colour, 1.6)


def draw_joints(sketch: Sketch, moment: Moment, _: Stage) -> None:
    """Mark each whole joint's anchor and axis, and join its two anchors."""
    whole = moment.frame.joints["broken"] == 0.0
    first, second = (moment.blend("joints", f"{end}_anchor")[whole] for end in ("first", "second"))
    axes = rotate(moment.frame.joints["rotation"][whole], np.array([AXIS_LENGTH, 0.0, 0.0]))
    sketch.dots(first, SKY_BLUE, 0.035)
    sketch.lines(first, first + axes, SKY_BLUE, 1.4)
    sketch.lines(first, second, VERMILLION, 3.0)


def draw_colliders(sketch: Sketch, moment: Moment, stage: Stage) -> None:
    """Outline the solid shapes of the actors, and those of each vehicle as it is now tuned."""
    fleets: defaultdict[tuple[ChassisBox, ...], list[int]] = defaultdict(list)
    for vehicle in stage.vehicles:
        fleets[moment.frame.tuning.params_of(vehicle).chassis.boxes].append(vehicle.id - 1)
    chassis = [
        (rows, _lines_of(Shape(Box(box.half_extents), position=box.position)))
        for boxes, rows in fleets.items()
        for box in boxes
    ]
    positions, rotations = moment.blend("actors", "position"), moment.blend("actors", "rotation")
    for rows, lines in (*stage.colliders, *chassis):
        points = positions[rows, None] + rotate(rotations[rows, None], lines.reshape(-1, 3))
        sketch.lines(points[:, ::2].reshape(-1, 3), points[:, 1::2].reshape(-1, 3), WHITE, 1.2)
    _draw_wheel_shapes(sketch, moment, stage)


def _draw_wheel_shapes(sketch: Sketch, moment: Moment, stage: Stage) -> None:
    """Outline the cylinder of each enabled wheel that collides, while there are lines to spare."""
    lines, enabled = outline_lines(Cylinder(1.0, 1.0)), moment.frame.wheels["enabled"]
    found: list[tuple[int, int, Quat, tuple[float, float, float]]] = []
    for vehicle in stage.vehicles:
        params = moment.frame.tuning.params_of(vehicle)
        if params.wheel_shapes.enabled and len(found) * len(lines) < MOST_COLLIDER_LINES:
            lying = normalised(axle_rotation(params.chassis))
            found += [
                (vehicle.id - 1, row, lying, (wheel.radius, wheel.half_width, wheel.radius))
                for row, wheel in enumerate(params.wheels, vehicle.wheels.start)
                if enabled[row]
            ]
    if not found:
        return
    actors, wheels, rests, sizes = (np.array(it)[:, None] for it in zip(*found, strict=True))
    chassis = moment.blend("actors", "rotation", actors)
    centres = rotate(chassis, moment.blend("wheels", "centre", wheels))
    turns = compose(chassis, compose(moment.blend("wheels", "rotation", wheels), rests))
    points = rotate(turns, lines.reshape(-1, 3) * sizes)
    points += centres + moment.blend("actors", "position", actors)
    sketch.lines(points[:, ::2].reshape(-1, 3), points[:, 1::2].reshape(-1, 3), WHITE, 1.2)


def draw_triggers(sketch: Sketch, moment: Moment, stage: Stage) -> None:
    """Outline each trigger."""
    for row, shape in stage.triggers:
        position, rotation = (
            moment.blend("actors", "position", row),
            moment.blend("actors", "rotation", row),
        )
        place = position + rotate(rotation, np.array(shape.position))
        _outline(sketch, shape.geometry, place, compose(rotation, np.array(shape.rotation)), GREEN)


def draw_probes(sketch: Sketch, moment: Moment, stage: Stage) -> None:
    """Show how far each probe got, its solid there, and its hits with their normals."""
    hits = moment.frame.hits
    sketch.dots(hits["position"], ORANGE, 0.06)
    sketch.arrows(hits["position"], hits["normal"] * 0.5, ORANGE)
    for number, probe in enumerate(stage.probes):
        distances, origin = hits["distance"][hits["query"] == number], np.array(probe.origin)
        reached = distances.max() if len(distances) else min(probe.reach, LONGEST_MISS)
        end, colour = (
            origin + unit(np.array(probe.direction)) * reached,
            YELLOW if len(distances) else WHITE,
        )
        sketch.lines(origin[None], end[None], colour, 2.0)
        if probe.geometry:
            _outline(sketch, probe.geometry, end, np.array(probe.rotation), colour)
