"""The layout of a recording, which ``docs/recordings.md`` describes."""

import functools
import importlib.metadata
import operator
import zlib
from typing import Any

import msgspec

import sim
from sandbox.documents.systems import SYSTEMS
from sandbox.timeline.handwork import Bring, Discard, LetGo, Pull, Put
from sandbox.timeline.scripts import EndScript, RewindScripts
from sim.jit.sources import source_digest
from sim.scene.members import RemoveMember, RestartMember, TuneMember
from sim.vehicle import (
    AddVehicle,
    Drive,
    DriveWheel,
    Follow,
    LinkBrakes,
    Restart,
    SetRoad,
    ShiftAtOnce,
    Tune,
)

FORMAT, VERSION = "jounce-recording", 1

# Channel ids count from 1 in this order.
TOPICS = ("/frames", "/inputs", "/edits", "/tuning", "/bookmarks", "/scene")
FRAMES, INPUTS, EDITS, TUNING, BOOKMARKS, SCENE = range(1, len(TOPICS) + 1)

SEAL = 0x80  # The opcode of a private record, with the CRC of all since the seal before.
MAX_RECORD_BYTES = 256 * 2**20  # Of a chunk or an attachment, once decompressed.

_OWN_EDITS = (
    sim.AddActor | sim.RemoveActor | sim.SetPose | sim.SetTarget | sim.SetVelocity | sim.SetMomentum
    | sim.ApplyImpulse | sim.ApplyForce | sim.AddJoint | sim.RemoveJoint | sim.MendJoint
    | sim.BreakJoint
    | sim.Change | sim.Configure | AddVehicle | Drive | Tune | Restart
    | DriveWheel | SetRoad | ShiftAtOnce | LinkBrakes | Follow
    | Bring | Discard | Put | Pull | LetGo | EndScript | RewindScripts
    | TuneMember | RestartMember | RemoveMember
)  # fmt: skip
AnyEdit: Any = functools.reduce(
    operator.or_, (edit for it in SYSTEMS for edit in (it.making, *it.edits)), _OWN_EDITS
)


class Bookmark(msgspec.Struct):
    """A message of ``/bookmarks``. An empty name takes a step's bookmark away."""

    step: int
    name: str


@functools.cache
def engine_version() -> str:
    """Return the release, and a digest of the engine's source that tells builds of it apart."""
    sources = b"".join(source_digest(module) or b"" for module in ("sim", "sim.vehicle"))
    return f"{importlib.metadata.version('jounce')}+{zlib.crc32(sources):08x}"


def log_time(step: int, rate: float) -> int:
    """Return the time of a step in nanoseconds, which is how MCAP orders messages."""
    return round(step * 1e9 / rate)


def step_at(nanoseconds: int, rate: float) -> int:
    """Return the step that a message's time stands for."""
    return round(nanoseconds * rate / 1e9)
