"""Advances the spin of the engine and the wheels, and applies the tires' forces."""

from sim.jit import hot_kernel
from sim.vehicle.frames import is_corrected, push_chassis
from sim.vehicle.stages.explicit_spin import spin_explicitly
from sim.vehicle.stages.gears import advance_shift
from sim.vehicle.stages.implicit_spin import spin_implicitly
from sim.vehicle.stages.reactions import move_roads
from sim.vehicle.state import Car


@hot_kernel
def spin_drivetrain(car: Car) -> None:
    """Take a substep. If corrected, each tire's force becomes the one that it has at the end."""
    advance_shift(car)
    if is_corrected(car):
        spin_implicitly(car)
    else:
        spin_explicitly(car)
    move_roads(car)
    for i in range(len(car.wheels)):
        wheel = car.wheels[i]
        wheel.tire_force = (
            wheel.ahead * wheel.longitudinal_force + wheel.leftward * wheel.lateral_force
        )
        push_chassis(car, wheel.tire_force, wheel.tire_arm)
        wheel.road_impulse += wheel.tire_force * car.dt
        car.state.drive_work += wheel.direct_torque * wheel.spin * car.dt
