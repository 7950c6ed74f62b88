"""The entry of a scene file for a fluid."""

from collections.abc import Callable
from typing import Annotated, Self

from msgspec.structs import asdict, replace

from sandbox.documents.member import within
from sandbox.documents.toml_files import Colour, Name, as_base
from sim.fluid import AddFluid, FluidParams
from sim.fluid.edits import require_carriers
from sim.fluid.params import MAX_PARTS
from sim.parameters.declare import about, quantity


class FluidEntry(FluidParams, frozen=True, kw_only=True):
    """A liquid or a spray, with how it looks and what its emitters and drains ride on."""

    name: Annotated[Name, about("", "What the window calls it.")] = ""
    colour: Annotated[Colour, about("", "As #rrggbb.")] = "#2f8fb8"
    clarity: Annotated[float, quantity("m", "How far one sees into a liquid.", 1e-4)] = 1.5
    carriers: Annotated[
        tuple[Name, ...],
        about("", "The actors or vehicles that emitters and drains ride on.", most=MAX_PARTS),
    ] = ()

    def making(self, id_of: Callable[[str], int]) -> AddFluid:
        require_carriers(self, len(self.carriers))
        ids = []
        for i, name in enumerate(self.carriers):
            with within("carriers", i):
                ids.append(id_of(name) if name else 0)
        return AddFluid(as_base(self, FluidParams), tuple(ids))

    def renamed(self, name_of: Callable[[str], str | None]) -> Self:
        """Keep the place of a carrier that is gone, with no name. What rode on it is idle."""
        return replace(self, carriers=tuple((it and name_of(it)) or "" for it in self.carriers))

    @classmethod
    def describing(cls, making: AddFluid, name_of: Callable[[int], str]) -> Self:
        carriers = tuple(name_of(it) if it else "" for it in making.carriers)
        return cls(**asdict(making.params), carriers=carriers)
