"""The cast of a scene: each actor and vehicle that its document stands for, in the order of ids."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from operator import attrgetter
from typing import Any, NamedTuple

from msgspec.structs import asdict, replace

from sandbox.documents.machinery import Figure, Link
from sandbox.documents.member import Member, within
from sandbox.documents.patterns import copies, offsets_of, turn_of
from sandbox.documents.scene_file import Entrant, Prop, SceneDocument
from sandbox.documents.stance import Unit, balanced
from sandbox.documents.systems import SystemRow, systems_in
from sandbox.documents.toml_files import as_base
from sandbox.documents.vehicle_file import Trailer
from sim import ActorSpec, JointSpec, ParameterError, Quat, Vec3
from sim.maths.rotation import Mat3, Transform, normalised, rotation_of, turn_about
from sim.maths.vector import X_AXIS, Y_AXIS, Z_AXIS, cross, dot, length
from sim.parameters.paths import unknown_name
from sim.scene.joint_specs import JointOptions
from sim.scene.members import AddMember
from sim.scene.ragdoll import limbs_of
from sim.vehicle import Chassis, Start, VehicleParams, WheelParams
from sim.vehicle.parameters.layout import as_driven, enabled_wheels

_ID = attrgetter("id")
_COUPLING_AXES = {"forward": (Z_AXIS, Y_AXIS), "up": (Y_AXIS, Z_AXIS), "left": (X_AXIS, Y_AXIS)}


class PlacedActor(NamedTuple):
    """One copy of a prop."""

    id: int
    prop: Prop
    spec: ActorSpec


class PlacedVehicle(NamedTuple):
    """One copy of an entrant, or of a trailer, for which an entrant is made up."""

    id: int
    entrant: Entrant
    params: VehicleParams  # As the scene begins.
    start: Start
    wheels: slice  # Its rows among all the wheels of a frame.
    leader: int = 0  # The id of the vehicle that tows it.


class PlacedMember(NamedTuple):
    """A cloth, or an entry of another of the ``SYSTEMS``."""

    id: int
    system: SystemRow
    place: int  # In its section.
    entry: Member
    making: AddMember

    @property
    def name(self) -> str:
        """Its own, or else its kind and its place."""
        return self.entry.name or f"{self.system.title.lower()} {self.place}"


class Cast(NamedTuple):
    """As the scene begins. A ``Roster`` has it as it is later.

    Each list is in the order of ids. A document's count up from 1; a script's may have gaps.
    """

    actors: list[PlacedActor]
    vehicles: list[PlacedVehicle]
    joints: list[JointSpec]
    joint_ids: Sequence[int] = ()
    members: Sequence[PlacedMember] = ()

    def members_of(self, *sections: str) -> list[PlacedMember]:
        """Return those of some of the scene's sections."""
        return [it for it in self.members if it.system.section in sections]


def cast_of(scene: SceneDocument) -> Cast:
    """Expand a scene's patterns, and set its vehicles on their wheels."""
    cast = Cast([], [], [])
    for prop in scene.actors:
        _add_prop(cast, prop)
    for figure in scene.ragdolls:
        _add_figure(cast, figure)
    for entrant in scene.vehicles:
        _add_entrant(cast, entrant, length(Vec3(*scene.settings.gravity)))
    _add_links(cast, scene.joints)
    first = len(cast.actors) + len(cast.vehicles) + 1
    joint_ids = range(first, first + len(cast.joints))
    return cast._replace(joint_ids=joint_ids, members=_members_of(scene, cast, joint_ids.stop))


def _members_of(scene: SceneDocument, cast: Cast, first: int) -> list[PlacedMember]:
    members: list[PlacedMember] = []
    for system in systems_in(scene):
        id_of = partial(_id_named, ids_by_name(cast), "")
        for i, entry in enumerate(getattr(scene, system.section)):
            with within(system.section, i):
                making = entry.making(id_of)
            members.append(PlacedMember(first + len(members), system, i, entry, making))
    return members


def place_of(members: Sequence[PlacedActor | PlacedVehicle], number: int) -> int | None:
    """Return the place of an id among a cast's actors or its vehicles, if it is there."""
    place = bisect_left(members, number, key=_ID)
    return place if place < len(members) and members[place].id == number else None


def row_of(cast: Cast, vehicle: PlacedVehicle) -> int:
    """Return a vehicle's row among those of the cast, or of a frame."""
    return bisect_left(cast.vehicles, vehicle.id, key=_ID)


def train_of(cast: Cast, vehicle: PlacedVehicle) -> list[PlacedVehicle]:
    """Return a vehicle and all that it tows."""
    first = row_of(cast, vehicle)
    return cast.vehicles[first : first + 1 + len(vehicle.entrant.document.trailers)]


def kept_copies(prop: Prop) -> list[int]:
    """Return the numbers of the copies of a prop that are made."""
    return sorted({*range(copies(prop.repeat))}.difference(prop.left_out))


def _add_actor(cast: Cast, prop: Prop, spec: ActorSpec) -> int:
    cast.actors.append(PlacedActor(len(cast.actors) + 1, prop, spec))
    return len(cast.actors)


def _add_joint(cast: Cast, options: JointOptions, first: int, second: int, **changes: Any) -> None:
    cast.joints.append(
        JointSpec(**asdict(as_base(options, JointOptions)) | changes, first=first, second=second)
    )


def _add_prop(cast: Cast, prop: Prop) -> None:
    turn, before = turn_of(prop.angles), 0
    spec = replace(as_base(prop, ActorSpec), rotation=normalised(turn * Quat(*prop.rotation)))
    offsets = offsets_of(prop.repeat)
    for copy in kept_copies(prop):
        frame = Transform(Vec3(*prop.position) + turn @ offsets[copy], turn)
        actor = _add_actor(cast, prop, replace(spec, position=frame.position))
        if (chain := prop.chain) and (before or chain.pinned):
            places = {
                it: getattr(chain, it) and frame @ Vec3(*getattr(chain, it))
                for it in ("anchor", "second_anchor")
            }
            ways = {
                it: getattr(chain, it) and turn @ Vec3(*getattr(chain, it))
                for it in ("axis", "normal")
            }
            _add_joint(cast, chain, before, actor, **places, **ways)
        before = actor


def _add_figure(cast: Cast, figure: Figure) -> None:
    for offset in offsets_of(figure.repeat):
        ids: dict[str | None, int] = {}
        for name, (spec, parent, joint) in limbs_of(
            replace(figure, position=Vec3(*figure.position) + offset)
        ).items():
            prop = Prop(
                **asdict(spec),
                name=f"{figure.name}.{name}",
                colour=figure.colour,
                repeat=figure.repeat,
            )
            ids[name] = _add_actor(cast, prop, spec)
            if joint:
                _add_joint(cast, joint, ids[parent], ids[name])


def _add_entrant(cast: Cast, entrant: Entrant, gravity: float) -> None:
    trailers, turn = entrant.document.trailers, turn_about(Y_AXIS, math.radians(entrant.heading))
    units = [entrant, *(Entrant(it.document) for it in trailers)]  # A trailer has no script.
    train = [it.document.params for it in units]
    stances = balanced(
        [Unit(it, chassis_axes(it.chassis), ride_height(it, gravity)) for it in train],
        [(Vec3(*it.hitch), Vec3(*it.eye)) for it in trailers],
        gravity,
    )
    for offset in offsets_of(entrant.repeat):
        for i, (unit, params, stance) in enumerate(zip(units, train, stances, strict=True)):
            position = Vec3(*entrant.position) + turn @ stance.position + turn @ offset
            start = Start(position, turn * stance.rotation)
            first_wheel = cast.vehicles[-1].wheels.stop if cast.vehicles else 0
            wheels = slice(first_wheel, first_wheel + len(params.wheels))
            number = len(cast.actors) + len(cast.vehicles) + 1
            leader = number - 1 if i else 0
            cast.vehicles.append(PlacedVehicle(number, unit, params, start, wheels, leader))
            if i:
                _add_coupling(cast, trailers[i - 1], cast.vehicles[-2])


def _add_coupling(cast: Cast, trailer: Trailer, leader: PlacedVehicle) -> None:
    pose = Transform(Vec3(*leader.start.position), Quat(*leader.start.rotation))
    axes = pose.rotation * chassis_axes(leader.params.chassis)
    axis, normal = _COUPLING_AXES[trailer.joint.axis]
    place = {"anchor": pose @ Vec3(*trailer.hitch), "axis": axes @ axis, "normal": axes @ normal}
    _add_joint(cast, trailer.joint.options(), leader.id, leader.id + 1, **place)


def ids_by_name(cast: Cast) -> dict[str, int]:
    """Return the id for each name that a joint may use."""
    groups: defaultdict[str, list[int]] = defaultdict(list)
    for actor in cast.actors:
        groups[actor.prop.name].append(actor.id)
    for vehicle in cast.vehicles:
        groups[vehicle.entrant.name].append(vehicle.id)
    ids = {
        f"{name}.{i}": it for name, group in groups.items() if name for i, it in enumerate(group)
    }
    ids |= {name: group[0] for name, group in groups.items() if name and len(group) == 1}
    towed = {it.leader: it.id for it in cast.vehicles if it.leader}
    for name, number in list(ids.items()):
        while number in towed:
            name, number = f"{name}.trailer", towed[number]
            ids[name] = number
    return ids


def _id_named(ids: dict[str, int], path: str, name: str) -> int:
    if name not in ids and f"{name}.1" in ids:
        count = sum(it.removeprefix(f"{name}.").isdecimal() for it in ids)
        reason = f"{count} actors are named {name!r}; rename one, or write {name + '.0'!r}"
        raise ParameterError(path, reason)
    if name not in ids:
        raise ParameterError(path, unknown_name(name, ids, "actor or vehicle"))
    return ids[name]


def _add_links(cast: Cast, links: tuple[Link, ...]) -> None:
    ids = ids_by_name(cast) if links else {}
    for i, link in enumerate(links):
        first = _id_named(ids, f"joints.{i}.first", link.first) if link.first else 0
        second = _id_named(ids, f"joints.{i}.second", link.second)
        if first == second:
            raise ParameterError(f"joints.{i}.second", "an actor cannot be joined to itself")
        _add_joint(cast, link, first, second)


def chassis_axes(chassis: Chassis) -> Quat:
    """Return the rotation that takes x, y and z to a chassis's left, up and forward."""
    up, forward = Vec3(*chassis.up), Vec3(*chassis.forward)
    return rotation_of(Mat3(cross(up, forward), up, forward))


def resting_centre(params: VehicleParams, wheel: WheelParams, gravity: float) -> Vec3:
    """Return where a wheel's centre is in the chassis frame as it carries its share of weight.

    The wheel is one of ``as_driven``'s, which knows that share.
    """
    suspension = wheel.suspension
    weight = suspension.sprung_mass * gravity
    sag = weight / suspension.stiffness if suspension.stiffness else suspension.travel
    if params.suspension_model.force == "legacy":
        sag = suspension.travel - suspension.rest_distance
    drop = Vec3(*suspension.direction) * max(suspension.travel - sag, 0.0)
    return Vec3(*suspension.attachment) + drop + Vec3(*suspension.wheel_offset)


def ride_height(params: VehicleParams, gravity: float) -> float:
    """Return the height of the centre of mass at rest."""
    up = Vec3(*params.chassis.up)
    wheels = [
        as_driven(params).wheels[i] for i in enabled_wheels(params) or range(len(params.wheels))
    ]
    return max(wheel.radius - dot(resting_centre(params, wheel, gravity), up) for wheel in wheels)
