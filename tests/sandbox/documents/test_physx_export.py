"""Exporting vehicles that PhysX's JSON cannot hold as they are."""

import itertools
import random
import re
from functools import reduce

import numpy as np
import pytest
from msgspec.structs import replace

import sim
from sandbox import InputError, export_physx, load_vehicle
from sandbox.documents.cast import ride_height
from sandbox.documents.files import VEHICLES, bundled_names
from sandbox.documents.model import Model
from sandbox.documents.overrides import vehicle_overridden
from sandbox.documents.physx.fitting import greatest_error, thinned
from sim.vehicle import Start, add_vehicle
from tests.physx_rules import check_folder, loaded


def tuned(name, *sets):
    return reduce(vehicle_overridden, sets, load_vehicle(name))


def exported(car, folder, **choices):
    export = export_physx(car, folder, **choices)
    check_folder(folder)
    return export


def set_down(vehicle, gravity=9.81):
    scene = sim.Scene(sim.Settings(gravity=(0, -gravity, 0)))
    scene.add_static(sim.Plane())
    start = Start(position=(0, ride_height(vehicle.params, gravity), 0))
    car = add_vehicle(scene, replace(vehicle.params, substeps=12), start)
    car.tune("chassis.options.sleep_threshold", 0)
    car.drive(brake=0.2)
    scene.step(1 / 60, count=400)
    return scene, car


@pytest.mark.parametrize("name", bundled_names(VEHICLES))
def test_a_bundled_vehicle_is_accepted_and_stands_and_pulls_as_it_did(name, tmp_path):
    vehicle = tuned(name, "components={}")
    quirky = tuned(name, "components={}", "behaviour=physx", "autobox.pull_away=at_once")
    own, *pair = map(set_down, (vehicle, quirky, exported(vehicle, tmp_path).preview()))
    assert pair[1][1].read()["position"][1] == pytest.approx(own[1].read()["position"][1], abs=2e-3)
    for scene, car in pair:
        car.drive(throttle=0.4, brake=0.0, steer=0.1)
        scene.step(1 / 60, count=300)
    assert pair[1][1].read()["position"] == pytest.approx(pair[0][1].read()["position"], abs=0.2)


def test_the_report_has_what_is_lost_and_what_goes_in_code(tmp_path):
    export = exported(load_vehicle("coupe"), tmp_path)
    assert all(it in " ".join(export.not_reproduced) for it in ("corrected", "aerodynamics"))
    assert "an anti-roll bar of 8000 N/m between wheels 2 and 3" in export.set_in_code
    preview = export.preview()
    assert (preview.behaviour, preview.components, len(preview.anti_roll_bars)) == ("physx", {}, 2)
    export.files[0].write_text(export.files[0].read_text().replace("1350.0", "1400.0"))
    assert export.preview().chassis.mass == 1400  # It is read from the files.


@pytest.mark.parametrize("name", ["saloon", "offroader", "kart"])
def test_the_preview_has_the_body_and_the_disabled_wheels_of_the_original(name, tmp_path):
    body = Model(np.eye(3).tobytes(), np.arange(3, dtype="<u4").tobytes(), bytes(3))
    vehicle = replace(tuned(name, "axles=[[0,1],[2]]"), model=body)
    preview = exported(vehicle, tmp_path).preview()
    assert (preview.model, preview.wheels[3:]) == (body, vehicle.wheels[3:])
    car = add_vehicle(sim.Scene(), vehicle.params)
    car.tune("", preview.params)  # As its ghost is made.
    assert car.params == preview.params


def test_each_kind_of_curve_gets_one_line_and_only_if_its_shape_changes(tmp_path):
    bends = (f"wheels.{i}.suspension.toe=[[0,0],[0.3,0.{i + 1}],[0.6,0],[1,1]]" for i in range(3))
    vehicle = tuned("coupe", *bends, "wheels.*.tire.friction_vs_slip=[[0,1]]")
    report = exported(vehicle, tmp_path).report()
    assert report.count("WheelToeAngle") == 1 and "rad, wheels 0 1 2" in report
    assert "FrictionVsSlip" not in report


def test_forces_act_where_they_did(tmp_path):
    turn = "wheels.*.suspension.attachment_rotation=[0.1, 0.1, 0.1, 0.98488578]"
    vehicle = tuned("saloon", "behaviour=physx", "suspension_model.jounce=ray", turn)
    vehicle = vehicle_overridden(vehicle, "wheels.*.suspension.wheel_offset=[0.02, 0.01, 0.03]")
    vehicle = vehicle_overridden(vehicle, "wheels.*.suspension.tire_force_point=[[0.5, 0, 0.1, 0]]")
    before, after = (set_down(it)[1] for it in (vehicle, exported(vehicle, tmp_path).preview()))
    for point in "spring_point", "tire_point":
        assert after.read_wheels()[point] == pytest.approx(before.read_wheels()[point], abs=1e-4)


@pytest.mark.parametrize(("rest", "gravity"), [(0.04, 9.81), (0.16, 9.81), (0.1, 3.7)])
def test_legacy_models_are_converted_at_the_same_height(rest, gravity, tmp_path):
    vehicle = tuned(
        "coupe",
        "behaviour=physx",
        "suspension_model.force=legacy",
        f"wheels.*.suspension.rest_distance={rest}",
        "tire_model.slip=legacy",
        "differential.type=legacy_four_wheel",
        "differential.centre={split=0.4, bias=1.3}",
    )
    export = exported(vehicle, tmp_path, gravity=gravity)
    preview = export.preview()
    before, after = (set_down(it, gravity)[1] for it in (vehicle, preview))
    assert after.read()["position"][1] == pytest.approx(before.read()["position"][1], abs=2e-4)
    assert after.read_wheels()["camber"] == pytest.approx(before.read_wheels()["camber"], abs=1e-4)
    assert preview.differential.torque_ratios == pytest.approx([0.2, 0.2, 0.3, 0.3])
    assert (preview.suspension_model.force, preview.tire_model.slip) == ("standard", "standard")
    assert "The droop changes by" in export.report()


def some_curve(chance, count, low=0.0, high=1.0):
    places = sorted(chance.sample(range(101), count))
    return [[low + (high - low) * x / 100, round(chance.uniform(0.1, 1), 3)] for x in places]


@pytest.mark.parametrize("seed", range(5))
def test_thinning_finds_the_best_points(seed):
    points = some_curve(random.Random(seed), 9)
    best = min(greatest_error(points, it) for it in itertools.combinations(points, 4))
    assert greatest_error(points, thinned(points, 4)) <= best + 1e-12


@pytest.mark.parametrize("seed", range(15))
def test_any_curves_are_fitted_and_the_errors_told_are_true(seed, tmp_path):
    chance = random.Random(seed)
    curves = {
        "TorqueCurve": ("engine.torque_curve", some_curve(chance, chance.randint(9, 32))),
        "WheelCamberAngle": (
            "suspension.camber",
            some_curve(chance, chance.randint(1, 8), -0.2, 1.2),
        ),
        "FrictionVsSlip": ("tire.friction_vs_slip", some_curve(chance, chance.randint(1, 8))),
        "TireLoadFilter": ("tire.load_filter", some_curve(chance, chance.randint(1, 8), 0, 4)),
    }
    sets = [f"{'wheels.*.' * ('engine' not in path)}{path}={it}" for path, it in curves.values()]
    export = exported(tuned("coupe", "engine.idle_speed=0", *sets), tmp_path)
    base, drive = map(loaded, export.files)
    found = (
        drive["EngineParams"] | base["SuspensionComplianceParams"][0] | base["TireForceParams"][0]
    )
    for key, (_, points) in curves.items():
        xs = np.linspace(0, 4 if key == "TireLoadFilter" else 1, 2001)
        old, new = (np.interp(xs, *np.transpose(it)) for it in (points, found[key]))
        told = re.search(rf"{key}: .* off by at most (\S+?),? ", export.report())
        error = abs(old - new).max() * (340 if key == "TorqueCurve" else 1)
        assert (float(told[1]) if told else 0) == pytest.approx(error, rel=0.01, abs=1e-9), key


def test_a_refitted_load_filter_keeps_the_grip_at_rest(tmp_path):
    export = exported(tuned("coupe", "wheels.*.tire.load_filter=[[0.5,0.6],[3,2.6]]"), tmp_path)
    assert np.ravel(export.preview().wheels[0].tire.load_filter) == pytest.approx([0, 0.2, 3, 2.6])


@pytest.mark.parametrize(
    ("name", "assignment", "told"),
    [
        ("coupe", "differential.rear={bias=1}", "RearBias: 1.01"),
        ("coupe", "differential.rear={bias=2}", "rear.target: just under"),
        ("coupe", "differential.centre={bias=2}", "CenterBias: 0, as it needs four driven"),
        ("offroader", "differential.rear={}", "rear.bias: 1000"),
        ("coupe", "differential.torque_ratios=[1,1,3,3]", "TorqueRatios: made to add up to 1"),
        ("offroader", "axles=[[0,1],[2]]", "disabled wheels [3]"),
        ("offroader", "axles=[[0,1],[3]]", "disabled wheels [2]"),
        ("coupe", "wheels.1.suspension.direction=[0,-1.0005,0]", "is made 1, wheel 1"),
        (
            "kart",
            f"steer.nonlinear={[[i / 10, 0, (i / 10) ** 2] for i in range(11)]}",
            "11 rows to",
        ),
        (
            "coupe",
            "ackermann=[{wheels=[0,1],wheelbase=2,track=1},{wheels=[3,2],wheelbase=2,track=1}]",
            "another Ackermann pair",
        ),
    ],
)
def test_what_physx_would_refuse_is_mended_and_told(name, assignment, told, tmp_path):
    export = exported(tuned(name, assignment), tmp_path)
    assert told in export.report() and export.preview().behaviour == "physx"


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("gearbox.forward=[3,3,1]", "gearbox.forward: PhysX needs each ratio to be below"),
        (f"gearbox.forward={list(range(31, 0, -1))}", "has 33 gears"),
        ("differential.torque_ratios=[]", "needs a driven wheel"),
        ("wheels.2.suspension.stiffness=0", "wheels.2.suspension.stiffness"),
        ("chassis.forward=[0.6,0,0.8]", "along x, y or z"),
        ("axles=[]", "axles"),
    ],
)
def test_what_cannot_be_mended_is_refused_and_nothing_is_written(assignment, message, tmp_path):
    with pytest.raises(InputError, match=re.escape(message)):
        export_physx(tuned("coupe", assignment), tmp_path / "out")
    assert not list(tmp_path.iterdir())


def test_both_files_are_written_or_neither(tmp_path):
    (tmp_path / "EngineDrive.json").write_text("mine")
    with pytest.raises(InputError, match="the file exists"):
        export_physx(load_vehicle("coupe"), tmp_path)
    assert [(it.name, it.read_text()) for it in tmp_path.iterdir()] == [
        ("EngineDrive.json", "mine")
    ]
    exported(load_vehicle("coupe").params, tmp_path, force=True)


def test_a_file_of_the_other_drivetrain_is_left_and_pointed_out(tmp_path):
    assert not export_physx(load_vehicle("coupe"), tmp_path).warnings
    report = export_physx(tuned("coupe", "drive=direct"), tmp_path, force=True).report()
    assert "EngineDrive.json is left from before" in report
    assert (tmp_path / "EngineDrive.json").exists()


def test_links_and_permissions_stay(tmp_path):
    (real := tmp_path / "real.json").write_text("old")
    real.chmod(0o640)
    (tmp_path / "Base.json").symlink_to(real)
    export_physx(load_vehicle("coupe"), tmp_path, force=True)
    assert "AxleDescription" in loaded(real) and real.stat().st_mode & 0o777 == 0o640
