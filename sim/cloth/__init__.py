"""Cloth, as a system that plugs into a scene. Its kernels are imported with the first cloth."""

from sim.cloth.edits import AddCloth, MovePoint
from sim.cloth.handles import Cloth, add_cloth, cloth_of
from sim.cloth.parameters import ClothParams, Drum, Grid, Metal, Pin, ValidBounds, Wind
from sim.scene.members import RemoveMember, RestartMember, TuneMember

__all__ = [
    "AddCloth",
    "Cloth",
    "ClothParams",
    "Drum",
    "Grid",
    "Metal",
    "MovePoint",
    "Pin",
    "RemoveMember",
    "RestartMember",
    "TuneMember",
    "ValidBounds",
    "Wind",
    "add_cloth",
    "cloth_of",
]
