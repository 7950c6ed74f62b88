"""Valid numbers that no working vehicle has, as a slip of the pen leaves them."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from sandbox.analysis.doctor.finding import Evidence, Finding
from sandbox.analysis.doctor.patient import Patient
from sandbox.analysis.figures.gearing import geared_speed, top_speeds
from sandbox.analysis.figures.ride import tidy
from sandbox.analysis.figures.stability import spring_substeps, springs_hold
from sandbox.analysis.figures.statics import G
from sandbox.analysis.figures.understeer import steering_of
from sandbox.documents.cast import chassis_axes
from sim import Vec3

_LEAST_DAMPING, _USUAL_DAMPING = 0.05, 0.35  # Of critical.
_WEAKEST = {"brake": 0.15, "handbrake": 0.03}  # g
_USUAL_BRAKING = 0.8  # Of the weight on a brake's wheels.
_TALLEST_FIRST = 100.0  # m/s
_FASTEST = 45.0  # m/s; it is not taken to be driven faster, however it is geared.


def on_damping(patient: Patient) -> Iterator[Finding]:
    """Tell if no wheel has a damper to speak of."""
    corners, gravity = patient.unit.corners, patient.unit.gravity
    critical = {
        it.number: 2.0 * math.sqrt(it.wheel.suspension.stiffness * it.load / gravity)
        for it in corners
    }
    given, whole = sum(it.wheel.suspension.damping for it in corners), sum(critical.values())
    if given >= _LEAST_DAMPING * whole:
        return
    if not springs_hold(patient.unit, patient.step, spring_substeps(patient.params)):
        return  # It is the springs that are wrong.
    rates = {i: tidy(_USUAL_DAMPING * it, 3) for i, it in critical.items()}
    yield patient.finding(
        "undamped",
        f"wheels.{corners[0].number}.suspension.damping",
        f"it will go on bouncing: its dampers have {given / whole:.0%} of critical damping",
        Evidence("damping ratio", given / whole),
        fix=patient.fix("Fit usual dampers", patient.for_wheels("suspension.damping", rates)),
    )


def on_weak_brakes(patient: Patient) -> Iterator[Finding]:
    """Tell of a brake that is fitted, yet can hardly slow it."""
    unit = patient.unit
    for name, least in () if patient.is_trailer else _WEAKEST.items():
        brake = getattr(patient.params, name)
        braked = [it for it in unit.corners if brake.wheels and brake.wheels[it.number]]
        force = sum(brake.torque * brake.wheels[it.number] / it.wheel.radius for it in braked)
        if not 0.0 < force < least * sum(it.load for it in braked):
            continue
        torque = brake.torque * _USUAL_BRAKING * sum(it.load for it in braked) / force
        yield patient.finding(
            "weak_brake",
            f"{name}.torque",
            f"its {name} can slow it by only {force / unit.load:.2g} g: {name}.torque is "
            f"{brake.torque:g} N m",
            Evidence("braking force", force, "N"),
            Evidence("weight", unit.load, "N"),
            fix=patient.fix(f"Strengthen the {name}", {f"{name}.torque": tidy(torque, 2)}),
        )


def on_gears(patient: Patient) -> Iterator[Finding]:
    """Find gears out of order, and a final ratio that is upside down."""
    gearbox = patient.params.gearbox
    if patient.params.drive != "engine":
        return
    steps = enumerate(pairwise(gearbox.forward), 1)
    if gear := next((i for i, (low, high) in steps if high > low), 0):
        yield patient.finding(
            "gearing",
            "gearbox.forward",
            f"gear {gear + 1} is slower than gear {gear}: the ratios should fall from the first",
            *(Evidence(f"gear {it}", gearbox.forward[it - 1]) for it in (gear, gear + 1)),
            fix=patient.fix("Sort them", {"gearbox.forward": sorted(gearbox.forward)[::-1]}),
        )
    elif (first := top_speeds(patient.params)[0]) > _TALLEST_FIRST:
        inverse = {"gearbox.final_ratio": tidy(1.0 / gearbox.final_ratio, 3)}
        yield patient.finding(
            "gearing",
            "gearbox.final_ratio",
            f"its first gear reaches {3.6 * first:,.0f} km/h; a ratio is the engine's turns for "
            "one of the wheels'",
            Evidence("speed in first gear", first, "m/s"),
            fix=patient.fix("Invert the final ratio", inverse) if gearbox.final_ratio < 1 else None,
        )


def on_steering(patient: Patient) -> Iterator[Finding]:
    """Find an axle whose wheels steer against each other, or else too much oversteer."""
    shares = patient.params.steer.wheels
    for axle in patient.params.axles if shares else ():
        if min(shares[i] for i in axle) < 0.0 < max(shares[i] for i in axle):
            alike = [
                math.copysign(it, shares[axle[0]]) if i in axle else it
                for i, it in enumerate(shares)
            ]
            yield patient.finding(
                "opposed_steering",
                "steer.wheels",
                "the wheels of one axle steer opposite ways; both sides take the same sign",
                *(Evidence(f"share of wheel {i}", shares[i]) for i in axle),
                fix=patient.fix("Steer them alike", {"steer.wheels": alike}),
            )
            return
    yield from _on_oversteer(patient)


def _on_oversteer(patient: Patient) -> Iterator[Finding]:
    """Above its critical speed, the single-track model spins from the least turn."""
    params, steering = patient.params, steering_of(patient.train, patient.roads)
    if not steering or steering.gradient >= 0.0 or patient.is_trailer:
        return
    critical = math.sqrt(steering.wheelbase * G / -steering.gradient)
    if critical > min(_FASTEST, geared_speed(params)):
        return
    corners = patient.unit.corners
    firmest = max(it.wheel.tire.lateral_stiffness / it.load for it in corners if it.load)
    rear = {it.number: tidy(1.1 * firmest * it.load, 3) for it in corners if it.foot.z < 0.0}
    yield patient.finding(
        "oversteer",
        "wheels.*.tire.lateral_stiffness",
        f"it oversteers, and above {3.6 * critical:.0f} km/h it will spin from the least turn",
        Evidence("understeer gradient", math.degrees(steering.gradient), "°/g"),
        Evidence("critical speed", critical, "m/s"),
        fix=patient.fix(
            "Stiffen the rear tires", patient.for_wheels("tire.lateral_stiffness", rear)
        ),
    )


def on_clearance(patient: Patient) -> Iterator[Finding]:
    """Find a box of the chassis that is lower than the road, at rest."""
    chassis, unit = patient.params.chassis, patient.unit
    feet = np.array([it.foot for it in unit.corners])
    plane = np.linalg.lstsq(np.column_stack([feet[:, ::2], np.ones(len(feet))]), feet[:, 1])[0]
    up = np.array(chassis_axes(chassis) @ Vec3(-plane[0], 1.0, -plane[1]))
    for i, box in enumerate(chassis.boxes):
        if (depth := float(plane[2] - up @ box.position + abs(up) @ box.half_extents)) > 0.0:
            path = f"chassis.boxes.{i}.half_extents"
            yield patient.finding(
                "on_its_belly",
                path,
                f"its body reaches {100 * depth:.0f} cm below its tires, and will drag; {path} "
                "is half its size, around a position from the centre of mass",
                Evidence("ground clearance", -depth, "m"),
            )
            return
