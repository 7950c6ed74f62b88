"""A test rig that runs a vehicle's own compiled tire through a sweep of slips."""

from typing import NamedTuple, TypeAlias

import numpy as np
import numpy.typing as npt
from msgspec.structs import replace

from sim import Settings
from sim.state.world import World
from sim.vehicle import VehicleParams, running_order
from sim.vehicle.frames import left_of
from sim.vehicle.parameters.sequence import names_in
from sim.vehicle.plans import plan_of
from sim.vehicle.sequence import run_components
from sim.vehicle.state import Fleet

Floats: TypeAlias = npt.NDArray[np.float64]

SPEED = 25.0  # m/s; far above a crawl.
MOST_ANGLE = 0.5  # rad
_SWEEP = np.linspace(0.0, 1.0, 48) ** 2  # Closest where the curves bend most.


class TireCurves(NamedTuple):
    """Sizes of slips and forces, with a row for each sample and a column for each wheel."""

    longitudinal_slip: Floats
    longitudinal_force: Floats
    slip_angle: Floats
    lateral_force: Floats


def tire_components(params: VehicleParams) -> tuple[str, ...]:
    """Return those that turn motion into tire forces, or none if the order does not tell."""
    names = list(names_in(running_order(params)))
    start = names.index("measure_slip") if "measure_slip" in names else len(names)
    rest = names[start:]
    return tuple(rest[: rest.index("spin_drivetrain")]) if "spin_drivetrain" in rest else ()


class TireRig:
    """A copy of the vehicle for each sample, in a world of their own, running only their tires.

    The first half of them brake in a straight line, and the rest roll freely at an angle.
    """

    def __init__(self, params: VehicleParams) -> None:
        self.params, names = params, tire_components(params)
        fitted = {name: it for name, it in params.components.items() if name in names}
        plan = plan_of(replace(params, sequence=names, components=fitted))
        self._world, self._fleet = world, fleet = World(), Fleet()
        world.dt, world.settings = 1 / 60, Settings()
        world.bodies.add()  # For a user's tire that looks at its chassis or its road.
        half, count = len(_SWEEP), len(params.wheels)
        fleet.models[fleet.models.add()] = plan.model
        fleet.vehicles.add(2 * half)
        fleet.wheels.add(2 * half * count)
        fleet.memories.add(2 * half * plan.words)

        cars, angles = fleet.vehicles.array, np.r_[np.zeros(half), MOST_ANGLE * _SWEEP]
        cars["first_wheel"], cars["first_word"] = np.outer((count, plan.words), range(2 * half))
        cars["rotation"], cars["speed"] = (0.0, 0.0, 0.0, 1.0), SPEED
        drift = np.outer(np.tan(angles), left_of(params.chassis))
        cars["velocity"] = SPEED * (np.array(params.chassis.forward) + drift)
        self._wheels = wheels = fleet.wheels.array.reshape(2 * half, count)
        for flag in ("enabled", "road_found", "on_ground"):
            wheels[flag] = True
        wheels["braked"][:half] = True
        wheels["road_normal"] = wheels["upright"] = params.chassis.up
        wheels["axle"], wheels["heading"] = left_of(params.chassis), params.chassis.forward
        rims = SPEED * np.r_[1.0 - _SWEEP, np.ones(half)]
        wheels["spin"] = np.outer(rims, [1.0 / it.radius for it in params.wheels])

    def curves(self, loads: npt.ArrayLike, frictions: npt.ArrayLike) -> TireCurves:
        """Return what each tire gives, upright, under a load and on a road of some friction."""
        wheels, half = self._wheels, len(_SWEEP)
        wheels["load"], wheels["road_friction"] = loads, frictions
        self._fleet.memories.array[:] = 0
        run_components(self._world, self._fleet)
        return TireCurves(
            np.abs(wheels["longitudinal_slip"][:half]),
            np.abs(wheels["longitudinal_force"][:half]),
            np.abs(wheels["slip_angle"][half:]),
            np.abs(wheels["lateral_force"][half:]),
        )
