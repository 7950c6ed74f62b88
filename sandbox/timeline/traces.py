"""A window of time on every series, which all the plots share."""

import numpy as np
import numpy.typing as npt

from sandbox.documents.cast import PlacedVehicle
from sandbox.timeline.frame import Frame
from sandbox.timeline.series import SeriesReader
from sandbox.timeline.source import Source

SECONDS = 10.0
MOST_SAMPLES = 1200
MOST_JOINTS = 32
_SLOTS = MOST_SAMPLES + 1


class Traces:
    """A ring of samples. Moving on or seeking reads only the frames that it lacks."""

    def __init__(self, source: Source) -> None:
        self.seconds = SECONDS  # The window's width.
        self.start = 0.0  # The time at its left edge.
        self.steps: npt.NDArray[np.int_] = np.zeros(0, int)
        self.times = np.zeros(0)
        self._source, self._end, self._slots = source, 0, self.steps
        self._epoch = source.epoch
        self._follow(None)

    def _follow(self, player: PlacedVehicle | None) -> None:
        self._player = player.id if player else 0
        self._reader = SeriesReader(self._source.cast, [player] if player else [], MOST_JOINTS)
        self.series = self._reader.series  # A new list, by which the plots know of the change.
        self._columns: dict[tuple[str, bool], list[int]] = {}
        for column, it in enumerate(self.series):
            if not it.owner or it.of_wheel:
                self._columns.setdefault((it.name, it.of_wheel), []).append(column)
        self._values = np.zeros((len(self.series), _SLOTS))  # A plot reads along a row.
        self._held = np.full(_SLOTS, -1)  # The step in each slot.

    def show(self, step: int, player: PlacedVehicle | None) -> None:
        """End the window at a step. While paused, it moves only as far as it must to hold that."""
        if (player.id if player else 0) != self._player:
            self._follow(player)
        if self._epoch != self._source.epoch:
            self._epoch, self._held[:] = self._source.epoch, -1
        source, rate = self._source, self._source.document.rate
        width, known = max(round(self.seconds * rate), 1), source.steps
        if source.paused:
            step = min(max(self._end, step, width), step + width, known[-1])
        self._end, self.start = step, max(step - width, 0) / rate

        stride = -(-width // MOST_SAMPLES)
        first = max(step - width, known[0], 1)  # Step 0 has no forces yet.
        samples = np.arange(-(-first // stride), step // stride + 1)
        self.steps, self._slots = samples * stride, samples % _SLOTS
        missing = self._held[self._slots] != self.steps
        for slot, wanted in zip(
            self._slots[missing].tolist(), self.steps[missing].tolist(), strict=True
        ):
            frame = source.ready(wanted)  # One that is being simulated again leaves a gap for now.
            self._values[:, slot] = self.read(frame) if frame else np.nan
            self._held[slot] = wanted if frame else -1
        self.times = self.steps / rate

    def read(self, frame: Frame) -> npt.NDArray[np.float64]:
        """Return every series in one frame."""
        return self._reader.read(frame)

    def values(self, series: int | list[int]) -> npt.NDArray[np.float64]:
        """Return one series at ``times``, or a row for each of several."""
        return np.asarray(self._values[series].take(self._slots, -1))

    def of_vehicle(self, channel: str) -> npt.NDArray[np.float64]:
        """Return a channel of the user's vehicle at ``times``."""
        return self.values(self._columns[channel, False][0])

    def of_owner(self, owner: str, channel: str) -> npt.NDArray[np.float64]:
        """Return any other series at ``times``."""
        return self.values([it[:2] for it in self.series].index((owner, channel)))

    def of_wheels(self, channel: str) -> npt.NDArray[np.float64]:
        """Return a channel of its wheels, with a row for each."""
        return self.values(self._columns[channel, True])
