"""``Diagnosis``: a source's events, force budget and verdicts, all found in the background."""

import math
import time
from collections.abc import Hashable
from typing import TYPE_CHECKING

from sandbox.analysis.doctor.finding import Finding
from sandbox.documents.cast import PlacedVehicle
from sandbox.timeline.past.errands import Job, Urgency
from sandbox.timeline.source import Source

if TYPE_CHECKING:  # The window starts without these.
    from sandbox.analysis.drive.artefacts import Verdict
    from sandbox.analysis.drive.budget import Budget
    from sandbox.analysis.drive.watch import Watch

BUDGET_SECONDS = 0.5
_BATCH = 10  # Steps.
_SHIFT = 0.01  # s of work, after which an errand begins no further batch.
_LULL = 0.25  # s between errands, once it has caught up.
# The share of a core that it may take, as the run and the picture come first.
_SHARE, _SHARE_IF_WANTED = 0.05, 0.3


class Diagnosis:
    """The window's thread calls it. The source's errands do the work."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.chosen: Finding | None = None  # As it was when the user picked it.
        self._is_unfinished = False  # Whether an errand has begun, and has not come to its end.
        self._watch: Watch | None = None
        self._last = time.perf_counter(), 0.05  # When an errand ended, and the CPU time it took.
        self._budget: tuple[Hashable, Budget | None] = None, None
        self._verdicts: dict[Hashable, Verdict] = {}

    @property
    def findings(self) -> list[Finding]:
        """What has been found so far, in order of step."""
        return self._watch.findings if self._watch else []

    @property
    def backlog(self) -> int:
        """How many frames are yet to be examined."""
        return self._watch.backlog if self._watch else len(self.source.steps)

    @property
    def omission(self) -> str:
        """A sentence on what is not examined, if anything is not."""
        if not self.source.errands.has(self) and self._is_unfinished:
            return "The examination failed, and has stopped."
        return self._watch.omission if self._watch else ""

    def keep_up(self, is_on_show: bool = False) -> None:
        """Set off the next errand. With no thread for it, do so only if it ``is_on_show``."""
        errands, (ended, worked) = self.source.errands, self._last
        share = _SHARE_IF_WANTED if is_on_show or self.source.paused else _SHARE
        rest = max(worked / share - worked, _LULL * (self.backlog < 2 * _BATCH))
        is_due = time.perf_counter() >= ended + rest if errands.started else is_on_show
        if is_due and not (self._is_unfinished or errands.has(self)):
            errands.want(
                self, Urgency.IDLE, self._examined(_SHIFT if errands.started else math.inf)
            )

    def _examined(self, seconds: float) -> Job[None]:
        from sandbox.analysis.drive.watch import Watch

        source, began, self._is_unfinished = self.source, time.thread_time(), True
        watch, player = self._watch, source.player
        if not watch or (player and all(it.id != player.id for it in watch.examiner.vehicles)):
            watch = self._watch = Watch(source)
        while watch.backlog > 0 and time.thread_time() - began < seconds:
            yield from watch.go_on(_BATCH)
        if not watch.backlog and (source.paused or not source.editable):
            watch.examiner.catch_up()
        # Other errands may have had the thread meanwhile.
        self._last = time.perf_counter(), min(time.thread_time() - began, 0.5)
        self._is_unfinished = False

    def show(self, finding: Finding) -> None:
        """Choose a finding, and go to where it began."""
        self.chosen = finding
        self.source.seek(finding.step or 0)

    def is_chosen(self, finding: Finding) -> bool:
        """Tell whether a finding is the chosen one, which may have gone on since."""
        return self.chosen is not None and self._key(self.chosen) == self._key(finding)

    def budget(self, vehicle: PlacedVehicle) -> "Budget | None":
        """Return that of the marked stretch, or else of the moments before the step on show."""
        source, step = self.source, self.source.cursor
        first = source.nearest(step - max(round(BUDGET_SECONDS * source.document.rate), 1))
        steps = source.stretch or range(first, step + 1)
        question = source.epoch, vehicle.id, steps

        def found() -> Job[None]:
            from sandbox.analysis.drive.watch import budget_over

            self._budget = question, self._budget[1]  # One that fails is not asked for again.
            self._budget = question, (yield from budget_over(source, vehicle, steps))

        if question != self._budget[0] and not source.errands.has("budget"):
            source.errands.want("budget", Urgency.DETAIL, found())
        return self._budget[1]

    def test(self, finding: Finding) -> None:
        """Have a finding put to the artefact test."""
        key = self._key(finding)

        def judged() -> Job[None]:
            from sandbox.analysis.drive.artefacts import verdict_on

            self._verdicts[key] = yield from verdict_on(self.source, finding)

        self.source.errands.want(key, Urgency.DETAIL, judged())

    def is_testing(self, finding: Finding) -> bool:
        """Tell whether its verdict is on the way."""
        return self.source.errands.has(self._key(finding))

    def verdict(self, finding: Finding) -> "Verdict | None":
        """Return the outcome of its test, if there has been one."""
        return self._verdicts.get(self._key(finding))

    def _key(self, finding: Finding) -> Hashable:
        return self.source.epoch, finding.kind, finding.owner, finding.step
