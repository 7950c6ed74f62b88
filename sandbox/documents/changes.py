"""How the cast of a running scene differs from its document's, and the roster that results."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt
from msgspec.structs import asdict, replace

from sandbox.documents.cast import Cast, PlacedActor, PlacedMember, PlacedVehicle, place_of
from sandbox.documents.scene_file import Prop
from sandbox.documents.toml_files import as_base
from sim import ActorSpec, JointSpec
from sim.parameters.declare import ORIGIN, UNROTATED, Params, Rotation, Vector

Rows: TypeAlias = npt.NDArray[np.intp]
Pose: TypeAlias = tuple[Vector, Rotation]


class Tie(Params, frozen=True):
    """A joint, with the poses that its two actors had as it was made."""

    spec: JointSpec
    poses: tuple[Pose, Pose]


class Changes(Params, frozen=True):
    """What has been added or changed, by id, and what of the document has been removed."""

    actors: dict[int, Prop] = {}  # noqa: RUF012  # msgspec copies an empty default.
    joints: dict[int, Tie] = {}  # noqa: RUF012
    removed: tuple[int, ...] = ()  # In order.


UNCHANGED = Changes()


def rows_among(ids: npt.NDArray[Any], wanted: npt.ArrayLike) -> Any:
    """Return the rows of one id or of many, among ids in order. All of them must be there."""
    return ids.searchsorted(np.asarray(wanted))


def dressed(spec: ActorSpec, like: Prop) -> Prop:
    """Return one actor as a prop of its own, with another's name, look and route."""
    route = like.route if spec.motion == "kinematic" else None
    fields = asdict(as_base(spec, ActorSpec))
    looks = {it: getattr(like, it) for it in ("name", "look", "colour", "colours")}
    return Prop(**fields, **looks, route=route)


class Roster:
    """A cast with some changes. A frame's actors and joints are in the order of their ids too.

    Making one costs nothing, and nor does asking about a single id.
    """

    def __init__(self, cast: Cast, changes: Changes = UNCHANGED) -> None:
        self.cast, self.changes, self.vehicles = cast, changes, cast.vehicles
        lasts = [it[-1].id for it in (cast.actors, cast.vehicles, cast.members) if it]
        self._last_loaded = max([0, *lasts, *cast.joint_ids[-1:]])

    @cached_property
    def _removed(self) -> frozenset[int]:
        return frozenset(self.changes.removed)

    def loaded(self, number: int) -> ActorSpec | JointSpec | None:
        """Return the spec that the document gives an actor or a joint, if it has that id."""
        if (place := place_of(self.cast.actors, number)) is not None:
            return self.cast.actors[place].spec
        ids = self.cast.joint_ids
        place = bisect_left(ids, number)
        return self.cast.joints[place] if number in ids[place : place + 1] else None

    def vehicle(self, number: int) -> PlacedVehicle | None:
        """Return the vehicle that has an id, if one does."""
        place = place_of(self.vehicles, number)
        return None if place is None else self.vehicles[place]

    def member(self, number: int) -> PlacedMember | None:
        """Return the cloth or the like that has an id, if one does."""
        return next((it for it in self.cast.members if it.id == number), None)

    def actor(self, number: int) -> PlacedActor | None:
        """Return the actor that has an id, if one does that is not a vehicle."""
        if number in self.changes.actors:
            return self._own_actors[number]
        place = place_of(self.cast.actors, number)
        return None if place is None or number in self._removed else self.cast.actors[place]

    @cached_property
    def _own_actors(self) -> dict[int, PlacedActor]:
        own = self.changes.actors.items()
        return {number: PlacedActor(number, it, as_base(it, ActorSpec)) for number, it in own}

    def has(self, number: int) -> bool:
        """Tell whether an actor or a vehicle has an id."""
        return bool(self.actor(number) or self.vehicle(number))

    def joint(self, number: int) -> JointSpec | None:
        """Return the joint that has an id, if one does."""
        if tie := self.changes.joints.get(number):
            return tie.spec
        spec = self.loaded(number)
        return spec if isinstance(spec, JointSpec) and number not in self._removed else None

    def tie(self, joint: int) -> Tie:
        """Return all that is needed to make a joint again, even a loaded one that is gone."""
        if tie := self.changes.joints.get(joint):
            return tie
        spec = self.cast.joints[bisect_left(self.cast.joint_ids, joint)]
        return Tie(spec, (self._loaded_pose(spec.first), self._loaded_pose(spec.second)))

    def _loaded_pose(self, actor: int) -> Pose:
        if vehicle := self.vehicle(actor):
            return vehicle.start.position, vehicle.start.rotation
        spec = self.loaded(actor)
        return (
            (spec.position, spec.rotation) if isinstance(spec, ActorSpec) else (ORIGIN, UNROTATED)
        )

    def tunable(self, number: int) -> ActorSpec | JointSpec | None:
        """Return the spec of an actor or a joint, without the motion that it began with."""
        if actor := self.actor(number):
            return replace(actor.spec, velocity=ORIGIN, spin=ORIGIN)
        return self.joint(number)

    def is_thrown(self, actor: PlacedActor) -> bool:
        """Tell whether an actor was added in flight, and so is no lasting part of the scene."""
        return not self.loaded(actor.id) and any(actor.spec.velocity)

    def _ids(self, loaded: Sequence[int], own: dict[int, Any]) -> Rows:
        ids: Rows = np.sort(np.array(loaded, np.intp))
        if self.changes.removed:
            ids = ids[~np.isin(ids, self.changes.removed)]
        added = sorted(it for it in own if it > self._last_loaded)
        return np.concatenate([ids, added]) if added else ids

    @cached_property
    def ids(self) -> Rows:
        """By row of a frame's actors, which vehicles are among."""
        return self._ids(
            [it.id for it in self.cast.actors] + [it.id for it in self.vehicles],
            self.changes.actors,
        )

    @cached_property
    def joint_ids(self) -> Rows:
        """By row of a frame's joints."""
        return self._ids(self.cast.joint_ids, self.changes.joints)

    @property
    def next_id(self) -> int:
        """An id that nothing here has, nor anything in the document."""
        return max([self._last_loaded, *self.changes.actors, *self.changes.joints]) + 1

    def rows(self, ids: npt.ArrayLike) -> Any:
        """Return the rows of one actor or of many."""
        return rows_among(self.ids, ids)

    @cached_property
    def actors(self) -> list[PlacedActor]:
        """All but the vehicles."""
        if not (self.changes.actors or self.changes.removed):
            return self.cast.actors
        own, removed = self._own_actors, self._removed
        kept = [own.get(it.id, it) for it in self.cast.actors if it.id not in removed]
        return kept + [own[it] for it in sorted(own) if it > self._last_loaded]

    @cached_property
    def joints(self) -> list[JointSpec]:
        """By row."""
        if not (self.changes.joints or self.changes.removed):
            return self.cast.joints
        return [spec for it in self.joint_ids.tolist() if (spec := self.joint(it))]

    @cached_property
    def joint_ends(self) -> Rows:
        """The ids of each joint's two actors."""
        return np.array([(it.first, it.second) for it in self.joints], np.intp).reshape(-1, 2)

    def joints_of(self, actor: int) -> list[int]:
        """Return the ids of an actor's joints."""
        ids: list[int] = self.joint_ids[(self.joint_ends == actor).any(1)].tolist()
        return ids
