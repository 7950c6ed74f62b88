"""``Run``: a scene document in motion. The window and every command step it the same way."""

import heapq
from collections.abc import Iterator
from typing import get_args

import numpy as np

from sandbox.documents.cast import cast_of
from sandbox.documents.driver import line_of
from sandbox.documents.files import blaming
from sandbox.documents.routes import target_at
from sandbox.documents.scene_file import SceneDocument
from sandbox.documents.script import play
from sandbox.timeline.frame import Frame, Tuning, as_floats
from sim import AddJoint, Configure, Edit, EventKind, MendJoint, Scene, SetPose, SetVelocity
from sim.scene.results import NO_EVENTS
from sim.scene.taps import event_rows, float_tables, hit_rows, observe_edits
from sim.vehicle import Drive, Follow, LinkBrakes, Restart, Tune, add_vehicle, read_vehicles


class Run:
    """Builds the Scene, plays the scripts, and takes frames."""

    def __init__(self, document: SceneDocument, scripted: bool = True) -> None:
        with blaming(f"scene {document.name!r}"):
            self._build(document)
        scene = self.scene
        self._routed = [it for it in self.cast.actors if it.prop.route and scripted]
        self._events = event_rows(NO_EVENTS)
        self.overflows: dict[str, int] = {}  # How many substeps have raised each kind.
        self._tuning = Tuning(scene.settings, {})
        self._scripted = set(self._vehicles) if scripted else set()
        self._rewind()
        observe_edits(scene, self._follow_tuning)

    def _build(self, document: SceneDocument) -> None:
        self.document, self.cast, self.dt = document, cast_of(document), 1.0 / document.rate
        self.scene = scene = Scene(document.settings)
        for actor in self.cast.actors:
            scene.add(actor.spec)
        self._vehicles = {
            it.id: add_vehicle(scene, it.params, it.start) for it in self.cast.vehicles
        }
        for trailer in (it for it in self.cast.vehicles if it.leader):
            scene.apply(LinkBrakes(trailer.id, trailer.leader))
        for spec in self.cast.joints:
            scene.apply(AddJoint(spec))
        hit_rows(scene, document.probes)  # An unknown kernel is thus refused before the start.

    def _rewind(self) -> None:
        """Have the scripts and the routes begin at this step."""
        self._began = self.scene.steps
        self._cues = heapq.merge(*map(self._cues_of, range(len(self.document.vehicles))))
        self._next_cue = next(self._cues, None)

    def _cues_of(self, number: int) -> Iterator[tuple[int, int, int, list[Drive] | list[Follow]]]:
        """Yield one entrant's edits, ordered by step, entrant and place in its script."""
        entrant = self.document.vehicles[number]
        ids = [it.id for it in self.cast.vehicles if it.entrant is entrant]
        if entrant.driver:
            yield self._began, number, 0, [Follow(it, line_of(entrant.driver)) for it in ids]
        for order, (step, commands) in enumerate(play(entrant.script, self.document.rate)):
            yield self._began + step, number, order, [Drive(vehicle, commands) for vehicle in ids]

    def _follow_tuning(self, _: int, edit: Edit) -> None:
        if isinstance(edit, Configure):
            self._tuning = Tuning(self.scene.settings, self._tuning.vehicles)
        elif isinstance(edit, Tune):
            tuned = self._tuning.vehicles | {edit.vehicle: self._vehicles[edit.vehicle].params}
            self._tuning = Tuning(self._tuning.settings, tuned)

    def is_scripted(self, vehicle: int) -> bool:
        """Tell whether a vehicle's script, or its driver, still has its controls."""
        return vehicle in self._scripted

    def end_script(self, vehicle: int) -> None:
        """Leave a vehicle's controls to someone else from now on. Any thread may call this."""
        self._scripted.discard(vehicle)
        if any(it.id == vehicle and it.entrant.driver for it in self.cast.vehicles):
            self.scene.submit(Follow(vehicle, None))

    def advance(self, steps: int = 1) -> None:
        """Take some steps. Each stretch between two cues is one call into the engine."""
        done = self.scene.steps
        end = done + steps
        while done < end:
            while self._next_cue and self._next_cue[0] <= done:
                for edit in self._next_cue[-1]:
                    if edit.vehicle in self._scripted:
                        self.scene.apply(edit)
                self._next_cue = next(self._cues, None)
            stop = min(end, self._next_cue[0]) if self._next_cue else end
            for actor in self._routed:
                assert actor.prop.route
                stop = done + 1
                self.scene.apply(target_at(actor, actor.prop.route, (stop - self._began) * self.dt))
            self._events = event_rows(self.scene.step(self.dt, stop - done))
            if len(self._events):
                self._count_overflows()
            done = stop

    def _count_overflows(self) -> None:
        counts = np.bincount(self._events["kind"]).tolist()
        for kind, count in zip(get_args(EventKind), counts, strict=False):
            if count and kind.endswith("_overflow"):
                self.overflows[kind] = self.overflows.get(kind, 0) + count

    def frame(self) -> Frame:
        """Return the present moment."""
        scene = self.scene
        (actors, contacts, joints), (vehicles, wheels) = float_tables(scene), read_vehicles(scene)
        tables = (
            actors,
            contacts,
            as_floats(vehicles, "vehicles"),
            as_floats(wheels, "wheels"),
            joints,
            as_floats(self._events, "events"),
            as_floats(hit_rows(scene, self.document.probes), "hits"),
        )
        return Frame(scene.steps, scene.state_hash(), self._tuning, *tables)

    def reset(self) -> None:
        """Put everything back where it began, and mend the joints. Tuning stays."""
        scene = self.scene
        for actor, _, spec in self.cast.actors:
            if spec.motion != "static":
                scene.apply(SetPose(actor, spec.position, spec.rotation))
            if spec.motion == "dynamic":
                scene.apply(SetVelocity(actor, spec.velocity, spec.spin))
        for vehicle in self.cast.vehicles:
            scene.apply(Restart(vehicle.id, vehicle.start))
        joints = scene.read_joints()
        for joint in joints["id"][joints["broken"]].tolist():
            scene.apply(MendJoint(joint))
        self._rewind()
