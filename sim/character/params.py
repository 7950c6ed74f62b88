"""The parameters of characters and obstacles."""

from typing import Annotated, Literal

from sim.geometry.shapes import ALL_GROUPS, Box, Capsule, Mask, Sphere
from sim.parameters.declare import (
    ORIGIN,
    UNROTATED,
    Rotation,
    Vector,
    about,
    quantity,
    require_unit_length,
)
from sim.scene.members import MemberParams

MAX_CHARACTERS, MAX_OBSTACLES = 10_000, 100_000


class Physique(MemberParams, frozen=True, kw_only=True):
    """The size of a character, and what it can do."""

    shape: Annotated[Literal["capsule", "box"], about("", "It stays upright, and never turns.")] = (
        "capsule"
    )
    radius: Annotated[float, quantity("m", "Half its width.", 1e-3, 1e4, (0.1, 1))] = 0.35
    height: Annotated[float, quantity("m", "From end to end.", 2e-3, 1e5, (0.5, 3))] = 1.8
    skin: Annotated[
        float, quantity("m", "The gap that it keeps from everything.", 1e-3, 1e3, (0.005, 0.1))
    ] = 0.02
    step_height: Annotated[
        float, quantity("m", "The highest ledge that it walks onto.", 0, 1e5, (0, 1))
    ] = 0.35
    slope_limit: Annotated[
        float, quantity("rad", "The steepest ground that it stands on.", 0, 1.5)
    ] = 0.8
    up: Annotated[Vector, about("", "The way that it stands.")] = (0.0, 1.0, 0.0)
    speed: Annotated[float, quantity("m/s", "Its full pace.", 0, 1e5, (0, 12))] = 4.0
    acceleration: Annotated[
        float, quantity("m/s²", "How quickly it changes pace on the ground.", slider=(1, 100))
    ] = 30.0
    air_acceleration: Annotated[float, quantity("m/s²", "And in the air.", slider=(0, 30))] = 5.0
    jump_height: Annotated[
        float, quantity("m", "How far a jump lifts its feet.", 0, 1e5, (0, 3))
    ] = 1.0
    gravity_scale: Annotated[
        float, quantity("", "Multiplies gravity. At 0 it neither falls nor jumps.", 0, 1e3, (0, 3))
    ] = 1.0
    mass: Annotated[
        float, quantity("kg", "For what it stands on or is hit by.", 1e-3, slider=(20, 200))
    ] = 80.0
    push_force: Annotated[
        float, quantity("N", "The most that it gives a body in its way.", slider=(0, 2000))
    ] = 400.0
    small: Annotated[
        float, quantity("m", "It passes through dynamic bodies under this size.", slider=(0, 2))
    ] = 0.0
    mask: Annotated[Mask, about("", "The bits of the groups of shapes that it meets.")] = ALL_GROUPS

    def __post_init__(self) -> None:
        require_unit_length("up", self.up)
        if self.shape.lower() == "capsule" and self.height < 2.0 * self.radius:
            raise ValueError(f"a capsule's height must be at least twice its radius, {self.radius}")
        if self.step_height >= self.height:
            raise ValueError(f"step_height must be less than the height, {self.height}")
        if self.skin > self.radius:
            raise ValueError(f"skin must be no more than the radius, {self.radius}")


class CharacterParams(Physique, frozen=True, kw_only=True):
    """A character, and where it begins."""

    position: Annotated[Vector, about("m", "The ground under it.")] = ORIGIN
    present: Annotated[
        bool, about("", "Whether it begins in the scene, rather than in a car or the like.")
    ] = True


class ObstacleParams(MemberParams, frozen=True, kw_only=True):
    """A solid that only characters meet."""

    geometry: Annotated[Box | Capsule | Sphere, about("", "Its form.")] = Box((0.5, 0.5, 0.5))
    position: Annotated[Vector, about("m", "Where its centre begins.")] = ORIGIN
    rotation: Annotated[Rotation, about("", "How it is turned at first.")] = UNROTATED

    def __post_init__(self) -> None:
        require_unit_length("rotation", self.rotation)
