"""An autobox that goes up and down between gears while the driver asks for nothing new."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sandbox.analysis.doctor.finding import Evidence, Finding, Fix
from sandbox.analysis.drive.clip import CarClip, Sign, sentence
from sandbox.analysis.figures.gearing import by_gear
from sandbox.analysis.figures.ride import tidy

SHIFTS = 4  # Each of which undoes the last.
_STEADY = 0.15  # The range within which the throttle must stay.
_PAUSE = 4.0  # s that a gear may last, beyond what the autobox makes it.


class _Shift(NamedTuple):
    step: int
    old: int
    new: int


class GearWatch:
    """Hunting outlasts a clip, so this remembers one vehicle's shifts."""

    def __init__(self) -> None:
        self._shifts: list[_Shift] = []  # The last few.
        self._throttles, self._seen = (1.0, 0.0), -1

    def __call__(self, it: CarClip) -> Iterator[Sign]:
        if it.clip.first > self._seen:
            self._shifts = []
        done, self._seen = max(self._seen - it.clip.first, 0), it.clip.frames[-1].step
        if it.params.drive != "engine":
            return
        gears = it.car["target_gear"].astype(int)
        longest = (it.params.autobox.latency + it.params.gearbox.shift_time + _PAUSE) * it.clip.rate
        for at in (np.flatnonzero(np.diff(gears[done:])) + done + 1).tolist():
            self._follow_pedals(it, slice(done, at + 1))
            shift, done = _Shift(it.clip.first + at, int(gears[at - 1]), int(gears[at])), at
            last = self._shifts[-1] if self._shifts else None
            if not (last and shift.new == last.old > 0 and shift.step - last.step < longest):
                self._shifts, self._throttles = [], (1.0, 0.0)
            self._shifts = [*self._shifts[1 - SHIFTS :], shift]
            if len(self._shifts) == SHIFTS:
                yield self._sign(it)
        self._follow_pedals(it, slice(done, None))

    def _follow_pedals(self, it: CarClip, frames: slice) -> None:
        car, (low, high) = it.car[frames], self._throttles
        low, high = car["throttle"].min(initial=low), car["throttle"].max(initial=high)
        self._throttles = float(low), float(high)
        if high - low > _STEADY or car["brake"].any() or not car["automatic"].all():
            self._shifts = []

    def _sign(self, it: CarClip) -> Sign:
        first, *_, last = self._shifts
        low, high = sorted((last.old, last.new))
        autobox, ratios = it.params.autobox, it.params.gearbox.forward
        up, downs = by_gear(autobox.up, len(ratios))[low - 1], by_gear(autobox.down, len(ratios))
        lands, down = up * ratios[high - 1] / ratios[low - 1], downs[high - 1]
        downs[high - 1] = tidy(0.6 * min(lands, down), 3)
        why = f"under the {down:.0%} at which it shifts down"
        if lands >= down:
            why = f"and it soon falls to the {down:.0%} at which it shifts down"
        every = (last.step - first.step) / (SHIFTS - 1) / it.clip.rate
        finding = Finding(
            kind="gear_hunting",
            severity="warning",
            message=sentence(
                f"{it.name} hunted between gears {low} and {high} at a steady throttle, shifting "
                f"every {every:.1f} s. A shift up leaves the engine at {lands:.0%} of its top "
                f"speed, {why}."
            ),
            evidence=(
                Evidence("time between shifts", every, "s"),
                Evidence("engine speed after a shift up", lands),
                Evidence("engine speed that shifts down", down),
            ),
            owner=it.id,
            parameter="autobox.down",
            step=first.step,
            last_step=last.step,
            fix=Fix("Shift down later", it.id, {"autobox.down": downs}),
        )
        return Sign(finding, 1.0 / every)
