"""What a tune is for: some targets, or the likeness to a trace."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from sandbox.analysis.search.experiments import Manoeuvres
from sandbox.analysis.search.fitting import Fit, Stretches
from sandbox.analysis.search.job import Experiment, Result
from sandbox.analysis.search.targets import NEAR_ENOUGH, Target
from sandbox.analysis.search.trace import Trace
from sandbox.documents.axes import Numbers
from sandbox.timeline.log_parting import TOLERANCES

_OUTLIER = 0.05  # In tolerances. A greater difference counts only by its logarithm.
_EXACT = 0.05  # Of that. A fit that is nearer at every moment has nothing left to find.
_STILL_APART = 0.5  # In tolerances.


class Score(NamedTuple):
    """One line of how a tune has done."""

    name: str
    unit: str
    before: float | None
    after: float | None
    target: str | None = None
    met: bool | None = None


class Goal(Protocol):
    """A search makes the sum of the squares of its misses least."""

    stretches: Stretches | None
    enough: float  # The search is over once no miss is greater.
    experiment: Experiment

    def misses(self, result: Result) -> Numbers | None:
        """Return them, unless the run lacks something."""

    def scores(self, before: Result, after: Result) -> list[Score]:
        """Compare the vehicle as it was with its tune."""

    def doubts(self, fit: Fit, result: Result) -> Iterator[str]:
        """Yield any reason not to trust the best that was found."""


class MeetTargets:
    """Each target counts by its own tolerance."""

    stretches: Stretches | None = None

    def __init__(self, targets: Sequence[Target]) -> None:
        self._targets, self.enough = targets, NEAR_ENOUGH
        self.experiment: Experiment = Manoeuvres(tuple(it.figure for it in targets))

    def misses(self, result: Result) -> Numbers | None:
        numbers = [it for it in result.numbers if it is not None]
        if len(numbers) != len(self._targets):
            return None
        return np.array([it.miss(value) for it, value in zip(self._targets, numbers, strict=True)])

    def scores(self, before: Result, after: Result) -> list[Score]:
        olds = before.numbers or [None] * len(self._targets)
        return [
            Score(
                it.figure.name,
                it.figure.unit,
                old,
                new,
                str(it),
                new is not None and it.is_met(new),
            )
            for it, old, new in zip(self._targets, olds, after.numbers, strict=True)
        ]

    def doubts(self, fit: Fit, result: Result) -> Iterator[str]:
        return iter(())  # Any values that meet the targets will do.


class FitTrace:
    """A shift that comes a step late, or a knock that the scene lacks, must not decide the fit."""

    def __init__(self, trace: Trace) -> None:
        self._trace, self.enough = trace, _EXACT
        self.experiment: Experiment = trace
        self.stretches: Stretches | None = trace.stretches

    def misses(self, result: Result) -> Numbers | None:
        if not result.numbers:
            return None
        return np.asarray(np.arcsinh(np.array(result.numbers, float) / _OUTLIER))

    def scores(self, before: Result, after: Result) -> list[Score]:
        olds = self._trace.errors(before) if before.numbers else {}
        return [
            Score(f"{name.replace(' ', '_')}_error", TOLERANCES[name][1], olds.get(name), error)
            for name, error in self._trace.errors(after).items()
        ]

    def doubts(self, fit: Fit, result: Result) -> Iterator[str]:
        for first, second in fit.confounded:
            yield f"the trace can hardly tell {first.name} from {second.name}; vary only one"
        errors = self._trace.errors(result)
        if apart := [
            name for name, it in errors.items() if it > _STILL_APART * TOLERANCES[name][0]
        ]:
            yield (
                f"it still differs from the trace in {', '.join(apart)}, so these values may only "
                "be making up for something else, such as another parameter, the ground or the step"
            )
