"""The system that adds fluids to a scene's step, and keeps their rows."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
import numpy.typing as npt

from sim.fluid.edits import AddFluid, require_carriers
from sim.fluid.flow import move_particles, push_bodies
from sim.fluid.packets import gather_packets
from sim.fluid.params import Block, Drain, Emitter, FluidParams
from sim.fluid.pouring import Points, above_ground, lattice_of, mark_buried
from sim.fluid.renewal import particles_of, renew_particles
from sim.fluid.smoothing import derive_smoothing
from sim.fluid.state import GONE, Coupling, Fluids, Packet, Particle, Tally
from sim.jit import WIDTH, Component, call_with_room, clear, part_of
from sim.parameters.channels import channels_of, read_channels, read_floats
from sim.scene.actors import wake_actor
from sim.scene.core import Core
from sim.scene.members import MemberSystem


class FluidSystem(MemberSystem):
    """Fluids move ahead of everything else, and leave forces for the bodies."""

    TABLES: ClassVar = {
        "fluids": channels_of(Tally),
        "particles": channels_of(Particle),
        "packets": channels_of(Packet),
        "fluid_loads": channels_of(Coupling),
    }
    root: Fluids

    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self.root = Fluids()
        self.root.work.lanes.array[:] = range(WIDTH)
        stages = renew_particles, gather_packets, move_particles, push_bodies
        self.stages_first = [Component(it, self.root) for it in stages]

    def index_of(self, fluid: int) -> int:
        """Return a fluid's row."""
        return int(np.searchsorted(self.root.tallies.array["id"], fluid))

    def readings(self) -> dict[str, npt.NDArray[Any]]:
        return {
            "fluids": read_floats(self.root.tallies, Tally),
            "particles": read_floats(self.root.particles, Particle),
            "packets": read_floats(self.root.packets, Packet),
            "fluid_loads": read_floats(self.root.couplings, Coupling),
        }

    def read_tally(self, fluid: int) -> Any:
        """Return one fluid's channels."""
        return read_channels(part_of(self.root.tallies, self.index_of(fluid), 1), Tally)[0]

    def read_particles(self, fluid: int) -> npt.NDArray[Any]:
        """Return those of its particles."""
        return read_channels(particles_of(self.root, self.index_of(fluid)), Particle)

    def read_loads(self, fluid: int) -> npt.NDArray[Any]:
        """Return those of its loads on actors."""
        loads = read_channels(self.root.couplings, Coupling)
        return loads[np.flatnonzero(loads["fluid"] == fluid)]

    def read_packets(self, fluid: int) -> npt.NDArray[Any]:
        """Return those of its packets."""
        packets = read_channels(self.root.packets, Packet)
        return packets[np.flatnonzero(packets["fluids"] >> self.index_of(fluid) & 1)]

    def build(self, member: int, making: AddFluid) -> None:
        root = self.root
        root.tallies[root.tallies.add()].id = member
        root.models[root.models.add()].first = len(root.particles)
        self._describe(member, making.params, making.carriers)
        self.restart(member)

    def remove(self, member: int) -> None:
        index, root = self.index_of(member), self.root
        self._empty(index)
        root.models.delete(index)
        root.tallies.delete(index)
        self._let_go(member)
        self._find_families()
        self._repack()

    def retune(self, member: int, params: FluidParams) -> None:
        """Another spacing, or other blocks, restart it."""
        old: AddFluid = self.members[member]
        require_carriers(params, len(old.carriers))
        self._describe(member, params, old.carriers)
        if (old.params.spacing, old.params.blocks) != (params.spacing, params.blocks):
            self.restart(member)
        else:
            self._repack()

    def restart(self, member: int) -> None:
        """Replace its particles by those of its blocks, and forget its tally."""
        index, blocks = self.index_of(member), self._params_of(member).blocks
        self._empty(index)
        self._let_go(member)
        clear(self.root.tallies, index)
        self.root.tallies[index].id = member
        nozzles = self.root.models[index].nozzles.array
        nozzles["owed"] = nozzles["made"] = 0
        for i, block in enumerate(blocks):
            self.pour(member, block, blocks[:i])
        self._repack()

    def pour(self, fluid: int, block: Block, earlier: Sequence[Block] = ()) -> None:
        """Add the particles of a block."""
        params = self._params_of(fluid)
        sites = above_ground(self.core, lattice_of(block, params.spacing, earlier), params.mask)
        self.place(fluid, sites, np.broadcast_to(block.velocity, sites.shape), 0.0)

    def place(self, fluid: int, positions: Points, velocities: Points, lifetime: float) -> None:
        """Add particles, but none in a shape, and no more than the cap allows."""
        index, params, root = self.index_of(fluid), self._params_of(fluid), self.root
        tally, new = root.tallies[index], np.zeros(len(positions), root.particles.array.dtype)
        new["position"], new["velocity"], new["lifetime"] = positions, velocities, lifetime
        new["density"] = params.density if params.kind == "liquid" else 0.0
        first = root.models[index].first + tally.particles
        self._splice(index, first, 0, new.tobytes())
        self._repack()
        mark_buried(self.core.world, root, index, first, first + len(new))
        clear_of_shapes = new[root.particles.array["age"][first : first + len(new)] == 0.0]
        room = max(params.max_particles - (tally.particles - len(new)), 0)
        tally.refused += max(len(clear_of_shapes) - room, 0)
        self._splice(index, first, len(new), clear_of_shapes[:room].tobytes())
        self._repack()

    def forget_actor(self, actor: int) -> None:
        row = self.core.row_of(actor)
        self._drop_couplings("body", row)
        models = self.root.models.array
        for bodies in models["nozzles"]["body"], models["drain_bodies"]:
            bodies[bodies == row] = GONE

    def _params_of(self, fluid: int) -> FluidParams:
        return self.root.models[self.index_of(fluid)].params

    def _describe(self, fluid: int, params: FluidParams, carriers: Sequence[int]) -> None:
        def body_of(rider: Emitter | Drain) -> int:
            return 0 if rider.carrier is None else self.core.rows.get(carriers[rider.carrier], GONE)

        model = self.root.models[self.index_of(fluid)]
        model.params, model.packet_edge = params, params.packet_edge
        derive_smoothing(model.smoothing, params)
        for i, emitter in enumerate(params.emitters):
            model.nozzles[i].body = body_of(emitter)
        for i, drain in enumerate(params.drains):
            model.drain_bodies[i] = body_of(drain)
        self._find_families()

    def _find_families(self) -> None:
        keys = [self.root.models[i].params.packet_key for i in range(len(self.root.models))]
        self.root.models.array["family"] = [keys.index(key) for key in keys]

    def _repack(self) -> None:
        call_with_room(gather_packets, self.core.world, self.root)

    def _empty(self, index: int) -> None:
        self._splice(index, self.root.models[index].first, self.root.tallies[index].particles, b"")

    def _splice(self, index: int, first: int, count: int, rows: bytes) -> None:
        """Replace some of a fluid's particles."""
        particles = self.root.particles
        size, old = particles.item.size, particles.bytes
        particles.assign(b"".join([old[: first * size], rows, old[(first + count) * size :]]))
        self.root.tallies[index].particles += len(rows) // size - count
        self.root.models.array["first"][index + 1 :] += len(rows) // size - count

    def _let_go(self, fluid: int) -> None:
        """Wake what a fluid touches, and forget its loads."""
        couplings = self.root.couplings.array
        for actor in couplings["actor"][couplings["fluid"] == fluid].tolist():
            wake_actor(self.core, actor)
        self._drop_couplings("fluid", fluid)

    def _drop_couplings(self, field: str, value: int) -> None:
        for row in np.flatnonzero(self.root.couplings.array[field] == value)[::-1].tolist():
            self.root.couplings.delete(row)
