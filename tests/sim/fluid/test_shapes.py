"""Particles against shapes, and the packets that find them."""

import numpy as np
import pytest

import sim
from sim import Box, Plane, Scene, Settings, Shape, Sphere
from sim.fluid import Block, FluidParams, add_fluid
from tests.sim.fluid.tanks import (
    SPACING,
    STEP,
    add_mesh_tank,
    add_tank,
    are_inside,
    positions,
    water,
)

CLEARANCE = FluidParams().collision_distance * SPACING
TILT = sim.turn_about(sim.unit((1, 2, 3)), 0.9)
SOLIDS = (
    Box((0.5, 0.3, 0.4)),
    Sphere(0.5),
    sim.Capsule(0.3, 0.3),
    sim.Cylinder(0.4, 0.3),
    sim.cook_convex_hull(np.random.default_rng(0).normal(0, 0.3, (20, 3))),
    sim.Custom("cone", (0.5, 0.4)),
)


def spray(scene, points, velocities=(), **params):
    fluid = add_fluid(scene, FluidParams(kind="spray", **params))
    fluid.add_particles(points, velocities)
    return fluid


def ground():
    scene = Scene()
    scene.add_static(Plane())
    return scene


@pytest.mark.parametrize("solid", SOLIDS, ids=lambda it: type(it).__name__)
def test_spray_that_is_aimed_at_a_solid_stops_at_the_collision_distance(solid):
    scene = Scene(Settings(gravity=(0, 0, 0)))
    scene.add_static(solid, rotation=TILT)
    ways = np.random.default_rng(4).normal(size=(40, 3))
    ways /= np.linalg.norm(ways, axis=1)[:, None]
    fluid = spray(scene, 1.5 * ways, -3 * ways, friction=100.0)
    scene.step(STEP, 40)
    for point in positions(fluid):
        assert not scene.overlap(Sphere(0.7 * CLEARANCE), point)
        assert scene.overlap(Sphere(2.5 * CLEARANCE), point)


@pytest.mark.parametrize("kind", ["liquid", "spray"])
def test_nothing_gets_through_a_mesh_however_fast(kind):
    scene, rng = Scene(), np.random.default_rng(5)
    add_mesh_tank(scene, 0.7, 0.7, 500.0)
    fluid = add_fluid(scene, FluidParams(kind=kind, motion_limit=12.0, restitution=0.9))
    fluid.add_particles(rng.uniform(0.1, 0.6, (300, 3)), rng.normal(0, 50, (300, 3)))
    scene.step(STEP, 60)
    assert are_inside(positions(fluid), 0.7, 0.7)


@pytest.mark.parametrize(("cell", "roughness"), [(0.5, 0.1), (0.3, 0.4), (0.06, 0.02)])
def test_a_liquid_comes_to_rest_on_rough_ground(cell, roughness):
    scene, count = Scene(), round(2.4 / cell) + 1
    add_tank(scene, 1.0, 1.0)
    heights = np.random.default_rng(6).uniform(0, roughness, (count, count))
    field = sim.Shape(sim.cook_heightfield(heights, (cell, cell)), group=2)
    scene.add_static(field, position=(0.5, 0.3, 0.5))
    block = Block(position=(0.5, 0.6, 0.5), half_extents=(0.5, 0.6, 0.5), velocity=(3, -3, 1))
    fluid = add_fluid(scene, FluidParams(blocks=(block,)))
    assert 400 < fluid.read()["particles"] < 900
    scene.step(STEP, 240)
    points = positions(fluid)
    below = scene.raycast_many(points, np.broadcast_to((0, -1, 0), points.shape), mask=2)
    assert np.isfinite(below["distance"]).all() and are_inside(points, 1.0, 1.0)
    assert fluid.read_particles()["velocity"].std() < 0.1


def tiled_floors():
    boxes = [Shape(Box((0.25, 0.1, 2)), position=(0.5 * i, -0.1, 0)) for i in range(-2, 16)]
    return [Plane()], boxes, [sim.cook_heightfield(np.zeros((41, 11)), (0.4, 0.4))]


def test_friction_stops_a_slide_as_coulomb_says_and_seams_do_not():
    for floor in tiled_floors():
        scene = Scene()
        scene.add_static(*floor)
        fluid = spray(scene, [(0, 0.05, 0.03)], [(5, 0, 0)], friction=0.4, collision_distance=0.5)
        scene.step(STEP, 90)
        assert positions(fluid)[0] == pytest.approx((5**2 / (2 * 0.4 * 9.81), 0.05, 0.03), rel=0.02)


def test_a_liquid_feels_no_seams_either():
    spreads = []
    for floor in tiled_floors():
        scene = Scene()
        scene.add_static(*floor)
        fluid = add_fluid(scene, water(0.8, 0.5, 0.5))
        scene.step(STEP, 20)
        spreads.append(positions(fluid).std(0))
    assert np.ptp(spreads, axis=0).max() < 0.003


def test_a_drop_falls_and_bounces_as_it_should():
    scene = ground()
    fluid, heights = spray(scene, [(0, 2 + CLEARANCE, 0)], restitution=0.7), []
    for _ in range(4 * 80):
        scene.step(STEP / 4)
        heights.append(positions(fluid)[0, 1] - CLEARANCE)
    assert heights[119] == pytest.approx(2 - 9.81 * 0.5**2 / 2, rel=0.01)
    assert max(heights[170:]) == pytest.approx(2 * 0.7**2, rel=0.03)


def test_drag_and_gravity_scale_set_the_speed_of_a_fall():
    scene = Scene()
    fluid = spray(scene, [(0, 0, 0)], drag=5.0, gravity_scale=0.5)
    scene.step(STEP, 120)
    assert fluid.read()["top_speed"] == pytest.approx(0.5 * 9.81 / 5, rel=1e-3)


@pytest.mark.parametrize(
    ("shape", "params", "stops"),
    [
        ({}, {"smallest_shape": 0.39}, True),
        ({}, {"smallest_shape": 0.41}, False),
        ({"group": 2}, {"mask": 2}, True),
        ({"group": 2}, {"mask": ~2}, False),
        ({"trigger": True}, {}, False),
    ],
)
def test_shapes_are_left_out_by_size_and_by_group(shape, params, stops):
    scene = Scene()
    scene.add_static(Shape(Box((0.1, 0.05, 0.2)), **shape))
    fluid, other = (spray(scene, [(0, 0.3, 0)], **it) for it in (params, {}))
    scene.step(STEP, 30)
    assert (positions(fluid)[0, 1] > 0) == stops
    assert (positions(other)[0, 1] > 0) == ("trigger" not in shape)


def test_blocks_leave_out_shapes_and_each_other():
    scene = Scene()
    scene.add_static(Box((0.2, 0.2, 0.2)))
    fluid = add_fluid(scene, FluidParams(blocks=(Block(), Block(position=(0.5, 0, 0)))))
    assert fluid.read()["particles"] == 1500 - 4**3


@pytest.mark.parametrize("size", [1, 4, 64])
def test_packets_count_the_particles_in_their_cubes(size):
    points, scene = np.random.default_rng(7).normal(0, 1, (500, 3)), Scene()
    packets, edge = spray(scene, points, packet_size=size).read_packets(), size * 2.15 * SPACING
    cells, counts = np.unique(np.floor(points / edge), axis=0, return_counts=True)
    found = {tuple(np.round(it["low"] / edge)): it["particles"] for it in packets}
    assert found == dict(zip(map(tuple, cells), counts, strict=True))


def test_a_packet_gathers_only_what_is_near():
    scene = ground()
    for x in 1.0, 1.3, 30.0:
        scene.add_static(Sphere(0.1), position=(x, 5, 0.5))
    fluid = spray(scene, [(0.8, 5, 0.5), (1.5, 5, 0.5), (10, 0.1, 0), (20, 20, 0)])
    assert fluid.read_packets()["obstacles"].tolist() == [2, 1, 0]


def test_matching_fluids_share_packets():
    scene = ground()
    first, second = (spray(scene, [(x, 0.5, 0.5)], viscosity=x) for x in (0.2, 0.4))
    assert first.read_packets() == second.read_packets()
    assert first.read_packets()["particles"].tolist() == [2]
    second.change("motion_limit", 3.0)
    assert [it.read_packets()["particles"].tolist() for it in (first, second)] == [[1], [1]]


def test_the_size_of_packets_changes_no_result():
    ends = []
    for size in 1, 8, 200:
        scene = Scene()
        add_tank(scene, 1.5, 0.4)
        scene.add_static(Sphere(0.2), position=(1, 0.1, 0.1))
        fluid = add_fluid(scene, water(0.5, 0.8, 0.4, packet_size=size))
        scene.step(STEP, 30)
        ends.append(positions(fluid))
    assert (ends[0] == ends[1]).all() and (ends[0] == ends[2]).all()
