"""``Frame``: all that any view knows of one moment, whether it is live or replayed."""

from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import numpy.typing as npt

from sandbox.documents.cast import PlacedVehicle
from sim import Settings
from sim.parameters.channels import reading_dtype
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


def as_floats(rows: npt.NDArray[Any], table: str) -> Readings:
    """Return some of the library's rows as a table of a frame."""
    return rows.astype(ROW_TYPES[table]) if len(rows) else np.empty(0, ROW_TYPES[table])


class Tuning(Params, frozen=True):
    """The parameters in force. Frames share one object until something is changed."""

    settings: Settings
    vehicles: dict[int, VehicleParams]  # By id; only those that have been tuned.

    def params_of(self, vehicle: PlacedVehicle) -> VehicleParams:
        """Return a vehicle's parameters."""
        return self.vehicles.get(vehicle.id, vehicle.params)


@dataclass(frozen=True)
class Frame:
    """The scene after ``step`` steps. Its tables are read-only."""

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

    def __post_init__(self) -> None:
        for name in TABLES:
            getattr(self, name).setflags(write=False)


class Moment(NamedTuple):
    """A time between two frames, at which drawing happens. Numbers are read from ``frame``."""

    before: Frame
    frame: Frame
    share: float  # How far from ``before`` to ``frame``.

    def blend(self, table: str, channel: str, rows: Any = slice(None)) -> npt.NDArray[np.float64]:
        """Interpolate a channel. Quaternions go the short way round, and keep unit length."""
        start, end = (getattr(frame, table)[channel][rows] for frame in (self.before, self.frame))
        if channel != "rotation":
            return np.asarray(start + (end - start) * self.share)
        end = np.where((start * end).sum(-1, keepdims=True) < 0.0, -end, end)
        mixed = start + (end - start) * self.share
        return np.asarray(mixed / np.linalg.norm(mixed, axis=-1, keepdims=True))
