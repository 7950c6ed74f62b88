"""The state in which a vehicle begins."""

from typing import Annotated, TypeAlias

from sim.jit import Span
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
from sim.vehicle.state import VehicleState, Wheel

_ByWheel: TypeAlias = tuple[Finite, ...]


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
    wheel_angles: Annotated[
        _ByWheel, about("rad", "How far each has rolled.", most=MAX_WHEELS)
    ] = ()
    jounces: Annotated[
        _ByWheel, about("m", "If empty, the first substep has no damping.", most=MAX_WHEELS)
    ] = ()
    jounce_rates: Annotated[_ByWheel, about("m/s", "If empty, 0.", most=MAX_WHEELS)] = ()
    target_gear: (
        Annotated[int, quantity("", "That of a shift under way.", -MAX_GEARS, MAX_GEARS)] | None
    ) = None
    since_shift: Annotated[float, quantity("s", "Since the last shift began.")] | None = None
    crawled: Annotated[float, quantity("s", "PhysX only: how long its tires have crawled.")] = 0.0

    def __post_init__(self) -> None:
        require_unit_length("rotation", self.rotation)

    def check_against(self, params: VehicleParams) -> None:
        """Refuse a start that names wheels or a gear that a vehicle lacks."""
        for name in "wheel_spins", "wheel_angles", "jounces", "jounce_rates":
            if (count := len(getattr(self, name))) not in (0, len(params.wheels)):
                reason = f"has {count} numbers for {len(params.wheels)} wheels"
                raise ParameterError(f"start.{name}", reason)
        for name, gear in ("gear", self.gear), ("target_gear", self.target_gear or 0):
            if not -len(params.gearbox.reverse) <= gear <= len(params.gearbox.forward):
                raise ParameterError(f"start.{name}", f"the gearbox has no gear {gear}")

    def put_under_way(self, state: VehicleState, wheels: Span[Wheel]) -> None:
        """Give a restarted vehicle what only one that has been driven has."""
        if self.target_gear is not None:
            state.target_gear = self.target_gear
        if self.since_shift is not None:
            state.autobox_timer = self.since_shift
        if state.gear != state.target_gear:
            state.shift_timer, state.autobox_shifting = self.since_shift or 0.0, True
        for name, values in (
            ("angle", self.wheel_angles),
            ("jounce", self.jounces),
            ("jounce_known", [True] * len(self.jounces)),
            ("jounce_rate", self.jounce_rates),
            ("longitudinal_crawl", [self.crawled] * len(wheels)),
            ("lateral_crawl", [self.crawled] * len(wheels)),
        ):
            wheels.array[name][: len(values)] = values
