"""``jounce import`` of a PhysX 5 vehicle."""

from typing import Any

from sandbox.cli.import_files import Request
from sandbox.documents.physx import import_physx
from sandbox.documents.toml_writing import write_document


def import_vehicle(request: Request) -> None:
    """Write the vehicle file, and print what was assumed."""
    block: Any = request.differential or "multi_wheel"
    vehicle = import_physx(*request.files, differential=block, overrides=request.overrides or ())
    write_document(request.output, vehicle, force=request.force)
    print("PhysX's JSON is only half a car. The rest is assumed, and --set changes it:")
    for assumption in vehicle.assumptions:
        print(f"  - {assumption}")
    print(f"Wrote {request.output}. To drive it: jounce --vehicle {request.output}")
