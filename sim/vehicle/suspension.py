"""Sets each wheel down on its road, and finds the forces of the springs and the anti-roll bars."""

from sim.jit import inline, kernel, maximum, sqrt
from sim.maths.rotation import Mat3, axes_of, quat
from sim.maths.scalar import clamp, curve_at, path_at, side
from sim.maths.vector import ZERO, Vec3, cross, dot, flattened, vec3
from sim.vehicle.frames import knuckle, left_of, push_chassis, wheel_centre
from sim.vehicle.state import Car, Wheel
from sim.vehicle.wheel_params import Suspension, WheelParams


@kernel
def compress_suspension(car: Car) -> None:
    """Find each wheel's jounce, then its compliance and its load."""
    chassis, model = car.params.chassis, car.params.suspension_model
    axes, gravity = axes_of(car.state.rotation), vec3(car.world.settings.gravity)
    for i in range(len(car.wheels)):
        wheel, params = car.wheels[i], car.params.wheels[i]
        suspension = params.suspension
        carrier = knuckle(chassis, suspension, wheel.steer, 0.0)
        top = axes @ wheel_centre(suspension, carrier, suspension.travel)
        wheel.down = axes @ vec3(suspension.direction)
        wheel.hub_rotation = carrier * quat(suspension.wheel_rotation)

        jounce, wheel.separation = 0.0, suspension.travel
        if wheel.road_found:
            jounce, wheel.separation = _settle(
                wheel, suspension, _clearance(car, axes, wheel, params, top)
            )
        _set_jounce(wheel, params, jounce, model.limit_expansion, gravity, car.dt)
        wheel.patch_arm = top + wheel.down * (suspension.travel - wheel.jounce + params.radius)
        _comply(car, axes, wheel, suspension)

        wheel.on_ground, wheel.load = wheel.separation <= 0.0, 0.0
        if wheel.on_ground and model.force == "standard":
            wheel.load = _load(wheel, suspension, gravity)
        elif wheel.on_ground:
            wheel.load = _legacy_load(wheel, suspension, gravity)
        wheel.spring_force = wheel.road_normal * wheel.load
        push_chassis(car.state, wheel.spring_force, wheel.spring_arm)

    for i in range(len(car.params.anti_roll_bars)):
        bar = car.params.anti_roll_bars[i]
        first, second = car.wheels[bar.wheels[0]], car.wheels[bar.wheels[1]]
        force = bar.stiffness * (first.jounce - second.jounce)
        # As in PhysX, only the moments reach the chassis, and no tire's load changes.
        car.state.torque += _bar_moment(second, force) - _bar_moment(first, force)


@inline
def _bar_moment(wheel: Wheel, force: float) -> Vec3:
    return cross(wheel.spring_arm, wheel.down * force) if wheel.jounce != 0.0 else ZERO


@inline
def _clearance(car: Car, axes: Mat3, wheel: Wheel, params: WheelParams, top: Vec3) -> float:
    """Return the height of the fully drooped wheel's lowest point over the road."""
    normal = wheel.road_normal
    drooped = car.state.position + top + wheel.down * params.suspension.travel
    height = dot(normal, drooped) - wheel.road_level
    if car.params.suspension_model.jounce == "ray":
        return height - params.radius * abs(dot(normal, wheel.down))
    tilt = dot(normal, axes @ (wheel.hub_rotation @ left_of(car.params.chassis)))
    return (
        height
        - params.radius * sqrt(maximum(1.0 - tilt * tilt, 0.0))
        - params.half_width * abs(tilt)
    )


@inline
def _settle(wheel: Wheel, suspension: Suspension, clearance: float) -> tuple[float, float]:
    """Return the jounce that puts the wheel on the road, and the separation that is left."""
    slope = dot(wheel.road_normal, wheel.down)
    if clearance > 0.0:
        return 0.0, clearance
    if slope == 0.0:
        return (wheel.jounce if wheel.jounce_known else suspension.travel), clearance
    needed = clearance / slope
    jounce = clamp(needed, 0.0, suspension.travel)
    return jounce, 0.0 if jounce == needed else clearance - jounce * slope


@inline
def _set_jounce(
    wheel: Wheel, params: WheelParams, jounce: float, limited: bool, gravity: Vec3, dt: float
) -> None:
    rate = (jounce - wheel.jounce) / dt if wheel.jounce_known else 0.0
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
def _comply(car: Car, axes: Mat3, wheel: Wheel, suspension: Suspension) -> None:
    """Read the four compliance graphs."""
    share = wheel.jounce / suspension.travel
    wheel.toe, wheel.camber = curve_at(suspension.toe, share), curve_at(suspension.camber, share)
    if wheel.toe != 0.0 or wheel.camber != 0.0:
        carrier = knuckle(car.params.chassis, suspension, wheel.steer + wheel.toe, wheel.camber)
        wheel.hub_rotation = carrier * quat(suspension.wheel_rotation)
    attachment, turn = vec3(suspension.attachment), quat(suspension.attachment_rotation)
    wheel.spring_point = attachment + turn @ path_at(suspension.force_point, share)
    wheel.tire_point = attachment + turn @ path_at(suspension.tire_force_point, share)
    wheel.spring_arm, wheel.tire_arm = axes @ wheel.spring_point, axes @ wheel.tire_point


@inline
def _load(wheel: Wheel, suspension: Suspension, gravity: Vec3) -> float:
    """Add up the spring, the damper, and the weight that the linkage carries across them.

    As in PhysX it is not clamped, so a damper that extends fast pulls the chassis down.
    """
    normal, weight = wheel.road_normal, gravity * suspension.sprung_mass
    strut = suspension.stiffness * wheel.jounce + suspension.damping * wheel.jounce_rate
    linkage = dot(normal, flattened(weight, wheel.down)) if dot(normal, weight) < 0.0 else 0.0
    return -dot(normal, wheel.down) * strut - linkage


@inline
def _legacy_load(wheel: Wheel, suspension: Suspension, gravity: Vec3) -> float:
    """PhysX 4's spring carries the sprung weight at its rest position, whatever its stiffness."""
    normal, weight = wheel.road_normal, gravity * suspension.sprung_mass
    carried = maximum(dot(weight, wheel.down), 0.0)
    from_rest = wheel.jounce + suspension.rest_distance - suspension.travel
    strut = (
        maximum(carried + suspension.stiffness * from_rest, 0.0)
        + suspension.damping * wheel.jounce_rate
    )
    linkage = dot(normal, flattened(weight, wheel.down)) if carried > 0.0 else 0.0
    return -dot(normal, wheel.down) * strut - linkage
