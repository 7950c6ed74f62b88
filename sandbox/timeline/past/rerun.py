"""A second scene, in which any past is simulated again while the first goes on."""

import contextlib
import threading
from collections.abc import Iterator, Sequence
from functools import cached_property

from sandbox.timeline.past.edit_log import EditLog
from sandbox.timeline.past.stores import Mark
from sandbox.timeline.run import Run
from sim.vehicle import Drive
from sim.vehicle.tape import Watched


class Rerun:
    """It stays where it stopped, so going on from there costs no restoring.

    All of a source's histories share one, as a new scene has to cook its meshes again.
    """

    def __init__(self, original: Run) -> None:
        self._original, self._lock = original, threading.RLock()
        self._log: EditLog | None = None  # The one that it is following.
        self.edits = 0  # How many of that log's it has made.

    @cached_property
    def run(self) -> Run:
        """The second run. Use it only within ``following``."""
        return self._original.twin()

    @contextlib.contextmanager
    def following(self, log: EditLog, mark: Mark, goal: int) -> Iterator[int]:
        """Hold it, at a mark or nearer to the goal, and yield the step at which it is."""
        with self._lock:
            if not (log is self._log and mark.step <= self.run.scene.steps <= goal):
                self._log = None
                self.run.restore(mark.checkpoint)
                self.edits = mark.edits
            self.run.tree_level = self._original.tree_level
            self._log = None  # Unless the block ends well, nobody knows where it is.
            yield self.run.scene.steps
            self._log = log

    def play(self, log: EditLog, until: int, watched: Sequence[int] = ()) -> list[Watched]:
        """Go on to the frame of a step, and return some vehicles' channels on the way."""
        run, parts = self.run, []
        inputs: list[tuple[int, Drive]] = []
        for step, _, edit in log.since(self.edits, until):
            self.edits += 1
            if type(edit) is Drive:
                inputs.append((step, edit))
                continue
            parts.append(run.play(step, inputs, watched))
            inputs = []
            try:
                run.scene.apply(edit)
            except (ValueError, LookupError) as error:  # A what-if may have made it impossible.
                log.refused[self.edits - 1] = error
        parts.append(run.play(until, inputs, watched))
        return [it for it in parts if it]
