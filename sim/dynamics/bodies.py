"""Hands the awake bodies to the solver, and moves them by its result."""

from sim.dynamics.schedule import schedule_of
from sim.jit import clear, kernel, maximum, resize
from sim.maths.rotation import Transform, axes_of, tensor_along, turned
from sim.maths.vector import capped, vec3
from sim.state.solver import Mobility, Motion
from sim.state.world import World


@kernel
def load_bodies(world: World) -> None:
    """Fill the solver's slots with each body's damped and capped motion."""
    solver, slots = world.solver, len(world.awake)
    resize(solver.motions, slots)
    resize(solver.travels, slots)
    resize(solver.falls, slots)
    resize(solver.mobilities, slots)
    fall = vec3(world.settings.gravity) * schedule_of(world.settings.solver, world.dt).substep
    for slot in range(slots):
        body = world.bodies[world.awake[slot]]
        options = body.options
        velocity = body.velocity * maximum(1.0 - world.dt * options.linear_damping, 0.0)
        spin = body.spin * maximum(1.0 - world.dt * options.angular_damping, 0.0)
        solver.motions[slot] = Motion(
            capped(velocity, options.max_linear_speed), capped(spin, options.max_angular_speed)
        )
        clear(solver.travels, slot)
        solver.falls[slot] = fall * body.gravity_scale
        inverse_inertia = tensor_along(axes_of(body.pose.rotation), body.inverse_inertia)
        solver.mobilities[slot] = Mobility(inverse_inertia, body.inverse_mass)


@kernel
def move_bodies(world: World) -> None:
    """Take each body's new motion and pose from the solver, and advance the clock."""
    for slot in range(1, len(world.awake)):
        body, travel = world.bodies[world.awake[slot]], world.solver.travels[slot]
        body.velocity, body.spin = world.solver.motions[slot]
        position, rotation = body.pose
        body.pose = Transform(position + travel.linear, turned(rotation, travel.angular))
    world.steps += 1
    world.time += world.dt
