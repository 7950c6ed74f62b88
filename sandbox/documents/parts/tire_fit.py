"""Fits the Magic Formula component, and PhysX's tire, to a measured tire at one load."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from msgspec.structs import replace
from scipy.optimize import least_squares

from sandbox.documents.axes import Numbers
from sandbox.documents.file_data import rounded
from sandbox.documents.parts.pacejka import Formula, MeasuredTire
from sim.parameters.declare import Curve
from sim.vehicle import Tire
from sim.vehicle.components.magic_formula import MagicFormula

Model: TypeAlias = Literal["magic_formula", "physx"]

MOST_ANGLE = math.radians(15)
LOADS = 1.0, 0.5, 1.5  # In rest loads.
_WEIGHTS = np.array([1.0, 0.3, 0.3])  # Of those loads, in a fit.
SLIPS = np.linspace(0.0, 1.0, 61) ** 2  # Closest where the curve bends most.
ANGLES = np.linspace(0.0, MOST_ANGLE, len(SLIPS))
_FILTER_LOADS = 0.25, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0


class Fit(NamedTuple):
    """Its forces have an axis for each of ``LOADS``, the two directions, and the slips."""

    tire: Tire
    forces: Numbers
    measured: Numbers

    @property
    def errors(self) -> Numbers:
        """The differences, each as a share of the measured peak of its own curve."""
        errors: Numbers = (self.forces - self.measured) / self.measured.max(2, keepdims=True)
        return errors


def shapes_of(measured: MeasuredTire, load: float) -> MagicFormula:
    """Return the component's parameters, as near to the file's as their ranges allow."""
    values = []
    for formula in measured.lengthwise(load), measured.sideways(load):
        values += [np.clip(formula.shape, 1.0, 2.0), np.clip(formula.curvature, -10.0, 1.0)]
    return MagicFormula(*map(rounded, values))


def formula_fit(measured: MeasuredTire, tire: Tire, shapes: MagicFormula) -> Fit:
    """Give a tire the file's own stiffnesses and peaks, at its rest load.

    A tire has one grip for both directions. So that is the sideways peak with no lengthwise slip,
    and rises or falls to the lengthwise peak before that is reached.
    """
    load = tire.rest_load
    along, across = measured.lengthwise(load), measured.sideways(load)
    peaks = np.array([measured.sideways(load * it).peak for it in _FILTER_LOADS]) / across.peak
    peaks[3:] = np.maximum.accumulate(peaks[2:])[1:]  # Far beyond its tests, the formula falls.
    load_filter = (0.0, 0.0), *zip(_FILTER_LOADS, map(rounded, peaks), strict=True)
    shares = _along(load_filter, LOADS)
    wanted = np.array([measured.sideways(load * it).stiffness for it in LOADS]) / across.stiffness
    tries = np.linspace(0.5, 20.0, 391)[:, None]
    misses = _saturated(3 * shares / tries) / _saturated(3 / tries) / wanted - 1.0
    saturation = tries[(misses**2).sum(1).argmin(), 0]
    bend = rounded(along.shape * along.peak / along.stiffness)
    tire = replace(
        tire,
        longitudinal_stiffness=rounded(along.stiffness),
        lateral_stiffness=rounded(across.stiffness / float(_saturated(3 / saturation))),
        lateral_saturation=rounded(saturation),
        camber_stiffness=rounded(measured.camber_stiffness(load)),
        trail=rounded(measured.trail(load)) or tire.trail,
        friction_vs_slip=((0.0, rounded(across.peak / load)), (bend, rounded(along.peak / load))),
        load_filter=load_filter,
    )
    return Fit(tire, forces_of(tire, shapes), _measured_forces(measured, load))


def physx_fit(start: Fit) -> Fit:
    """Fit PhysX's tire by least squares, with no more points in its graphs than PhysX takes."""
    tire, peaks = start.tire, start.measured[0].max(1) / start.tire.rest_load

    def tire_of(values: Numbers) -> Tire:
        along, across, saturation, still, bend, peak, sliding, unloaded = map(float, values)
        return replace(
            tire,
            longitudinal_stiffness=along * tire.longitudinal_stiffness,
            lateral_stiffness=across * tire.lateral_stiffness,
            lateral_saturation=saturation,
            friction_vs_slip=((0.0, still), (bend, peak), (1.0, sliding)),
            load_filter=((0.0, unloaded), (4.0, 4.0 - 3.0 * unloaded)),
        )

    def misses(values: Numbers) -> Numbers:
        errors = start._replace(forces=forces_of(tire_of(values), None)).errors
        weighted: Numbers = errors * _WEIGHTS[:, None, None]
        return weighted.ravel()

    low = 0.1, 0.1, 0.5, 1e-3, 0.01, 1e-3, 1e-3, 0.0
    high = 10.0, 10.0, 20.0, 100.0, 0.9, 100.0, 100.0, 0.25
    first = 1.0, 1.0, tire.lateral_saturation, peaks[1], 0.15, peaks[0], 0.8 * peaks[0], 0.05
    best = least_squares(misses, np.clip(first, low, high), bounds=(low, high), max_nfev=60).x
    data = tire_of(best.round(4))
    fitted = replace(
        data,
        longitudinal_stiffness=rounded(data.longitudinal_stiffness),
        lateral_stiffness=rounded(data.lateral_stiffness),
        load_filter=tuple((at, rounded(it)) for at, it in data.load_filter),
    )
    return start._replace(tire=fitted, forces=forces_of(fitted, None))


def forces_of(tire: Tire, shapes: MagicFormula | None) -> Numbers:
    """Return what the component gives or, with no ``shapes``, PhysX's tire; as in a ``Fit``."""
    frictions = _along(tire.friction_vs_slip, SLIPS)
    shares = _along(tire.load_filter, LOADS)[:, None]
    cornering = tire.lateral_stiffness * _saturated(3 * shares / tire.lateral_saturation)
    along, across = (shares * tire.rest_load * it for it in (frictions, frictions[0]))
    demands = tire.longitudinal_stiffness * SLIPS / along, cornering * np.tan(ANGLES) / across
    if shapes:
        formulas = (
            Formula(1.0, 1.0, shapes.longitudinal_shape, shapes.longitudinal_curvature),
            Formula(1.0, 1.0, shapes.lateral_shape, shapes.lateral_curvature),
        )
        used = [
            np.array([*map(it.forces, rows)]) for it, rows in zip(formulas, demands, strict=True)
        ]
    else:
        used = [_saturated(it) for it in demands]
    return np.stack([along * used[0], across * used[1]], 1)


def _measured_forces(measured: MeasuredTire, rest_load: float) -> Numbers:
    loads, drifts = (rest_load * it for it in LOADS), np.tan(ANGLES)
    return np.array(
        [
            (measured.lengthwise(it).forces(SLIPS), measured.sideways(it).forces(drifts))
            for it in loads
        ]
    )


def _along(curve: Curve, places: Sequence[float] | Numbers) -> Numbers:
    values: Numbers = np.interp(places, [it[0] for it in curve], [it[1] for it in curve])
    return values


def _saturated(demand: Numbers) -> Numbers:
    """Return the brush model's share of the grip, as ``saturate`` does for one number."""
    return 1.0 - (1.0 - np.minimum(demand / 3.0, 1.0)) ** 3
