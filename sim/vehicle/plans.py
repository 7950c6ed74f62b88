"""Turns a vehicle's parameters into a model, with its sequence as a flat list of instructions."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec
import xxhash

from sim.geometry.custom import registered
from sim.jit import Record, part_of
from sim.jit.layout import layout_of
from sim.jit.spans import retyped
from sim.parameters.paths import ParameterError
from sim.state.queries import Candidate
from sim.vehicle.parameters.layout import as_driven
from sim.vehicle.parameters.sequence import (
    MAX_ENTRIES,
    MAX_REPEATS,
    REGISTERED,
    Entries,
    checked_parameters,
    names_in,
    with_components_placed,
)
from sim.vehicle.parameters.vehicle import VehicleParams
from sim.vehicle.state import Model

_WORD = 8


class Memory(NamedTuple):
    """Where a component keeps its record, among the words of one vehicle."""

    record: type[Record]
    first: int
    words: int


class Plan(NamedTuple):
    """All that is derived from some parameters."""

    params: VehicleParams
    model: Model
    memories: dict[str, Memory]
    digest: int

    @property
    def words(self) -> int:
        """How much memory each vehicle needs."""
        return sum(memory.words for memory in self.memories.values())


def running_order(params: VehicleParams) -> Entries:
    """Return a vehicle's sequence with all its components in place. Unknown ones are refused."""
    entries = with_components_placed(params.sequence, params.components)
    if sum(1 for _ in _instructions(entries, params, 1)) > MAX_ENTRIES:
        raise ParameterError("sequence", f"has room for {MAX_ENTRIES} entries; a group takes two")
    return entries


def plan_of(params: VehicleParams) -> Plan:
    """Link the components, which compiles any that has never been used."""
    entries, model = running_order(params), Model()
    model.params = as_driven(params)
    for name in ("pre_filter", "post_filter"):
        if kernel := getattr(params.suspension_model, name):
            try:
                setattr(model, name, registered(kernel, Candidate))
            except ParameterError as error:
                raise ParameterError(f"suspension_model.{name}", error.reason) from None

    names = list(dict.fromkeys(names_in(entries)))
    ours = all(REGISTERED[name].update.name.startswith("sim.") for name in names)
    model.runs_users_code = not ours or model.pre_filter != 0 or model.post_filter != 0
    places, memories = _store_parameters(model, params, names), _lay_out_memories(names)
    for model.instruction_count, (name, fields) in enumerate(_instructions(entries, params, 1), 1):
        if name:
            fields["code"] = REGISTERED[name].update.address()
            fields["parameters"] = places.get(name, -1)
            fields["memory"] = memories[name].first if name in memories else -1
        for field, value in fields.items():
            setattr(model.instructions[model.instruction_count - 1], field, value)
    digest = xxhash.xxh3_64_intdigest(msgspec.msgpack.encode(params)) >> 1
    return Plan(params, model, memories, digest)


def _words_of(kind: Any) -> int:
    return -(-layout_of(kind).size // _WORD)


def _store_parameters(model: Model, params: VehicleParams, names: list[str]) -> dict[str, int]:
    places, used, room = {}, 0, len(model.words)
    for name in names:
        if kind := REGISTERED[name].parameters:
            places[name], used = used, used + _words_of(kind)
            if used > room:
                raise ParameterError("components", f"their parameters exceed {room * _WORD} bytes")
            values = checked_parameters(name, params.components.get(name, {}))
            retyped(kind, part_of(model.words, places[name], 0))[0] = values
    return places


def _lay_out_memories(names: list[str]) -> dict[str, Memory]:
    memories, used = {}, 0
    for name in names:
        if record := REGISTERED[name].memory:
            memories[name] = Memory(record, used, _words_of(record))
            used += _words_of(record)
    return memories


def _instructions(
    entries: Entries, params: VehicleParams, repeats: int
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield each instruction's component, if it has one, and its fields."""
    if repeats > MAX_REPEATS:
        raise ParameterError("sequence", f"its substeps multiply to more than {MAX_REPEATS:,}")
    for entry in entries:
        if isinstance(entry, str):
            yield entry, {"kind": "call"}
            continue
        fast = entry.substeps or params.substeps
        slow = entry.slow_substeps or entry.substeps or params.slow_substeps or fast
        yield "", {"kind": "begin", "substeps": fast, "slow_substeps": slow}
        yield from _instructions(entry.components, params, repeats * max(fast, slow))
        yield "", {"kind": "end"}
