"""What the driver, or a program, asks of a vehicle."""

import math
from typing import Annotated, Any, Self

from sim.parameters.declare import (
    LARGEST,
    ORIGIN,
    Params,
    Vector,
    about,
    quantity,
    require_unit_length,
)
from sim.parameters.validation import plain, validated
from sim.vehicle.parameters.drive import MAX_GEARS


class Commands(Params, frozen=True):
    """The controls. Each holds until it is changed."""

    throttle: Annotated[float, quantity("", "The throttle pedal.", 0, 1)] = 0.0
    brake: Annotated[float, quantity("", "The brake pedal.", 0, 1)] = 0.0
    handbrake: Annotated[float, quantity("", "The handbrake.", 0, 1)] = 0.0
    steer: Annotated[float, quantity("", "The steering; positive is left.", -1, 1)] = 0.0
    clutch: Annotated[float, quantity("", "The clutch pedal; 1 is open.", 0, 1)] = 0.0
    automatic: Annotated[bool, about("", "Whether the autobox picks the gear.")] = True
    gear_request: Annotated[
        int, quantity("", "Otherwise the gear wanted; 0 is neutral.", -MAX_GEARS, MAX_GEARS)
    ] = 0
    thrust_0: Annotated[float, quantity("", "The drive to a tank's first track.", -1, 1)] = 1.0
    thrust_1: Annotated[float, quantity("", "The drive to its second track.", -1, 1)] = 1.0

    def changed(self, **controls: Any) -> Self:
        """Return a checked copy with some controls changed.

        ``gear="auto"`` or ``gear=2`` is short for setting ``automatic`` and ``gear_request``.
        """
        if (gear := controls.pop("gear", None)) == "auto":
            controls["automatic"] = True
        elif gear is not None:
            controls |= {"automatic": False, "gear_request": gear}
        elif "gear_request" in controls:
            controls.setdefault("automatic", False)
        return validated(plain(self) | controls, type(self))


class WheelCommands(Params, frozen=True):
    """What one wheel is given instead of its response to the controls, wherever it is set."""

    drive_torque: (
        Annotated[float, quantity("N m", "An engine's torque comes on top.", -LARGEST)] | None
    ) = None
    brake_torque: Annotated[float, quantity("N m", "For both brakes.")] | None = None
    steer: Annotated[float, quantity("rad", "Positive is left.", -math.pi, math.pi)] | None = None


class Road(Params, frozen=True):
    """An endless plane for a wheel to stand on."""

    point: Annotated[Vector, about("m", "Any point of it.")] = ORIGIN
    normal: Annotated[Vector, about("", "The way that it faces.")] = (0.0, 1.0, 0.0)
    friction: Annotated[float, quantity("", "For the tire.", 0, 100)] = 1.0
    velocity: Annotated[Vector, about("m/s", "That of its surface, as on a belt.")] = ORIGIN

    def __post_init__(self) -> None:
        require_unit_length("normal", self.normal)
