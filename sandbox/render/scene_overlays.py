"""The overlays of joints, triggers and probes."""

import numpy as np

from sandbox.documents.cast import Cast
from sandbox.documents.scene_file import SceneDocument
from sandbox.render.arrays import Floats, Rgb, compose, rotate, unit
from sandbox.render.palette import GREEN, ORANGE, SKY_BLUE, VERMILLION, WHITE, YELLOW
from sandbox.render.shape_meshes import outline_lines
from sandbox.render.sketch import Sketch
from sandbox.timeline.frame import Moment
from sim.geometry.shapes import Geometry

AXIS_LENGTH = 0.18
LONGEST_MISS = 200.0


class Stage:
    """What these overlays need to know of a scene, found once."""

    def __init__(self, document: SceneDocument, cast: Cast) -> None:
        self.probes, self.has_joints = document.probes, bool(cast.joints)
        self.triggers = [
            (it.id - 1, shape) for it in cast.actors for shape in it.spec.shapes if shape.trigger
        ]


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
