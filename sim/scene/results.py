"""What a step tells when its results are fetched."""

from dataclasses import dataclass
from typing import Any, NamedTuple, get_args

import numpy.typing as npt

from sim.maths.vector import Vec3
from sim.parameters.channels import channels_of, read_channels
from sim.state.events import EventKind, EventRow
from sim.state.world import World

EVENT_CHANNELS = channels_of(EventRow)


class Event(NamedTuple):
    """Something that happened. Actors and joints are named by id, as they may be gone by now."""

    kind: EventKind
    first: int
    second: int
    joint: int
    position: Vec3
    impulse: Vec3


def events_in(rows: npt.NDArray[Any]) -> list[Event]:
    """Return the events that some rows of ``EVENT_CHANNELS`` stand for."""
    return [
        Event(
            get_args(EventKind)[int(kind)],
            int(first),
            int(second),
            int(joint),
            Vec3(*at.tolist()),
            Vec3(*push.tolist()),
        )
        for kind, first, second, joint, at, push in rows.tolist()
    ]


@dataclass(frozen=True, eq=False)
class Results:
    """The events of a step, and those that edits raised since the one before."""

    rows: npt.NDArray[Any]

    @property
    def events(self) -> list[Event]:
        """The events, in order."""
        return events_in(self.rows)


NO_EVENTS = Results(read_channels(World().events, EventRow))


def take_results(world: World) -> Results:
    """Empty the world's events into a result."""
    events = world.events
    if not len(events):
        return NO_EVENTS
    results, events.count = Results(read_channels(events, EventRow)), 0
    return results
