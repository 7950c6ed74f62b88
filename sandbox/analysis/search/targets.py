"""``--target FIGURE=VALUE``: what a tune is to achieve on the proving ground."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from sandbox.analysis.proving.catalogue import FIGURES, Figure
from sandbox.errors import InputError
from sim.parameters.paths import unknown_name

NEAR_ENOUGH = 0.2  # In tolerances. It is under the margin, so a bound is then truly kept.
_MARGIN = 0.25
_TOLERANCE = 0.01
_FORM = re.compile(r"\s*([\w\s-]+?)\s*(<=|>=|=|<|>)(.+?)(?:\.\.(.+))?")
_FORMS = "write it as time_to_100=6, 'time_to_100<=6' or time_to_100=5.5..6"


class Target(NamedTuple):
    """A value if ``low`` is ``high``, or else bounds, of which one may be infinite."""

    figure: Figure
    low: float
    high: float

    @property
    def tolerance(self) -> float:
        """1% of the value, and at least the figure's last digit."""
        size = max(abs(it) for it in (self.low, self.high) if math.isfinite(it))
        return max(_TOLERANCE * size, 10.0**-self.figure.decimals)

    def miss(self, value: float) -> float:
        """Return how far a value is from what the search aims at, in tolerances."""
        margin = min(_MARGIN * self.tolerance, 0.5 * (self.high - self.low))
        unit = margin / _MARGIN or self.tolerance
        return (value - min(max(value, self.low + margin), self.high - margin)) / unit

    def is_met(self, value: float) -> bool:
        """Tell whether a value is within the bounds, or within the tolerance of the one value."""
        slack = self.tolerance if self.low == self.high else 0.0
        return self.low - slack <= value <= self.high + slack

    def __str__(self) -> str:
        if self.low == self.high:
            return f"{self.low:g}"
        if math.isinf(self.low):
            return f"at most {self.high:g}"
        return (
            f"at least {self.low:g}" if math.isinf(self.high) else f"{self.low:g} to {self.high:g}"
        )


def targets_from(texts: Sequence[str]) -> list[Target]:
    """Return the targets that some ``--target`` options state."""
    found: dict[str, Target] = {}
    for text in texts:
        target = _target_from(text)
        if target.figure.name in found:
            raise InputError(f"--target {text}: {target.figure.name} has a target already")
        found[target.figure.name] = target
    return list(found.values())


def _target_from(text: str) -> Target:
    match = _FORM.fullmatch(text)
    if not match or (match[4] and match[2] != "="):
        raise InputError(f"--target {text}: {_FORMS}")
    if (name := re.sub(r"[\s-]+", "_", match[1].lower())) not in FIGURES:
        raise InputError(f"--target {text}: {unknown_name(name, FIGURES, 'figure')}")
    figure = FIGURES[name]
    try:
        ends = [float(it.strip().removesuffix(figure.unit)) for it in match.groups()[2:] if it]
    except ValueError:
        ends = [math.nan]
    if not all(abs(it) < 1e9 for it in ends):
        raise InputError(f"--target {text}: it needs a finite number, in {figure.unit}; {_FORMS}")
    sign = match[2][0]
    return Target(
        figure, -math.inf if sign == "<" else min(ends), math.inf if sign == ">" else max(ends)
    )
