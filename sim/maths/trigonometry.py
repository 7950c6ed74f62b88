"""Trigonometry from ``+ - * /`` and ``sqrt`` alone, so that every machine gets the same bits.

The C library's results differ between processors. These are within a few units in the last
place of the true value, for angles up to a million radians.
"""

import math
from itertools import zip_longest

from sim.jit import inline, maximum, sqrt, subroutine

_QUARTER_TURN = math.pi / 2
# A quarter turn as a sum. The first part has 33 bits, so that its multiples are exact.
_QUARTER_HIGH, _QUARTER_LOW = 1.5707963267341256, 6.077100506506192e-11
_ROUNDER = 1.5 * 2**52  # Adding and subtracting this rounds to a whole number.
_SMALL_ANGLE = 0.785  # Just short of an eighth of a turn.
_SLIGHT = 1 / 16  # Below this, shorter series do.
_TAN_EIGHTH_TURN = math.sqrt(2.0) - 1.0

# Taylor series in x squared, highest power first.
_SINE = tuple((-1) ** n / math.factorial(2 * n + 1) for n in reversed(range(8)))
_COSINE = tuple((-1) ** n / math.factorial(2 * n) for n in reversed(range(9)))
_SLIGHT_SINE, _SLIGHT_COSINE = _SINE[-5:], _COSINE[-5:]
_SLIGHT_ARCTANGENT = tuple((-1) ** n / (2 * n + 1) for n in reversed(range(7)))


def _arctangent_polynomial(older: list[int], newer: list[int]) -> tuple[float, ...]:
    """Expand atan(x)/x = 1/(1 + z/(3 + 4z/(5 + 9z/(7 + ...)))), z = x*x, by its recurrence."""
    for n in range(1, 12):
        terms = zip_longest(newer, [0, *older], fillvalue=0)
        older, newer = newer, [(2 * n + 1) * new + n * n * old for new, old in terms]
    return tuple(float(term) for term in reversed(newer))


_ARCTANGENT_ABOVE = _arctangent_polynomial([], [1])
_ARCTANGENT_BELOW = _arctangent_polynomial([1], [1])


@inline
def _polynomial(coefficients: tuple[float, ...], x: float) -> float:
    """Sum the odd and the even powers apart, which halves the wait. The highest comes first."""
    count, square = len(coefficients), x * x
    first, second = coefficients[0], coefficients[1]
    for i in range(2, count - 1, 2):
        first, second = first * square + coefficients[i], second * square + coefficients[i + 1]
    if count % 2:
        return (first * square + second * x) + coefficients[count - 1]
    return first * x + second


@inline
def sin_cos(angle: float) -> tuple[float, float]:
    """Return the sine and the cosine."""
    if abs(angle) < _SLIGHT:
        square = angle * angle
        return angle * _polynomial(_SLIGHT_SINE, square), _polynomial(_SLIGHT_COSINE, square)
    return _small_sin_cos(angle) if abs(angle) < _SMALL_ANGLE else _any_sin_cos(angle)


@inline
def _small_sin_cos(x: float) -> tuple[float, float]:
    return x * _polynomial(_SINE, x * x), _polynomial(_COSINE, x * x)


@subroutine
def _any_sin_cos(angle: float) -> tuple[float, float]:
    quarters = (angle * (1.0 / _QUARTER_TURN) + _ROUNDER) - _ROUNDER
    x = (angle - quarters * _QUARTER_HIGH) - quarters * _QUARTER_LOW
    sine, cosine = _small_sin_cos(x)
    quadrant = int(quarters) if abs(quarters) < _ROUNDER else 0
    if quadrant & 1:
        sine, cosine = cosine, -sine
    return (-sine, -cosine) if quadrant & 2 else (sine, cosine)


@inline
def tan(angle: float) -> float:
    """Return the tangent."""
    sine, cosine = sin_cos(angle)
    return sine / cosine


@inline
def _small_atan(slope: float) -> float:
    z = slope * slope
    return slope * _polynomial(_ARCTANGENT_ABOVE, z) / _polynomial(_ARCTANGENT_BELOW, z)


@inline
def atan(slope: float) -> float:
    """Return the arctangent."""
    if abs(slope) < _SLIGHT:
        return slope * _polynomial(_SLIGHT_ARCTANGENT, slope * slope)
    return _small_atan(slope) if abs(slope) < _TAN_EIGHTH_TURN else atan2(slope, 1.0)


@subroutine
def atan2(y: float, x: float) -> float:
    """Return the angle of the point (x, y), from -pi to pi. The origin has angle 0."""
    steep = abs(y) > abs(x)
    short, long = (abs(x), abs(y)) if steep else (abs(y), abs(x))
    if long == 0.0:
        return 0.0
    angle = 0.0
    if short > long * _TAN_EIGHTH_TURN:
        angle, short, long = _QUARTER_TURN / 2, short - long, short + long
    angle += _small_atan(short / long)
    if steep:
        angle = _QUARTER_TURN - angle
    if x < 0.0:
        angle = math.pi - angle
    return -angle if y < 0.0 else angle


@inline
def asin(sine: float) -> float:
    """Return the arcsine. A value beyond 1 by rounding counts as 1."""
    return atan2(sine, sqrt(maximum((1.0 - sine) * (1.0 + sine), 0.0)))


@inline
def without_whole_turns(angle: float) -> float:
    """Return the same direction as an angle between -pi and pi."""
    return angle - ((angle * (1.0 / math.tau) + _ROUNDER) - _ROUNDER) * math.tau
