import math

import numpy as np
import pytest

import sim
from sim.maths.rotation import conjugate, turn_about, turn_between
from sim.maths.vector import X_AXIS, Y_AXIS, Z_AXIS
from sim.scene.ragdoll import limbs_of
from tests.helpers import DT, FREE, UNIT_BOX, G, random_rotation, scene_with_ground, weightless

ORIGIN, UNTURNED = (0, 0, 0), sim.Quat(0.0, 0.0, 0.0, 1.0)
LOOSE = sim.Freedom("free")


@pytest.fixture(params=["tgs", "pgs"])
def solver(request):
    return request.param


@pytest.fixture
def scene(solver):
    return sim.Scene(sim.Settings(solver=sim.Solver(solver)))


@pytest.fixture
def space(solver):
    return weightless(solver)


def add_block(scene, position=ORIGIN, **spec):
    """Add 6 kg with an inertia of 1 kg m² about every axis."""
    return scene.add_dynamic(UNIT_BOX, position=position, mass=6, options=FREE, **spec)


def add_bob(scene, position, **spec):
    """Add 1 kg that is all but a point."""
    return scene.add_dynamic(sim.Sphere(0.05), position=position, mass=1, options=FREE, **spec)


def trace(scene, steps, read, dt=DT):
    return np.array([(scene.step(dt), read())[1] for _ in range(steps)])


def period_of(values, dt=DT):
    rises = np.flatnonzero((values[:-1] < 0) & (values[1:] >= 0))
    return np.diff(rises + values[rises] / (values[rises] - values[rises + 1])).mean() * dt


def widest_gap(scene):
    joints = scene.read_joints()
    return np.linalg.norm(joints["first_anchor"] - joints["second_anchor"], axis=1).max()


def angle_between(a, b):
    return math.atan2(np.linalg.norm(np.cross(a, b)), np.dot(a, b))


# What each kind allows


@pytest.mark.parametrize(
    ("kind", "free"),
    [
        (sim.Fixed(), []),
        (sim.Spherical(), [3, 4, 5]),
        (sim.Revolute(), [3]),
        (sim.Prismatic(), [0]),
        (sim.SixDegree(), []),
        (sim.SixDegree(y=LOOSE, swing_z=LOOSE), [1, 5]),
        (sim.SixDegree(x=LOOSE, z=LOOSE, swing_y=LOOSE), [0, 2, 4]),
        (sim.SixDegree(*[LOOSE] * 6), range(6)),
    ],
)
def test_a_joint_keeps_the_motion_that_it_allows_and_stops_the_rest(space, kind, free):
    frame = random_rotation(np.random.default_rng(1))
    start = np.array([0.3, -0.4, 0.5, 0.6, 0.7, -0.8])
    block = add_block(
        space, velocity=frame @ sim.Vec3(*start[:3]), spin=frame @ sim.Vec3(*start[3:])
    )
    space.add_joint(kind, None, block, ORIGIN, axis=frame @ X_AXIS, normal=frame @ Y_AXIS)
    space.step(DT, 30)
    motion = [*conjugate(frame) @ block.velocity, *conjugate(frame) @ block.spin]
    assert motion == pytest.approx(start * np.isin(range(6), free), abs=1e-3)


def test_a_weld_carries_the_weight_and_the_moment_of_a_cantilever(scene):
    block = add_block(scene, (2, 0, 0))
    weld = scene.add_joint(sim.Fixed(), None, block, ORIGIN)
    scene.step(DT, 60)
    assert block.position == pytest.approx((2, 0, 0), abs=1e-3)
    assert weld.read()["force"] == pytest.approx((0, 6 * G, 0), abs=0.1)
    assert weld.read()["torque"] == pytest.approx((0, 0, 12 * G), abs=0.1)


def test_welded_blocks_move_as_one_body(space):
    left, right = add_block(space, (-1, 0, 0)), add_block(space, (1, 0, 0), velocity=(0, 1, 0))
    space.add_joint(sim.Fixed(), left, right, (0.3, 0.2, 0.1))
    space.step(DT, 60)
    assert left.momentum + right.momentum == pytest.approx((0, 6, 0), abs=1e-5)
    assert [*left.spin, *right.spin] == pytest.approx([0, 0, 6 / 14] * 2, abs=0.005)


@pytest.mark.parametrize("kind", [sim.Revolute(), sim.Spherical()])
def test_a_pendulum_has_the_period_of_its_inertia_about_the_pivot(scene, kind):
    block = add_block(scene, (math.sin(0.1), -math.cos(0.1), 0))
    scene.add_joint(kind, None, block, ORIGIN, axis=Z_AXIS)
    sway = trace(scene, 400, lambda: block.position.x)
    assert period_of(sway) == pytest.approx(math.tau * math.sqrt(7 / (6 * G)), rel=0.003)
    assert 0.095 < sway[-140:].max() < 0.101


def test_a_bob_on_a_rod_is_a_simple_pendulum(scene):
    bob = add_bob(scene, (2 * math.sin(0.1), -2 * math.cos(0.1), 0))
    rod = sim.Distance(sim.Limit(2, 2))
    scene.add_joint(rod, None, bob, ORIGIN, second_anchor=bob.position)
    sway = trace(scene, 500, lambda: bob.position.x)
    assert period_of(sway) == pytest.approx(math.tau * math.sqrt(2 / G), rel=0.003)


def test_a_slider_runs_down_its_rail_as_on_a_smooth_slope(scene):
    rail, block = sim.Vec3(0.8, -0.6, 0.0), add_block(scene)
    scene.add_joint(sim.Prismatic(), None, block, (0, 1, 1), axis=rail)
    scene.step(DT, 60)
    assert block.velocity == pytest.approx(rail * (0.6 * G), abs=0.005)


@pytest.mark.parametrize(("start", "end"), [(-1.5, -2.0), (1.5, 1.0)])
def test_a_distance_is_slack_within_its_range_and_holds_at_each_end(scene, start, end):
    bob = add_bob(scene, (0, start, 0))
    joint = scene.add_joint(
        sim.Distance(sim.Limit(1, 2)), None, bob, ORIGIN, second_anchor=bob.position
    )
    scene.step(DT, 12)
    assert bob.velocity.y == pytest.approx(-G * 0.2)
    assert trace(scene, 60, lambda: bob.position.y).min() == pytest.approx(end, abs=0.002)
    assert joint.read()["force"] == pytest.approx((0, G, 0), abs=0.01)


def test_jointed_actors_collide_only_if_asked(space):
    first, second = add_block(space), add_block(space, (0.5, 0, 0))
    slide = space.add_joint(sim.Prismatic(), first, second, ORIGIN)
    space.step(DT, 10)
    assert slide.read()["slide"] == pytest.approx(0, abs=1e-9)
    slide.change("collide", True)
    space.step(DT, 60)
    assert slide.read()["slide"] > 0.49


@pytest.mark.parametrize("seed", range(3))
def test_a_tumbling_chain_keeps_its_momentum_and_gains_no_energy(space, seed):
    rng = np.random.default_rng(seed)
    blocks = [
        add_block(space, (1.5 * k, 0, 0), velocity=rng.normal(size=3), spin=rng.normal(size=3))
        for k in range(4)
    ]
    kinds = sim.Spherical(sim.Limit(0, 0.4)), sim.Revolute(), sim.Prismatic(sim.Limit(-0.2, 0.2))
    for k, kind in enumerate(kinds):
        space.add_joint(kind, *blocks[k : k + 2], (1.5 * k + 0.75, 0, 0), axis=rng.normal(size=3))

    def totals():
        position, velocity, spin = (
            space.read_actors()[it] for it in ("position", "velocity", "spin")
        )
        turning = (6 * np.cross(position, velocity) + spin).sum(0)
        return (
            6 * velocity.sum(0),
            turning,
            3 * np.square(velocity).sum() + np.square(spin).sum() / 2,
        )

    before = totals()
    space.step(DT, 120)
    after = totals()
    assert after[0] == pytest.approx(before[0], abs=1e-4)
    assert after[1] == pytest.approx(before[1], abs=0.02 * np.linalg.norm(before[1]))
    assert after[2] < before[2]


# Limits


@pytest.mark.parametrize(("spin", "stop"), [(20, 2.5), (-20, -0.5)])
def test_a_fast_hinge_stops_at_its_limit_without_passing_it(space, spin, stop):
    block = add_block(space, spin=(spin, 0, 0))
    hinge = space.add_joint(sim.Revolute(sim.Limit(-0.5, 2.5)), None, block, ORIGIN)
    twists = trace(space, 30, lambda: hinge.read()["twist"])
    assert abs(twists).max() == pytest.approx(abs(stop), abs=0.01)
    assert twists[-1] == pytest.approx(stop, abs=0.01)


def test_a_limit_stops_a_small_weight_on_a_long_arm(scene):
    bob = add_bob(scene, (1, 0, 0))
    hinge = scene.add_joint(sim.Revolute(sim.Limit(-0.5, 0.5)), None, bob, ORIGIN, axis=Z_AXIS)
    assert trace(scene, 90, lambda: hinge.read()["twist"]).min() == pytest.approx(-0.5, abs=0.01)
    assert hinge.read()["force"] == pytest.approx((0, G, 0), abs=0.05)
    assert hinge.read()["torque"] == pytest.approx((0, 0, G * math.cos(0.5)), abs=0.05)


def test_a_ball_joint_stays_within_its_cone_and_its_twist(scene):
    block = add_block(scene, (1, 0, 0), spin=(3, 0, 0), velocity=(0, 0, 2))
    socket = sim.Spherical(sim.Limit(0, 0.6), sim.Limit(-0.2, 0.2))
    joint = scene.add_joint(socket, None, block, ORIGIN)
    angles = trace(
        scene, 120, lambda: (angle_between(block.position, X_AXIS), joint.read()["twist"])
    )
    assert abs(angles).max(0) == pytest.approx((0.6, 0.2), abs=0.02)


@pytest.mark.parametrize("sense", [1, -1])
@pytest.mark.parametrize("index", range(6))
def test_each_of_six_degrees_has_its_own_limit(space, index, sense):
    start, freedoms = np.eye(6)[index] * sense, [sim.Freedom()] * 6
    freedoms[index] = sim.Freedom(limit=sim.Limit(-0.2, 0.4))
    block = add_block(space, velocity=start[:3], spin=start[3:])
    space.add_joint(sim.SixDegree(*freedoms), None, block, ORIGIN, normal=Y_AXIS)
    space.step(DT, 40)
    moved = [*block.position, *turn_between(UNTURNED, block.rotation)]
    assert moved == pytest.approx(start * (0.4 if sense > 0 else 0.2), abs=0.003)


def test_a_soft_limit_gives_by_the_load_over_its_stiffness(scene):
    block, limit = add_block(scene), sim.Limit(-0.5, 0.5, stiffness=600, damping=60)
    scene.add_joint(sim.Prismatic(limit), None, block, ORIGIN, axis=Y_AXIS)
    scene.step(DT, 12)
    assert block.velocity.y == pytest.approx(-G * 0.2)
    scene.step(DT, 180)
    assert block.position.y == pytest.approx(-0.5 - 6 * G / 600, abs=1e-3)


# Drives and springs


def test_a_motor_speeds_up_at_its_greatest_torque_and_then_holds_its_speed(space):
    block, motor = add_block(space), sim.Motor(damping=1e6, speed=10, max_force=5)
    hinge = space.add_joint(sim.Revolute(drive=motor), None, block, ORIGIN)
    space.step(DT, 60)
    assert (block.spin.x, hinge.read()["torque"][0]) == pytest.approx((5, 5))
    space.step(DT, 120)
    assert block.spin.x == pytest.approx(10, rel=1e-4)
    hinge.change("kind.drive.speed", 8)
    space.step(DT, 60)
    assert block.spin.x == pytest.approx(8, rel=1e-4)


def test_a_servo_lifts_a_small_weight_on_a_long_arm_without_overshoot(scene):
    bob, servo = add_bob(scene, (1, 0, 0)), sim.Motor(stiffness=1000, damping=200, target=1)
    hinge = scene.add_joint(sim.Revolute(drive=servo), None, bob, ORIGIN, axis=Z_AXIS)
    twists = trace(scene, 120, lambda: hinge.read()["twist"])
    assert twists[[-1, twists.argmax()]] == pytest.approx(1 - G * math.cos(1) / 1000, abs=1e-3)


def test_a_drive_cannot_force_a_hard_limit(space):
    block = add_block(space)
    ram = sim.Prismatic(sim.Limit(0, 1), sim.Motor(damping=1e4, speed=2, max_force=500))
    space.add_joint(ram, None, block, ORIGIN)
    assert trace(space, 90, lambda: block.position.x).max() == pytest.approx(1, abs=0.005)


@pytest.mark.parametrize("axis", [X_AXIS, Y_AXIS, Z_AXIS])
@pytest.mark.parametrize("swing", [0.0, 0.8])
def test_a_ball_joints_damper_stops_a_spin_about_any_axis(space, swing, axis):
    block = add_block(space)
    space.add_joint(sim.Spherical(drive=sim.Motor(damping=2)), None, block, ORIGIN)
    block.set_pose(ORIGIN, turn_about(Z_AXIS, swing))
    block.set_velocity(ORIGIN, block.rotation @ axis * 0.1)
    space.step(DT, 180)
    assert np.linalg.norm(block.spin) < 0.002


def test_a_spring_has_its_frequency_and_its_decay(space):
    first, second = add_block(space), add_block(space, (2.2, 0, 0))
    spring, dt, reduced_mass = sim.Spring(2, stiffness=120, damping=3), 1 / 600, 3
    space.add_joint(spring, first, second, ORIGIN, second_anchor=second.position)
    stretch = trace(space, 1500, lambda: second.position.x - first.position.x - 2, dt)
    decay = 3 / (2 * reduced_mass)
    period = math.tau / math.sqrt(120 / reduced_mass - decay**2)
    assert period_of(stretch, dt) == pytest.approx(period, rel=0.003)
    assert stretch[300:].max() == pytest.approx(0.2 * math.exp(-decay * period), rel=0.04)


@pytest.mark.parametrize("stiffness", [300, 1e12])
def test_a_spring_sags_by_the_weight_over_its_stiffness(scene, stiffness):
    block = add_block(scene, (0, -1, 0))
    scene.add_joint(sim.Spring(1, stiffness, 80), None, block, ORIGIN, second_anchor=(0, -1, 0))
    scene.step(DT, 180)
    assert block.position.y == pytest.approx(-1 - 6 * G / stiffness, abs=1e-4)


# Breaking and projection


def breaks_in(results):
    return [(it.joint, it.first, it.second) for it in results.events if it.kind == "joint_break"]


@pytest.mark.parametrize("margin", [0.8, 1.25])
@pytest.mark.parametrize(("name", "load"), [("break_force", 6 * G), ("break_torque", 12 * G)])
def test_a_joint_breaks_once_if_its_load_is_too_great(scene, name, load, margin):
    wall, block = scene.add_static(UNIT_BOX), add_block(scene, (2, 0, 0))
    weld = scene.add_joint(sim.Fixed(), wall, block, ORIGIN, **{name: load * margin})
    breaks = breaks_in(scene.step(DT, 60))
    assert breaks == [(weld.id, wall.id, block.id)] * (margin < 1)
    assert weld.broken == (block.position.y < -4) == (margin < 1)


@pytest.mark.parametrize(("impulse", "breaks"), [(8, False), (12, True)])
def test_a_blow_loads_a_joint_with_its_impulse_over_the_step(space, impulse, breaks):
    block = add_block(space)
    weld = space.add_joint(sim.Fixed(), None, block, ORIGIN, break_force=10 / DT)
    block.apply_impulse((0, impulse, 0))
    blows = [it.impulse.y for it in space.step(DT, 10).events if it.kind == "joint_break"]
    assert (weld.broken, blows) == (breaks, pytest.approx([impulse] * breaks, rel=0.01))


def test_a_broken_joint_carries_nothing_until_it_is_mended(scene):
    block = add_block(scene)
    weld = scene.add_joint(sim.Fixed(), None, block, ORIGIN, break_force=100)
    block.apply_force((1e5, 0, 0))
    scene.step(DT, 5)
    assert weld.broken
    assert not weld.read()["force"].any()
    block.set_pose(ORIGIN)
    block.set_velocity(ORIGIN)
    weld.mend()
    assert not breaks_in(scene.step(DT, 30))
    assert block.position == pytest.approx(ORIGIN, abs=1e-3)


def test_the_ends_of_a_broken_joint_collide(scene):
    table, block = scene.add_static(UNIT_BOX), add_block(scene, (0, 1.01, 0))
    weld = scene.add_joint(sim.Fixed(), table, block, ORIGIN, break_force=1)
    scene.step(DT, 60)
    assert weld.broken
    assert block.position.y == pytest.approx(1, abs=0.003)


@pytest.mark.parametrize("anchor_is_first", [True, False])
def test_projection_closes_a_joint_in_one_step_and_leaves_its_freedom(space, anchor_is_first):
    ends = space.add_static(sim.Sphere(0.1)), add_block(space)
    block, projection = ends[1], sim.Projection(0.001, 0.002)
    slide = space.add_joint(
        sim.Prismatic(), *ends[:: 1 if anchor_is_first else -1], ORIGIN, projection=projection
    )
    block.set_pose((0.1, 0.3, -0.2), turn_about(X_AXIS, 0.5))
    space.step(DT)
    assert math.hypot(*block.position[1:]) < 0.0015
    assert np.linalg.norm(turn_between(UNTURNED, block.rotation)) < 0.0025
    assert abs(slide.read()["slide"]) == pytest.approx(0.1, abs=0.02)


def test_projection_holds_a_chain_with_a_heavy_end_together(scene):
    above = None
    for k in range(6):
        link = scene.add_dynamic(sim.Sphere(0.2), position=(0, -k - 0.5, 0), mass=1 + 99 * (k == 5))
        scene.add_joint(sim.Spherical(), above, link, (0, -k, 0), projection=sim.Projection(0.001))
        above = link
    assert trace(scene, 60, lambda: widest_gap(scene)).max() < 0.0011


# Ragdolls


def drop_ragdoll(solver, seed):
    scene, rotation = scene_with_ground(solver), random_rotation(np.random.default_rng(seed))
    return scene, sim.add_ragdoll(scene, sim.Ragdoll(position=(0, 2, 0), rotation=rotation)).actors


@pytest.mark.parametrize("seed", range(3))
def test_a_ragdoll_falls_in_one_piece_and_comes_to_rest(solver, seed):
    scene, parts = drop_ragdoll(solver, seed)
    assert sum(part.mass for part in parts.values()) == pytest.approx(75)
    assert trace(scene, 600, lambda: widest_gap(scene)).max() < 0.04
    assert all(0 < part.position.y < 0.5 and not part.awake for part in parts.values())


@pytest.mark.parametrize("solver", ["tgs", "pgs"])
def test_a_ragdoll_rests_with_its_joints_closed_and_within_their_limits(solver):
    jointed = [(name, limb) for name, limb in limbs_of(sim.Ragdoll()).items() if limb.joint]
    for seed in range(3):
        scene, parts = drop_ragdoll(solver, seed)
        scene.step(DT, 300)
        assert widest_gap(scene) < 0.003
        for (name, limb), twist in zip(jointed, scene.read_joints()["twist"], strict=True):
            limits = {key: it.limit for key, it in limb.joint.kind.freedoms().items()}
            assert limits["twist"].low - 0.02 < twist < limits["twist"].high + 0.02
            if "cone" in limits:
                swing = angle_between(*(parts[it].rotation @ Y_AXIS for it in (name, limb.parent)))
                assert swing < limits["cone"].high + 0.02


# Editing


def test_joints_survive_a_snapshot(solver):
    scene, other = scene_with_ground(solver), sim.Scene()
    head = sim.add_ragdoll(scene, sim.Ragdoll(position=(0, 1, 0), velocity=(2, 0, 0))).actors[
        "head"
    ]
    rope = sim.Distance(sim.Limit(0, 0.5))
    noose = scene.add_joint(rope, None, head, head.position, break_force=500)
    scene.step(DT, 5)
    snapshot = scene.snapshot()
    breaks, future = breaks_in(scene.step(DT, 60)), scene.state_hash()
    assert breaks == [(noose.id, 0, head.id)]
    head.remove()
    for it in (scene, other):
        it.restore(snapshot)
        assert not it.joint(noose.id).broken
        assert (breaks_in(it.step(DT, 60)), it.state_hash()) == (breaks, future)


def test_removing_an_actor_takes_its_joints_and_leaves_the_others(scene):
    links = [scene.add_dynamic(sim.Sphere(0.2), position=(0, -k, 0)) for k in range(4)]
    kinds = sim.Revolute(), sim.Fixed(), sim.Spherical(), sim.Prismatic(sim.Limit(0, 0))
    joints = [
        scene.add_joint(kind, above, link, link.position + Y_AXIS * 0.5)
        for kind, above, link in zip(kinds, [None, *links[:3]], links, strict=True)
    ]
    scene.step(DT, 120)
    assert not links[3].awake
    links[1].remove()
    links[3].apply_impulse((10, 0, 0))
    scene.step(DT, 60)
    assert scene.read_joints()["id"].tolist() == [joints[0].id, joints[3].id]
    assert links[0].position == pytest.approx(ORIGIN, abs=1e-3)
    assert links[3].position.y < -7
    assert widest_gap(scene) < 1e-3
    for use in (joints[1].read, joints[2].remove, lambda: joints[1].spec):
        with pytest.raises(sim.UnknownIdError):
            use()


def test_a_joint_stays_put_when_the_centre_of_mass_moves(space):
    block = add_block(space, (1, 2, 3), rotation=turn_about(Y_AXIS, 1.0))
    space.add_joint(sim.Fixed(), None, block, ORIGIN)
    block.change("centre_of_mass", (0.3, 0.2, 0.1))
    space.step(DT, 10)
    assert block.position == pytest.approx((1, 2, 3), abs=1e-6)


def test_a_kinematic_actor_wakes_and_tows_what_hangs_from_it(scene):
    crane, load = scene.add_kinematic(), scene.add_dynamic(UNIT_BOX, position=(0, -2, 0))
    scene.add_joint(sim.Spherical(), crane, load, ORIGIN)
    scene.step(DT, 90)
    assert not load.awake
    for k in range(1, 61):
        crane.move_to((0, k * DT, 0))
        scene.step(DT)
    assert (load.position.y, load.velocity.y) == pytest.approx((-1, 1), abs=0.005)


def test_a_joint_between_actors_that_cannot_move_waits_until_one_can(scene):
    wall, block = scene.add_static(UNIT_BOX), scene.add_kinematic(UNIT_BOX, position=(2, 0, 0))
    scene.add_joint(sim.Fixed(), wall, block, ORIGIN, projection=sim.Projection())
    block.move_to((2, 0.5, 0))
    scene.step(DT, 5)
    assert (wall.position, block.position) == (ORIGIN, (2, 0.5, 0))
    block.change("motion", "dynamic")
    scene.step(DT, 60)
    assert block.position == pytest.approx((2, 0, 0), abs=0.005)


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        (sim.Fixed(), {"axis": ORIGIN}),
        (sim.Fixed(), {"normal": (2, 0, 0)}),
        (sim.Fixed(), {"second_anchor": (0, math.nan, 0)}),
        (sim.Fixed(), {"break_force": -1}),
        (sim.Fixed(), {"strength": 1}),
        (sim.Revolute(sim.Limit(-90, 90)), {}),
        (sim.Revolute(drive=sim.Motor(speed=math.inf)), {}),
        (sim.Prismatic(sim.Limit(math.nan, 1)), {}),
        (sim.Spherical(cone=sim.Limit(-1, -0.5)), {}),
        (sim.Distance(sim.Limit(-2, -1)), {}),
        (sim.Spring(1, -5), {}),
        ("hinge", {}),
    ],
)
def test_a_bad_joint_is_refused_and_changes_nothing(kind, options):
    scene = sim.Scene()
    block, before = add_block(scene), scene.state_hash()
    with pytest.raises(sim.ParameterError):
        scene.add_joint(kind, None, block, ORIGIN, **options)
    assert scene.state_hash() == before


def test_a_joint_needs_two_actors_of_its_own_scene():
    scene = sim.Scene()
    block, gone = add_block(scene), add_block(scene)
    gone.remove()
    for first in (block, add_block(sim.Scene())):
        with pytest.raises(sim.ParameterError):
            scene.add_joint(sim.Fixed(), first, block, ORIGIN)
    with pytest.raises(sim.UnknownIdError):
        scene.add_joint(sim.Fixed(), gone, block, ORIGIN)
    assert not len(scene.read_joints())
