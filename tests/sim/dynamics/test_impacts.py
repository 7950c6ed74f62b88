import math

import numpy as np
import pytest

import sim
from tests.helpers import DT, UNIT_BOX, G, scene_with_ground, weightless

both_solvers = pytest.mark.parametrize("solver", ["tgs", "pgs"])
ELASTIC = sim.Material(0, 0, restitution=1)


@pytest.mark.parametrize(("scale", "force"), [(0, 0), (0.3, 0), (2, 0), (0, -5), (1, G)])
def test_an_elastic_ball_leaves_at_its_speed_of_impact_whatever_pulls_it(scale, force):
    pull, start = G * scale - force, 1.5
    for gap in np.linspace(0.002, 0.024, 8):
        scene = scene_with_ground(restitution=1)
        ball = scene.add_dynamic(
            sim.Sphere(0.1),
            material=ELASTIC,
            mass=1,
            position=(0, 0.1 + gap, 0),
            velocity=(0, -start, 0),
            gravity_scale=scale,
        )
        ball.apply_force((0, force, 0))
        scene.step(DT)
        assert ball.velocity.y == pytest.approx(math.sqrt(start**2 + 2 * pull * gap), rel=1e-4)


@both_solvers
@pytest.mark.parametrize("geometry", [UNIT_BOX, sim.Box((0.2, 0.5, 0.2)), sim.Cylinder(0.4, 0.5)])
@pytest.mark.parametrize("drop", [2, 2.7, 4.1])
def test_a_flat_landing_stays_flat_through_every_bounce(solver, geometry, drop):
    scene = scene_with_ground(solver, static_friction=0, dynamic_friction=0, restitution=0.8)
    body = scene.add_dynamic(
        geometry, material=sim.Material(0, 0, restitution=0.8), position=(0, drop + 0.5, 0)
    )
    speeds = []
    while len(speeds) < 6:
        falling = body.velocity.y < 0
        scene.step(DT)
        assert np.linalg.norm(body.spin) < 0.01 and scene.time < 10
        speeds += [body.velocity.y] * (falling and body.velocity.y > 0)
    assert speeds[0] == pytest.approx(0.8 * math.sqrt(2 * G * drop), rel=0.02)


@both_solvers
def test_a_blow_passes_along_a_row_of_balls_that_are_a_steps_travel_apart(solver):
    scene = weightless(solver)
    balls = [
        scene.add_dynamic(sim.Sphere(0.5), material=ELASTIC, position=(k * (1 + 5.1 * DT), 0, 0))
        for k in range(4)
    ]
    balls[0].set_velocity((5, 0, 0))
    scene.step(DT, 20)
    assert [ball.velocity.x for ball in balls] == pytest.approx([0, 0, 0, 5], abs=1e-3)


@pytest.mark.parametrize("floor", [sim.Plane(), sim.cook_heightfield(np.zeros((3, 3)), (20, 20))])
@pytest.mark.parametrize("speed", [3, 50, 200])
@pytest.mark.parametrize("spin", [0, 80])
def test_a_contact_begins_where_the_path_meets_the_floor(floor, speed, spin):
    scene = weightless()
    scene.add_static(sim.Shape(floor, report_contacts=True))
    scene.add_dynamic(
        sim.Sphere(0.1), position=(1, 5.03, 2), velocity=(speed, -speed, 0), spin=(spin, 0, 0)
    )
    begin = scene.step(DT, 120).events[0]
    assert begin.position == pytest.approx((5.93, 0, 2), abs=0.011)


def test_a_contact_of_two_fast_balls_begins_where_they_meet():
    scene, ball = weightless(), sim.Shape(sim.Sphere(0.5), report_contacts=True)
    scene.add_dynamic(ball, velocity=(100, 30, 0))
    scene.add_dynamic(ball, position=(7, 0, 0), velocity=(-50, 30, 0))
    assert scene.step(DT, 5).events[0].position == pytest.approx((4.5, 1.2, 0), abs=0.011)
