"""The overlay of the lines that a scene's drivers follow."""

import numpy as np

from sandbox.documents.driver import line_of
from sandbox.render.arrays import Floats
from sandbox.render.palette import SKY_BLUE, VERMILLION
from sandbox.render.sketch import Sketch
from sandbox.render.stage import Lens, Stage, kept_with_stage
from sandbox.timeline.frame import Moment

MOST_LINES = 2000  # For each driver.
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
        line = line_of(first.entrant.driver)
        stride = -(-len(line.rows) // MOST_LINES)
        rows = np.vstack([line.rows[:-1:stride], line.rows[-1:], line.rows[: int(line.closed)]])
        lengths = np.linalg.norm(np.diff(rows[:, :3], axis=0), axis=1)
        slows = np.diff(rows[:, 3] ** 2) < -2.0 * _BRAKING * lengths
        found.append((ids, rows[:, :3], np.where(slows[:, None], VERMILLION, SKY_BLUE)))
    return found


def draw_lines_followed(sketch: Sketch, moment: Moment, stage: Stage, lens: Lens) -> None:
    """Draw each line, in another colour where it brakes."""
    for ids, points, colours in lines_followed(stage):
        if lens.only is None or lens.only in ids:
            sketch.lines(points[:-1], points[1:], colours, 2.5 * lens.scale)
