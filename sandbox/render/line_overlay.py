"""The overlay of the lines that a scene's drivers follow."""

import numpy as np

from sandbox.documents.driver import line_of
from sandbox.render.arrays import Floats
from sandbox.render.palette import SKY_BLUE, VERMILLION
from sandbox.render.sketch import Sketch
from sandbox.render.stage import Lens, Stage, kept_with_stage
from sandbox.timeline.frame import Moment
from sim.vehicle import Line
from sim.vehicle.driver.routes import laid_out

MOST_LINES = 2000  # For each driver.
_MOST_PARTS = 16  # Between two points.
_BRAKING = 0.3  # m/s²


@kept_with_stage
def lines_followed(stage: Stage) -> list[tuple[list[int], Floats, Floats]]:
    """Return for each line the vehicles that follow it, its points, and its segments' colours."""
    followers: dict[int, list[int]] = {}
    for vehicle in (it for it in stage.vehicles if it.entrant.driver):
        followers.setdefault(id(vehicle.entrant), []).append(vehicle.id)
    found: list[tuple[list[int], Floats, Floats]] = []
    for ids in followers.values():
        first = stage.vehicle(ids[0])
        assert first and first.entrant.driver
        found.append((ids, *_curve_of(line_of(first.entrant.driver))))
    return found


def _curve_of(line: Line) -> tuple[Floats, Floats]:
    """Sample the cubic pieces that the driver reads, each as often as the limit allows."""
    pieces = laid_out(line).pieces
    pieces = pieces[:: max(-(-len(pieces) // MOST_LINES), 1)]
    parts = min(MOST_LINES // max(len(pieces), 1), _MOST_PARTS)
    done = np.arange(parts)[:, None] / parts
    left, it = 1.0 - done, pieces[:, None]
    bow = (it["start_direction"] * left - it["end_direction"] * done) * it["length"][..., None]
    points = it["start"] + it["chord"] * done * done * (3.0 - 2.0 * done) + bow * done * left
    slows = pieces["end_square"] - pieces["start_square"] < -2.0 * _BRAKING * pieces["length"]
    colours = np.where(slows.repeat(parts)[:, None], VERMILLION, SKY_BLUE)
    return np.vstack([points.reshape(-1, 3), line.rows[0 if line.closed else -1, :3]]), colours


def draw_lines_followed(sketch: Sketch, moment: Moment, stage: Stage, lens: Lens) -> None:
    """Draw each line, in another colour where it brakes."""
    for ids, points, colours in lines_followed(stage):
        if lens.only is None or lens.only in ids:
            sketch.lines(points[:-1], points[1:], colours, 2.5 * lens.scale)
