"""Numbers that make no sense in their unit, but would in another."""

import math
from collections.abc import Callable, Iterator
from operator import attrgetter
from typing import Any, NamedTuple

from sandbox.analysis.doctor.finding import Evidence, Finding
from sandbox.analysis.doctor.patient import Patient
from sandbox.analysis.figures.ride import tidy
from sandbox.timeline.amendment import value_at
from sim.parameters.validation import plain
from sim.vehicle import WheelParams
from sim.vehicle.parameters.layout import enabled_wheels

_LENGTHS = {"centimetres": 0.01, "millimetres": 0.001, "inches": 0.0254}
_DEGREE = math.pi / 180.0
_LARGEST_RADIUS = 3.0  # m; a mining truck's is 2.
_MOST_REVS = 2500.0  # rad/s; a racing engine's are 2,000.
_MOST_GRAVITY = 100.0  # m/s²
_SQUARE_CENTIMETRE = 1e-4  # m²


class _Rule(NamedTuple):
    """A wheel's parameter is judged against a yardstick, which is in the same unit."""

    path: str
    unit: str
    yardstick: Callable[[WheelParams, float], float]  # Of a wheel and its share of the weight.
    low: float
    usual: float
    high: float
    others: dict[str, float]  # What to multiply by, for each unit that it may be in.
    relative: tuple[str, Callable[[WheelParams, float], float]] | None = None  # One more of those.


def _size(wheel: WheelParams, _: float) -> float:
    return wheel.radius if wheel.radius <= _LARGEST_RADIUS else 0.35


def _weight(_: WheelParams, weight: float) -> float:
    return weight


def _spring(wheel: WheelParams, weight: float) -> float:
    return weight / _size(wheel, weight)


def _damper(wheel: WheelParams, weight: float) -> float:
    return weight / math.sqrt(9.81 * _size(wheel, weight))


def _critical(wheel: WheelParams, weight: float) -> float:
    return 2.0 * math.sqrt(wheel.suspension.stiffness * weight / 9.81) or 1.0


def _rolled_inertia(wheel: WheelParams, weight: float) -> float:
    return weight / 9.81 * _size(wheel, weight) ** 2


_ANGLE = "rad", lambda *_: 1.0, 0.0, 0.02, 0.4, {"degrees": _DEGREE}
_RULES = (
    _Rule("radius", "m", lambda *_: 1.0, 0.0, 0.35, _LARGEST_RADIUS, _LENGTHS),
    _Rule("half_width", "m", _size, 0.0, 0.35, 4.0, _LENGTHS),
    _Rule("inertia", "kg m²", _rolled_inertia, 0.0, 0.04, 20.0, {"kg cm²": _SQUARE_CENTIMETRE}),
    _Rule("suspension.travel", "m", _size, 0.0, 0.6, 4.0, _LENGTHS),
    _Rule("suspension.attachment", "m", _size, 0.0, 4.0, 60.0, _LENGTHS),
    _Rule(
        "suspension.stiffness", "N/m", _spring, 0.1, 3.0, math.inf, {"N/mm": 1e3, "lbf/in": 175.127}
    ),
    _Rule(
        "suspension.damping",
        "N s/m",
        _damper,
        0.02,
        1.5,
        math.inf,
        {"N s/mm": 1e3},
        ("shares of critical damping", _critical),
    ),
    _Rule("suspension.toe", *_ANGLE),
    _Rule("suspension.camber", *_ANGLE),
    _Rule("tire.rest_load", "N", _weight, 0.15, 1.0, math.inf, {"kilograms": 9.81, "kN": 1e3}),
    _Rule(
        "tire.lateral_stiffness",
        "N/rad",
        _weight,
        0.8,
        20.0,
        math.inf,
        {"N/°": 1 / _DEGREE, "kN/rad": 1e3},
        ("loads per radian", _weight),
    ),
    _Rule(
        "tire.longitudinal_stiffness",
        "N",
        _weight,
        0.5,
        15.0,
        math.inf,
        {"N/%": 100.0, "kN": 1e3},
        ("loads", _weight),
    ),
)


def _magnitude(value: Any) -> float:
    """Return that of a number, of a vector's greatest part, or of a curve's greatest value."""
    if isinstance(value, list | tuple):
        parts = (it[1] if isinstance(it, list | tuple) else it for it in value)
        return max(map(abs, parts), default=0.0)
    return float(abs(value))


def _converted(value: Any, factor: float) -> Any:
    if isinstance(value, list | tuple):
        return [
            [it[0], tidy(it[1] * factor, 6)]
            if isinstance(it, list | tuple)
            else tidy(it * factor, 6)
            for it in value
        ]
    return tidy(value * factor, 6)


def on_units(patient: Patient) -> Iterator[Finding]:
    """Name the first wheel that has each mistake. The fix is for all that have it."""
    params, enabled = patient.params, enabled_wheels(patient.params)
    weight = params.chassis.mass * patient.unit.gravity / max(len(enabled), 1)
    if mistaken := _on_gravity(patient) or _on_mass(patient, enabled, weight):
        yield mistaken
        return
    wheels = {i: plain(params.wheels[i]) for i in enabled}
    for rule in _RULES:
        values = {i: value_at(it, rule.path) for i, it in wheels.items()}
        ratios = {
            i: _magnitude(it) / rule.yardstick(params.wheels[i], weight) for i, it in values.items()
        }
        if not (odd := [i for i, it in ratios.items() if it and not rule.low <= it <= rule.high]):
            continue
        ratio, path = ratios[odd[0]], f"wheels.{odd[0]}.{rule.path}"
        others = dict(rule.others)
        if rule.relative:
            others[rule.relative[0]] = rule.relative[1](params.wheels[odd[0]], weight)
        other, factor = min(
            others.items(), key=lambda it: abs(math.log(ratio * it[1] / rule.usual))
        )
        converted = patient.for_wheels(rule.path, {i: _converted(values[i], factor) for i in odd})
        fits, given = rule.low <= ratio * factor <= rule.high, _magnitude(values[odd[0]])
        verb = "reaches" if isinstance(values[odd[0]], list | tuple) else "is"
        yield patient.finding(
            "unit_mistake",
            path,
            f"{path} {verb} {given:g} {rule.unit}; is that in {other if fits else 'another unit'}?",
            Evidence("given", given, rule.unit),
            Evidence("usual", given * rule.usual / ratio, rule.unit),
            fix=patient.fix(f"Read it as {other}", converted) if fits else None,
        )
    if params.drive == "engine" and (revs := params.engine.max_speed) > _MOST_REVS:
        names = ["max_speed"] + ["idle_speed"] * (params.engine.idle_speed > 0.04 * revs)
        speeds = {f"engine.{it}": tidy(getattr(params.engine, it) * math.tau / 60) for it in names}
        yield patient.finding(
            "unit_mistake",
            "engine.max_speed",
            f"engine.max_speed is {revs:g} rad/s; is that in rpm?",
            Evidence("given", revs * 60.0 / math.tau, "rpm"),
            fix=patient.fix("Read it as rpm", speeds),
        )
    if enabled:
        yield from _on_drivetrain(patient, max(_size(params.wheels[i], weight) for i in enabled))


def _on_drivetrain(patient: Patient, radius: float) -> Iterator[Finding]:
    """Find what an engine that works in centimetres or milliseconds has left."""
    params = patient.params
    inertia = params.chassis.mass * radius**2
    torque = "N m", 100.0 * 9.81 * inertia / radius, "kg cm²/s²", _SQUARE_CENTIMETRE
    rules = {"brake.torque": torque, "handbrake.torque": torque, "direct_drive.torque": torque}
    if params.drive == "engine":
        rules["engine.peak_torque"] = torque
        rules["engine.inertia"] = "kg m²", inertia, "kg cm²", _SQUARE_CENTIMETRE
        rules["gearbox.shift_time"] = "s", 20.0, "milliseconds", 1e-3
    for path, (unit, most, other, factor) in rules.items():
        if (given := attrgetter(path)(params)) > most:
            yield patient.finding(
                "unit_mistake",
                path,
                f"{path} is {given:g} {unit}; is that in {other}?",
                Evidence("given", given, unit),
                fix=patient.fix(f"Read it as {other}", {path: tidy(given * factor, 6)}),
            )


def _on_gravity(patient: Patient) -> Finding | None:
    """Blame it, and not each of the rates that it makes look small."""
    if (gravity := patient.unit.gravity) <= _MOST_GRAVITY:
        return None
    message = f"its gravity is {gravity:g} m/s²; is that in cm/s²?"
    return patient.finding("unit_mistake", "", message, Evidence("given", gravity, "m/s²"))


def _on_mass(patient: Patient, enabled: list[int], weight: float) -> Finding | None:
    """Judge the mass by the tires' rest loads, if the wheels also outweigh it."""
    mass, wheels = patient.params.chassis.mass, [patient.params.wheels[i] for i in enabled]
    expected = sum(it.tire.rest_load for it in wheels) / max(len(wheels) * weight, 1e-12)
    if expected > 200.0 and mass < sum(it.mass for it in wheels):
        other, factor = "tonnes", 1e3
    elif wheels and expected < 0.005 and mass > 5e3 * max(it.mass for it in wheels):
        other, factor = "grams", 1e-3
    else:
        return None
    return patient.finding(
        "unit_mistake",
        "chassis.mass",
        f"chassis.mass is {mass:g} kg; is that in {other}?",
        Evidence("given", mass, "kg"),
        Evidence("by the tires' rest loads", mass * expected, "kg"),
        fix=patient.fix(f"Read it as {other}", {"chassis.mass": tidy(mass * factor, 6)}),
    )
