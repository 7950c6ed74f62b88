"""The edits that concern vehicles. ``RemoveActor`` removes one."""

from typing import Any

from sim.parameters.validation import changed
from sim.scene.core import Core, UnknownActorError
from sim.scene.edits import Edit
from sim.vehicle.commands import Commands
from sim.vehicle.params import VehicleParams
from sim.vehicle.start import Start
from sim.vehicle.system import VehicleSystem


def existing_vehicles(core: Core) -> VehicleSystem:
    """Return the scene's vehicles, without plugging them in if it has none."""
    if VehicleSystem not in core.systems:
        raise UnknownActorError("the scene has no vehicles")
    return core.system(VehicleSystem)


class AddVehicle(Edit, frozen=True):
    """Create a vehicle and its chassis actor, which share an id."""

    params: VehicleParams
    start: Start = Start()

    def __post_init__(self) -> None:
        self.start.check_against(self.params)

    def apply(self, core: Core) -> int:
        return core.system(VehicleSystem).add(self.params, self.start)


class Drive(Edit, frozen=True):
    """Set a vehicle's controls."""

    vehicle: int
    commands: Commands

    def apply(self, core: Core) -> None:
        existing_vehicles(core).state_of(self.vehicle).commands = self.commands


class Tune(Edit, frozen=True):
    """Change the parameter at a path, such as ``wheels.*.suspension.stiffness``."""

    vehicle: int
    path: str
    value: Any

    def apply(self, core: Core) -> None:
        vehicles = existing_vehicles(core)
        vehicles.retune(
            self.vehicle, changed(vehicles.params_of(self.vehicle), self.path, self.value)
        )


class Restart(Edit, frozen=True):
    """Put a vehicle in a starting state. It keeps its tuning, and its controls are released."""

    vehicle: int
    start: Start

    def apply(self, core: Core) -> None:
        vehicles = existing_vehicles(core)
        self.start.check_against(vehicles.params_of(self.vehicle))
        vehicles.restart(self.vehicle, self.start)
