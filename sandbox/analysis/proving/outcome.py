"""``Outcome``: what one manoeuvre has found out about a vehicle."""

import math

from msgspec.structs import replace

from sandbox.analysis.plots import Curve, Plot
from sandbox.analysis.proving.catalogue import Manoeuvre
from sandbox.analysis.proving.trial import Course, Trial
from sandbox.documents.vehicle_file import VehicleDocument


class SpoiltError(Exception):
    """A manoeuvre cannot go on. The message is the reason for each figure that it still lacks."""


class Outcome:
    """A manoeuvre fills it in as it goes."""

    trial: Trial  # The run to watch: the one that the figures come from, or that failed.

    def __init__(self, vehicle: VehicleDocument, manoeuvre: Manoeuvre) -> None:
        self.vehicle, self.manoeuvre = vehicle, manoeuvre
        self.figures: dict[str, float | None] = {it.name: None for it in manoeuvre.figures}
        self.remarks: dict[str, str] = {}  # Why a figure is missing, or what qualifies it.
        self.plots: list[Plot] = []

    def begin(
        self, course: Course | None = None, speed: float = 0.0, steady: bool = False
    ) -> Trial:
        """Return a new run from a speed, which becomes the one to watch.

        For ``steady`` speeds the driver shifts, as an autobox may hunt.
        """
        vehicle = self.vehicle
        if steady:
            vehicle = replace(vehicle, autobox=replace(vehicle.autobox, up=(1.0,)))
        name = f"{self.vehicle.name}: {self.manoeuvre.title.lower()}"
        self.trial = Trial(vehicle, name, course or Course())
        self.trial.start(speed)
        return self.trial

    def give(self, figure: str, value: float | None, remark: str = "") -> None:
        """Set a figure. With no value, the remark says why."""
        if value is not None and not math.isfinite(value):
            value, remark = None, "the simulation blew up"
        self.figures[figure] = None if value is None else float(value)
        if remark:
            self.remarks[figure] = remark

    def give_up(self, reason: str) -> None:
        """Give one reason for all the figures that have neither a value nor a reason."""
        for figure in (name for name, value in self.figures.items() if value is None):
            self.remarks.setdefault(figure, reason)

    def require_sound(self) -> None:
        """Stop the manoeuvre if its run has had a mishap."""
        if self.trial.mishap:
            raise SpoiltError(f"{self.trial.mishap} after {self.trial.time:.1f} s")

    def plot(self, title: str, x: str, y: str, *curves: Curve, to_scale: bool = False) -> None:
        """Add a plot. The vehicle's own curve comes first, and any guides after it."""
        self.plots.append(Plot(title, x, y, curves, to_scale))
