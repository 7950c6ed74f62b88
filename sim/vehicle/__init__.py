"""Vehicles, after the model of PhysX 5. They plug into a Scene's step on first use."""

from sim.vehicle.commands import Commands
from sim.vehicle.drive_params import (
    Ackermann,
    Autobox,
    Clutch,
    Differential,
    Engine,
    Gearbox,
    SlipLimit,
    SteerResponse,
    TorqueResponse,
)
from sim.vehicle.edits import AddVehicle, Drive, Restart, Tune
from sim.vehicle.handles import (
    VEHICLE_CHANNELS,
    WHEEL_CHANNELS,
    Vehicle,
    add_vehicle,
    read_vehicles,
    vehicle_of,
)
from sim.vehicle.params import (
    AntiRollBar,
    Chassis,
    ChassisBox,
    Sticking,
    SuspensionModel,
    TireModel,
    VehicleParams,
)
from sim.vehicle.start import Start
from sim.vehicle.wheel_params import Suspension, Tire, WheelParams

__all__ = [
    "VEHICLE_CHANNELS",
    "WHEEL_CHANNELS",
    "Ackermann",
    "AddVehicle",
    "AntiRollBar",
    "Autobox",
    "Chassis",
    "ChassisBox",
    "Clutch",
    "Commands",
    "Differential",
    "Drive",
    "Engine",
    "Gearbox",
    "Restart",
    "SlipLimit",
    "Start",
    "SteerResponse",
    "Sticking",
    "Suspension",
    "SuspensionModel",
    "Tire",
    "TireModel",
    "TorqueResponse",
    "Tune",
    "Vehicle",
    "VehicleParams",
    "WheelParams",
    "add_vehicle",
    "read_vehicles",
    "vehicle_of",
]
