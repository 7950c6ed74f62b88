"""A vehicle goes over, and what tipped it."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sandbox.analysis.doctor.finding import Evidence, Fix, Kind
from sandbox.analysis.doctor.fixes import sweeping
from sandbox.analysis.drive.clip import CarClip, Sign, peak_of, sentence
from sandbox.analysis.figures.ride import tidy
from sandbox.analysis.vectors import lengths

OVER = math.cos(math.radians(80.0))
_TIPPING = math.radians(15.0)  # More than it had leant, at the least.
_BEFORE = 0.7  # s before that in which the cause is looked for.
_BLOW = 0.5  # m/s that a hit must give the vehicle.
_KERB = 0.2  # Radii by which the road must step up.
_SLAM = 1.0  # m/s at which a wheel must meet its stop.
_PLACES = "wheels.*.suspension.attachment"
_EVEN = 0.1  # Radii within which a road is one plane.


class _Cause(NamedTuple):
    kind: Kind
    words: str
    evidence: tuple[Evidence, ...]
    parameter: str
    fix: Fix | None = None


def rollover(it: CarClip) -> Iterator[Sign]:
    """Find where it leans by over 80 degrees, and is not on its wheels as in a loop."""
    is_over = (it.upright < OVER) & (it.grounded.sum(1) <= it.enabled.sum(1) / 2)
    tilts = np.arccos(np.clip(it.upright, -1.0, 1.0))
    for spell in it.clip.spells(is_over):
        if not spell.start or tilts[: spell.start].min() > math.radians(60.0):
            continue
        level = tilts[: spell.start] <= tilts[: spell.start].min() + _TIPPING
        tipped = int(np.flatnonzero(level)[-1])
        if is_over[tipped : spell.start].any():  # It is still the same tumble.
            continue
        lead = slice(max(tipped - round(_BEFORE * it.clip.rate), 0), tipped + 1)
        # On an even road, it is the turn itself that drives a wheel onto its stop.
        first, second = (_grip, _stop) if _is_even(it, lead) else (_stop, _grip)
        cause = _hit(it, lead) or _step(it, lead) or first(it, lead) or second(it, lead)
        cause = cause or _otherwise(it, tipped)
        speed = float(lengths(it.car["velocity"][lead.start]))
        yield it.clip.sign(
            slice(tipped, spell.start + 1),
            -it.clip.first,  # The first clip to show it has seen the most of its cause.
            kind=cause.kind,
            severity="warning",
            message=sentence(f"{it.name} rolled over at {3.6 * speed:.0f} km/h: {cause.words}."),
            evidence=(Evidence("speed", speed, "m/s"), *cause.evidence),
            owner=it.id,
            parameter=cause.parameter,
            fix=cause.fix,
        )


def _is_even(it: CarClip, lead: slice) -> bool:
    """Tell whether it kept a wheel down throughout, and all on one plane."""
    wheels, grounded = it.wheels[lead], it.grounded[lead]
    if not grounded.any(1).all():
        return False
    heights = wheels["road_point"][grounded] @ wheels["road_normal"][grounded][0]
    return bool(np.ptp(heights) < _EVEN * it.radius.min())


def _otherwise(it: CarClip, frame: int) -> _Cause:
    normals = it.wheels["road_normal"][frame, it.grounded[frame]]
    spin = Evidence("spin", float(lengths(it.car["angular_velocity"][frame])), "rad/s")
    if not len(normals):
        return _Cause(
            "rollover_by_flight",
            "it left the ground turning, and went over in the air",
            (spin,),
            "chassis.options.angular_damping",
        )
    slope = math.acos(min(float((normals @ it.clip.gravity).max()) / -it.clip.g, 1.0))
    if slope > _TIPPING:
        words = f"the ground sloped by {math.degrees(slope):.0f} degrees"
        return _Cause("rollover_by_slope", words, (Evidence("slope", slope, "rad"),), _PLACES)
    return _Cause(
        "rollover_by_other",
        "neither grip, a kerb, a bump stop nor a hit accounts for it",
        (spin,),
        _PLACES,
    )


def _height(it: CarClip, frame: int) -> float:
    """Return that of the centre of mass over the bottom of the tires."""
    heights = it.radius - it.wheels["centre"][frame] @ it.params.chassis.up
    return max(float(heights.mean()), 1e-3)


def _hit(it: CarClip, lead: slice) -> _Cause | None:
    """Contacts gave it a blow. One from the side and below the hubs is a kerb's."""
    blows: dict[tuple[int, bool], float] = {}
    ups, height = it.axis(it.params.chassis.up), _height(it, lead.start)
    for at in range(lead.start, lead.stop):
        contacts = it.clip.frames[at].contacts
        for contact in contacts[(contacts["first"] == it.id) | (contacts["second"] == it.id)]:
            other = int(contact["first"] + contact["second"]) - it.id
            above = height + (contact["position"] - it.car["position"][at]) @ ups[at]
            is_low = above < 1.05 * it.radius.max() and abs(contact["normal"] @ ups[at]) < 0.85
            key = other, bool(is_low and not it.clip.roster.vehicle(other))
            blows[key] = blows.get(key, 0.0) + float(contact["force"]) / it.clip.rate
    if sum(blows.values()) < _BLOW * it.mass:
        return None
    (other, is_kerb), blow = max(blows.items(), key=lambda item: item[1])
    name, evidence = it.clip.name_of(other), (Evidence("impulse", blow, "N s"),)
    if is_kerb:
        words = f"it tripped on a kerb, {name}, which gave it {blow:,.0f} N s"
        return _Cause("rollover_by_kerb", words, evidence, "chassis.material.dynamic_friction")
    words = f"its chassis hit {name}, which gave it {blow:,.0f} N s"
    return _Cause("rollover_by_chassis_hit", words, evidence, "chassis.boxes")


def _step(it: CarClip, lead: slice) -> _Cause | None:
    steps = it.road_steps[lead] * it.grounded[lead]
    at, wheel = peak_of(steps / it.radius)
    if (rise := float(steps[at, wheel])) < _KERB * it.radius[wheel]:
        return None
    kerb = it.clip.name_of(int(it.wheels["road_actor"][lead][at, wheel]))
    words = f"its {it.wheel_name(wheel)} jumped {100 * rise:.0f} cm onto a kerb, {kerb}"
    evidence = (Evidence("step in the road", rise, "m"),)
    return _Cause(
        "rollover_by_kerb", words, evidence, "suspension_model.query", sweeping(it.id, it.params)
    )


def _stop(it: CarClip, lead: slice) -> _Cause | None:
    rates = it.wheels["jounce_rate"]
    slams = (np.maximum(rates, np.concatenate([rates[:1], rates[:-1]])) * it.on_stop)[lead]
    at, wheel = peak_of(slams)
    if (speed := float(slams[at, wheel])) < _SLAM:
        return None
    words = f"its {it.wheel_name(wheel)} met the bump stop at {speed:.1f} m/s, which threw it"
    evidence, path = (Evidence("speed of compression", speed, "m/s"),), "limit_restitution"
    if it.params.suspension_model.limit_restitution:
        fix = Fix("Take the bounce out of the stops", it.id, {f"suspension_model.{path}": 0.0})
        return _Cause("rollover_by_bump_stop", words, evidence, f"suspension_model.{path}", fix)
    return _Cause("rollover_by_bump_stop", words, evidence, f"wheels.{wheel}.suspension.travel")


def _grip(it: CarClip, lead: slice) -> _Cause | None:
    sides, wheels = it.places @ it.left, it.wheels[lead]
    threshold = float(sides.max() - sides.min()) / (2.0 * _height(it, lead.start))
    pull = float(np.abs(wheels["lateral_force"].sum(1)).max()) / (it.mass * it.clip.g)
    grip = float(wheels["grip"].sum() / max(wheels["load"].sum(), 1e-9))
    bank = abs(float(it.axis(it.left)[lead.start] @ it.clip.gravity)) / it.clip.g
    if pull < 0.5 * threshold or bank > 0.5 * pull or not grip:
        return None
    words = (
        f"its tires have more grip, {grip:.2f} g, than it takes to tip it. They pulled "
        f"{pull:.2f} g, and even with rigid springs it would tip at {threshold:.2f} g"
    )
    scale = 0.7 * min(threshold, pull, grip) / grip
    values = {
        f"wheels.{i}.tire.friction_vs_slip": [
            [slip, tidy(friction * scale, 3)] for slip, friction in wheel.tire.friction_vs_slip
        ]
        for i, wheel in enumerate(it.params.wheels)
    }
    evidence = (
        Evidence("side force over weight", pull),
        Evidence("grip over load", grip),
        Evidence("half track over height", threshold),
    )
    fix = Fix("Have the tires slide first", it.id, values)
    return _Cause("rollover_by_grip", words, evidence, "wheels.0.tire.friction_vs_slip", fix)
