"""Nothing hops at the seams of a flat floor, and a wheel is truly round."""

from itertools import product

import numpy as np
import pytest

import sim
from sim.geometry.meshes import triangles_of
from sim.maths.rotation import turn_about
from sim.maths.vector import X_AXIS, Y_AXIS, Z_AXIS
from tests.helpers import DT, FREE, weightless

ICE = sim.Material(0.0, 0.0)
CORNERS = np.array(list(product((-1.0, 1.0), repeat=3)))
GRID = sim.cook_heightfield(np.zeros((161, 61)), (0.05, 0.05))
HALF = (2, 0.5, 2)
FLOORS = {
    "boxes": [(sim.Box(HALF), (x, -0.5, 0)) for x in (-2, 2)],
    "hulls": [(sim.cook_convex_hull(CORNERS * HALF), (x, -0.5, 0)) for x in (-2, 2)],
    "tiles": [(sim.Box((0.25, 0.1, 2)), (x / 2, -0.1, 0)) for x in range(-8, 9)],
    "two meshes": [(sim.cook_heightfield(np.zeros((2, 2)), (4, 4)), (x, 0, 0)) for x in (-2, 2)],
    "heightfield": [(GRID, (0, 0, 0))],
    "mesh": [(sim.cook_triangle_mesh(*triangles_of(GRID)), (0, 0, 0))],
}
AXLE_ALONG_Z = turn_about(X_AXIS, np.pi / 2)
SLIDERS = {
    "sphere": sim.Shape(sim.Sphere(0.1), material=ICE),
    "box": sim.Shape(sim.Box((0.1, 0.1, 0.1)), material=ICE),
    "capsule": sim.Shape(sim.Capsule(0.1, 0.1), rotation=AXLE_ALONG_Z, material=ICE),
    "cylinder": sim.Shape(sim.Cylinder(0.1, 0.1), material=ICE),
    "hull": sim.Shape(sim.cook_convex_hull(CORNERS * 0.1), material=ICE),
}


def scene_on(floor, material, solver="tgs"):
    scene = sim.Scene(sim.Settings(solver=sim.Solver(solver)))
    for geometry, position in floor:
        scene.add_static(geometry, position=position, material=material)
    return scene


@pytest.mark.parametrize("solver", ["tgs", "pgs"])
@pytest.mark.parametrize("heading", [0.0, 0.2])
@pytest.mark.parametrize("floor", FLOORS)
@pytest.mark.parametrize("slider", SLIDERS)
def test_sliding_over_seams_gives_under_a_centimetre_a_second_upwards(
    slider, floor, heading, solver
):
    scene, turn = scene_on(FLOORS[floor], ICE, solver), turn_about(Y_AXIS, heading)
    body = scene.add_dynamic(SLIDERS[slider], position=(-2.51, 0.1, 0.4), options=FREE)
    scene.step(DT, 30)
    velocity = turn @ sim.Vec3(5.0, 0.0, 0.0)
    body.set_velocity(velocity)
    for _ in range(60):
        scene.step(DT)
        assert abs(body.velocity.y) < 0.01
    assert body.velocity == pytest.approx(velocity, abs=0.01)
    assert body.position.y == pytest.approx(0.1, abs=0.001)


@pytest.mark.parametrize("slider", SLIDERS)
def test_a_real_step_is_still_felt(slider):
    scene = scene_on([(sim.Box(HALF), (-2, -0.5, 0)), (sim.Box(HALF), (2, -0.47, 0))], ICE)
    body = scene.add_dynamic(SLIDERS[slider], position=(-1, 0.1, 0), velocity=(5, 0, 0))
    scene.step(DT, 20)
    assert body.velocity.x < 4.5


LYING_ALONG_X = turn_about(Z_AXIS, np.pi / 2)
LANDERS = {
    "cylinder": sim.Shape(sim.Cylinder(0.2, 0.3), rotation=LYING_ALONG_X),
    "capsule": sim.Shape(sim.Capsule(0.2, 0.3), rotation=LYING_ALONG_X),
    "box": sim.Shape(sim.Box((0.3, 0.2, 0.25))),
    "sphere": sim.Shape(sim.Sphere(0.2)),
}
QUARTERS = [(sim.Box(HALF), (x, -0.5, z)) for x in (-2, 2) for z in (-2, 2)]


@pytest.mark.parametrize("floor", ["boxes", "hulls", "tiles", "two meshes", "quarters"])
@pytest.mark.parametrize("lander", LANDERS)
def test_what_lands_across_a_seam_neither_rebounds_nor_drifts(lander, floor):
    for height, x in product(np.linspace(0.4, 0.6, 7).tolist(), (-0.1, 0.03, 0.2)):
        scene = scene_on(FLOORS.get(floor, QUARTERS), sim.Material())
        body = scene.add_dynamic(LANDERS[lander], position=(x, height, 0.02))
        for _ in range(30):
            scene.step(DT)
            assert body.velocity.y < 0.03
        assert body.position == pytest.approx((x, 0.2, 0.02), abs=0.004)


def test_a_tile_that_stands_proud_takes_the_landing():
    floor = [(sim.Box((0.1, 0.1, 1)), (x, -0.1 + 0.005 * (x == 0), 0)) for x in (-0.2, 0, 0.2)]
    scene = scene_on(floor, sim.Material())
    body = scene.add_dynamic(LANDERS["box"], position=(0, 0.5, 0))
    for _ in range(30):
        scene.step(DT)
        assert body.position.y > 0.204


@pytest.mark.parametrize("speed", [0.5, 5.0])
@pytest.mark.parametrize("floor", ["plane", *FLOORS])
def test_the_hub_of_a_rolling_cylinder_keeps_its_height_to_a_tenth_of_a_millimetre(floor, speed):
    scene = scene_on(FLOORS.get(floor, [(sim.Plane(), (0, 0, 0))]), sim.Material())
    wheel = scene.add_dynamic(
        sim.Cylinder(0.3, 0.1), position=(-speed / 2, 0.3, 0), rotation=AXLE_ALONG_Z, options=FREE
    )
    scene.step(DT, 30)
    wheel.set_velocity((speed, 0, 0), (0, 0, -speed / 0.3))
    heights = []
    for _ in range(60):
        scene.step(DT)
        heights.append(wheel.position.y)
    assert np.ptp(heights) < 1e-4
    assert wheel.velocity == pytest.approx((speed, 0, 0), abs=0.01 * speed)


@pytest.mark.parametrize("height", [0.13, 0.2, 0.4])
def test_a_box_glances_up_off_a_long_thin_wedge(height):
    scene, profile = weightless(), ((0, 0), (28.36, 5), (48.36, 5), (76.72, 0))
    scene.add_static(sim.cook_convex_hull([(x, y, z) for x in (-5, 5) for z, y in profile]))
    box = scene.add_dynamic(
        sim.Box((0.42, 0.07, 0.92)), position=(0, height, -3), velocity=(0, 0, 6)
    )
    for _ in range(90):
        scene.step(DT)
        assert box.position.y > 5 / 28.36 * box.position.z
