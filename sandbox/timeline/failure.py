"""Finds a simulation that has blown up, and the edits that must outlive it."""

from collections.abc import Iterable

import numpy as np

from sandbox.documents.cast import Cast
from sandbox.documents.changes import Roster
from sandbox.timeline.frame import Frame, Readings
from sandbox.timeline.past.edit_log import without_drags
from sim import AddActor, AddJoint, Change, Configure, Edit, RemoveActor, RemoveJoint
from sim.vehicle import LinkBrakes, Tune

# The edits that a reset leaves in force. The others only move things.
LASTING = (Tune, Configure, Change, AddActor, RemoveActor, AddJoint, RemoveJoint, LinkBrakes)


def blow_up_in(frame: Frame, cast: Cast) -> str:
    """Return which object has a number that is not finite, or nothing if none has."""
    for table in ("wheels", "vehicles", "actors", "joints"):  # Causes tend to come first.
        rows = getattr(frame, table)
        if not np.isfinite(rows.view(float)).all():
            finite = np.isfinite(rows.view(float).reshape(len(rows), -1)).all(axis=1)
            row, *others = np.flatnonzero(~finite).tolist()
            channel = next(it for it in rows.dtype.names if not np.isfinite(rows[it][row]).all())
            more = f", nor are {len(others)} more of the {table}" if others else ""
            owner = _name_of(Roster(cast, frame.tuning.changes), table, rows, row)
            return f"the {channel.replace('_', ' ')} of {owner} is not finite{more}"
    return ""


def _name_of(cast: Roster, table: str, rows: Readings, row: int) -> str:
    if table == "wheels":
        for it in cast.vehicles:
            if it.wheels.start <= row < it.wheels.stop:
                return f"wheel {row - it.wheels.start} of {_actor_name(cast, it.id)}"
        return "a wheel"
    number = int(rows["id"][row])
    return f"joint {number}" if table == "joints" else _actor_name(cast, number)


def _actor_name(cast: Roster, actor: int) -> str:
    for vehicle in cast.vehicles:
        if vehicle.id == actor:
            return f"vehicle {actor} ({vehicle.entrant.document.name})"
    name = placed.prop.name if (placed := cast.actor(actor)) else ""
    return f"actor {actor} ({name})" if name else f"actor {actor}"


def lasting_edits(edits: Iterable[Edit]) -> list[Edit]:
    """Return those that a reset leaves in force."""
    return without_drags(it for it in edits if isinstance(it, LASTING))
