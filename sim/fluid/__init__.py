"""Liquids and sprays of particles, as a system whose kernels are imported with the first fluid."""

from sim.fluid.edits import AddFluid, AddParticles, Pour
from sim.fluid.handles import Fluid, add_fluid, fluid_of
from sim.fluid.params import Block, Drain, Emitter, FluidParams, Zone
from sim.scene.members import RemoveMember, RestartMember, TuneMember

__all__ = [
    "AddFluid",
    "AddParticles",
    "Block",
    "Drain",
    "Emitter",
    "Fluid",
    "FluidParams",
    "Pour",
    "RemoveMember",
    "RestartMember",
    "TuneMember",
    "Zone",
    "add_fluid",
    "fluid_of",
]
