"""The layout of a recording, which ``docs/recordings.md`` describes."""

from typing import TypeAlias

import msgspec

import sim
from sim.vehicle import (
    AddVehicle,
    Drive,
    DriveWheel,
    LinkBrakes,
    Restart,
    SetRoad,
    ShiftAtOnce,
    Tune,
)

FORMAT, VERSION = "jounce-recording", 1

# Topics, with the encoding of their messages. Their channel ids count from 1 in this order.
TOPICS = {
    "/frames": "msgpack",
    "/inputs": "json",
    "/edits": "json",
    "/tuning": "json",
    "/bookmarks": "json",
}
FRAMES, INPUTS, EDITS, TUNING, BOOKMARKS = range(1, len(TOPICS) + 1)

NUMBER = "<f4"  # How a frame's tables are stored.
MAX_CHUNK_BYTES = 512 * 2**20

AnyEdit: TypeAlias = (
    sim.AddActor | sim.RemoveActor | sim.SetPose | sim.SetTarget | sim.SetVelocity | sim.SetMomentum
    | sim.ApplyImpulse | sim.ApplyForce | sim.AddJoint | sim.RemoveJoint | sim.MendJoint
    | sim.Change | sim.Configure | AddVehicle | Drive | Tune | Restart
    | DriveWheel | SetRoad | ShiftAtOnce | LinkBrakes
)  # fmt: skip


class StoredFrame(msgspec.Struct):
    """A message of ``/frames``. Each table is its rows of numbers, one after another."""

    step: int
    state_hash: str
    tables: dict[str, bytes]


def log_time(step: int, rate: float) -> int:
    """Return the time of a step in nanoseconds, which is how MCAP orders messages."""
    return round(step * 1e9 / rate)


def step_at(nanoseconds: int, rate: float) -> int:
    """Return the step that a message's time stands for."""
    return round(nanoseconds * rate / 1e9)
