"""A measured figure beside its goal, as a row of the benchmarks' table."""

import math
import statistics
from dataclasses import dataclass

HEADING = f"{'':<52}{'Median':>9}  {'Range':<20}Goal"


@dataclass
class Figure:
    name: str
    values: list  # One for each round.
    most: float = math.inf
    least: float = -math.inf

    @property
    def is_met(self):
        return self.least <= statistics.median(self.values) <= self.most

    def __str__(self):
        low, high = min(self.values), max(self.values)
        spread = f"{low:.3g} to {high:.3g}" if low != high else ""
        bounds = ("at least", self.least), ("at most", self.most)
        goal = ", ".join(f"{words} {it:g}" for words, it in bounds if math.isfinite(it))
        median = f"{statistics.median(self.values):.{3 if spread else 6}g}"
        return f"{self.name:<52}{median:>9}  {spread:<20}{goal}{'' if self.is_met else '  MISSED'}"
