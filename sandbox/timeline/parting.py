"""Finds the first step, object and field at which the frames of two runs part."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np
import numpy.typing as npt

from sandbox.documents.cast import Cast
from sandbox.documents.scene_file import SceneDocument
from sandbox.documents.systems import systems_behind
from sandbox.timeline.frame import Frame, Readings, tables_with
from sim.parameters.channels import Channel

Floats: TypeAlias = npt.NDArray[np.float64]

_CAUSES = "vehicles", "wheels"
_HOLD_IDS = {"id", "first", "second", "actor", "road_actor", "joint", "island"}
_UNMATCHED = -1
_SAME_INSTANT = 1e-6  # In steps.


class Played(Protocol):
    """A ``Recording`` or a ``Source``."""

    @property
    def document(self) -> SceneDocument: ...
    @property
    def cast(self) -> Cast: ...
    @property
    def steps(self) -> range: ...
    def frame(self, step: int) -> Frame: ...


class Gap(NamedTuple):
    """One number that differs."""

    object: str
    field: str
    unit: str
    a: float
    b: float


class Parting(NamedTuple):
    """The first instant at which any number differs, with the likeliest causes first."""

    step: int
    step_of_b: int  # It is another only if the rates differ.
    seconds: float
    gaps: list[Gap]


def _names_of(cast: Cast) -> list[tuple[str, int]]:
    """Return what each id stands for: a name, and how many of that name came before."""
    names = [f"actor {it.prop.name!r}" if it.prop.name else "actor" for it in cast.actors]
    names += ["vehicle"] * len(cast.vehicles) + ["joint"] * len(cast.joints)
    names += [it.system.title.lower() for it in cast.members]
    seen = Counter[str]()
    numbered = []
    for name in names:
        numbered.append((name, seen[name]))
        seen[name] += 1
    return numbered


class Pairing:
    """Pairs the objects of two casts by name and order, and those of later edits by order."""

    def __init__(self, a: Cast, b: Cast) -> None:
        self._a, self._b = a, b
        self._names, names_b = _names_of(a), _names_of(b)
        self.same = self._names == names_b
        ids = {name: id_ for id_, name in enumerate(self._names, 1)}
        self._ids_in_a = np.array([0, *(ids.get(name, _UNMATCHED) for name in names_b)])
        self._lone_in_a = sorted(set(ids.values()) - set(self._ids_in_a.tolist()))
        self.only_in_a = [self.name_of(id_) for id_ in self._lone_in_a]
        self.only_in_b = [f"{it[0]} (id {i})" for i, it in enumerate(names_b, 1) if it not in ids]

    def name_of(self, id_: int) -> str:
        """Return the name of one of A's objects."""
        if not 0 < id_ <= len(self._names):
            return f"object {id_}" if id_ else "the world"
        name, number = self._names[id_ - 1]
        if name == "vehicle":
            name = f"vehicle {self._a.vehicles[number].entrant.document.name!r}"
        return f"{name} (id {id_})"

    def id_in_a(self, ids: Any) -> Any:
        """Return the ids that A has for some of B's, with -1 for those that it lacks."""
        ids, last = np.nan_to_num(ids).astype(int), len(self._ids_in_a) - 1
        later = ids - last + len(self._names)
        return np.where(ids > last, later, self._ids_in_a[np.clip(ids, 0, last)])

    def rows(self, frame: Frame, table: str, of_b: bool) -> tuple[Readings, Floats]:
        """Return the rows that concern shared objects, in A's ids, and a key that pairs each."""
        rows = frame.table(table)
        channels = [it for it in rows.dtype.names or () if it in _HOLD_IDS]
        if not self.same and of_b:
            rows = rows.copy()
            for channel in channels:
                rows[channel] = self.id_in_a(rows[channel])
        if table == "wheels":
            owners, places = _wheel_owners(frame, self._b if of_b else self._a)
            owners = self.id_in_a(owners) if of_b and not self.same else owners
            keys, concerned = owners + places / 1024, [owners]
        else:
            keys = rows["id"] if "id" in channels else np.zeros(len(rows))
            concerned = [keys] if "id" in channels else [rows[it] for it in channels]
        if self.same or not concerned:
            return rows, keys
        shared = ~np.isin(concerned, [_UNMATCHED] if of_b else self._lone_in_a).any(0)
        return rows[shared], keys[shared]

    def describe(self, table: str, row: Any, key: float, place: int) -> str:
        """Name the object of one of A's rows."""
        names = row.dtype.names
        if table == "wheels":
            owner = f" of {self.name_of(int(key))}" if int(key) else ""
            return f"wheel {round(key % 1 * 1024)}{owner}"
        if "id" in names:
            return self.name_of(int(key))
        if "first" in names:
            pair = " and ".join(self.name_of(int(row[it])) for it in ("first", "second"))
            return f"{table[:-1]} {place}, of {pair}"
        return f"{table[:-1]} {place}"


def _wheel_owners(frame: Frame, cast: Cast) -> tuple[Floats, Floats]:
    """Return each wheel's vehicle and number. Those of vehicles that edits added share id 0."""
    counts = {it.id: len(it.params.wheels) for it in cast.vehicles}
    owners, places = np.zeros(len(frame.wheels)), np.arange(len(frame.wheels), dtype=float)
    at = 0
    for id_ in frame.vehicles["id"].tolist():
        end = at + counts.get(id_, 0)
        owners[at:end] = id_
        places[at:end] -= at
        at = end
    return owners, places


def shared_instants(a: Played, b: Played) -> range:
    """Return the steps, of the one with the lower rate, for whose times both have frames."""
    slow, fast = sorted((a, b), key=lambda it: it.document.rate)
    ratio = slow.document.rate / fast.document.rate
    first = math.ceil(fast.steps[0] * ratio - _SAME_INSTANT * ratio)
    last = math.floor(fast.steps[-1] * ratio + _SAME_INSTANT * ratio)
    return range(max(first, slow.steps[0]), min(last, slow.steps[-1]) + 1)


def shared_tables(a: Played, b: Played) -> dict[str, tuple[Channel, ...]]:
    """Return the channels of each table that the frames of both have."""
    return tables_with(it for it in systems_behind(a.document) if it in systems_behind(b.document))


def frames_around(played: Played, seconds: float) -> list[Frame]:
    """Return the frame of a time, or else the two beside it, the nearer first."""
    place = seconds * played.document.rate
    steps = {math.floor(place + _SAME_INSTANT), math.ceil(place - _SAME_INSTANT)}
    inside = [it for it in steps if it in played.steps] or [round(place)]
    return [played.frame(it) for it in sorted(inside, key=lambda it: abs(it - place))]


def first_parting(
    a: Played,
    b: Played,
    tolerance: float = 0.0,
    channels: Mapping[str, Sequence[str]] | None = None,
    track: Callable[[range], Iterator[int]] = iter,
) -> Parting | None:
    """Compare some ``channels`` by table, or all. ``tolerance`` is in each one's own unit.

    A time that falls between two frames of the faster run may have any value between theirs.
    """
    known = shared_tables(a, b)
    if channels is None:
        channels = {table: [it.name for it in known[table]] for table in known}
    if a.document.rate != b.document.rate:  # Each event is of one step.
        channels = {table: names for table, names in channels.items() if table != "events"}
    pairing, rate = Pairing(a.cast, b.cast), min(a.document.rate, b.document.rate)
    order = sorted(known, key=lambda name: name not in _CAUSES)
    tables = [_Table(it, known[it], channels[it], pairing) for it in order if channels.get(it)]
    for step in track(shared_instants(a, b)):
        ours, theirs = frames_around(a, step / rate), frames_around(b, step / rate)
        if gaps := [gap for table in tables for gap in table.gaps(ours, theirs, tolerance)]:
            return Parting(ours[0].step, theirs[0].step, step / rate, gaps)
    return None


class _Table:
    """Compares one table of two frames."""

    def __init__(
        self, name: str, known: Sequence[Channel], channels: Sequence[str], pairing: Pairing
    ) -> None:
        self._name, self._pairing = name, pairing
        self._fields = [
            (it.name if it.size == 1 else f"{it.name}.{'xyzw'[part]}", it)
            for it in known
            for part in range(it.size)
        ]
        self._wanted = np.array([it.name in channels for _, it in self._fields])
        self._turn = [i for i, (_, it) in enumerate(self._fields) if it.name == "rotation"]

    def gaps(self, ours: list[Frame], theirs: list[Frame], tolerance: float) -> Iterator[Gap]:
        name, pairing = self._name, self._pairing
        exact = pairing.same and len(ours) == len(theirs)
        if exact and ours[0].table(name).tobytes() == theirs[0].table(name).tobytes():
            return
        sides = [pairing.rows(it, name, False) for it in ours]
        sides += [pairing.rows(it, name, True) for it in theirs]
        (rows, keys), (other_rows, other_keys) = sides[0], sides[len(ours)]
        if not keys.any() and not other_keys.any():  # A mere list, such as of contacts.
            if len(rows) != len(other_rows):
                if abs(len(rows) - len(other_rows)) > tolerance:
                    yield Gap("the scene", name, "", len(rows), len(other_rows))
                return
        elif not np.array_equal(keys, other_keys):
            for (found, mine), others, here in (
                (sides[0], other_keys, 1),
                (sides[len(ours)], keys, 0),
            ):
                for i in np.flatnonzero(~np.isin(mine, others)).tolist():
                    yield Gap(
                        pairing.describe(name, found[i], mine[i], i), "exists", "", here, 1 - here
                    )
            _, here_at, there_at = np.intersect1d(keys, other_keys, return_indices=True)
            rows, keys, other_rows = rows[here_at], keys[here_at], other_rows[there_at]
            yield from self._between(rows, keys, [rows], [other_rows], tolerance)
            return
        alike = [it if np.array_equal(its_keys, keys) else None for it, its_keys in sides]
        a = [it for it in alike[: len(ours)] if it is not None]
        b = [it for it in alike[len(ours) :] if it is not None]
        yield from self._between(rows, keys, a, b, tolerance)

    def _between(
        self, rows: Readings, keys: Floats, a: list[Readings], b: list[Readings], tolerance: float
    ) -> Iterator[Gap]:
        with np.errstate(invalid="ignore", over="ignore"):
            shape = -1, len(rows), len(self._fields)
            if not len(rows):
                return
            # Single precision is all that a recording has, though a live run has more.
            both = np.stack([*a, *b]).view(float).astype(np.float32).astype(float).reshape(shape)
            if self._turn:  # A quaternion and its negative are the same rotation.
                turns = both[..., self._turn]
                flipped = (turns * turns[0]).sum(-1, keepdims=True) < 0.0
                both[..., self._turn] = np.where(flipped, -turns, turns)
            ours, theirs = both[: len(a)], both[len(a) :]
            apart = np.maximum(ours.min(0) - theirs.max(0), theirs.min(0) - ours.max(0))
            differs = (apart > tolerance) | (np.isnan(ours[0]) != np.isnan(theirs[0]))
        for row, column in np.argwhere(differs & self._wanted).tolist():
            field, channel = self._fields[column]
            values = float(ours[0, row, column]), float(theirs[0, row, column])
            owner = self._pairing.describe(self._name, rows[row], keys[row], row)
            yield Gap(owner, field, channel.unit, *values)
