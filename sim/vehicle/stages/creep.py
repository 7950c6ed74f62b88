"""Static friction, in the corrected behaviour.

A tire makes force only by slipping, so at a standstill it would creep. A crawling tire therefore
remembers how far it has crept, and counts that as a further speed of slip. It gives by a few
millimetres, like a spring, and then holds with any force up to its grip.
"""

from sim.jit import inline, maximum, minimum
from sim.maths.scalar import clamp
from sim.maths.vector import dot
from sim.vehicle.parameters.wheel import WheelParams
from sim.vehicle.state import Car, Wheel

_HOLD_RATE = 12.0  # 1/s; the speed that counts for each unit of creep.
_MOST_PER_STEP = 0.5  # Of the creep, that one step may undo.
_SATURATING = 4.0  # At this many times grip / stiffness, any slip gives all of the grip.


@inline
def measure_creep(car: Car) -> None:
    """Add each tire's slip over the step, from where the scene really left it and its road."""
    world, state = car.world, car.state
    pose = world.bodies[state.body].pose
    for i in range(len(car.wheels)):
        wheel = car.wheels[i]
        if abs(wheel.longitudinal_speed) >= car.params.tire_model.longitudinal_sticking.speed:
            continue
        road = wheel.road_velocity * car.dt
        if wheel.road_actor:
            road = world.bodies[wheel.road_body].pose @ wheel.road_mark - wheel.road_point
        slip = pose @ wheel.tire_point - state.start_pose @ wheel.tire_point - road
        rolled = wheel.spin * car.params.wheels[i].radius * car.dt  # As the scene moves a body.
        wheel.longitudinal_creep += dot(slip, wheel.ahead) - rolled
        wheel.lateral_creep += dot(slip, wheel.leftward)


@inline
def holding_speeds(
    car: Car, wheel: Wheel, params: WheelParams, scale: float, lateral_scale: float
) -> tuple[float, float]:
    """Return the speeds that stand for a tire's creep. It lets go gradually as it gets moving."""
    model = car.params.tire_model
    rolling = maximum(abs(wheel.longitudinal_speed), abs(wheel.spin * params.radius))
    slow, sideways = model.longitudinal_sticking.speed, model.lateral_sticking.speed
    grip = wheel.road_friction * wheel.filtered_load
    if not (rolling < slow and abs(wheel.lateral_speed) < sideways and grip > 0.0):
        wheel.longitudinal_creep = wheel.lateral_creep = 0.0
        return 0.0, 0.0
    hold = 1.0 - maximum(rolling / slow, abs(wheel.lateral_speed) / sideways)
    rate = minimum(_HOLD_RATE, _MOST_PER_STEP / car.world.dt)
    force = hold * _SATURATING * grip / rate
    most = force * scale / params.tire.longitudinal_stiffness
    wheel.longitudinal_creep = clamp(wheel.longitudinal_creep, -most, most)
    most = force * lateral_scale / wheel.cornering_stiffness
    wheel.lateral_creep = clamp(wheel.lateral_creep, -most, most)
    return wheel.longitudinal_creep * rate, wheel.lateral_creep * rate
