"""Contacts look ahead along a body's velocity, so a plain shot needs no CCD.

What they cannot foresee is a turn, and speed that is gained within the step.
"""

from itertools import product

import numpy as np
import pytest

import sim
from sim.maths.rotation import NO_TURN, turn_about
from sim.maths.vector import Y_AXIS, Z_AXIS
from tests.helpers import DT, random_rotation, weightless

CORNERS = np.array(list(product((-1.0, 1.0), repeat=3)))
THIN = (0.01, 2.0, 2.0)
WALLS = {
    "box": sim.Shape(sim.Box(THIN)),
    "hull": sim.Shape(sim.cook_convex_hull(CORNERS * THIN)),
    "mesh": sim.Shape(
        sim.cook_triangle_mesh(CORNERS[:4] * (0, 2, 2), [(0, 1, 2), (1, 3, 2)]),
    ),
    "heightfield": sim.Shape(
        sim.cook_heightfield(np.zeros((9, 9)), (0.5, 0.5)), rotation=turn_about(Z_AXIS, np.pi / 2)
    ),
}
BULLETS = {
    "sphere": sim.Sphere(0.05),
    "box": sim.Box((0.05, 0.05, 0.05)),
    "capsule": sim.Capsule(0.03, 0.05),
    "cylinder": sim.Cylinder(0.05, 0.05),
    "hull": sim.cook_convex_hull(CORNERS * 0.05),
    "cone": sim.Custom("cone", (0.05, 0.05)),
}
ON, OFF = sim.Ccd(True), sim.Ccd()


def options(ccd):
    return sim.BodyOptions(angular_damping=0.0, max_angular_speed=1e3, ccd=ccd)


def shot(scene, geometry, ccd, rotation=NO_TURN):
    """Take one step, in which a force takes a body at x = -1 from rest to 200 m/s, over 2 m."""
    bullet = scene.add_dynamic(
        geometry, position=(-1, 0.1, 0.2), rotation=rotation, options=options(ccd)
    )
    bullet.apply_force((bullet.mass * 200 / DT, 0, 0))
    scene.step(DT)
    return bullet


@pytest.mark.parametrize("wall", WALLS)
def test_a_ball_that_is_struck_towards_a_wall_passes_it_only_without_ccd(wall):
    for ccd in (ON, OFF):
        scene = weightless()
        scene.add_static(WALLS[wall])
        ball = sim.Shape(BULLETS["sphere"], group=3)
        body = scene.add_dynamic(ball, position=(-1, 0.1, 0.2), options=options(ccd))
        head = sim.Shape(sim.Box((0.2, 0.5, 0.5)), mask=2)  # It meets only the ball.
        hammer = scene.add_dynamic(head, position=(-1.4, 0.1, 0.2), velocity=(120, 0, 0))
        scene.step(DT)
        hammer.remove()
        scene.step(DT, 10)
        assert (body.position.x < 0) == ccd.enabled


@pytest.mark.parametrize("wall", WALLS)
@pytest.mark.parametrize("bullet", BULLETS)
def test_a_body_fired_at_a_thin_wall_passes_it_only_without_ccd(bullet, wall):
    for ccd in (ON, OFF):
        scene = weightless()
        scene.add_static(WALLS[wall])
        body = shot(scene, BULLETS[bullet], ccd)
        scene.step(DT, 10)
        assert (body.position.x < 0) == ccd.enabled


@pytest.mark.parametrize("wall", WALLS)
@pytest.mark.parametrize("bullet", BULLETS)
@pytest.mark.parametrize("speed", [30, 300, 3000])
def test_no_tumbling_shot_passes_a_thin_wall(bullet, wall, speed):
    rng = np.random.default_rng(speed)
    for _ in range(5):
        scene = weightless()
        scene.add_static(WALLS[wall])
        body = scene.add_dynamic(
            BULLETS[bullet],
            position=(-rng.uniform(1, 3), 0, 0),
            rotation=random_rotation(rng),
            velocity=(speed, 0, 0),
            spin=tuple(rng.normal(size=3) * 30),
            options=options(ON),
        )
        for _ in range(15):
            scene.step(DT)
            x, y, z = body.position
            if max(abs(y), abs(z)) > 1.9:  # It has glanced off, and may go round the edge.
                break
            assert x < 0


@pytest.mark.parametrize("motion", ["dynamic", "kinematic"])
def test_a_wall_that_comes_to_meet_the_body_is_not_passed_either(motion):
    for ccd in (ON, OFF):
        scene = weightless()
        wall = scene.add(sim.ActorSpec((WALLS["box"],), motion=motion, position=(0.3, 0, 0)))
        if motion == "dynamic":
            wall.set_velocity((-18, 0, 0))
        else:
            wall.move_to((0, 0, 0))
        body = shot(scene, BULLETS["sphere"], ccd)
        scene.step(DT, 10)
        assert (body.position.x < wall.position.x) == ccd.enabled


@pytest.mark.parametrize("wall", [*WALLS, "plane"])
@pytest.mark.parametrize("angle", [0.3, 0.6])
def test_a_door_that_swings_into_the_path_stops_the_core_on_its_face(wall, angle):
    scene, hinge = weightless(), sim.Vec3(1.5, 0.0, -1.5)
    shape = WALLS.get(wall, sim.Shape(sim.Plane(), rotation=turn_about(Z_AXIS, np.pi / 2)))
    door = scene.add_kinematic(
        sim.Shape(shape.geometry, position=(0, 0, 1.5), rotation=shape.rotation), position=hinge
    )
    door.move_to(hinge, turn_about(Y_AXIS, -angle))
    body = shot(scene, BULLETS["sphere"], sim.Ccd(True, core_scale=0.5))
    ahead = np.dot(hinge - body.position, (np.cos(angle), 0, np.sin(angle)))
    assert ahead == pytest.approx(0.025 + (0.01 if wall in ("box", "hull") else 0), abs=0.002)


def test_ccd_leaves_a_slide_near_the_middle_of_a_vast_turntable_alone():
    ends = []
    for ccd in (ON, OFF):
        scene = sim.Scene()
        table = scene.add_kinematic(sim.cook_heightfield(np.zeros((3, 3)), (500, 500)))
        body = scene.add_dynamic(
            BULLETS["sphere"], position=(-2, 0.05, 0.3), velocity=(12, 0, 0), options=options(ccd)
        )
        for step in range(1, 20):
            table.move_to((0, 0, 0), turn_about(Y_AXIS, 0.02 * step))
            scene.step(DT)
        ends.append(body.position)
    assert ends[0] == ends[1]


@pytest.mark.parametrize(("threshold", "stopped"), [(1.0, True), (3.0, False)])
def test_a_move_below_the_motion_threshold_is_not_checked(threshold, stopped):
    scene = weightless()
    scene.add_static(WALLS["box"])
    body = shot(scene, BULLETS["sphere"], sim.Ccd(True, threshold))
    assert (body.position.x < 0) == stopped


@pytest.mark.parametrize("bullet", ["sphere", "box", "hull", "cylinder"])
@pytest.mark.parametrize("scale", [0.0, 0.5, 0.9])
def test_the_move_ends_where_the_inner_core_meets_the_wall(bullet, scale):
    scene = weightless()
    scene.add_static(WALLS["box"])
    body = shot(scene, BULLETS[bullet], sim.Ccd(True, core_scale=scale))
    assert body.position.x == pytest.approx(-0.01 - 0.05 * scale, abs=0.002)
    scene.step(DT, 10)
    assert body.position.x < -0.055


@pytest.mark.parametrize("wall", WALLS)
@pytest.mark.parametrize("tilt", [0.3, 0.8, 1.3])
def test_a_tilted_capsule_does_not_pivot_through_a_wall(wall, tilt):
    for ccd in (ON, OFF):
        scene = weightless()
        scene.add_static(WALLS[wall])
        body = shot(scene, sim.Capsule(0.02, 0.15), ccd, turn_about(Z_AXIS, tilt))
        scene.step(DT, 10)
        assert (body.position.x < 0) == ccd.enabled


def test_ccd_leaves_a_slide_along_the_floor_alone():
    ends = []
    for ccd in (ON, OFF):
        scene = sim.Scene()
        scene.add_static(sim.cook_heightfield(np.zeros((41, 3))))
        body = scene.add_dynamic(
            BULLETS["sphere"], position=(-15, 0.05, 0.3), velocity=(30, 0, 0), options=options(ccd)
        )
        scene.step(DT, 50)
        ends.append(body.position)
    assert ends[0] == ends[1]


@pytest.mark.parametrize("motion", ["static", "dynamic"])
def test_a_spinning_rod_sweeps_through_a_post_only_without_ccd(motion):
    for ccd in (ON, OFF):
        scene = weightless()
        post = sim.Shape(sim.Box((0.02, 0.02, 0.5)), density=1e6)
        scene.add(sim.ActorSpec((post,), motion=motion, position=(0, 0.4, 0)))
        rod = scene.add_dynamic(sim.Box((1, 0.02, 0.02)), spin=(0, 0, 150), options=options(ccd))
        scene.step(DT)
        tip = rod.rotation @ sim.Vec3(1.0, 0.0, 0.0)
        assert (np.arctan2(tip.y, tip.x) < np.pi / 2) == ccd.enabled
        scene.step(DT)
        assert not ccd.enabled or rod.spin.z < 140
