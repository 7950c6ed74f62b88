"""``Tuned``: what a search made of a vehicle, and what its user should be told."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from sandbox.analysis.search.fitting import Fit, Search
from sandbox.analysis.search.goals import Goal, Score
from sandbox.analysis.search.job import Job, Result
from sandbox.analysis.search.ranges import Range, Values, varied
from sandbox.analysis.search.sweep import spelt
from sandbox.documents.axes import Numbers
from sandbox.documents.physx.exportable import is_exportable
from sandbox.documents.vehicle_file import VehicleDocument
from sandbox.errors import InputError

FORMAT, VERSION = "jounce-tune", 1
UNCHANGED: Values = ()  # The values that stand for the vehicle as it is.
_SCORES_SO_FAR = 2


class Tuned(NamedTuple):
    """The best vehicle that was found, even if it misses a target."""

    vehicle: VehicleDocument
    ranges: Sequence[Range]
    values: Values
    scores: list[Score]
    runs: int
    notes: list[str]

    @property
    def is_met(self) -> bool:
        """Whether no target is missed."""
        return all(it.met is not False for it in self.scores)

    def lines(self) -> list[str]:
        """Return it as text."""
        lines = [f"{self.vehicle.name}, after {self.runs:,} run{'s' * (self.runs != 1)}:"]
        for it, value in zip(self.ranges, self.values, strict=True):
            was = "various" if it.start is None else spelt(it.start)
            lines.append(f"  {it.name}: {was} -> {spelt(value)} {it.unit}".rstrip())
        lines.append("Which gives:")
        for name, unit, before, after, target, met in self.scores:
            old, new = ("none" if it is None else f"{it:.4g}" for it in (before, after))
            verdict = f"; the target is {target}: {'met' if met else 'MISSED'}" if target else ""
            lines.append(f"  {name}: {old} -> {new} {unit}{verdict}")
        return lines + [f"Note: {it}." for it in self.notes]

    def as_data(self) -> dict[str, Any]:
        """Return it for JSON."""
        return {
            "format": FORMAT,
            "version": VERSION,
            "vehicle": self.vehicle.name,
            "met": self.is_met,
            "runs": self.runs,
            "parameters": {
                it.name: {"unit": it.unit, "before": it.start, "after": value}
                for it, value in zip(self.ranges, self.values, strict=True)
            },
            "figures": {
                it.name: {key: value for key, value in it._asdict().items() if key != "name"}
                for it in self.scores
            },
            "notes": self.notes,
        }


def require_tunable(vehicle: VehicleDocument, ranges: Sequence[Range], exportable: bool) -> None:
    """Refuse what a search cannot move, or with ``exportable`` what an export would lose."""
    for it in ranges:
        if it.name == "behaviour":
            raise InputError("--vary behaviour: a tune keeps the car's behaviour")
        if not it.span:
            raise InputError(
                f"--vary {it.name}: a tune needs a number and its two ends, as in 300..500; "
                "jounce sweep tries a list"
            )
        lost = [path for path in it.own if exportable and not is_exportable(vehicle, path)]
        if lost:
            raise InputError(f"--exportable: PhysX's JSON does not hold {lost[0]}")


def export_notes(vehicle: VehicleDocument) -> list[str]:
    """Return why PhysX will not give a tune's figures, even if it gets all that was changed."""
    lacking = ["its corrected behaviour"] * (vehicle.behaviour != "physx") + [*vehicle.components]
    advice = "to tune what the game will run, export it and tune the two JSON files"
    return [f"PhysX lacks {', '.join(lacking)}; {advice}"] if lacking else []


def tuned(
    job: Job,
    goal: Goal,
    run: Callable[[Sequence[Values]], list[Result]],
    most_runs: int,
    seed: int,
    on_better: Callable[[str], None] = lambda summary: None,
) -> Tuned | str:
    """Search a job's ranges. If no run can be judged, return why."""
    failures: dict[Values, str] = {}
    least = math.inf

    def misses(batch: Sequence[Values]) -> list[Numbers | None]:
        nonlocal least
        results = run(batch)
        found = [goal.misses(it) for it in results]
        for values, result, miss in zip(batch, results, found, strict=True):
            if miss is None:
                failures[values] = result.remark
            elif (cost := float(miss @ miss)) < least:
                least, scores = cost, goal.scores(result, result)[-_SCORES_SO_FAR:]
                on_better("so far " + ", ".join(f"{it.name} {it.after:.4g}" for it in scores))
        return found

    fit = Search(job.ranges, misses, goal.enough, most_runs, seed, goal.stretches).fit()
    if fit.values is None:
        return next(iter(failures.values()))
    before, after = run([UNCHANGED, fit.values])
    notes = [*_notes(job.ranges, fit.values, fit), *goal.doubts(fit, after)]
    if failures:
        first = next(iter(failures.values()))
        notes.append(f"{len(failures):,} of the runs failed; in the first, {first}")
    vehicle = varied(job.vehicle, job.ranges, fit.values)
    return Tuned(vehicle, job.ranges, fit.values, goal.scores(before, after), fit.runs, notes)


def _notes(ranges: Sequence[Range], values: Values, fit: Fit) -> Iterator[str]:
    for it, value in zip(ranges, values, strict=True):
        if it in fit.idle:
            yield f"{it.name} had no effect"
        elif value in (it.at(0.0), it.at(1.0)):
            yield f"{it.name} is at an end of its range, and a wider one may do better"
    if fit.ran_out:
        yield "the search stopped at its limit of runs, which --runs raises"
