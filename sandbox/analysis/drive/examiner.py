"""``Examiner``: takes frames one by one, and keeps what it finds in them."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from sandbox.analysis.doctor.finding import Finding
from sandbox.analysis.drive.bodies import Bodies
from sandbox.analysis.drive.bots import cut_offs
from sandbox.analysis.drive.budget import Budget, budget_of, hard_coasting
from sandbox.analysis.drive.clip import CarClip, Clip, Sign
from sandbox.analysis.drive.collisions import deep_penetration, tunnelling
from sandbox.analysis.drive.energy import energy_gain
from sandbox.analysis.drive.fluids import fluid_traps
from sandbox.analysis.drive.hunting import GearWatch
from sandbox.analysis.drive.restlessness import chatter, creep
from sandbox.analysis.drive.rollover import rollover
from sandbox.analysis.drive.wheel_events import bottoming_out, lock_up, wheel_lift, wheelspin
from sandbox.documents.cast import Cast, PlacedVehicle, row_of
from sandbox.timeline.frame import Frame, Tuning

MOST_FINDINGS = 500
STRIDE = 1.0  # s of new frames in each clip.
LOOK_BACK = 3.0  # s of frames before those.
MOST_BYTES = 32 * 2**20  # Of each list of frames. A large scene has shorter clips.
_GAP = 0.5  # s within which two signs are of one event.
_Detector = Callable[[CarClip], Iterator[Sign]]
_IN_ANY_FRAMES: tuple[_Detector, ...] = (rollover, bottoming_out, wheel_lift, lock_up, wheelspin)
_IN_SIMULATED: tuple[_Detector, ...] = (chatter, creep, hard_coasting)  # A log lacks channels.


class Examiner:
    """One thread feeds it. Any may read ``findings``, which is replaced and never changed."""

    def __init__(self, cast: Cast, rate: float, vehicles: Sequence[PlacedVehicle]) -> None:
        self.cast, self.rate, self.vehicles = cast, rate, vehicles
        self.findings: list[Finding] = []  # In order of step.
        self.slowing: Budget | None = None  # Of the first vehicle's hardest second of it.
        self._rows = max((row_of(cast, it) + 1 for it in vehicles), default=0)
        self._wheels = max((it.wheels.stop for it in vehicles), default=0)
        self._signs: list[Sign] = []
        self._whole: list[Frame] = []  # The last few, for the bodies.
        self._slim: list[Frame] = []  # More of them, for the vehicles.
        self._new_whole = self._new_slim = 0  # How many of those have not been examined.
        self._gears: dict[int, _Detector] = {it.id: GearWatch() for it in vehicles}
        self._others = sorted({it.id for it in cast.vehicles} - {it.id for it in vehicles})
        self._bodies: tuple[Tuning, Bodies] | None = None

    def add(self, frame: Frame, is_edited: bool = False) -> None:
        """Take the next frame. If it ``is_edited``, it does not follow from the last by physics."""
        if self._whole and (is_edited or not _follows(self._whole[-1], frame)):
            self.catch_up()
            self._whole, self._slim = [], []
        self._whole.append(frame := self._without_others(frame))
        self._new_whole += 1
        if self._new_whole >= min(STRIDE * self.rate, _room_for(frame) // 2):
            self._examine_bodies()
        if self.vehicles:
            self._slim.append(slim := self._slimmed(frame))
            self._new_slim += 1
            if self._new_slim >= min(STRIDE * self.rate, _room_for(slim) // 4):
                self._examine_vehicles()

    def catch_up(self) -> None:
        """Examine the frames that have not been."""
        self._examine_bodies()
        self._examine_vehicles()

    def _without_others(self, frame: Frame) -> Frame:
        """Return a frame that ends with the last of its own vehicles."""
        if self._rows == len(frame.vehicles):
            return frame
        vehicles, wheels = frame.vehicles[: self._rows], frame.wheels[: self._wheels]
        return dataclasses.replace(frame, vehicles=vehicles.copy(), wheels=wheels.copy())

    def _slimmed(self, frame: Frame) -> Frame:
        """Return what its vehicles need of a frame, so that seconds of any scene can be kept."""
        if _room_for(frame) > (STRIDE + LOOK_BACK) * self.rate:
            return frame
        ids, contacts = [it.id for it in self.vehicles], frame.contacts
        own = np.isin(contacts["first"], ids) | np.isin(contacts["second"], ids)
        none = frame.actors[:0].copy()
        return dataclasses.replace(frame, actors=none, contacts=contacts[own], extras=frame.loads)

    @np.errstate(all="ignore")
    def _examine_vehicles(self) -> None:
        frames, new, self._new_slim = self._slim, self._new_slim, 0
        if not new or len(frames) < 2:
            return
        clip, is_simulated = Clip(frames, self.cast, self.rate), bool(frames[-1].state_hash)
        cars = [clip.car(it) for it in self.vehicles]
        detectors = [*_IN_ANY_FRAMES, *_IN_SIMULATED * is_simulated]
        self._keep(
            sign
            for car in cars
            for detect in (*detectors, self._gears[car.id])
            for sign in (detect(car) if car.awake.any() else ())
            if span_of(sign.finding).stop > frames[-new].step
        )
        if is_simulated:
            self._weigh_slowing(cars[0])
        kept = min(max(round(LOOK_BACK * self.rate), 16), _room_for(frames[-1]) * 3 // 4)
        self._slim = frames[-kept:]

    @np.errstate(all="ignore")
    def _examine_bodies(self) -> None:
        frames, new, self._new_whole = self._whole, self._new_whole, 0
        if not new or len(frames) < 2:
            return
        self._whole = frames[-max(min(round(STRIDE * self.rate), _room_for(frames[-1]) // 2), 2) :]
        if not frames[-1].state_hash:
            return
        clip = Clip(frames, self.cast, self.rate)
        if not (self._bodies and _is_alike(self._bodies[0], clip.tuning)):
            self._bodies = clip.tuning, Bodies(clip)
        bodies = self._bodies[1]
        self._keep(tunnelling(Clip(frames[-new - 2 :], self.cast, self.rate), bodies, self._others))
        self._keep(fluid_traps(clip))
        self._keep(cut_offs(clip))
        self._keep(deep_penetration(clip, bodies))
        self._keep(energy_gain(clip, bodies, [clip.car(it) for it in self.vehicles]))

    def _weigh_slowing(self, it: CarClip) -> None:
        speeds, span = np.abs(it.car["speed"]), max(round(self.rate), 1)
        hardest = -self.slowing.acceleration if self.slowing else 0.1
        losses = (speeds[:-span] - speeds[span:]) * it.grounded[span:].any(1)
        if losses.max(initial=0.0) > hardest:
            first = int(losses.argmax()) + 1
            if -(budget := budget_of(it, slice(first, first + span))).acceleration > hardest:
                self.slowing = budget

    def _keep(self, signs: Iterable[Sign]) -> None:
        kept, gap = list(self._signs), _GAP * self.rate
        for sign in signs:
            span, subject = span_of(sign.finding), subject_of(sign.finding)
            same = [
                it
                for it in kept
                if subject_of(it.finding) == subject
                and span_of(it.finding).stop + gap > span.start
                and span.stop + gap > span_of(it.finding).start
            ]
            kept = [it for it in kept if it not in same] if same else kept
            spans = [span, *(span_of(it.finding) for it in same)]
            first, stop = min(it.start for it in spans), max(it.stop for it in spans)
            finding, weight = max((*same, sign), key=lambda it: it.weight)
            kept.append(Sign(replace(finding, step=first, last_step=stop - 1), weight))
        kept.sort(key=lambda it: (it.finding.severity != "note", it.finding.step))
        self._show(kept[-MOST_FINDINGS:])

    def _show(self, signs: list[Sign]) -> None:
        self._signs = signs
        findings = sorted((it.finding for it in signs), key=lambda it: span_of(it).start)
        if findings != self.findings:
            self.findings = findings

    def keep_only(self, steps: range) -> None:
        """Forget what ended before some steps, and what went on after them."""
        self._show([it for it in self._signs if span_of(it.finding)[-1] in steps])

    def go_back(self, step: int) -> int:
        """Forget what came after a step. Return the step from which frames are now wanted."""
        cut = [span.start for it in self.findings if (span := span_of(it)).stop > step + 1]
        self.keep_only(range(step + 1))
        self._whole, self._slim, self._new_whole, self._new_slim = [], [], 0, 0
        self._gears = {it.id: GearWatch() for it in self.vehicles}
        if self.slowing and self.slowing.steps[-1] > step:
            self.slowing = None
        return min([step, *cut]) - round(LOOK_BACK * self.rate)


def span_of(finding: Finding) -> range:
    """Return the steps of something that happened."""
    first = finding.step or 0
    return range(first, (finding.last_step or first) + 1)


def subject_of(finding: Finding) -> tuple[str, int]:
    """Return what happened, whatever its cause, and to what."""
    return finding.kind.partition("_by_")[0], finding.owner


def _room_for(frame: Frame) -> int:
    """Return how many frames like one may be kept."""
    return max(int(MOST_BYTES // (2000 + frame.size)), 8)


def _is_alike(one: Tuning, other: Tuning) -> bool:
    return one is other or all(
        getattr(one, it) is getattr(other, it) or getattr(one, it) == getattr(other, it)
        for it in ("settings", "vehicles", "changes", "places")
    )


def _follows(last: Frame, frame: Frame) -> bool:
    is_next = frame.step == last.step + 1 and len(frame.actors) == len(last.actors)
    return is_next and _is_alike(last.tuning, frame.tuning)
