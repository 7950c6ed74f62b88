"""Wheels among other things: kerbs, walls, terrain, moving roads and trailers."""

import math

import numpy as np
import pytest

import sim
from sandbox import load_vehicle
from sandbox.documents.cast import ride_height
from sim.maths.rotation import turn_about
from sim.vehicle import Road
from tests.helpers import DT, FREE, G
from tests.sim.vehicle.garage import (
    BEHAVIOURS,
    HEIGHT,
    MASS,
    NEVER_SLEEPS,
    RADIUS,
    TRACK,
    WHEELBASE,
    energy,
    flat_scene,
    greatest_rise,
    on_slope,
    plain_car,
    set_down,
    watch,
)

QUERIES = pytest.mark.parametrize("query", ["raycast", "sweep"])
ON_ANYTHING = {"suspension_model.surfaces": "all"}
BARE_WHEELS = {"chassis.boxes": [], "wheel_shapes.enabled": True}


def step_up(height, as_mesh):
    """Return a scene whose ground rises by a vertical face at z = 4."""
    if not as_mesh:
        scene = flat_scene()
        scene.add_static(sim.Box((20, height / 2, 40)), position=(0, height / 2, 44))
        return scene
    scene, profile = sim.Scene(), [(0, -40), (0, 4), (height, 4), (height, 84)]
    vertices = [(x, y, z) for y, z in profile for x in (-20, 20)]
    triangles = [it for i in (0, 2, 4) for it in ((i, i + 2, i + 1), (i + 1, i + 2, i + 3))]
    scene.add_static(sim.cook_triangle_mesh(vertices, triangles))
    return scene


@pytest.mark.parametrize("as_mesh", [False, True])
@pytest.mark.parametrize("behaviour", BEHAVIOURS)
@QUERIES
def test_wheel_shapes_stop_at_a_wall(query, behaviour, as_mesh):
    scene = step_up(0.8, as_mesh)
    tuning = BARE_WHEELS | {"suspension_model.query": query, "behaviour": behaviour}
    car = set_down(scene, plain_car(tuning), speed=3)
    places = watch(scene, 120, lambda: car.position)
    assert places[:, 2].max() == pytest.approx(4 - WHEELBASE / 2 - RADIUS, abs=0.02)
    assert places[:, 1] == pytest.approx(HEIGHT, abs=0.04)


@pytest.mark.parametrize("as_mesh", [False, True])
@QUERIES
def test_wheel_shapes_leave_a_low_kerb_to_the_suspension(query, as_mesh):
    def path(shapes):
        scene = step_up(0.1, as_mesh)
        tuning = BARE_WHEELS | {"suspension_model.query": query, "wheel_shapes.enabled": shapes}
        car = set_down(scene, plain_car(tuning), speed=5)
        return watch(scene, 180, lambda: car.position)

    assert path(True) == pytest.approx(path(False), abs=1e-4)
    assert path(True)[-1, 1] == pytest.approx(HEIGHT + 0.1, abs=1e-3)


@QUERIES
@pytest.mark.parametrize(("height", "mounts"), [(0.08, True), (0.3, False)])
def test_a_kerb_met_at_a_glancing_angle_is_mounted_only_if_it_is_low(query, height, mounts):
    scene, turn = step_up(height, False), turn_about(sim.Vec3(0, 1, 0), math.radians(84))
    params = plain_car(BARE_WHEELS | {"suspension_model.query": query})
    car = set_down(
        scene, params, (-15, HEIGHT, 2.6), rotation=turn, velocity=turn @ sim.Vec3(0, 0, 8)
    )
    scene.step(DT, 200)
    assert (car.position.z + TRACK / 2 > 4) == mounts


def test_a_wheel_shape_steers_and_hits_a_body_that_the_chassis_misses():
    scene = flat_scene()
    post = scene.add_dynamic(sim.Box((0.05, 0.4, 0.05)), position=(TRACK / 2 + 0.1, 0.4, 6), mass=5)
    car = set_down(scene, plain_car({"wheel_shapes.enabled": True}), speed=5)
    scene.step(DT, 90)
    assert post.position.z > 6.5
    car.drive(steer=1)
    scene.step(DT)
    hub = car.position + car.rotation @ sim.Vec3(*car.read_wheels()["centre"][1])
    axle = car.rotation @ sim.Vec3(math.cos(0.5), 0.0, -math.sin(0.5))
    hit = scene.raycast(hub + axle, -axle)
    assert (hit.actor.id, hit.distance) == (car.id, pytest.approx(0.9, abs=2e-3))


@pytest.mark.parametrize("speed", [10, 20, 30, 40])
def test_a_kerb_at_speed_is_no_ramp(speed):
    for offset in np.linspace(0, speed * DT, 5):
        scene = step_up(0.08, False)
        params = plain_car(BARE_WHEELS | {"suspension_model.query": "sweep"})
        car = set_down(scene, params, (0, HEIGHT, -offset), speed)
        heights, energies = watch(scene, 90, lambda: (car.position.y, energy(car, params))).T  # noqa: B023
        assert heights.max() < HEIGHT + 0.16
        assert greatest_rise(energies) < 0.01 * energies[0]


@QUERIES
def test_a_car_coasts_over_a_heightfield_and_trades_height_for_speed(query):
    scene, z = sim.Scene(), np.linspace(-60, 60, 241)
    scene.add_static(sim.cook_heightfield(np.tile(-2 * np.tanh(z / 12), (21, 1)), (1.0, 0.5)))
    params = plain_car({"suspension_model.query": query, "wheel_shapes.enabled": True})
    car = set_down(scene, params, (0, 2 + HEIGHT, -50), speed=8)
    while car.position.z < 50:
        scene.step(DT, 5)
    rolling_mass = MASS + 4 * 1.2 / RADIUS**2
    assert car.read()["speed"] ** 2 == pytest.approx(64 + 2 * G * 4 * MASS / rolling_mass, rel=0.02)


def test_a_tire_has_its_own_friction_on_a_named_surface_and_the_materials_elsewhere():
    scene, studded = sim.Scene(), [{"surface": "ice", "friction": 0.6}]
    for side, surface in (-1, "Ice"), (1, "oil"):
        material = sim.Material(tire_friction=0.1, surface=surface)
        scene.add_static(sim.Box((5, 1, 5)), position=(5 * side, -1, 0), material=material)
    car = set_down(scene, plain_car({f"wheels.{i}.tire.surfaces": studded for i in (0, 1)}))
    scene.step(DT)
    assert car.read_wheels()["road_friction"].tolist() == [0.6, 0.1, 0.1, 0.1]


@sim.kernel
def _skip_group_two(candidate: sim.Candidate) -> None:
    candidate.keep = candidate.group != 2


sim.register("skip group two", _skip_group_two)


@pytest.mark.parametrize(
    ("tuning", "height"),
    [({}, 0.1), ({"mask": 1}, 0)]
    + [({it: "skip group two"}, 0) for it in ("pre_filter", "post_filter")],
)
@QUERIES
def test_filters_choose_what_is_road(query, tuning, height):
    scene = flat_scene()
    scene.add_static(sim.Shape(sim.Box((5, 0.1, 5)), group=2))
    model = {f"suspension_model.{key}": it for key, it in (tuning | {"query": query}).items()}
    car = set_down(scene, plain_car(model), (0, HEIGHT + 0.1, 0))
    scene.step(DT, 240)
    assert car.position.y == pytest.approx(HEIGHT + height, abs=1e-3)


@pytest.mark.parametrize("behaviour", BEHAVIOURS)
def test_a_given_plane_drives_as_a_real_one_does(behaviour):
    tuning = {"behaviour": behaviour, "substeps": 12}
    scene, real = on_slope(plain_car(tuning), 8, 30, tire_friction=0.6)
    empty, params = sim.Scene(), plain_car(tuning | {"suspension_model.query": "given"})
    given = set_down(empty, params, real.position, rotation=real.rotation)
    given.set_road(
        Road(normal=(0, math.cos(math.radians(8)), math.sin(math.radians(8))), friction=0.6)
    )
    for each, car in (scene, real), (empty, given):
        car.drive(steer=0.2)
        each.step(DT, 240)
    assert given.position == pytest.approx(real.position, abs=1e-3)
    given.set_road(None, wheel=2)
    empty.step(DT)
    assert given.read_wheels()["on_ground"].tolist() == [True, True, False, True]
    with pytest.raises(sim.ParameterError, match='must be "given"'):
        real.set_road(Road())


def test_a_given_belt_carries_a_braked_car():
    scene = sim.Scene()
    car = set_down(scene, plain_car({"suspension_model.query": "given"}))
    car.set_road(Road(velocity=(1, 0, 2)))
    car.restart(sim.vehicle.Start((0, HEIGHT, 0)))  # The road stays.
    car.drive(brake=1)
    scene.step(DT, 240)
    assert car.velocity == pytest.approx((1, 0, 2), abs=1e-3)


@pytest.mark.parametrize("solver", ["tgs", "pgs"])
def test_a_braked_car_keeps_its_place_on_a_rising_turntable(solver):
    scene = sim.Scene(sim.Settings(solver=sim.Solver(solver)))
    deck = scene.add_kinematic(sim.Cylinder(12, 0.5), position=(0, -0.5, 0))
    car = set_down(scene, position=(6, HEIGHT, 0))
    car.drive(brake=1)
    for step in range(1, 1201):
        time = step * DT - 1 + math.exp(-step * DT)  # It gathers speed smoothly.
        turn = turn_about(sim.Vec3(0, 1, 0), 0.3 * time)
        deck.move_to((0, -0.5 + time, 0), turn)
        scene.step(DT)
    assert car.position == pytest.approx(turn @ sim.Vec3(6, HEIGHT + time, 0), abs=0.015)


@pytest.mark.parametrize("raft_mass", [300, 3000])
@pytest.mark.parametrize("behaviour", BEHAVIOURS)
def test_driving_on_a_raft_conserves_momentum(behaviour, raft_mass):
    scene, slick = flat_scene(static_friction=0, dynamic_friction=0), sim.Material(0, 0)
    raft = scene.add_dynamic(
        sim.Box((3, 0.2, 30)), position=(0, 0.2, 0), mass=raft_mass, material=slick, options=FREE
    )
    tuning = ON_ANYTHING | {"behaviour": behaviour, "drive": "direct", "substeps": 40}
    car = set_down(scene, plain_car(tuning), (0, 0.4 + HEIGHT, 0))
    car.drive(throttle=0.3)
    scene.step(DT, 120)
    assert car.velocity.z > 1.5
    assert raft.momentum.z == pytest.approx(-car.momentum.z, rel=0.02)


def seesaw(scene):
    plank = scene.add_dynamic(sim.Box((2, 0.05, 6)), position=(0, 0.95, 0), mass=300)
    scene.add_joint(sim.Revolute(), None, plank, (0, 0.95, 0), axis=(1, 0, 0))
    return plank


@pytest.mark.parametrize("pushes", [True, False])
@pytest.mark.parametrize("behaviour", BEHAVIOURS)
def test_a_weighbridge_feels_the_cars_weight(behaviour, pushes):
    scene = sim.Scene()
    deck = scene.add_dynamic(sim.Box((2, 0.1, 3)), position=(0, -0.1, 0), mass=500, options=FREE)
    weld = scene.add_joint(sim.Fixed(), None, deck, deck.position)
    tuning = ON_ANYTHING | {"behaviour": behaviour, "suspension_model.push_back": pushes}
    set_down(scene, plain_car(tuning))
    scene.step(DT, 180)
    assert np.linalg.norm(weld.read()["force"]) == pytest.approx(
        (500 + MASS * pushes) * G, rel=1e-3
    )


@pytest.mark.parametrize("side", [-1, 1])
def test_a_seesaw_tips_towards_a_parked_car_and_they_sleep_and_wake_together(side):
    scene = flat_scene()
    plank = seesaw(scene)
    car = set_down(scene, plain_car(ON_ANYTHING), (0, 1 + HEIGHT, 0.5 * side))
    car.drive(brake=1)
    scene.step(DT, 900)
    assert (plank.rotation @ sim.Vec3(0.0, 0.0, 6.0 * side)).y == pytest.approx(-0.9, abs=0.01)
    assert (car.awake, plank.awake) == (False, False)
    plank.apply_impulse((0, 1, 0))
    scene.step(DT)
    assert car.awake


@pytest.mark.parametrize("solver", ["tgs", "pgs"])
def test_a_hard_landing_on_a_floating_slab_shares_its_momentum(solver):
    scene = sim.Scene(sim.Settings(gravity=(0, 0, 0), solver=sim.Solver(solver)))
    slab = scene.add_dynamic(sim.Box((3, 0.5, 3)), position=(0, -0.5, 0), mass=3000, options=FREE)
    car = set_down(
        scene, plain_car(ON_ANYTHING | {"chassis.boxes": []}), (0, 1, 0), velocity=(0, -8, 0)
    )
    jounces = watch(scene, 60, lambda: car.read_wheels()["jounce"][0])
    assert jounces.max() == 0.24  # It reached the bump stops.
    assert slab.momentum.y + car.momentum.y == pytest.approx(-8 * MASS, rel=0.01)


def hitched(scene, tractor, tuning=None):
    """Hitch a second plain car behind a first."""
    place = tractor.position + tractor.rotation @ sim.Vec3(0.0, 0.0, -5.0)
    trailer = set_down(
        scene, plain_car({"drive": "direct"} | (tuning or {})), place, rotation=tractor.rotation
    )
    scene.add_joint(sim.Spherical(), tractor, trailer, (place + tractor.position) * 0.5)
    return trailer


@pytest.mark.parametrize("mode", ["velocity", "acceleration"])
@pytest.mark.parametrize("solver", ["tgs", "pgs"])
def test_a_trailer_of_equal_mass_halves_the_acceleration(solver, mode):
    scene, tuning = flat_scene(solver), {"drive": "direct", "chassis.update_mode": mode}
    tractor = set_down(scene, plain_car(tuning))
    trailer = hitched(scene, tractor, tuning)
    tractor.drive(throttle=1)
    scene.step(DT, 180)
    expected = 3 * 1600 / RADIUS / (2 * (MASS + 4 * 1.2 / RADIUS**2))
    assert (tractor.velocity.z, trailer.velocity.z) == pytest.approx((expected,) * 2, rel=0.01)
    assert tractor.position.z - trailer.position.z == pytest.approx(5, abs=0.01)


@pytest.mark.parametrize("solver", ["tgs", "pgs"])
def test_a_braked_car_holds_an_unbraked_trailer_on_a_slope(solver):
    scene, tractor = on_slope(plain_car(NEVER_SLEEPS), 15, 180)
    scene.configure("solver.type", solver)
    hitched(scene, tractor)
    tractor.drive(brake=1)
    scene.step(DT, 240)
    start = tractor.position
    scene.step(DT, 1800)
    assert math.dist(tractor.position, start) < 1e-3


def test_a_trailers_brakes_follow_its_leaders_until_that_is_removed():
    scene = flat_scene()
    spare, tractor = set_down(scene, position=(20, HEIGHT, 0)), set_down(scene)
    trailer = hitched(scene, tractor)
    trailer.link_brakes(tractor)
    with pytest.raises(sim.ParameterError, match="circle"):
        tractor.link_brakes(trailer)
    spare.remove()
    tractor.drive(brake=0.25)
    scene.step(DT)
    assert trailer.read_wheels()["brake_torque"].tolist() == [500] * 4
    tractor.remove()
    scene.step(DT)
    assert not trailer.read_wheels()["brake_torque"].any()


def test_a_sprung_deck_comes_back_up_once_the_car_has_left_it():
    scene = flat_scene()
    deck = scene.add_dynamic(sim.Box((2, 0.01, 20)), position=(0, 1, 0), mass=2000, gravity_scale=0)
    spring = sim.Motor(stiffness=100_000, damping=40_000)
    scene.add_joint(sim.Prismatic(drive=spring), None, deck, deck.position, axis=(0, 1, 0))
    car = set_down(scene, plain_car(ON_ANYTHING), (0, 1 + HEIGHT, 0))
    car.tune("chassis.options.sleep_threshold", 0)
    scene.step(DT, 400)
    assert deck.position.y == pytest.approx(1 - MASS * G / 100_000, abs=2e-3)
    car.tune("axles", [])
    car.tune("chassis.mask", 0)
    scene.step(DT, 400)
    assert deck.position.y == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("mass", [50, 200, 1000])
@pytest.mark.parametrize("name", ["hatchback", "truck", "tank"])
def test_tires_grip_a_light_sheet_that_lies_firmly_on_the_ground(name, mass):
    def stop(**loose):
        scene, rough = flat_scene(static_friction=2, dynamic_friction=2), sim.Material(2, 2)
        add, params = scene.add_dynamic if loose else scene.add_static, load_vehicle(name).params
        add(sim.Box((3, 0.03, 10)), position=(0, 0.03, 0), material=rough, **loose)
        car = set_down(scene, params, (0, ride_height(params, G) + 0.06, -2), speed=4)
        car.drive(brake=1)
        scene.step(DT, 300)
        return car.position.z + 2

    assert stop(mass=mass) == pytest.approx(stop(), rel=0.15)


@pytest.mark.parametrize("mass", [50, 200])
def test_a_car_parks_on_a_light_sheet_on_a_slope(mass):
    scene, car = on_slope(plain_car(ON_ANYTHING | NEVER_SLEEPS), 10, static_friction=2)
    up = car.rotation @ sim.Vec3(0, 1, 0)
    scene.add_dynamic(sim.Box((2, 0.03, 3)), position=up * 0.03, rotation=car.rotation, mass=mass)
    car.set_pose(car.position + up * 0.06)
    car.drive(brake=1)
    scene.step(DT, 180)
    start = car.position
    scene.step(DT, 600)
    assert math.dist(car.position, start) < 2e-3


@pytest.mark.parametrize(("name", "height"), [("tank", 0.28), ("offroader", 0.27)])
def test_a_steeper_limit_climbs_a_higher_step(name, height):
    scene, params = step_up(height, False), load_vehicle(name).params
    car = set_down(scene, params, (0, ride_height(params, G), 0), speed=1, gear=1)
    car.drive(throttle=0.6, gear=1)
    scene.step(DT, 600)
    assert car.position.z > 10
