"""The entries of a scene file for a character and for an obstacle."""

from collections.abc import Callable
from itertools import pairwise
from typing import Annotated, Self

from msgspec.structs import asdict, replace

from sandbox.documents.member import Unattached, within
from sandbox.documents.toml_files import Colour, Name, as_base
from sim import Edit
from sim.character import AddCharacter, AddObstacle, CharacterParams, Jump, ObstacleParams, Walk
from sim.parameters.declare import Params, Vector, about, quantity


class Move(Params, frozen=True):
    """One line of a character's script."""

    time: Annotated[float, quantity("s", "When it begins.", 0, 1e6)]
    walk: Annotated[Vector, about("m/s", "The velocity to ask for from then on.")] | None = None
    jump: Annotated[bool, about("", "Whether it jumps then.")] = False

    def edits(self, character: int) -> list[Edit]:
        """Return what it comes to."""
        walks: list[Edit] = [] if self.walk is None else [Walk(character, self.walk)]
        return walks + [Jump(character)] * self.jump


class CharacterEntry(CharacterParams, frozen=True, kw_only=True):
    """A character, with how it looks and what it does until the user takes over."""

    name: Annotated[Name, about("", "What the window calls it.")] = ""
    colour: Annotated[Colour, about("", "As #rrggbb.")] = "#e8862b"
    actor: Annotated[Name, about("", "A kinematic actor that follows its centre.")] = ""
    script: Annotated[tuple[Move, ...], about("", "In order of time.", most=100_000)] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        if any(after.time < before.time for before, after in pairwise(self.script)):
            raise ValueError("the script goes back in time")

    def making(self, id_of: Callable[[str], int]) -> AddCharacter:
        with within("actor"):
            actor = id_of(self.actor) if self.actor else 0
        return AddCharacter(as_base(self, CharacterParams), actor)

    def renamed(self, name_of: Callable[[str], str | None]) -> Self:
        return replace(self, actor=(self.actor and name_of(self.actor)) or "")

    @classmethod
    def describing(cls, making: AddCharacter, name_of: Callable[[int], str]) -> Self:
        return cls(**asdict(making.params), actor=name_of(making.actor) if making.actor else "")


class ObstacleEntry(ObstacleParams, Unattached, frozen=True, kw_only=True):
    """A solid that only characters meet. An overlay shows it."""

    name: Annotated[Name, about("", "What the window calls it.")] = ""

    def making(self, id_of: Callable[[str], int]) -> AddObstacle:
        return AddObstacle(as_base(self, ObstacleParams))
