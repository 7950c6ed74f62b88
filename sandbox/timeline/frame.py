"""``Frame``: all that any view knows of one moment, whether it is live or replayed."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt
from msgspec.structs import replace

from sandbox.documents.cast import PlacedMember, PlacedVehicle
from sandbox.documents.changes import Changes, Pose, rows_among
from sandbox.documents.systems import MemberTuning, SystemRow
from sandbox.timeline.laps import Laps
from sim import Settings
from sim.parameters.channels import Channel, reading_dtype
from sim.parameters.declare import Params
from sim.scene.queries import HIT_CHANNELS
from sim.scene.reports import ACTOR_CHANNELS, CONTACT_CHANNELS, JOINT_CHANNELS
from sim.scene.results import EVENT_CHANNELS
from sim.vehicle import VehicleParams
from sim.vehicle.handles import VEHICLE_CHANNELS, WHEEL_CHANNELS

Readings: TypeAlias = npt.NDArray[Any]  # A structured array with float64 for each channel.

TABLES = {
    "actors": ACTOR_CHANNELS,
    "contacts": CONTACT_CHANNELS,
    "vehicles": VEHICLE_CHANNELS,
    "wheels": WHEEL_CHANNELS,
    "joints": JOINT_CHANNELS,
    "events": EVENT_CHANNELS,
    "hits": HIT_CHANNELS,
}
ROW_TYPES = {name: reading_dtype(channels) for name, channels in TABLES.items()}
_NO_ROWS = np.empty(0, [("id", float)])


def tables_with(systems: Iterable[SystemRow]) -> dict[str, tuple[Channel, ...]]:
    """Return the channels of each table that the frames of a scene with some systems have."""
    return TABLES | {name: it for row in systems for name, it in row.load().TABLES.items()}


def in_id_order(rows: Readings) -> Readings:
    """Return actors or joints as a frame has them. The engine uses spare rows again."""
    ids = rows["id"]
    return rows[ids.argsort()] if len(ids) and np.count_nonzero(ids[1:] < ids[:-1]) else rows


class Tuning(Params, frozen=True):
    """The parameters, cast and lap times in force. Frames share one object until those change."""

    settings: Settings
    vehicles: dict[int, VehicleParams]  # By id; only those that have been tuned.
    changes: Changes = Changes()
    # Where static actors have been put. It is apart, so that moving one rebuilds nothing.
    places: dict[int, Pose] = {}  # noqa: RUF012  # msgspec copies an empty default.
    laps: dict[int, Laps] = {}  # noqa: RUF012  # By vehicle, once it has met a gate.
    members: MemberTuning = MemberTuning()

    def params_of(self, vehicle: PlacedVehicle) -> VehicleParams:
        """Return a vehicle's parameters."""
        return self.vehicles.get(vehicle.id, vehicle.params)

    def member_params(self, member: PlacedMember) -> Any:
        """Return the parameters of a cloth or the like."""
        return getattr(self.members, member.system.section).get(member.id, member.making.params)

    def with_member(self, member: PlacedMember, params: Params) -> "Tuning":
        """Return it with others for one."""
        section = member.system.section
        tuned = getattr(self.members, section) | {member.id: params}
        return replace(self, members=replace(self.members, **{section: tuned}))


@dataclass(frozen=True)
class Frame:
    """The scene after ``step`` steps. Its tables are read-only, and in the order of ids."""

    step: int
    state_hash: str
    tuning: Tuning
    actors: Readings
    contacts: Readings
    vehicles: Readings
    wheels: Readings
    joints: Readings
    events: Readings  # Of the step that ended here.
    hits: Readings  # Of the scene's probes.
    # One level of the broad phase's trees, as ``tree_nodes`` has it, if the run was asked for it.
    trees: tuple[npt.NDArray[np.float64], ...] = ()
    extras: Mapping[str, Readings] = field(default_factory=dict)  # The tables of its ``SYSTEMS``.

    def __post_init__(self) -> None:
        for name in TABLES:
            getattr(self, name).setflags(write=False)
        for table in self.extras.values():
            table.setflags(write=False)

    def table(self, name: str) -> Readings:
        """Return any table by its name. That of a system which it lacks is empty."""
        return getattr(self, name) if name in TABLES else self.extras.get(name, _NO_ROWS)

    @property
    def loads(self) -> dict[str, Readings]:
        """The tables such as ``cloth_loads``, with an ``actor`` and a ``force`` in each row."""
        return {name: it for name, it in self.extras.items() if name.endswith("_loads")}

    @property
    def size(self) -> int:
        """The bytes in its tables."""
        tables = *(getattr(self, name) for name in TABLES), *self.trees, *self.extras.values()
        return sum(it.nbytes for it in tables)

    def rows(self, ids: npt.ArrayLike, table: str = "actors") -> Any:
        """Return the row of an id, or those of many."""
        return rows_among(self.table(table)["id"], ids)


@dataclass(frozen=True)
class Moment:
    """A time between two frames, at which drawing happens. Numbers are read from ``frame``."""

    before: Frame
    frame: Frame
    share: float  # How far from ``before`` to ``frame``.
    _blends: dict[str, Readings] = field(
        default_factory=dict, init=False, repr=False, compare=False
    )

    def blend(self, table: str, channel: str, rows: Any = slice(None)) -> npt.NDArray[np.float64]:
        """Interpolate a channel of actors, joints or wheels. The result may be read-only."""
        if table not in self._blends:
            old, new = getattr(self.before, table), getattr(self.frame, table)
            is_recast = self.before.tuning.changes is not self.frame.tuning.changes
            if table in ("actors", "joints") and (is_recast or len(old) != len(new)):
                old = _lined_up(old, new)
            self._blends[table] = _between(old, new, self.share)
        return np.asarray(self._blends[table][channel][rows])

    def of(self, ids: npt.ArrayLike, channel: str) -> npt.NDArray[np.float64]:
        """Interpolate a channel of one actor, or of many."""
        return self.blend("actors", channel, self.frame.rows(ids))


@np.errstate(invalid="ignore", over="ignore")
def _between(old: Readings, new: Readings, share: float) -> Readings:
    """Mix all channels at once. Quaternions go the short way round, and keep unit length."""
    start = old.view(float)
    mixed: Readings = np.ndarray(len(new), new.dtype, start + (new.view(float) - start) * share)
    first, last = old["rotation"], new["rotation"]
    turns = first * (1.0 - share) + last * np.copysign(share, np.vecdot(first, last))[:, None]
    np.divide(turns, np.sqrt(np.vecdot(turns, turns))[:, None], out=mixed["rotation"])
    mixed.setflags(write=False)
    return mixed


def _lined_up(old: Readings, new: Readings) -> Readings:
    """Return, for each new row, the old one that has its id, or else itself."""
    if not len(old):
        return new
    found: Readings = old.take(rows_among(old["id"], new["id"]), mode="clip")
    added = found["id"] != new["id"]
    found[added] = new[added]
    return found
