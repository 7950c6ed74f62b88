"""The Magic Formula for one slip at a time, with the coefficients under their standard names."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sandbox.documents.axes import Numbers

RANGES = {  # Of those that a file must give.
    "FNOMIN": (1.0, 1e7),
    "UNLOADED_RADIUS": (0.01, 10.0),
    "PCX1": (0.1, 3.0),
    "PDX1": (-10.0, 10.0),
    "PKX1": (-1e3, 1e3),
    "PCY1": (0.1, 3.0),
    "PDY1": (-10.0, 10.0),
    "PKY1": (-1e4, 1e4),
    "PKY2": (-1e3, 1e3),
}
_ZEROS = """FZMIN FZMAX INFLPRES NOMPRES PDX2 PEX1 PEX2 PEX3 PEX4 PKX2 PKX3 PPX1 PPX2 PPX3 PPX4 PDY2
    PEY1 PEY2 PEY3 PKY6 PKY7 PHY3 PVY3 PVY4 PPY1 PPY2 PPY3 PPY4 PPY5 QDZ1 QDZ2 PPZ1"""
_ONES = "LFZO LCX LMUX LEX LKX LCY LMUY LEY LKY LKYC LGAY LTR"
DEFAULTS = dict.fromkeys(_ZEROS.split(), 0.0) | dict.fromkeys(_ONES.split(), 1.0) | {"PKY4": 2.0}


class Formula(NamedTuple):
    """Force against one slip, at one load."""

    stiffness: float
    peak: float
    shape: float
    curvature: float
    asymmetry: float = 0.0  # The share by which the curvature differs with the slip's sign.

    def forces(self, slips: Numbers) -> Numbers:
        """Return the mean size of the forces at some slips and at their opposites."""
        scaled = slips * self.stiffness / (self.shape * self.peak)
        bends = np.minimum(self.curvature * (1 + self.asymmetry * np.array([[-1], [1]])), 1.0)
        angles = self.shape * np.arctan(scaled - bends * (scaled - np.arctan(scaled)))
        forces: Numbers = self.peak * np.sin(angles).mean(0)
        return forces


class MeasuredTire(NamedTuple):
    """An upright tire at the file's pressure. Its offsets, such as ply steer, are left out."""

    path: Path
    values: dict[str, float]
    sixth: bool  # Whether it is MF 6, rather than 5.
    notes: list[str]

    @property
    def nominal_load(self) -> float:
        """The load, in N, about which the coefficients vary."""
        return self.values["FNOMIN"] * self.values["LFZO"]

    def _by_load(self, load: float, *keys: str) -> float:
        excess = load / self.nominal_load - 1.0
        return sum(self.values[key] * excess**power for power, key in enumerate(keys))

    def _by_pressure(self, *keys: str) -> float:
        given, nominal = self.values["INFLPRES"], self.values["NOMPRES"]
        excess = given / nominal - 1.0 if given and nominal else 0.0
        return 1.0 + sum(self.values[key] * excess**power for power, key in enumerate(keys, 1))

    def lengthwise(self, load: float) -> Formula:
        """Return force against lengthwise slip."""
        it = self.values
        growth = math.exp(it["PKX3"] * (load / self.nominal_load - 1.0))
        stiffness = self._by_load(load, "PKX1", "PKX2") * growth * self._by_pressure("PPX1", "PPX2")
        friction = self._by_load(load, "PDX1", "PDX2") * self._by_pressure("PPX3", "PPX4")
        return Formula(
            load * stiffness * it["LKX"] * math.copysign(1.0, it["PKX1"]),
            load * friction * it["LMUX"] * math.copysign(1.0, it["PDX1"]),
            it["PCX1"] * it["LCX"],
            self._by_load(load, "PEX1", "PEX2", "PEX3") * it["LEX"],
            it["PEX4"],
        )

    def sideways(self, load: float) -> Formula:
        """Return force against the tangent of the slip angle, whichever signs the file uses."""
        it = self.values
        friction = self._by_load(load, "PDY1", "PDY2") * self._by_pressure("PPY3", "PPY4")
        return Formula(
            abs(self._cornering_stiffness(load)),
            load * friction * it["LMUY"] * math.copysign(1.0, it["PDY1"]),
            it["PCY1"] * it["LCY"],
            self._by_load(load, "PEY1", "PEY2") * it["LEY"],
            it["PEY3"],
        )

    def _cornering_stiffness(self, load: float) -> float:
        it, nominal = self.values, self.nominal_load
        angle = math.atan(load / (it["PKY2"] * self._by_pressure("PPY2") * nominal))
        most = it["PKY1"] * nominal * self._by_pressure("PPY1") * it["LKY"]
        return most * math.sin(it["PKY4"] * angle)

    def camber_stiffness(self, load: float) -> float:
        """Return the side force for each radian of camber."""
        it = self.values
        if self.sixth:
            share = self._by_load(load, "PKY6", "PKY7") * self._by_pressure("PPY5")
            return abs(load * share * it["LKYC"])
        thrust = load * self._by_load(load, "PVY3", "PVY4") * it["LMUY"]
        return abs((it["PHY3"] * self._cornering_stiffness(load) + thrust) * it["LGAY"])

    def trail(self, load: float) -> float:
        """Return the pneumatic trail at no slip, in metres."""
        share = self._by_load(load, "QDZ1", "QDZ2") * (2.0 - self._by_pressure("PPZ1"))
        radius = self.values["UNLOADED_RADIUS"]
        return abs(radius * share * self.values["LTR"] * load / self.nominal_load)
