"""Tells physics from numerical artefact, by simulating a moment again in other ways."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Literal, NamedTuple

from msgspec.structs import replace

from sandbox.analysis.doctor.finding import Finding, Fix
from sandbox.analysis.doctor.fixes import taking_iterations, taking_substeps
from sandbox.analysis.drive.examiner import Examiner, span_of, subject_of
from sandbox.analysis.drive.fluids import FLUID_KINDS
from sandbox.analysis.drive.watch import edited_steps
from sandbox.documents.cast import train_of
from sandbox.documents.changes import Roster
from sandbox.timeline.amendment import SCENE, Amendment
from sandbox.timeline.failure import blow_up_in
from sandbox.timeline.frame import Tuning
from sandbox.timeline.past.errands import Job
from sandbox.timeline.source import Source
from sandbox.timeline.what_if.alterations import altered
from sandbox.timeline.what_if.changes import step_rate, timing_for
from sim.parameters.validation import plain
from sim.vehicle.parameters.sequence import MAX_SUBSTEPS

FINER = 4
LEAD, TAIL, LONGEST = 1.0, 1.0, 4.0  # s before an event, after it, and of it.
_UNREAL = {"chatter", "creep", "tunnelling", "deep_penetration", "energy_gain"}
_MOST_FINER, _MOST_ITERATIONS = 16, 64


class Verdict(NamedTuple):
    """``model`` is for what no real thing does, and no finer step or other solver mends."""

    nature: Literal["physics", "numerical", "model", "unknown"]
    message: str
    remedy: Fix | None = None

    def added_to(self, finding: Finding) -> Finding:
        """Return a finding that also says this, and has the remedy as its fix."""
        message = f"{finding.message} {self.message}"
        return replace(finding, message=message, fix=self.remedy or finding.fix)


class Retrial:
    """The moment of a finding, to be run with any fix."""

    def __init__(self, source: Source, finding: Finding) -> None:
        self.source, self.finding, self.rate = source, finding, source.document.rate
        span = span_of(finding)
        if finding.kind != "gear_hunting":  # That takes all of its time to show.
            span = span[: max(round(LONGEST * self.rate), 1)]
        self.steps = range(
            source.nearest(span[0] - max(round(LEAD * self.rate), 2)),
            source.nearest(span[-1] + round(TAIL * self.rate)) + 1,
        )

    def happens(self, fix: Fix | None = None) -> Job[bool]:
        """Tell whether it still happens, or the run blows up."""
        source, steps, cast = self.source, self.steps, self.source.cast
        start = yield from source.fork(steps[0], aside=True)
        entries = list(source.entries(steps[0], steps[-1]))
        values = {path: (None, value) for path, value in fix.values.items()} if fix else {}
        changed = yield from altered(start, cast, [Amendment(fix.owner if fix else SCENE, values)])
        again = (it for entry in entries for it in (entry, *changed.after(entry)))
        changed.history.foresee(again, steps[-1])
        vehicle = Roster(cast).vehicle(self.finding.owner)
        examiner = Examiner(cast, self.rate, train_of(cast, vehicle) if vehicle else [])
        edited = edited_steps((it.step, it.edit) for it in entries)
        for step in steps:
            frame = yield from changed.history.recall(step)
            if blow_up_in(frame, cast):
                return True
            examiner.add(frame, step in edited)
            if any(map(self._is_it, examiner.findings)):
                return True
        examiner.catch_up()
        return any(map(self._is_it, examiner.findings))

    def _is_it(self, other: Finding) -> bool:
        return subject_of(other) == subject_of(self.finding)


def verdict_on(source: Source, finding: Finding) -> Job[Verdict]:
    """Run the moment at a quarter of the step and with the other solver, and look for a remedy."""
    if finding.kind in FLUID_KINDS:
        return Verdict("model", "That comes of the fluid's parameters, not of the solver.")
    retrial = Retrial(source, finding)
    if not (yield from retrial.happens()):
        return Verdict(
            "unknown", "Simulated again as it was, it does not recur, so it is untested."
        )
    tuning = (yield from source.recall(span_of(finding)[0])).tuning
    other = "pgs" if tuning.settings.solver.type == "tgs" else "tgs"
    switch, name = Fix(f"Use {other.upper()}", SCENE, {"solver.type": other}), other.upper()
    when_finer = yield from retrial.happens(_finer(tuning, retrial.rate, FINER))
    when_switched = yield from retrial.happens(switch)
    seen = {
        (True, True): f"It also happens at a quarter of the step and with {name}",
        (False, True): f"It vanishes at a quarter of the step, though not with {name}",
        (True, False): f"It vanishes with {name}, though not at a quarter of the step",
        (False, False): f"It vanishes at a quarter of the step and with {name}",
    }[when_finer, when_switched]
    stays = when_finer and when_switched
    if stays and finding.kind not in _UNREAL:
        return Verdict("physics", f"{seen}, so it is physics.")
    remedy = yield from _least_remedy(retrial, tuning, None if when_switched else switch)
    if remedy:
        least = f"The least remedy: {remedy.label[0].lower()}{remedy.label[1:]}."
        why = "but finer settings end it" if stays else "so it is numerical"
        why += ", so it is numerical" * stays
        return Verdict("numerical", f"{seen}, {why}. {least}", remedy)
    if not stays:  # It comes back at finer steps still.
        return Verdict("unknown", f"{seen}, but not for good, so it is a close call.")
    message = f"{seen}, so it comes of the model or the set-up, not of the step."
    if finding.fix and not (yield from retrial.happens(finding.fix)):
        label = finding.fix.label
        return Verdict(
            "model", f"{message} What ends it: {label[0].lower()}{label[1:]}.", finding.fix
        )
    return Verdict("model", message)


def _finer(tuning: Tuning, rate: float, factor: int) -> Fix:
    wanted = step_rate(tuning.settings.timing, rate) * factor
    timing = plain(timing_for(rate, min(wanted / rate, 1000.0)))
    return Fix(f"Step at {wanted:g} Hz", SCENE, {"timing": timing})


def _least_remedy(retrial: Retrial, tuning: Tuning, switch: Fix | None) -> Job[Fix | None]:
    """Try what costs nothing first, then one vehicle's substeps, the solver's, and the step."""
    finding = retrial.finding
    if (
        finding.kind == "tunnelling"
        and finding.fix
        and not (yield from retrial.happens(finding.fix))
    ):
        return finding.fix
    if switch:
        return switch
    for fix_at, now, most in _ladders(retrial, tuning):
        if now >= most or (yield from retrial.happens(fix_at(most))):
            continue
        while most - now > 1:  # It happens at ``now``, and does not at ``most``.
            middle = min(2 * now, (now + most) // 2)
            happens = yield from retrial.happens(fix_at(middle))
            now, most = (middle, most) if happens else (now, middle)
        return fix_at(most)
    return None


def _ladders(retrial: Retrial, tuning: Tuning) -> Iterator[tuple[Callable[[int], Fix], int, int]]:
    """Yield a fix for any count, the count that is in force, and the most that is worth trying."""
    if vehicle := Roster(retrial.source.cast).vehicle(retrial.finding.owner):
        params = tuning.params_of(vehicle)
        yield partial(taking_substeps, vehicle.id, params), params.substeps, MAX_SUBSTEPS
    yield taking_iterations, tuning.settings.solver.position_iterations, _MOST_ITERATIONS
    yield lambda factor: _finer(tuning, retrial.rate, factor), 1, _MOST_FINER
