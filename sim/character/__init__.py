"""Characters that sweep and slide, as a system whose kernels are imported with the first one."""

from sim.character.edits import (
    AddCharacter,
    AddObstacle,
    Jump,
    MoveCharacter,
    MoveObstacle,
    PlaceCharacter,
    Walk,
)
from sim.character.handles import (
    Character,
    Collided,
    Obstacle,
    add_character,
    add_obstacle,
    character_of,
    obstacle_of,
)
from sim.character.params import CharacterParams, ObstacleParams, Physique

__all__ = [
    "AddCharacter",
    "AddObstacle",
    "Character",
    "CharacterParams",
    "Collided",
    "Jump",
    "MoveCharacter",
    "MoveObstacle",
    "Obstacle",
    "ObstacleParams",
    "Physique",
    "PlaceCharacter",
    "Walk",
    "add_character",
    "add_obstacle",
    "character_of",
    "obstacle_of",
]
