"""What is special about vehicles: their gears, and the errors that springs and tires mend."""

import numpy as np
from msgspec.structs import replace

from sim.network.states import MOVE, TURN, VELOCITY, Floats, sizes
from sim.scene.scene import Scene
from sim.vehicle import Commands
from sim.vehicle.edits import existing_vehicles

# Errors within these are left alone. By the time that they are known they have died away or swung
# round, and mending them would shake the vehicle until its wheels spin.
_HEAVE, _TILT, _SWAY, _SWING = 0.08, 0.08, 0.6, 0.6  # m, rad, m/s and rad/s.


def as_obeyed(scene: Scene, vehicle: int, commands: Commands) -> Commands:
    """Return the commands of the last step, with what the autobox did as if a driver had.

    The other side then shifts in the same step. Its own autobox might wait for seconds more.
    """
    with scene._gate as core:
        vehicles = existing_vehicles(core)
        state = vehicles.state_of(vehicle)
        if not commands.automatic or vehicles.params_of(vehicle).drive == "direct":
            return commands
        throttle = 0.0 if state.autobox_shifting else commands.throttle
        return replace(commands, automatic=False, gear_request=state.target_gear, throttle=throttle)


def axes_of(scene: Scene, vehicles: list[int]) -> Floats:
    """Return the up and the forward of each chassis, in its own frame."""
    with scene._gate as core:
        chassis = [existing_vehicles(core).params_of(it).chassis for it in vehicles]
    return np.array([(it.up, it.forward) for it in chassis], float).reshape(-1, 2, 3)


def worth_mending(errors: Floats, ups: Floats, forwards: Floats) -> Floats:
    """Return some vehicles' errors, less what will mend itself."""

    def along(part: int, ways: Floats) -> Floats:
        return np.asarray(ways * (errors[:, part] * ways).sum(1, keepdims=True))

    lasting = np.zeros_like(errors)
    lasting[:, MOVE] = errors[:, MOVE] - along(MOVE, ups)
    lasting[:, TURN], lasting[:, VELOCITY] = along(TURN, ups), along(VELOCITY, forwards)
    passing, limits = errors - lasting, np.array([_HEAVE, _TILT, _SWAY, _SWING])
    return np.asarray(
        lasting + passing * (1.0 - limits / np.maximum(sizes(passing), limits))[..., None]
    )
