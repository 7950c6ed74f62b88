import math

import msgspec
import numpy as np
import pytest

import sim
from sandbox import import_physx, load_vehicle
from sandbox.documents.scene_file import Entrant, Prop, SceneDocument
from sandbox.timeline.handling import handling_of
from sandbox.timeline.keyboard_driver import KeyboardDriver
from sandbox.timeline.recording_format import AnyEdit
from sandbox.timeline.run import Run
from sim.vehicle import (
    Drive,
    Follow,
    Pace,
    Start,
    add_vehicle,
    line_driven,
    line_paced,
    line_through,
    rescaled,
    speed_profile,
    vehicle_of,
)
from tests.places import HATCHBACK, ROOT

DT = 1 / 60
VEHICLES = ["coupe", "hatchback", "kart", "offroader", "saloon", "tank", "trike", "truck"]
MONZA = ROOT.parent / "shared" / "files" / "Monza.csv"


def circle(radius, count=400):
    """It leaves the origin along z, and turns left."""
    turns = np.linspace(0, math.tau, count, endpoint=False)
    return np.c_[radius - radius * np.cos(turns), 0 * turns, radius * np.sin(turns)]


def eight():
    turns = np.linspace(0, math.tau, 400, endpoint=False)
    a, b = 90 * np.sin(turns), 45 * np.sin(2 * turns)
    return np.c_[a - b, 0 * turns, a + b] / math.sqrt(2)


def straight(length, count=2):
    return np.linspace((0, 0, 0), (0, 0, length), count)


def on_the_flat(vehicle, **place):
    document = load_vehicle(vehicle) if isinstance(vehicle, str) else vehicle
    ground = Prop(shapes=(sim.Shape(sim.Plane()),), motion="static")
    run = Run(SceneDocument(actors=(ground,), vehicles=(Entrant(document, **place),)))
    return run, vehicle_of(run.scene, 2)


def limit_of(run):
    first, *trailers = (it.params for it in run.cast.vehicles)
    return handling_of(first, tuple(trailers)).cornering


def watch(scene, car, seconds):
    rows = []
    for _ in range(round(seconds * 10)):
        scene.step(DT, 6)
        rows.append(car.read())
    return np.array(rows)


def off_circle(rows, radius):
    return abs(np.hypot(rows["position"][:, 0] - radius, rows["position"][:, 2]) - radius)


def off_line(rows, points):
    """By brute force, over every chord of a closed line."""
    starts, chords = points[:, ::2], (np.roll(points, -1, 0) - points)[:, ::2]
    offsets = rows["position"][:, None, ::2] - starts
    shares = np.clip((offsets * chords).sum(2) / ((chords * chords).sum(1) + 1e-12), 0, 1)
    return np.linalg.norm(offsets - shares[..., None] * chords, axis=2).min(1)


@pytest.mark.parametrize("name", VEHICLES)
def test_each_vehicle_holds_a_circle_near_its_limit(name):
    run, car = on_the_flat(name)
    speed = math.sqrt(0.88 * limit_of(run) * 40)
    car.follow(line_through(circle(40), speed, closed=True))
    run.advance(45 * 60)
    rows = watch(run.scene, car, 20)
    assert off_circle(rows, 40).max() < 0.03
    assert rows["speed"] == pytest.approx(speed, abs=0.02)
    whole_speed = np.linalg.norm(rows["velocity"], axis=1).mean()
    assert rows["yaw_rate"] == pytest.approx(whole_speed / 40, rel=0.01)
    assert car.read_progress()["last_lap"] == pytest.approx(math.tau * 40 / whole_speed, rel=0.003)


@pytest.mark.parametrize("name", VEHICLES)
@pytest.mark.parametrize(("share", "most"), [(0.6, 0.15), (0.9, 0.7)])
def test_each_vehicle_laps_a_figure_of_eight(name, share, most):
    run, car = on_the_flat(name)
    limit = share * limit_of(run)
    car.follow(line := line_paced(eight(), Pace(limit, 0.9 * limit, 0.5 * limit), closed=True))
    rows = watch(run.scene, car, 125)
    assert off_line(rows, eight()).max() < (0.7 if name == "tank" else most)
    lengths = np.linalg.norm(np.roll(eight(), -1, 0) - eight(), axis=1)
    ideal, progress = (lengths / line.rows[:, 3]).sum(), car.read_progress()
    assert ideal * 0.98 < progress["best_lap"] < ideal * 1.2
    driven = np.linalg.norm(np.diff(rows["position"], axis=0), axis=1).sum()
    assert progress["laps"] * lengths.sum() + progress["distance"] == pytest.approx(
        driven, rel=0.01
    )


@pytest.mark.parametrize("name", VEHICLES)
@pytest.mark.parametrize("upset", ["kicked", "facing away"])
def test_each_vehicle_gets_back_to_its_line(name, upset):
    run, car = on_the_flat(name, heading=0.0 if upset == "kicked" else 175.0)
    car.follow(line_through(circle(40), math.sqrt(0.6 * limit_of(run) * 40), closed=True))
    if upset == "kicked":
        run.advance(900)
        outwards = sim.Quat(*car.read()["rotation"]) @ sim.Vec3(-4.0, 0.0, 0.0)
        run.scene.apply(sim.SetVelocity(car.id, car.read()["velocity"] + outwards, (0, 1.5, 0)))
    errors = off_circle(rows := watch(run.scene, car, 30), 40)
    assert errors.max() > 1 and errors[-50:].max() < 0.15
    assert rows["yaw_rate"][-1] > 0


def test_the_channels_show_its_commands_and_drive_waits_until_it_lets_go():
    run, car = on_the_flat("saloon")
    car.follow(line := line_through(circle(30), 3.0, closed=True))
    run.advance(1200)
    before = run.scene.state_hash()
    car.drive(brake=1.0)
    assert run.scene.state_hash() == before and car.line == line
    ahead = [it.suspension.attachment[2] for it in car.params.wheels]
    inner = run.frame().vehicles["steer"][0] * car.params.steer.angle
    assert inner == pytest.approx(math.atan((ahead[0] - ahead[2]) / 30), rel=0.05)
    car.follow(None)
    assert car.commands.steer == 0 and car.line is None
    car.drive(brake=1.0, clutch=1.0)
    run.advance(120)
    assert abs(car.read()["speed"]) < 0.05
    with pytest.raises(sim.ParameterError, match="follows no line"):
        car.read_progress()


def test_one_call_a_snapshot_and_a_stored_edit_all_give_the_same_bits():
    edit = Follow(2, line_paced(eight(), Pace(), closed=True))
    (one, _), (many, _) = on_the_flat("coupe"), on_the_flat("coupe")
    one.scene.apply(edit)
    many.scene.apply(msgspec.json.decode(msgspec.json.encode(edit), type=AnyEdit))
    one.advance(600)
    for step in range(600):
        if step == 300:
            snapshot = many.scene.snapshot()
        many.advance()
    fresh = sim.Scene()
    fresh.restore(snapshot)
    fresh.step(DT, 300)
    assert one.scene.state_hash() == many.scene.state_hash() == fresh.state_hash()


def test_the_hash_tells_lines_apart():
    run, car = on_the_flat("coupe")
    hashes = [run.scene.state_hash()]
    car.follow(None)
    assert run.scene.state_hash() == hashes[0]
    for speed in 5.0, 6.0:
        car.follow(line_through(straight(50), speed))
        hashes.append(run.scene.state_hash())
    assert len(set(hashes)) == 3


def test_drivers_outlast_the_removal_of_other_vehicles():
    scene, params = sim.Scene(), load_vehicle("saloon").params
    scene.add_static(sim.Plane())
    cars = [add_vehicle(scene, params, Start((10.0 * i, 0.55, 0))) for i in range(3)]
    for i, car in enumerate(cars):
        car.follow(line_through(straight(500) + np.array((10 * i, 0, 0)), 4.0 + i))
    scene.step(DT, 60)
    scene.apply(sim.RemoveActor(cars[0].id))
    scene.step(DT, 900)
    assert [it.read()["speed"] for it in cars[1:]] == pytest.approx([5, 6], abs=0.05)


def test_a_long_dense_line_is_followed_like_a_short_one():
    ends = []
    for count in 400, 400_000:
        run, car = on_the_flat("coupe")
        car.follow(line_through(circle(60, count), 15.0, closed=True))
        run.advance(1200)
        ends.append(car.read()["position"])
    assert ends[0] == pytest.approx(ends[1], abs=0.05)


@pytest.mark.parametrize("autobox", [True, False])
def test_a_physx_car_is_shifted_with_or_without_an_autobox(autobox):
    run, car = on_the_flat(import_physx(*HATCHBACK))
    car.tune("substeps", 10)
    if not autobox:
        car.tune("autobox", {"up": [2.0], "down": [0.0]})
    car.follow(line_through(circle(200), 30.0, closed=True))
    rows = watch(run.scene, car, 50)
    assert rows["gear"].max() >= 3 and rows["automatic"][-1] == autobox
    assert rows["speed"][-1] == pytest.approx(30, abs=0.2)
    assert off_circle(rows, 200).max() < 0.3


def test_it_drives_in_centimetres():
    scene = sim.Scene(rescaled(sim.Settings(), 100))
    scene.add_static(sim.Plane())
    car = add_vehicle(scene, rescaled(load_vehicle("saloon").params, 100), Start((0, 55, 0)))
    car.follow(line_through(circle(4000), 1500.0, closed=True))
    rows = watch(scene, car, 30)[-50:]
    assert off_circle(rows, 4000).max() < 3 and rows["speed"] == pytest.approx(1500, abs=3)


def test_it_holds_its_speed_up_a_hill():
    scene, tilt = sim.Scene(), (-math.sin(0.1), 0, 0, math.cos(0.1))
    scene.add_static(sim.Plane(), rotation=tilt)
    car = add_vehicle(scene, load_vehicle("offroader").params, Start((0, 0.9, 0), tilt))
    car.follow(line_through(straight(1000), 8.0))
    rows = watch(scene, car, 20)
    assert rows["position"][-1, 1] > 20 and rows["speed"][-30:] == pytest.approx(8, abs=0.1)


def test_it_backs_away_from_a_wall():
    run, car = on_the_flat("saloon")
    run.scene.add_static(sim.Box((20, 2, 0.5)), position=(0, 1, 3.2))
    car.follow(line_through(np.linspace((0, 0, -6), (300, 0, -6)), 6.0))
    rows = watch(run.scene, car, 45)
    assert rows["speed"].min() < -1 and rows["position"][-1, 0] > 40


def test_it_stops_at_the_end_of_an_open_line():
    run, car = on_the_flat("hatchback")
    car.follow(line_paced(straight(100, 101), Pace(top_speed=12)))
    rows = watch(run.scene, car, 25)
    assert rows["speed"].max() == pytest.approx(12, abs=0.4)
    assert rows["position"][-1, 2] == pytest.approx(100, abs=0.4)
    assert car.read_progress()["finished"] and rows["asleep"][-1]


PLAN = [(1, ""), (4, "forward"), (2, "forward left"), (1.5, "right"), (6, "stop"), (3, "backward")]
PLAN += [(1.5, "backward left"), (3, "stop"), (3, "forward right"), (0, "reset"), (5, "forward")]


@pytest.mark.parametrize("name", ["coupe", "kart", "truck"])
def test_a_recorded_drive_is_driven_again_with_its_stops_reversing_and_reset(name):
    (run, car), keys, rows = on_the_flat(name), KeyboardDriver(), []
    for seconds, held in PLAN:
        if held == "reset":
            reset = len(rows)
            run.reset()
        for _ in range(round(seconds * 60)):
            rows.append(now := car.read())
            if held == "stop":
                run.scene.apply(Drive(2, keys.parking(now, car.params, DT)))
            else:
                run.scene.apply(Drive(2, keys.commands(set(held.split()), now, car.params, DT)))
            run.advance()
    rows = np.array(rows)
    line = line_driven(rows["position"], rows["speed"], DT)
    assert len(line.gaps) == 1 and len(line.stops) == 4
    run, car = on_the_flat(name)
    car.tune("chassis.mass", car.params.chassis.mass * 0.95)
    car.follow(line)
    first = watch(run.scene, car, reset * DT)
    run.reset()
    second = watch(run.scene, car, 5)
    assert off_line(first, rows["position"][: reset + 1 : 5]).max() < 1.2
    assert first["speed"].min() == pytest.approx(rows["speed"].min(), abs=1)
    assert first["speed"].max() == pytest.approx(rows["speed"][:reset].max(), abs=1)
    assert off_line(second[:-5], rows["position"][reset + 1 :: 5]).max() < 0.5
    there = reset + 1 + abs(rows["position"][reset + 1 :] - second["position"][-1]).sum(1).argmin()
    assert there > len(rows) - 45  # It keeps a speed for each place, and not the time.
    assert second["speed"][-1] == pytest.approx(rows["speed"][there], abs=1)


def test_a_drive_that_never_moves_holds_the_brake():
    run, car = on_the_flat("saloon")
    for count in 1, 100:
        car.follow(line_driven(np.zeros((count, 3)), np.zeros(count), DT))
        run.advance(30)
        assert car.commands.brake == 1 and car.read_progress()["finished"]


def test_a_flight_is_no_gap():
    times = np.arange(120) * DT
    line = line_driven(np.c_[0 * times, 9.81 * times * (1 - times / 2), 20 * times], 20.0, DT)
    assert not line.gaps and not line.stops


def test_a_speed_profile_has_the_closed_forms():
    assert speed_profile(circle(50), Pace(lateral=8), closed=True) == pytest.approx(20)
    left = 200 - straight(200, 201)[:, 2]
    speeds = speed_profile(straight(200, 201), Pace(braking=4, top_speed=30))
    assert speeds == pytest.approx(np.minimum(np.sqrt(8 * left), 30))
    squares = speed_profile(eight(), Pace(6, 5, 2), closed=True) ** 2
    lengths = np.linalg.norm(np.roll(eight(), -1, 0) - eight(), axis=1)
    gains = (np.roll(squares, -1) - squares) / (2 * lengths)
    assert 1.9 < gains.max() < 2.0001 and -5.0001 < gains.min() < -4.7


@pytest.mark.skipif(not MONZA.is_file(), reason="the circuit is not part of the project")
def test_the_coupe_laps_monza():
    x, z = np.loadtxt(MONZA, delimiter=",")[:, :2].T
    points, heading = np.c_[x, 0 * x, z], math.degrees(math.atan2(x[1] - x[0], z[1] - z[0]))
    run, car = on_the_flat("coupe", position=(x[0], 0.0, z[0]), heading=heading)
    car.follow(line_paced(points, Pace(8, 8, 5), closed=True))
    assert off_line(watch(run.scene, car, 200), points).max() < 1.5
    assert car.read_progress()["laps"] == 1


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: line_through([(0, 0)], 1), "positions: expected rows of x, y and z"),
        (lambda: line_through([(0, 0, 0), (0, math.nan, 1)], 1), "positions.1: must be finite"),
        (lambda: line_through(straight(5), [1, 2, 3]), "speeds: has 3 numbers for 2"),
        (lambda: line_through(straight(5), 1, stops=[(2, 1.0)]), "stops names point 2"),
        (lambda: line_driven(straight(5), 1, 0.0), "dt: must be above 0"),
        (lambda: speed_profile(straight(5), Pace(lateral=0)), "lateral"),
    ],
)
def test_a_bad_line_is_refused(make, message):
    with pytest.raises(sim.ParameterError, match=message):
        make()
