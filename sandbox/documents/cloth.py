"""The cloths of a scene file."""

from collections.abc import Callable
from typing import Annotated, Self

from msgspec.structs import asdict, replace

from sandbox.documents.member import within
from sandbox.documents.patterns import turn_of
from sandbox.documents.toml_files import Colour, Name, as_base
from sim import Quat
from sim.cloth import AddCloth, ClothParams, Pin, Rectangle
from sim.cloth.parameters import ClothGeometry, Region
from sim.maths.rotation import normalised
from sim.parameters.declare import (
    ORIGIN,
    UNROTATED,
    Rotation,
    Vector,
    about,
    quantity,
    require_unit_length,
)


class ClothPin(Region, frozen=True):
    """Holds the points in a box of the cloth's own frame. A side that is left out is endless."""

    actor: Annotated[Name, about("", "An actor or a vehicle; if left out, the world.")] = ""


class ClothEntry(ClothParams, frozen=True, kw_only=True):
    """A cloth, with how it looks and what holds it."""

    name: Annotated[Name, about("", "What the window calls it.")] = ""
    geometry: Annotated[ClothGeometry, about("", "What it is cut from.")] = Rectangle()
    position: Annotated[Vector, about("m", "The origin of its frame.")] = ORIGIN
    rotation: Annotated[Rotation, about("", "Its rotation, before its angles.")] = UNROTATED
    angles: Annotated[Vector, about("°", "Turns about z, then x, then y, as [x, y, z].")] = ORIGIN
    pins: Annotated[tuple[ClothPin, ...], about("", "What holds it.", most=1000)] = ()
    colours: Annotated[
        tuple[Colour, ...], about("", "As #rrggbb, taken in turn.", least=1, most=256)
    ] = ("#c8402f",)
    patches: Annotated[
        tuple[Annotated[int, quantity("", "", 1, 1000)], Annotated[int, quantity("", "", 1, 1000)]],
        about("", "How many patches of colour there are along its x and its y."),
    ] = (1, 1)

    def __post_init__(self) -> None:
        super().__post_init__()
        require_unit_length("rotation", self.rotation)

    def making(self, id_of: Callable[[str], int]) -> AddCloth:
        """Return the edit that makes it."""
        pins = []
        for i, pin in enumerate(self.pins):
            with within("pins", i, "actor"):
                pins.append(Pin(pin.low, pin.high, id_of(pin.actor) if pin.actor else 0))
        rotation = normalised(turn_of(self.angles) * Quat(*self.rotation))
        return AddCloth(
            as_base(self, ClothParams), self.geometry, self.position, rotation, (*pins,)
        )

    def renamed(self, name_of: Callable[[str], str | None]) -> Self:
        """Return it with other names for its actors, and no pins on those that are gone."""
        names = ((pin, pin.actor and name_of(pin.actor)) for pin in self.pins)
        return replace(
            self, pins=tuple(replace(pin, actor=it) for pin, it in names if it is not None)
        )

    @classmethod
    def describing(cls, making: AddCloth, name_of: Callable[[int], str]) -> Self:
        """Return the entry for one that a script has made."""
        pins = (
            ClothPin(it.low, it.high, name_of(it.actor) if it.actor else "") for it in making.pins
        )
        place = {it: getattr(making, it) for it in ("geometry", "position", "rotation")}
        return cls(**asdict(making.params), **place, pins=tuple(pins))
