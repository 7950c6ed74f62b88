"""The Jounce application. Its public API opens the debugger, and reads its files."""

import importlib
from typing import TYPE_CHECKING, Any

from sandbox.errors import InputError

if TYPE_CHECKING:
    from sandbox.cli.showing import show
    from sandbox.documents.migration.migrating import migrate
    from sandbox.documents.new_car.design import new_vehicle
    from sandbox.documents.physx import import_physx
    from sandbox.documents.physx.exporting import export_physx
    from sandbox.documents.toml_writing import write_document
    from sandbox.documents.vehicle_file import load_vehicle

__all__ = [
    "InputError",
    "export_physx",
    "import_physx",
    "load_vehicle",
    "migrate",
    "new_vehicle",
    "show",
    "write_document",
]

_HOMES = {
    "export_physx": "documents.physx.exporting",
    "import_physx": "documents.physx",
    "load_vehicle": "documents.vehicle_file",
    "migrate": "documents.migration.migrating",
    "new_vehicle": "documents.new_car.design",
    "show": "cli.showing",
    "write_document": "documents.toml_writing",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that ``jounce --help`` need not wait for the engine."""
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(importlib.import_module(f"sandbox.{_HOMES[name]}"), name)
