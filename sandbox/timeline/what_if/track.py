"""``Track``: what one vehicle, and the scene as a whole, did over a stretch of steps."""

import dataclasses
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import numpy.typing as npt
import xxhash
from msgspec.structs import replace

from sandbox.documents.cast import Cast, PlacedVehicle, row_of, train_of
from sandbox.timeline.frame import Frame, Readings, Tuning
from sandbox.timeline.past.errands import Job
from sandbox.timeline.series import Series, SeriesReader
from sandbox.timeline.traces import MOST_JOINTS
from sim.vehicle.tape import Watched

Floats = npt.NDArray[np.float64]
_PATH_LIFT = 0.1  # m, so that a path stays above the road as the springs work.


@dataclass(frozen=True, eq=False)
class Track:
    """Each array has a row for each step. A quick track has only the vehicle's channels."""

    first: int
    rate: float
    tuning: Tuning  # At its first step.
    train: Sequence[PlacedVehicle]  # The vehicle and its trailers, if there is one.
    vehicles: Readings  # With a column for each of them.
    wheels: Readings
    others: dict[Series, Floats] = field(default_factory=dict)
    poses: Sequence[int] = ()  # A hash of where all the actors are.

    @property
    def steps(self) -> range:
        """The steps that it has."""
        return range(self.first, self.first + len(self.vehicles))

    @cached_property
    def times(self) -> Floats:
        """The time of each."""
        return np.arange(self.first, self.steps.stop) / self.rate

    @cached_property
    def path(self) -> Floats:
        """Where the vehicle's centre of mass was."""
        return np.ascontiguousarray(self.vehicles["position"][:, 0])

    @cached_property
    def ground_path(self) -> Floats:
        """The same, lowered to the level of the bottoms of its tires."""
        wheels, up = self.train[0].params.wheels, np.array(self.train[0].params.chassis.up)
        bottoms = self.wheels["centre"][0, : len(wheels)] @ up - [it.radius for it in wheels]
        return np.add(self.path, (0.0, bottoms.mean() + _PATH_LIFT, 0.0))

    def values(self, series: Series) -> Floats | None:
        """Return a series of the user's vehicle or of the scene, if it has that."""
        channel, _, axis = series.name.partition(".")
        if series.of_wheel:
            table, column = self.wheels, int(series.owner.removeprefix("wheel"))
            if not self.train or column >= len(self.train[0].params.wheels):
                return None
        elif self.train and not series.owner and channel in (self.vehicles.dtype.names or ()):
            table, column = self.vehicles, 0
        else:
            return self.others.get(series)
        found = table[channel][:, column]
        return np.ascontiguousarray(found[:, "xyzw".index(axis)] if axis else found)

    def frame_like(self, other: Frame, step: int) -> Frame:
        """Return a frame of the same cast, with the vehicle as it is here at a step."""
        actors, wheels, own = other.actors.copy(), other.wheels.copy(), step - self.first
        rows = other.rows([it.id for it in self.train])
        for channel in "position", "rotation":
            actors[channel][rows] = self.vehicles[channel][own]
        wheels[_wheel_rows(self.train)] = self.wheels[own]
        tuning = replace(other.tuning, vehicles=self.tuning.vehicles)
        return dataclasses.replace(other, actors=actors, wheels=wheels, tuning=tuning)


def _wheel_rows(train: Sequence[PlacedVehicle]) -> slice:
    return slice(train[0].wheels.start, train[-1].wheels.stop) if train else slice(0)


def _rows_in(frame: Frame, cast: Cast, train: Sequence[PlacedVehicle]) -> Watched:
    """Return a train's channels as plain numbers, which are far quicker to copy."""
    first = row_of(cast, train[0]) if train else 0
    tables = frame.vehicles[first : first + len(train)], frame.wheels[_wheel_rows(train)]
    return Watched(*(it.view(float).reshape(1, -1).copy() for it in tables))


def _joined(start: Frame, parts: Sequence[Watched]) -> tuple[Readings, Readings]:
    """Return the vehicles and the wheels of some parts, up to any number that is not finite."""
    vehicles, wheels = (
        np.concatenate([it.view(float) for it in table]) for table in zip(*parts, strict=True)
    )
    broken = np.flatnonzero(~np.isfinite(vehicles).all(axis=1))
    sound = slice(max(broken[0], 1) if len(broken) else None)
    return vehicles[sound].view(start.vehicles.dtype), wheels[sound].view(start.wheels.dtype)


def quick_track(
    start: Frame, cast: Cast, rate: float, player: PlacedVehicle, parts: Sequence[Watched]
) -> Track:
    """Return the track that begins with a frame, and goes on as a tape has it."""
    train = train_of(cast, player)
    tables = _joined(start, [_rows_in(start, cast, train), *parts])
    return Track(start.step, rate, start.tuning, train, *tables)


def whole_track(
    recall: Callable[[int], Job[Frame]],
    steps: range,
    cast: Cast,
    rate: float,
    player: PlacedVehicle | None,
) -> Job[Track]:
    """Return the track of some steps, from their frames."""
    train, reader = train_of(cast, player) if player else [], SeriesReader(cast, [], MOST_JOINTS)
    start, parts, others, poses = (yield from recall(steps[0])), [], [], []
    for step in steps:
        frame = yield from recall(step)
        parts.append(_rows_in(frame, cast, train))
        others.append(reader.read(frame))
        poses.append(_pose_hash(frame))
        yield
    vehicles, wheels = _joined(start, parts)
    columns = np.ascontiguousarray(np.array(others[: len(vehicles)]).T)
    named = dict(zip(reader.series, columns, strict=True))
    return Track(steps[0], rate, start.tuning, train, vehicles, wheels, named, poses)


def _pose_hash(frame: Frame) -> int:
    """In single precision, as a recording's frames are."""
    with np.errstate(over="ignore"):
        poses = np.hstack([frame.actors["position"], frame.actors["rotation"]]).astype(np.float32)
    return xxhash.xxh3_64_intdigest(poses.tobytes())
