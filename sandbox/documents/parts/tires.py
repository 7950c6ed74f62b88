"""Puts a measured tire on some axles of a vehicle, and says how well each model follows it."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from sandbox.documents.parts.pacejka import MeasuredTire
from sandbox.documents.parts.refit import Refit
from sandbox.documents.parts.tire_fit import LOADS, Fit, Model, formula_fit, physx_fit, shapes_of
from sandbox.errors import InputError
from sim.vehicle import Tire, VehicleParams
from sim.vehicle.parameters.sequence import names_in

COMPONENT = "magic_formula"
MODEL_NAMES: dict[Model, str] = {"magic_formula": "Magic Formula", "physx": "PhysX's tire"}


class TireFitting:
    """Both models, fitted to each wheel of some axles at its own rest load."""

    def __init__(
        self, measured: MeasuredTire, vehicle: VehicleParams, axles: Sequence[int] = ()
    ) -> None:
        for axle in axles:
            if not 0 <= axle < len(vehicle.axles):
                count = len(vehicle.axles)
                raise InputError(
                    f"there is no axle {axle}; the vehicle has {count}, counted from 0"
                )
        self.measured, self.vehicle = measured, vehicle
        chosen = [vehicle.axles[it] for it in axles] or vehicle.axles
        self._tires = {i: vehicle.wheels[i].tire for axle in chosen for i in axle}
        if not self._tires:
            raise InputError(f"{measured.path}: the vehicle has no wheel on an axle to take it")
        loads = [it.rest_load for it in self._tires.values()]
        for load in set(loads):
            _check_at(measured, load)
        self._shapes = shapes_of(measured, float(np.mean(loads)))
        formulas = {it: formula_fit(measured, it, self._shapes) for it in self._tires.values()}
        self.fits: dict[Model, dict[Tire, Fit]] = {
            "magic_formula": formulas,
            "physx": {tire: physx_fit(it) for tire, it in formulas.items()},
        }

    def refit(self, model: Model) -> Refit:
        """Return what gives the vehicle one of the two."""
        components = {name: it for name, it in self.vehicle.components.items() if name != COMPONENT}
        if model == "magic_formula":
            components[COMPONENT] = self._shapes
        elif COMPONENT in names_in(self.vehicle.sequence):
            raise InputError(f"sequence: it names {COMPONENT}; put find_tire_forces there first")
        values: dict[str, Any] = {"components": components}
        values |= {f"wheels.{i}.tire": self.fits[model][it].tire for i, it in self._tires.items()}
        wheels = ", ".join(map(str, sorted(self._tires)))
        errors = np.array([it.errors[0] for it in self.fits[model].values()])
        summary = (
            f"Wheels {wheels} have {self.measured.path.name} as {MODEL_NAMES[model]}, "
            f"to within {np.abs(errors).max():.1%} at their rest loads."
        )
        return Refit(values, [summary, *self.notes(model)])

    def error_rows(self) -> list[tuple[str, ...]]:
        """Return a table of each model's errors, with its headings."""
        rows: list[tuple[str, ...]] = [("Model", "Load", "Lengthwise", "Sideways", "Other loads")]
        for model, fits in self.fits.items():
            for load, fit in {tire.rest_load: it for tire, it in fits.items()}.items():
                parts = fit.errors[0, 0], fit.errors[0, 1], fit.errors[1:]
                along, across, others = (
                    f"{np.sqrt(np.mean(it**2)):.1%} ({np.abs(it).max():.1%})" for it in parts
                )
                rows.append((MODEL_NAMES[model], f"{load:,.0f} N", along, across, others))
        return rows

    def notes(self, model: Model) -> list[str]:
        """Return what else the user should know."""
        return list(dict.fromkeys(self._notes(model)))

    def _notes(self, model: Model) -> Iterator[str]:
        measured, vehicle, values = self.measured, self.vehicle, self.measured.values
        yield from measured.notes
        least = values["FZMIN"] or 0.2 * measured.nominal_load
        most = values["FZMAX"] or 2.0 * measured.nominal_load
        for i, tire in self._tires.items():
            if not least <= tire.rest_load <= most:
                yield (
                    f"A rest load of {tire.rest_load:,.0f} N is outside the {least:,.0f} to "
                    f"{most:,.0f} N that the file holds for, so its forces are a guess."
                )
            radius, theirs = vehicle.wheels[i].radius, values["UNLOADED_RADIUS"]
            if abs(theirs / radius - 1.0) > 0.03:
                yield f"The file's radius is {theirs:g} m, and the wheel's stays at {radius:g} m."
        others = len(self._tires) < sum(map(len, vehicle.axles))
        if others and (model == COMPONENT or COMPONENT in vehicle.components):
            yield "A vehicle has one tire model, so the other wheels change to it too."
        if vehicle.tire_model.slip == "legacy":
            yield "The vehicle's legacy slip reads lower than the file's under wheelspin."


def _check_at(measured: MeasuredTire, rest_load: float) -> None:
    """Refuse coefficients that make no tire of it, at some load that a fit looks at."""
    for load in (rest_load * it for it in LOADS):
        try:
            formulas = measured.lengthwise(load), measured.sideways(load)
            sound = all(
                1e-2 < it.peak / load < 50 and 0.1 < it.stiffness / load < 1e4 and it.shape > 0
                for it in formulas
            )
        except (ZeroDivisionError, OverflowError):
            sound = False
        if not sound:
            raise InputError(
                f"{measured.path}: its coefficients give no usable grip or stiffness under "
                f"{load:,.0f} N. It is rated for {measured.nominal_load:,.0f} N, and a wheel's "
                f"rest_load is {rest_load:,.0f} N"
            )
