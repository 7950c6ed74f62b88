"""``Roll``: the bodies of a scene that matter to play, each in a slot that stays its own."""

from collections.abc import Callable
from typing import Any

import numpy as np
import numpy.typing as npt

from sim.network.states import STATE, Indices, Rows
from sim.network.vehicles import axes_of
from sim.parameters.paths import ParameterError
from sim.scene.edits import AddActor, Change, Edit, RemoveActor
from sim.scene.scene import Scene
from sim.scene.specs import ActorSpec
from sim.scene.taps import last_step
from sim.vehicle import AddVehicle


def grown(rows: npt.NDArray[Any], size: int, fresh: Indices, blank: Any) -> npt.NDArray[Any]:
    """Return an array by slot with room for ``size``, in which some slots begin anew."""
    rows = np.concatenate([rows, np.zeros((size - len(rows), *rows.shape[1:]), rows.dtype)])
    rows[fresh] = blank
    return rows


def require_rate(scene: Scene, rate: float) -> None:
    """Refuse a scene whose steps are not the ticks of its network."""
    if (step := last_step(scene)) and abs(step * rate - 1.0) > 1e-6:
        raise ParameterError(
            "dt", f"the network's rate is {rate:g} Hz, but the last step was {step:g} s"
        )


class Roll:
    """Those are vehicles, kinematic actors, and dynamic ones that are not small."""

    def __init__(self, scene: Scene, on_change: Callable[[Indices], None]) -> None:
        """``on_change`` is told the slots that have gone to another body, or to none."""
        self.ids, self._rows = np.zeros(0, np.intp), np.zeros(0, np.intp)  # 0 in a spare slot.
        self.is_vehicle, self.is_kinematic = np.zeros(0, bool), np.zeros(0, bool)
        self.axes = np.zeros((0, 2, 3))  # A vehicle's up and forward.
        self.slots: dict[int, int] = {}  # By id.
        self._scene, self._on_change = scene, on_change
        self._made_for: tuple[object, float] | None = None  # A restore replaces ``core.rows``.

    def follow(self, _: int, edit: Edit) -> None:
        """Observe the scene's edits, for those that change its actors."""
        if isinstance(edit, AddActor | AddVehicle | RemoveActor | Change):
            self._made_for = None

    def slots_of(self, ids: npt.NDArray[Any]) -> Indices:
        """Return the slot of each id, or -1."""
        return np.array([self.slots.get(it, -1) for it in ids.tolist()], np.intp)

    def read(self, small: float) -> Rows:
        """Return the state in each slot. A spare one, or one that has blown up, has an id of 0."""
        with self._scene._gate as core:
            world = core.world
            made_for = self._made_for
            if not (made_for and made_for[0] is core.rows and made_for[1] == small):
                self._made_for = core.rows, small
                self._call_again(small)
            bodies, states = world.bodies.array, np.zeros(len(self.ids), STATE)
            poses = bodies["pose"][self._rows]
            states["position"], states["rotation"] = poses["position"], poses["rotation"]
            states["velocity"] = bodies["velocity"][self._rows]
            states["spin"] = bodies["spin"][self._rows]
            states["asleep"] = bodies["slot"][self._rows] == 0
        is_sound = np.isfinite(
            sum(states[it].sum(1) for it in ("position", "rotation", "velocity", "spin"))
        )
        states["id"] = self.ids * is_sound
        return states

    def _call_again(self, small: float) -> None:
        with self._scene._gate as core:
            shapes, reaches = core.world.shapes.array, np.zeros(len(core.world.bodies))
            np.maximum.at(
                reaches, shapes["body"], shapes["swing_radius"] + shapes["solid"]["radius"]
            )
            motions = {
                actor: spec.motion
                for actor, spec in core.specs.items()
                if isinstance(spec, ActorSpec) and spec.motion != "static"
            }
            vehicles = {it for it in motions if any(own.owns(it) for own in core.systems.values())}
            wanted = {
                actor
                for actor, motion in motions.items()
                if motion == "kinematic"
                or actor in vehicles
                or 2.0 * reaches[core.rows[actor]] >= small
            }
            ids = [it if it in wanted else 0 for it in self.ids.tolist()]
            spare = [slot for slot, it in enumerate(ids) if not it]
            for actor in sorted(wanted.difference(ids)):
                if spare:
                    ids[spare.pop()] = actor
                else:
                    ids.append(actor)
            self._rows = np.array([core.rows.get(it, 0) for it in ids], np.intp)
        before, self.ids = self.ids, np.array(ids, np.intp)
        self.slots = {actor: slot for slot, actor in enumerate(ids) if actor}
        self.is_vehicle = np.isin(self.ids, [*vehicles])
        self.axes = np.zeros((len(ids), 2, 3))
        self.axes[self.is_vehicle] = axes_of(self._scene, self.ids[self.is_vehicle].tolist())
        self.is_kinematic = np.array([motions.get(it) == "kinematic" for it in ids], bool)
        self._on_change(np.flatnonzero(np.pad(before, (0, len(ids) - len(before))) != self.ids))
