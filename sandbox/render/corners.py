"""The wheels of any number of vehicles, as arrays with a row for each wheel."""

from functools import cached_property

import numpy as np
import numpy.typing as npt

from sandbox.documents.cast import PlacedVehicle
from sandbox.render.arrays import Floats, along, axes_of, cross, rotate, round_number, unit
from sandbox.render.stage import Rows, Stage, kept_with_stage
from sandbox.timeline.frame import Moment, Tuning
from sim.vehicle import VehicleParams
from sim.vehicle.parameters.layout import enabled_wheels

CAR_WHEEL_RADIUS = 0.33
CLEARANCE = 0.03  # Above the road, which would hide half of an arrow.
_NUMBERS = ("radius", "half_width", "travel", "size", "force_scale", "sweeps")
# Its directions are along the suspension, to the left and up, in the chassis frame.
_FITTING = np.dtype([*((name, float) for name in _NUMBERS), ("directions", float, (3, 3))])
_POINTS = ("centre", "tire_point", "spring_point")


def marker_size(vehicle: PlacedVehicle) -> float:
    """Return how large the marks on a vehicle's wheels are, beside those on a car's."""
    return max(wheel.radius for wheel in vehicle.params.wheels) / CAR_WHEEL_RADIUS


def newtons_per_metre(vehicle: PlacedVehicle) -> float:
    """Return the force that an arrow of 1 m stands for.

    It is a round number, at which a wheel's load is about as long as the wheel is tall.
    """
    share = 9.81 * vehicle.params.chassis.mass / max(len(enabled_wheels(vehicle.params)), 1)
    return round_number(1.2 * share / marker_size(vehicle))


class Fittings:
    """The parameters of all the wheels of a scene, in the order of a frame's."""

    def __init__(self, stage: Stage) -> None:
        self._vehicles = stage.vehicles
        counts = [len(it.params.wheels) for it in stage.vehicles]
        self.owners = np.repeat(np.array([it.id for it in stage.vehicles], np.intp), counts)
        self._tuning: Tuning | None = None
        self._table = np.zeros(0, _FITTING)

    def at(self, tuning: Tuning) -> np.ndarray:
        """Return them as they are tuned."""
        if tuning is not self._tuning:
            known: dict[tuple[int, int], Floats] = {}
            blocks = []
            for vehicle in self._vehicles:
                params = tuning.params_of(vehicle)
                if (key := (id(params), id(vehicle.params))) not in known:
                    known[key] = _fittings_of(vehicle, params)
                blocks.append(known[key])
            self._tuning, self._table = tuning, np.concatenate(blocks).view(_FITTING)[:, 0]
        return self._table


@kept_with_stage
def fittings_for(stage: Stage) -> Fittings:
    """Return the one table of a stage."""
    return Fittings(stage)


def _fittings_of(vehicle: PlacedVehicle, params: VehicleParams) -> Floats:
    up, sweeps = np.array(params.chassis.up), params.suspension_model.query == "sweep"
    shared = marker_size(vehicle), 1.0 / newtons_per_metre(vehicle), sweeps
    axes = *cross(up, np.array(params.chassis.forward)), *up
    return np.array(
        [
            (
                it.radius,
                it.half_width,
                it.suspension.travel,
                *shared,
                *it.suspension.direction,
                *axes,
            )
            for it in params.wheels
        ]
    )


class Corners:
    """The enabled wheels of some vehicles as they are drawn, in the world. Sizes are columns."""

    def __init__(self, moment: Moment, stage: Stage, vehicles: Rows) -> None:
        fittings, wheels = fittings_for(stage), moment.frame.wheels
        chosen = np.zeros(stage.vehicles[-1].id + 1, bool)
        chosen[vehicles] = True
        rows = np.flatnonzero(chosen[fittings.owners] & (wheels["enabled"] > 0.0))
        self.moment, self.owners = moment, fittings.owners[rows]
        self._fit = fit = fittings.at(moment.frame.tuning).take(rows)
        chassis = moment.frame.rows(self.owners)
        self.readings = wheels.take(rows)  # Indexing would copy field by field.
        touching = self.readings["on_ground"] > 0.0
        self.touching = slice(None) if all(touching.tolist()) else touching  # A slice is quicker.
        self.radius, self.half_width, self.travel, self.size, self.force_scale = (
            fit[name][:, None] for name in _NUMBERS[:5]
        )
        self.jounce = moment.blend("wheels", "jounce", rows)[:, None]

        self._axes = axes_of(moment.blend("actors", "rotation", chassis))
        self.down, self._left, self.up = (fit["directions"] @ self._axes).swapaxes(0, 1)
        local = np.array([moment.blend("wheels", it, rows) for it in _POINTS]).swapaxes(0, 1)
        points = (local @ self._axes).swapaxes(0, 1) + moment.blend("actors", "position", chassis)
        self.centre, tire_point, self.spring_point = points
        self.top = self.centre - self.down * (self.travel - self.jounce)  # At full compression.
        self.patch = self.centre + self.down * self.radius
        self.tire_point = tire_point + self.readings["road_normal"] * CLEARANCE

    @property
    def sweeps(self) -> npt.NDArray[np.bool_]:
        """Which wheels are swept."""
        return np.asarray(self._fit["sweeps"] > 0.0)

    @property
    def outward(self) -> Floats:
        """Away from the middle of the vehicle."""
        across = np.vecdot(self.readings["centre"], self._fit["directions"][:, 1])[:, None]
        return np.asarray(np.where(across < 0.0, -self._left, self._left))

    @cached_property
    def axle(self) -> Floats:
        """Along each wheel's own axis, to its left."""
        left = self._fit["directions"][:, 1]
        return unit(along(self._axes, rotate(self.readings["rotation"], left)))
