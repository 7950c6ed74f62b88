"""Plays a scene's scripts and routes. What changes their course is an edit, and so is recorded."""

import heapq
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

from sandbox.documents.cast import Cast, PlacedMember
from sandbox.documents.changes import Changes
from sandbox.documents.character import CharacterEntry
from sandbox.documents.driver import line_of
from sandbox.documents.routes import target_at
from sandbox.documents.scene_file import SceneDocument
from sandbox.documents.script import play
from sim import Edit, Scene
from sim.scene.core import Core
from sim.vehicle import Drive, Follow

_Cue: TypeAlias = tuple[int, int, int, Sequence[Edit]]  # A step, two keys of order, and edits.


class RewindScripts(Edit, frozen=True):
    """Have the scripts and the routes begin again at this step."""

    def apply(self, core: Core) -> None:
        pass


class EndScript(Edit, frozen=True):
    """Leave a vehicle's controls, or a character's, to someone else from now on."""

    vehicle: int

    def apply(self, core: Core) -> None:
        pass


class Course(NamedTuple):
    """All that decides what the scripts do next."""

    began: int = 0  # The step at which their time is 0.
    ended: frozenset[int] = frozenset()  # The vehicles that have been taken from them.

    def after(self, step: int, edit: Edit) -> "Course":
        """Return the course that an edit leaves."""
        if isinstance(edit, RewindScripts):
            return self._replace(began=step)
        if isinstance(edit, EndScript):
            return self._replace(ended=self.ended | {edit.vehicle})
        return self


class Scripts:
    """The cues that are still to come, from some step of some course."""

    def __init__(
        self, document: SceneDocument, cast: Cast, course: Course, step: int, routes: bool = True
    ) -> None:
        self._document, self._cast, self._course = document, cast, course
        self._routed = [it for it in cast.actors if it.prop.route and routes]
        walkers = [it for it in cast.members if it.id not in course.ended]
        cues = heapq.merge(
            *map(self._cues_of, range(len(document.vehicles))), *map(self._moves_of, walkers)
        )
        self._cues = (it for it in cues if it[0] >= step)
        self._next = next(self._cues, None)

    def _cues_of(self, number: int) -> Iterator[_Cue]:
        """Yield one entrant's edits, ordered by step, entrant and place in its script."""
        entrant, (began, ended) = self._document.vehicles[number], self._course
        ids = [it.id for it in self._cast.vehicles if it.entrant is entrant and it.id not in ended]
        if entrant.driver:
            yield began, number, 0, [Follow(vehicle, line_of(entrant.driver)) for vehicle in ids]
        cues = play(entrant.script if ids else (), self._document.rate)
        for order, (step, commands) in enumerate(cues):
            yield began + step, number, order, [Drive(vehicle, commands) for vehicle in ids]

    def _moves_of(self, member: PlacedMember) -> Iterator[_Cue]:
        """Likewise for a character, after the vehicles."""
        document = self._document
        for order, move in enumerate(
            member.entry.script if isinstance(member.entry, CharacterEntry) else ()
        ):
            step = self._course.began + round(move.time * document.rate)
            yield step, len(document.vehicles) + member.id, order, move.edits(member.id)

    def cue(self, scene: Scene, changes: Changes, step: int, end: int) -> int:
        """Make the edits that are due, and return how far towards ``end`` no more will be."""
        while self._next and self._next[0] <= step:
            for edit in self._next[-1]:
                scene.apply(edit)
            self._next = next(self._cues, None)
        time = (step + 1 - self._course.began) * (1.0 / self._document.rate)
        for actor in self._routed:
            route = changes.actors.get(actor.id, actor.prop).route
            if route and actor.id not in changes.removed:
                scene.apply(target_at(actor, route, time))
                end = step + 1
        return min(end, self._next[0]) if self._next else end
