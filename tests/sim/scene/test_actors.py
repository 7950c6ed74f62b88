import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sim
from sim.maths.rotation import axes_of, turn_about
from sim.maths.vector import Y_AXIS, Z_AXIS
from tests.helpers import DT, FREE, UNIT_BOX, G, random_rotation, scene_with_ground, weightless

both_solvers = pytest.mark.parametrize("solver", ["tgs", "pgs"])
few_examples = settings(max_examples=25)
vectors = st.tuples(*[st.floats(-5, 5)] * 3).map(np.array)
rotations = st.integers(0, 999).map(lambda seed: random_rotation(np.random.default_rng(seed)))

ORIGIN, PLATFORM = (0, 0, 0), sim.Box((3, 0.5, 3))
INERTIA, CENTRE = np.array([2.0, 3.0, 4.0]), np.array([0.1, -0.2, 0.3])
TUMBLING = sim.BodyOptions(angular_damping=0, sleep_threshold=0, gyroscopic=True)


def add_lump(scene, options=FREE, **spec):
    """Add 5 kg with no shape, whose centre of mass is away from its origin."""
    return scene.add_dynamic(
        mass=5, inertia=INERTIA, centre_of_mass=CENTRE, options=options, **spec
    )


def matrix_of(rotation):
    return np.array(axes_of(rotation)).T


def tensor_of(lump):
    axes = matrix_of(lump.rotation)
    return axes @ np.diag(INERTIA) @ axes.T


def sleeping_stack(support="static"):
    scene = sim.Scene()
    floor = scene.add(sim.ActorSpec((sim.Shape(PLATFORM),), motion=support, position=(0, -0.5, 0)))
    boxes = [scene.add_dynamic(UNIT_BOX, position=(0, k + 0.5, 0)) for k in range(2)]
    scene.step(DT, 90)
    assert not scene.read_actors()["awake"].any()
    return scene, floor, *boxes


# Kinematic actors


def test_a_target_gives_a_velocity_for_one_step():
    scene, turn = sim.Scene(), turn_about(Y_AXIS, 0.1)
    lift = scene.add_kinematic(UNIT_BOX)
    lift.move_to((1, 2, 3), turn)
    assert lift.position == ORIGIN
    scene.step(0.1)
    assert [*lift.position, *lift.rotation] == pytest.approx([1, 2, 3, *turn])
    assert [*lift.velocity, *lift.spin] == pytest.approx([10, 20, 30, 0, 1, 0])
    scene.step(0.1)
    assert (lift.position, lift.velocity, lift.spin) == ((1, 2, 3), ORIGIN, ORIGIN)


@pytest.mark.parametrize("mode", ["variable", "fixed"])
def test_a_target_is_shared_evenly_among_substeps(mode):
    scene = sim.Scene(sim.Settings(gravity=ORIGIN, timing=sim.Timing(mode, substep=0.01)))
    ram, box = scene.add_kinematic(UNIT_BOX), scene.add_dynamic(UNIT_BOX, position=(1, 0, 0))
    ram.move_to((0.08, 0, 0))
    scene.step(0.04)
    assert (ram.position.x, ram.velocity.x) == pytest.approx((0.08, 2))
    assert box.velocity.x == pytest.approx(2, rel=0.05)


@both_solvers
def test_a_kinematic_actor_pushes_any_weight_and_is_not_pushed(solver):
    scene = scene_with_ground(solver)
    ram = scene.add_kinematic(UNIT_BOX, position=(0, 0.5, 0))
    box = scene.add_dynamic(UNIT_BOX, position=(1.5, 0.5, 0), mass=1e6)
    scene.step(DT, 60)
    assert not box.awake
    for k in range(1, 121):
        ram.move_to((k * DT, 0.5, 0))
        scene.step(DT)
    assert ram.position == pytest.approx((2, 0.5, 0))
    assert box.position == pytest.approx((3, 0.5, 0), abs=0.01)


@both_solvers
def test_a_platform_carries_a_sleeping_box_up_along_and_around(solver):
    scene = sim.Scene(sim.Settings(solver=sim.Solver(solver)))
    platform, box = scene.add_kinematic(PLATFORM), scene.add_dynamic(UNIT_BOX, position=(1, 1, 0))
    scene.step(DT, 60)
    assert not box.awake
    for k in range(1, 181):
        share = (1 - math.cos(math.pi * k / 180)) / 2
        platform.move_to((2 * share, share, 0), turn_about(Y_AXIS, share * math.pi / 2))
        scene.step(DT)
    assert box.position == pytest.approx((2, 2, -1), abs=0.02)
    assert box.rotation == pytest.approx(platform.rotation, abs=0.01)
    scene.step(DT, 60)
    assert not scene.read_actors()["awake"].any()


def test_a_box_follows_a_platform_that_sinks_slowly():
    scene, floor, _, top = sleeping_stack("kinematic")
    for k in range(1, 301):
        floor.move_to((0, -0.5 - 0.01 * k * DT, 0))
        scene.step(DT)
        assert top.position.y == pytest.approx(floor.position.y + 2, abs=0.005)


def test_setting_a_pose_cancels_a_target():
    scene = sim.Scene()
    lift = scene.add_kinematic(UNIT_BOX)
    lift.move_to((1, 0, 0))
    lift.set_pose((0, 5, 0))
    scene.step(DT)
    assert (lift.position, lift.velocity) == ((0, 5, 0), ORIGIN)


# Switching


@pytest.mark.parametrize("motion", ["static", "kinematic"])
def test_a_falling_actor_freezes_bears_a_load_and_falls_again(motion):
    scene = sim.Scene()
    slab = scene.add_dynamic(sim.Shape(PLATFORM, position=(0, -0.5, 0)), mass=7)
    scene.step(DT, 30)
    slab.change("motion", motion)
    held = slab.position
    box = scene.add_dynamic(UNIT_BOX, position=held + Y_AXIS)
    scene.step(DT, 90)
    assert (slab.position, slab.velocity, slab.mass) == (held, ORIGIN, math.inf)
    assert slab.momentum == slab.angular_momentum == ORIGIN
    assert box.position.y == pytest.approx(held.y + 0.5, abs=0.003)
    slab.change("motion", "dynamic")
    scene.step(DT, 30)
    assert (slab.mass, slab.velocity.y, box.velocity.y) == pytest.approx(
        (7, -G / 2, -G / 2), rel=0.01
    )


def test_a_kinematic_actor_that_is_let_go_keeps_its_motion():
    scene = weightless()
    club = scene.add_kinematic(sim.Shape(UNIT_BOX, position=(2, 0, 0)))
    club.move_to((0, 0, 0.03), turn_about(Z_AXIS, 0.01))
    scene.step(0.01)
    club.change("motion", "dynamic")
    assert club.velocity == pytest.approx((-2 * math.sin(0.01), 2 * math.cos(0.01), 3))
    assert club.spin == pytest.approx(Z_AXIS)


def test_what_a_kind_of_actor_cannot_do_is_refused():
    scene = sim.Scene()
    ground, lift, lump = scene.add_static(sim.Plane()), scene.add_kinematic(), add_lump(scene)
    before = scene.state_hash()
    for use in (
        lambda: ground.change("motion", "dynamic"),
        lambda: lift.change("motion", "dynamic"),
        lambda: ground.move_to(ORIGIN),
        lambda: lump.move_to(ORIGIN),
        lambda: lift.apply_force(Y_AXIS),
        lambda: lift.set_momentum(Y_AXIS),
        lambda: ground.set_velocity(Y_AXIS),
        scene.add_dynamic,
    ):
        with pytest.raises(sim.ParameterError):
            use()
    assert scene.state_hash() == before


def test_an_actor_with_no_shape_falls_through_the_ground():
    scene = scene_with_ground()
    lump = add_lump(scene, position=(0, 1, 0))
    scene.step(DT, 60)
    assert lump.position == pytest.approx((0, 1 - G / 2, 0), abs=0.03)


# Forces and momentum


@few_examples
@given(rotations, vectors, vectors, vectors, st.booleans())
def test_a_blow_adds_its_impulse_and_its_moment(rotation, place, impulse, point, local):
    lump, axes = add_lump(weightless(), position=place, rotation=rotation), matrix_of(rotation)
    lump.apply_impulse(impulse, point, local)
    if local:
        impulse, point = axes @ impulse, place + axes @ point
    moment = np.cross(point - place - axes @ CENTRE, impulse)
    assert [*lump.momentum, *lump.angular_momentum] == pytest.approx([*impulse, *moment], abs=1e-9)
    assert tensor_of(lump) @ lump.spin == pytest.approx(moment, abs=1e-9)


@both_solvers
@few_examples
@given(rotations, vectors, vectors, vectors, st.booleans())
def test_forces_and_torques_add_up_and_last_one_step(solver, rotation, force, point, torque, local):
    scene = weightless(solver)
    pushed, struck = (add_lump(scene, rotation=rotation) for _ in range(2))
    pushed.apply_force(force, point, local)
    pushed.apply_force(force)
    pushed.apply_torque(torque, local)
    struck.apply_impulse(force * DT, point, local)
    struck.apply_impulse(force * DT)
    struck.apply_angular_impulse(torque * DT, local)
    scene.step(DT, 3)
    assert [*pushed.velocity, *pushed.spin] == pytest.approx(
        [*struck.velocity, *struck.spin], abs=1e-5
    )


@pytest.mark.parametrize("mode", ["variable", "fixed"])
def test_a_force_acts_through_every_substep(mode):
    scene = sim.Scene(sim.Settings(gravity=ORIGIN, timing=sim.Timing(mode, substep=0.01)))
    lump = add_lump(scene)
    lump.apply_force((10, 0, 0))
    scene.step(0.04, 2)
    assert lump.momentum == pytest.approx((0.4, 0, 0))


@few_examples
@given(rotations, vectors, vectors)
def test_momentum_can_be_set(rotation, linear, angular):
    lump = add_lump(weightless(), rotation=rotation)
    lump.set_momentum(ORIGIN, angular)
    lump.set_momentum(linear)
    assert lump.velocity == pytest.approx(linear / 5)
    assert tensor_of(lump) @ lump.spin == pytest.approx(angular, abs=1e-9)


@few_examples
@given(rotations, vectors, vectors)
def test_a_thrown_body_keeps_its_energy_and_its_angular_momentum(rotation, velocity, spin):
    scene = sim.Scene()
    lump = add_lump(scene, TUMBLING, rotation=rotation, velocity=velocity, spin=spin)

    def totals():
        centre, turning = (
            matrix_of(lump.rotation) @ CENTRE + lump.position,
            tensor_of(lump) @ lump.spin,
        )
        flight = 5 * (G * centre[1] + np.square(lump.velocity).sum() / 2)
        return flight, turning @ lump.spin / 2, turning

    before = totals()
    scene.step(DT, 60)
    after = totals()
    assert after[0] == pytest.approx(before[0] - 5 * G * G * DT / 8, abs=0.01)  # Euler's own loss.
    assert after[1] == pytest.approx(before[1], rel=1e-3, abs=1e-9)
    assert after[2] == pytest.approx(before[2], abs=0.005 * np.linalg.norm(before[2]) + 1e-9)


@pytest.mark.parametrize(("axis", "flips"), [(0, False), (1, True), (2, False)])
def test_only_a_spin_about_the_middle_axis_flips(axis, flips):
    scene, along = weightless(), sim.Vec3(*np.eye(3)[axis])
    lump, heights = add_lump(scene, TUMBLING, spin=np.array(along) * 6 + 0.02), []
    for _ in range(100):
        scene.step(DT, 4)
        heights.append((lump.rotation @ along)[axis])
    assert min(heights) == pytest.approx(-1 if flips else 1, abs=0.01)


def test_without_gyroscopic_torque_the_spin_is_constant():
    scene = weightless()
    lump = add_lump(scene, spin=(1, 2, 3))
    scene.step(DT, 60)
    assert lump.spin == pytest.approx((1, 2, 3))


# Damping, caps and gravity


def test_damping_is_an_exponential_decay():
    scene, options = weightless(), sim.BodyOptions(linear_damping=0.5, angular_damping=1)
    lump = add_lump(scene, options, velocity=(4, 0, 0), spin=(0, 4, 0))
    scene.step(DT, 60)
    assert (lump.velocity.x, lump.spin.y) == pytest.approx(4 * np.exp([-0.5, -1]), rel=0.01)


def test_speeds_are_capped_in_their_own_direction():
    scene, options = weightless(), sim.BodyOptions(max_linear_speed=5, max_angular_speed=1)
    ball = scene.add_dynamic(sim.Sphere(1), velocity=(30, 40, 0), spin=(0, 6, 8), options=options)
    scene.step(DT)
    assert [*ball.velocity, *ball.spin] == pytest.approx([3, 4, 0, 0, 0.6, 0.8], rel=1e-3)
    assert ball.position == pytest.approx(ball.velocity * DT)


@both_solvers
def test_a_force_cannot_carry_a_body_faster_than_its_cap(solver):
    scene, options = weightless(solver), sim.BodyOptions(max_linear_speed=2, max_angular_speed=1)
    ball = scene.add_dynamic(sim.Sphere(1), mass=1, options=options)
    ball.apply_force((1e4, 0, 0))
    ball.apply_torque((0, 0, 1e3))
    scene.step(DT)
    assert (ball.velocity.x, ball.spin.z) == pytest.approx((2, 1))
    assert ball.position.x <= 2 * DT * 1.001
    assert 2 * math.asin(ball.rotation.z) <= DT * 1.001


@pytest.mark.parametrize("scale", [0, 0.5, -2])
def test_a_body_scales_the_gravity_of_its_scene(scale):
    scene = sim.Scene(sim.Settings(gravity=(1, 2, 3)))
    lump = add_lump(scene, gravity_scale=scale)
    scene.step(DT, 60)
    assert lump.velocity == pytest.approx(np.array([1, 2, 3]) * scale, rel=1e-5)


# Waking


@pytest.mark.parametrize("support", ["static", "kinematic"])
@pytest.mark.parametrize(
    "edit",
    [
        lambda scene, floor, low: floor.remove(),
        lambda scene, floor, low: floor.set_pose((0, -9, 0)),
        lambda scene, floor, low: floor.change("shapes", ()),
        lambda scene, floor, low: low.remove(),
        lambda scene, floor, low: low.set_pose((2, 0.5, 2)),
        lambda scene, floor, low: low.change("gravity_scale", -5),
        lambda scene, floor, low: low.set_velocity((0, 10, 0)),
        lambda scene, floor, low: low.apply_impulse((0, 1e4, 0)),
        lambda scene, floor, low: scene.configure("gravity", (0, G, 0)),
    ],
)
def test_an_edit_wakes_what_it_affects(support, edit):
    scene, floor, low, top = sleeping_stack(support)
    edit(scene, floor, low)
    scene.step(DT, 20)
    assert abs(top.position.y - 1.5) > 0.4


def test_an_edit_wakes_what_it_lands_on_and_nothing_else():
    scene, _, _, top = sleeping_stack()
    post = scene.add_static(UNIT_BOX, position=(20, 0, 0))
    post.set_pose((30, 0, 0))
    scene.step(DT)
    assert not top.awake
    post.set_pose((0.8, 1.6, 0))
    scene.step(DT, 30)
    assert top.position.x < -0.15


# Refusals


def test_the_handle_of_a_removed_actor_raises_even_once_its_row_is_reused():
    scene = sim.Scene()
    gone = add_lump(scene)
    gone.remove()
    assert add_lump(scene) != gone
    for name in ("spec", "position", "velocity", "mass", "angular_momentum", "awake"):
        with pytest.raises(sim.UnknownIdError):
            getattr(gone, name)
    for use in (gone.set_pose, gone.move_to, gone.apply_force, gone.apply_angular_impulse):
        with pytest.raises(sim.UnknownIdError):
            use(ORIGIN)
    for use in (gone.remove, lambda: gone.change("mass", 1), lambda: scene.actor(gone.id)):
        with pytest.raises(sim.UnknownIdError):
            use()


@pytest.mark.parametrize("bad", [math.nan, math.inf, -math.inf])
def test_numbers_that_are_not_finite_are_refused_and_change_nothing(bad):
    scene, vector = sim.Scene(), (0, bad, 0)
    lump, lift = add_lump(scene), scene.add_kinematic(UNIT_BOX)
    before = scene.state_hash()
    for use in (
        lump.set_pose,
        lump.set_velocity,
        lump.set_momentum,
        lump.apply_force,
        lump.apply_torque,
        lump.apply_impulse,
        lump.apply_angular_impulse,
        lift.move_to,
        lambda it: lump.apply_force(Y_AXIS, it),
        lambda it: lump.set_pose(ORIGIN, (*it, 1)),
        lambda it: lump.change("inertia", it),
        lambda it: lump.change("options.linear_damping", bad),
        lambda it: add_lump(scene, spin=it),
        lambda it: scene.configure("gravity", it),
    ):
        with pytest.raises(sim.ParameterError):
            use(vector)
    assert scene.state_hash() == before
