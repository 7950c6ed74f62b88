"""The edits that only fluids have. They are tuned, restarted and removed as any member is."""

from typing import TYPE_CHECKING, Annotated

import numpy as np

from sim.fluid.params import (
    MAX_FLUIDS,
    MAX_PARTICLES,
    MAX_PARTS,
    Block,
    FluidParams,
    Lifetime,
    require_few_sites,
)
from sim.parameters.declare import Vector, about
from sim.parameters.paths import ParameterError
from sim.scene.core import Core
from sim.scene.edits import Edit
from sim.scene.members import AddMember, require_room, system_with

if TYPE_CHECKING:
    from sim.fluid.system import FluidSystem


def fluids_with(core: Core, fluid: int) -> "FluidSystem":
    """Return the fluids of a scene that has this one, without plugging them in if it has none."""
    from sim.fluid.system import FluidSystem

    return system_with(core, FluidSystem, fluid, "fluid")


def require_carriers(params: FluidParams, count: int) -> None:
    """Refuse an emitter or a drain that rides on a carrier which its fluid lacks."""
    for path, rider in params.riders.items():
        if rider.carrier is not None and rider.carrier >= count:
            reason = f"the fluid lists {count} carriers, numbered from 0, and no {rider.carrier}"
            raise ParameterError(f"{path}.carrier", reason)


class AddFluid(AddMember, frozen=True):
    """Create a fluid, and fill its blocks around the shapes that are there now."""

    params: FluidParams = FluidParams()
    carriers: Annotated[
        tuple[int, ...],
        about(
            "",
            "The actors that emitters and drains ride on; 0 is one that is gone.",
            most=MAX_PARTS,
        ),
    ] = ()

    def apply(self, core: Core) -> int:
        from sim.fluid.system import FluidSystem

        require_carriers(self.params, len(self.carriers))
        for actor in filter(None, self.carriers):
            core.row_of(actor)
        require_room(system := core.system(FluidSystem), MAX_FLUIDS, "fluids")
        return system.add(self)


class Pour(Edit, frozen=True):
    """Add a block of particles to a fluid."""

    fluid: int
    block: Block

    def apply(self, core: Core) -> None:
        system = fluids_with(core, self.fluid)
        require_few_sites("block", [self.block], system.members[self.fluid].params.spacing)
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
        fluids_with(core, self.fluid).place(self.fluid, positions, velocities, self.lifetime)
