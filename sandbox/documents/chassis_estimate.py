"""A collision box for a vehicle that comes without one."""

from sandbox.documents.cast import chassis_axes
from sim import Vec3
from sim.jit import sqrt
from sim.maths.rotation import conjugate
from sim.maths.scalar import clamp
from sim.maths.vector import absolute, lower, upper
from sim.vehicle import ChassisBox, VehicleParams


def estimate_chassis_box(vehicle: VehicleParams) -> ChassisBox:
    """Take the uniform box that has the vehicle's inertia, and fit it around the wheels.

    Its floor clears level ground even at full compression.
    """
    axes = chassis_axes(vehicle.chassis)  # Within it, x is left, y is up and z is forward.
    x, y, z = absolute(conjugate(axes) @ Vec3(*vehicle.chassis.inertia)) * (
        1.5 / vehicle.chassis.mass
    )
    uniform = Vec3(*(sqrt(max(square, 0.0)) for square in (y + z - x, z + x - y, x + y - z)))

    hubs = [conjugate(axes) @ Vec3(*wheel.suspension.attachment) for wheel in vehicle.wheels]
    low = high = hubs[0]
    for hub in hubs:
        low, high = lower(low, hub), upper(high, hub)
    middle, spread = (low + high) * 0.5, (high - low) * 0.5
    radius = max(wheel.radius for wheel in vehicle.wheels)
    half_width = max(wheel.half_width for wheel in vehicle.wheels)
    half = Vec3(
        clamp(uniform.x, spread.x + 0.5 * half_width, spread.x + radius),
        clamp(uniform.y, radius, 3.0 * radius),
        clamp(uniform.z, spread.z + 2.0 * radius, spread.z + 4.0 * radius),
    )
    centre = Vec3(middle.x, high.y - 0.5 * radius + half.y, middle.z)
    return ChassisBox(absolute(axes @ half), axes @ centre)
