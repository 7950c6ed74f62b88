"""The two ends of a step that work a tape. With none loaded they do nothing."""

from sim.collision.waking import wake
from sim.jit import kernel, push, reserve
from sim.state.world import World
from sim.vehicle.frames import car_at, is_corrected
from sim.vehicle.state import Fleet


@kernel
def play_tape(world: World, fleet: Fleet) -> None:
    """Do what ``Drive`` does, for each input that is due."""
    tape = fleet.tape
    reserve(world.awake, len(world.bodies))
    while tape.next_input < len(tape.inputs) and tape.inputs[tape.next_input].step <= world.steps:
        given = tape.inputs[tape.next_input]
        car = car_at(world, fleet, given.vehicle, world.dt)
        if given.is_new and is_corrected(car):
            wake(world, car.state.body)
        car.state.commands = given.commands
        tape.next_input += 1


@kernel
def copy_watched(world: World, fleet: Fleet) -> None:
    """Copy the watched vehicles and their wheels, once a step's last substep is done."""
    tape = fleet.tape
    if not len(tape.watched) or (world.substeps_done and len(tape.steps)):
        return
    tape.steps[push(tape.steps)] = world.steps
    for i in range(len(tape.watched)):
        car = car_at(world, fleet, tape.watched[i], world.dt)
        tape.vehicles[push(tape.vehicles)] = car.state
        for k in range(len(car.wheels)):
            tape.wheels[push(tape.wheels)] = car.wheels[k]
