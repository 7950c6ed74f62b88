"""``Runner``: gives the results of batches of runs, from the journal where it has them."""

from collections.abc import Callable, Sequence

from sandbox.analysis.search.job import Result
from sandbox.analysis.search.journal import Journal
from sandbox.analysis.search.ranges import Values
from sandbox.analysis.search.workers import Workers


class Runner:
    """A search asks for the same runs each time, so to resume it is only to start it again."""

    def __init__(self, workers: Workers, journal: Journal) -> None:
        self._workers, self._journal = workers, journal
        self._lost: dict[Values, Result] = {}  # They stay out of the journal, to be tried again.
        self._asked: set[Values] = set()

    def __call__(
        self, batch: Sequence[Values], progress: Callable[[int], None] = lambda runs: None
    ) -> list[Result]:
        """Return the results in the order of the batch. ``progress`` hears of each run once."""
        kept = self._journal.results
        fresh = [it for it in dict.fromkeys(batch) if it not in self._asked]
        self._asked.update(fresh)
        new = [it for it in fresh if it not in kept]
        progress(len(fresh) - len(new))
        for values, result in self._workers.run(new) if new else ():
            if isinstance(result, str):
                self._lost[values] = Result(remark=result)
            else:
                self._journal.add(values, result)
            progress(1)
        return [kept[it] if it in kept else self._lost[it] for it in batch]
