"""Takes each vehicle through its sequence.

A few go through all their components before the next few begin. Their records thus stay in the
nearest cache, which meanwhile takes in the next ones'. Every vehicle can also have its own
components and substeps.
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
from sim.vehicle.state import Car, Fleet, Instruction, VehicleState

_LEVELS = MAX_DEPTH + 1
# Like vehicles take each instruction in turn, so that one's divisions overlap the next one's work.
_CONVOY = 8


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
        _follow_instructions(world, fleet, i, i + 1)


@subroutine
def _take_through(world: World, fleet: Fleet, rows: range) -> None:
    for first in range(rows.start, rows.stop, _CONVOY):
        leader, end = first, min(first + _CONVOY, rows.stop)
        for i in range(first, end):
            prefetch(part_of(fleet.vehicles, min(i + _CONVOY, len(fleet.vehicles) - 1), 1))
            begin_step(car_at(world, fleet, i, world.dt))
        for i in range(first + 1, end + 1):
            if i == end or not _go_alike(fleet, fleet.vehicles[leader], fleet.vehicles[i]):
                if not fleet.vehicles[leader].asleep:
                    _follow_instructions(world, fleet, leader, i)
                leader = i
        for i in range(first, end):
            sum_up(car_at(world, fleet, i, world.dt), fleet.loose_ends[i])


@inline
def _is_slow(fleet: Fleet, state: VehicleState) -> bool:
    return abs(state.speed) <= fleet.models[state.model].params.slow_speed


@inline
def _go_alike(fleet: Fleet, a: VehicleState, b: VehicleState) -> bool:
    is_alike = (
        a.model == b.model and a.asleep == b.asleep and _is_slow(fleet, a) == _is_slow(fleet, b)
    )
    return is_alike and not fleet.models[a.model].runs_users_code


@inline
def _follow_instructions(world: World, fleet: Fleet, first: int, end: int) -> None:
    """Take some vehicles through the sequence that they share."""
    car, loops = car_at(world, fleet, first, world.dt), raw_scratch(_Loop, _LEVELS)
    loops[0], count = _Loop(0, 1, car.dt), len(car.wheels)
    slow, at, depth = _is_slow(fleet, car.state), 0, 0
    fetched = car.state.first_wheel + count * (end - first)
    last_fetched = min(fetched + count * (end - first), len(fleet.wheels))
    while at < car.model.instruction_count:
        instruction, (start, rounds_left, dt) = car.model.instructions[at], loops[depth]
        if instruction.kind == "call":
            for i in range(first, end):
                state = fleet.vehicles[i]
                wheels = part_of(fleet.wheels, state.first_wheel, count)
                _call(
                    instruction,
                    Car(world, car.model, car.params, state, wheels, dt),
                    fleet.memories,
                )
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
