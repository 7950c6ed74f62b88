"""Bots that are cut off from their goals."""

from collections.abc import Iterator
from typing import get_args

import numpy as np

from sandbox.analysis.doctor.finding import Evidence
from sandbox.analysis.drive.clip import Clip, Sign
from sim.navigation.params import Activity

_CUT_OFF = get_args(Activity).index("cut_off")


def cut_offs(clip: Clip) -> Iterator[Sign]:
    """Tell of each bot that has no way."""
    for row, member in enumerate(it for it in clip.cast.members if it.system.section == "bots"):
        tables = [it.table("bots")[row : row + 1] for it in clip.frames]
        places = np.flatnonzero([len(it) and it["activity"][0] == _CUT_OFF for it in tables])
        if len(places):
            goal, frame = int(tables[places[0]]["goal"][0]), clip.frames[places[0]]
            blockers = len(np.unique(frame.table("graph_blocks")["actor"]))
            yield clip.sign(
                slice(int(places[0]), int(places[-1]) + 1),
                float(len(places)),
                "cut_off",
                severity="warning",
                message=f"{member.name!r} is cut off: no open way leads to its goal {goal}.",
                evidence=(Evidence("bodies that rest on the graph", blockers),),
                owner=member.id,
            )
