"""The overlays of colliders, triggers and probes."""

import numpy as np

from sandbox.render.arrays import Floats, Rgb, compose, rotate, unit
from sandbox.render.palette import GREEN, ORANGE, WHITE, YELLOW
from sandbox.render.shape_meshes import outline_lines
from sandbox.render.sketch import Sketch
from sandbox.render.stage import Lens, Stage, kept_with_stage, lines_of
from sandbox.timeline.frame import Moment
from sim import Cylinder, Heightfield, Plane, Quat, TriangleMesh
from sim.geometry.meshes import triangles_of
from sim.geometry.shapes import Geometry
from sim.maths.rotation import normalised
from sim.vehicle.frames import axle_rotation

LONGEST_MISS = 200.0
MOST_COLLIDER_LINES = 200_000


@kept_with_stage
def _colliders(stage: Stage, only: int | None) -> list[tuple[list[int], Floats]]:
    """Return the rows of a prop's copies, and the lines of one of its shapes in their frame.

    Past a number of lines, only what is drawn unlike its shapes has any.
    """
    found, room = [], MOST_COLLIDER_LINES
    for actors in stage.copies:
        rows = stage.rows([it.id for it in actors if only in (None, it.id)]).tolist()
        disguised = actors[0].prop.look == "cone"
        for shape in actors[0].spec.shapes if rows else ():
            if shape.trigger or not (disguised or _may_fit(shape.geometry, room)):
                continue
            lines = lines_of(shape)
            if kept := rows if disguised else rows[: room // len(lines)]:
                found.append((kept, lines))
                room = max(room - len(kept) * len(lines), 0)
    return found


def _may_fit(geometry: Geometry, room: int) -> bool:
    """Tell whether its edges are worth finding. A plane has none."""
    if isinstance(geometry, TriangleMesh | Heightfield):
        return len(triangles_of(geometry)[1]) < room
    return room > 0 and not isinstance(geometry, Plane)


def _outline(
    sketch: Sketch, geometry: Geometry, position: Floats, rotation: Floats, colour: Rgb, lens: Lens
) -> None:
    lines = outline_lines(geometry)
    sketch.outlines(position[None], rotation[None], lines, colour, 1.6 * lens.scale)


def draw_colliders(sketch: Sketch, moment: Moment, stage: Stage, lens: Lens) -> None:
    """Outline the solid shapes of the actors, and those of each vehicle as it is now tuned."""
    ids = np.array([it.id for it in stage.vehicles], np.intp)
    chassis = [
        (rows.tolist(), lines_of(shape))
        for build, rows in stage.builds(moment.frame.tuning, stage.vehicle_rows[lens.takes(ids)])
        for shape in build.spec.shapes
    ]
    positions, rotations = moment.blend("actors", "position"), moment.blend("actors", "rotation")
    for rows, lines in (*_colliders(stage, lens.only), *chassis):
        sketch.outlines(positions[rows], rotations[rows], lines, WHITE, 1.2 * lens.scale)
    _draw_wheel_shapes(sketch, moment, stage, lens)


def _draw_wheel_shapes(sketch: Sketch, moment: Moment, stage: Stage, lens: Lens) -> None:
    """Outline the cylinder of each enabled wheel that collides, while there are lines to spare."""
    lines, enabled = outline_lines(Cylinder(1.0, 1.0)), moment.frame.wheels["enabled"]
    found: list[tuple[int, int, Quat, tuple[float, float, float]]] = []
    for vehicle in (it for it in stage.vehicles if lens.only in (None, it.id)):
        params = moment.frame.tuning.params_of(vehicle)
        if params.wheel_shapes.enabled and len(found) * len(lines) < MOST_COLLIDER_LINES:
            lying = normalised(axle_rotation(params.chassis))
            found += [
                (vehicle.id, row, lying, (wheel.radius, wheel.half_width, wheel.radius))
                for row, wheel in enumerate(params.wheels, vehicle.wheels.start)
                if enabled[row]
            ]
    if not found:
        return
    actors, wheels, rests, sizes = (np.array(it)[:, None] for it in zip(*found, strict=True))
    chassis = moment.of(actors, "rotation")
    centres = rotate(chassis, moment.blend("wheels", "centre", wheels))
    turns = compose(chassis, compose(moment.blend("wheels", "rotation", wheels), rests))
    points = rotate(turns, lines.reshape(-1, 3) * sizes)
    points += centres + moment.of(actors, "position")
    pairs = points.reshape(-1, 2, 3)
    sketch.lines(pairs[:, 0], pairs[:, 1], WHITE, 1.2 * lens.scale)


def draw_triggers(sketch: Sketch, moment: Moment, stage: Stage, lens: Lens) -> None:
    """Outline each trigger."""
    for actor, shape in (it for it in stage.triggers if lens.only in (None, it[0])):
        position, rotation = moment.of(actor, "position"), moment.of(actor, "rotation")
        place = position + rotate(rotation, np.array(shape.position))
        turn = compose(rotation, np.array(shape.rotation))
        _outline(sketch, shape.geometry, place, turn, GREEN, lens)


def draw_probes(sketch: Sketch, moment: Moment, stage: Stage, lens: Lens) -> None:
    """Show how far each probe got, its solid there, and its hits with their normals."""
    hits = moment.frame.hits[lens.takes(moment.frame.hits["actor"])]
    sketch.dots(hits["position"], ORANGE, 0.06 * lens.scale)
    sketch.arrows(hits["position"], hits["normal"] * 0.5 * lens.scale, ORANGE)
    for number, probe in enumerate(stage.probes):
        distances, origin = hits["distance"][hits["query"] == number], np.array(probe.origin)
        if lens.only is not None and not len(distances):
            continue
        reached = distances.max() if len(distances) else min(probe.reach, LONGEST_MISS)
        end, colour = (
            origin + unit(np.array(probe.direction)) * reached,
            YELLOW if len(distances) else WHITE,
        )
        sketch.lines(origin[None], end[None], colour, 2.0 * lens.scale)
        if probe.geometry:
            _outline(sketch, probe.geometry, end, np.array(probe.rotation), colour, lens)
