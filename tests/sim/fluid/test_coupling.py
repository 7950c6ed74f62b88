"""Fluids and bodies push each other."""

import math

import numpy as np
import pytest

from sandbox import load_vehicle
from sim import (
    BodyOptions,
    Box,
    Plane,
    Scene,
    Settings,
    Shape,
    Solver,
    Sphere,
    Timing,
    length,
    turn_about,
)
from sim.fluid import Block, Drain, Emitter, FluidParams, add_fluid
from sim.vehicle import Start, add_vehicle
from tests.sim.fluid.tanks import SPACING, STEP, add_tank, pool, positions, water

SIDE, DEPTH, HALF = 1.4, 0.6, (0.4, 0.2, 0.4)


def afloat(density, settings=None, **params):
    scene = Scene(settings)
    add_tank(scene, SIDE, SIDE)
    fluid = add_fluid(scene, water(SIDE, DEPTH, SIDE, **params))
    box = scene.add_dynamic(Box(HALF), position=(0.7, DEPTH + 0.25, 0.7), density=density)
    return scene, fluid, box


def submerged(box):
    """Return the share of the box that is under the level at which the water keeps its volume."""
    footprint, bottom = 4 * HALF[0] * HALF[2], box.position.y - HALF[1]
    level = (DEPTH * SIDE**2 - footprint * bottom) / (SIDE**2 - footprint)
    return (level - bottom) / (2 * HALF[1])


def is_awake(scene):
    return scene.read_actors()["awake"][-1]


@pytest.mark.parametrize(
    ("density", "settings"),
    [
        (500, None),
        (300, Settings(solver=Solver("pgs"))),
        (700, Settings(timing=Timing(substep=STEP / 3))),
    ],
)
def test_a_box_floats_as_deep_as_archimedes_says(density, settings):
    scene, _, box = afloat(density, settings)
    scene.step(STEP, 270)
    assert submerged(box) == pytest.approx(density / 1000, rel=0.1)
    assert length(box.velocity) < 0.05


def test_the_load_on_a_floating_box_is_its_weight():
    scene, fluid, box = afloat(500, Settings(wake_time=10))
    scene.step(STEP, 150)
    loads = np.concatenate([(scene.step(STEP), fluid.read_loads())[1] for _ in range(60)])
    weight = 500 * 8 * math.prod(HALF) * 9.81
    assert (loads["actor"] == box.id).all()
    assert loads["force"].mean(0) == pytest.approx((0, weight, 0), abs=0.03 * weight)


def test_a_denser_liquid_bears_more_and_a_one_way_liquid_nothing():
    scene, fluid, box = afloat(1500)
    fluid.change("density", 3000.0)
    scene.step(STEP, 200)
    assert submerged(box) == pytest.approx(0.5, rel=0.1)
    fluid.change("two_way", False)
    scene.step(STEP, 60)
    assert box.position.y == pytest.approx(HALF[1], abs=0.01)


def test_a_heavy_box_sinks_to_within_a_particle_of_the_floor():
    scene, _, box = afloat(3000)
    scene.step(STEP, 200)
    assert box.position.y < HALF[1] + SPACING


@pytest.mark.parametrize("solid", [Box((0.3, 0.1, 0.3)), Sphere(0.05)])
def test_a_very_light_body_rides_calmly(solid):
    scene, _ = pool(1.0, 0.4, 1.0)
    body = scene.add_dynamic(solid, position=(0.5, 0.6, 0.5), density=10)
    scene.step(STEP, 150)
    for _ in range(60):
        scene.step(STEP)
        assert 0.35 < body.position.y < 0.56 and length(body.velocity) < 0.4


def test_a_tilted_raft_rights_itself():
    scene, _ = pool(SIDE, DEPTH, SIDE)
    tilt = turn_about((1, 0, 0), 0.6)
    raft = scene.add_dynamic(
        Box((0.4, 0.1, 0.4)), position=(0.7, 1, 0.7), rotation=tilt, density=400
    )
    scene.step(STEP, 200)
    assert (raft.rotation @ (0, 1, 0)).y > math.cos(0.1)


@pytest.mark.parametrize("how", ["drained", "removed"])
def test_a_box_that_sleeps_afloat_wakes_when_its_water_goes(how):
    scene, fluid, box = afloat(500, viscosity=0.05)
    scene.step(STEP, 360)
    assert not is_awake(scene)
    if how == "drained":
        fluid.change("drains", [Drain(half_extents=(2, 0.15, 2))])
    else:
        fluid.remove()
    scene.step(STEP, 90)
    assert box.position.y == pytest.approx(HALF[1], abs=0.02)


@pytest.mark.parametrize("kind", ["liquid", "spray"])
def test_a_body_gains_the_momentum_that_particles_lose(kind):
    scene = Scene(Settings(gravity=(0, 0, 0)))
    free = BodyOptions(angular_damping=0.0, sleep_threshold=0.0)
    box = scene.add_dynamic(Box((0.3, 0.6, 0.6)), mass=300, options=free)
    block = Block(position=(-0.8, 0.2, 0), half_extents=(0.3, 0.2, 0.2), velocity=(3, 0, 0))
    fluid = add_fluid(scene, FluidParams(kind=kind, blocks=(block,)))
    scene.step(STEP, 40)
    velocities = fluid.read_particles()["velocity"]  # Each is of 1 kg.
    assert box.velocity.x > 0.4 and box.spin.z < -0.2
    assert velocities.sum(0) + np.array(box.velocity) * 300 == pytest.approx(
        (96 * 3, 0, 0), abs=0.5
    )


def test_a_kinematic_paddle_sweeps_the_water_ahead_of_it():
    scene, fluid = pool(1.6, 0.3, 0.5)
    paddle = scene.add_kinematic(Box((0.1, 1, 0.5)), position=(-0.1, 0.9, 0.25))
    for step in range(150):
        paddle.move_to((min(0.01 * step, 0.8) - 0.1, 0.9, 0.25))
        scene.step(STEP)
    assert positions(fluid)[:, 0].min() > 0.8
    assert 2 * positions(fluid)[:, 1].mean() == pytest.approx(0.6, rel=0.06)


def test_a_lifted_bucket_keeps_its_water():
    scene = Scene()
    _, *shapes = add_tank(Scene(), 0.5, 0.5, 1.0).spec.shapes
    shapes.append(Shape(Box((0.35, 0.05, 0.35)), position=(0.25, -0.05, 0.25)))
    bucket = scene.add_kinematic(*shapes)
    fluid = add_fluid(scene, water(0.5, 0.3, 0.5))
    for step in range(90):
        travel = 1.0 * (step * STEP) ** 2
        bucket.move_to((travel, travel, 0), turn_about((0, 1, 0), travel))
        scene.step(STEP)
    assert np.linalg.norm(positions(fluid) - bucket.position, axis=1).max() < 0.9


@pytest.mark.parametrize("fluid_first", [False, True])
def test_a_jet_pushes_a_car_alike_whatever_the_scenes_substeps(fluid_first):
    jet = Emitter(position=(0, 0.6, -3), direction=(0, 0, 1), speed=10, rate=300, radius=0.1)
    speeds = []
    for substep in STEP, STEP / 3:
        scene = Scene(Settings(timing=Timing(substep=substep)))
        scene.add_static(Plane())
        makers = [
            lambda at: add_fluid(at, FluidParams(kind="spray", gravity_scale=0, emitters=(jet,))),
            lambda at: add_vehicle(at, load_vehicle("hatchback").params, Start((0, 0.6, 0))),
        ]
        made = [make(scene) for make in makers[:: 1 if fluid_first else -1]]
        scene.step(STEP, 40)
        speeds.append(made[fluid_first].velocity.z)
    assert speeds[0] > 0.5 and speeds[1] == pytest.approx(speeds[0], rel=0.1)
