"""What the engine gives and takes, in either behaviour."""

from sim.jit import inline
from sim.maths.scalar import curve_at
from sim.vehicle.stages.gears import clutch_engagement
from sim.vehicle.state import Car


@inline
def fire_engine(car: Car) -> float:
    """Set and return the torque that the throttle gives at the present speed."""
    engine, state = car.params.engine, car.state
    available = curve_at(engine.torque_curve, state.engine_speed / engine.max_speed)
    state.engine_torque = state.engine_throttle * engine.peak_torque * available
    return state.engine_torque


@inline
def engine_damping(car: Car) -> float:
    """Blend the three rates by the throttle and the clutch."""
    engine, engagement = car.params.engine, clutch_engagement(car)
    coasting = engagement * engine.damping_engaged + (1.0 - engagement) * engine.damping_disengaged
    return coasting + car.state.engine_throttle * (engine.damping_full_throttle - coasting)
