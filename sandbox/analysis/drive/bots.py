"""Bots that are cut off from their goals."""

from collections.abc import Iterator

import numpy as np

from sandbox.analysis.doctor.finding import Evidence
from sandbox.analysis.drive.clip import Clip, Sign
from sim.navigation.params import CUT_OFF


def cut_offs(clip: Clip) -> Iterator[Sign]:
    """Tell of each bot that has no way."""
    for row, member in enumerate(clip.cast.members_of("bots")):
        tables = [it.table("bots")[row : row + 1] for it in clip.frames]
        places = np.flatnonzero([len(it) and it["activity"][0] == CUT_OFF for it in tables])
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
