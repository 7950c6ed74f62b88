"""Works the actors and joints that were added, changed or removed in a run into its document."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from msgspec.structs import asdict, replace

from sandbox.documents.cast import PlacedActor, cast_of, ids_by_name, kept_copies
from sandbox.documents.changes import Pose, Roster, Tie, dressed
from sandbox.documents.machinery import Coupling, Figure, Link
from sandbox.documents.patterns import copies
from sandbox.documents.scene_file import Prop, SceneDocument
from sandbox.documents.seats import seated, seats_of, with_seated
from sandbox.documents.systems import systems_in
from sandbox.documents.toml_files import as_base
from sandbox.documents.vehicle_file import VehicleDocument
from sim import Quat, Vec3
from sim.maths.rotation import IDENTITY, Transform, relative
from sim.scene.joint_specs import JointOptions
from sim.scene.ragdoll import limbs_of


def recast_document(
    scene: SceneDocument, roster: Roster, places: Mapping[int, Pose]
) -> SceneDocument:
    """Return the document that begins with a roster's cast, less whatever was thrown."""
    return _Recasting(scene, roster, places).document()


class _Recasting:
    """An entry stays whole if it can. A copy that differs is left out of it, and stands alone.

    A chain or a ragdoll that differs is written out as its actors and joints.
    """

    def __init__(self, scene: SceneDocument, roster: Roster, places: Mapping[int, Pose]) -> None:
        self._scene, self._roster, self._places = scene, roster, places
        cast, changes = roster.cast, roster.changes
        self._touched = {*changes.actors, *changes.joints, *changes.removed, *places}
        made = len(cast.joints) - len(scene.joints)
        self._links = dict(zip(cast.joint_ids[made:], scene.joints, strict=True))
        # Any other joint comes with the entry that its second actor does.
        self._own_joints = {
            spec.second: joint
            for joint, spec in zip(cast.joint_ids[:made], cast.joints, strict=False)
        }
        self._props: list[tuple[Prop, list[int]]] = []  # Each with the ids of its copies.
        self._figures: list[tuple[Figure, list[int]]] = []
        self._loose = [it for it in changes.joints if not roster.loaded(it)]  # They become links.

    def document(self) -> SceneDocument:
        roster, loaded = self._roster, iter(self._roster.cast.actors)
        for prop in self._scene.actors:
            self._add_prop(prop, list(islice(loaded, len(kept_copies(prop)))))
        for figure in self._scene.ragdolls:
            limbs = list(islice(loaded, len(limbs_of(figure)) * copies(figure.repeat)))
            if self._is_touched(limbs):
                self._add_singly(limbs)
            else:
                self._figures.append((figure, [it.id for it in limbs]))
        added = (roster.actor(it) for it in sorted(roster.changes.actors) if not roster.loaded(it))
        self._add_singly([it for it in added if it and not roster.is_thrown(it)])
        return _with_gates_left(self._joined(with_seated(self._scene, dict(self._recoupled()))))

    def _is_touched(self, actors: list[PlacedActor]) -> bool:
        ids = (number for it in actors for number in (it.id, self._own_joints.get(it.id)))
        return not self._touched.isdisjoint(ids)

    def _add_prop(self, prop: Prop, actors: list[PlacedActor]) -> None:
        ids = [it.id for it in actors]
        if not self._is_touched(actors):
            self._props.append((prop, ids))
        elif self._differ_alike(actors) and (first := self._roster.actor(ids[0])):
            changed = asdict(first.spec) | {"position": prop.position, "rotation": prop.rotation}
            self._props.append((replace(prop, **changed, route=first.prop.route), ids))
        elif prop.repeat and not prop.chain and not self._touched.issuperset(ids):
            gone = (n for n, it in zip(kept_copies(prop), ids, strict=True) if it in self._touched)
            rest = replace(prop, left_out=tuple(sorted((*prop.left_out, *gone))))
            self._props.append((rest, [it for it in ids if it not in self._touched]))
            self._add_singly([it for it in actors if it.id in self._touched])
        else:
            self._add_singly(actors)

    def _differ_alike(self, actors: list[PlacedActor]) -> bool:
        """Tell whether all copies have been changed in one way, and only that."""
        changed, forms = self._roster.changes.actors, []
        for actor in actors:
            rejoined = self._own_joints.get(actor.id) in self._touched
            if actor.id not in changed or actor.id in self._places or rejoined:
                return False
            forms.append(replace(changed[actor.id], position=actors[0].spec.position))
        return all(it == forms[0] for it in forms)

    def _add_singly(self, actors: list[PlacedActor]) -> None:
        for actor in filter(None, (self._roster.actor(it.id) for it in actors)):
            position, rotation = self._pose_of(actor.id)
            prop = replace(dressed(actor.spec, actor.prop), position=position, rotation=rotation)
            self._props.append((prop, [actor.id]))
            if actor.id in self._own_joints:
                self._loose.append(self._own_joints[actor.id])

    def _pose_of(self, number: int) -> Pose:
        actor = self._roster.actor(number)
        assert actor
        position, rotation = self._places.get(number, (actor.spec.position, actor.spec.rotation))
        return _floats(position), _floats(rotation)

    def _recoupled(self) -> Iterator[tuple[int, VehicleDocument]]:
        """Yield the seat and the vehicle of each train whose couplings have been changed."""
        trains: list[list[Tie | None]] = []
        for vehicle in self._roster.vehicles:
            if vehicle.leader:
                trains[-1].append(self._roster.changes.joints.get(self._own_joints[vehicle.id]))
            else:
                trains.append([])
        for seat, (document, ties) in enumerate(zip(seated(self._scene), trains, strict=True)):
            if any(ties):
                yield seat, _coupled(document, ties)

    def _joined(self, scene: SceneDocument) -> SceneDocument:
        """Give a scene its actors, and then links that name them as they are now numbered."""
        roster, members = self._roster, self._roster.cast.members
        order = [it for _, ids in (*self._props, *self._figures) for it in ids]
        order += [it.id for it in roster.vehicles]
        new_ids = {0: 0} | {old: new for new, old in enumerate(order, 1)}
        joints = {
            it: spec
            for it in (*self._links, *sorted(self._loose))
            if (spec := roster.joint(it)) and {spec.first, spec.second} <= new_ids.keys()
        }
        ends = {end for it in joints.values() for end in (it.first, it.second)}

        def named(entry: Any, ids: list[int], what: str) -> Any:
            is_needed = not entry.name and not ends.isdisjoint(ids)
            return replace(entry, name=f"{what} {ids[0]}") if is_needed else entry

        trains: list[list[int]] = []
        for vehicle in roster.vehicles:
            trains += [] if vehicle.leader else [[]]
            trains[-1].append(vehicle.id)
        scene = replace(
            scene,
            actors=tuple(named(prop, ids, "actor") for prop, ids in self._props),
            ragdolls=tuple(figure for figure, _ in self._figures),
            vehicles=tuple(
                named(entrant, [it for seat in seats for it in trains[seat]], "vehicle")
                for seats, entrant in seats_of(scene)
            ),
            joints=(),
            **{it.section: () for it in systems_in(scene)},
        )
        ids = {"": 0} | (ids_by_name(cast_of(scene)) if joints or members else {})
        names = {ids[name]: name for name in sorted(ids, key=len, reverse=True)}  # The shortest.
        links = []
        for joint, spec in joints.items():
            called: dict[str, Any] = {}
            for end in ("first", "second"):
                was, number = getattr(self._links.get(joint), end, ""), new_ids[getattr(spec, end)]
                called[end] = was if ids.get(was) == number else names[number]
            links.append(Link(**asdict(self._anchored(roster.tie(joint))) | called))
        old_ids = ids_by_name(roster.cast) if members else {}

        def name_now(was: str) -> str | None:
            number = new_ids.get(old_ids[was], -1)
            return was if ids.get(was) == number else names.get(number)

        sections: dict[str, Any] = {
            row.section: tuple(it.entry.renamed(name_now) for it in members if it.system is row)
            for row in systems_in(self._scene)
        }
        return replace(scene, joints=tuple(links), **sections)

    def _anchored(self, tie: Tie) -> JointOptions:
        """Return a joint with its anchors where they are as its actors begin."""
        spec, options = tie.spec, as_base(tie.spec, JointOptions)
        then = [(_floats(position), _floats(rotation)) for position, rotation in tie.poses]
        now = [
            self._start_of(end) if end else pose
            for end, pose in zip((spec.first, spec.second), then, strict=True)
        ]
        if now == then:
            return options
        first, second = (
            _frame(new) * relative(_frame(old), IDENTITY)
            for old, new in zip(then, now, strict=True)
        )
        return replace(
            options,
            anchor=_floats(first @ Vec3(*spec.anchor)),
            second_anchor=_floats(second @ Vec3(*spec.second_anchor or spec.anchor)),
            axis=_floats(first.rotation @ Vec3(*spec.axis)),
            normal=spec.normal and _floats(first.rotation @ Vec3(*spec.normal)),
        )

    def _start_of(self, number: int) -> Pose:
        if vehicle := self._roster.vehicle(number):
            return _floats(vehicle.start.position), _floats(vehicle.start.rotation)
        return self._pose_of(number)


def _with_gates_left(scene: SceneDocument) -> SceneDocument:
    if not scene.circuit:
        return scene
    triggers = {it.name for it in scene.actors if any(shape.trigger for shape in it.shapes)}
    gates = tuple(it for it in scene.circuit.gates if it in triggers)
    return replace(scene, circuit=replace(scene.circuit, gates=gates) if gates[1:] else None)


def _floats(numbers: Any) -> Any:
    return tuple(map(float, numbers))


def _frame(pose: Pose) -> Transform:
    return Transform(Vec3(*pose[0]), Quat(*pose[1]))


def _coupled(vehicle: VehicleDocument, ties: list[Tie | None]) -> VehicleDocument:
    if not (ties and (trailer := vehicle.trailer)):
        return vehicle
    joint = trailer.joint
    if tie := ties[0]:
        fields = (it for it in Coupling.__struct_fields__ if it != "axis")
        joint = replace(joint, **{it: getattr(tie.spec, it) for it in fields})
    trailer = replace(trailer, joint=joint, vehicle=_coupled(trailer.document, ties[1:]))
    return replace(vehicle, trailer=trailer)
