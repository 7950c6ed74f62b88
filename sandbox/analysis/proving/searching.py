"""Finds the most that a vehicle manages, by halving."""

from collections.abc import Callable


def highest(passes: Callable[[float], bool], low: float, high: float, within: float) -> float:
    """Return the highest value that was seen to pass, given that ``low`` does and ``high`` not."""
    while high - low > within:
        middle = 0.5 * (low + high)
        low, high = (middle, high) if passes(middle) else (low, middle)
    return low
