"""Vehicles, after the model of PhysX 5. They plug into a Scene's step on first use."""

from sim.parameters.scaling import rescaled
from sim.vehicle import components as components  # Importing it registers them.
from sim.vehicle.commands import Commands, Road, WheelCommands
from sim.vehicle.driver.line import Line, line_through
from sim.vehicle.driver.pace import Pace, line_paced, speed_profile
from sim.vehicle.driver.recorded import line_driven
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
)
from sim.vehicle.handles import (
    Vehicle,
    add_vehicle,
    read_vehicles,
    vehicle_of,
)
from sim.vehicle.parameters.drive import (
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
from sim.vehicle.parameters.layout import sprung_masses
from sim.vehicle.parameters.sequence import Group
from sim.vehicle.parameters.vehicle import (
    AntiRollBar,
    Chassis,
    ChassisBox,
    Sticking,
    SuspensionModel,
    TireModel,
    VehicleParams,
    WheelShapes,
)
from sim.vehicle.parameters.wheel import SurfaceFriction, Suspension, Tire, WheelParams
from sim.vehicle.plans import running_order
from sim.vehicle.start import Start

__all__ = [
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
    "DriveWheel",
    "Engine",
    "Follow",
    "Gearbox",
    "Group",
    "Line",
    "LinkBrakes",
    "Pace",
    "Restart",
    "Road",
    "SetRoad",
    "ShiftAtOnce",
    "SlipLimit",
    "Start",
    "SteerResponse",
    "Sticking",
    "SurfaceFriction",
    "Suspension",
    "SuspensionModel",
    "Tire",
    "TireModel",
    "TorqueResponse",
    "Tune",
    "Vehicle",
    "VehicleParams",
    "WheelCommands",
    "WheelParams",
    "WheelShapes",
    "add_vehicle",
    "line_driven",
    "line_paced",
    "line_through",
    "read_vehicles",
    "rescaled",
    "running_order",
    "speed_profile",
    "sprung_masses",
    "vehicle_of",
]
