"""The Jounce application. Its public API reads the files that the application reads."""

import importlib
from typing import TYPE_CHECKING, Any

from sandbox.errors import InputError

if TYPE_CHECKING:
    from sandbox.documents.physx import import_physx
    from sandbox.documents.vehicle_file import load_vehicle

__all__ = ["InputError", "import_physx", "load_vehicle"]

_HOMES = {"import_physx": "physx", "load_vehicle": "vehicle_file"}


def __getattr__(name: str) -> Any:
    """Import on first use, so that ``jounce --help`` need not wait for the engine."""
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(importlib.import_module(f"sandbox.documents.{_HOMES[name]}"), name)
