"""The edits that concern fluids."""

from typing import Annotated, Any

import numpy as np

from sim.fluid.params import MAX_PARTICLES, Block, FluidParams, Lifetime
from sim.fluid.system import FluidSystem, check, require_few_sites
from sim.parameters.declare import Vector, about
from sim.parameters.validation import changed
from sim.scene.core import Core, UnknownIdError
from sim.scene.edits import Edit


def system_with(core: Core, fluid: int) -> FluidSystem:
    """Return the fluids of a scene that has this one, without plugging them in if it has none."""
    if FluidSystem not in core.systems:
        raise UnknownIdError("the scene has no fluids")
    system = core.system(FluidSystem)
    system.index_of(fluid)
    return system


class AddFluid(Edit, frozen=True):
    """Create a fluid, and fill its blocks around the shapes that are there now."""

    params: FluidParams

    def apply(self, core: Core) -> int:
        check(core, self.params)
        return core.system(FluidSystem).add(self.params)


class RemoveFluid(Edit, frozen=True):
    """Remove a fluid with its particles."""

    fluid: int

    def apply(self, core: Core) -> None:
        system_with(core, self.fluid).remove(self.fluid)


class TuneFluid(Edit, frozen=True):
    """Change the parameter at a path, such as ``emitters.0.rate``."""

    fluid: int
    path: str
    value: Any

    def apply(self, core: Core) -> None:
        system = system_with(core, self.fluid)
        system.retune(self.fluid, changed(system.params[self.fluid], self.path, self.value))


class RestartFluid(Edit, frozen=True):
    """Replace a fluid's particles by those of its blocks. It keeps its tuning."""

    fluid: int

    def apply(self, core: Core) -> None:
        system_with(core, self.fluid).restart(self.fluid)


class Pour(Edit, frozen=True):
    """Add a block of particles to a fluid."""

    fluid: int
    block: Block

    def apply(self, core: Core) -> None:
        system = system_with(core, self.fluid)
        require_few_sites("block", [self.block], system.params[self.fluid].spacing)
        system.pour(self.fluid, self.block)


class AddParticles(Edit, frozen=True):
    """Add single particles to a fluid. Those in shapes or beyond its cap are left out."""

    fluid: int
    positions: Annotated[tuple[Vector, ...], about("m", "Their centres.", most=MAX_PARTICLES)]
    velocities: Annotated[tuple[Vector, ...], about("m/s", "One for each, or none.")] = ()
    lifetime: Lifetime = 0.0

    def __post_init__(self) -> None:
        if len(self.velocities) not in (0, len(self.positions)):
            raise ValueError(
                f"there are {len(self.positions)} positions but {len(self.velocities)} velocities"
            )

    def apply(self, core: Core) -> None:
        positions = np.array(self.positions, float).reshape(-1, 3)
        velocities = np.array(self.velocities) if self.velocities else np.zeros_like(positions)
        system_with(core, self.fluid).place(self.fluid, positions, velocities, self.lifetime)
