"""Takes each vehicle through its sequence.

One goes through all its components before the next begins. Its records thus stay in the nearest
cache, which meanwhile takes in the next one's. Every vehicle can also have its own components
and substeps.
"""

from typing import NamedTuple

from sim.jit import (
    Span,
    inline,
    invoke,
    kernel,
    part_of,
    prefetch,
    raw_scratch,
    resize,
    share_out,
    subroutine,
)
from sim.state.world import World
from sim.vehicle.frames import car_at
from sim.vehicle.parameters.sequence import MAX_DEPTH
from sim.vehicle.stages.reading import begin_step
from sim.vehicle.stages.writing import sum_up
from sim.vehicle.state import Car, Fleet, Instruction

_LEVELS = MAX_DEPTH + 1


class _Loop(NamedTuple):
    start: int
    rounds_left: int
    dt: float


@kernel
def run_sequences(world: World, fleet: Fleet) -> None:
    """Run the instructions of every vehicle that is awake."""
    resize(fleet.loose_ends, len(fleet.vehicles))
    share_out(world.crew, _take_through, (world, fleet), range(len(fleet.vehicles)), fleet.grain)


@kernel
def run_components(world: World, fleet: Fleet) -> None:
    """Run them on the working copies as they stand, for a rig that has no actors."""
    for i in range(len(fleet.vehicles)):
        _follow_instructions(car_at(world, fleet, i, world.dt), fleet)


@subroutine
def _take_through(world: World, fleet: Fleet, rows: range) -> None:
    for i in rows:
        car = car_at(world, fleet, i, world.dt)
        prefetch(part_of(fleet.vehicles, min(i + 1, len(fleet.vehicles) - 1), 1))
        begin_step(car)
        if not car.state.asleep:
            _follow_instructions(car, fleet)
        sum_up(car, fleet.loose_ends[i])


@inline
def _follow_instructions(car: Car, fleet: Fleet) -> None:
    loops = raw_scratch(_Loop, _LEVELS)
    loops[0] = _Loop(0, 1, car.dt)
    slow, at, depth = abs(car.state.speed) <= car.params.slow_speed, 0, 0
    fetched = car.state.first_wheel + len(car.wheels)
    last_fetched = min(fetched + len(car.wheels), len(fleet.wheels))
    while at < car.model.instruction_count:
        instruction, (start, rounds_left, dt) = car.model.instructions[at], loops[depth]
        if instruction.kind == "call":
            within = Car(car.world, car.model, car.params, car.state, car.wheels, dt)
            _call(instruction, within, fleet.memories)
            if depth and at & 1 and fetched < last_fetched:  # Any faster, and it would wait.
                prefetch(part_of(fleet.wheels, fetched, 1))
                fetched += 1
        elif instruction.kind == "begin":
            rounds, depth = instruction.slow_substeps if slow else instruction.substeps, depth + 1
            loops[depth] = _Loop(at, rounds, dt / rounds)
        elif rounds_left > 1:
            loops[depth], at = _Loop(start, rounds_left - 1, dt), start
        else:
            depth -= 1
        at += 1


@inline
def _call(call: Instruction, car: Car, memories: Span[int]) -> None:
    parameters = part_of(car.model.words, call.parameters, 0)
    memory = part_of(memories, car.state.first_word + call.memory, 0)
    if call.parameters < 0 and call.memory < 0:
        invoke(call.code, (car,))
    elif call.memory < 0:
        invoke(call.code, (car, parameters))
    elif call.parameters < 0:
        invoke(call.code, (car, memory))
    else:
        invoke(call.code, (car, parameters, memory))
