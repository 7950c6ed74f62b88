"""Which values a sweep tries."""

import itertools
import math
import random
from collections.abc import Iterable, Sequence

from sandbox.analysis.search.ranges import Range, Values
from sandbox.errors import InputError

MOST_RUNS = 100_000


def grid(ranges: Sequence[Range]) -> list[Values]:
    """Return every combination of their levels. The last range changes fastest."""
    if (count := math.prod(len(it.levels) for it in ranges)) > MOST_RUNS:
        raise InputError(
            f"--vary: that grid has {count:,} runs, and the limit is {MOST_RUNS:,}; "
            "use fewer levels, or --samples"
        )
    return list(itertools.product(*(it.levels for it in ranges)))


def hypercube(count: int, dimensions: int, seed: int) -> list[tuple[float, ...]]:
    """Return a Latin hypercube: along each axis, one point in each of ``count`` equal parts.

    It uses only ``random()``, whose sequence for a seed Python keeps from version to version.
    """
    chance, columns = random.Random(seed).random, []
    for _ in range(dimensions):
        order = sorted(range(count), key=lambda _: chance())
        columns.append([(part + chance()) / count for part in order])
    return list(zip(*columns, strict=True))


def values_at(ranges: Sequence[Range], shares: Iterable[float]) -> Values:
    """Return the values at a point of the unit cube."""
    return tuple(it.at(float(share)) for it, share in zip(ranges, shares, strict=True))


def sample(ranges: Sequence[Range], count: int, seed: int = 0) -> list[Values]:
    """Return values that are spread evenly over each range."""
    return [values_at(ranges, it) for it in hypercube(count, len(ranges), seed)]
