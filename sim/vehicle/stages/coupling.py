"""Solves for the speeds of the wheels and the engine, which the clutch couples implicitly.

Each rotor obeys ``drag * speed - gain * slip = free``, where the clutch's slip is the sum of
``weight * speed`` over all rotors. The wheels come first, and the engine last.
"""

from collections.abc import Sequence
from typing import NamedTuple

from sim.jit import Span, inline, scratch, subroutine
from sim.vehicle.parameters.drive import MAX_WHEELS
from sim.vehicle.state import Wheel

MAX_ROTORS = MAX_WHEELS + 1


class Rotor(NamedTuple):
    """One equation, scaled by the substep over the rotor's inertia."""

    drag: float  # 1 + h c / I
    gain: float
    weight: float
    free: float  # The speed after all torques but damping and the clutch's.


@inline
def slip_of(rotors: Span[Rotor], speeds: Span[float]) -> float:
    """Return the clutch's slip at some speeds."""
    slip = 0.0
    for i in range(len(rotors)):
        slip += rotors[i].weight * speeds[i]
    return slip


@inline
def solve_exactly(rotors: Span[Rotor], speeds: Span[float]) -> None:
    """Substitute every speed into the definition of the slip, which leaves one unknown."""
    open_slip, feedback = 0.0, 1.0
    for i in range(len(rotors)):
        drag, gain, weight, free = rotors[i]
        open_slip += weight / drag * free
        feedback -= weight / drag * gain
    slip = open_slip / feedback
    for i in range(len(rotors)):
        speeds[i] = (rotors[i].free + rotors[i].gain * slip) / rotors[i].drag


@subroutine
def estimate(
    rotors: Span[Rotor], speeds: Span[float], axles: Sequence[Sequence[int]], sweeps: int
) -> None:
    """Improve the old speeds by Gauss-Seidel sweeps, axle by axle and then the engine."""
    for _ in range(sweeps):
        for axle in range(len(axles)):
            for place in range(len(axles[axle])):
                _relax(rotors, speeds, axles[axle][place])
        _relax(rotors, speeds, len(rotors) - 1)
        slip, residual, size = slip_of(rotors, speeds), 0.0, 1e-10
        for i in range(len(rotors)):
            drag, gain, _, free = rotors[i]
            error = drag * speeds[i] - gain * slip - free
            residual, size = residual + error * error, size + free * free
        if residual <= 1e-10 * size:
            return


@inline
def _relax(rotors: Span[Rotor], speeds: Span[float], i: int) -> None:
    drag, gain, weight, free = rotors[i]
    others = slip_of(rotors, speeds) - weight * speeds[i]
    speeds[i] = (free + gain * others) / (drag - gain * weight)


@inline
def _tie(wheels: Span[Wheel], rotor: int) -> tuple[int, float]:
    return (
        (wheels[rotor].leader, wheels[rotor].speed_ratio) if rotor < len(wheels) else (rotor, 1.0)
    )


@subroutine
def fit_tied(rotors: Span[Rotor], speeds: Span[float], wheels: Span[Wheel]) -> None:
    """Fit speeds that keep the ties between wheels, by least squares, as PhysX does.

    With one unknown s for each leader, the residual is B s - gain * slip - free, where the
    columns of B are orthogonal, and slip = V . s. A Lagrange multiplier m for that condition
    gives s = (B . free + B . gain * slip + V * m) / |B|^2 and m = gain . residual: two linear
    equations in the slip and m.
    """
    groups = scratch(Rotor, MAX_ROTORS)  # By leader: |B|^2, B . gain, V and B . free.
    gain_gain, gain_free = 0.0, 0.0
    for i in range(len(rotors)):
        (leader, ratio), (drag, gain, weight, free) = _tie(wheels, i), rotors[i]
        column, total = drag * ratio, groups[leader]
        groups[leader] = Rotor(
            total.drag + column * column,
            total.gain + column * gain,
            total.weight + ratio * weight,
            total.free + column * free,
        )
        gain_gain, gain_free = gain_gain + gain * gain, gain_free + gain * free

    feedback, weight_weight, open_slip = 1.0, 0.0, 0.0
    for i in range(len(rotors)):
        size, gain, weight, free = groups[i]
        if size > 0.0:
            feedback -= weight * gain / size
            weight_weight += weight * weight / size
            open_slip += weight * free / size
            gain_gain -= gain * gain / size
            gain_free -= gain * free / size
    # feedback * slip - weight_weight * m = open_slip;  gain_gain * slip + feedback * m = -gain_free
    determinant = feedback * feedback + weight_weight * gain_gain
    slip = (feedback * open_slip - weight_weight * gain_free) / determinant
    multiplier = -(feedback * gain_free + gain_gain * open_slip) / determinant
    for i in range(len(rotors)):
        leader, ratio = _tie(wheels, i)
        size, gain, weight, free = groups[leader]
        speeds[i] = ratio * (free + gain * slip + weight * multiplier) / size
