"""Series: the single numbers of a frame that can be plotted or written to a CSV."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from sandbox.documents.cast import Cast, PlacedVehicle, row_of
from sandbox.timeline.frame import Frame
from sim.parameters.channels import Channel
from sim.scene.reports import ACTOR_CHANNELS, JOINT_CHANNELS
from sim.vehicle.handles import VEHICLE_CHANNELS, WHEEL_CHANNELS

SCENE_CHANNELS = (
    Channel("awake_actors", 1, "", "How many actors are being simulated."),
    Channel("contact_points", 1, "", "How many points carry a force."),
    Channel("deepest_overlap", 1, "m", "The deepest overlap among those points."),
    Channel("widest_joint_gap", 1, "m", "The greatest gap of a joint that has not broken."),
    Channel("fastest_actor", 1, "m/s", "The greatest speed of any actor."),
)


class Series(NamedTuple):
    """One number of each frame."""

    owner: str  # Such as "wheel2", or "" for the scene and the user's vehicle.
    name: str  # Such as "load" or "position.x".
    unit: str
    meaning: str

    @property
    def heading(self) -> str:
        """The name of its CSV column."""
        return f"{self.owner}{'.' if self.owner else ''}{self.name} [{self.unit or '-'}]"


class SeriesReader:
    """Reads the series of the scene, its vehicles or ``only`` one, and its single named actors.

    ``with_joints`` adds each joint but those between two repeated actors.
    """

    def __init__(
        self, cast: Cast, only: PlacedVehicle | None = None, with_joints: bool = False
    ) -> None:
        vehicles = [only] if only else cast.vehicles
        actors = [it for it in cast.actors if it.prop.name and it.prop.repeat is None]
        actors = [it for it in actors if it.spec.motion == "dynamic"]
        first = row_of(cast, only) if only else 0
        self._vehicle_rows = slice(first, first + len(vehicles))
        self._wheel_rows = only.wheels if only else slice(None)
        self._actor_rows = [it.id - 1 for it in actors]
        repeated = {it.id for it in cast.actors if it.prop.repeat is not None}
        self._joint_rows = [
            row
            for row, it in enumerate(cast.joints if with_joints else ())
            if not repeated >= {it.first, it.second}
        ]

        owners = ["", *(f"vehicle{number}" for number in range(1, len(vehicles)))][: len(vehicles)]
        self.series = list(_series_of("", SCENE_CHANNELS))
        for owner in owners:
            self.series += _series_of(owner, VEHICLE_CHANNELS)
        for owner, vehicle in zip(owners, vehicles, strict=True):
            for wheel in range(len(vehicle.params.wheels)):
                self.series += _series_of(f"{owner}.wheel{wheel}".lstrip("."), WHEEL_CHANNELS)
        for actor in actors:  # The prefix also keeps a name from being read as a formula.
            self.series += _series_of(f"actor{actor.id}.{actor.prop.name}", ACTOR_CHANNELS)
        first_id = len(cast.actors) + len(cast.vehicles) + 1
        for row in self._joint_rows:
            self.series += _series_of(f"joint{first_id + row}", JOINT_CHANNELS)

    def read(self, frame: Frame) -> npt.NDArray[np.float64]:
        """Return a frame's value of each series."""
        velocities = frame.actors["velocity"]
        scene = (
            frame.actors["awake"].sum(),
            len(frame.contacts),
            0.0 - frame.contacts["separation"].min(initial=0.0),
            frame.joints["gap"].max(initial=0.0, where=frame.joints["broken"] == 0.0),
            np.sqrt((velocities * velocities).sum(1).max(initial=0.0)),
        )
        tables = [frame.vehicles[self._vehicle_rows], frame.wheels[self._wheel_rows]]
        tables += [frame.actors[row : row + 1] for row in self._actor_rows]
        tables += [frame.joints[row : row + 1] for row in self._joint_rows]
        return np.concatenate([scene, *(table.view(float) for table in tables)])


def _series_of(owner: str, channels: tuple[Channel, ...]) -> Iterator[Series]:
    for name, size, unit, meaning in channels:
        for part in [name] if size == 1 else [f"{name}.{axis}" for axis in "xyzw"[:size]]:
            yield Series(owner, part, unit, meaning)
