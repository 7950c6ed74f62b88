"""The system that adds fluids to a scene's step, and keeps their rows."""

import math
from collections.abc import Sequence

import numpy as np

from sim.fluid.flow import move_particles, push_bodies
from sim.fluid.packets import gather_packets
from sim.fluid.params import MAX_FLUIDS, MAX_PARTICLES, Block, Drain, Emitter, FluidParams
from sim.fluid.pouring import Points, above_ground, lattice_of, mark_buried, sites_along
from sim.fluid.renewal import renew_particles
from sim.fluid.smoothing import derive_smoothing
from sim.fluid.state import GONE, Fluids
from sim.jit import WIDTH, Component, call_with_room, clear
from sim.parameters.paths import ParameterError
from sim.scene.actors import wake_actor
from sim.scene.core import Core, System, UnknownIdError


class FluidSystem(System):
    """Fluids move ahead of everything else, and leave forces for the bodies."""

    root: Fluids

    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self.root = Fluids()
        self.root.work.lanes.array[:] = range(WIDTH)
        self.root.work.point.kind = "rounded"
        stages = renew_particles, gather_packets, move_particles, push_bodies
        self.stages_first = [Component(it, self.root) for it in stages]
        self.params: dict[int, FluidParams] = {}  # By id, in the order of their rows.

    def saved(self) -> tuple[tuple[int, FluidParams], ...]:
        return tuple(self.params.items())

    def restored(self, saved: tuple[tuple[int, FluidParams], ...]) -> None:
        self.params = dict(saved)

    def index_of(self, fluid: int) -> int:
        """Return a fluid's row."""
        if fluid not in self.params:
            raise UnknownIdError(f"fluid {fluid} is not in the scene; it may have been removed")
        return list(self.params).index(fluid)

    def add(self, params: FluidParams) -> int:
        """Create a fluid that ``check`` has passed, and return its id."""
        root, fluid = self.root, self.core.new_id()
        root.tallies[root.tallies.add()].id = fluid
        root.models[root.models.add()].first = len(root.particles)
        self._describe(fluid, params)
        self.restart(fluid)
        return fluid

    def remove(self, fluid: int) -> None:
        """Remove a fluid, and wake what it bore."""
        index, root = self.index_of(fluid), self.root
        self._empty(index)
        root.models.delete(index)
        root.tallies.delete(index)
        del self.params[fluid], self.core.births[fluid]
        for body in root.couplings.array["body"][root.couplings.array["fluid"] == fluid].tolist():
            wake_actor(self.core, self.core.world.bodies[body].id)
        self._drop_couplings("fluid", fluid)
        self._find_families()
        self._repack()

    def retune(self, fluid: int, params: FluidParams) -> None:
        """Give a fluid other parameters. Another spacing or other blocks restart it."""
        old = self.params[fluid]
        check(self.core, params, old)
        self._describe(fluid, params)
        if (old.spacing, old.blocks) != (params.spacing, params.blocks):
            self.restart(fluid)
        else:
            self._repack()

    def restart(self, fluid: int) -> None:
        """Replace a fluid's particles by those of its blocks, and forget its tally."""
        index, blocks = self.index_of(fluid), self.params[fluid].blocks
        self._empty(index)
        clear(self.root.tallies, index)
        self.root.tallies[index].id = fluid
        nozzles = self.root.models[index].nozzles.array
        nozzles["owed"] = nozzles["made"] = 0
        for i, block in enumerate(blocks):
            self.pour(fluid, block, blocks[:i])
        self._repack()

    def pour(self, fluid: int, block: Block, earlier: Sequence[Block] = ()) -> None:
        """Add the particles of a block."""
        params = self.params[fluid]
        sites = above_ground(self.core, lattice_of(block, params.spacing, earlier), params.mask)
        self.place(fluid, sites, np.broadcast_to(block.velocity, sites.shape), 0.0)

    def place(self, fluid: int, positions: Points, velocities: Points, lifetime: float) -> None:
        """Add particles, but none in a shape, and no more than the cap allows."""
        index, params, root = self.index_of(fluid), self.params[fluid], self.root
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

    def _describe(self, fluid: int, params: FluidParams) -> None:
        self.params[fluid] = params
        model, rows = self.root.models[self.index_of(fluid)], {0: 0} | self.core.rows
        model.params, model.packet_edge = params, params.packet_edge
        derive_smoothing(model.smoothing, params)
        for i, emitter in enumerate(params.emitters):
            model.nozzles[i].body = rows.get(emitter.actor, GONE)
        for i, drain in enumerate(params.drains):
            model.drain_bodies[i] = rows.get(drain.actor, GONE)
        self._find_families()

    def _find_families(self) -> None:
        keys = [params.packet_key for params in self.params.values()]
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

    def _drop_couplings(self, field: str, value: int) -> None:
        for row in np.flatnonzero(self.root.couplings.array[field] == value)[::-1].tolist():
            self.root.couplings.delete(row)


def check(core: Core, params: FluidParams, old: FluidParams | None = None) -> None:
    """Refuse parameters that a scene cannot take, for a new fluid or in place of ``old``."""
    if not old and FluidSystem in core.systems and len(core.system(FluidSystem).params) >= MAX_FLUIDS:
        raise ParameterError("", f"a scene holds at most {MAX_FLUIDS} fluids")
    known = {0, *core.rows, *(it.actor for it in (_riders(old).values() if old else ()))}
    for path, rider in _riders(params).items():
        if rider.actor not in known:
            raise ParameterError(f"{path}.actor", f"actor {rider.actor} is not in the scene")
    require_few_sites("blocks", params.blocks, params.spacing)


def require_few_sites(path: str, blocks: Sequence[Block], spacing: float) -> None:
    """Refuse blocks that no fluid could hold."""
    sites = sum(math.prod(sites_along(block, spacing)) for block in blocks)
    if sites > MAX_PARTICLES:
        raise ParameterError(
            path, f"at a spacing of {spacing:g} m that is {sites:,} particles; {MAX_PARTICLES:,} fit"
        )


def _riders(params: FluidParams) -> dict[str, Emitter | Drain]:
    emitters = {f"emitters.{i}": it for i, it in enumerate(params.emitters)}
    return {**emitters, **{f"drains.{i}": it for i, it in enumerate(params.drains)}}
