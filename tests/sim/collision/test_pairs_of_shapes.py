from itertools import product

import numpy as np
import pytest

import sim
from sim.maths.rotation import NO_TURN, turn_about
from sim.maths.vector import X_AXIS, Z_AXIS, length
from tests.helpers import DT, FREE, G, random_rotation

CORNERS = np.array(list(product((-1.0, 1.0), repeat=3)))
LYING, UPSIDE_DOWN = turn_about(Z_AXIS, np.pi / 2), turn_about(X_AXIS, np.pi)
SQUARE = [(-3, 0, -3), (-3, 0, 3), (3, 0, 3), (3, 0, -3)], [(0, 1, 2), (0, 2, 3)]
WEDGE = [(x, -0.2, z) for x in (-0.3, 0.3) for z in (-0.3, 0.3)] + [(0, 0.1, -0.2), (0, 0.1, 0.2)]
TABLE = [
    sim.Shape(sim.Box((0.3, 0.05, 0.3))),
    sim.Shape(sim.Sphere(0.1), position=(-0.2, -0.1, -0.2)),
    sim.Shape(sim.Cylinder(0.05, 0.1), position=(0.2, -0.1, -0.2)),
    sim.Shape(sim.Capsule(0.05, 0.05), position=(0.0, -0.1, 0.2)),
]

# The shapes of each reach 0.2 m below its origin.
UPPER = {
    "sphere": [sim.Shape(sim.Sphere(0.2))],
    "capsule": [sim.Shape(sim.Capsule(0.2, 0.3), rotation=LYING)],
    "box": [sim.Shape(sim.Box((0.3, 0.2, 0.25)))],
    "cylinder": [sim.Shape(sim.Cylinder(0.3, 0.2))],
    "lying cylinder": [sim.Shape(sim.Cylinder(0.2, 0.3), rotation=LYING)],
    "hull": [sim.Shape(sim.cook_convex_hull(WEDGE))],
    "cone": [sim.Shape(sim.Custom("cone", (0.3, 0.2)))],
    "compound": TABLE,
}
# The top of each is at y = 0.
FLAT = {
    "plane": [sim.Shape(sim.Plane())],
    "box": [sim.Shape(sim.Box((3, 0.5, 3)), position=(0, -0.5, 0))],
    "cylinder": [sim.Shape(sim.Cylinder(3, 0.5), position=(0, -0.5, 0))],
    "hull": [sim.Shape(sim.cook_convex_hull(CORNERS * (3, 0.5, 3)), position=(0, -0.5, 0))],
    "cone": [sim.Shape(sim.Custom("cone", (3, 0.5)), position=(0, -0.5, 0), rotation=UPSIDE_DOWN)],
    "compound": [sim.Shape(sim.Box((1.5, 0.5, 3)), position=(x, -0.5, 0)) for x in (-1.5, 1.5)],
    "mesh": [sim.Shape(sim.cook_triangle_mesh(*SQUARE))],
    "mesh from behind": [sim.Shape(sim.cook_triangle_mesh(*SQUARE), rotation=UPSIDE_DOWN)],
    "heightfield": [
        sim.Shape(sim.cook_heightfield(np.ones((25, 25)), (0.25, 0.25)), position=(0, -1, 0))
    ],
}
ROUND = {
    "sphere": [sim.Shape(sim.Sphere(2), position=(0, -2, 0))],
    "capsule": [sim.Shape(sim.Capsule(2, 1), position=(0, -2, 0), rotation=LYING)],
    "lying cylinder": [sim.Shape(sim.Cylinder(2, 1), position=(0, -2, 0), rotation=LYING)],
}


def drop(upper, lower, position=(0.03, 0.5, 0.02), rotation=NO_TURN, steps=120, **spec):
    scene = sim.Scene()
    scene.add_static(*lower)
    body = scene.add_dynamic(*upper, position=position, rotation=rotation, **spec)
    scene.step(DT, steps)
    return body


def lowest_point(body):
    """Return its height, by the closed form of each kind's furthest point downwards."""
    heights = []
    for shape in body.spec.shapes:
        rotation = body.rotation * sim.Quat(*shape.rotation)
        up = np.array([(rotation @ sim.Vec3(*axis)).y for axis in np.eye(3).tolist()])
        along, across = up[1], np.hypot(up[0], up[2])
        match shape.geometry:
            case sim.Sphere(radius):
                depth = radius
            case sim.Capsule(radius, half):
                depth = radius + half * abs(along)
            case sim.Cylinder(radius, half):
                depth = radius * across + half * abs(along)
            case sim.Box(half):
                depth = abs(up) @ half
            case sim.ConvexHull(points):
                depth = -(np.frombuffer(points).reshape(-1, 3) @ up).min()
            case sim.Custom(_, (radius, half)):
                depth = max(-half * along, radius * across + half * along)
        heights.append((body.position + body.rotation @ sim.Vec3(*shape.position)).y - depth)
    return min(heights)


@pytest.mark.parametrize("lower", FLAT)
@pytest.mark.parametrize("upper", UPPER)
def test_each_kind_rests_where_it_lands_on_each_flat_top(upper, lower):
    body = drop(UPPER[upper], FLAT[lower])
    assert body.position.y == pytest.approx(0.2, abs=0.002)
    assert (body.position.x, body.position.z) == pytest.approx((0.03, 0.02), abs=0.006)
    assert not body.awake


@pytest.mark.parametrize("lower", ROUND)
@pytest.mark.parametrize("upper", [name for name in UPPER if name != "compound"])
def test_each_kind_balances_on_each_round_top(upper, lower):
    body = drop(UPPER[upper], ROUND[lower], (0, 0.3, 0), steps=40)
    assert body.position == pytest.approx((0, 0.2, 0), abs=0.002)


@pytest.mark.parametrize("lower", FLAT)
@pytest.mark.parametrize("upper", UPPER)
def test_each_kind_tumbles_to_rest_on_each_flat_top(upper, lower):
    rng = np.random.default_rng(1)
    damped = sim.BodyOptions(angular_damping=3.0)
    for _ in range(3):
        body = drop(
            UPPER[upper], FLAT[lower], (0, 0.8, 0), random_rotation(rng), 480, options=damped
        )
        assert lowest_point(body) == pytest.approx(0, abs=0.002)
        assert not body.awake


@pytest.mark.parametrize("lower", ["box", "cylinder", "hull", "cone"])
@pytest.mark.parametrize("upper", UPPER)
def test_each_kind_rests_on_a_dynamic_body(upper, lower):
    slab = {
        "box": sim.Shape(sim.Box((0.6, 0.1, 0.6))),
        "cylinder": sim.Shape(sim.Cylinder(0.6, 0.1)),
        "hull": sim.Shape(sim.cook_convex_hull(CORNERS * (0.6, 0.1, 0.6))),
        "cone": sim.Shape(sim.Custom("cone", (0.6, 0.1)), rotation=UPSIDE_DOWN),
    }
    scene = sim.Scene()
    scene.add_static(sim.Plane())
    steady = {"mass": 200, "inertia": (1e9, 1e9, 1e9)} if lower == "cone" else {}
    scene.add_dynamic(slab[lower], position=(0, 0.1, 0), **steady)
    body = scene.add_dynamic(*UPPER[upper], position=(0, 0.5, 0))
    scene.step(DT, 120)
    assert body.position == pytest.approx((0, 0.4, 0), abs=0.005)


@pytest.mark.parametrize("upper", [name for name in UPPER if name != "compound"])
@pytest.mark.parametrize("spacing", [0.05, 0.25])
def test_what_has_sunk_into_a_fine_mesh_comes_back_up(upper, spacing):
    floor, tilt = (
        sim.cook_heightfield(np.zeros((81, 81)), (spacing, spacing)),
        turn_about(Z_AXIS, 0.2),
    )
    body = drop(UPPER[upper], [floor], (0.03, 0.12, 0.02), tilt)
    assert lowest_point(body) == pytest.approx(0, abs=0.002)


@pytest.mark.parametrize("upper", ["box", "cylinder", "hull", "cone"])
def test_what_overhangs_the_top_of_a_mesh_is_not_pushed_off_by_its_wall(upper):
    x, y = [-1.0, 0.0, 0.0, 0.0], [0.0, 0.0, -0.05, -1.0]
    vertices = [(x[i], y[i], z) for i in range(4) for z in (-1.0, 0.0, 1.0)]
    cells = [3 * i + k for i in range(3) for k in range(2)]
    triangles = [it for a in cells for it in ((a, a + 1, a + 3), (a + 3, a + 1, a + 4))]
    body = drop(UPPER[upper], [sim.cook_triangle_mesh(vertices, triangles)], (-0.1, 0.3, 0.02))
    assert body.position == pytest.approx((-0.1, 0.2, 0.02), abs=0.005)


@pytest.mark.parametrize("upper", UPPER)
def test_nothing_that_is_thrown_at_rough_terrain_falls_through(upper):
    rng, across = np.random.default_rng(2), np.linspace(-5, 5, 41)
    bowl = 0.1 * (across[:, None] ** 2 + across**2) + rng.uniform(-0.08, 0.08, (41, 41))
    terrain = sim.cook_heightfield(bowl, (0.25, 0.25))
    for _ in range(8):
        throw = {"velocity": (1, -6, 0), "spin": tuple(rng.normal(size=3) * 5)}
        body = drop(UPPER[upper], [terrain], (0, 1.5, 0), random_rotation(rng), 180, **throw)
        assert 0 < body.position.y < 1


def test_a_ball_rests_on_both_sides_of_a_valley():
    valley = sim.cook_heightfield(np.abs(np.arange(-3, 4))[:, None] * np.ones(7))
    ball = drop(UPPER["sphere"], [valley], (0.3, 1, 0.4), steps=400)
    assert ball.position[:2] == pytest.approx((0, 0.2 * np.sqrt(2)), abs=0.002)


@pytest.mark.parametrize("upper", ["box", "cylinder", "hull", "cone"])
def test_a_ridge_and_a_peak_of_a_mesh_bear_a_flat_side(upper):
    peak, ridge = np.full((3, 3), -1.0), np.full((3, 3), -1.0)
    peak[1, 1] = ridge[1] = 0
    for heights in (peak, ridge):
        body = drop(UPPER[upper], [sim.cook_heightfield(heights)], (0, 0.25, 0), steps=20)
        assert body.position == pytest.approx((0, 0.2, 0), abs=0.002)


def rubbing(friction):
    return sim.Material(friction, friction, friction_combine="minimum")


LANES = [rubbing(0.2), rubbing(0.8)]


@pytest.mark.parametrize(
    "floor",
    [
        sim.cook_heightfield(np.zeros((2, 3)), (20, 4), LANES, [0, 1]),
        sim.cook_triangle_mesh(
            [(x, 0, z) for x in (-10, 10) for z in (-4, 0, 4)],
            [(0, 0, 1), (0, 1, 3), (3, 1, 4), (1, 2, 4), (4, 2, 5)],  # The first is dropped.
            LANES,
            [1, 0, 0, 1, 1],
        ),
    ],
    ids=["heightfield", "mesh"],
)
@pytest.mark.parametrize(("z", "friction"), [(-2, 0.2), (2, 0.8)])
def test_a_box_slides_as_far_as_the_face_under_it_allows(floor, z, friction):
    box = [sim.Shape(sim.Box((0.4, 0.1, 0.4)), material=rubbing(1.0))]
    body = drop(box, [floor], (-2, 0.1, z), steps=200, velocity=(4, 0, 0))
    assert body.position.x + 2 == pytest.approx(4**2 / (2 * friction * G), rel=0.02)


@pytest.mark.parametrize("lower", ["plane", "box", "hull", "mesh", "heightfield"])
@pytest.mark.parametrize("upper", ["sphere", "box", "cylinder", "hull"])
@pytest.mark.parametrize(("above", "below"), [(0.03, 0.02), (-0.02, 0.0), (0.01, -0.01)])
def test_shapes_rest_the_sum_of_their_rest_offsets_apart(upper, lower, above, below):
    def offset(shape, rest):
        return sim.Shape(
            shape.geometry, position=shape.position, contact_offset=0.04, rest_offset=rest
        )

    body = drop([offset(UPPER[upper][0], above)], [offset(FLAT[lower][0], below)])
    assert body.position.y == pytest.approx(0.2 + above + below, abs=0.002)


@pytest.mark.parametrize("lower", ["plane", "box", "hull", "mesh"])
@pytest.mark.parametrize(("gap", "begins"), [(0.14, True), (0.16, False)])
def test_contact_begins_within_the_sum_of_the_contact_offsets(lower, gap, begins):
    scene, (floor,) = sim.Scene(sim.Settings(gravity=(0, 0, 0))), FLAT[lower]
    scene.add_static(sim.Shape(floor.geometry, position=floor.position, contact_offset=0.1))
    ball = sim.Shape(sim.Sphere(0.2), contact_offset=0.05)
    body = scene.add_dynamic(ball, position=(0, 0.2 + gap, 0), options=FREE)
    scene.step(DT)
    with scene._gate as core:
        assert len(core.world.touching) == begins
    assert length(body.velocity) == 0


@sim.kernel
def ellipsoid(support: sim.Support) -> None:
    a, b, c = support.parameters[0], support.parameters[1], support.parameters[2]
    x, y, z = support.direction
    scale = 1.0 / length(sim.Vec3(a * x, b * y, c * z))
    support.point = sim.Vec3(a * a * x, b * b * y, c * c * z) * scale


@pytest.mark.parametrize("lower", ["plane", "box", "heightfield"])
def test_a_users_ellipsoid_has_its_mass_and_settles_on_its_shortest_axis(lower):
    sim.register("test ellipsoid", ellipsoid)
    body = drop(
        [sim.Custom("test ellipsoid", (0.4, 0.15, 0.3))],
        FLAT[lower],
        rotation=turn_about(Z_AXIS, 0.7),
        steps=600,
        options=sim.BodyOptions(angular_damping=2.0, sleep_threshold=1e-5),
    )
    assert body.mass == pytest.approx(1000 * 4 / 3 * np.pi * 0.4 * 0.15 * 0.3, rel=0.02)
    assert body.position.y == pytest.approx(0.15, abs=0.002)
