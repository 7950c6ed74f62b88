"""Advances the spin of the engine and the wheels, and applies the tires' forces."""

from sim.jit import hot_kernel
from sim.maths.vector import ZERO, cross
from sim.vehicle.frames import is_corrected, load_chassis
from sim.vehicle.stages.explicit_spin import spin_explicitly
from sim.vehicle.stages.gears import advance_shift
from sim.vehicle.stages.implicit_spin import spin_implicitly
from sim.vehicle.stages.reactions import move_road
from sim.vehicle.state import Car


@hot_kernel
def spin_drivetrain(car: Car) -> None:
    """Take a substep. If corrected, each tire's force becomes the one that it has at the end."""
    advance_shift(car)
    if is_corrected(car):
        spin_implicitly(car)
    else:
        spin_explicitly(car)
    force, moment, power = ZERO, ZERO, 0.0
    for i in range(len(car.wheels)):
        wheel = car.wheels[i]
        pull = wheel.ahead * wheel.longitudinal_force + wheel.leftward * wheel.lateral_force
        force, moment, wheel.tire_force = force + pull, moment + cross(wheel.tire_arm, pull), pull
        power += wheel.direct_torque * wheel.spin
        if wheel.road_yields:
            move_road(car, wheel)
    load_chassis(car, force, moment)
    car.state.drive_work += power * car.dt
