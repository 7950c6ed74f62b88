"""Masses and inertias that do not go with the body."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from sandbox.analysis.doctor.finding import Evidence, Finding
from sandbox.analysis.doctor.patient import Patient
from sandbox.analysis.figures.ride import tidy
from sim import ActorSpec
from sim.vehicle import Chassis, VehicleParams, sprung_masses

MOST_INERTIA_RATIO = 4.0
_MOST_MASS_ERROR = 0.05  # Of the mass; and of the wheels' spread, for where it is.


def on_sprung_masses(patient: Patient) -> Iterator[Finding]:
    """Compare their sum and their centre with the body's. A trailer's eye carries some."""
    corners, mass = patient.unit.corners, patient.params.chassis.mass
    if not any(patient.given.wheels[it.number].suspension.sprung_mass for it in corners):
        return
    masses = np.array([it.wheel.suspension.sprung_mass for it in corners])
    places, total = np.array([(it.foot.x, it.foot.z) for it in corners]), float(masses.sum())
    offset = float(np.linalg.norm(masses @ places)) / total
    wanted = dict(enumerate(sprung_masses(patient.given)))
    carried = patient.unit.load / patient.unit.gravity if patient.unit.stands else mass
    least, most = min(mass, carried), max(mass, carried)
    if patient.is_trailer and not patient.placed.leader:
        least *= 0.5
    if is_coupled := bool(patient.unit.eye or patient.unit.hitch):
        wanted = {it.number: it.load / patient.unit.gravity for it in corners}
    if not least * (1.0 - _MOST_MASS_ERROR) <= total <= most * (1.0 + _MOST_MASS_ERROR):
        message = f"the sprung masses add up to {total:,.0f} kg, but the body has {mass:,.0f} kg"
    elif offset > _MOST_MASS_ERROR * np.ptp(places, axis=0).max() > 0.0 and not (
        is_coupled or patient.is_trailer
    ):
        message = f"the sprung masses balance {offset:.2f} m from the body's centre of mass"
    else:
        return
    shares = {it.number: tidy(wanted[it.number], 5) for it in corners}
    yield patient.finding(
        "sprung_masses",
        f"wheels.{corners[0].number}.suspension.sprung_mass",
        message,
        Evidence("sprung masses", total, "kg"),
        Evidence("body", mass, "kg"),
        Evidence("off centre", offset, "m"),
        fix=patient.fix("Share out the mass", patient.for_wheels("suspension.sprung_mass", shares)),
    )


def box_inertia(params: VehicleParams) -> np.ndarray:
    """Return that of a uniform box of its mass, around its chassis and its wheels."""
    parts = [(it.position, it.half_extents) for it in params.chassis.boxes]
    parts += [(it.suspension.attachment, (it.radius,) * 3) for it in params.wheels]
    centres, halves = np.array(parts).transpose(1, 0, 2)
    squares = ((centres + halves).max(0) - (centres - halves).min(0)) ** 2
    inertia: np.ndarray = params.chassis.mass * (squares.sum() - squares) / 12.0
    return inertia


def unlike(given: Any, estimate: Any, shape: str) -> tuple[str, list[Evidence]] | None:
    """Return a sentence and its evidence, if an inertia is far from an estimate."""
    if abs(np.log(np.divide(given, estimate))).max() <= np.log(MOST_INERTIA_RATIO):
        return None
    ours, theirs = (
        "(" + ", ".join(f"{tidy(it, 3):g}" for it in v) + ")" for v in (given, estimate)
    )
    evidence = [
        Evidence(f"{name} about {axis}", float(value), "kg m²")
        for name, values in (("given", given), ("estimate", estimate))
        for axis, value in zip("xyz", values, strict=True)
    ]
    return f"inertia is {ours} kg m², but {shape} would have {theirs}", evidence


def on_inertia(patient: Patient) -> Iterator[Finding]:
    """Compare it with a box's, and with what it was before the mass was changed."""
    chassis, estimate = patient.params.chassis, box_inertia(patient.params)
    if rescaled := rescaled_inertia(chassis, loaded := patient.placed.params.chassis):
        yield patient.finding(
            "stale_inertia",
            "chassis.inertia",
            f"its mass has gone from {loaded.mass:g} to {chassis.mass:g} kg, but its inertia has "
            "not changed in proportion",
            Evidence("mass ratio", chassis.mass / loaded.mass),
            fix=patient.fix("Rescale the inertia", {"chassis.inertia": rescaled}),
            severity="note",
        )
    if found := unlike(chassis.inertia, estimate, "a box of its mass and size"):
        fix = patient.fix("Use the box's", {"chassis.inertia": [*map(tidy, estimate)]})
        yield patient.finding("inertia", "chassis.inertia", f"its {found[0]}", *found[1], fix=fix)


def rescaled_inertia(now: Chassis | ActorSpec, before: Chassis | ActorSpec) -> list[float] | None:
    """Return the inertia that goes with a changed mass, unless it has been given another shape."""
    if not (now.mass and before.mass and now.inertia and before.inertia):
        return None
    low, _, high = sorted(a / b for a, b in zip(now.inertia, before.inertia, strict=True))
    growth = now.mass / before.mass
    if growth == 1.0 or high > 1.001 * low or abs(growth / low - 1.0) < 0.01:
        return None
    return [tidy(it * growth, 6) for it in before.inertia]
