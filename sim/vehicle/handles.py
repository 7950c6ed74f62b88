"""``Vehicle``: a handle to one vehicle of a Scene."""

from typing import Any

import numpy as np
import numpy.typing as npt

from sim.jit import part_of
from sim.parameters.channels import channels_of, read_channels, reading_dtype
from sim.scene.handles import Actor
from sim.scene.scene import Scene
from sim.vehicle.commands import Commands
from sim.vehicle.edits import AddVehicle, Drive, Restart, Tune, existing_vehicles
from sim.vehicle.params import VehicleParams
from sim.vehicle.start import Start
from sim.vehicle.state import VehicleState, Wheel
from sim.vehicle.system import VehicleSystem

VEHICLE_CHANNELS = channels_of(VehicleState)
WHEEL_CHANNELS = channels_of(Wheel)


class Vehicle(Actor):
    """The chassis actor of a vehicle, with its controls, its tuning and its channels."""

    @property
    def params(self) -> VehicleParams:
        """Its parameters as they now stand."""
        with self._gate as core:
            return existing_vehicles(core).params_of(self.id)

    @property
    def commands(self) -> Commands:
        """Its controls as they now stand."""
        with self._gate as core:
            return existing_vehicles(core).state_of(self.id).commands

    def drive(self, **controls: Any) -> None:
        """Change some controls, as in ``drive(throttle=1.0, gear="auto")``. The rest hold."""
        self._gate.apply(Drive(self.id, self.commands.changed(**controls)))

    def tune(self, path: str, value: Any) -> None:
        """Change a parameter, as in ``tune("engine.peak_torque", 420.0)``."""
        self._gate.apply(Tune(self.id, path, value))

    def restart(self, start: Start) -> None:
        """Put it in a starting state. It keeps its tuning."""
        self._gate.apply(Restart(self.id, start))

    def read(self) -> Any:
        """Return its channels by name, as in ``read()["engine_speed"]``."""
        with self._gate as core:
            vehicles = existing_vehicles(core)
            row = part_of(vehicles.root.vehicles, vehicles.index_of(self.id), 1)
            return read_channels(row, VehicleState)[0]

    def read_wheels(self) -> npt.NDArray[Any]:
        """Return its wheels' channels by name, as in ``read_wheels()["load"]``."""
        with self._gate as core:
            return read_channels(existing_vehicles(core).wheels_of(self.id), Wheel)


def add_vehicle(scene: Scene, params: VehicleParams, start: Start | None = None) -> Vehicle:
    """Create a vehicle in a scene."""
    vehicle = scene.apply(AddVehicle(params, start or Start()))
    assert vehicle is not None
    return Vehicle(scene._gate, vehicle)


def vehicle_of(scene: Scene, vehicle: int) -> Vehicle:
    """Return the handle of the vehicle that has an id."""
    with scene._gate as core:
        existing_vehicles(core).index_of(vehicle)
    return Vehicle(scene._gate, vehicle)


def read_vehicles(scene: Scene) -> tuple[npt.NDArray[Any], npt.NDArray[Any]]:
    """Return the channels of all vehicles, in the order of adding, and of all their wheels."""
    with scene._gate as core:
        if VehicleSystem not in core.systems:
            return np.zeros(0, reading_dtype(VEHICLE_CHANNELS)), np.zeros(
                0, reading_dtype(WHEEL_CHANNELS)
            )
        fleet = core.system(VehicleSystem).root
        return read_channels(fleet.vehicles, VehicleState), read_channels(fleet.wheels, Wheel)
