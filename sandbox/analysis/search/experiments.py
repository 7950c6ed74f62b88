"""The experiments that give figures: manoeuvres, and the error against a trace."""

from collections import defaultdict
from typing import NamedTuple

from sandbox.analysis.proving.catalogue import FIGURES, MANOEUVRES, Figure, manoeuvres_for
from sandbox.analysis.proving.measuring import run_manoeuvre
from sandbox.analysis.search.job import Result
from sandbox.analysis.search.trace import Trace
from sandbox.documents.vehicle_file import VehicleDocument
from sandbox.timeline.log_parting import TOLERANCES


class Manoeuvres(NamedTuple):
    """Its result has a number for each of some figures."""

    figures: tuple[Figure, ...]

    def __call__(self, vehicle: VehicleDocument) -> Result:
        names = manoeuvres_for(it.manoeuvre for it in self.figures)
        outcomes = {it: run_manoeuvre(vehicle, it) for it in names}
        numbers = [outcomes[it.manoeuvre].figures[it.name] for it in self.figures]
        lacking = defaultdict(list)
        for it, value in zip(self.figures, numbers, strict=True):
            if value is None:
                lacking[outcomes[it.manoeuvre].remarks.get(it.name)].append(it.name)
        reasons = (f"{', '.join(figures)}: {why}" for why, figures in lacking.items())
        return Result(tuple(numbers), "; ".join(reasons))

    def fingerprint(self) -> bytes:
        """Return the names of the figures."""
        return " ".join(it.name for it in self.figures).encode()


class TraceErrors(NamedTuple):
    """Its figures are how far a vehicle is from a trace, in each channel."""

    trace: Trace

    @property
    def figures(self) -> tuple[Figure, ...]:
        """One for each channel that the trace has."""
        return tuple(
            Figure(
                f"{it.replace(' ', '_')}_error", TOLERANCES[it][1], f"The RMS error in {it}", "", 4
            )
            for it in self.trace.channels
        )

    def __call__(self, vehicle: VehicleDocument) -> Result:
        return Result(tuple(self.trace.errors(self.trace(vehicle)).values()))

    def fingerprint(self) -> bytes:
        """Return the trace's, marked so that it differs from that."""
        return b"errors " + self.trace.fingerprint()


def figures_named(names: list[str]) -> tuple[Figure, ...]:
    """Return some figures, where a manoeuvre's name stands for all of its own."""
    manoeuvres_for(names)  # It refuses an unknown one.
    keys = (it.strip().lower().replace("-", "_") for it in names)
    groups = (MANOEUVRES[it].figures if it in MANOEUVRES else [FIGURES[it]] for it in keys)
    return tuple(dict.fromkeys(figure for group in groups for figure in group))
