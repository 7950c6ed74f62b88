"""``Fluid``: a handle to one fluid of a Scene."""

from collections.abc import Sequence
from typing import Any

import numpy.typing as npt

from sim.fluid.edits import AddFluid, AddParticles, Pour, fluids_with
from sim.fluid.params import Block, FluidParams
from sim.parameters.validation import validated
from sim.scene.handles import Actor, id_in
from sim.scene.members import MemberHandle
from sim.scene.scene import Scene


class Fluid(MemberHandle[FluidParams]):
    """A liquid or a spray, with its tuning and its particles."""

    __slots__ = ()

    def pour(self, block: Block) -> None:
        """Add a block of particles."""
        self._gate.apply(Pour(self.id, block))

    def add_particles(
        self, positions: npt.ArrayLike, velocities: npt.ArrayLike = (), lifetime: float = 0.0
    ) -> None:
        """Add a particle for each row. Those in shapes or beyond the cap are left out."""
        given = {"positions": positions, "velocities": velocities, "lifetime": lifetime}
        self._gate.apply(validated({"fluid": self.id, **given}, AddParticles))

    def read(self) -> Any:
        """Return its channels by name, as in ``read()["particles"]``."""
        with self._gate as core:
            return fluids_with(core, self.id).read_tally(self.id)

    def read_particles(self) -> npt.NDArray[Any]:
        """Return each ``position``, ``velocity``, ``density`` and ``age``, the oldest first."""
        with self._gate as core:
            return fluids_with(core, self.id).read_particles(self.id)

    def read_loads(self) -> npt.NDArray[Any]:
        """Return each dynamic ``actor`` that it touches, with the ``force`` and the ``torque``."""
        with self._gate as core:
            return fluids_with(core, self.id).read_loads(self.id)

    def read_packets(self) -> npt.NDArray[Any]:
        """Return the packets that held its particles as the last step began."""
        with self._gate as core:
            return fluids_with(core, self.id).read_packets(self.id)


def add_fluid(scene: Scene, params: FluidParams, carriers: Sequence[Actor] = ()) -> Fluid:
    """Create a fluid, once its tank is there. Emitters and drains may ride on ``carriers``."""
    ids = tuple(id_in(scene._gate, it, "carriers") for it in carriers)
    fluid = scene.apply(AddFluid(params, ids))
    assert fluid is not None
    return Fluid(scene._gate, fluid)


def fluid_of(scene: Scene, fluid: int) -> Fluid:
    """Return the handle of the fluid that has an id."""
    with scene._gate as core:
        fluids_with(core, fluid)
    return Fluid(scene._gate, fluid)
