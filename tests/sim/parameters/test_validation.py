import math

import numpy as np
import pytest

import sim
from sandbox import load_vehicle
from sim.parameters.validation import changed, validated

COUPE = load_vehicle("coupe").params


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("wheels.2.radius", -1, "wheels.2.radius: -1 is outside 0.0001 to 10000 m"),
        ("engine.peak_torque", math.nan, "engine.peak_torque: nan is outside 0 to 1e+09 N m"),
        (
            "chassis.inertia",
            [1, math.inf, 1],
            "chassis.inertia.1: inf is outside 1e-12 to 1e+15 kg m²",
        ),
        ("substeps", 2.5, "substeps: expected a whole number, got a number"),
        ("engine.peak_torqe", 1, "engine: unknown name 'peak_torqe'; did you mean 'peak_torque'?"),
        ("engine", {"inerta": 1}, "engine: unknown key 'inerta'; did you mean 'inertia'?"),
        ("drive", "Direct", "drive: unknown value 'Direct'; did you mean 'direct'?"),
        ("chassis", {"mass": 1}, "chassis.inertia: is missing"),
        ("wheels.4.radius", 1, "wheels: has 4 items, numbered from 0, and no item '4'"),
        ("substeps.x", 1, "substeps: is a single value, and has no part 'x'"),
        ("brake.wheels", [1, 1], "brake.wheels has 2 numbers for 4 wheels"),
        ("axles", [[0, 1], [1, 3]], "axles must name each of the 4 wheels once"),
        ("anti_roll_bars.0.wheels", [0, 9], "an anti-roll bar must name different wheels below 4"),
        (
            "engine.torque_curve",
            [[1, 1], [0, 1]],
            "engine: the points of torque_curve must be in rising",
        ),
        ("wheels.0.suspension.direction", [0, 0, 0], "direction must have a length of 1"),
        (
            "wheels.0.suspension.toe",
            [[i, 0] for i in range(9)],
            "toe: expected a list of length <= 8",
        ),
    ],
)
def test_a_refusal_names_the_field_and_the_cause(path, value, message):
    with pytest.raises(sim.ParameterError) as refusal:
        changed(COUPE, path, value)
    assert message in str(refusal.value)


def test_a_star_reaches_every_item_and_nothing_else_changes():
    softer = changed(COUPE, "wheels.*.suspension.damping", 1000)
    assert [wheel.suspension.damping for wheel in softer.wheels] == [1000.0] * 4
    assert (
        changed(softer, "wheels.*.suspension.damping", COUPE.wheels[0].suspension.damping) == COUPE
    )


def test_numpy_values_are_taken_as_plain_ones():
    box = validated(sim.Box(np.array([1, 2, 3], np.float32)), sim.Box)
    assert box.half_extents == (1.0, 2.0, 3.0)
    assert type(box.half_extents[0]) is float


def test_an_unknown_geometry_lists_the_known():
    with pytest.raises(
        sim.ParameterError, match=r"geometry\.type: unknown value 'torus'.*box, sphere"
    ):
        validated({"geometry": {"type": "torus"}}, sim.Shape)
