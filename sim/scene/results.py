"""What a step tells when its results are fetched."""

from dataclasses import dataclass, field
from typing import Any, get_args

import numpy.typing as npt

from sim.maths.vector import Vec3
from sim.parameters.channels import channels_of, read_channels
from sim.state.events import EventKind, EventRow
from sim.state.world import World

EVENT_CHANNELS = channels_of(EventRow)
_KINDS = get_args(EventKind)


@dataclass(frozen=True, slots=True, kw_only=True)
class Event:
    """Something that happened. Actors and joints are named by id, as they may be gone by now."""

    kind: EventKind
    step: int  # What ``Scene.steps`` is once that step has ended.
    first: int
    second: int
    first_shape: int  # Its place among the actor's shapes, or -1.
    second_shape: int
    joint: int
    position: Vec3
    impulse: Vec3


def events_in(rows: npt.NDArray[Any]) -> list[Event]:
    """Return the events that some rows of ``EVENT_CHANNELS`` stand for, even if all are floats."""
    return [
        Event(
            kind=_KINDS[int(kind)],
            step=int(step),
            first=int(first),
            second=int(second),
            first_shape=int(first_shape),
            second_shape=int(second_shape),
            joint=int(joint),
            position=Vec3(*at.tolist()),
            impulse=Vec3(*push.tolist()),
        )
        for kind, step, first, second, first_shape, second_shape, joint, at, push in rows.tolist()
    ]


@dataclass(frozen=True, eq=False, slots=True)
class Results:
    """The events of a step, and those that edits raised since the one before."""

    _rows: npt.NDArray[Any] = field(repr=False)

    @property
    def events(self) -> list[Event]:
        """The events, in order."""
        return events_in(self._rows)


NO_EVENTS = Results(read_channels(World().events, EventRow))


def take_results(world: World) -> Results:
    """Empty the world's events into a result."""
    events = world.events
    if not len(events):
        return NO_EVENTS
    rows, events.count = read_channels(events, EventRow), 0
    if not rows["step"][-1]:  # No substep has run since an edit raised them.
        rows["step"][rows["step"] == 0] = world.steps
    return Results(rows)
