"""Series: the single numbers of a frame that can be plotted or written to a CSV."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from sandbox.documents.cast import Cast, PlacedMember, PlacedVehicle
from sandbox.documents.changes import rows_among
from sandbox.timeline.frame import Frame, Readings
from sim.parameters.channels import Channel
from sim.scene.reports import ACTOR_CHANNELS, JOINT_CHANNELS
from sim.vehicle.handles import VEHICLE_CHANNELS, WHEEL_CHANNELS

_MOST_MEMBERS = 16  # Of each section.
SCENE_CHANNELS = (
    Channel("awake_actors", 1, "", "How many actors are being simulated."),
    Channel("contact_points", 1, "", "How many points carry a force."),
    Channel("deepest_overlap", 1, "m", "The deepest overlap among those points."),
    Channel("widest_joint_gap", 1, "m", "The greatest gap of a joint that has not broken."),
    Channel("fastest_actor", 1, "m/s", "The greatest speed of any actor."),
)


def owner_of(member: PlacedMember) -> str:
    """Return what the series of a character or the like begin with."""
    return f"{member.system.title.lower()}{member.id}"


class Series(NamedTuple):
    """One number of each frame."""

    owner: str  # Such as "wheel2", or "" for the scene and the user's vehicle.
    name: str  # Such as "load" or "position.x".
    unit: str
    meaning: str

    @property
    def of_wheel(self) -> bool:
        """Whether it belongs to a wheel of the first vehicle read."""
        return self.owner.startswith("wheel")

    @property
    def heading(self) -> str:
        """The name of its CSV column."""
        return f"{self.owner}{'.' if self.owner else ''}{self.name} [{self.unit or '-'}]"


class SeriesReader:
    """Reads the series of the scene, of some vehicles, of its single named actors, and of joints.

    A joint between two repeated actors is left out.
    """

    def __init__(
        self, cast: Cast, vehicles: Sequence[PlacedVehicle], most_joints: int | None = None
    ) -> None:
        actors = [it for it in cast.actors if it.prop.name and it.prop.repeat is None]
        actors = [it for it in actors if it.spec.motion == "dynamic"]
        repeated = {it.id for it in cast.actors if it.prop.repeat is not None}
        joints = [
            joint
            for joint, it in zip(cast.joint_ids, cast.joints, strict=True)
            if not repeated >= {it.first, it.second}
        ][:most_joints]
        self._vehicles = _Rows([it.id for it in vehicles])
        self._wheels = [it.wheels for it in vehicles]
        self._actors, self._joints = _Rows([it.id for it in actors]), _Rows(joints)

        owners = ["", *(f"vehicle{number}" for number in range(1, len(vehicles)))][: len(vehicles)]
        self.series = list(_series_of("", SCENE_CHANNELS))
        for owner in owners:
            self.series += _series_of(owner, VEHICLE_CHANNELS)
        for owner, vehicle in zip(owners, vehicles, strict=True):
            for wheel in range(len(vehicle.params.wheels)):
                self.series += _series_of(f"{owner}.wheel{wheel}".lstrip("."), WHEEL_CHANNELS)
        for actor in actors:  # The prefix also keeps a name from being read as a formula.
            self.series += _series_of(f"actor{actor.id}.{actor.prop.name}", ACTOR_CHANNELS)
        for joint in joints:
            self.series += _series_of(f"joint{joint}", JOINT_CHANNELS)
        self._members: list[tuple[str, _Rows]] = []
        for member in (
            it for it in cast.members if it.system.is_plotted and it.place < _MOST_MEMBERS
        ):
            section = member.system.section
            self.series += _series_of(owner_of(member), member.system.load().TABLES[section])
            self._members.append((section, _Rows([member.id])))

    def read(self, frame: Frame) -> npt.NDArray[np.float64]:
        """Return a frame's value of each series."""
        velocities = frame.actors["velocity"]
        scene = (
            frame.actors["awake"].sum(),
            len(frame.contacts),
            0.0 - frame.contacts["separation"].min(initial=0.0),
            frame.joints["gap"].max(initial=0.0, where=frame.joints["broken"] == 0.0),
            np.sqrt(np.vecdot(velocities, velocities).max(initial=0.0)),
        )
        return np.concatenate(
            [
                scene,
                self._vehicles.read(frame.vehicles),
                *(frame.wheels[rows].view(float) for rows in self._wheels),
                self._actors.read(frame.actors),
                self._joints.read(frame.joints),
                *(rows.read(frame.table(section)) for section, rows in self._members),
            ]
        )


class _Rows:
    """Finds some objects in a table, whose first channel is their id."""

    def __init__(self, ids: list[int]) -> None:
        self._ids, self._rows = ids, np.zeros(len(ids), np.intp)  # As they last were.

    def read(self, table: Readings) -> npt.NDArray[np.float64]:
        """Return their channels end to end. Those of one that has been removed are not numbers."""
        if not self._ids:
            return np.zeros(0)
        matrix = table.view(float).reshape(len(table), table.itemsize // 8)
        if not len(matrix):
            return np.full(len(self._ids) * matrix.shape[1], np.nan)
        found: npt.NDArray[np.float64] = matrix.take(self._rows, axis=0, mode="clip")
        if found[:, 0].tolist() != self._ids:
            self._rows = rows_among(matrix[:, 0], self._ids)
            found = matrix.take(self._rows, axis=0, mode="clip")
            found[found[:, 0] != self._ids] = np.nan
        return found.ravel()


def _series_of(owner: str, channels: tuple[Channel, ...]) -> Iterator[Series]:
    for name, size, unit, meaning in channels:
        for part in [name] if size == 1 else [f"{name}.{axis}" for axis in "xyzw"[:size]]:
            yield Series(owner, part, unit, meaning)
