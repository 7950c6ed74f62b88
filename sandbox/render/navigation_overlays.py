"""The overlays of the path graph and its bots."""

import numpy as np

from sandbox.render.arrays import UP, Floats
from sandbox.render.characters import centres_of
from sandbox.render.palette import ORANGE, SKY_BLUE, VERMILLION, WHITE, YELLOW
from sandbox.render.sketch import Sketch
from sandbox.render.stage import Lens, Stage
from sandbox.timeline.frame import Frame, Moment
from sim.navigation.params import CUT_OFF

MOST_EDGES = 20_000  # Of the free ones: the nearest.
_LIFT = UP * 0.05


def _places(frame: Frame, nodes: Floats) -> Floats:
    positions = frame.table("graph_nodes")["position"]
    return np.asarray(positions.take(nodes.astype(np.intp), 0, mode="clip") + _LIFT)


def draw_graph(sketch: Sketch, moment: Moment, stage: Stage, lens: Lens) -> None:
    """Draw the edges. Those that are closed show through what closes them."""
    frame = moment.frame
    if not len(edges := frame.table("graph_edges")):
        return
    starts, ends = _places(frame, edges["first"]), _places(frame, edges["second"])
    blocks, levels = frame.table("graph_blocks"), np.zeros(len(edges))
    blocks = blocks[lens.takes(blocks["actor"])]
    np.maximum.at(levels, blocks["edge"].astype(np.intp), 2.0 - blocks["breakable"])
    if lens.only is None:
        free = lens.nearest(np.flatnonzero(levels == 0.0), starts, MOST_EDGES)
        sketch.trails(starts[free], ends[free], WHITE, 0.5 * lens.scale)
    for level, colour in (1.0, YELLOW), (2.0, VERMILLION):
        sketch.lines(starts[levels == level], ends[levels == level], colour, 2.0 * lens.scale)


def draw_bots(sketch: Sketch, moment: Moment, stage: Stage, lens: Lens) -> None:
    """Draw each bot's way from its feet, its goal, and its line of attack."""
    frame = moment.frame
    if not len(bots := frame.table("bots")):
        return
    rows = frame.rows(bots["id"], "characters")
    centres, lifts = centres_of(moment)[rows], frame.table("characters")["lift"][rows, None]
    ups, cut_off = np.tile(UP, (len(bots), 1)), bots["activity"] == CUT_OFF
    if len(paths := frame.table("bot_paths")):
        ends = _places(frame, paths["node"])
        starts, firsts = np.roll(ends, 1, 0), np.diff(paths["bot"], prepend=0.0) != 0.0
        starts[firsts] = (centres - UP * lifts + _LIFT)[frame.rows(paths["bot"][firsts], "bots")]
        sketch.lines(starts, ends, SKY_BLUE, 3.5 * lens.scale)
    for member, bot, is_cut_off in zip(stage.cast.members_of("bots"), bots, cut_off, strict=False):
        params = frame.tuning.member_params(member)
        if goal := params.goals[int(bot["goal"]) : int(bot["goal"]) + 1]:
            colour = VERMILLION if is_cut_off else SKY_BLUE
            sketch.circles(goal + _LIFT, ups[:1], np.array([params.tolerance]), colour, 2.5)
    halos = (centres + 1.3 * UP * lifts)[cut_off]
    sketch.circles(halos, ups[cut_off], 0.5 * lifts[cut_off, 0], VERMILLION, 5.0)
    attacking = np.isin(bots["target"], frame.actors["id"])
    targets = moment.of(bots["target"][attacking], "position")
    sketch.arrows(centres[attacking], targets - centres[attacking], ORANGE, 2.0)
