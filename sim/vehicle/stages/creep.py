"""Static friction, in the corrected behaviour.

A tire makes force only by slipping, so at a standstill it would creep. A crawling tire therefore
remembers how far it has crept, and counts that as a further speed of slip. It gives by a few
millimetres, like a spring, and then holds with any force up to its grip.
"""

from sim.jit import inline, maximum, minimum
from sim.maths.rotation import to_local
from sim.maths.scalar import clamp
from sim.maths.vector import dot
from sim.vehicle.parameters.wheel import WheelParams
from sim.vehicle.state import Car, Wheel

_HOLD_RATE = 12.0  # 1/s; the speed that counts for each unit of creep.
_MOST_PER_STEP = 0.5  # Of the creep, that one step may undo.
_SATURATING = 4.0  # At this many times grip / stiffness, any slip gives all of the grip.


@inline
def rolls_slowly(car: Car, index: int) -> bool:
    """Tell whether a wheel turns slowly enough for its tire to take hold."""
    rim_speed = car.wheels[index].spin * car.params.wheels[index].radius
    return abs(rim_speed) < car.params.tire_model.longitudinal_sticking.speed


@inline
def measure_creep(car: Car) -> None:
    """Add each tire's slip over the step, from where the scene really left it and its road."""
    world, state, model = car.world, car.state, car.params.tire_model
    pose = world.bodies[state.body].pose
    slow, sideways = (
        model.longitudinal_sticking.speed * car.dt,
        model.lateral_sticking.speed * car.dt,
    )
    for i in range(len(car.wheels)):
        wheel = car.wheels[i]
        rolled = wheel.spin * car.params.wheels[i].radius * car.dt  # As the scene moves a body.
        wheel.hold = 0.0
        if rolls_slowly(car, i) and sideways > 0.0:
            start = state.start_pose @ wheel.tire_point
            carried = start + wheel.road_velocity * car.dt
            if wheel.road_actor:
                carried = world.bodies[wheel.road_body].pose @ to_local(wheel.road_pose, start)
            moved = pose @ wheel.tire_point - carried
            ahead, leftward = dot(moved, wheel.ahead), dot(moved, wheel.leftward)
            wheel.longitudinal_creep += ahead - rolled
            wheel.lateral_creep += leftward
            pace = maximum(maximum(abs(ahead), abs(rolled)) / slow, abs(leftward) / sideways)
            wheel.hold = maximum(1.0 - pace, 0.0)


@inline
def holding_speeds(
    car: Car, wheel: Wheel, params: WheelParams, scale: float, lateral_scale: float
) -> tuple[float, float]:
    """Return the speeds that stand for a tire's creep, which is kept to what its grip can use."""
    grip = wheel.road_friction * wheel.filtered_load
    if wheel.hold == 0.0 or grip <= 0.0:
        wheel.longitudinal_creep = wheel.lateral_creep = 0.0
        return 0.0, 0.0
    rate = minimum(_HOLD_RATE, _MOST_PER_STEP / car.world.dt)
    # Against a pull that the scene's solver brings, as of a trailer, it must gain speed beforehand.
    lead = grip * car.world.dt * len(car.wheels) / car.params.chassis.mass
    most = (
        wheel.hold * (lead + _SATURATING * grip * scale / params.tire.longitudinal_stiffness) / rate
    )
    wheel.longitudinal_creep = clamp(wheel.longitudinal_creep, -most, most)
    most = (
        wheel.hold * (lead + _SATURATING * grip * lateral_scale / wheel.cornering_stiffness) / rate
    )
    wheel.lateral_creep = clamp(wheel.lateral_creep, -most, most)
    return wheel.longitudinal_creep * rate, wheel.lateral_creep * rate
