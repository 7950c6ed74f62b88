"""Vehicles from and to the JSON of NVIDIA's PhysX 5 samples."""

from sandbox.documents.physx.importing import import_physx

__all__ = ["import_physx"]
