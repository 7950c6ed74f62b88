"""Skid marks. They are read from the frames before the one on show, so scrubbing is exact."""

import numpy as np

from sandbox.render.arrays import Floats, lengths
from sandbox.render.corners import fittings_for
from sandbox.render.sketch import Sketch
from sandbox.render.stage import Lens, Stage, kept_with_stage
from sandbox.timeline.frame import Frame, Moment
from sandbox.timeline.source import Source

SECONDS, FADING_SECONDS = 15.0, 3.0
SAMPLE_RATE = 20.0
MOST_WHEELS = 64  # That mark in one sample: those that slide fastest.
LEAST_USE = 0.9  # Of its grip, below which a tire leaves no mark.
FAINT, BLACK = 0.7, 5.0  # m/s of sliding at which a mark begins, and is darkest.
_START, _END, _NORMAL, _HALF_WIDTH, _DARKNESS = slice(3), slice(3, 6), slice(6, 9), 9, 10


class SkidMarks:
    """A ring of a fixed size. Moving on or seeking reads only the samples that it lacks."""

    def __init__(self, stage: Stage, only: int | None) -> None:
        self._stage, self._fittings = stage, fittings_for(stage)
        self._rows = np.flatnonzero(Lens(only).takes(self._fittings.owners))
        self._fixed = np.append(stage.ids[stage.motions == "static"], 0)
        self._stride = max(round(stage.rate / SAMPLE_RATE), 1)
        size = int(SECONDS * stage.rate / self._stride) + 1
        self.pieces = np.zeros((size, min(len(self._rows), MOST_WHEELS), 11), np.float32)
        self._held = np.full(size, -1)  # The step at which each slot ends.
        self._epoch = 0

    def until(self, shown: Frame, source: Source) -> Floats:
        """Return the pieces of mark that show in a frame, from the earlier ones that are ready."""
        if self._epoch != source.epoch:
            self._epoch, self._held[:] = source.epoch, -1
        size, stride, step = len(self._held), self._stride, shown.step
        last = step // stride
        samples = np.arange(max(last - size + 1, -(-source.steps[0] // stride) + 1), last + 1)
        slots, ends = samples % size, samples * stride
        for end in ends[self._held[slots] != ends].tolist():
            slot, before, after = (
                end // stride % size,
                source.ready(end - stride),
                source.ready(end),
            )
            self.pieces[slot], self._held[slot] = 0.0, -1
            if before and after:
                found = self._between(before, after)
                self.pieces[slot, : len(found)], self._held[slot] = found, end
        pieces = self.pieces[slots]
        left = SECONDS - (step - ends) / self._stage.rate
        pieces[..., _DARKNESS] *= np.clip(left / FADING_SECONDS, 0.0, 1.0)[:, None]
        newest = self._between(
            source.ready(last * stride) or shown, shown
        )  # Up to the tire itself.
        return np.concatenate([pieces[pieces[..., _DARKNESS] > 0.0], newest])

    def _between(self, before: Frame, after: Frame) -> Floats:
        seconds, rows = (after.step - before.step) / self._stage.rate, self._rows
        force = np.hypot(*(after.wheels[f"{it}_force"][rows] for it in ("longitudinal", "lateral")))
        rows = rows[force > LEAST_USE * after.wheels["grip"][rows]]
        if not (seconds and len(rows)):
            return np.zeros((0, 11))
        old, new, fit = (
            before.wheels[rows],
            after.wheels[rows],
            self._fittings.at(after.tuning)[rows],
        )
        along, sideways = new["longitudinal_speed"], new["lateral_speed"]
        sliding = np.hypot(new["spin"] * fit["radius"] - along, sideways)
        moved = lengths(new["road_point"] - old["road_point"])[:, 0]
        marks = (sliding > FAINT) & (old["on_ground"] > 0.0) & (new["on_ground"] > 0.0)
        marks &= moved < 2.0 * np.hypot(along, sideways) * seconds + 0.2  # Not put elsewhere.
        marks &= np.isin(new["road_actor"], self._fixed)  # It would hang where the road was.
        darkness = 0.25 + 0.5 * np.minimum((sliding - FAINT) / (BLACK - FAINT), 1.0)
        columns = old["road_point"], new["road_point"], new["road_normal"], fit["half_width"]
        fastest = np.argsort(-sliding[marks], kind="stable")[:MOST_WHEELS]
        return np.asarray(np.column_stack([*columns, darkness])[marks][fastest])


@kept_with_stage
def skid_marks_for(stage: Stage, only: int | None) -> SkidMarks:
    """Return the ring for one vehicle or for all. Only the last is kept."""
    return SkidMarks(stage, only)


def draw_skid_marks(sketch: Sketch, moment: Moment, stage: Stage, lens: Lens) -> None:
    """Lay rubber wherever a tire has lately slid on a static actor."""
    if source := stage.history:
        marks = skid_marks_for(stage, lens.only)
        pieces = marks.until(moment.frame, source)
        ends, normals = (pieces[:, _START], pieces[:, _END]), pieces[:, _NORMAL]
        sketch.stains(*ends, normals, pieces[:, _HALF_WIDTH] * lens.scale, pieces[:, _DARKNESS])
