"""The edits that concern vehicles. ``RemoveActor`` removes one."""

from typing import Annotated, Any

from sim.maths.vector import ZERO, Vec3, dot, unit
from sim.parameters.declare import quantity
from sim.parameters.paths import ParameterError
from sim.parameters.validation import changed
from sim.scene.actors import wake_actor
from sim.scene.core import Core, UnknownIdError
from sim.scene.edits import Edit
from sim.vehicle.commands import Commands, Road, WheelCommands
from sim.vehicle.driver.line import Line
from sim.vehicle.driver.system import DriverSystem, driver_row
from sim.vehicle.parameters.drive import MAX_GEARS, WheelIndex
from sim.vehicle.parameters.layout import require_wheel
from sim.vehicle.parameters.vehicle import VehicleParams
from sim.vehicle.start import Start
from sim.vehicle.state import Wheel
from sim.vehicle.system import VehicleSystem


def existing_vehicles(core: Core) -> VehicleSystem:
    """Return the scene's vehicles, without plugging them in if it has none."""
    if VehicleSystem not in core.systems:
        raise UnknownIdError("the scene has no vehicles")
    return core.system(VehicleSystem)


def _woken_wheel(core: Core, vehicle: int, wheel: int) -> Wheel:
    vehicles = existing_vehicles(core)
    require_wheel(vehicles.params_of(vehicle), wheel)
    wake_actor(core, vehicle)
    return vehicles.wheels_of(vehicle)[wheel]


class AddVehicle(Edit, frozen=True):
    """Create a vehicle and its chassis actor, which share an id."""

    params: VehicleParams
    start: Start = Start()

    def __post_init__(self) -> None:
        self.start.check_against(self.params)

    def apply(self, core: Core) -> int:
        return core.system(VehicleSystem).add(self.params, self.start)


class Drive(Edit, frozen=True):
    """Set a vehicle's controls, unless it follows a line."""

    vehicle: int
    commands: Commands

    def apply(self, core: Core) -> None:
        if driver_row(core, self.vehicle) is not None:
            return
        vehicles = existing_vehicles(core)
        state, behaviour = (
            vehicles.state_of(self.vehicle),
            vehicles.params_of(self.vehicle).behaviour,
        )
        if behaviour == "corrected" and state.commands != self.commands:
            wake_actor(core, self.vehicle)
        state.commands = self.commands


class Follow(Edit, frozen=True):
    """Have the driver model take a vehicle along a line; or with None, release the controls."""

    vehicle: int
    line: Line | None

    def apply(self, core: Core) -> None:
        state = existing_vehicles(core).state_of(self.vehicle)
        if self.line is None and driver_row(core, self.vehicle) is None:
            return
        core.system(DriverSystem).follow(self.vehicle, self.line)
        if self.line is None:
            reversing = Commands(automatic=False, gear_request=state.target_gear)
            state.commands = reversing if state.target_gear < 0 else Commands()
        wake_actor(core, self.vehicle)


class DriveWheel(Edit, frozen=True):
    """Write one wheel's torques and angle. They hold until they are written again."""

    vehicle: int
    wheel: WheelIndex
    commands: WheelCommands

    def apply(self, core: Core) -> None:
        wheel = _woken_wheel(core, self.vehicle, self.wheel)
        for written, value in (
            (wheel.written_drive, self.commands.drive_torque),
            (wheel.written_brake, self.commands.brake_torque),
            (wheel.written_steer, self.commands.steer),
        ):
            written.is_set, written.value = value is not None, value or 0.0


class SetRoad(Edit, frozen=True):
    """Give a wheel its road, or none, where ``suspension_model.query`` is "given"."""

    vehicle: int
    wheel: WheelIndex
    road: Road | None

    def apply(self, core: Core) -> None:
        if existing_vehicles(core).params_of(self.vehicle).suspension_model.query != "given":
            raise ParameterError("suspension_model.query", 'must be "given" to set a road')
        wheel, road = _woken_wheel(core, self.vehicle, self.wheel), self.road or Road()
        wheel.road_found, wheel.road_friction = bool(self.road), road.friction
        wheel.road_normal = unit(Vec3(*road.normal)) if self.road else ZERO
        wheel.road_point, wheel.road_velocity = Vec3(*road.point), Vec3(*road.velocity)
        wheel.road_level = dot(wheel.road_normal, wheel.road_point)


class ShiftAtOnce(Edit, frozen=True):
    """Engage a gear without passing through neutral. Any but a forward one ends the autobox."""

    vehicle: int
    gear: Annotated[int, quantity("", "0 is neutral.", -MAX_GEARS, MAX_GEARS)]

    def apply(self, core: Core) -> None:
        vehicles = existing_vehicles(core)
        state, gearbox = vehicles.state_of(self.vehicle), vehicles.params_of(self.vehicle).gearbox
        if not -len(gearbox.reverse) <= self.gear <= len(gearbox.forward):
            raise ParameterError("gear", f"the gearbox has no gear {self.gear}")
        state.gear = state.target_gear = self.gear
        state.commands = state.commands.changed(
            gear_request=self.gear, automatic=state.commands.automatic and self.gear > 0
        )
        state.autobox_timer, state.autobox_shifting = 0.0, False
        wake_actor(core, self.vehicle)


class LinkBrakes(Edit, frozen=True):
    """Have a trailer's brake and handbrake follow those of another vehicle; or with 0, of none."""

    vehicle: int
    leader: int

    def apply(self, core: Core) -> None:
        vehicles = existing_vehicles(core)
        state = vehicles.state_of(self.vehicle)
        ahead = self.leader
        while ahead:
            if ahead == self.vehicle:
                raise ParameterError("leader", "brakes cannot be linked in a circle")
            ahead = vehicles.state_of(ahead).leader
        state.leader_row = vehicles.index_of(self.leader) if self.leader else 0
        state.leader = self.leader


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
