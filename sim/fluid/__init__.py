"""Liquids and sprays of particles, as a system that plugs into a Scene."""

from sim.fluid.edits import AddFluid, AddParticles, Pour, RemoveFluid, RestartFluid, TuneFluid
from sim.fluid.handles import Fluid, add_fluid, fluid_of
from sim.fluid.params import Block, Drain, Emitter, FluidParams, Zone

__all__ = [
    "AddFluid",
    "AddParticles",
    "Block",
    "Drain",
    "Emitter",
    "Fluid",
    "FluidParams",
    "Pour",
    "RemoveFluid",
    "RestartFluid",
    "TuneFluid",
    "Zone",
    "add_fluid",
    "fluid_of",
]
