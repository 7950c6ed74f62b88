"""Directions and poses that several stages need."""

from collections.abc import Sequence

from sim.jit import inline, part_of, subroutine
from sim.maths.rotation import Mat3, Quat, along, quat, rotation_of, turn_about
from sim.maths.trigonometry import sin_cos
from sim.maths.vector import Vec3, cross, dot, times, vec3
from sim.state.bodies import Body
from sim.state.world import World
from sim.vehicle.parameters.vehicle import Chassis
from sim.vehicle.parameters.wheel import Suspension
from sim.vehicle.state import Car, Fleet, Hub, Wheel


@inline
def car_at(world: World, fleet: Fleet, index: int, dt: float) -> Car:
    """Gather what the stages need to know of one vehicle."""
    state = fleet.vehicles[index]
    model = fleet.models[state.model]
    wheels = part_of(fleet.wheels, state.first_wheel, len(model.params.wheels))
    return Car(world, model, model.params, state, wheels, dt)


@inline
def is_corrected(car: Car) -> bool:
    """Tell the two behaviours apart. The manual has a table of every difference."""
    return car.params.behaviour == "corrected"


@inline
def left_of(chassis: Chassis) -> Vec3:
    """Return the lateral axis of the chassis frame, about which wheels roll forward."""
    return cross(vec3(chassis.up), vec3(chassis.forward))


@inline
def axle_rotation(chassis: Chassis) -> Quat:
    """Return the rotation that lays a cylinder along the axle, with x ahead and z above."""
    return rotation_of(Mat3(vec3(chassis.forward), left_of(chassis), vec3(chassis.up)))


@subroutine
def hub_at(chassis: Chassis, suspension: Suspension, yaw: float, camber: float) -> Hub:
    """Return how a wheel is carried, in the chassis frame, at some yaw and camber."""
    carrier = quat(suspension.attachment_rotation)
    if yaw != 0.0:
        carrier = carrier * turn_about(vec3(chassis.up), yaw)
    if camber != 0.0:
        carrier = carrier * turn_about(vec3(chassis.forward), camber)
    top = vec3(suspension.attachment) + carrier @ vec3(suspension.wheel_offset)
    rotation = carrier * quat(suspension.wheel_rotation)
    return Hub(top, rotation, rotation @ left_of(chassis), rotation @ vec3(chassis.up))


@inline
def steered_hub(car: Car, wheel: Wheel, suspension: Suspension) -> Hub:
    """Return a wheel's hub without compliance. It is worked out only when the steer has changed."""
    if wheel.steer != wheel.hub_steer or not wheel.hub_known:
        wheel.hub = hub_at(car.params.chassis, suspension, wheel.steer, 0.0)
        wheel.hub_steer, wheel.hub_known = wheel.steer, True
    return wheel.hub


@inline
def complies(wheel: Wheel) -> bool:
    """Tell whether a wheel has any toe or camber."""
    return wheel.toe != 0.0 or wheel.camber != 0.0


@inline
def compliant_hub(car: Car, wheel: Wheel, suspension: Suspension) -> Hub:
    """Return a wheel's hub with its toe and camber."""
    if complies(wheel):
        return hub_at(car.params.chassis, suspension, wheel.steer + wheel.toe, wheel.camber)
    return steered_hub(car, wheel, suspension)


@inline
def push_chassis(car: Car, force: Vec3, arm: Vec3) -> None:
    """Apply a force for ``car.dt``, at an arm from the centre of mass. Both are in the world."""
    load_chassis(car, force, cross(arm, force))


@inline
def load_chassis(car: Car, force: Vec3, moment: Vec3) -> None:
    """Apply a force at the centre of mass, and a moment about it, for ``car.dt``."""
    car.state.impulse += force * car.dt
    car.state.angular_impulse += moment * car.dt


@inline
def share_of(shares: Sequence[float], wheel: int) -> float:
    """Read a list by wheel, which may be empty."""
    return shares[wheel] if wheel < len(shares) else 0.0


@inline
def mobility_of(body: Body, axes: Mat3, arm: Vec3, direction: Vec3) -> float:
    """Return the speed that a point of a body gains in a direction, per unit of impulse."""
    lever = along(axes, cross(arm, direction))
    return body.inverse_mass + dot(lever, times(lever, body.inverse_inertia))


@inline
def steepest_cosine(car: Car) -> float:
    """Return how squarely a surface must face a strut to be road, rather than wall."""
    return sin_cos(car.params.suspension_model.steepest_road)[1]
