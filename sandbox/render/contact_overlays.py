"""The overlays of contacts, and of the islands that they make."""

import numpy as np

from sandbox.render.arrays import rgb, round_number
from sandbox.render.palette import GREEN, ORANGE, PURPLE, SKY_BLUE, VERMILLION, YELLOW
from sandbox.render.sketch import Sketch
from sandbox.render.stage import Lens, Stage, kept_with_stage
from sandbox.timeline.frame import Moment, Readings, Tuning

DEPTH_MAGNIFIED = 100.0
MOST_MARKS = 2000
ASLEEP = rgb("#4a5262")
ISLAND_COLOURS = np.array([ORANGE, SKY_BLUE, GREEN, YELLOW, PURPLE, VERMILLION])


def draw_contacts(sketch: Sketch, moment: Moment, _: Stage, lens: Lens) -> None:
    """Mark each point at which an awake actor is pushed."""
    contacts = moment.frame.contacts
    if lens.only is not None:
        contacts = contacts[lens.takes(contacts["first"], contacts["second"])]
    sketch.pins(contacts["position"], contacts["normal"], lens.scale)


def _nearest_contacts(contacts: Readings, lens: Lens) -> Readings:
    rows = np.flatnonzero(lens.takes(contacts["first"], contacts["second"]))
    return contacts[lens.nearest(rows, contacts["position"], MOST_MARKS)]


@kept_with_stage
def impulse_per_metre(stage: Stage) -> float:
    """Return the N s that an arrow of 1 m stands for: about a middling actor's weight in a step."""
    rows, tuning = np.flatnonzero(stage.motions == "dynamic"), Tuning(stage.settings, {})
    masses = [
        np.full(len(copies), build.mass.mass)
        for build, copies in stage.builds(tuning, rows)
        if build.mass
    ]
    return round_number(
        9.81 * float(np.median(np.concatenate(masses or [np.ones(1)]))) / stage.rate
    )


def draw_impulses(sketch: Sketch, moment: Moment, stage: Stage, lens: Lens) -> None:
    """Draw what each point gave in the last step: to the selection, or else to its first actor."""
    contacts = _nearest_contacts(moment.frame.contacts, lens)
    reach = contacts["force"] / stage.rate / impulse_per_metre(stage) * lens.scale
    if lens.only:
        reach = np.where(contacts["second"] == lens.only, -reach, reach)
    sketch.arrows(contacts["position"], contacts["normal"] * reach[:, None], YELLOW)


def draw_depths(sketch: Sketch, moment: Moment, _: Stage, lens: Lens) -> None:
    """Draw each overlap, magnified, into the second actor."""
    contacts = moment.frame.contacts
    contacts = _nearest_contacts(contacts[contacts["separation"] < 0.0], lens)
    reach = contacts["separation"][:, None] * DEPTH_MAGNIFIED * lens.scale
    points = contacts["position"]
    sketch.lines(points, points + contacts["normal"] * reach, VERMILLION, 5.0)
    sketch.dots(points, VERMILLION, 0.025)


def draw_islands(sketch: Sketch, moment: Moment, stage: Stage, lens: Lens) -> None:
    """Paint each awake island in one colour, and what sleeps in grey."""
    actors, shown = moment.frame.actors, stage.motions == "dynamic"
    islands = actors["island"].astype(np.intp)
    if lens.only is not None:
        chosen = stage.ids == lens.only
        shown &= chosen | ((islands > 0) & np.isin(islands, islands[chosen]))
    colours = ISLAND_COLOURS[islands % len(ISLAND_COLOURS)]
    colours[actors["awake"] == 0.0] = ASLEEP
    sketch.paint(shown, colours)
