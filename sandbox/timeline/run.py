"""``Run``: a scene document in motion. The window and every command step it the same way."""

import copy
from collections.abc import Sequence
from concurrent.futures import Future
from typing import Any, NamedTuple, Protocol, get_args

import numpy as np
import numpy.typing as npt
from msgspec.structs import replace

from sandbox.documents.cast import Cast, cast_of
from sandbox.documents.changes import Roster
from sandbox.documents.files import blaming
from sandbox.documents.member import within
from sandbox.documents.scene_file import SceneDocument
from sandbox.timeline.following import RECASTING, recast, require_showable
from sandbox.timeline.frame import Frame, Tuning, in_id_order
from sandbox.timeline.handwork import GRIP, LetGo
from sandbox.timeline.laps import Laps, LapTimer, abandoned
from sandbox.timeline.scripts import Course, EndScript, RewindScripts, Scripts
from sim import (
    AddJoint,
    Configure,
    Edit,
    EventKind,
    MendJoint,
    RemoveActor,
    Scene,
    SetPose,
    SetVelocity,
    Snapshot,
)
from sim.parameters.channels import as_floats
from sim.scene.members import RestartMember, TuneMember, makings_in, member_tables
from sim.scene.results import NO_EVENTS
from sim.scene.taps import event_rows, float_tables, hit_rows, observe_edits, size_of, tree_nodes
from sim.vehicle import (
    Drive,
    Follow,
    LinkBrakes,
    Restart,
    Tune,
    add_vehicle,
    vehicle_of,
)
from sim.vehicle.handles import float_vehicles
from sim.vehicle.tape import Watched, step_with_tape


class Checkpoint(NamedTuple):
    """All that a run needs in order to go on from a frame."""

    snapshot: Snapshot
    size: int  # In bytes.
    state_hash: str
    tuning: Tuning
    events: npt.NDArray[Any]
    course: Course


class Peer(Protocol):
    """Keeps a run in step with a server."""

    vehicle: int  # The one that it drives.

    def exchange(self) -> None:
        """Hear and tell the server, before a step."""

    def close(self) -> None:
        """Leave the server."""


class Run:
    """Builds the Scene, plays the scripts, and takes frames."""

    def __init__(
        self,
        document: SceneDocument,
        scripted: bool = True,
        ready: tuple[Scene, Cast] | None = None,
    ) -> None:
        """Take a scene that is ``ready`` as it is, with its cast, or else build the document's."""
        self.document, self.dt = document, 1.0 / document.rate
        with blaming(f"scene {document.name!r}"):
            self.scene, self.cast = ready or built(document, Scene(document.settings))
        self._events = event_rows(NO_EVENTS)
        self.overflows: dict[str, int] = {}  # How many substeps have raised each kind.
        self.tree_level: int | None = None  # Of the broad phase, for frames to have.
        self._tuning = Tuning(self.scene.settings, {})
        self.course, self._is_scripted = Course(self.scene.steps), scripted
        self._lap_timer = LapTimer(document, self.cast)
        self._scripts: Scripts | None = None  # Until the course changes.
        self.peer: Peer | None = None  # What makes it a client. A rehearsal is made as it steps.
        self.rehearses = scripted and any(it.rehearse for it in document.networks)
        observe_edits(self.scene, self._follow)

    def _follow(self, step: int, edit: Edit) -> None:
        if isinstance(edit, Configure):
            self._tuning = replace(self._tuning, settings=self.scene.settings)
        elif isinstance(edit, Tune):
            tuned = {edit.vehicle: vehicle_of(self.scene, edit.vehicle).params}
            self._tuning = replace(self._tuning, vehicles=self._tuning.vehicles | tuned)
        elif isinstance(edit, TuneMember):
            if member := Roster(self.cast).member(edit.id):
                params = makings_in(self.scene)[edit.id].params
                self._tuning = self._tuning.with_member(member, params)
        elif isinstance(edit, EndScript | RewindScripts):
            self.course, self._scripts = self.course.after(step, edit), None
        elif isinstance(edit, Restart):
            self._set_laps(abandoned(self._tuning.laps, edit.vehicle))
        elif isinstance(edit, RECASTING):
            self._tuning = recast(self._tuning, self.cast, self.scene, edit)

    def _set_laps(self, laps: dict[int, Laps]) -> None:
        if laps is not self._tuning.laps:
            self._tuning = replace(self._tuning, laps=laps)

    @property
    def tuning(self) -> Tuning:
        """The parameters and the cast in force."""
        return self._tuning

    def submit(self, edit: Edit) -> Future[int | None]:
        """Buffer an edit from any thread, or raise ParameterError."""
        require_showable(self.cast, edit)
        return self.scene.submit(edit)

    def end_script(self, vehicle: int) -> None:
        """Leave a vehicle's controls to someone else from now on."""
        if vehicle not in self.course.ended:
            self.scene.apply(EndScript(vehicle))
            if any(it.id == vehicle and it.entrant.driver for it in self.cast.vehicles):
                self.scene.apply(Follow(vehicle, None))

    def advance(self, steps: int = 1) -> None:
        """Take some steps. Each stretch between two cues is one call into the engine."""
        done = self.scene.steps
        end = done + steps
        while done < end:
            if self.rehearses and not self.peer:
                from sandbox.timeline.network.rehearsing import Rehearser

                self.peer, self._scripts = Rehearser(self), None
            stop = self._cue(done, end) if self._is_scripted else end
            if self.peer:
                self.peer.exchange()
                stop = done + 1
            self._events = event_rows(self.scene.step(self.dt, stop - done))
            if len(self._events):
                self._count_overflows()
                self._set_laps(self._lap_timer.after(self._tuning.laps, self._events))
            done = stop

    def _cue(self, step: int, end: int) -> int:
        if not self._scripts:
            course = self.course
            if self.peer:  # The server drives the other vehicles, and the routes.
                others = {it.id for it in self.cast.vehicles} - {self.peer.vehicle}
                course = course._replace(ended=course.ended | others)
            self._scripts = Scripts(self.document, self.cast, course, step, not self.peer)
        return self._scripts.cue(self.scene, self._tuning.changes, step, end)

    def play(
        self, until: int, inputs: Sequence[tuple[int, Drive]], watched: Sequence[int] = ()
    ) -> Watched | None:
        """Step up to a step with given inputs and no script, and return some vehicles' channels."""
        if not ((count := until - self.scene.steps) or inputs):
            return None
        results, channels = step_with_tape(
            self.scene, self.dt, count, inputs, watched if count else ()
        )
        if count:
            events = event_rows(results)
            self._set_laps(self._lap_timer.after(self._tuning.laps, events))
            self._events = events[events["step"] == until] if count > 1 else events
        return channels

    def checkpoint(self) -> Checkpoint:
        """Copy its whole state."""
        snapshot, state_hash = self.scene.snapshot(), self.scene.state_hash()
        size = size_of(snapshot)
        return Checkpoint(snapshot, size, state_hash, self._tuning, self._events, self.course)

    def restore(self, checkpoint: Checkpoint) -> None:
        """Go to a checkpoint of any run of the same document."""
        if self.peer:  # Its server is in another time.
            self.peer.close()
            self.peer = None
        snapshot, _, _, self._tuning, self._events, self.course = checkpoint
        self.scene.restore(snapshot)
        self._scripts = None

    def twin(self) -> "Run":
        """Return a run of the same document, whose scene is empty until it is restored."""
        twin = copy.copy(self)
        twin.scene, twin.overflows, twin.peer, twin.rehearses = Scene(), {}, None, False
        observe_edits(twin.scene, twin._follow)
        return twin

    def _count_overflows(self) -> None:
        counts = np.bincount(self._events["kind"]).tolist()
        for kind, count in zip(get_args(EventKind), counts, strict=False):
            if count and kind.endswith("_overflow"):
                self.overflows[kind] = self.overflows.get(kind, 0) + count

    def frame(self) -> Frame:
        """Return the present moment."""
        scene = self.scene
        (actors, contacts, joints), (vehicles, wheels) = float_tables(scene), float_vehicles(scene)
        tables = (
            in_id_order(actors),
            contacts,
            vehicles,
            wheels,
            in_id_order(joints),
            as_floats(self._events),
            as_floats(hit_rows(scene, self.document.probes)),
        )
        trees = () if self.tree_level is None else tree_nodes(scene, self.tree_level)
        extras = member_tables(scene) if self.cast.members else {}
        return Frame(scene.steps, scene.state_hash(), self._tuning, *tables, trees, extras)

    def reset(self) -> None:
        """Put everything back where it began, mend the joints, and clear away what was thrown.

        Tuning stays, and so does whatever else was added or removed.
        """
        scene, roster = self.scene, Roster(self.cast, self._tuning.changes)
        if GRIP in scene.read_joints()["id"]:
            scene.apply(LetGo())
        for placed in roster.actors:
            actor, _, spec = placed
            if roster.is_thrown(placed):
                scene.apply(RemoveActor(actor))
                continue
            if spec.motion != "static":
                scene.apply(SetPose(actor, spec.position, spec.rotation))
            if spec.motion == "dynamic":
                scene.apply(SetVelocity(actor, spec.velocity, spec.spin))
        for vehicle in self.cast.vehicles:
            scene.apply(Restart(vehicle.id, vehicle.start))
        for member in self.cast.members:
            scene.apply(RestartMember(member.id))
        joints = scene.read_joints()
        for joint in joints["id"][joints["broken"]].tolist():
            scene.apply(MendJoint(joint))
        scene.apply(RewindScripts())


def built(document: SceneDocument, scene: Scene) -> tuple[Scene, Cast]:
    """Fill an empty scene that has a document's settings."""
    cast = cast_of(document)
    for actor in cast.actors:
        scene.add(actor.spec)
    add_vehicles_and_joints(scene, cast)
    hit_rows(scene, document.probes)  # An unknown kernel is thus refused before the start.
    return scene, cast


def add_vehicles_and_joints(scene: Scene, cast: Cast) -> None:
    """Finish a scene that has only a cast's actors."""
    for vehicle in cast.vehicles:
        add_vehicle(scene, vehicle.params, vehicle.start)
    for trailer in (it for it in cast.vehicles if it.leader):
        scene.apply(LinkBrakes(trailer.id, trailer.leader))
    for spec in cast.joints:
        scene.apply(AddJoint(spec))
    for member in cast.members:
        with within(member.system.section, member.place):
            scene.apply(member.making)
