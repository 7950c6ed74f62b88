"""The edits of characters and obstacles. They are tuned, restarted and removed as any member is."""

from typing import TYPE_CHECKING, Annotated

from sim.character.params import MAX_CHARACTERS, MAX_OBSTACLES, CharacterParams, ObstacleParams
from sim.maths.vector import Vec3, flattened
from sim.parameters.declare import UNROTATED, Rotation, Vector, about, require_unit_length
from sim.parameters.paths import ParameterError
from sim.scene.core import Core
from sim.scene.edits import Edit
from sim.scene.members import AddMember, require_room, system_with

if TYPE_CHECKING:
    from sim.character.system import CharacterSystem, ObstacleSystem


def characters_with(core: Core, character: int) -> "CharacterSystem":
    """Return the characters of a scene that has this one."""
    from sim.character.system import CharacterSystem

    return system_with(core, CharacterSystem, character, "character")


def obstacles_with(core: Core, obstacle: int) -> "ObstacleSystem":
    """Return the obstacles of a scene that has this one."""
    from sim.character.system import ObstacleSystem

    return system_with(core, ObstacleSystem, obstacle, "obstacle")


class AddCharacter(AddMember, frozen=True):
    """Create a character."""

    params: CharacterParams = CharacterParams()
    actor: Annotated[int, about("", "A kinematic actor that follows it, or 0.")] = 0

    def apply(self, core: Core) -> int:
        from sim.character.system import CharacterSystem

        if self.actor and core.world.bodies[core.row_of(self.actor)].motion != "kinematic":
            raise ParameterError("actor", "only a kinematic actor can follow a character")
        require_room(system := core.system(CharacterSystem), MAX_CHARACTERS, "characters")
        return system.add(self)


class Walk(Edit, frozen=True):
    """Ask a character for a velocity until further notice. Any part along its up is dropped."""

    character: int
    velocity: Annotated[Vector, about("m/s", "Over its ground.")]

    def apply(self, core: Core) -> None:
        state = characters_with(core, self.character).state_of(self.character)
        state.wanted = flattened(Vec3(*self.velocity), state.build.up)


class Jump(Edit, frozen=True):
    """Have a character jump in the next step, if it is on the ground."""

    character: int

    def apply(self, core: Core) -> None:
        characters_with(core, self.character).state_of(self.character).wants_jump = True


class MoveCharacter(Edit, frozen=True):
    """Sweep and slide a character at once. It pushes nothing, and its velocity stays."""

    character: int
    displacement: Annotated[Vector, about("m", "How far it tries to go.")]

    def apply(self, core: Core) -> None:
        characters_with(core, self.character).move(self.character, self.displacement)


class PlaceCharacter(Edit, frozen=True):
    """Put a character somewhere at rest, or with no position take it out of the scene."""

    character: int
    position: Annotated[Vector, about("m", "The ground under it.")] | None

    def apply(self, core: Core) -> None:
        system = characters_with(core, self.character)
        place = self.position or system.state_of(self.character).position
        system.place(self.character, place, self.position is not None)


class AddObstacle(AddMember, frozen=True):
    """Create an obstacle."""

    params: ObstacleParams = ObstacleParams()

    def apply(self, core: Core) -> int:
        from sim.character.system import CharacterSystem, ObstacleSystem

        core.system(CharacterSystem)
        require_room(system := core.system(ObstacleSystem), MAX_OBSTACLES, "obstacles")
        return system.add(self)


class MoveObstacle(Edit, frozen=True):
    """Put an obstacle somewhere. Characters that are then in it leave by the shortest way."""

    obstacle: int
    position: Annotated[Vector, about("m", "Its centre.")]
    rotation: Rotation = UNROTATED

    def __post_init__(self) -> None:
        require_unit_length("rotation", self.rotation)

    def apply(self, core: Core) -> None:
        obstacles_with(core, self.obstacle).place(self.obstacle, self.position, self.rotation)
