"""``Character`` and ``Obstacle``: handles to those of a Scene."""

from enum import Flag, auto
from typing import Any

import numpy.typing as npt

from sim.character.edits import (
    AddCharacter,
    AddObstacle,
    Jump,
    MoveCharacter,
    MoveObstacle,
    PlaceCharacter,
    Walk,
    characters_with,
    obstacles_with,
)
from sim.character.params import CharacterParams, ObstacleParams
from sim.maths.rotation import Quat
from sim.maths.vector import Vec3
from sim.parameters.declare import Rotation, Vector
from sim.scene.handles import Actor, id_in
from sim.scene.members import MemberHandle
from sim.scene.scene import Scene


class Collided(Flag):
    """Where a move was stopped or turned."""

    BELOW = auto()
    SIDES = auto()
    ABOVE = auto()


class Character(MemberHandle[CharacterParams]):
    """A capsule or a box that moves by sweeping and sliding."""

    __slots__ = ()

    def walk(self, velocity: Vector) -> None:
        """Ask for a velocity, which the scene's steps then give it as far as they can."""
        self._gate.apply(Walk(self.id, velocity))

    def jump(self) -> None:
        """Jump in the next step, if it is on the ground."""
        self._gate.apply(Jump(self.id))

    def move(self, displacement: Vector) -> Collided:
        """Sweep and slide at once, for a program that does its own falling."""
        self._gate.apply(MoveCharacter(self.id, displacement))
        return self.collided

    def place(self, position: Vector | None) -> None:
        """Put it somewhere at rest, or with None take it out of the scene."""
        self._gate.apply(PlaceCharacter(self.id, position))

    @property
    def position(self) -> Vec3:
        """Its feet."""
        with self._gate as core:
            return characters_with(core, self.id).state_of(self.id).position

    @property
    def grounded(self) -> bool:
        """Whether it stands on something."""
        with self._gate as core:
            return characters_with(core, self.id).state_of(self.id).grounded

    @property
    def collided(self) -> Collided:
        """The flags of its last step or move."""
        with self._gate as core:
            state = characters_with(core, self.id).state_of(self.id)
            return Collided(state.hit_below | state.hit_sides << 1 | state.hit_above << 2)

    def read(self) -> Any:
        """Return its channels by name, as in ``read()["grounded"]``."""
        with self._gate as core:
            return characters_with(core, self.id).read(self.id)

    def read_touches(self) -> npt.NDArray[Any]:
        """Return the ``other``, ``position`` and ``normal`` of each touch of that step or move."""
        with self._gate as core:
            return characters_with(core, self.id).read_touches(self.id)


class Obstacle(MemberHandle[ObstacleParams]):
    """A solid that is no actor, and that only characters meet."""

    __slots__ = ()

    def move_to(self, position: Vector, rotation: Rotation | None = None) -> None:
        """Put it somewhere, turned as it was unless told."""
        turn = self.rotation if rotation is None else rotation
        self._gate.apply(MoveObstacle(self.id, position, turn))

    @property
    def position(self) -> Vec3:
        """Its centre."""
        with self._gate as core:
            return obstacles_with(core, self.id).state_of(self.id).position

    @property
    def rotation(self) -> Quat:
        """Its rotation."""
        with self._gate as core:
            return obstacles_with(core, self.id).state_of(self.id).rotation


def add_character(
    scene: Scene, params: CharacterParams | None = None, actor: Actor | None = None
) -> Character:
    """Create a character. A kinematic ``actor`` follows its centre, for rays and triggers."""
    follower = 0 if actor is None else id_in(scene._gate, actor, "actor")
    character = scene.apply(AddCharacter(CharacterParams() if params is None else params, follower))
    assert character is not None
    return Character(scene._gate, character)


def character_of(scene: Scene, character: int) -> Character:
    """Return the handle of the character that has an id."""
    with scene._gate as core:
        characters_with(core, character)
    return Character(scene._gate, character)


def add_obstacle(scene: Scene, params: ObstacleParams) -> Obstacle:
    """Create an obstacle."""
    obstacle = scene.apply(AddObstacle(params))
    assert obstacle is not None
    return Obstacle(scene._gate, obstacle)


def obstacle_of(scene: Scene, obstacle: int) -> Obstacle:
    """Return the handle of the obstacle that has an id."""
    with scene._gate as core:
        obstacles_with(core, obstacle)
    return Obstacle(scene._gate, obstacle)
