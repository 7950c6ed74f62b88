"""The order of a vehicle's stages.

Each vehicle goes through all its stages before the next begins. Its records thus stay in the
nearest cache, and every vehicle can have its own number of substeps.
"""

from collections.abc import Callable
from typing import TypeAlias

from sim.jit import inline, invoke, kernel, link
from sim.state.world import World
from sim.vehicle.actor_link import car_at
from sim.vehicle.controls import respond_to_commands
from sim.vehicle.differentials import share_torque
from sim.vehicle.drivetrain import spin_drivetrain
from sim.vehicle.gears import select_gear
from sim.vehicle.motion import move_chassis, roll_wheels
from sim.vehicle.road import find_road
from sim.vehicle.slip import measure_slip
from sim.vehicle.state import Car, Fleet
from sim.vehicle.suspension import compress_suspension
from sim.vehicle.tires import apply_tire_forces

Stages: TypeAlias = tuple[Callable[[Car], None], ...]

BEFORE: Stages = (select_gear, respond_to_commands, share_torque, find_road)
SUBSTEP_GROUP: Stages = (
    compress_suspension,
    measure_slip,
    apply_tire_forces,
    spin_drivetrain,
    move_chassis,
)
AFTER: Stages = (roll_wheels,)


def link_sequence(fleet: Fleet) -> None:
    """Store the addresses of the stages in a new fleet."""
    for stage in BEFORE + SUBSTEP_GROUP + AFTER:
        fleet.calls[fleet.calls.add()] = link(stage, Car)
    fleet.substep_calls = len(BEFORE), len(BEFORE + SUBSTEP_GROUP)


@kernel
def run_sequences(world: World, fleet: Fleet) -> None:
    """Take every vehicle that is awake through its stages."""
    first, end = fleet.substep_calls
    for i in range(len(fleet.vehicles)):
        car = car_at(world, fleet, i, world.dt)
        if car.state.asleep:
            continue
        _run(fleet, 0, first, car)
        substepping = car_at(world, fleet, i, world.dt / car.params.substeps)
        for _ in range(car.params.substeps):
            _run(fleet, first, end, substepping)
        _run(fleet, end, len(fleet.calls), car)


@inline
def _run(fleet: Fleet, first: int, end: int, car: Car) -> None:
    for call in range(first, end):
        invoke(fleet.calls[call], (car,))
