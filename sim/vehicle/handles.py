"""``Vehicle``: a handle to one vehicle of a Scene."""

from typing import Any

import numpy as np
import numpy.typing as npt

from sim.jit import part_of
from sim.jit.spans import retyped
from sim.parameters.channels import as_floats, channels_of, read_channels, read_floats, row_dtype
from sim.parameters.paths import ParameterError, unknown_name
from sim.parameters.validation import validated
from sim.scene.handles import Actor
from sim.scene.scene import Scene
from sim.vehicle.commands import Commands, Road, WheelCommands
from sim.vehicle.driver.line import Line
from sim.vehicle.driver.state import Follower
from sim.vehicle.driver.system import DriverSystem, driver_row
from sim.vehicle.edits import (
    AddVehicle,
    Drive,
    DriveWheel,
    Follow,
    LinkBrakes,
    Restart,
    SetRoad,
    ShiftAtOnce,
    Tune,
    existing_vehicles,
)
from sim.vehicle.parameters.vehicle import VehicleParams
from sim.vehicle.start import Start
from sim.vehicle.state import VehicleState, Wheel
from sim.vehicle.system import VehicleSystem

VEHICLE_CHANNELS = channels_of(VehicleState)
WHEEL_CHANNELS = channels_of(Wheel)
PROGRESS_CHANNELS = channels_of(Follower)


class Vehicle(Actor):
    """The chassis actor of a vehicle, with its controls, its tuning and its channels."""

    __slots__ = ()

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

    def follow(self, line: Line | None) -> None:
        """Leave the controls to the driver model, which follows a line; None takes them back."""
        self._gate.apply(Follow(self.id, line))

    @property
    def line(self) -> Line | None:
        """The line that it follows, if any."""
        with self._gate as core:
            row = driver_row(core, self.id)
            return None if row is None else core.system(DriverSystem).line_of(row)

    def drive_wheel(self, wheel: int, **values: float | None) -> None:
        """Write a wheel's ``drive_torque``, ``brake_torque`` or ``steer``, and release the rest."""
        self._gate.apply(DriveWheel(self.id, wheel, validated(values, WheelCommands)))

    def shift_at_once(self, gear: int) -> None:
        """Engage a gear now, where ``drive(gear=...)`` would take the gearbox's shift time."""
        self._gate.apply(ShiftAtOnce(self.id, gear))

    def set_road(self, road: Road | None, wheel: int | None = None) -> None:
        """Give one wheel, or all, a plane to stand on. ``suspension_model.query`` is "given"."""
        for each in range(len(self.params.wheels)) if wheel is None else [wheel]:
            self._gate.apply(SetRoad(self.id, each, road))

    def link_brakes(self, leader: "Vehicle | None") -> None:
        """Brake whenever another vehicle does, as a trailer should. A joint does the towing."""
        if leader is not None and getattr(leader, "_gate", None) is not self._gate:
            raise ParameterError("leader", "must be a vehicle of the same scene")
        self._gate.apply(LinkBrakes(self.id, leader.id if leader else 0))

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

    def read_progress(self) -> Any:
        """Return its driver's channels by name, as in ``read_progress()["laps"]``."""
        with self._gate as core:
            if (row := driver_row(core, self.id)) is None:
                raise ParameterError("", f"vehicle {self.id} follows no line; call follow() first")
            return read_channels(part_of(core.system(DriverSystem).root.rows, row, 1), Follower)[0]

    def read_component(self, name: str) -> Any:
        """Return the channels of a component's memory by name."""
        with self._gate as core:
            vehicles = existing_vehicles(core)
            memories = vehicles.plan_of(self.id).memories
            if name not in memories:
                raise ParameterError("", unknown_name(name, memories, "component with a memory"))
            record = memories[name].record
            return read_channels(retyped(record, vehicles.memory_of(self.id, name)), record)[0]


def add_vehicle(scene: Scene, params: VehicleParams, start: Start | None = None) -> Vehicle:
    """Create a vehicle in a scene."""
    if type(params) is not VehicleParams:
        raise ParameterError("params", "expected VehicleParams, such as a loaded vehicle's .params")
    vehicle = scene.apply(AddVehicle(params, start or Start()))
    assert vehicle is not None
    return Vehicle(scene._gate, vehicle)


def vehicle_of(scene: Scene, vehicle: int) -> Vehicle:
    """Return the handle of the vehicle that has an id."""
    with scene._gate as core:
        existing_vehicles(core).index_of(vehicle)
    return Vehicle(scene._gate, vehicle)


def float_vehicles(scene: Scene) -> tuple[npt.NDArray[Any], npt.NDArray[Any]]:
    """Return the same as ``read_vehicles``, with float64 in every column."""
    with scene._gate as core:
        if VehicleSystem not in core.systems:
            vehicles, wheels = map(as_floats, read_vehicles(scene))
            return vehicles, wheels
        fleet = core.system(VehicleSystem).root
        return read_floats(fleet.vehicles, VehicleState), read_floats(fleet.wheels, Wheel)


def read_vehicles(scene: Scene) -> tuple[npt.NDArray[Any], npt.NDArray[Any]]:
    """Return the channels of all vehicles, in the order of adding, and of all their wheels."""
    with scene._gate as core:
        if VehicleSystem not in core.systems:
            return np.zeros(0, row_dtype(VehicleState)), np.zeros(0, row_dtype(Wheel))
        fleet = core.system(VehicleSystem).root
        return read_channels(fleet.vehicles, VehicleState), read_channels(fleet.wheels, Wheel)
