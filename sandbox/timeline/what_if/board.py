"""``WhatIf``: the variants and the other ghosts of a source, kept up to date in the background."""

import time
from collections.abc import Hashable
from itertools import count

from sandbox.timeline.past.errands import Job, Urgency
from sandbox.timeline.past.history import History
from sandbox.timeline.source import Source
from sandbox.timeline.what_if.ghosts import Ghost, HistoryGhost
from sandbox.timeline.what_if.track import Track, whole_track
from sandbox.timeline.what_if.variant import PATIENCE, Original, Variant, original_of

MOST_GHOSTS = 6
MOST_STEPS = 10_800  # Of a stretch that is asked about: three minutes at 60 Hz.
AROUND = 5.0  # s either side of the step on show, if the user has marked no stretch.
_PAGE = 1800  # Steps. With no stretch, tracks cover the page that is on show and the one before.


class WhatIf:
    """The window's thread calls it. All the simulating is done by the source's errands."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.ghosts: list[Ghost] = []
        self.chosen: Variant | None = None  # The one that takes edits.
        self.original: Original | None = None
        self.track: Track | None = None  # The source's own, over the span of the ghosts' tracks.
        self._draft: Variant | None = None
        self._leaving: int | None = None  # An epoch whose future is to stay as a ghost.
        self._asked: dict[Hashable, tuple[Hashable, float]] = {}  # What each errand was for.

    @property
    def variants(self) -> list[Variant]:
        """The ghosts that are variants."""
        return [it for it in self.ghosts if isinstance(it, Variant)]

    @property
    def target(self) -> Variant | None:
        """The variant that an edit would go to. In the past, the first edit begins one."""
        if self.source.editable:
            return None
        if not (self.chosen or self._draft):
            taken = {it.name for it in self.ghosts} | {it.name for it in self.source.branches}
            name = next(it for number in count(1) if (it := f"Variant {number}") not in taken)
            self._draft = Variant(name, self.source)
        return self.chosen or self._draft

    @property
    def steps(self) -> range | None:
        """The stretch that is asked about."""
        stretch = self.source.stretch
        return stretch and stretch[: MOST_STEPS + 1]

    def is_busy(self, ghost: Ghost) -> bool:
        """Tell whether a ghost's track is yet to be made."""
        return any(map(self.source.errands.has, ("original", ghost, (ghost, "detail"))))

    # What the user does

    def begin(self) -> Variant | None:
        """Add a variant with no change yet, and choose it. It needs two steps to be had."""
        source, reach = self.source, round(AROUND * self.source.document.rate)
        if not source.stretch:
            last = source.nearest(source.cursor + reach)
            source.marked = range(source.nearest(last - 2 * reach), last + 1)
        if not source.stretch:
            source.notices.append("Nothing has happened yet that could have gone otherwise")
            return None
        self.chosen, source.held_back = None, True
        if source.editable:
            source.seek(source.cursor)
        variant, self._draft = self.target, None
        assert variant
        self.add(variant)
        self.choose(variant)
        return variant

    def add(self, ghost: Ghost) -> None:
        """Show a ghost. Beyond the most, the oldest goes."""
        if len(self.ghosts) == MOST_GHOSTS:
            self.source.notices.append(f"{self.ghosts[0].name} has made room for {ghost.name}")
            self.remove(self.ghosts[0])
        ghost.number = min(set(range(MOST_GHOSTS)) - {it.number for it in self.ghosts})
        self.ghosts.append(ghost)

    def ghost_of(self, branch: History) -> Ghost | None:
        """Return the ghost that shows a branch, if one does."""
        return next((it for it in self.ghosts if getattr(it, "history", None) is branch), None)

    def show_branch(self, branch: History) -> None:
        """Show a branch as a ghost."""
        if not self.ghost_of(branch):
            self.add(HistoryGhost(branch.name, self.source, branch))

    def remove(self, ghost: Ghost) -> None:
        """Forget a ghost."""
        self.ghosts.remove(ghost)
        for key in ghost, (ghost, "detail"):
            self.source.errands.drop(key)
            self._asked.pop(key, None)
        if ghost is self.chosen:
            self.choose(None)

    def choose(self, variant: Variant | None) -> None:
        """Have edits go to a variant, which keeps the source in the past; or to none."""
        source = self.source
        self.chosen, source.held_back = variant, variant is not None
        if variant and source.editable:
            source.seek(source.cursor)

    def take_over(self, step: int) -> None:
        """Give the user the controls at a step, in the chosen variant if it has that step.

        The future that the source had is kept.
        """
        variant = self.chosen
        if variant and variant.changes and step in variant.steps and self.can_adopt(variant):
            assert variant.history
            self.remove(variant)
            self._go_on(self._taken_over(variant.history.forked(step), step))
        else:
            self._go_on(self._taken_over(self.source.fork(step), step))

    def _taken_over(self, forking: Job[History], step: int) -> Job[None]:
        history = yield from forking
        history.name = f"Drive from {step / self.source.document.rate:.2f} s"
        history.bookmarks = self._bookmarks_until(step)
        yield from self.source.go_on_with(history, driving=True)

    def _bookmarks_until(self, last: int) -> dict[int, str]:
        return {at: name for at, name in self.source.bookmarks.copy().items() if at <= last}

    def can_adopt(self, ghost: Ghost) -> bool:
        """Tell whether a ghost's future could become the source's own."""
        is_current = not (self.source.errands.has("original") or self.source.errands.has(ghost))
        return isinstance(ghost, HistoryGhost) and bool(ghost.history) and is_current

    def adopt(self, ghost: HistoryGhost) -> None:
        """Go on from the end of a variant or a branch."""
        assert ghost.history
        ghost.history.name = ghost.name
        if isinstance(ghost, Variant):
            ghost.history.bookmarks = self._bookmarks_until(ghost.history.steps[-1])
        self.remove(ghost)
        self.go_to(ghost.history)

    def go_to(self, branch: History) -> None:
        """Go on from the end of a branch."""
        if ghost := self.ghost_of(branch):
            self.remove(ghost)
        self._go_on(self.source.go_on_with(branch))

    def _go_on(self, job: Job[None]) -> None:
        self.choose(None)
        self._leaving = self.source.epoch
        self.source.errands.want("going on", Urgency.ON_SHOW, job)

    # In the background

    def keep_up(self) -> None:
        """Set off whatever work the user's last moves call for. Call it for every picture."""
        if self._draft and self._draft.revision and not self.begin():
            self._draft = None
        if self._leaving not in (None, self.source.epoch):
            self._leaving = None
            self.show_branch(self.source.branches[-1])
        if not self.ghosts:
            self.original = self.track = None
            self._asked.clear()
            return
        source, steps = self.source, self.steps
        span = steps or self._pages()
        question = source.epoch, span, source.player and source.player.id
        if self._is_new("original", (question, bool(self.variants and steps))):
            self.original = None
            source.errands.want("original", Urgency.PREVIEW, self._find_original(span, bool(steps)))
        for ghost in self.ghosts:
            if isinstance(ghost, Variant):
                self._keep_up_variant(ghost)
            elif self._is_new(ghost, question):
                start, end = (it / source.document.rate for it in (span[0], span[-1]))
                source.errands.want(ghost, Urgency.DETAIL, ghost.trace(start, end, source.player))

    def _pages(self) -> range:
        page = self.source.cursor // _PAGE
        return range(max(page - 1, 0) * _PAGE, (page + 1) * _PAGE + _PAGE // 4)

    def _is_new(self, key: Hashable, question: Hashable) -> bool:
        if is_new := self._asked.get(key, (None,))[0] != question:
            self._asked[key] = question, time.perf_counter()
        return is_new

    def _find_original(self, steps: range, is_marked: bool) -> Job[None]:
        source, self.track = self.source, None
        if is_marked and self.variants:
            self.original = yield from original_of(source, steps, source.player)
            self.track = self.original.track
        elif is_marked:
            rate = source.document.rate
            self.track = yield from whole_track(
                source.recall, steps, source.cast, rate, source.player
            )

    def _keep_up_variant(self, variant: Variant) -> None:
        errands, original = self.source.errands, self.original
        if not original:
            return
        # While a slider moves, a quick run is let finish, or no ghost would ever be seen.
        if errands.has(variant) and time.perf_counter() - self._asked[variant][1] < PATIENCE:
            return
        question = original.history, variant.revision
        if self._is_new(variant, question):
            errands.drop((variant, "detail"))
            errands.want(
                variant, Urgency.PREVIEW, self._guarded(variant, variant.preview(original))
            )
        is_previewed = not errands.has(variant) and original.player
        if is_previewed and self._is_new((variant, "detail"), question):
            job = self._guarded(variant, variant.detail(original))
            errands.want((variant, "detail"), Urgency.DETAIL, job)

    def _guarded(self, variant: Variant, job: Job[None]) -> Job[None]:
        try:
            yield from job
        except Exception as error:  # A user's kernel may raise anything.
            variant.history = variant.track = None
            variant.problem = f"It failed, with {type(error).__name__}: {error}"
