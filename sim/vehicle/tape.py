"""A tape gives vehicles their commands and copies their state, so a whole drive is one call."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt
from msgspec.structs import astuple

from sim.jit import call_with_room
from sim.jit.layout import layout_of
from sim.parameters.channels import read_floats
from sim.scene.results import Results
from sim.scene.scene import Scene
from sim.vehicle.driver.system import driver_row
from sim.vehicle.edits import Drive, existing_vehicles
from sim.vehicle.stages.taping import copy_watched, play_tape
from sim.vehicle.state import TapeInput, VehicleState, Wheel
from sim.vehicle.system import VehicleSystem


class Watched(NamedTuple):
    """The channels of some vehicles and of all their wheels, with a row for each step."""

    vehicles: npt.NDArray[Any]
    wheels: npt.NDArray[Any]


def step_with_tape(
    scene: Scene,
    dt: float,
    count: int,
    inputs: Sequence[tuple[int, Drive]],
    watched: Sequence[int] = (),
) -> tuple[Results, Watched | None]:
    """Take steps, with the same bits as if each input were applied once that many were taken.

    The inputs are checked edits, in order. No observer of edits hears of them.
    """
    if not (inputs or watched):
        return scene.step(dt, count), None
    with scene._gate as core:
        system = existing_vehicles(core)
        tape, first = system.root.tape, core.world.steps
        try:
            _load(system, inputs, watched, count)
            results = scene.step(dt, count)
            call_with_room(play_tape, core.world, system.root)  # Those that follow the last step.
            return results, _read(system, first, count) if watched else None
        finally:
            tape.inputs.count = tape.watched.count = tape.next_input = 0


def _load(
    system: VehicleSystem, inputs: Sequence[tuple[int, Drive]], watched: Sequence[int], count: int
) -> None:
    tape, rows = system.root.tape, []
    held = {it: system.state_of(it).commands for it in {edit.vehicle for _, edit in inputs}}
    led = {it for it in held if driver_row(system.core, it) is not None}
    for step, edit in (it for it in inputs if it[1].vehicle not in led):
        is_new, held[edit.vehicle] = edit.commands != held[edit.vehicle], edit.commands
        rows.append((step, system.index_of(edit.vehicle), is_new, astuple(edit.commands)))
    stored = np.zeros(len(rows), layout_of(TapeInput).dtype)  # Its padding ends up in hashes.
    for i, row in enumerate(rows):
        stored[i] = row
    tape.inputs.assign(stored.tobytes())
    tape.watched.assign(np.array([system.index_of(it) for it in watched], np.int64).tobytes())
    wheels = sum(len(system.params_of(it).wheels) for it in watched)
    for table, width in (tape.steps, 1), (tape.vehicles, len(watched)), (tape.wheels, wheels):
        table.count = 0
        table.make_room(width * (count + 1))
    if watched:
        copy_watched(system.core.world, system.root)


def _read(system: VehicleSystem, first: int, count: int) -> Watched:
    """Return the copies. A step with no substep made none, and left things as they were."""
    tape = system.root.tape
    rows = np.searchsorted(tape.steps.array, np.arange(first, first + count) + 1, "right") - 1
    tables = read_floats(tape.vehicles, VehicleState), read_floats(tape.wheels, Wheel)
    return Watched(*(it.reshape(len(tape.steps), -1).take(rows, axis=0) for it in tables))
