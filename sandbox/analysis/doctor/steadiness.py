"""What the step is too long for, and PhysX's creep at a standstill."""

import math
from collections.abc import Callable, Iterator

import numpy as np
from msgspec.structs import replace

from sandbox.analysis.doctor.finding import Evidence, Finding, Fix
from sandbox.analysis.doctor.fixes import taking_substeps
from sandbox.analysis.doctor.patient import Patient
from sandbox.analysis.figures import stability
from sandbox.analysis.figures.ride import tidy
from sandbox.analysis.figures.statics import inertia_of
from sim.vehicle import VehicleParams
from sim.vehicle.parameters.sequence import MAX_SUBSTEPS

_ROOM = 1.3  # The margin that a fix leaves a spring.
_CRAWL = 1.0  # m/s; chatter below this is not worth a warning. A fix halves it.
_SLOPE = 5.0  # °
_MOST_CREEP, _CURED_CREEP = 0.01, 0.002  # m/s


def _more_substeps(patient: Patient, suffice: Callable[[VehicleParams], bool]) -> Fix | None:
    """Return the fewest that suffice, to within a tenth."""
    params, count = patient.given, 1
    while count <= MAX_SUBSTEPS:
        fix = taking_substeps(patient.placed.id, params, count)
        if suffice(replace(params, **fix.values)):
            return patient.fix(fix.label, fix.values)
        count = max(count + 1, int(count * 1.1))
    return None


def on_springs(patient: Patient) -> Iterator[Finding]:
    """Name the damper or the spring that is too stiff for the step."""
    unit, step = patient.unit, patient.step
    substeps = stability.spring_substeps(unit.params)
    if not unit.corners or stability.springs_hold(unit, step, substeps):
        return
    margins = stability.spring_margins(unit, step)
    margin, worst = min(zip(margins, unit.corners, strict=True), key=lambda it: it[0])
    undamped = unit._replace(corners=[it._replace(damping=0.0) for it in unit.corners])
    by_damper = stability.springs_hold(undamped, step, substeps)
    part, name = ("damper", "damping") if by_damper else ("spring", "stiffness")
    softer: dict[str, float] = {}
    eased = [
        it._replace(rate=it.rate * min(own / _ROOM, 1.0))
        for it, own in zip(unit.corners, margins, strict=True)
    ]
    keeps_dampers = not by_damper and stability.springs_hold(
        unit._replace(corners=eased), step, substeps
    )
    for field in (name,) if by_damper or keeps_dampers else ("damping", "stiffness"):
        rates = {
            it.number: tidy(getattr(it.wheel.suspension, field) * own / _ROOM, 3)
            for it, own in zip(unit.corners, margins, strict=True)
            if own < _ROOM
        }
        softer |= patient.for_wheels(f"suspension.{field}", rates)
    path = f"wheels.{worst.number}.suspension.{name}"
    yield patient.finding(
        "unstable_spring",
        path,
        f"the {part} {path} is too stiff for {substeps} substeps at {1.0 / step:g} Hz, "
        "and will shake it",
        Evidence("stability margin", margin),
        fix=_more_substeps(
            patient,
            lambda it: stability.springs_hold(unit, step, stability.spring_substeps(it), _ROOM),
        )
        or patient.fix(f"Soften the {part}s", softer),
    )


def on_eased_dampers(patient: Patient) -> Iterator[Finding]:
    """Tell where the corrected behaviour gives less damping than was asked for."""
    unit = patient.unit

    def shares(params: VehicleParams) -> list[float]:
        substep = patient.step / stability.spring_substeps(params)
        return [
            stability.most_damping(unit, it, substep) / (it.damping or 1e-9) for it in unit.corners
        ]

    share, worst = min(zip(shares(unit.params), unit.corners, strict=True), key=lambda it: it[0])
    if share < 0.9:
        path = f"wheels.{worst.number}.suspension.damping"
        yield patient.finding(
            "eased_damper",
            path,
            f"the damper {path} is eased to {share:.0%} of its rate, to stay steady at this step",
            Evidence("given", worst.damping, "N s/m"),
            Evidence("in effect", worst.damping * share, "N s/m"),
            fix=_more_substeps(patient, lambda it: min(shares(it)) >= 1.0),
            severity="note",
        )


def on_chatter(patient: Patient) -> Iterator[Finding]:
    """Find the speed below which a driven or braked wheel's spin is unstable."""
    params, step = patient.params, patient.step

    def spins(of: VehicleParams) -> dict[int, stability.Spin]:
        found = {it.number: stability.spin_of(of, it.wheel, step) for it in patient.unit.corners}
        return {i: it for i, it in found.items() if it and it.chatters_below > _CRAWL / 2}

    shaky = spins(params)
    worst = max(shaky, key=lambda i: shaky[i].chatters_below, default=None)
    if worst is None or (speed := shaky[worst].chatters_below) <= _CRAWL:
        return
    offset, substeps = (
        params.tire_model.active_offset,
        stability.substeps_of(params, "spin_drivetrain", True),
    )
    gains = {
        i: max(it.chatters_below + offset, offset / it.margin) / (_CRAWL / 2 + offset)
        for i, it in shaky.items()
    }
    heavier = {i: tidy(params.wheels[i].inertia * it, 3) for i, it in gains.items()}
    added = sum(
        (it - params.wheels[i].inertia) / params.wheels[i].radius ** 2 for i, it in heavier.items()
    )
    label = f"Give the wheels more inertia, which accelerates like {added:,.0f} kg"
    yield patient.finding(
        "wheel_chatter",
        "substeps",
        f"at {substeps} substeps and {1.0 / step:g} Hz, its wheels will chatter below "
        f"{speed:.1f} m/s when they are driven or braked",
        Evidence("chatters below", speed, "m/s"),
        Evidence("stability margin at rest", shaky[worst].margin),
        fix=_more_substeps(patient, lambda it: not spins(it))
        or patient.fix(label, patient.for_wheels("inertia", heavier)),
    )


def on_creep(patient: Patient) -> Iterator[Finding]:
    """Balance a slope's pull against the dampers that stand in for PhysX's sticky tires."""
    params, unit = patient.params, patient.unit
    if params.behaviour != "physx":
        return
    chassis, model = params.chassis, params.tire_model
    inertia = np.array(inertia_of(chassis))
    arms, pull = np.array([it.tire_point for it in unit.corners]), math.sin(math.radians(_SLOPE))
    speeds, cure = [], {}
    for name, way in ("longitudinal", (0, 0, 1)), ("lateral", (1, 0, 0)):
        sticking = getattr(model, f"{name}_sticking")
        # Each damper acts on the mass that the chassis has at its tire.
        shares = 1.0 / (1.0 + chassis.mass * (np.cross(arms, way) ** 2 / inertia).sum(1))
        needed = unit.gravity * pull / float(shares.sum())
        speeds.append(min(needed / max(sticking.damping, 1e-9), sticking.speed or math.inf))
        if speeds[-1] > _CURED_CREEP:
            cure[f"tire_model.{name}_sticking.damping"] = tidy(needed / _CURED_CREEP, 2)
    if speeds[0] > _MOST_CREEP and model.longitudinal_sticking.speed:
        yield patient.finding(
            "slope_creep",
            "tire_model.longitudinal_sticking.damping",
            f"braked on a slope of {_SLOPE:g}°, it will creep at about {speeds[0]:.2g} m/s: "
            "PhysX's sticky tire is only a damper, so this is no lack of grip",
            Evidence("creep", speeds[0], "m/s"),
            Evidence("sticky damping", model.longitudinal_sticking.damping, "/s"),
            fix=patient.fix("Stiffen the sticky tires", cure),
        )
