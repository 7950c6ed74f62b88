from itertools import product

import numpy as np
import pytest

import sim
from sim.collision.shape_tests import touch
from sim.geometry.convex import whole
from sim.geometry.solids import solid_of
from sim.jit import Record, kernel
from sim.maths.rotation import IDENTITY, NO_TURN, Transform, turn_about
from sim.maths.vector import Y_AXIS, Z_AXIS, Vec3
from sim.state.bodies import Solid
from sim.state.contacts import Touches
from sim.state.library import Library
from tests.benchmarks.rulers import core_and_radius, gaps_between, unrotate
from tests.helpers import UNIT_BOX, random_direction, random_geometry, random_rotation

REACH = 0.05


class Trial(Record):
    a: Solid
    b: Solid
    pose_a: Transform
    pose_b: Transform
    out: Touches
    library: Library


@kernel
def run_trial(trial: Trial) -> float:
    return touch(
        whole(trial.library, trial.a, trial.pose_a),
        whole(trial.library, trial.b, trial.pose_b),
        REACH,
        trial.out,
    )


def as_hull(geometry):
    """A box as a hull takes the general way, and must give the same answers."""
    if not isinstance(geometry, sim.Box):
        return geometry
    return sim.cook_convex_hull(np.array(list(product((-1, 1), repeat=3))) * geometry.half_extents)


def touches(a, pose_a, b, pose_b):
    trial = Trial()
    trial.a, trial.pose_a, trial.b, trial.pose_b = (
        solid_of(a, trial.library),
        pose_a,
        solid_of(b, trial.library),
        pose_b,
    )
    return run_trial(trial), trial.out.normal, [trial.out.points[i] for i in range(trial.out.count)]


def true_gap(a, pose_a, b, pose_b):
    specs = [sim.ActorSpec((sim.Shape(it),)) for it in (a, b)]
    state = np.array([[*pose.position, *pose.rotation] for pose in (pose_a, pose_b)])
    return gaps_between(specs, state, np.array([0]), np.array([1]))[0]


def distance_from(geometry, pose, point):
    half, radius = core_and_radius(geometry)
    outside = abs(unrotate(pose.rotation, np.subtract(point, pose.position))) - half
    return np.linalg.norm(np.maximum(outside, 0)) + min(outside.max(), 0) - radius


@pytest.mark.parametrize("seed", range(150))
@pytest.mark.parametrize("form", [lambda it: it, as_hull], ids=["simple", "hull"])
def test_shapes_that_overlap_a_little_agree_with_brute_force(seed, form):
    rng = np.random.default_rng(seed)
    a, b = random_geometry(rng), random_geometry(rng)
    pose_a, rotation = (
        Transform(random_direction(rng) * 5.0, random_rotation(rng)),
        random_rotation(rng),
    )
    if seed % 3 == 0:  # Nearly aligned, as things lie in a stack.
        rotation = turn_about(random_direction(rng), 0.02) * pose_a.rotation
    direction, inner, outer = random_direction(rng), 0.0, 3.0
    for _ in range(12):
        middle = (inner + outer) / 2
        pose_b = Transform(pose_a.position + direction * middle, rotation)
        inner, outer = (
            (middle, outer) if touches(a, pose_a, b, pose_b)[0] < -0.02 else (inner, middle)
        )

    gap, normal, points = touches(form(a), pose_a, form(b), pose_b)
    assert gap == pytest.approx(true_gap(a, pose_a, b, pose_b), abs=0.004)
    assert 1 <= len(points) <= 4
    assert min(point.separation for point in points) == pytest.approx(gap, abs=0.015)
    for point in points:
        assert distance_from(a, pose_a, point.position) < REACH
        assert distance_from(b, pose_b, point.position) < REACH
    parted = Transform(pose_b.position + normal * (0.005 - gap), rotation)
    assert true_gap(a, pose_a, b, parted) > 0


def above(height, rotation=NO_TURN, x=0.0):
    return Transform(Vec3(x, height, 0.0), rotation)


LYING = turn_about(Z_AXIS, np.pi / 2)


@pytest.mark.parametrize(
    ("lower", "upper", "pose", "count"),
    [
        (sim.Plane(), UNIT_BOX, above(0.49), 4),
        (sim.Plane(), sim.Sphere(0.5), above(0.49), 1),
        (sim.Plane(), sim.Capsule(0.5, 1.0), above(0.49, LYING), 2),
        (sim.Plane(), sim.Cylinder(0.5, 1.0), above(0.49, LYING), 2),
        (sim.Plane(), sim.Custom("cone", (1.0, 0.5)), above(0.49), 4),
        (UNIT_BOX, sim.Cylinder(0.3, 0.5), above(0.99), 4),
        (UNIT_BOX, sim.Cylinder(0.5, 1.0), above(0.99, LYING), 2),
        (as_hull(UNIT_BOX), as_hull(UNIT_BOX), above(0.99, x=0.3), 4),
        (UNIT_BOX, UNIT_BOX, above(0.99), 4),
        (UNIT_BOX, UNIT_BOX, above(0.99, turn_about(Y_AXIS, np.pi / 4)), 4),
        (UNIT_BOX, sim.Capsule(0.5, 1.0), above(0.99, LYING, x=0.8), 2),
    ],
)
def test_resting_shapes_get_enough_points_whichever_comes_first(lower, upper, pose, count):
    for arguments, up in (
        ((lower, IDENTITY, upper, pose), 1),
        ((upper, pose, lower, IDENTITY), -1),
    ):
        _, normal, points = touches(*arguments)
        assert normal == pytest.approx((0, up, 0), abs=1e-9)
        assert [point.separation for point in points] == pytest.approx([-0.01] * count)


@pytest.mark.parametrize(
    "a",
    [UNIT_BOX, sim.Sphere(0.5), sim.Capsule(0.3, 0.4), sim.Cylinder(0.4, 0.5), as_hull(UNIT_BOX)],
)
@pytest.mark.parametrize(
    "b",
    [UNIT_BOX, sim.Sphere(0.5), sim.Capsule(0.3, 0.4), sim.Cylinder(0.4, 0.5), as_hull(UNIT_BOX)],
)
def test_shapes_in_the_very_same_place_still_get_a_way_out(a, b):
    gap, normal, points = touches(a, IDENTITY, b, IDENTITY)
    assert gap < -0.5
    assert np.linalg.norm(normal) == pytest.approx(1)
    assert points


def test_a_steep_capsule_whose_tip_is_just_beyond_an_edge_is_held():
    scene = sim.Scene()
    scene.add_static(sim.Box((1, 1, 1)), position=(-1, -1, 0))
    lean = sim.turn_about((0, 0, 1), 0.02)
    tip = sim.Vec3(0.008, 0.3, 0)
    capsule = scene.add_dynamic(
        sim.Capsule(0.3, 0.5), position=tip + lean @ sim.Vec3(0, 0.5, 0), rotation=lean
    )
    scene.step(1 / 60, 4)
    assert capsule.velocity.y > -0.05
