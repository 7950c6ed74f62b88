"""Hands the awake bodies to the solver, and moves them by its result."""

from sim.dynamics.regions import ground_of, region_count
from sim.dynamics.schedule import schedule_of
from sim.jit import clear, inline, kernel, maximum, resize, share_out, sqrt, subroutine
from sim.maths.rotation import Transform, along, axes_of, tensor_along, turn_between, turned
from sim.maths.vector import ZERO, Vec3, capped, cross, dot, times, vec3
from sim.state.bodies import Body
from sim.state.fetching import fetch_body
from sim.state.solver import Mobility, Motion, SolverMemory
from sim.state.world import World

_ROUNDING = 1e-6  # Of a substep.
_GRAIN = 128


@kernel
def aim_kinematics(world: World) -> None:
    """Begin a substep. Each kinematic body gets the motion that takes it to its target on time."""
    world.body_rows.count = 0
    time_left = world.dt * (world.substeps - world.substeps_done)
    for slot in range(1, len(world.awake)):
        body = world.bodies[world.awake[slot]]
        if body.motion == "kinematic":
            body.velocity, body.spin, body.wake_counter = ZERO, ZERO, 0.0
            if body.has_target:
                rate = 1.0 / (time_left + _overtime(world, body))
                body.velocity, body.wake_counter = (
                    (body.target.position - body.pose.position) * rate,
                    1.0,
                )
                body.spin = turn_between(body.pose.rotation, body.target.rotation) * rate


@inline
def _overtime(world: World, body: Body) -> float:
    """Return how long after the step's last substep a body is due at its target."""
    carries = world.settings.timing.mode == "fixed" and world.carried_time > _ROUNDING * world.dt
    return world.carried_time if carries and not body.target_is_late else 0.0


@kernel
def load_bodies(world: World) -> None:
    """Fill the solver's slots with each body's damped and capped motion."""
    solver = world.solver
    solver.regions = region_count(world)
    rows = ground_of(world, 2 * solver.regions)
    resize(solver.motions, rows)
    resize(solver.travels, rows)
    resize(solver.falls, rows)
    resize(solver.gains, rows)
    resize(solver.mobilities, rows)
    resize(solver.joint_rows, len(world.rules))
    share_out(world.crew, _load, (world,), range(len(world.awake)), _GRAIN)
    for row in range(len(world.awake), rows):
        clear(solver.motions, row)
        clear(solver.travels, row)
        clear(solver.falls, row)
        clear(solver.mobilities, row)


@subroutine
def _load(world: World, slots: range) -> None:
    solver, substep = world.solver, schedule_of(world.settings.solver, world.dt).substep
    for slot in slots:
        fetch_body(world, slot)
        body = world.bodies[world.awake[slot]]
        clear(solver.travels, slot)
        if body.motion != "dynamic":
            # Any thread may add a zero to these, which would change a -0.
            solver.motions[slot] = Motion(body.velocity + ZERO, body.spin + ZERO)
            clear(solver.falls, slot)
            clear(solver.mobilities, slot)
            continue
        options = body.options
        velocity = body.velocity * maximum(1.0 - world.dt * options.linear_damping, 0.0)
        spin = capped(
            body.spin * maximum(1.0 - world.dt * options.angular_damping, 0.0),
            options.max_angular_speed,
        )
        if options.gyroscopic:
            spin = _precessed(body, spin, 0.5 * world.dt)
        velocity = capped(velocity, options.max_linear_speed)
        solver.motions[slot] = Motion(velocity, spin)
        inverse_inertia = tensor_along(axes_of(body.pose.rotation), body.inverse_inertia)
        solver.mobilities[slot] = Mobility(inverse_inertia, body.inverse_mass)
        acceleration = (
            vec3(world.settings.gravity) * body.gravity_scale + body.force * body.inverse_mass
        )
        spin_up = inverse_inertia @ body.torque
        solver.falls[slot] = Motion(
            _within_cap(acceleration, velocity, options.max_linear_speed, world.dt) * substep,
            _within_cap(spin_up, spin, options.max_angular_speed, world.dt) * substep,
        )


@inline
def _within_cap(acceleration: Vec3, velocity: Vec3, cap: float, dt: float) -> Vec3:
    """Return as much of an acceleration as keeps the speed within its cap throughout a step."""
    end = velocity + acceleration * dt
    return (capped(end, cap) - velocity) * (1.0 / dt) if dot(end, end) > cap * cap else acceleration


@subroutine
def fall(solver: SolverMemory, slots: range) -> None:
    """Add what gravity and applied forces give in a substep."""
    motions, falls = solver.motions, solver.falls
    for slot in slots:
        motion, gain = motions[slot], falls[slot]
        motions[slot] = Motion(motion.linear + gain.linear, motion.angular + gain.angular)


@subroutine
def travel(solver: SolverMemory, substep: float, slots: range) -> None:
    """Move for a substep."""
    motions, travels = solver.motions, solver.travels
    for slot in slots:
        motion, moved = motions[slot], travels[slot]
        travels[slot] = Motion(
            moved.linear + motion.linear * substep, moved.angular + motion.angular * substep
        )


@kernel
def move_bodies(world: World) -> None:
    """Take each body's new motion and pose from the solver, and advance the clock."""
    world.time += world.dt
    world.substeps_done = (world.substeps_done + 1) % world.substeps
    step_ends = world.substeps_done == 0
    world.steps += step_ends
    share_out(world.crew, _move, (world, step_ends), range(1, len(world.awake)), _GRAIN)


@subroutine
def _move(world: World, step_ends: bool, slots: range) -> None:
    for slot in slots:
        fetch_body(world, slot)
        body, travel = world.bodies[world.awake[slot]], world.solver.travels[slot]
        position, rotation = body.pose
        body.pose = Transform(position + travel.linear, turned(rotation, travel.angular))
        if body.motion == "dynamic":
            _take_motion(body, world.solver.motions[slot], world.dt)
        elif step_ends and body.has_target:
            if _overtime(world, body) > 0.0:
                body.target_is_late = True
            else:
                body.pose, body.has_target = body.target, False
        if step_ends:
            body.force = body.torque = ZERO


@inline
def _take_motion(body: Body, motion: Motion, dt: float) -> None:
    body.velocity = capped(motion.linear, body.options.max_linear_speed)
    body.spin = capped(motion.angular, body.options.max_angular_speed)
    if body.options.gyroscopic:
        body.spin = _precessed(body, body.spin, 0.5 * dt)


@subroutine
def _precessed(body: Body, spin: Vec3, dt: float) -> Vec3:
    """Advance Euler's equations by the midpoint rule, which keeps energy and momentum's size.

    Half a step comes before the body turns, and half after.
    """
    axes, inverse = axes_of(body.pose.rotation), body.inverse_inertia
    inertia = Vec3(1.0 / inverse.x, 1.0 / inverse.y, 1.0 / inverse.z)
    start = end = along(axes, spin)
    energy = dot(start, times(inertia, start))
    for _ in range(6 if energy > 0.0 else 0):
        middle = (start + end) * 0.5
        end = start - times(inverse, cross(middle, times(inertia, middle))) * dt
        end *= sqrt(energy / dot(end, times(inertia, end)))  # So that a fast spin cannot run away.
    return axes @ end
