"""Finds a simulation that has blown up, and gets a run going again after any failure."""

import numpy as np

from sandbox.documents.cast import Cast
from sandbox.documents.changes import Roster
from sandbox.timeline.frame import Frame, Readings
from sandbox.timeline.run import Run
from sim import AddActor, AddJoint, Change, Configure, Edit, RemoveActor, RemoveJoint
from sim.scene.taps import observe_edits, restore_at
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


class Lifeline:
    """A sound state of a run, and the lasting edits since.

    Putting poses back is not enough, as a failure also lingers in trees and in warm starts.
    """

    def __init__(self, run: Run) -> None:
        self._scene, self._sound = run.scene, run.scene.snapshot()
        self._edits: list[Edit] = []
        observe_edits(run.scene, self._note)

    def _note(self, _: int, edit: Edit) -> None:
        if isinstance(edit, LASTING):
            if (
                self._edits
                and (target := _target_of(edit))
                and target == _target_of(self._edits[-1])
            ):
                self._edits.pop()  # Of a drag, only the end matters.
            self._edits.append(edit)

    def rescue(self, steps: int) -> list[str]:
        """Go back to that state, count on from ``steps``, and return why any edit is refused."""
        restore_at(self._scene, self._sound, steps)
        edits, self._edits, refusals = self._edits, [], []
        for edit in edits:
            try:
                self._scene.apply(edit)
            except (ValueError, LookupError) as error:
                refusals.append(f"An edit could not be kept: {error}")
        return refusals


def _target_of(edit: Edit) -> tuple[int, str] | None:
    """Return the id and the path that an edit sets, if it sets one."""
    if isinstance(edit, Tune):
        return edit.vehicle, edit.path
    if isinstance(edit, Change):
        return edit.id, edit.path
    return (0, edit.path) if isinstance(edit, Configure) else None
