"""The systems that keep the rows of characters and of obstacles."""

from typing import Any, ClassVar

import numpy as np
import numpy.typing as npt

from sim.character.edits import AddCharacter, AddObstacle
from sim.character.params import CharacterParams, ObstacleParams, Physique
from sim.character.state import Build, CharacterState, Crowd, Load, ObstacleState, TouchRow
from sim.character.surroundings import pose_at
from sim.character.walking import (
    displace,
    drop_leaf,
    index_character,
    index_obstacle,
    move_characters,
)
from sim.geometry.solids import solid_of
from sim.jit import Component, Table, call_with_room, part_of
from sim.maths.rotation import Mat3, Quat, Transform, normalised, rotation_of
from sim.maths.trigonometry import sin_cos
from sim.maths.vector import X_AXIS, Y_AXIS, Z_AXIS, ZERO, Vec3, cross, flattened, unit
from sim.parameters.channels import channels_of, read_channels, read_floats
from sim.parameters.declare import Rotation, Vector
from sim.scene.actors import place_actor, wake_actor
from sim.scene.core import Core, System
from sim.scene.members import MemberSystem, other_system


def row_with(table: Table[Any], member: int) -> int:
    """Return the row of an id, in a table that is in the order of ids."""
    return int(np.searchsorted(table.array["id"], member))


def mark(marks: Table[bool], body: int, value: bool) -> None:
    """Write a table by body, which may end before the last."""
    if value and body >= len(marks):
        marks.add(body + 1 - len(marks))
    if body < len(marks):
        marks[body] = value


def describe(build: Build, physique: Physique) -> None:
    """Fill in a build."""
    build.physique = Physique(**{it: getattr(physique, it) for it in Physique.__struct_fields__})
    solid, radius, half = build.solid, physique.radius, 0.5 * physique.height
    if physique.shape == "box":
        solid.kind, solid.radius, solid.half_extents = "box", 0.0, Vec3(radius, half, radius)
    else:
        solid.kind, solid.radius, solid.half_extents = "rounded", radius, Y_AXIS * (half - radius)
    build.up = up = unit(physique.up)
    across = unit(flattened(X_AXIS if abs(up.x) < 0.9 else Z_AXIS, up))
    build.rotation = rotation_of(Mat3(across, up, cross(across, up)))
    sine, cosine = sin_cos(physique.slope_limit)
    build.least_lean, build.steepest = cosine - 1e-9, sine / cosine


def _shape(state: CharacterState, physique: Physique) -> None:
    describe(state.build, physique)
    state.half_extents = Vec3(physique.radius, 0.5 * physique.height, physique.radius)
    state.boxed, state.rotation = physique.shape == "box", state.build.rotation
    state.lift = state.half_extents.y + physique.skin


class CharacterSystem(MemberSystem):
    """Characters move last in a step. Those of bots are rows here, but another's members."""

    TABLES: ClassVar = {
        "characters": channels_of(CharacterState),
        "character_touches": channels_of(TouchRow),
        "character_loads": channels_of(Load),
    }
    root: Crowd

    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self.root = crowd = Crowd()
        crowd.point.kind = "rounded"
        crowd.character_tree.nodes.add()
        crowd.obstacle_tree.nodes.add()
        self.stages_after = [Component(move_characters, crowd)]

    def state_of(self, character: int) -> CharacterState:
        """Return a character's row."""
        return self.root.characters[row_with(self.root.characters, character)]

    def readings(self) -> dict[str, npt.NDArray[Any]]:
        return {
            "characters": read_floats(self.root.characters, CharacterState),
            "character_touches": read_floats(self.root.touches, TouchRow),
            "character_loads": read_floats(self.root.loads, Load),
        }

    def read(self, character: int) -> Any:
        """Return one character's channels."""
        row = row_with(self.root.characters, character)
        return read_channels(part_of(self.root.characters, row, 1), CharacterState)[0]

    def read_touches(self, character: int) -> npt.NDArray[Any]:
        """Return those of its touches."""
        touches = read_channels(self.root.touches, TouchRow)
        return touches[np.flatnonzero(touches["character"] == character)]

    def build(self, member: int, making: AddCharacter) -> None:
        self.enlist(member, making.params, making.actor)
        self.place(member, making.params.position, making.params.present)

    def enlist(self, member: int, physique: Physique, actor: int) -> CharacterState:
        """Add the row of a character, which has yet to be placed."""
        state = self.root.characters[self.root.characters.add()]
        state.id, state.carried = member, self.core.rows.get(actor, 0)
        mark(self.root.carried, state.carried, bool(actor))
        _shape(state, physique)
        return state

    def retune(self, member: int, params: Physique) -> None:
        state = self.state_of(member)
        _shape(state, params)
        state.wanted = flattened(state.wanted, state.build.up)
        self._index(member)

    def restart(self, member: int) -> None:
        params: CharacterParams = self.members[member].params
        self.place(member, params.position, params.present)

    def place(self, character: int, position: Vector, present: bool = True) -> None:
        """Put a character somewhere at rest, with the actor that follows it."""
        state = self.state_of(character)
        self._leave_ground(state)
        state.present, state.position, state.overlap = present, Vec3(*position), 0.0
        state.velocity = state.stride = state.carry = state.wanted = ZERO
        state.hit_below = state.hit_sides = state.hit_above = state.wants_jump = False
        state.facing = state.build.rotation @ Z_AXIS
        self._index(character)
        if state.carried and present:
            body = self.core.world.bodies[state.carried]
            centre = pose_at(state.build, state.position).position
            place_actor(self.core, body.id, Transform(centre, body.pose.rotation))

    def move(self, character: int, displacement: Vector) -> None:
        """Sweep and slide a character at once."""
        crowd = self.root
        if self.state_of(character).present:
            self._forget_touches(character)
            crowd.touches_done, row = len(crowd.touches), row_with(crowd.characters, character)
            call_with_room(displace, self.core.world, crowd, row, *map(float, displacement))

    def remove(self, member: int) -> None:
        crowd, state = self.root, self.state_of(member)
        self._leave_ground(state)
        mark(crowd.carried, state.carried, False)
        drop_leaf(crowd.character_tree, state.leaf)
        crowd.characters.delete(row_with(crowd.characters, member))
        self._forget_touches(member)

    def forget_actor(self, actor: int) -> None:
        crowd, body = self.root, self.core.row_of(actor)
        for column in crowd.characters.array["ground_body"], crowd.characters.array["carried"]:
            column[column == body] = 0
        mark(crowd.carried, body, False)
        mark(crowd.rubble, body, False)

    def _index(self, character: int) -> None:
        call_with_room(index_character, self.root, row_with(self.root.characters, character))

    def _leave_ground(self, state: CharacterState) -> None:
        if state.ground_body:
            wake_actor(self.core, state.ground)
        state.grounded, state.ground, state.ground_body = False, 0, 0

    def _forget_touches(self, character: int) -> None:
        for row in np.flatnonzero(self.root.touches.array["character"] == character)[::-1].tolist():
            self.root.touches.delete(row)


class ObstacleSystem(MemberSystem):
    """Its rows are among the characters' records, where their kernels find them."""

    TABLES: ClassVar = {"obstacles": channels_of(ObstacleState)}

    def connect(self, systems: dict[type[System], System]) -> None:
        self._crowd = other_system(systems, CharacterSystem).root

    def readings(self) -> dict[str, npt.NDArray[Any]]:
        return {"obstacles": read_floats(self._crowd.obstacles, ObstacleState)}

    def state_of(self, obstacle: int) -> ObstacleState:
        """Return an obstacle's row."""
        return self._crowd.obstacles[row_with(self._crowd.obstacles, obstacle)]

    def build(self, member: int, making: AddObstacle) -> None:
        self._crowd.obstacles[self._crowd.obstacles.add()].id = member
        self._form(member, making.params, making.params.position, making.params.rotation)

    def retune(self, member: int, params: ObstacleParams) -> None:
        """Another geometry leaves it where it has been moved to."""
        old, state = self.members[member].params, self.state_of(member)
        position = state.position if params.position == old.position else params.position
        rotation = state.rotation if params.rotation == old.rotation else params.rotation
        self._form(member, params, position, rotation)

    def restart(self, member: int) -> None:
        params: ObstacleParams = self.members[member].params
        self.place(member, params.position, params.rotation)

    def _form(
        self, member: int, params: ObstacleParams, position: Vector, rotation: Rotation
    ) -> None:
        self.state_of(member).solid = solid_of(params.geometry, self.core.world.library)
        self.place(member, position, rotation)

    def place(self, obstacle: int, position: Vector, rotation: Rotation) -> None:
        """Put an obstacle somewhere."""
        state = self.state_of(obstacle)
        state.position, state.rotation = Vec3(*position), normalised(Quat(*rotation))
        call_with_room(index_obstacle, self._crowd, row_with(self._crowd.obstacles, obstacle))

    def remove(self, member: int) -> None:
        drop_leaf(self._crowd.obstacle_tree, self.state_of(member).leaf)
        self._crowd.obstacles.delete(row_with(self._crowd.obstacles, member))
