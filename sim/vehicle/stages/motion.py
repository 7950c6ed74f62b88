"""Moves the working copy of the chassis, and poses the wheels on it."""

from sim.jit import hot_kernel, inline
from sim.maths.rotation import Quat, along, axes_of, normalised, turn_about
from sim.maths.trigonometry import without_whole_turns
from sim.maths.vector import ZERO, times, vec3
from sim.vehicle.frames import compliant_hub, left_of
from sim.vehicle.state import Car


@hot_kernel
def move_chassis(car: Car) -> None:
    """Take a semi-implicit Euler step under gravity and the impulses that components added."""
    state, body = car.state, car.world.bodies[car.state.body]
    axes = axes_of(state.rotation)
    state.velocity += vec3(car.world.settings.gravity) * car.dt + state.impulse * body.inverse_mass
    state.angular_velocity += axes @ times(along(axes, state.angular_impulse), body.inverse_inertia)
    state.position += state.velocity * car.dt
    x, y, z = state.angular_velocity * (0.5 * car.dt)
    state.rotation = normalised(Quat(x, y, z, 1.0) * state.rotation)
    state.impulse = state.angular_impulse = ZERO
    state.elapsed += car.dt


@hot_kernel
def roll_wheels(car: Car) -> None:
    """Turn each wheel. A slow, free one is shown rolling with the road, which hides its jitter."""
    blend_speed = car.params.tire_model.blend_speed
    for i in range(len(car.wheels)):
        wheel = car.wheels[i]
        wheel.shown_spin, speed = wheel.spin, wheel.longitudinal_speed
        if wheel.jounce > 0.0 and not (wheel.driven or wheel.braked) and abs(speed) < blend_speed:
            rolling = speed / car.params.wheels[i].radius
            wheel.shown_spin = rolling + (wheel.spin - rolling) * abs(speed) / blend_speed
        wheel.angle = without_whole_turns(wheel.angle + wheel.shown_spin * car.dt)
        pose_wheel(car, i, wheel.jounce)


@inline
def pose_wheel(car: Car, index: int, jounce: float) -> None:
    """Set a wheel's centre and rotation in the chassis frame."""
    wheel, suspension = car.wheels[index], car.params.wheels[index].suspension
    hub = compliant_hub(car, wheel, suspension)
    wheel.centre = hub.top + vec3(suspension.direction) * (suspension.travel - jounce)
    wheel.rotation = hub.rotation * turn_about(left_of(car.params.chassis), wheel.angle)
