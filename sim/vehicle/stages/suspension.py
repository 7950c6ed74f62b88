"""Sets each wheel down on its road, and pushes the chassis with its spring."""

from sim.jit import hot_kernel, inline, maximum, sqrt
from sim.maths.rotation import Mat3, along, axes_of, quat
from sim.maths.scalar import clamp, curve_at, inverse_root, path_at, side
from sim.maths.vector import ZERO, Vec3, cross, dot, flattened, vec3
from sim.vehicle.frames import compliant_hub, complies, is_corrected, load_chassis, steered_hub
from sim.vehicle.parameters.wheel import Suspension, WheelParams
from sim.vehicle.stages.springs import (
    MOST_LEVERAGE,
    corrected_load,
    physx_load,
    twist_bars,
    twist_chassis,
)
from sim.vehicle.state import Car, Hub, Wheel

_FULL_LEAN = 0.1  # The sine of the lean at which a tire stands on its shoulder.


@hot_kernel
def compress_suspension(car: Car) -> None:
    """Find each wheel's jounce, then its compliance and its load."""
    state, axes, grounded = car.state, axes_of(car.state.rotation), 0
    # Short loops let the processor work on the divisions of several wheels at once.
    for i in range(len(car.wheels)):
        wheel = car.wheels[i]
        _aim(wheel, axes, steered_hub(car, wheel, car.params.wheels[i].suspension))
    for i in range(len(car.wheels)):
        _set_down(car, axes, car.wheels[i], car.params.wheels[i])
        grounded += car.wheels[i].on_ground
    twist_bars(car)
    for i in range(len(car.wheels)):
        _comply(car, axes, car.wheels[i], car.params.wheels[i])
    outer_impulse, outer_angular_impulse = state.impulse, state.angular_impulse
    for i in range(len(car.wheels)):
        wheel, suspension = car.wheels[i], car.params.wheels[i].suspension
        wheel.load = 0.0
        if wheel.on_ground and is_corrected(car):
            wheel.load = corrected_load(car, axes, wheel, suspension, grounded)
        elif wheel.on_ground:
            wheel.load = physx_load(car, wheel, suspension, outer_impulse, outer_angular_impulse)
    force, moment = ZERO, ZERO
    for i in range(len(car.wheels)):
        wheel = car.wheels[i]
        push = wheel.spring_force = wheel.road_normal * wheel.load
        force, moment = force + push, moment + cross(wheel.spring_arm, push)
        if wheel.road_yields:
            wheel.road_impulse += push * car.dt
    load_chassis(car, force, moment)
    if not is_corrected(car):
        twist_chassis(car)


@inline
def _aim(wheel: Wheel, axes: Mat3, hub: Hub) -> None:
    axle = axes @ hub.axle
    wheel.axle, wheel.upright = axle, axes @ hub.upright
    across = cross(axle, wheel.road_normal)
    square = dot(across, across)
    wheel.tilt, wheel.squareness = dot(wheel.road_normal, axle), sqrt(square)
    wheel.heading = across * inverse_root(square) if square > 1e-200 else ZERO


@inline
def _set_down(car: Car, axes: Mat3, wheel: Wheel, params: WheelParams) -> None:
    suspension = params.suspension
    top, wheel.down = axes @ wheel.hub.top, axes @ vec3(suspension.direction)

    jounce, wheel.separation = 0.0, suspension.travel
    if wheel.road_found and wheel.enabled:
        clearance = _clearance(car, wheel, params, top)
        jounce, wheel.separation = _settle(wheel, suspension, clearance)
        cosine = -dot(wheel.road_normal, wheel.down)
        if is_corrected(car) and cosine * MOST_LEVERAGE < 1.0 and jounce > wheel.jounce:
            # At such an angle the strut binds, and leaves the rest to the bump stop.
            jounce, wheel.separation = wheel.jounce, clearance + wheel.jounce * cosine
    limited, gravity = car.params.suspension_model.limit_expansion, vec3(car.world.settings.gravity)
    _set_jounce(wheel, params, jounce, limited, gravity, car.dt)
    wheel.on_ground = wheel.separation <= 0.0
    wheel.patch_arm = top + wheel.down * (suspension.travel - wheel.jounce + params.radius)


@inline
def _clearance(car: Car, wheel: Wheel, params: WheelParams, top: Vec3) -> float:
    """Return the height of the fully drooped wheel's lowest point over the road."""
    normal = wheel.road_normal
    drooped = car.state.position + top + wheel.down * params.suspension.travel
    height = dot(normal, drooped) - wheel.road_level
    if is_corrected(car) and wheel.road_actor:
        height -= dot(normal, wheel.road_velocity) * car.state.elapsed
    if car.params.suspension_model.jounce == "query":
        return height - wheel.hub_height
    if car.params.suspension_model.jounce == "ray":
        return height - params.radius * abs(dot(normal, wheel.down))
    return height - params.radius * wheel.squareness - params.half_width * abs(wheel.tilt)


@inline
def _settle(wheel: Wheel, suspension: Suspension, clearance: float) -> tuple[float, float]:
    """Return the jounce that puts the wheel on the road, and the separation that is left."""
    slope = dot(wheel.road_normal, wheel.down)
    if clearance > 0.0:
        return 0.0, clearance
    if slope == 0.0:
        return (wheel.jounce if wheel.jounce_known else suspension.travel), clearance
    needed = clearance * (1.0 / slope)
    jounce = clamp(needed, 0.0, suspension.travel)
    return jounce, 0.0 if jounce == needed else clearance - jounce * slope


@inline
def _set_jounce(
    wheel: Wheel, params: WheelParams, jounce: float, limited: bool, gravity: Vec3, dt: float
) -> None:
    rate = (jounce - wheel.jounce) * (1.0 / dt) if wheel.jounce_known else 0.0
    if limited and rate < 0.0:
        # How fast the spring can push the wheel out. Its damper may stop it, but not pull it in.
        sprung = dt * params.suspension.stiffness * wheel.jounce / params.mass - wheel.jounce_rate
        speed = sprung + dt * params.suspension.damping * wheel.jounce_rate / params.mass
        speed = 0.0 if speed * side(sprung) < 0.0 else speed
        falling = dt * maximum(dot(gravity, wheel.down), 0.0) if wheel.road_found else 0.0
        if -rate > speed + falling:
            lagging = clamp(wheel.jounce - dt * speed, 0.0, params.suspension.travel)
            if wheel.separation >= 0.0:
                wheel.separation = lagging - jounce
            wheel.jounce, wheel.jounce_rate = lagging, -speed
            return
    wheel.jounce, wheel.jounce_known = jounce, True
    wheel.jounce_rate = rate if wheel.road_found else 0.0


@inline
def _comply(car: Car, axes: Mat3, wheel: Wheel, params: WheelParams) -> None:
    """Read the four compliance graphs."""
    suspension, corrected = params.suspension, is_corrected(car)
    share = wheel.jounce * (1.0 / suspension.travel)
    from_contact = car.params.suspension_model.force_origin == "contact"
    arm = _contact_arm(car, wheel, params) if from_contact or corrected else ZERO
    contact = along(axes, arm)
    wheel.toe, wheel.camber = curve_at(suspension.toe, share), curve_at(suspension.camber, share)
    if complies(wheel):
        _aim(wheel, axes, compliant_hub(car, wheel, suspension))
    if from_contact and len(suspension.force_point) + len(suspension.tire_force_point) == 0:
        wheel.spring_point = wheel.tire_point = contact
        wheel.spring_arm = wheel.tire_arm = arm
        return

    origin = contact if from_contact else vec3(suspension.attachment)
    turn = quat(suspension.attachment_rotation)
    spring_point = origin + turn @ path_at(suspension.force_point, share)
    if corrected:  # Higher up the strut, the spring would prop up a car that ought to tip.
        foot = contact if from_contact else along(axes, wheel.patch_arm)
        spring_point = contact + flattened(spring_point - foot, vec3(suspension.direction))
    tire_point = origin + turn @ path_at(suspension.tire_force_point, share)
    wheel.spring_point, wheel.tire_point = spring_point, tire_point
    wheel.spring_arm, wheel.tire_arm = axes @ spring_point, axes @ tire_point


@inline
def _contact_arm(car: Car, wheel: Wheel, params: WheelParams) -> Vec3:
    """Return where the shape that was set down touches the road, from the centre of mass."""
    if not wheel.on_ground or car.params.suspension_model.jounce == "ray":
        return wheel.patch_arm
    axle, tilt = wheel.axle, wheel.tilt
    radial = cross(wheel.heading, axle)
    shoulder = clamp(tilt * (1.0 / _FULL_LEAN), -1.0, 1.0) * params.half_width
    return wheel.patch_arm - (wheel.down + radial) * params.radius - axle * shoulder
