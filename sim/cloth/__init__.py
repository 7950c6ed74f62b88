"""Cloth, as a system that plugs into a scene. Its kernels are imported with the first cloth."""

from sim.cloth.edits import AddCloth, CopyCloth, MovePoint
from sim.cloth.handles import Cloth, add_cloth, cloth_of
from sim.cloth.parameters import ClothParams, Drum, Metal, Pin, Rectangle, ValidBounds, Wind
from sim.scene.members import RemoveMember, RestartMember, TuneMember

__all__ = [
    "AddCloth",
    "Cloth",
    "ClothParams",
    "CopyCloth",
    "Drum",
    "Metal",
    "MovePoint",
    "Pin",
    "Rectangle",
    "RemoveMember",
    "RestartMember",
    "TuneMember",
    "ValidBounds",
    "Wind",
    "add_cloth",
    "cloth_of",
]
