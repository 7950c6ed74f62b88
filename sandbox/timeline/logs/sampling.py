"""Reads a log's columns at even steps, whatever the times of its rows."""

from itertools import pairwise

import numpy as np
from scipy.interpolate import CubicSpline

from sandbox.documents.axes import Numbers
from sandbox.documents.log_csv import VECTORS, Log
from sandbox.errors import InputError
from sandbox.timeline.logs.report import Report

MAX_STEPS = 500_000
_USUAL_RATE = 60.0
_LATEST_START = 1e5  # s; a later time is a date, and not how long a game has run.
_PAUSE = 0.5  # s; a longer wait for a row, if it is unusual, is not bridged.
_LEAP = 4.0, 0.3  # A move of this many times its neighbours', and these metres more, is a respawn.


class Sampler:
    """``steps`` count from the first row with a pose, which is step ``first`` of the recording."""

    def __init__(self, log: Log, rate: float | None, scale: float, report: Report) -> None:
        self.log, self._report = log, report
        posed = np.unique(log.times[~np.isnan(log.columns["px"])])
        self.interval = _usual_interval(posed)
        self.rate = rate or _rate_for(self.interval)
        self.start = float(posed[0])
        if (posed[-1] - self.start) * self.rate >= MAX_STEPS:
            raise InputError(
                f"{log.path}: {posed[-1] - self.start:g} s at {self.rate:g} Hz is over the limit "
                f"of {MAX_STEPS:,} steps. If its times are milliseconds, head them time (ms)"
            )
        self.first = round(self.start * self.rate) if 0.0 <= self.start <= _LATEST_START else 0
        self._at = (log.times - self.start) * self.rate  # Each row's time, in steps.
        missed = abs(self._at - np.round(self._at))[~np.isnan(log.columns["px"])]
        even = missed.max() <= min(max(0.02, 0.00101 * self.rate), 0.15)  # Rounding to 1 ms.
        self._at = np.round(self._at) if even else self._at
        at, positions = self._known(*VECTORS["position"])
        self.steps = np.arange(int(at[-1] + 1e-6) + 1.0)
        self._breaks = self._find_breaks(at, positions / scale)
        self.restarts = sorted({int(np.ceil(it)) for it in self._breaks if it <= self.steps[-1]})
        self._describe(posed, even, rate is None)

    def _known(self, *names: str) -> tuple[Numbers, Numbers]:
        """Return the rows that have all of some columns. Of several at one time, the last holds."""
        values = np.column_stack([self.log.columns[it] for it in names])
        filled = ~np.isnan(values).any(1)
        if not filled.any():
            raise InputError(f"{self.log.path}: no row has all of {', '.join(names)}")
        at, values = self._at[filled], values[filled]
        last = np.diff(at, append=np.inf) > 0
        return at[last], values[last]

    def _find_breaks(self, at: Numbers, positions: Numbers) -> Numbers:
        waits, moves = np.diff(at), np.linalg.norm(np.diff(positions, axis=0), axis=1)
        speeds = np.r_[np.nan, moves / waits, np.nan]
        around = np.fmax(speeds[:-2], speeds[2:]) * waits
        paused = waits > self.rate * max(_PAUSE, 5.0 * self.interval)
        return np.asarray(at[1:][paused | (moves > _LEAP[0] * around + _LEAP[1])])

    def _describe(self, posed: Numbers, even: bool, guessed: bool) -> None:
        notes, waits = self._report.notes, np.diff(posed)
        source = " (--rate gives the game's own)" if guessed else ""
        notes.append(
            f"{len(self.log.times):,} rows over {posed[-1] - posed[0]:g} s, "
            f"as {len(self.steps):,} frames at {self.rate:g} Hz{source}"
        )
        if not even:
            notes.append(
                f"Its time steps are uneven, or do not fit that rate: {1e3 * waits.min():.3g} to "
                f"{1e3 * waits.max():.3g} ms. Every frame is interpolated"
            )
        elif len(posed) < len(self.steps):
            spacing = "" if np.ptp(waits) < 0.5 / self.rate else ", which are unevenly spaced,"
            notes.append(f"The frames between rows{spacing} are interpolated")
        if repeats := int((~np.isnan(self.log.columns["px"])).sum()) - len(posed):
            notes.append(f"{repeats:,} rows have the time of the next, which replaces them")
        if abs(self.first / self.rate - self.start) > 1.0 / self.rate:
            notes.append(f"The recording's time 0 is the log's {self.start:.3f} s")
        if self.restarts:
            times = ", ".join(f"{(self.first + it) / self.rate:.2f}" for it in self.restarts[:8])
            notes.append(
                f"It pauses, or the car is put elsewhere, {len(self.restarts)} times: at {times} s"
            )

    def has(self, *names: str) -> bool:
        """Tell whether the log has all of some columns."""
        return all(name in self.log.columns for name in names)

    def smooth(
        self, names: tuple[str, ...], earlier: float = 0.0, turning: bool = False
    ) -> Numbers:
        """Return a spline through a pose's rows, at each step or some steps ``earlier``."""
        at, values = self._known(*names)
        if turning:  # A quaternion and its negative are one rotation.
            flips = np.where((values[1:] * values[:-1]).sum(1) < 0.0, -1.0, 1.0)
            values = values * np.cumprod(np.r_[1.0, flips])[:, None]
        # Rows that nearly share a time would make a spline ring.
        kept = np.diff(at, append=np.inf) > 0.1 * min(self.interval * self.rate, 1.0)
        found, bounds = np.empty((len(self.steps), len(names))), [-np.inf, *self._breaks, np.inf]
        for low, high in pairwise(bounds):
            rows, steps = (slice(*np.searchsorted(it, (low, high))) for it in (at, self.steps))
            own_at, own = at[rows][kept[rows]], values[rows][kept[rows]]
            if len(own_at) < 2:
                found[steps] = values[rows][-1]
            else:
                wanted = np.minimum(self.steps[steps] - earlier, own_at[-1])
                found[steps] = CubicSpline(own_at, own)(wanted)
        return found

    def linear(self, *names: str) -> Numbers:
        """Return a column for each name, on straight lines between rows but not across a break."""
        at, values = self._known(*names)
        wanted, before = self.steps.copy(), np.searchsorted(at, self._breaks) - 1
        for row, end in zip(before[before >= 0], self._breaks[before >= 0], strict=True):
            wanted[int(at[row]) + 1 : int(np.ceil(end))] = at[row]
        return np.column_stack([np.interp(wanted, at, column) for column in values.T])

    def nearest(self, name: str) -> Numbers:
        """Return a column from the nearest row."""
        at, values = self._known(name)
        return np.asarray(values[np.searchsorted(0.5 * (at[1:] + at[:-1]), self.steps, "right"), 0])

    def command(self, name: str, usual: float) -> Numbers:
        """Return a control in the step that ends at each frame. An empty cell changes nothing."""
        values = self.log.columns[name]
        latest = np.maximum.accumulate(np.where(np.isnan(values), 0, np.arange(len(values))))
        rows = np.minimum(np.searchsorted(self._at, self.steps - 0.5), len(values) - 1)
        return np.asarray(np.nan_to_num(values[latest][rows], nan=usual))


def _usual_interval(times: Numbers) -> float:
    """Average the common intervals, as each may be rounded."""
    waits = np.diff(times)
    middle = np.sort(waits)[len(waits) // 2]
    return float(waits[abs(waits - middle) <= 0.4 * middle].mean())


def _rate_for(interval: float) -> float:
    """Take the rows for steps, or where they are sparse for some whole number of them."""
    rate = max(round(_USUAL_RATE * interval), 1) / interval
    for usual in (_USUAL_RATE, round(rate, -1), round(rate)):
        if abs(usual - rate) < (0.02 if usual == _USUAL_RATE else 0.004) * rate:
            return min(float(usual), 10_000.0)
    return min(rate, 10_000.0)
