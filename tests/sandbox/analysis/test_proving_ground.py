"""Measured figures against closed forms, and vehicles that cannot give them."""

import math
import re

import numpy as np
import pytest
from msgspec.structs import asdict, replace

from sandbox import import_physx, load_vehicle
from sandbox.analysis.doctor.patient import with_values
from sandbox.analysis.proving import lap
from sandbox.analysis.proving.catalogue import FIGURES, MANOEUVRES
from sandbox.analysis.proving.lane_change import lanes_for
from sandbox.analysis.proving.limits import read_limits
from sandbox.analysis.proving.measuring import measure, run_manoeuvre
from sandbox.documents.vehicle_file import VehicleDocument
from sandbox.timeline.recording import Recording
from sim import Quat, Vec3
from tests.helpers import G
from tests.places import HATCHBACK, ROOT
from tests.sim.vehicle.garage import (
    BEHAVIOURS,
    MASS,
    RADIUS,
    STIFFNESS,
    TRACK,
    WHEEL_INERTIA,
    WHEELBASE,
    plain_car,
    tuned,
)
from tests.test_docs import blocks_of

PAGE = ROOT / "docs" / "proving-ground.md"
V = 100 / 3.6
LINEAR = {"wheels.*.tire.lateral_saturation": 0}
ROLLING_MASS = MASS + 4 * WHEEL_INERTIA / RADIUS**2


def car(tuning=None, **shape):
    return tuned(VehicleDocument(**asdict(plain_car(**shape))), tuning)


def friction(value):
    return {"wheels.*.tire.friction_vs_slip": [[0, value]]}


@pytest.mark.parametrize("rate", [30, 60, 240])
@pytest.mark.parametrize("behaviour", BEHAVIOURS)
def test_braking_distance_is_that_of_the_closed_form(behaviour, rate):
    base = {"behaviour": behaviour, "game.rate": rate, "substeps": 600 // rate}
    locked = run_manoeuvre(car(base | friction(0.7) | {"brake.torque": 20_000}), "braking")
    assert locked.figures["braking_distance"] == pytest.approx(V**2 / (2 * 0.7 * G), rel=0.02)
    assert locked.figures["braking_deceleration"] == pytest.approx(0.7, rel=0.02)
    assert locked.remarks == {"braking_distance": "4 of its 4 wheels lock"}

    gentle = run_manoeuvre(car(base | {"brake.torque": 400}), "braking")
    slowing = 4 * 400 / RADIUS / ROLLING_MASS
    assert gentle.figures["braking_distance"] == pytest.approx(V**2 / (2 * slowing), rel=0.02)
    assert not gentle.remarks


def test_a_steady_torque_against_viscous_drag_gives_the_exponentials():
    damping, torque = 3.0, 500
    tuning = {"drive": "direct", "direct_drive.torque": torque, "wheels.*.damping": damping}
    found = measure(car(tuning), ["acceleration", "top_speed", "coast_down"])
    drag = 4 * damping / RADIUS**2
    top, lag = 2 * torque / RADIUS / drag, ROLLING_MASS / drag
    assert found["top_speed"] == pytest.approx(3.6 * top, rel=0.02)
    assert found["time_to_60"] == pytest.approx(-lag * math.log(1 - 0.6 * V / top), rel=0.02)
    assert found["time_to_100"] is None
    assert found["peak_power"] == pytest.approx(2 * torque * top / RADIUS / 1000, rel=0.03)
    assert found["coast_time"] == pytest.approx(lag * math.log(2), rel=0.02)
    assert found["coast_distance"] == pytest.approx(lag * V / 2, rel=0.02)
    assert found["coast_drag"] == pytest.approx(drag * 25, rel=0.02)


def single_track(mass, front, rear, front_stiffness, rear_stiffness, speed):
    """Return the understeer gradient in °/g and the yaw gain. Each stiffness is an axle's."""
    wheelbase = front + rear
    gradient = mass * (rear / front_stiffness - front / rear_stiffness) / wheelbase
    return math.degrees(gradient * G), speed / (wheelbase + gradient * speed**2)


def assert_single_track(vehicle, *model):
    found = measure(vehicle, ["circle", "step_steer"])
    gradient, gain = single_track(*model, found["step_speed"] / 3.6)
    assert found["understeer_gradient"] == pytest.approx(
        gradient, rel=0.05, abs=0.1 * (abs(gradient) < 0.5)
    )
    assert found["yaw_gain"] == pytest.approx(gain, rel=0.05)


@pytest.mark.parametrize("behaviour", BEHAVIOURS)
@pytest.mark.parametrize("front, rear", [(70e3, 70e3), (50e3, 80e3), (35e3, 90e3), (80e3, 62e3)])
def test_handling_is_that_of_the_single_track_model(behaviour, front, rear):
    tuning = {"behaviour": behaviour} | LINEAR
    for i, stiffness in enumerate([front, front, rear, rear]):
        tuning[f"wheels.{i}.tire.lateral_stiffness"] = stiffness
    assert_single_track(car(tuning), MASS, WHEELBASE / 2, WHEELBASE / 2, 2 * front, 2 * rear)


def cornering_stiffness(tire, load):
    filtered = np.interp(load / tire.rest_load, *np.transpose(tire.load_filter))
    return tire.lateral_stiffness * (1 - (1 - min(filtered / tire.lateral_saturation, 1)) ** 3)


@pytest.mark.parametrize("name", ["saloon", "offroader", "physx"])
def test_so_is_that_of_soft_tall_and_chattering_cars_without_their_drag(name):
    vehicle = import_physx(*HATCHBACK) if name == "physx" else load_vehicle(name)
    vehicle = replace(vehicle, components=car().components)
    mass, axles = vehicle.chassis.mass, vehicle.wheels[::2]
    front, rear = (abs(np.dot(it.suspension.attachment, vehicle.chassis.forward)) for it in axles)
    loads = mass * G * np.array([rear, front]) / (front + rear) / 2
    stiffnesses = (2 * cornering_stiffness(it.tire, n) for it, n in zip(axles, loads, strict=True))
    assert_single_track(vehicle, mass, front, rear, *stiffnesses)


def test_a_car_past_its_critical_speed_still_has_a_gradient():
    soft = car({f"wheels.{i}.tire.lateral_stiffness": 15e3 for i in (2, 3)} | LINEAR)
    gradient, gain = single_track(MASS, WHEELBASE / 2, WHEELBASE / 2, 140e3, 30e3, 80 / 3.6)
    assert gain < 0
    assert measure(soft, ["circle"])["understeer_gradient"] == pytest.approx(gradient, rel=0.05)


@pytest.mark.parametrize(
    "per_load, word", [((20, 20), "neutral"), ((14, 22), "understeer"), ((22, 18), "oversteer")]
)
def test_the_manuals_real_car_matches_its_published_figures(per_load, word, tmp_path):
    """Each axle's cornering stiffness is some multiple of its load."""
    mass, front, rear = 1093.3, 1.156, 1.423
    loads = mass * G * np.array([rear, front]) / (front + rear)
    (tmp_path / "real.toml").write_text(blocks_of(PAGE, "toml")[1], encoding="utf-8")
    vehicle = load_vehicle(tmp_path / "real.toml")
    for i, wheel in enumerate(vehicle.wheels):
        stiffness = wheel.tire.lateral_stiffness * per_load[i // 2] / 20
        vehicle = tuned(vehicle, {f"wheels.{i}.tire.lateral_stiffness": stiffness})
    cruising = run_manoeuvre(vehicle, "bump").trial.replay().frame(150)
    assert cruising.wheels["load"].reshape(2, 2).sum(1) == pytest.approx(loads, rel=0.01)
    assert cruising.vehicles["position"][0, 1] == pytest.approx(0.575, rel=0.01)
    assert_single_track(vehicle, mass, front, rear, *(per_load * loads))

    explanation = run_manoeuvre(vehicle, "circle").remarks["understeer_gradient"]
    slips = [float(it) for it in re.findall(r"([\d.]+)°", explanation)]
    assert word in explanation
    assert slips == pytest.approx(np.degrees(np.divide(1, per_load)), rel=0.05)
    assert word != "neutral" or explanation in PAGE.read_text(encoding="utf-8")


def test_the_manual_names_every_figure_and_its_check_file_opens(tmp_path):
    text = PAGE.read_text(encoding="utf-8")
    assert [it for it in MANOEUVRES | FIGURES if f"`{it}`" not in text] == []
    (tmp_path / "ranges.toml").write_text(blocks_of(PAGE, "toml")[0])
    assert read_limits(tmp_path / "ranges.toml")["time_to_100"].ends == (5.5, 7)


def test_roll_and_cornering_are_those_of_its_springs_and_its_grip():
    found = measure(car(friction(0.6) | {"suspension_model.jounce": "ray"}), ["circle"])
    assert found["cornering"] == pytest.approx(0.6, rel=0.05)
    moment, springs = MASS * G * 0.5, STIFFNESS * TRACK**2
    assert found["roll_gradient"] == pytest.approx(
        math.degrees(moment / (springs - moment)), rel=0.05
    )


@pytest.mark.parametrize("grip", [0.2, 0.4, 0.7])
def test_a_car_that_ends_in_a_spin_corners_no_harder_than_it_grips(grip):
    found = measure(tuned(load_vehicle("saloon"), friction(grip)), ["circle"])
    assert 0.9 * grip < found["cornering"] <= grip


def test_a_slope_is_held_by_the_weaker_of_brakes_and_grip():
    found = measure(car(friction(0.4) | {"handbrake.torque": 200}), ["slope"])
    assert found["brake_slope"] == pytest.approx(math.degrees(math.atan(0.4)), abs=0.5)
    by_torque = math.degrees(math.asin(2 * 200 / RADIUS / (MASS * G)))
    assert found["handbrake_slope"] == pytest.approx(by_torque, abs=0.25)
    assert found["slope_creep"] < 0.1


def test_creeping_down_a_slope_is_told_from_sliding():
    creeping = run_manoeuvre(car({"behaviour": "physx"}), "slope")
    assert creeping.figures["slope_creep"] > 50 and "creeps" in creeping.remarks["brake_slope"]
    sliding = run_manoeuvre(car(friction(0.1)), "slope")
    assert sliding.remarks == {"slope_creep": "it slides away, ever faster"}


@pytest.mark.parametrize("inertia", [4, 9, 14])
def test_chattering_wheels_do_not_make_a_creep_a_slide(inertia):
    outcome = run_manoeuvre(car({"behaviour": "physx", "wheels.*.inertia": inertia}), "slope")
    assert "slope_creep" not in outcome.remarks


@pytest.mark.parametrize("stiffness", [4e6, 1e9])
def test_a_car_that_its_springs_throw_has_no_time(stiffness):
    tuning = {"behaviour": "physx", "wheels.*.suspension.stiffness": stiffness}
    outcome = run_manoeuvre(with_values(load_vehicle("saloon"), tuning), "acceleration")
    assert {*outcome.figures.values()} == {None}
    assert "threw it into the air" in outcome.remarks["time_to_100"]


def test_weak_dampers_settle_later_and_a_short_travel_meets_the_stops():
    firm, soft = (measure(car({"wheels.*.suspension.damping": it}), ["bump"]) for it in (3000, 600))
    assert soft["bump_settling"] > 2 * firm["bump_settling"] > 0
    assert soft["bump_acceleration"] < firm["bump_acceleration"]
    sag = MASS * G / 4 / STIFFNESS
    assert 100 * sag / 0.24 < soft["bump_travel"] < 100 * (sag + 0.055) / 0.24
    assert (
        "bouncing"
        in run_manoeuvre(car({"wheels.*.suspension.damping": 0}), "bump").remarks["bump_settling"]
    )
    short = run_manoeuvre(car({"wheels.*.suspension.travel": 0.13}), "bump")
    assert short.remarks["bump_travel"] == "it meets its bump stops"


def test_the_lane_change_has_the_standards_lanes_and_keeps_in_them():
    lanes = lanes_for(1.8)
    assert [it.end - it.start for it in lanes] == [12, 11, 12]
    assert [it.left - it.right for it in lanes] == pytest.approx([2.23, 2.8, 3.0])
    outcome = run_manoeuvre(car(), "lane_change")
    half, lanes = TRACK / 2 + 0.1, lanes_for(TRACK + 0.2)
    for it in outcome.trial.trace.units[:, 0]:
        for corner in [(side, 0.0, end) for side in (-half, half) for end in (-1.9, 1.9)]:
            x, _, z = Vec3(*it["position"]) + Quat(*it["rotation"]) @ Vec3(*corner)
            assert all(
                it.right - 0.01 < x < it.left + 0.01 for it in lanes if it.start < z < it.end
            )
    assert z > lanes[-1].end


def test_a_quarter_of_the_grip_halves_the_speed_in_bends():
    dry, wet = (measure(car(friction(it)), ["lane_change", "lap"]) for it in (1.0, 0.25))
    assert wet["lane_change_speed"] / dry["lane_change_speed"] == pytest.approx(0.5, abs=0.1)
    assert wet["lap_time"] / dry["lap_time"] == pytest.approx(2, abs=0.3)
    line = lap.centre_line()
    assert np.linalg.norm(line - np.roll(line, 1, axis=0), axis=1) == pytest.approx(3, abs=0.2)


def test_other_axes_give_the_same_figures():
    def turned(x, y, z):
        return [z, x, y]

    usual = car({"wheels.*.damping": 0.5})
    tuning = {"chassis.inertia": turned(*usual.chassis.inertia), "chassis.boxes": []}
    data = asdict(usual)
    data["wheels"] = [
        tuned(
            it,
            {
                "suspension.attachment": turned(*it.suspension.attachment),
                "suspension.direction": [0, 0, -1],
            },
        )
        for it in usual.wheels
    ]
    data["chassis"] = type(usual.chassis)(
        **asdict(usual.chassis) | {"forward": (1, 0, 0), "up": (0, 0, 1)}
    )
    box = {"half_extents": turned(0.75, 0.3, 1.9), "position": turned(0, 0.15, 0)}
    other = tuned(VehicleDocument(**data), tuning | {"chassis.boxes": [box]})
    assert measure(other) == pytest.approx(measure(usual), rel=0.02, abs=0.01)


UNMEASURABLE = {
    "tank": (lambda: load_vehicle("tank"), "yaw_gain", "it steers by its tracks"),
    "truck": (lambda: load_vehicle("truck"), "time_to_100", "it reaches only 95 km/h"),
    "trailer": (lambda: load_vehicle("trailer"), "lap_time", "it has no drive"),
    "no steering": (lambda: car({"steer.angle": 0}), "lane_change_speed", "it has no steering"),
    "tall": (lambda: car(height=4.0), "brake_slope", None),
    "legacy drive": (
        lambda: car(
            {"differential": {"type": "legacy_four_wheel"}, "engine.max_speed": 150},
        ),
        "time_to_100",
        "it reaches only",
    ),
    "no brakes": (lambda: car({"brake.torque": 0}), "braking_distance", "it still goes at 100"),
    "no losses": (lambda: car({"drive": "direct"}), "top_speed", "it is still gaining"),
    "no road": (
        lambda: car({"suspension_model.query": "given", "chassis.boxes": []}),
        "lap_time",
        "it fell through the road",
    ),
    "unstable": (
        lambda: car(
            {"wheels.2.tire.lateral_stiffness": 2e4, "wheels.3.tire.lateral_stiffness": 2e4}
        ),
        "yaw_gain",
        "unstable at 80 km/h",
    ),
    "explosive": (
        lambda: car({"behaviour": "physx", "chassis.inertia": [1e-4] * 3, "game.rate": 10}),
        "cornering",
        "",
    ),
}


@pytest.mark.parametrize("name", UNMEASURABLE)
def test_a_figure_that_cannot_be_had_says_why(name):
    make, figure, reason = UNMEASURABLE[name]
    vehicle = make()
    outcomes = {it: run_manoeuvre(vehicle, it) for it in MANOEUVRES}
    for outcome in outcomes.values():
        for it, value in outcome.figures.items():
            assert outcome.remarks[it] if value is None else math.isfinite(value)
    if reason is None:
        assert any(
            "it rolled over" in it for each in outcomes.values() for it in each.remarks.values()
        )
    else:
        outcome = outcomes[FIGURES[figure].manoeuvre]
        assert outcome.figures[figure] is None and reason in outcome.remarks[figure]


@pytest.mark.parametrize("name", ["trike", "physx"])
def test_an_ordinary_vehicle_gives_every_figure(name):
    found = measure(import_physx(*HATCHBACK) if name == "physx" else load_vehicle(name))
    assert list(found) == list(FIGURES) and None not in found.values()


@pytest.mark.parametrize("manoeuvre", ["braking", "step_steer", "lane_change", "slope", "bump"])
def test_a_recording_is_the_very_run_that_was_measured(manoeuvre, tmp_path):
    trial = run_manoeuvre(load_vehicle("truck"), manoeuvre).trial
    run_manoeuvre(car(), "acceleration")  # It takes over the scene.
    trial.record(tmp_path / "run.mcap")
    recording = Recording(tmp_path / "run.mcap")
    last = recording.frame(recording.steps[-1]).vehicles
    assert last["position"].tolist() == trial.trace.units["position"][-1].astype("f4").tolist()
