"""What each tire meets: its slip, its grip, and whether it is slow enough to stick."""

from sim.jit import hot_kernel, inline, maximum, minimum
from sim.maths.rotation import quat, turn_about
from sim.maths.scalar import curve_at, inverse_root
from sim.maths.trigonometry import atan
from sim.maths.vector import ZERO, cross, dot, unit
from sim.vehicle.frames import is_corrected, left_of
from sim.vehicle.parameters.vehicle import TireModel
from sim.vehicle.parameters.wheel import Tire, WheelParams
from sim.vehicle.stages.creep import holding_speeds
from sim.vehicle.stages.tires import saturate
from sim.vehicle.state import Car, Wheel


@hot_kernel
def measure_slip(car: Car) -> None:
    """Find each tire's directions, speeds, slips, grip and sticking."""
    # Short loops let the processor work on the divisions of several wheels at once.
    for i in range(len(car.wheels)):
        _orient(car, car.wheels[i], car.params.wheels[i])
    for i in range(len(car.wheels)):
        _take_load(car.wheels[i], car.params.wheels[i].tire)
    for i in range(len(car.wheels)):
        _slip(car, car.wheels[i], car.params.wheels[i])
    for i in range(len(car.wheels)):
        _measure_angles(car, car.wheels[i])
    going, stopping = car.state.towed, False
    for i in range(0 if is_corrected(car) else len(car.wheels)):
        going |= car.wheels[i].driven
        stopping |= car.wheels[i].braked
    for i in range(len(car.wheels)):
        wheel = car.wheels[i]
        if is_corrected(car):
            wheel.sticks_lengthwise = wheel.sticks_sideways = False
        else:
            _stick(wheel, car.params.wheels[i], car.params.tire_model, going, stopping, car.dt)


@inline
def _take_load(wheel: Wheel, tire: Tire) -> None:
    share = curve_at(tire.load_filter, wheel.load / tire.rest_load) if wheel.on_ground else 0.0
    wheel.filtered_load, wheel.cornering_stiffness = share * tire.rest_load, tire.lateral_stiffness
    if tire.lateral_saturation > 0.0:
        wheel.cornering_stiffness *= saturate(share * (3.0 / tire.lateral_saturation))


@inline
def _meets_road(car: Car, wheel: Wheel) -> bool:
    return wheel.road_found if car.params.tire_model.slip == "legacy" else wheel.on_ground


@inline
def _orient(car: Car, wheel: Wheel, params: WheelParams) -> None:
    """Find the tire's two directions in the road, and its speeds along them."""
    state, normal, strut = car.state, wheel.road_normal, params.suspension
    if not _meets_road(car, wheel):
        ahead = ZERO
    elif car.params.tire_model.slip == "legacy":  # The unsteered axle's, turned in the road.
        mounting = quat(strut.attachment_rotation) * quat(strut.wheel_rotation)
        axle = state.rotation @ (mounting @ left_of(car.params.chassis))
        ahead = turn_about(normal, wheel.steer) @ unit(cross(axle, normal))
    else:
        ahead = wheel.heading
    # Friction only ever takes energy away if slip is measured where the force acts.
    arm, leftward = wheel.tire_arm if is_corrected(car) else wheel.patch_arm, cross(normal, ahead)
    velocity = state.velocity + cross(state.angular_velocity, arm) - wheel.road_velocity
    wheel.ahead, wheel.leftward = ahead, leftward
    wheel.longitudinal_speed, wheel.lateral_speed = dot(velocity, ahead), dot(velocity, leftward)


@inline
def _measure_angles(car: Car, wheel: Wheel) -> None:
    tilt, squareness = dot(wheel.road_normal, wheel.axle), dot(wheel.road_normal, wheel.upright)
    wheel.lean = atan(tilt / maximum(abs(squareness), 1e-100)) if _meets_road(car, wheel) else 0.0
    wheel.slip_angle = wheel.drift_angle = atan(wheel.drift)


@inline
def _slip(car: Car, wheel: Wheel, params: WheelParams) -> None:
    """Divide the speeds of slipping by that of travel, kept away from zero by an offset."""
    model, tire = car.params.tire_model, params.tire
    road, rim = wheel.longitudinal_speed, wheel.spin * params.radius
    active, lateral_scale = wheel.driven or wheel.braked, abs(road) + model.lateral_offset
    if model.slip == "standard":
        scale = abs(road) + (model.active_offset if active else model.passive_offset)
    else:
        faster = maximum(abs(road), abs(rim))
        scale = faster + model.active_offset if active else maximum(faster, model.passive_offset)
    lengthwise, sideways = rim - road, wheel.lateral_speed
    if is_corrected(car):
        ahead, leftward = holding_speeds(car, wheel, params, scale, lateral_scale)
        lengthwise, sideways = lengthwise - ahead, sideways + leftward
    per_speed, per_lateral_speed = 1.0 / scale, 1.0 / lateral_scale
    slip, drift = lengthwise * per_speed, sideways * per_lateral_speed
    friction = wheel.road_friction * curve_at(tire.friction_vs_slip, abs(slip))
    wheel.longitudinal_slip, wheel.drift, wheel.grip = slip, drift, friction * wheel.filtered_load

    if is_corrected(car):  # Any tire's force per slip is at most its stiffness, and grip / slip.
        sliding = wheel.grip * inverse_root(maximum(slip * slip + drift * drift, 1e-24))
        wheel.longitudinal_rate = minimum(tire.longitudinal_stiffness, sliding) * per_speed
        wheel.lateral_rate = minimum(wheel.cornering_stiffness, sliding) * per_lateral_speed


@inline
def _stick(
    wheel: Wheel, params: WheelParams, model: TireModel, going: bool, stopping: bool, dt: float
) -> None:
    """As PhysX does, hand a direction to a solver row once the tire has crawled for long enough."""
    lengthwise, sideways = model.longitudinal_sticking, model.lateral_sticking
    resting = wheel.grip > 0.0 and not going
    slow = abs(wheel.longitudinal_speed) < lengthwise.speed
    crawls = resting and slow and abs(wheel.spin * params.radius) < lengthwise.speed
    wheel.longitudinal_crawl = wheel.longitudinal_crawl + dt if crawls else 0.0
    crawls = resting and abs(wheel.lateral_speed) < sideways.speed
    wheel.lateral_crawl = wheel.lateral_crawl + dt if crawls else 0.0

    locked = wheel.grip > 0.0 and stopping and slow and wheel.spin == 0.0
    wheel.sticks_lengthwise = locked or wheel.longitudinal_crawl > lengthwise.time
    wheel.sticks_sideways = wheel.longitudinal_crawl > 0.0 and wheel.lateral_crawl > sideways.time
    if wheel.sticks_lengthwise:
        wheel.longitudinal_slip = 0.0
    if wheel.sticks_sideways:
        wheel.slip_angle = 0.0
