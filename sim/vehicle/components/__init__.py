"""Registers the standard stages, and the optional components, which are written as a user would."""

from sim.vehicle.components import (
    aerodynamics,
    anti_lock,
    magic_formula,
    rolling_resistance,
    traction_control,
)
from sim.vehicle.parameters.sequence import register_component
from sim.vehicle.stages.controls import respond_to_commands
from sim.vehicle.stages.differentials import share_torque
from sim.vehicle.stages.drivetrain import spin_drivetrain
from sim.vehicle.stages.gears import select_gear
from sim.vehicle.stages.motion import move_chassis, roll_wheels
from sim.vehicle.stages.road import find_road, follow_edges
from sim.vehicle.stages.slip import measure_slip
from sim.vehicle.stages.suspension import compress_suspension
from sim.vehicle.stages.tires import find_tire_forces

__all__ = ["aerodynamics", "anti_lock", "magic_formula", "rolling_resistance", "traction_control"]

for _stage in (
    select_gear,
    respond_to_commands,
    share_torque,
    find_road,
    follow_edges,
    compress_suspension,
    measure_slip,
    find_tire_forces,
    spin_drivetrain,
    move_chassis,
    roll_wheels,
):
    register_component(_stage.__name__, _stage)
