"""``Figure``: all that is derived of a vehicle, as rows for a panel, a terminal or JSON."""

import math
from collections.abc import Iterator, Sequence

import msgspec

from sandbox.analysis.figures import cornering, stability
from sandbox.analysis.figures.gearing import top_speeds
from sandbox.analysis.figures.ride import ride_of
from sandbox.analysis.figures.statics import Standing
from sandbox.analysis.figures.understeer import steering_of
from sim.vehicle import VehicleParams


class Figure(msgspec.Struct, frozen=True):
    """One value, or one for each wheel, axle or gear. None is where it does not apply."""

    name: str
    value: float | list[float | None] | None
    unit: str
    by: str = ""
    parameter: str = ""  # The one that has most to do with it.


_PLACES, _FRICTION = "wheels.*.suspension.attachment", "wheels.*.tire.friction_vs_slip"
# The figures allow for these, or do not depend on them.
_KNOWN = {"abs", "aerodynamics", "magic_formula", "rolling_resistance", "traction_control"}
MEANINGS = {
    "ride_frequency": "Of the mass that each wheel carries, on its spring. Cars have 1 to 2 Hz.",
    "damping_ratio": "1 just stops a spring from swinging. Cars have 0.2 to 0.7.",
    "sag": "The jounce at rest.",
    "wheel_load": "At rest on level ground, with any trailers.",
    "spring_margin": "How many times stiffer the spring and damper could be at this step, "
    "before they shake the chassis. It is at most 100.",
    "spin_margin": "Likewise for a driven or braked tire at a standstill, before its wheel "
    "chatters. The corrected behaviour is steady at any step.",
    "axle_load": "At rest on level ground, from the front.",
    "centre_of_mass_height": "Above the road, at rest.",
    "rollover_threshold": "The steady turn that lifts all the inner wheels.",
    "grip_limit": "The steady turn in which the weaker end slides, on the scene's best road.",
    "understeer_gradient": "The further steering that each g takes, in a gentle turn "
    "at 80 km/h. Below 0 it oversteers.",
    "gear_speed": "At the rev limit, if no tire slips.",
}


def figures_of(train: Sequence[Standing], step: float, roads: cornering.Roads) -> list[Figure]:
    """Return the figures of the first of some units, which tows the others."""
    unit, figures = train[0], []
    if unit.stands:
        steering = steering_of(train, roads)
        loads = {it.number: it.load for it in unit.corners}
        axles: list[float | None] = [sum(loads[i] for i in it) for it in unit.params.axles]
        gradient = math.degrees(steering.gradient) if steering else None
        figures = [
            *_by_wheel(unit, step),
            Figure("axle_load", axles, "N", "axle", "chassis.mass"),
            Figure("centre_of_mass_height", unit.height, "m", "", _PLACES),
            Figure("rollover_threshold", cornering.rollover_threshold(unit), "g", "", _PLACES),
            Figure("grip_limit", cornering.sliding_limit(unit, roads), "g", "", _FRICTION),
            Figure("understeer_gradient", gradient, "°/g", "", "wheels.*.tire.lateral_stiffness"),
        ]
    if unit.params.drive == "engine":
        speeds: list[float | None] = [*top_speeds(unit.params)]
        figures.append(Figure("gear_speed", speeds, "m/s", "gear", "gearbox.forward"))
    return figures


def caveats_on(params: VehicleParams) -> list[str]:
    """Return a sentence for each part of a vehicle that its figures leave out."""
    caveats = []
    if (air := params.components.get("aerodynamics")) and air.downforce_area:
        force = "downforce" if air.downforce_area > 0.0 else "lift"
        caveats.append(f"Only the understeer gradient allows for its {force}.")
    if unknown := sorted(params.components.keys() - _KNOWN):
        caveats.append(f"The figures leave out {', '.join(unknown)}.")
    return caveats


def _by_wheel(unit: Standing, step: float) -> Iterator[Figure]:
    corners, params = unit.corners, unit.params
    rides = [
        ride_of(it.rate, it.damping, it.load / unit.gravity) if it.load else None for it in corners
    ]
    spins = [stability.spin_of(params, it.wheel, step) for it in corners]
    sags = [min(max(it.jounce, 0.0), it.wheel.suspension.travel) for it in corners]
    strut = "wheels.*.suspension"
    rows: list[tuple[str, Sequence[float | None], str, str]] = [
        (
            "ride_frequency",
            [it.spring_frequency if it else None for it in rides],
            "Hz",
            f"{strut}.stiffness",
        ),
        (
            "damping_ratio",
            [it.damping_ratio if it else None for it in rides],
            "",
            f"{strut}.damping",
        ),
        ("sag", sags, "m", f"{strut}.stiffness"),
        ("wheel_load", [it.load for it in corners], "N", "chassis.mass"),
        ("spring_margin", stability.spring_margins(unit, step), "", "substeps"),
        ("spin_margin", [it.margin if it else None for it in spins], "", "substeps"),
    ]
    for name, values, units, parameter in rows:
        known = {it.number: value for it, value in zip(corners, values, strict=True)}
        yield Figure(name, [*map(known.get, range(len(params.wheels)))], units, "wheel", parameter)
