"""What only simulated wheels do: chatter from step to step, and creep while braked."""

import math
from collections.abc import Iterator

import numpy as np

from sandbox.analysis.doctor.finding import Evidence, Fix
from sandbox.analysis.doctor.fixes import taking_substeps
from sandbox.analysis.drive.clip import CarClip, Numbers, Sign, sentence
from sandbox.analysis.figures.ride import tidy
from sandbox.analysis.vectors import lengths
from sim.vehicle.parameters.sequence import MAX_SUBSTEPS

SWING = 0.15  # Of a wheel's share of the weight.
FLIPS = 12  # Steps in a row.
WILD, WILD_FLIPS = 30.0, 5  # A load that swings so many times more may soon throw the vehicle.
CREEP_SECONDS = 2.0
CREEP_SPEEDS = 0.002, 0.6  # m/s
_SPARE = 1.25  # How much more than is needed the brakes and tires must have.
_FIRM = 1000.0  # 1/s, for the dampers of sticking tires.


def chatter(it: CarClip) -> Iterator[Sign]:
    """Find a wheel's force that swings back and forth as fast as the simulation steps."""
    least = SWING * it.mass * (it.clip.g or 9.81) / len(it.radius)
    swings = {
        "load": _flips(it.wheels["load"]),
        "lengthwise force": _swings_of_spin(it) if _is_explicit(it) else np.zeros(it.enabled.shape),
        "side force": _flips(it.wheels["lateral_force"]),
    }
    if not it.params.components.keys() & {"abs", "traction_control"}:  # These pulse on purpose.
        flips = _flips(it.wheels["longitudinal_force"])
        swings["lengthwise force"] = np.maximum(swings["lengthwise force"], flips)
    for force, swing in swings.items():
        shaking = (swing > least) & it.awake[:, None]
        for spell in it.clip.spells(shaking.any(1), (WILD_FLIPS - 0.5) / it.clip.rate):
            sizes = (swing * shaking)[spell].mean(0)
            wheel, size = int(sizes.argmax()), float(sizes.max())
            if spell.stop - spell.start < FLIPS and not (force == "load" and size > WILD * least):
                continue
            why, ratio, parameter = _too_stiff(it, force, wheel, spell)
            needed = max(math.ceil(it.params.substeps * ratio), 2 * it.params.substeps)
            needed = min(needed, MAX_SUBSTEPS)
            fix = taking_substeps(it.id, it.params, needed)
            yield it.clip.sign(
                spell,
                size * (10.0 if force == "load" else 1.0),  # A shaking load shakes the others.
                kind="chatter",
                severity="warning",
                message=sentence(
                    f"{it.wheels_named(shaking[spell].mean(0) > 0.25)} chattered: the {force} "
                    f"swung by {size:,.0f} N from step to step, as {why} too stiff for "
                    f"{it.params.substeps} substep{'s' * (it.params.substeps > 1)} at "
                    f"{it.clip.step_rate:g} Hz."
                ),
                evidence=(
                    Evidence("swing", size, "N"),
                    Evidence("substep over the longest stable one", ratio),
                    Evidence("speed", float(np.abs(it.car["speed"][spell]).mean()), "m/s"),
                ),
                owner=it.id,
                parameter=parameter,
                fix=fix if needed > it.params.substeps else None,
            )


def _flips(forces: Numbers) -> Numbers:
    """Return by how much a force goes back on its last change."""
    changes = np.diff(forces, axis=0)
    back = np.minimum(np.abs(changes[1:]), np.abs(changes[:-1])) * (changes[1:] * changes[:-1] < 0)
    return np.concatenate([np.zeros_like(forces[:2]), back])


def _is_explicit(it: CarClip) -> bool:
    return it.params.behaviour == "physx" and it.params.differential.type == "multi_wheel"


def _swings_of_spin(it: CarClip) -> Numbers:
    """Return how far each tire's force in the last substep is from its mean over the step.

    The mean follows from the wheel's spin. This finds a swing that an even count of substeps hides.
    """
    wheels, spin = it.wheels, it.wheels["spin"]
    gain = np.diff(spin, axis=0, prepend=spin[:1]) * it.clip.rate * it.each("inertia")
    friction = wheels["brake_torque"] + wheels["resisting_torque"]
    torque = wheels["drive_torque"] - it.each("damping") * spin - gain
    gap = torque - np.sign(spin) * friction - wheels["longitudinal_force"] * it.radius
    return np.asarray(2.0 * np.abs(gap) / it.radius * (spin != 0.0) * it.grounded)


def _too_stiff(it: CarClip, force: str, index: int, spell: slice) -> tuple[str, float, str]:
    """Return what is to blame, the substep over the longest that it stands, and its path."""
    wheel, model = it.params.wheels[index], it.params.tire_model
    substep, state = 1.0 / (it.clip.step_rate * it.params.substeps), it.wheels[spell, index]
    strut, speed = wheel.suspension, float(np.abs(state["longitudinal_speed"]).min())
    mass = strut.sprung_mass or it.mass / len(it.radius)
    if force == "load":
        damper, spring = strut.damping / mass, math.sqrt(strut.stiffness / mass)
        part, name = ("damper", "damping") if damper > spring else ("spring", "stiffness")
        rate = 0.5 * (damper + math.hypot(damper, 2.0 * spring))
        return f"the {part} is", 0.5 * substep * rate, f"wheels.{index}.suspension.{name}"
    if force == "side force":
        rate = float(state["cornering_stiffness"].max()) / (mass * (speed + model.lateral_offset))
        return "the tire is", 0.5 * substep * rate, f"wheels.{index}.tire.lateral_stiffness"
    is_active = (state["driven"] + state["braked"]).any()
    offset = model.active_offset if is_active else model.passive_offset
    rate = wheel.tire.longitudinal_stiffness * wheel.radius**2 / (wheel.inertia * (speed + offset))
    return "the tire is", 0.5 * substep * rate, "substeps"


def creep(it: CarClip) -> Iterator[Sign]:
    """Find a vehicle that keeps moving, though its brakes and tires could well hold it."""
    wheels, rate, span = it.wheels, it.clip.rate, round(CREEP_SECONDS * it.clip.rate / 4)
    braked = (wheels["brake_torque"] > 0.0).any(1) & (it.car["throttle"] == 0.0) & it.awake
    if not (span and braked.any()):
        return
    counts = np.maximum(it.grounded.sum(1), 1)[:, None]
    normal, carried = (
        (wheels[name] * it.grounded[..., None]).sum(1) / counts
        for name in ("road_normal", "road_velocity")
    )
    moves = np.diff(it.car["position"], axis=0, prepend=it.car["position"][:1])
    moves -= normal * np.vecdot(moves, normal)[:, None]
    needs = it.mass * lengths(it.clip.gravity - normal * (normal @ it.clip.gravity)[:, None])
    needs += np.abs((wheels["drive_torque"] / it.radius).sum(1))
    has = np.minimum(wheels["brake_torque"] / it.radius, wheels["grip"]).sum(1)
    held = braked & (has > _SPARE * needs) & (lengths(moves) * rate < CREEP_SPEEDS[1])
    held &= it.grounded.any(1) & (lengths(carried) == 0.0)
    for spell in it.clip.spells(held, 4 * span / rate):
        last = slice(spell.stop - 4 * span, spell.stop)
        legs = moves[last].reshape(4, span, 3).mean(1) * rate
        speed = float(lengths(legs.mean(0)))
        ahead = legs @ legs.mean(0) / (speed or 1.0)
        if speed < CREEP_SPEEDS[0] or ahead.min() < 0.4 * speed:  # It is only settling.
            continue
        need, have = float(needs[last].mean()), float(has[last].mean())
        model, parameter = it.params.tire_model, "tire_model.longitudinal_sticking.damping"
        values = {
            f"tire_model.{way}_sticking.{name}": max(value, getattr(sticking, name))
            for way, sticking in (
                ("longitudinal", model.longitudinal_sticking),
                ("lateral", model.lateral_sticking),
            )
            for name, value in (("damping", _FIRM), ("speed", tidy(1.5 * speed, 3)))
        }
        is_soft = it.params.behaviour == "physx" and model.longitudinal_sticking.damping < _FIRM
        yield it.clip.sign(
            spell,
            speed,
            kind="creep",
            severity="warning",
            message=sentence(
                f"{it.name} crept at {1000 * speed:.0f} mm/s while braked. It needs "
                f"{need / 1000:.1f} kN to stand and has {have / 1000:.1f} kN, so the low-speed "
                "model is at fault, not the grip."
            ),
            evidence=(
                Evidence("speed", speed, "m/s"),
                Evidence("force needed", need, "N"),
                Evidence("force to be had", have, "N"),
            ),
            owner=it.id,
            parameter=parameter,
            fix=Fix("Have the tires stick firmly", it.id, values) if is_soft else None,
        )
