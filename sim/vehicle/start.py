"""The state in which a vehicle begins."""

from typing import Annotated

from sim.parameters.declare import (
    ORIGIN,
    UNROTATED,
    Finite,
    Params,
    Rotation,
    Vector,
    about,
    quantity,
    require_unit_length,
)
from sim.parameters.paths import ParameterError
from sim.vehicle.parameters.drive import MAX_GEARS, MAX_WHEELS
from sim.vehicle.parameters.vehicle import VehicleParams


class Start(Params, frozen=True):
    """A pose and a motion, with the speeds of the drivetrain."""

    position: Annotated[Vector, about("m", "Its centre of mass.")] = ORIGIN
    rotation: Annotated[Rotation, about("", "The rotation of its chassis.")] = UNROTATED
    velocity: Annotated[Vector, about("m/s", "That of its centre of mass.")] = ORIGIN
    spin: Annotated[Vector, about("rad/s", "Its angular velocity, in the world.")] = ORIGIN
    wheel_spins: Annotated[
        tuple[Finite, ...],
        about("rad/s", "By wheel. If empty, they roll with the road.", most=MAX_WHEELS),
    ] = ()
    gear: Annotated[int, quantity("", "The gear engaged.", -MAX_GEARS, MAX_GEARS)] = 0
    engine_speed: Annotated[float, quantity("rad/s", "It is raised to the idle speed.")] = 0.0

    def __post_init__(self) -> None:
        require_unit_length("rotation", self.rotation)

    def check_against(self, params: VehicleParams) -> None:
        """Refuse a start that names wheels or a gear that a vehicle lacks."""
        if len(self.wheel_spins) not in (0, len(params.wheels)):
            reason = f"has {len(self.wheel_spins)} numbers for {len(params.wheels)} wheels"
            raise ParameterError("start.wheel_spins", reason)
        if not -len(params.gearbox.reverse) <= self.gear <= len(params.gearbox.forward):
            raise ParameterError("start.gear", f"the gearbox has no gear {self.gear}")
