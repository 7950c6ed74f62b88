"""Small scenes with fluids, as a file would have them."""

from functools import reduce

from sandbox.documents.overrides import overridden
from tests.sandbox.analysis import mishaps as m

WATER = {"name": "water", "blocks": [{"position": [0, 0.2, 0], "half_extents": [0.5, 0.2, 0.5]}]}
FOUNTAIN = {
    "name": "fountain",
    "kind": "spray",
    "two_way": False,
    "carriers": ["crate"],
    "emitters": [
        {
            "carrier": 0,
            "position": [0, 0.3, 0],
            "direction": [0, 1, 0],
            "scatter": 1,
            "lifetime": 0.5,
        }
    ],
}


def changed(scene, *assignments):
    return reduce(overridden, assignments, scene)


def basin(*assignments, fluids=(WATER, FOUNTAIN)):
    """A crate falls into 400 particles of water, with a fountain on it."""
    walls = [m.box("", [0.05, 0.5, 0.6], [x, 0.5, 0], look="glass") for x in (-0.55, 0.55)]
    walls += [m.box("", [0.5, 0.5, 0.05], [0, 0.5, z], look="glass") for z in (-0.55, 0.55)]
    crate = m.box("crate", [0.3, 0.15, 0.3], [0, 0.6, 0], "dynamic", density=500)
    return changed(m.scene(actors=[crate, *walls], fluids=list(fluids)), *assignments)


def tally(frame, row=0):
    return frame.table("fluids")[row]
