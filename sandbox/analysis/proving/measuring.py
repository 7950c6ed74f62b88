"""Runs manoeuvres on a vehicle."""

from collections.abc import Callable, Iterable

from sandbox.analysis.proving import circle, lane_change, lap, ride, step_steer, straight
from sandbox.analysis.proving.catalogue import MANOEUVRES, manoeuvres_for
from sandbox.analysis.proving.layout import why_undriven, why_unsteered
from sandbox.analysis.proving.outcome import Outcome, SpoiltError
from sandbox.documents.vehicle_file import VehicleDocument

_METHODS: dict[str, Callable[[Outcome], None]] = {
    "acceleration": straight.acceleration,
    "top_speed": straight.top_speed,
    "braking": straight.braking,
    "coast_down": straight.coast_down,
    "circle": circle.circle,
    "step_steer": step_steer.step_steer,
    "lane_change": lane_change.lane_change,
    "slope": ride.slope,
    "bump": ride.bump,
    "lap": lap.lap,
}
_UNPOWERED = "braking", "coast_down", "slope"
_STEERED = "circle", "lane_change", "lap"


def run_manoeuvre(vehicle: VehicleDocument, name: str) -> Outcome:
    """Return what one manoeuvre finds. Each of its figures has a value, or a reason for none."""
    outcome = Outcome(vehicle, MANOEUVRES[name])
    try:
        _METHODS[name](outcome)
    except SpoiltError as error:
        outcome.give_up(_lack_of(vehicle, name) or str(error))
    return outcome


def _lack_of(vehicle: VehicleDocument, name: str) -> str:
    """Return a missing part that explains a failure. It is tried first, as a component may do."""
    undriven = "" if name in _UNPOWERED else why_undriven(vehicle)
    needs_steering = name in _STEERED and vehicle.differential.type != "tank"
    return undriven or (why_unsteered(vehicle) if needs_steering else "")


def measure(vehicle: VehicleDocument, names: Iterable[str] = MANOEUVRES) -> dict[str, float | None]:
    """Return the figures of some manoeuvres, which may be named by their figures too."""
    outcomes = [run_manoeuvre(vehicle, it) for it in manoeuvres_for(names)]
    return {name: value for it in outcomes for name, value in it.figures.items()}
