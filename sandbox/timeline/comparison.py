"""Compares two recordings: where their frames part, and what was set or done differently."""

import heapq
import itertools
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from sandbox.documents.differences import Change, changes_between, in_words
from sandbox.errors import InputError
from sandbox.timeline.frame import Tuning
from sandbox.timeline.parting import (
    Pairing,
    Parting,
    Played,
    first_parting,
    frames_around,
    shared_instants,
    shared_tables,
)
from sandbox.timeline.recording import Recording
from sim.parameters.paths import unknown_name
from sim.parameters.validation import plain
from sim.vehicle import Commands, Drive


class Deed(NamedTuple):
    """The first input, or the first other edit, that differs."""

    seconds: float
    changes: list[Change]


class Comparison(NamedTuple):
    """All that ``jounce diff`` says."""

    instants: int  # For how many both have frames.
    parting: Parting | None
    spans: tuple[tuple[float, float], ...] | None  # Each one's start and end, if they differ.
    only_in_a: list[str]
    only_in_b: list[str]
    scene: list[Change]
    tuning: list[Change]  # In force where they part, or else at the end.
    first_input: Deed | None
    first_edit: Deed | None
    hashes_part: int | None  # The step, if nothing else differs or explains it.

    @property
    def same(self) -> bool:
        """Whether the same things happen in both, even if by other parameters."""
        lacking = self.spans or self.only_in_a or self.only_in_b or not self.instants
        return not (self.parting or lacking) and self.hashes_part is None


def compare(
    a: Recording,
    b: Recording,
    tolerance: float = 0.0,
    only: Sequence[str] = (),
    track: Callable[[range], Iterator[int]] = iter,
) -> Comparison:
    """Compare the channels that both have, or ``only`` some, as ``position`` or ``wheels.*``."""
    instants, pairing = shared_instants(a, b), Pairing(a.cast, b.cast)
    parting = first_parting(a, b, tolerance, _channels(a, b, only), track)
    rate = min(a.document.rate, b.document.rate)
    spans = tuple(
        (it.steps[0] / it.document.rate, it.steps[-1] / it.document.rate) for it in (a, b)
    )
    same_span = all(abs(x - y) * rate < 1 - 1e-6 for x, y in zip(*spans, strict=True))
    end = min(span[1] for span in spans)
    seconds = parting.seconds if parting else instants[-1] / rate if instants else None
    found = Comparison(
        len(instants),
        parting,
        None if same_span else spans,
        pairing.only_in_a,
        pairing.only_in_b,
        changes_between(a.document, b.document),
        [] if seconds is None else tuning_changes(a, b, seconds),
        _first_input(a, b, pairing, end),
        _first_edit(a, b, pairing, end),
        None,
    )
    explained = found.scene or found.first_input or found.first_edit or a.engine != b.engine
    if found.same and not (tolerance or only or explained) and a.simulated and b.simulated:
        parted = (it for it in instants if a.frame(it).state_hash != b.frame(it).state_hash)
        return found._replace(hashes_part=next(parted, None))
    return found


def _channels(a: Recording, b: Recording, only: Sequence[str]) -> dict[str, list[str]]:
    known = [(table, it.name) for table, channels in shared_tables(a, b).items() for it in channels]
    chosen = set() if only else set(known)
    for pattern in only:
        found = [
            (table, name)
            for table, name in known
            if any(fnmatchcase(it, pattern.lower()) for it in (table, name, f"{table}.{name}"))
        ]
        if not found:
            raise InputError(f"--only: {unknown_name(pattern, {it for _, it in known}, 'channel')}")
        chosen.update(found)
    return {
        table: [it for it in names if it in b.channels.get(table, ()) and (table, it) in chosen]
        for table, names in a.channels.items()
    }


def tuning_changes(a: Played, b: Played, seconds: float) -> list[Change]:
    """Return the parameters in force at a time that differ otherwise than their scenes do."""
    shared = min(len(a.cast.vehicles), len(b.cast.vehicles))

    def in_force(played: Played, tuning: Tuning) -> Any:
        vehicles = [tuning.params_of(it) for it in played.cast.vehicles[:shared]]
        return plain(tuning) | {"vehicles": vehicles}

    at_first = changes_between(*(in_force(it, Tuning(it.document.settings, {})) for it in (a, b)))
    now = changes_between(*(in_force(it, frames_around(it, seconds)[0].tuning) for it in (a, b)))
    return [it for it in now if it not in at_first]


def _timed(recording: Recording, end: float, inputs: bool) -> Iterator[tuple[float, Any]]:
    """Yield the inputs, or the other edits, that act before a time."""
    for step, edit in recording.edits():
        if (seconds := step / recording.document.rate) >= end:
            return
        if isinstance(edit, Drive) == inputs:
            yield round(seconds, 7), edit


def _first_input(a: Recording, b: Recording, pairing: Pairing, end: float) -> Deed | None:
    """Compare the controls in force, however often they were sent."""
    ours = ((time, 0, it.vehicle, it.commands) for time, it in _timed(a, end, True))
    theirs = (
        (time, 1, it.vehicle if pairing.same else int(pairing.id_in_a(it.vehicle)), it.commands)
        for time, it in _timed(b, end, True)
    )
    held: tuple[dict[int, Commands], ...] = {}, {}
    touched: set[int] = set()
    shared = {int(pairing.id_in_a(it.id)) for it in b.cast.vehicles}
    lone = {it.id for it in a.cast.vehicles} - shared | {-1}
    merged = heapq.merge(ours, theirs, key=lambda it: it[0])
    for time, inputs in itertools.groupby(merged, lambda it: it[0]):
        for _, side, vehicle, commands in inputs:
            held[side][vehicle] = commands
            touched.add(vehicle)
        places = (time * it.document.rate for it in (a, b))
        if any(abs(place - round(place)) > 1e-2 for place in places):
            continue  # Only one of them has a step here.
        for vehicle in sorted(touched - lone):
            first, second = (it.get(vehicle, Commands()) for it in held)
            if first != second:
                name = pairing.name_of(vehicle)
                changes = changes_between(first, second)
                return Deed(time, [it._replace(path=f"{name}: {it.path}") for it in changes])
        touched.clear()
    return None


def _first_edit(a: Recording, b: Recording, pairing: Pairing, end: float) -> Deed | None:
    never = (float("inf"), None)
    for (time, ours), (other_time, theirs) in itertools.zip_longest(
        _timed(a, end, False), _timed(b, end, False), fillvalue=never
    ):
        ours, theirs = plain(ours), plain(theirs)
        for key in {"vehicle", "actor", "joint"} & set(theirs or ()):
            theirs[key] = int(pairing.id_in_a(theirs[key]))
        if time != other_time or changes_between(ours, theirs):
            first = min(time, other_time)
            made = (
                _told(ours if time == first else None),
                _told(theirs if other_time == first else None),
            )
            if made[0] == made[1]:  # They differ deep inside.
                return Deed(first, changes_between({ours["edit"]: ours}, {ours["edit"]: theirs}))
            return Deed(first, [Change("edit", *made)])
    return None


def _told(edit: dict[str, Any] | None) -> str:
    if edit is None:
        return "none"
    fields = ", ".join(f"{key}={in_words(it)}" for key, it in edit.items() if key != "edit")
    return f"{edit['edit']}({fields})"
