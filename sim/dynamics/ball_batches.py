"""Sorts the free ball joints, of which ropes and chains are made, into batches of eight.

Each comes in a later batch than every earlier joint of its bodies. So a sweep gives what it would
one joint at a time, and a load still runs the length of a chain in one.
"""

from sim.dynamics.ball_sweeps import force_at_start
from sim.dynamics.joint_rows import rules_of
from sim.jit import WIDTH, Lanes, clear, gather, inline, kernel, push, reserve, resize, scatter
from sim.maths.rotation import Mat3, along, axes_of, column
from sim.maths.vector import ZERO, Vec3, component, cross, dot, splat
from sim.state.bodies import Body
from sim.state.joints import JointState
from sim.state.solver import Ball, BallBatch, Mobility, SolverMemory
from sim.state.world import World

# Beyond this ratio of a joint's mobility by turning to that by moving, it needs double precision.
_MOST_LEVERAGE = 1e3


@kernel
def batch_joints(world: World) -> None:
    """Share the awake joints between the batches and ``single_joints``."""
    solver, count = world.solver, len(world.awake_joints)
    solver.single_joints.count = solver.ball_joints.count = solver.ball_batches.count = 0
    if not count:
        return
    reserve(solver.single_joints, count)
    reserve(solver.ball_joints, count)
    resize(solver.balls, count + 1)
    resize(solver.body_turns, len(world.awake))
    resize(solver.turn_places, count + 1)
    for slot in range(len(world.awake)):
        solver.body_turns[slot] = 0
    for turn in range(count + 1):
        solver.turn_places[turn] = 0
    for i in range(count):
        row = world.awake_joints[i]
        if _is_ball(world, world.joints[row]):
            _take_ball(world, row)
        else:
            solver.single_joints[push(solver.single_joints)] = row
    _lay_out(solver)


@kernel
def store_joints(world: World) -> None:
    """Give each ball joint's rules and rows what solving it singly would have left in them."""
    solver = world.solver
    for i in range(len(solver.ball_batches)):
        batch = solver.ball_batches[i]
        ball = Ball(batch.error, batch.arm_a, batch.arm_b, force_at_start(batch), batch.impulse)
        scatter(solver.balls, batch.balls, 0, ball)
    for i in range(len(solver.ball_joints)):
        joint, solved = world.joints[solver.ball_joints[i].joint], solver.balls[i + 1]
        axes, (rules, rows) = _axes_of(world, joint), rules_of(world, joint)
        force, impulse = along(axes, solved.force), along(axes, solved.impulse)
        for k in range(3):
            rules[k].force, rules[k].impulse = component(force, k), component(impulse, k)
            rows[k].direction = column(axes, k)
            rows[k].lever_b = cross(solved.arm_b, column(axes, k))


@inline
def _axes_of(world: World, joint: JointState) -> Mat3:
    return axes_of(world.bodies[joint.bodies[0]].pose.rotation * joint.frame_a.rotation)


@inline
def _turning(body: Body, arm: Vec3) -> float:
    return dot(arm, arm) * dot(body.inverse_inertia, splat(1.0))


@inline
def _is_ball(world: World, joint: JointState) -> bool:
    if joint.rule_count != 3 or joint.lock_count != 3 or joint.free_axes != ZERO:
        return False
    a, b = world.bodies[joint.bodies[0]], world.bodies[joint.bodies[1]]
    turning = _turning(a, joint.frame_a.position) + _turning(b, joint.frame_b.position)
    return turning < _MOST_LEVERAGE * (a.inverse_mass + b.inverse_mass)


@inline
def _take_ball(world: World, row: int) -> None:
    solver, joint = world.solver, world.joints[row]
    a, b = world.bodies[joint.bodies[0]], world.bodies[joint.bodies[1]]
    entry, turns = solver.ball_joints[push(solver.ball_joints)], solver.body_turns
    entry.joint, entry.slot_a, entry.slot_b = row, a.slot, b.slot
    entry.turn = max(turns[a.slot], turns[b.slot])
    solver.turn_places[entry.turn] += 1
    for body in (a, b):
        if body.motion == "dynamic":
            turns[body.slot] = entry.turn + 1

    arm_a, arm_b = (
        a.pose.rotation @ joint.frame_a.position,
        b.pose.rotation @ joint.frame_b.position,
    )
    rules, _ = rules_of(world, joint)
    force = _axes_of(world, joint) @ Vec3(rules[0].force, rules[1].force, rules[2].force)
    error = b.pose.position + arm_b - a.pose.position - arm_a
    solver.balls[len(solver.ball_joints)] = Ball(error, arm_a, arm_b, force, ZERO)


@inline
def _lay_out(solver: SolverMemory) -> None:
    places, lanes = solver.turn_places, 0
    for turn in range(len(places)):
        count, places[turn] = places[turn], lanes
        lanes += count + -count % WIDTH
    resize(solver.ball_batches, lanes // WIDTH)
    for i in range(len(solver.ball_batches)):
        batch = solver.ball_batches[i]
        for lane in range(WIDTH):
            batch.slots_a[lane] = batch.slots_b[lane] = batch.balls[lane] = 0
    for i in range(len(solver.ball_joints)):
        entry = solver.ball_joints[i]
        batch, lane = solver.ball_batches[places[entry.turn] // WIDTH], places[entry.turn] % WIDTH
        batch.slots_a[lane], batch.slots_b[lane] = entry.slot_a, entry.slot_b
        batch.balls[lane] = i + 1
        places[entry.turn] += 1
    clear(solver.balls, 0)
    for i in range(len(solver.ball_batches)):
        _load(solver, solver.ball_batches[i])


@inline
def _load(solver: SolverMemory, batch: BallBatch) -> None:
    start: Ball[Lanes] = gather(solver.balls, batch.balls, 0)
    a: Mobility[Lanes] = gather(solver.mobilities, batch.slots_a, 0)
    b: Mobility[Lanes] = gather(solver.mobilities, batch.slots_b, 0)
    batch.start, batch.a, batch.b, batch.force = start, a, b, start.force
    batch.tangent = batch.impulse = splat(Lanes(0.0))
