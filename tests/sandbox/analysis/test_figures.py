"""Each derived figure is what a simulation then shows."""

import math

import numpy as np
import pytest

from sandbox import import_physx, load_vehicle
from sandbox.analysis.doctor.examination import figures_for
from sandbox.analysis.doctor.patient import with_values
from sandbox.analysis.doctor.treatment import examined
from sandbox.analysis.proving.measuring import measure
from sandbox.documents.files import VEHICLES, bundled_names
from tests.helpers import G
from tests.places import HATCHBACK
from tests.sandbox.analysis.patients import (
    PHYSX,
    car,
    coasting,
    evidence,
    figures,
    findings,
    fixed,
    shake,
    standing,
    steady_turn,
    steer_ramp,
)
from tests.sim.vehicle.garage import BEHAVIOURS, MASS, STIFFNESS, tuned, watch

LEANING = {
    "wheels.0.suspension.direction": (-0.28, -0.96, 0),
    "wheels.1.suspension.direction": (0.28, -0.96, 0),
}
ODD = {
    "lopsided": {"wheels.0.suspension.stiffness": 60_000, "wheels.3.radius": 0.36},
    "on three wheels": {"axles": [[0, 1], [2]], "wheels.2.suspension.attachment": (0, 0, -1.9)},
    "on one stop": {"wheels.2.suspension.stiffness": 3000, "wheels.3.suspension.stiffness": 3000},
    "leaning struts": LEANING,
    "leaning in physx": LEANING | PHYSX,
    "legacy": {"suspension_model.force": "legacy", "wheels.*.suspension.rest_distance": 0.1},
    "twisted bars": {
        "anti_roll_bars": [{"wheels": [0, 1], "stiffness": 40_000}],
        "wheels.0.radius": 0.36,
    },
}


def any_vehicle(name):
    if name == "imported":
        return import_physx(*HATCHBACK)
    return car(ODD[name]) if name in ODD else load_vehicle(name)


def z_up(vehicle):
    """Return it with x forward, y to the left and z up."""
    chassis = vehicle.chassis
    tuning = {"chassis.forward": (1, 0, 0), "chassis.up": (0, 0, 1), "chassis.boxes": []}
    tuning |= {"chassis.inertia": np.roll(chassis.inertia, 1).tolist()}
    for i, wheel in enumerate(vehicle.wheels):
        tuning[f"wheels.{i}.suspension.attachment"] = np.roll(
            wheel.suspension.attachment, 1
        ).tolist()
    return with_values(vehicle, tuning | {"wheels.*.suspension.direction": (0, 0, -1)})


@pytest.mark.parametrize("name", [*bundled_names(VEHICLES), *ODD, "imported"])
def test_loads_and_sags_are_those_that_it_settles_to(name):
    vehicle = any_vehicle(name)
    scene, *units = standing(vehicle)
    scene.step(1 / 60, count=400)
    for i, unit in enumerate(units):
        derived, wheels = figures(vehicle, i), unit.read_wheels()
        on = wheels["enabled"].astype(bool)
        sags, loads = (np.array(derived[it], float)[on] for it in ("sag", "wheel_load"))
        assert sags == pytest.approx(wheels["jounce"][on], abs=0.003)
        if name != "on one stop":  # A bump stop's force is in no wheel's load.
            assert loads == pytest.approx(wheels["load"][on], rel=0.02)
            axles = [wheels["load"][list(it)].sum() for it in unit.params.axles]
            assert derived["axle_load"] == pytest.approx(axles, rel=0.02)
        assert derived["centre_of_mass_height"] == pytest.approx(unit.position[1], abs=0.005)


def test_the_figures_do_not_depend_on_the_axes():
    upright, turned = (figures(it) for it in (car(PHYSX), z_up(car(PHYSX))))
    for name, value in upright.items():
        assert turned[name] == pytest.approx(value, abs=1e-6), name
    assert not findings(z_up(car(PHYSX)))


@pytest.mark.parametrize("axles", [2, 4])
def test_a_bounce_has_the_frequency_and_the_decay(axles):
    vehicle = car({"wheels.*.suspension.damping": 1200 / axles}, axles=axles)
    scene, dropped = standing(vehicle, lift=0.03)
    heights = watch(scene, 2000, lambda: dropped.position[1], 1 / 1000) - 0.5
    first, second = np.flatnonzero((heights[1:-1] > heights[:-2]) & (heights[1:-1] >= heights[2:]))[
        :2
    ]
    derived = figures(vehicle)
    ratio = derived["damping_ratio"][0]
    assert math.log(heights[first] / heights[second]) / math.tau == pytest.approx(ratio, rel=0.05)
    assert 1000 / (second - first) == pytest.approx(derived["ride_frequency"][0], rel=0.01)


@pytest.mark.parametrize(
    "name", ["coupe", "hatchback", "kart", "offroader", "trike", "truck", "imported"]
)
def test_the_understeer_gradient_is_that_of_two_steady_turns(name):
    textbook = {"ackermann": [], "steer.nonlinear": [], "tire_model.lateral_offset": 1e-3}
    vehicle = tuned(any_vehicle(name), textbook)
    turns = np.array(
        [steady_turn(vehicle, speed, 0.002 / vehicle.steer.angle) for speed in (9, 20)]
    )
    _, gradient = np.linalg.solve(turns[:, 1:], turns[:, 0])
    derived = figures(coasting(vehicle))["understeer_gradient"]
    assert derived == pytest.approx(math.degrees(gradient), rel=0.05, abs=0.05)


def assert_as_measured(vehicle):
    (patient, *_), measured = examined(vehicle).patients, measure(vehicle, ["circle"])
    derived = {it.name: it.value for it in figures_for(patient)}
    assert derived["understeer_gradient"] == pytest.approx(
        measured["understeer_gradient"], rel=0.05
    )
    return derived, measured


@pytest.mark.parametrize("name", sorted({*bundled_names(VEHICLES)} - {"tank", "trailer"}))
def test_a_bundled_car_has_the_gradient_that_the_proving_ground_measures(name):
    assert_as_measured(load_vehicle(name))


@pytest.mark.parametrize(
    "tuning",
    [
        {"components.aerodynamics.drag_area": 2.5},
        {"components.aerodynamics": {"downforce_area": 3, "centre": (0, 0.4, -1.5)}},
        {"components.rolling_resistance.coefficient": 0.06},
        {"chassis.options.angular_damping": 1},
        {"components.magic_formula": {}, "components.aerodynamics.drag_area": 2.5},
    ],
    ids=str,
)
def test_the_gradient_allows_for_what_holds_a_car_back_or_down(tuning):
    assert_as_measured(tuned(load_vehicle("hatchback"), tuning))


@pytest.mark.parametrize(
    "tuning", [{"game.gravity": 15}, {"components.magic_formula": {}}], ids=str
)
def test_figures_in_g_hold_under_another_gravity_and_on_other_tires(tuning):
    grip = {"wheels.*.tire.friction_vs_slip": [[0, 0.4]]}
    derived, measured = assert_as_measured(tuned(load_vehicle("saloon"), tuning | grip))
    assert derived["grip_limit"] == pytest.approx(measured["cornering"], rel=0.05)


def test_each_gear_ends_at_its_speed():
    vehicle = car({"engine.damping_full_throttle": 0})
    for gear, speed in enumerate(figures(vehicle)["gear_speed"][:3], 1):
        scene, driven = standing(vehicle)
        driven.drive(throttle=1, gear=gear)
        scene.step(1 / 60, count=1800)
        assert driven.read()["speed"] == pytest.approx(speed, rel=0.01)


@pytest.mark.parametrize("rate", [20, 60])
@pytest.mark.parametrize("tuning", [PHYSX | {"substeps": 1}, PHYSX | {"substeps": 3}])
def test_springs_begin_to_shake_at_their_margin(tuning, rate):
    vehicle = car(tuning | {"wheels.*.tire.friction_vs_slip": [[0, 0]], "wheels.0.radius": 0.331})
    margin = min(figures(vehicle, rate=rate)["spring_margin"])
    for share in 0.9, 1.15:
        rates = {"stiffness": STIFFNESS, "damping": 3000}
        scaled = {f"wheels.*.suspension.{name}": it * margin * share for name, it in rates.items()}
        assert (shake(tuned(vehicle, scaled), rate, 0.002) > 0.01) == (share > 1)


@pytest.mark.parametrize("behaviour", BEHAVIOURS)
@pytest.mark.parametrize("rate", [20, 30, 60, 120, 240])
def test_tenfold_damping_settles_or_is_named_beforehand(behaviour, rate):
    vehicle = car({"behaviour": behaviour, "wheels.*.tire.friction_vs_slip": [[0, 0]]})
    scene, dropped = standing(vehicle, lift=0.3)
    scene.step(1 / rate, count=6 * rate)
    assert dropped.position[1] == pytest.approx(figures(vehicle)["centre_of_mass_height"], abs=1e-3)
    assert "unstable_spring" not in findings(vehicle, rate=rate)

    stiff = tuned(vehicle, {"wheels.*.suspension.damping": 30_000, "wheels.0.radius": 0.331})
    found = findings(stiff, rate=rate).get("unstable_spring")
    assert (shake(stiff, rate, 0.3) > 0.01) == bool(found)
    assert found or rate > 30 or behaviour == "corrected"
    for exportable in (False, True) if found else ():
        found = findings(stiff, rate=rate, exportable=exportable)["unstable_spring"]
        assert "the damper wheels." in found.message and found.parameter.endswith("damping")
        assert shake(fixed(stiff, found), rate, 0.3) < 0.01


@pytest.mark.parametrize("mass", [0.5 * MASS, MASS])
def test_sag_is_weight_over_rate(mass):
    vehicle = car({"chassis.mass": mass})
    scene, rested = standing(vehicle)
    scene.step(1 / 60, count=300)
    for sags in figures(vehicle)["sag"], rested.read_wheels()["jounce"]:
        assert sags == pytest.approx([mass * G / 4 / STIFFNESS] * 4, rel=0.01)


def tall_car(stiffness=300_000):
    """Half its track is the height of its centre of mass."""
    height = 0.33 + 0.24 - MASS * G / 4 / stiffness - 0.8
    tuning = {"wheels.*.suspension.stiffness": stiffness, "wheels.*.suspension.damping": 8000}
    for i, wheel in enumerate(car().wheels):
        x, _, z = wheel.suspension.attachment
        tuning[f"wheels.{i}.suspension.attachment"] = x, height, z
    tires = {"wheels.*.tire.lateral_saturation": 8, "wheels.*.tire.lateral_stiffness": 300_000}
    return car(
        tuning
        | tires
        | {"wheels.2.tire.lateral_stiffness": 4e5, "wheels.3.tire.lateral_stiffness": 4e5}
    )


def test_a_slide_or_a_roll_is_foretold():
    vehicle = tall_car()
    assert "tips_before_sliding" not in findings(vehicle, friction=0.7)
    lifted, most = steer_ramp(vehicle, 0.7)
    assert not lifted
    assert most == pytest.approx(figures(vehicle, friction=0.7)["grip_limit"], rel=0.05)

    found = findings(vehicle, friction=1.3)["tips_before_sliding"]
    assert found.severity == "warning" and "will roll over before it slides" in found.message
    lifted, _ = steer_ramp(vehicle, 1.3)
    assert lifted == pytest.approx(1.0, rel=0.05)
    assert lifted == pytest.approx(evidence(found)["rollover threshold"], rel=0.03)
    assert not steer_ramp(fixed(vehicle, found), 1.3)[0]


def test_soft_springs_tip_where_foretold_too():
    vehicle = tall_car(40_000)
    lifted, _ = steer_ramp(vehicle, 1.4)
    assert lifted == pytest.approx(figures(vehicle)["rollover_threshold"], rel=0.05)
