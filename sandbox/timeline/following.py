"""Keeps a run's ``Tuning`` in step with the edits that change its cast."""

import numpy as np
from msgspec.structs import replace

from sandbox.documents.cast import Cast
from sandbox.documents.changes import Changes, Pose, Roster, Tie, dressed
from sandbox.documents.scene_file import Prop
from sandbox.timeline.frame import Frame, Tuning
from sandbox.timeline.handwork import GRIP, Bring, Put
from sim import (
    ActorSpec,
    AddActor,
    AddJoint,
    Change,
    Edit,
    JointSpec,
    ParameterError,
    RemoveActor,
    RemoveJoint,
    Scene,
    SetPose,
)
from sim.parameters.declare import ORIGIN, UNROTATED
from sim.scene.members import AddMember, RemoveMember
from sim.scene.taps import last_id, spec_of
from sim.vehicle import AddVehicle

RECASTING = (AddActor, RemoveActor, AddJoint, RemoveJoint, Change, SetPose, Put)
_PLACING = "anchor", "second_anchor", "axis", "normal"
_UNDRESSED = Prop((), motion="static")


def require_showable(cast: Cast, edit: Edit) -> None:
    """Refuse an edit that no frame could tell of."""
    is_removal = isinstance(edit, RemoveActor) and Roster(cast).vehicle(edit.actor)
    if is_removal or isinstance(edit, AddVehicle):
        reason = "A vehicle cannot be added or deleted while a scene runs; edit the scene's file"
        raise ParameterError("", reason)
    if isinstance(edit, AddMember | RemoveMember):
        reason = "Only actors and joints come and go while a scene runs; edit the scene's file"
        raise ParameterError("", reason)


def fits(frame: Frame, roster: Roster) -> bool:
    """Tell whether a frame has the rows of a roster."""
    vehicles, joints = roster.cast.vehicles, frame.joints["id"]
    return (
        np.array_equal(frame.actors["id"], roster.ids)
        and np.array_equal(joints[joints != GRIP], roster.joint_ids)
        and len(frame.vehicles) == len(vehicles)
        and len(frame.wheels) == (vehicles[-1].wheels.stop if vehicles else 0)
    )


def recast(tuning: Tuning, cast: Cast, scene: Scene, edit: Edit) -> Tuning:
    """Return the tuning after one of ``RECASTING``: the same object if it is no different."""
    draft = _Draft(Roster(cast, tuning.changes), tuning.places, scene)
    match edit:
        case Bring():
            draft.note_actor(edit.id, edit.spec)
            for joint, tie, _ in edit.ties:
                draft.note_joint(joint, tie.poses)
        case AddActor():
            draft.note_actor(last_id(scene))
        case AddJoint(spec):
            draft.note_joint(last_id(scene), (draft.pose(spec.first), draft.pose(spec.second)))
        case RemoveActor(actor):
            for number in (actor, *draft.before.joints_of(actor)):
                draft.forget(number)
        case RemoveJoint(joint):
            draft.forget(joint)
        case Change(number) if isinstance(spec_of(scene, number), ActorSpec):
            draft.note_actor(number)
        case Change(number) if draft.before.joint(number):
            draft.note_joint(number, draft.before.tie(number).poses)
        case SetPose(actor):
            draft.note_place(actor)
        case Put(bearings):
            for actor, _ in bearings:
                draft.note_place(actor)
    changes = Changes(draft.actors, draft.joints, tuple(sorted(draft.removed)))
    if changes != tuning.changes:
        tuning = replace(tuning, changes=changes)
    return tuning if draft.places == tuning.places else replace(tuning, places=draft.places)


class _Draft:
    """Changes that can be written to. What is as the document has it is left out."""

    def __init__(self, before: Roster, places: dict[int, Pose], scene: Scene) -> None:
        self.before, self._scene, self.places = before, scene, dict(places)
        self.actors, self.joints = dict(before.changes.actors), dict(before.changes.joints)
        self.removed = set(before.changes.removed)

    def pose(self, actor: int) -> Pose:
        if not actor:
            return ORIGIN, UNROTATED
        handle = self._scene.actor(actor)
        return handle.position, handle.rotation

    def forget(self, number: int) -> None:
        for table in (self.actors, self.joints, self.places):
            table.pop(number, None)
        if self.before.loaded(number):
            self.removed.add(number)

    def note_actor(self, actor: int, like: Prop | None = None) -> None:
        spec, loaded = spec_of(self._scene, actor), Roster(self.before.cast).actor(actor)
        assert isinstance(spec, ActorSpec)
        like = loaded.prop if loaded else like or self.actors.get(actor, _UNDRESSED)
        if loaded:  # A script's scene is shown from where it then was, not where it was made.
            spec = replace(spec, position=loaded.spec.position, rotation=loaded.spec.rotation)
        self.removed.discard(actor)
        self.actors[actor] = dressed(spec, like)
        if loaded and spec == loaded.spec:
            del self.actors[actor]
        self.note_place(actor)

    def note_joint(self, joint: int, poses: tuple[Pose, Pose]) -> None:
        if isinstance(spec := spec_of(self._scene, joint), JointSpec):
            if loaded := self.before.loaded(joint):  # Likewise.
                spec = replace(spec, **{it: getattr(loaded, it) for it in _PLACING})
            self.removed.discard(joint)
            self.joints[joint] = Tie(spec, poses)
            if spec == self.before.loaded(joint):
                del self.joints[joint]

    def note_place(self, actor: int) -> None:
        """Where a static actor is put is where it belongs."""
        spec = spec_of(self._scene, actor)
        if isinstance(spec, ActorSpec) and spec.motion == "static":
            self.places[actor] = position, rotation = self.pose(actor)
            if np.allclose([*position, *rotation], [*spec.position, *spec.rotation], 0.0, 1e-9):
                del self.places[actor]
        else:
            self.places.pop(actor, None)
