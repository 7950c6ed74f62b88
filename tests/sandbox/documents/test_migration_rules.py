"""Each rule of a migration, against figures worked out by hand or against what the car does."""

import math
import tomllib

import numpy as np
import pytest
from pytest import approx

import sim
from sandbox import export_physx, import_physx, migrate
from sandbox.documents.axes import direction_of
from sandbox.documents.cast import ride_height
from sandbox.documents.migration.ride_height import simulated_ride_height
from sim.parameters.validation import plain
from sim.vehicle import SlipLimit, vehicle_of
from tests.garage import Drives
from tests.physx_rules import check_folder
from tests.sandbox.documents.old_cars import SAMPLE, G, migrated, old_car
from tests.sim.vehicle.garage import flat_scene, on_slope, set_down

DAMPED = {"mSpringDamperRate": 4500}
ESTATE = migrate(SAMPLE).vehicle


def same(found, expected):
    return np.array(found) == approx(np.array(expected))


def rolled(vehicle, steps=1, speed=0.0, **commands):
    scene = flat_scene()
    car = set_down(scene, vehicle.params, (0, 0.6, 0), speed)
    car.drive(**commands)
    scene.step(1 / 60, count=steps)
    return car


def test_the_old_defaults_fill_in():
    car = migrated()
    wheel, engine = car.wheels[0], car.engine
    assert (car.chassis.mass, car.behaviour, car.chassis.update_mode) == (1500, "physx", "velocity")
    assert (engine.inertia, engine.peak_torque, engine.max_speed, engine.idle_speed) == (
        1,
        500,
        600,
        0,
    )
    assert engine.torque_curve == ((0, 0.8), (0.33, 1), (1, 0.8))
    dampings = engine.damping_full_throttle, engine.damping_engaged, engine.damping_disengaged
    assert dampings == (0.15, 2, 0.35)
    assert plain(car.gearbox) == {
        "forward": (4, 2, 1.5, 1.1, 1), "reverse": (4,), "final_ratio": 4, "shift_time": 0.5,
    }  # fmt: skip
    assert (car.autobox.up, car.autobox.down, car.autobox.latency) == ((0.65,) * 5, (0.5,) * 5, 2)
    assert (car.clutch.strength, car.clutch.accuracy, car.clutch.iterations) == (10, "exact", 5)
    assert car.differential.centre == SlipLimit(bias=1.3, split=0.45)
    assert (wheel.mass, wheel.damping, car.brake.torque, car.handbrake.torque) == (
        20,
        0.25,
        1500,
        0,
    )
    assert (wheel.suspension.damping, wheel.suspension.travel) == (0, 0.4)
    assert wheel.tire.lateral_stiffness == approx(17.905 * 395 * G)
    assert (wheel.tire.longitudinal_stiffness, wheel.tire.camber_stiffness) == approx(
        (9810, 56.207376)
    )
    assert wheel.tire.load_filter == ((0, 0.2308), (3, 3)) and wheel.tire.lateral_saturation == 2
    assert (car.slow_substeps, car.slow_speed, car.substeps) == (3, 5, 1)
    model = car.tire_model
    assert (model.passive_offset, model.active_offset, model.lateral_offset) == (4, 0.1, 1)
    assert (model.slip, car.suspension_model.limit) == ("legacy", "suspension")


def test_a_car_in_centimetres_with_z_up():
    front, rear = ESTATE.wheels[0], ESTATE.wheels[3]
    assert (ESTATE.chassis.forward, ESTATE.chassis.up) == ((1, 0, 0), (0, 0, 1))
    assert ESTATE.chassis.inertia == (700, 2600, 2900)
    assert (front.radius, front.half_width, front.inertia, front.damping) == (0.35, 0.11, 1.5, 0.25)
    strut = front.suspension
    assert (strut.stiffness, strut.damping, strut.sprung_mass) == (36000, 4200, 400)
    assert (strut.travel, strut.rest_distance, strut.attachment) == (0.2, 0.15, (1.4, -0.8, -0.1))
    assert same(strut.force_point, [(0, 0, 0, -0.2)])
    assert same(strut.tire_force_point, [(0, 0, 0.02, -0.25)])
    assert strut.camber == ((0, -0.01), (0.25, -0.02), (1, -0.05))
    assert (
        strut.wheel_rotation == approx((0, 0, math.sin(0.005), math.cos(0.005))) and not strut.toe
    )
    tire = rear.tire
    assert (tire.rest_load, tire.lateral_stiffness) == approx((425 * 9.8, 18 * 425 * 9.8))
    assert (tire.longitudinal_stiffness, tire.camber_stiffness) == approx((9800, 490))
    assert (ESTATE.brake.torque, ESTATE.brake.wheels) == (1500, (1, 1, 0.6, 0.6))
    assert (ESTATE.handbrake.torque, ESTATE.handbrake.wheels) == (4000, (0, 0, 1, 1))
    engine = ESTATE.engine
    assert (engine.inertia, engine.peak_torque, engine.damping_engaged) == (0.6, 380, 0.8)
    assert (ESTATE.clutch.strength, ESTATE.clutch.accuracy) == (12, "estimate")
    assert (ESTATE.gearbox.forward, ESTATE.gearbox.reverse) == ((3.6, 2.1, 1.4, 1), (3.5,))
    assert plain(ESTATE.ackermann) == (
        {"wheels": (0, 1), "wheelbase": 2.8, "track": 1.6, "strength": 0.8},
    )
    assert plain(ESTATE.anti_roll_bars) == ({"wheels": (0, 1), "stiffness": 9000},)
    assert (ESTATE.substeps, ESTATE.slow_speed, ESTATE.tire_model.passive_offset) == (2, 5, 4)


def test_only_some_defaults_follow_the_scale_and_the_report_says_so():
    migration = migrate(old_car(scale=10))
    car = migration.vehicle
    assert (car.engine.peak_torque, car.wheels[0].suspension.travel) == (5, 0.04)
    assert (car.slow_speed, car.wheels[0].tire.longitudinal_stiffness) == (5, 9810)
    assert "mPeakTorque" in migration.changes[0] and "mMaxDroop" in migration.changes[0]
    assert not any("did not follow the scale" in it for it in migrate(SAMPLE).changes)


@pytest.mark.parametrize("seed", range(12))
def test_it_rests_at_its_old_height_in_any_frame_scale_and_gravity(seed):
    random = np.random.default_rng(seed)
    up, forward = (random.choice(["+", "-"]) + it for it in random.permutation(list("xyz"))[:2])
    axes = np.array(
        [np.cross(direction_of(up), direction_of(forward)), direction_of(up), direction_of(forward)]
    )
    scale, gravity = random.choice([1, 3.28, 100]), random.uniform(3, 20)
    radii, height, count = random.uniform(0.3, 0.5, 3), random.uniform(0.6, 0.8), (4, 6)[seed % 2]
    wheels = []
    for i, ahead in enumerate(
        np.repeat(random.uniform((1, -1.8, -0.5), (1.8, -1, 0.5)), 2)[:count]
    ):
        side = (-0.8, 0.9)[i % 2]
        centre, low = (
            np.array([side, it, ahead]) @ axes * scale for it in (radii[i // 2] - height, -0.3)
        )
        wheels.append(
            {"mRadius": radii[i // 2] * scale, "wheelCentreOffset": centre}
            | dict.fromkeys(("suspForceAppPointOffset", "tireForceAppPointOffset"), low)
        )
    shared = DAMPED | {
        "mWidth": 0.2 * scale,
        "mMOI": 2 * scale**2,
        "mSprungMass": "computed",
        "mSpringStrength": random.uniform(2e4, 9e4),
        "mMaxCompression": random.uniform(0.05, 0.3) * scale,
        "mMaxDroop": random.uniform(0.02, 0.3) * scale,
        "suspTravelDirection": -axes[1],
    }
    chassis = {"mMOI": abs(np.array([2400, 2700, 700]) @ axes) * scale**2}
    frame = {"up": up, "forward": forward, "scale": scale, "gravity": gravity * scale}
    old = old_car(
        shared, wheels=wheels, chassis=chassis, query=("raycast", "sweep")[seed % 3 > 0], **frame
    )
    migration = migrate(old)
    assert migration.old_ride_height == approx(height)
    assert ride_height(migration.vehicle, gravity) == approx(height)
    assert simulated_ride_height(migration.vehicle, gravity) == approx((height, 0), abs=2e-4)


def test_it_comes_back_to_that_height_from_a_drop():
    scene = flat_scene()
    car = set_down(scene, migrated(DAMPED | {"mMaxDroop": 0.2}).params, (0, 0.9, 0))
    scene.step(1 / 60, count=300)
    assert car.position.y == approx(0.6, abs=1e-3)


def test_sprung_masses_that_miss_the_chassis_let_it_sag_as_before():
    migration = migrate(old_car(DAMPED | {"mSprungMass": 300}))
    sagged = 0.6 - 75 * G / 35000
    assert migration.old_ride_height == approx(sagged)
    assert simulated_ride_height(migration.vehicle, G)[0] == approx(sagged, abs=2e-4)
    assert (
        "not worked out" in migrate(old_car({"mSprungMass": 1, "mMaxCompression": 0.02})).report()
    )


def test_a_leaning_strut_keeps_its_wheel_centre():
    directions = [[it * 0.28, -0.96, 0] for it in (-1, 1, -1, 1)]
    migration = migrate(old_car(DAMPED, each={"suspTravelDirection": directions}, query="sweep"))
    assert migration.vehicle.wheels[1].suspension.attachment == approx((0.716, 0.088, 1.4))
    assert simulated_ride_height(migration.vehicle, G)[0] == approx(0.6, abs=2e-4)


@pytest.mark.parametrize(
    ("lengths", "points"),
    [({"mMaxDroop": 0}, [(0, 0.1), (1, 0.3)]), ({"mMaxCompression": 0}, [(0, 0.05), (1, 0.1)])],
)
def test_camber_drops_a_repeated_point(lengths, points):
    angles = {"mCamberAtRest": 0.1, "mCamberAtMaxCompression": 0.2, "mCamberAtMaxDroop": -0.05}
    assert same(migrated(angles | lengths).wheels[0].suspension.camber, points)


def test_camber_keeps_its_lean_or_its_thrust():
    def thrust(stiffness, **choice):
        wheel = DAMPED | {"mCamberAtRest": 0.05, "mCamberStiffnessPerUnitGravity": stiffness}
        migration = migrate(old_car(wheel), **choice)
        force = rolled(migration.vehicle, speed=10).read_wheels()["lateral_force"].sum()
        return force, any("thrust reverses" in it for it in migration.changes)

    force, warned = thrust(200)
    assert abs(force) == approx(4 * 200 * G * 0.05, rel=0.1) and warned
    assert thrust(200, keep_camber_thrust=True) == (approx(-force), False)
    assert thrust(-200) == thrust(-200, keep_camber_thrust=True) == (approx(force), False)


def test_toe_steers_as_it_did():
    toed, steered = (
        migrated(DAMPED, drive="NW", each={key: [0.05, 0.05, 0, 0]})
        for key in ("mToeAngle", "mMaxSteer")
    )
    rates = [rolled(it, 60, 8, steer=1).read()["angular_velocity"][1] for it in (toed, steered)]
    assert rates[0] > 0.05 and rates[0] == approx(rates[1], rel=0.01)


@pytest.mark.parametrize("command", [1, -0.5])
def test_both_axles_steer_by_the_old_ackermann_formula(command):
    def old_angles(gain, width):
        inner = abs(command) * gain
        outer = inner + 0.7 * (math.atan(2.8 / (width + 2.8 / math.tan(inner))) - inner)
        return np.array([outer, inner] if command > 0 else [-inner, -outer])

    geometry = old_car()["ackermann"] | {"mAccuracy": 0.7}
    car = migrated(count=6, each={"mMaxSteer": [0.4, 0.6, 0.2, 0.1, 0.5, 0.5]}, ackermann=geometry)
    expected = [*old_angles(0.6, 1.6), *-old_angles(0.2, 1.5), 0, 0]
    assert rolled(car, steer=command).read_wheels()["steer"] == approx(expected)


def test_wheels_on_the_other_sides_are_remarked_on():
    swapped = old_car(wheels=[old_car()["wheels"][i] for i in (1, 0, 3, 2)])
    remarks = [
        any("positive side" in it for it in migrate(old).changes) for old in (old_car(), swapped)
    ]
    assert remarks == [False, True]


def test_an_nw_drive_shares_equally_and_has_no_ackermann():
    each = {"mMaxSteer": [0.4, 0.6, 0, 0, 0.3, 0], "drivenWheel": [False, True] * 3}
    car = migrated(count=6, drive="NW", each=each)
    assert car.differential.torque_ratios == car.differential.speed_ratios == approx([0, 1 / 3] * 3)
    assert rolled(car, steer=1).read_wheels()["steer"] == approx(each["mMaxSteer"])
    assert any("No wheel is driven" in it for it in migrate(old_car(drive="NW")).changes)


@pytest.mark.parametrize(
    ("number", "shares"),
    [(0, (0.06, 0.24, 0.42, 0.28)), (1, (0.2, 0.8, 0, 0)), (2, (0, 0, 0.6, 0.4))],
)
@pytest.mark.parametrize("is_open", [False, True])
def test_the_six_differentials(number, shares, is_open):
    splits = {"mFrontRearSplit": 0.3, "mFrontLeftRightSplit": 0.2, "mRearLeftRightSplit": 0.6}
    biases = {"mCentreBias": 1.1, "mFrontBias": 1.2, "mRearBias": 1.4}
    old = old_car(count=6, differential={"mType": number + 3 * is_open} | splits | biases)
    migration = migrate(old)
    new = migration.vehicle.differential
    assert rolled(migration.vehicle).read_wheels()["torque_share"] == approx((*shares, 0, 0))
    assert new.torque_ratios == new.speed_ratios == approx((*shares, 0, 0))
    assert new.type == ("multi_wheel" if is_open else "legacy_four_wheel")
    assert (new.centre.bias, new.front.bias, new.rear.bias) == (
        (0, 0, 0) if is_open else (1.1, 1.2, 1.4)
    )
    assert ("differential.mRearBias" in [it.path for it, _ in migration.dropped]) == is_open
    assert any("Handbrake" in it for it in migration.changes) == (number == 0)


def test_a_tank_has_even_wheels_on_its_first_track_and_todays_slip():
    tank = migrated(DAMPED, count=8, drive="Tank")
    assert tank.differential.tracks == ((0, 2, 4, 6), (1, 3, 5, 7))
    assert tank.tire_model.slip == "standard" and not tank.steer.angle
    spins = rolled(tank, 120, throttle=1, thrust_0=1, thrust_1=-1).read_wheels()["spin"]
    assert (spins[::2] > 0).all() and (spins[1::2] < 0).all()


def test_no_drive_becomes_direct_drive():
    old = old_car(DAMPED, drive="PxVehicleNoDrive", each={"driveTorque": [0, 0, 300, 600]})
    migration = migrate(old | {"engine": {"mPeakTorque": 9}})
    torques = rolled(migration.vehicle, throttle=0.5).read_wheels()["direct_torque"]
    assert torques == approx([0, 0, 150, 300])
    assert "engine.mPeakTorque" in [it.path for it, _ in migration.dropped]


def test_gears_and_the_autobox_are_counted_from_reverse():
    gears = {"mRatios": [-3, 0, 3, 2, 1, 0.5], "mNbRatios": 5}
    autobox = {"mUpRatios": [0.1, 0.2, 0.7, 0.8], "mDownRatios": [1.25, 0.1, 0.2, 0.3, 0.4, 0.45]}
    car = migrated(gears=gears, autobox=autobox)
    assert (car.gearbox.forward, car.autobox.latency) == ((3, 2, 1), 1.25)
    assert (car.autobox.up, car.autobox.down) == ((0.7, 0.8, 0.65), (0.2, 0.3, 0.4))
    assert migrated(autobox=autobox | {"setLatency": 0.5}).autobox.latency == 0.5
    assert migrated(gears={"mRatios": [-3, 0, 3, 2, 0, 0]}).gearbox.forward == (3, 2)


@pytest.mark.parametrize(
    ("old", "points", "error"),
    [
        ((0.5, 0.75, 2.5, 1.75), [(0, 0.5), (2.5, 1.75)], "0.25"),
        ((0.5, 0.0, 1.5, 1.6), [(0, 0), (1.5, 1.2)], "0.4"),
    ],
)
def test_a_load_filter_that_starts_late_is_refitted(old, points, error):
    keys = "MinNormalised", "MinFilteredNormalised", "MaxNormalised", "MaxFilteredNormalised"
    migration = migrate(old_car(tire_load_filter={f"m{k}Load": it for k, it in zip(keys, old)}))  # noqa: B905
    assert same(migration.vehicle.wheels[3].tire.load_filter, points)
    assert any(f"up to {error} rest loads" in it for it in migration.changes)


@pytest.mark.parametrize(("surface", "frictions"), [("ice", (0.1, 0.3)), ("gravel", (1, 0.7))])
def test_friction_pairs_go_by_tire_type_and_surface(surface, frictions):
    drives = Drives(ESTATE)
    material = sim.Material(tire_friction=0.5, surface=surface)
    drives.scene.add_static(sim.Box((9, 0.005, 9)), material=material)
    drives.scene.step(1 / 60, count=2)
    wheels = vehicle_of(drives.scene, drives.player.id).read_wheels()
    assert wheels["road_friction"] == approx(np.repeat(frictions, 2))


@pytest.mark.parametrize(
    ("query", "flags", "expected"),
    [
        ("raycast", 0, ("ray", False, True)),
        ("raycast", 3, ("ray", True, True)),
        ("sweep", [], ("cylinder", False, True)),
        ("sweep", 2, ("query", False, True)),
        ("sweep", ["eDISABLE_SUSPENSION_FORCE_PROJECTION"], ("cylinder", False, False)),
    ],
)
def test_the_query_and_the_flags(query, flags, expected):
    model = migrated(query=query, wheels_sim={"mFlags": flags}).suspension_model
    assert (model.query, model.jounce, model.limit_expansion, model.project_force) == (
        query,
        *expected,
    )


def test_a_disabled_wheel_leaves_its_axle_and_the_update_mode_carries_over():
    car = migrated(each={"disableWheel": [False, False, True, False]}, update_mode="eACCELERATION")
    assert (car.axles, car.chassis.update_mode) == (((0, 1), (3,)), "acceleration")


def test_a_braked_car_holds_on_a_slope():
    scene, car = on_slope(migrated(DAMPED).params, 10)
    car.drive(brake=1)
    scene.step(1 / 60, count=300)
    assert abs(car.read()["speed"]) < 0.005


def test_the_sample_drives_and_turns_to_the_positive_side():
    drives = Drives(ESTATE)
    assert len(drives.reach(15)) < 8 * 60
    turning = drives.hold("left", 1)[:, 0]
    assert turning["angular_velocity"][-1, 1] > 0.2 and abs(turning["position"][-1, 1] - 0.6) < 0.05


@pytest.mark.parametrize("drive", ["4W", "NW", "Tank", "NoDrive"])
def test_it_goes_on_to_physx_5_at_the_same_height(drive, tmp_path):
    old = tomllib.loads(SAMPLE.read_text(encoding="utf-8")) | {"drive": drive}
    old["every_wheel"] |= {"drivenWheel": True, "driveTorque": 3e6}
    export_physx(migrate(old).vehicle, tmp_path, scale=100)
    check_folder(tmp_path)
    again = import_physx(*tmp_path.glob("*.json"))
    assert simulated_ride_height(again, G)[0] == approx(0.6, abs=3e-4)
