"""The last seconds of every series, up to the frame on show, for the plots."""

import numpy as np
import numpy.typing as npt

from sandbox.timeline.series import SeriesReader
from sandbox.timeline.source import Source

SECONDS = 10.0
MOST_SAMPLES = 1200


class Traces:
    """A ring of samples. Moving on or seeking reads only the frames that it lacks."""

    def __init__(self, source: Source) -> None:
        self._source, self._reader = source, SeriesReader(source.cast, source.player)
        self.series = self._reader.series
        steps = round(SECONDS * source.document.rate)
        self._stride = -(-steps // MOST_SAMPLES)
        self._size = steps // self._stride + 1
        self._values = np.zeros((self._size, len(self.series)))
        self._held = np.full(self._size, -1)  # The step in each slot.
        self._slots: npt.NDArray[np.int_] = np.zeros(0, int)
        self.times = np.zeros(0)

    def end_at(self, step: int) -> None:
        """Make a step the last of the window. Step 0 is left out, as it has no forces yet."""
        last = step // self._stride
        first = max(last - self._size + 1, -(-self._source.steps[0] // self._stride), 1)
        samples = np.arange(first, last + 1)
        steps, self._slots = samples * self._stride, samples % self._size
        missing = self._held[self._slots] != steps
        for slot, wanted in zip(
            self._slots[missing].tolist(), steps[missing].tolist(), strict=True
        ):
            self._values[slot], self._held[slot] = (
                self._reader.read(self._source.frame(wanted)),
                wanted,
            )
        self.times = steps / self._source.document.rate

    def values(self, series: int) -> npt.NDArray[np.float64]:
        """Return one series at ``times``."""
        return self._values[:, series][self._slots]
