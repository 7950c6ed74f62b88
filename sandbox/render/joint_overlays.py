"""The overlays of joints and their limits."""

from collections import defaultdict
from functools import lru_cache

import numpy as np

from sandbox.render.arrays import Floats, rotate, unit
from sandbox.render.palette import ORANGE, SKY_BLUE, VERMILLION, WHITE
from sandbox.render.shape_meshes import outline_lines
from sandbox.render.sketch import Sketch
from sandbox.render.stage import Lens, Rows, Stage, kept_with_stage
from sandbox.timeline.frame import Moment
from sim import Limit, Sphere

AXIS_LENGTH = 0.18
LIMIT_RADIUS = 0.25
MOST_LIMITS = 500
_X, _Y, _Z = np.eye(3)
# Where a turn's needle points at 0, and at a right angle.
_DIALS = {"twist": (_Y, _Z), "swing_y": (_X, -_Z), "swing_z": (_X, _Y)}
_SLIDES = {"x": (_X, _Y), "y": (_Y, _Z), "z": (_Z, _X)}


def _whole(moment: Moment, stage: Stage, lens: Lens) -> Rows:
    broken = moment.frame.joints["broken"][: len(stage.joints)]  # The user's pull comes after.
    return np.flatnonzero((broken == 0.0) & lens.takes(*stage.joint_ends.T))


def draw_joints(sketch: Sketch, moment: Moment, stage: Stage, lens: Lens) -> None:
    """Mark each whole joint's anchor and axis, and join its two anchors."""
    whole = _whole(moment, stage, lens)
    first, second = (moment.blend("joints", f"{end}_anchor")[whole] for end in ("first", "second"))
    axes = rotate(moment.frame.joints["rotation"][whole], _X * AXIS_LENGTH * lens.scale)
    sketch.dots(first, SKY_BLUE, 0.035 * lens.scale)
    sketch.lines(first, first + axes, SKY_BLUE, 1.4)
    sketch.lines(first, second, VERMILLION, 3.0)


@kept_with_stage
def limits_of(stage: Stage) -> dict[tuple[str, Limit], Rows]:
    """Return the rows of the joints that have each limit on each measure."""
    rows: defaultdict[tuple[str, Limit], list[int]] = defaultdict(list)
    for row, joint in enumerate(stage.joints):
        for measure, freedom in joint.kind.freedoms().items():
            if freedom.limit:
                rows[measure, freedom.limit].append(row)
    return {key: np.array(it) for key, it in rows.items()}


@kept_with_stage
def _second_axes(stage: Stage) -> Floats:
    """Return each joint's axis in the frame of its second actor."""
    backs = unit(np.array([stage.tie(it).poses[1][1] for it in stage.joint_ids.tolist()]))
    backs *= (-1, -1, -1, 1)
    return rotate(backs, unit(np.array([it.axis for it in stage.joints], float)))


def _path(points: Floats) -> Floats:
    return np.stack([points[:-1], points[1:]], 1)


def _dial(measure: str, angles: Floats) -> Floats:
    start, quarter = _DIALS[measure]
    return np.asarray(np.outer(np.cos(angles), start) + np.outer(np.sin(angles), quarter))


@lru_cache(256)
def _limit_lines(measure: str, limit: Limit, radius: float) -> Floats:
    """Return the edge of what a limit allows, in the joint's first frame."""
    if measure in _DIALS:
        arc = _dial(measure, np.linspace(limit.low, limit.high, 17)) * radius
        return _path(np.concatenate([np.zeros((1, 3)), arc, np.zeros((1, 3))]))
    if measure in _SLIDES:
        along, across = _SLIDES[measure]
        stops, bar = np.outer((limit.low, limit.high), along), across * 0.5 * radius
        return np.concatenate([stops[None], np.stack([stops - bar, stops + bar], 1)])
    edges = [limit.high, limit.low] if 0.0 < limit.low < limit.high else [limit.high]
    if measure == "distance":
        return np.concatenate([outline_lines(Sphere(1.0)) * it for it in edges])
    around = _dial("twist", np.linspace(0.0, 2.0 * np.pi, 25))
    rims = [(_X * np.cos(it) + around * np.sin(it)) * radius for it in edges]
    spokes = np.stack([0.0 * rims[0][:-1:6], rims[0][:-1:6]], 1)
    return np.concatenate([spokes, *map(_path, rims)])


def draw_limits(sketch: Sketch, moment: Moment, stage: Stage, lens: Lens) -> None:
    """Outline what each limit allows, with a needle or a dot for where the joint is now."""
    joints, radius = moment.frame.joints, LIMIT_RADIUS * lens.scale
    shown, whole = np.zeros(len(joints), bool), _whole(moment, stage, lens)
    shown[lens.nearest(whole, joints["first_anchor"], MOST_LIMITS)] = True
    for (measure, limit), limited in limits_of(stage).items():
        if not len(rows := limited[shown[limited]]):
            continue
        anchors, turns = (moment.blend("joints", it, rows) for it in ("first_anchor", "rotation"))
        sketch.outlines(anchors, turns, _limit_lines(measure, limit, radius), ORANGE, 1.6)
        if measure == "twist":
            needles = rotate(turns, _dial(measure, joints["twist"][rows]))
        elif measure in ("cone", *_DIALS):
            seconds = moment.of(stage.joint_ends[rows, 1], "rotation")
            needles = rotate(seconds, _second_axes(stage)[rows])
        else:
            sketch.dots(moment.blend("joints", "second_anchor", rows), WHITE, 0.2 * radius)
            continue
        sketch.lines(anchors, anchors + needles * 1.2 * radius, WHITE, 2.5)
