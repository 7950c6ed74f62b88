"""Directions and poses that several stages need."""

from collections.abc import Sequence

from sim.jit import inline
from sim.maths.rotation import Quat, quat, turn_about
from sim.maths.vector import Vec3, cross, vec3
from sim.vehicle.params import Chassis
from sim.vehicle.state import VehicleState
from sim.vehicle.wheel_params import Suspension


@inline
def left_of(chassis: Chassis) -> Vec3:
    """Return the lateral axis of the chassis frame, about which wheels roll forward."""
    return cross(vec3(chassis.up), vec3(chassis.forward))


@inline
def knuckle(chassis: Chassis, suspension: Suspension, yaw: float, camber: float) -> Quat:
    """Return the rotation, in the chassis frame, of the frame that carries a wheel."""
    rotation = quat(suspension.attachment_rotation)
    if yaw != 0.0:
        rotation = rotation * turn_about(vec3(chassis.up), yaw)
    return rotation * turn_about(vec3(chassis.forward), camber) if camber != 0.0 else rotation


@inline
def wheel_centre(suspension: Suspension, carrier: Quat, jounce: float) -> Vec3:
    """Return the centre of a wheel in the chassis frame."""
    drop = vec3(suspension.direction) * (suspension.travel - jounce)
    return vec3(suspension.attachment) + drop + carrier @ vec3(suspension.wheel_offset)


@inline
def push_chassis(state: VehicleState, force: Vec3, arm: Vec3) -> None:
    """Add a force for this substep, at an arm from the centre of mass."""
    state.force += force
    state.torque += cross(arm, force)


@inline
def share_of(shares: Sequence[float], wheel: int) -> float:
    """Read a list by wheel, which may be empty."""
    return shares[wheel] if wheel < len(shares) else 0.0
