"""The lap timer. It goes by the events of triggers, so it is the same whoever drives."""

from typing import Any, get_args

import numpy.typing as npt
from msgspec.structs import replace

from sandbox.documents.cast import Cast
from sandbox.documents.scene_file import SceneDocument
from sim import EventKind
from sim.parameters.declare import Params

_ENTER = get_args(EventKind).index("trigger_enter")


class Laps(Params, frozen=True):
    """One vehicle's laps, in steps."""

    began: int | None = None  # When the present lap did, if one is under way.
    passed: int = 0  # How many gates it has passed since, the first included.
    times: tuple[int, ...] = ()


class LapTimer:
    """It times the first box of each chassis. A lap that misses a gate does not count."""

    def __init__(self, document: SceneDocument, cast: Cast) -> None:
        names = document.circuit.gates if document.circuit else ()
        self._gates = {
            it.id: names.index(it.prop.name) for it in cast.actors if it.prop.name in names
        }
        self._count, self._closed = len(names), bool(document.circuit and document.circuit.closed)
        self._vehicles = {it.id for it in cast.vehicles if not it.leader}

    def after(self, laps: dict[int, Laps], events: npt.NDArray[Any]) -> dict[int, Laps]:
        """Return each vehicle's laps after some events: the same object if none concerns them."""
        if not self._gates:
            return laps
        entries = events[(events["kind"] == _ENTER) & (events["first_shape"] == 0)]
        for step, vehicle, gate in entries[["step", "first", "second"]].tolist():
            if gate in self._gates and vehicle in self._vehicles:
                before = laps.get(vehicle, Laps())
                if (now := self._passing(before, self._gates[gate], step)) != before:
                    laps = laps | {vehicle: now}
        return laps

    def _passing(self, laps: Laps, gate: int, step: int) -> Laps:
        finished = laps.times if laps.began is None else (*laps.times, step - laps.began)
        if gate == 0:
            return Laps(step, 1, finished if laps.passed == self._count else laps.times)
        if gate != laps.passed:
            return laps
        if gate == self._count - 1 and not self._closed:
            return Laps(times=finished)
        return replace(laps, passed=gate + 1)


def abandoned(laps: dict[int, Laps], vehicle: int) -> dict[int, Laps]:
    """Return the laps, less the one that a vehicle is in the middle of."""
    return laps | {vehicle: Laps(times=laps[vehicle].times)} if vehicle in laps else laps


def clock(seconds: float) -> str:
    """Return a time as minutes, seconds and hundredths."""
    minutes, hundredths = divmod(round(seconds * 100), 6000)
    return f"{minutes}:{hundredths / 100:05.2f}"
