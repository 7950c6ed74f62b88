"""What is sent reliably besides bodies: actors that come and go, breaks, emitters and cloth."""

from collections.abc import Container, Hashable
from typing import Any, TypeAlias

from msgspec.structs import replace

from sim.cloth import AddCloth, CopyCloth, cloth_of
from sim.fluid import AddFluid
from sim.network.messages import Added, Broken, ClothNews, Emitting, Fact, Removed
from sim.parameters.validation import plain
from sim.scene.edits import BreakJoint, MendJoint, RemoveActor
from sim.scene.members import TuneMember, makings_in
from sim.scene.scene import Scene
from sim.scene.taps import last_id

_DENT_PERIOD = 3.0  # s between copies of a metal cloth that is still moving.
_GRACE = 1.0  # s for the server to break a joint too, before the client mends it.

_Copied: TypeAlias = tuple[float, tuple[Any, ...]]  # When a cloth last was, and how it then stood.


def free_cloths(scene: Scene) -> None:
    """Have a scene's cloths tear by themselves again."""
    for member, making in makings_in(scene).items():
        if isinstance(making, AddCloth):
            scene.apply(CopyCloth(member))


class Chronicle:
    """The server's facts as they now stand, by subject. A late joiner needs no others."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self.facts: dict[Hashable, Fact] = {}
        self._copied: dict[int, _Copied] = {}  # By cloth.
        self._known: set[int] = set()  # The actors that clients have, or have been considered for.
        self._local: set[int] = set()  # Those of them that they are not told of.
        self.take_as_told()

    def take_as_told(self) -> None:
        """Have no news made of the actors that have just come or gone."""
        with self._scene._gate as core:
            self._known = {*core.rows}

    def _survey_actors(self, synchronised: Container[int]) -> None:
        with self._scene._gate as core:
            gone, come = self._known - core.rows.keys(), core.rows.keys() - self._known
            vehicles = {it for it in come if any(own.owns(it) for own in core.systems.values())}
        for number in sorted(gone):
            if not (self.facts.pop(number, None) or number in self._local):
                self.facts[number] = Removed(number)
        self._known, self._local = (self._known - gone) | come, self._local - gone
        for actor in map(self._scene.actor, sorted(come - vehicles)):
            if actor.id in synchronised or actor.spec.motion == "static":
                spec = replace(actor.spec, position=actor.position, rotation=actor.rotation)
                self.facts[actor.id] = Added(actor.id, spec)
            else:
                self._local.add(actor.id)

    def news_for(self, told: dict[Hashable, Fact]) -> list[Fact]:
        """Return what one client lacks, and note that it has now been told."""
        undone = (told.pop(it) for it in sorted(told.keys() - self.facts.keys(), key=str))
        news: list[Fact] = [Removed(it.id) for it in undone if isinstance(it, Added)]
        news += [
            it for key, it in self.facts.items() if told.get(key) is not it and told.get(key) != it
        ]
        told.update(self.facts)
        return news

    def survey(self, time: float, synchronised: Container[int]) -> None:
        """Bring the facts up to date, given the ids of the bodies that are sent."""
        self._survey_actors(synchronised)
        joints = self._scene.read_joints()
        self.facts["joints"] = Broken(tuple(joints["id"][joints["broken"]].tolist()))
        for member, making in makings_in(self._scene).items():
            if isinstance(making, AddFluid) and making.params.emitters:
                self.facts[member] = Emitting(member, plain(making.params.emitters))
            elif isinstance(making, AddCloth):
                self._survey_cloth(member, making, time)

    def _survey_cloth(self, member: int, making: AddCloth, time: float) -> None:
        cloth, is_metal = cloth_of(self._scene, member), making.params.metal.enabled
        channels = cloth.read()
        now = int(channels["splits"]), is_metal and bool(channels["awake"])
        then, was = self._copied.get(member, (0.0, ()))
        is_denting = now[1] and time - then >= _DENT_PERIOD
        if (is_metal or making.params.tear_strain) and (now != was or is_denting):
            self._copied[member] = time, now
            copy = cloth.copy(with_dents=is_metal, with_points=is_metal and not now[1])
            self.facts[member] = ClothNews(member, copy.corners, copy.dents, copy.points)


class Follower:
    """Makes a client's scene agree with the facts. An added actor may get another id here."""

    def __init__(self, scene: Scene, car: int) -> None:
        self._scene, self._car = scene, car
        self.local_ids: dict[int, int] = {}  # By the server's, for added actors.
        self.server_ids: dict[int, int] = {}
        self._broken: set[int] = set()
        self._doubted: dict[int, float] = {}  # When each joint was first seen broken only here.
        self._last_shared = last_id(scene)

    def local_id(self, actor: int) -> int:
        """Return the id here of one of the server's actors, or 0 if it is not yet known."""
        if actor <= self._last_shared or actor in self.local_ids:
            return self.local_ids.get(actor, actor)
        with self._scene._gate as core:  # A vehicle is added on every side, with one id.
            return actor * any(it.owns(actor) for it in core.systems.values())

    def share(self, actor: int) -> None:
        """Take an actor as one that both sides have made, with the same id."""
        self.local_ids[actor] = self.server_ids[actor] = actor

    def learn(self, fact: Fact) -> None:
        """Act on a fact, or raise as its edit does."""
        scene = self._scene
        match fact:
            case Added(actor, spec):
                self.local_ids[actor] = local = scene.add(spec).id
                self.server_ids[local] = actor
            case Removed(actor):
                if (local := self.local_id(actor)) not in (0, self._car):
                    self.server_ids.pop(self.local_ids.pop(actor, 0), None)
                    scene.apply(RemoveActor(local))
            case Broken(joints):
                self._broken = {*joints}
            case Emitting(fluid, emitters):
                params: Any = makings_in(scene)[fluid].params
                if plain(getattr(params, "emitters", ())) != plain(emitters):
                    scene.apply(TuneMember(fluid, "emitters", emitters))
            case ClothNews(cloth, corners, dents, points):
                scene.apply(CopyCloth(cloth, corners, dents, points))

    def mind_joints(self, time: float) -> None:
        """Break those that the server has broken, and mend those that it has not."""
        joints = self._scene.read_joints()
        broken = {*joints["id"][joints["broken"]].tolist()}
        for joint in sorted(self._broken.intersection(joints["id"].tolist()) - broken):
            self._scene.apply(BreakJoint(joint))
        self._doubted = {it: self._doubted.get(it, time) for it in sorted(broken - self._broken)}
        for joint, since in self._doubted.items():
            if time - since >= _GRACE:
                self._scene.apply(MendJoint(joint))
