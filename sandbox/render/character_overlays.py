"""The overlays of characters and obstacles."""

import numpy as np

from sandbox.render.arrays import UP, rotate
from sandbox.render.characters import centres_of
from sandbox.render.palette import GREEN, PURPLE, SKY_BLUE, VERMILLION, YELLOW
from sandbox.render.shape_meshes import outline_lines
from sandbox.render.sketch import Sketch
from sandbox.render.stage import Lens, Stage
from sandbox.timeline.frame import Moment

_SECONDS = 0.25  # Of travel, that a velocity's arrow shows.


def draw_touches(sketch: Sketch, moment: Moment, stage: Stage, lens: Lens) -> None:
    """Draw each touch's normal, each velocity, and a ring at the height of a step."""
    frame = moment.frame
    rows, touches = frame.table("characters"), frame.table("character_touches")
    if len(touches):
        grounds = rows["ground_point"][rows["id"].searchsorted(touches["character"])]
        is_ground = (touches["position"] == grounds).all(1)
        for own, colour in (touches[is_ground], GREEN), (touches[~is_ground], VERMILLION):
            sketch.arrows(own["position"], own["normal"] * 0.5 * lens.scale, colour)
    if not len(rows):
        return
    physiques = {
        it.id: frame.tuning.member_params(it) for it in stage.cast.members_of("characters")
    }
    bots = [frame.tuning.member_params(it).body for it in stage.cast.members_of("graphs")]
    steps = np.array([(physiques.get(int(it)) or bots[0]).step_height for it in rows["id"]])
    shown = rows["present"] > 0.0
    centres, steps, rows = centres_of(moment)[shown], steps[shown], rows[shown]
    ups = rotate(rows["rotation"], UP)
    sketch.arrows(centres, rows["velocity"] * _SECONDS * lens.scale, SKY_BLUE)
    rings = centres + ups * (steps - rows["lift"])[:, None]
    sketch.circles(rings, ups, 1.5 * rows["half_extents"][:, 0], YELLOW, 2.0)


def draw_obstacles(sketch: Sketch, moment: Moment, stage: Stage, lens: Lens) -> None:
    """Outline each obstacle."""
    rows = moment.frame.table("obstacles")
    for member in stage.cast.members_of("obstacles"):
        if len(own := rows[rows["id"] == member.id]):
            lines = outline_lines(moment.frame.tuning.member_params(member).geometry)
            sketch.outlines(own["position"], own["rotation"], lines, PURPLE, 2.0 * lens.scale)
