"""Every parameter changes a drive. The list comes from the declarations, so none is forgotten."""

from functools import cache
from typing import Literal, get_args, get_origin

import msgspec
import numpy as np
import pytest

import sim
from sim.parameters.declare import declaration_of
from sim.parameters.paths import fields_of, join
from sim.vehicle import Start
from sim.vehicle.parameters.sequence import STANDARD_SEQUENCE
from tests.helpers import DT
from tests.sim.vehicle.garage import HEIGHT, TRACK, WHEELBASE, plain_car, set_down, tuned

SHIPPED = ["abs", "traction_control", "aerodynamics", "rolling_resistance", "magic_formula"]
LIMITS = {it: {"bias": 1.1, "target": 1.05} for it in ("front", "rear", "centre")}
ALL_WHEELS = dict.fromkeys(("torque_ratios", "speed_ratios"), [0.25] * 4)
COMMON = {
    "ackermann": [{"wheels": (0, 1), "wheelbase": WHEELBASE, "track": TRACK, "strength": 0.5}],
    "anti_roll_bars": [{"wheels": (0, 1), "stiffness": 10_000}],
    "wheels.*.tire.surfaces": [{"surface": "ice", "friction": 0.2}],
    "wheels.*.tire.camber_stiffness": 3000,
    "wheel_shapes.enabled": True,
    "suspension_model.query": "sweep",
    "suspension_model.surfaces": "all",
    "chassis.options.gyroscopic": True,
    "chassis.material.restitution": 0.2,
    "wheel_shapes.material.restitution": 0.2,
    "autobox": {"pull_away": "on_throttle", "latency": 0.5},
    "gearbox.shift_time": 0.2,
    "differential": {"type": "four_wheel"} | ALL_WHEELS | LIMITS,
}
PHYSX = {"behaviour": "physx", "substeps": 10}
# Each parameter is tried on these in turn, until it has an effect.
VARIANTS = [
    {},
    PHYSX,
    {"components": {name: {} for name in SHIPPED}, "slow_substeps": 5},
    {"components": {name: {} for name in SHIPPED}, "drive": "direct"},
    PHYSX
    | {
        "differential.type": "legacy_four_wheel",
        "clutch": {"accuracy": "estimate", "iterations": 1},
    },
    PHYSX | {"suspension_model.force": "legacy", "suspension_model.limit_expansion": True},
    {"differential.type": "tank", "differential.tracks": [[0, 2], [1, 3]]},
    {"wheels.*.suspension.travel": 0.05, "chassis.boxes.0.position": (0, -0.1, 0)},
]
TURN = (0.0, 0.0499792, 0.0, 0.9987503)
NONLINEAR = [[0, 0, 0], [1, 0, 0.3]]
# By the end of its path, for what cannot simply be scaled.
OTHER_VALUES = {
    "nonlinear": NONLINEAR,
    "toe": [[0, 0.01]],
    "camber": [[0, 0.05]],
    "force_point": [[0, 0.1, 0, 0]],
    "tire_force_point": [[0, 0, 0.1, 0]],
    "friction_vs_slip": [[0, 0.9]],
    "load_filter": [[0, 0.2], [3, 3]],
    "torque_curve": [[0, 0.5]],
    "attachment_rotation": TURN,
    "wheel_rotation": TURN,
    "direction": (0.0, -0.9950042, 0.0998334),
    "chassis.forward": (0.0998334, 0.0, 0.9950042),
    "chassis.up": (0.0998334, 0.9950042, 0.0),
    "axles": [[0, 1], [2]],
    "ackermann.0.wheels": (1, 0),
    "anti_roll_bars.0.wheels": (2, 3),
    "front_wheels": (1, 0),
    "rear_wheels": (3, 2),
    "tracks": [[1, 3], [0, 2]],
    "mask": 2,
    "group": 0,
    "pre_filter": "no road",
    "post_filter": "no road",
    "surfaces.0.surface": "mud",
    "sequence": STANDARD_SEQUENCE[1:],
    "max_linear_speed": 5,
    "max_angular_speed": 0.1,
    "sleep_threshold": 0,
    "keep_awake_below": 0,
    "blend_speed": 50,
}
# These belong to every rigid body or material, and tests of rigid bodies show their effects.
ELSEWHERE = ("chassis.options.ccd.", "chassis.material.", "wheel_shapes.material.")
HERE_TOO = ("dynamic_friction", "restitution")


@sim.kernel
def _no_road(candidate: sim.Candidate) -> None:
    candidate.keep = False


sim.register("no road", _no_road)


def leaves(params, path=""):
    """Yield each parameter's path, with its value and its declaration."""
    for name, annotation in fields_of(type(params)).items():
        value, place = getattr(params, name), join(path, name)
        if isinstance(value, dict):
            for key, inner in value.items():
                yield from leaves(inner, join(place, key))
        elif isinstance(value, msgspec.Struct):
            yield from leaves(value, place)
        elif isinstance(value, tuple) and value and isinstance(value[0], msgspec.Struct):
            yield from leaves(value[0], join(place, 0))
        elif not place.startswith(ELSEWHERE) or name in HERE_TOO:
            yield place, value, declaration_of(annotation)


def other_values(path, value, declared):
    for ending, other in OTHER_VALUES.items():
        if f".{path}".endswith(f".{ending}"):
            return [other]
    if get_origin(declared.hint) is Literal:
        return [word for word in get_args(declared.hint) if word != value]
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, int):
        return [value + 1]
    if isinstance(value, tuple):
        return [[(0.8 if i else 0.7) * it or 0.05 for i, it in enumerate(value)]]
    low, high = declared.limits
    return [next(it for it in (0.7 * value or 0.1, 1.3 * value) if low <= it <= high)]


@cache
def drive(params):
    """Drop it, drive it over ice and a plank, stop it, park it, and throw it at a wall."""
    scene, rows = sim.Scene(), []
    scene.add_static(sim.Plane())
    ice = sim.Material(surface="ice")
    scene.add_static(sim.Box((2, 0.01, 1.5)), position=(-2.2, 0, 1), material=ice)
    scene.add_dynamic(sim.Box((3, 0.04, 0.4)), position=(0, 0.04, 6), mass=60)
    scene.add_static(sim.Box((0.5, 2, 300)), position=(-200, 2, 0))
    car = set_down(scene, params, (0, HEIGHT + 1.2, 0))
    car.drive(thrust_0=1, thrust_1=0.5)

    def go(steps, **controls):
        car.drive(**controls)
        for _ in range(0, steps, 30):
            scene.step(DT, 30)
            rows.append(
                [
                    *car.position,
                    *car.rotation,
                    car.awake,
                    car.read_wheels()["aligning_moment"][0],
                    *car.read_wheels()["rotation"].flat,
                ]
            )

    go(90)
    go(300, throttle=1)
    go(120, throttle=0.5, steer=0.5)
    go(30, throttle=0, handbrake=0.3, steer=0)
    go(210, handbrake=0, brake=0.9)
    go(60, handbrake=0, brake=0, gear=-1, throttle=0.5)
    go(300, throttle=0, brake=1, gear=0)
    car.restart(Start((-197, HEIGHT, 0), TURN, velocity=(-6, 0, 5), spin=(0.5, 1, 0.3)))
    go(90)
    car.restart(Start((0, 50, 0), wheel_spins=[9] * 4))
    car.apply_force((0, car.mass * 9.81, 0))
    go(30)
    car.restart(Start((50, HEIGHT, 0), velocity=(0, 0, 0.005), wheel_spins=[0.5] * 4))
    go(120)
    return np.array(rows)


@cache
def variant(number):
    return tuned(plain_car(COMMON), VARIANTS[number])


@pytest.mark.parametrize("path", [path for path, _, _ in leaves(variant(2))])
def test_a_parameter_has_an_effect(path):
    """For a choice, every word must."""
    untried = None
    for number in range(len(VARIANTS)):
        params = variant(number)
        for _, value, declared in (it for it in leaves(params) if it[0] == path):
            others = other_values(path, value, declared)
            untried = untried if untried and isinstance(value, str) else others
            untried = [
                it
                for it in untried
                if abs(drive(tuned(params, {path: it})) - drive(params)).max() < 1e-6
            ]
            if not untried:
                return
    pytest.fail(f"no effect of {path} = {untried}")


def test_a_drive_repeats_exactly_so_that_any_difference_is_an_effect():
    assert np.array_equal(drive.__wrapped__(variant(1)), drive(variant(1)))
    assert np.isfinite(drive(variant(1))).all()
