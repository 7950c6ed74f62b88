"""``Trace``: a logged drive, which any vehicle can drive again and be compared with."""

import contextlib
import functools
import hashlib
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec.structs import replace

from sandbox.analysis.search.job import Result
from sandbox.documents.axes import Numbers, mirrored
from sandbox.documents.cast import Cast, cast_of
from sandbox.documents.scene_file import SceneDocument
from sandbox.documents.vehicle_file import VehicleDocument
from sandbox.timeline.frame import Frame, Readings
from sandbox.timeline.log_parting import TOLERANCES
from sandbox.timeline.resume import PASSING, commands_in, edits_to_resume, frames_before
from sandbox.timeline.run import add_vehicles_and_joints
from sandbox.timeline.spare_scene import spare_scene
from sim import Edit, Scene, SetPose, SetVelocity, Snapshot
from sim.parameters.validation import plain
from sim.vehicle import Commands, Drive, Follow, Restart, Tune
from sim.vehicle.tape import step_with_tape

USUAL_STRETCH = 2.0  # s
MOST_STEPS = 100_000
_MOMENTS = 300  # At most this many are compared.
_COMPARED = [it for it in TOLERANCES if it != "gear"]  # The engine's speed shows a wrong gear.


class Logged(NamedTuple):
    """What a file holds, whatever its kind."""

    document: SceneDocument
    frame_at: Callable[[int], Frame]
    steps: range
    edits: Sequence[tuple[int, Edit]] = ()
    channels: Collection[str] = tuple(TOLERANCES)
    notes: tuple[str, ...] = ()


class Trace:
    """It is driven in stretches, each from the logged state and with the logged commands.

    One long drive would drift from the log for any small error, and so say little about its cause.
    """

    def __init__(
        self, logged: Logged, steps: range, stretch: float, vehicle: VehicleDocument
    ) -> None:
        """``vehicle`` has the layout of those that will be compared."""
        steps = _after_first_shift(logged, steps)
        document, own = logged.document, logged.document.vehicles[0].document
        self.document, self._steps, cast = document, steps, cast_of(document)
        self._player, self._wheel_count = cast.vehicles[0].id, len(own.wheels)
        self._is_mirrored = _apart(mirrored(vehicle), own) < 0.5 * _apart(vehicle, own)
        self.channels = [it for it in _COMPARED if it in logged.channels]
        length = max(round(stretch * document.rate), 2)
        self._cues = list(self._cues_of(logged, cast, length))
        jumps = [at - steps[1] for at, it in logged.edits if self._is_respawn(it)]
        rows = np.union1d(np.setdiff1d(range(len(steps) - 1), jumps), [0])  # Never none.
        places = np.linspace(len(rows) - 1, 0, min(_MOMENTS, len(rows)))
        self._rows = rows[places.round().astype(int)[::-1]]
        self.stretches = self._rows // length  # That of each moment compared.
        frames = [logged.frame_at(steps[row + 1]) for row in self._rows]
        self._logged = self._columns(
            np.concatenate([it.vehicles[:1] for it in frames]),
            np.stack([it.wheels[: self._wheel_count] for it in frames]),
        )

    def _cues_of(self, logged: Logged, cast: Cast, stretch: int) -> Iterator[tuple[int, Edit]]:
        """Yield each edit, with how many steps are taken before it."""
        steps, rate, first = self._steps, logged.document.rate, self._steps[0]
        edits: dict[int, list[Edit]] = {}
        for step, edit in logged.edits:
            is_over = step < first and isinstance(edit, PASSING)
            if step < steps[-1] and self._is_kept(edit) and not is_over:
                edits.setdefault(max(step, first - 1), []).append(edit)
        yield from ((0, it) for it in edits.get(first - 1, ()))
        held: dict[int, Commands] = {}
        resting: set[SetPose | SetVelocity] = set()
        for step in steps[:-1]:
            if (step - first) % stretch == 0:
                earlier = frames_before(logged.frame_at, logged.steps, step, rate)
                fresh = edits_to_resume(cast, logged.frame_at(step), earlier, 1.0 / rate)
                placings = {it for it in fresh if isinstance(it, SetPose | SetVelocity)}
                unmoved = {it.actor for it in placings} - {it.actor for it in placings - resting}
                resting = placings
                for edit in filter(self._is_kept, fresh):  # Placing an actor would wake it.
                    if not (isinstance(edit, SetPose | SetVelocity) and edit.actor in unmoved):
                        yield step - first, edit
                held = {}
            if step in edits:
                yield from ((step - first, it) for it in edits[step])
                held = {}
            for placed, car in zip(cast.vehicles, logged.frame_at(step + 1).vehicles, strict=False):
                if (commands := commands_in(car)) != held.get(placed.id):
                    held[placed.id] = commands
                    yield step - first, Drive(placed.id, commands)

    def _is_respawn(self, edit: Edit) -> bool:
        """Tell whether its step's frame is no use, as that may be from before a jump or after."""
        return isinstance(edit, Restart) and edit.vehicle == self._player

    def _is_kept(self, edit: Edit) -> bool:
        """Take the commands from the frames, so that a driver model cannot hide a difference."""
        retunes = isinstance(edit, Tune) and edit.vehicle == self._player
        return not retunes and not isinstance(edit, Drive | Follow)

    def _columns(self, cars: Readings, wheels: Readings) -> list[Numbers]:
        """Return each channel, with a row for each moment."""
        found = (wheels[it[6:]] if it.startswith("wheel ") else cars[it] for it in self.channels)
        return [np.array(it).reshape(len(cars), -1) for it in found]

    def _driven(self, vehicle: VehicleDocument) -> list[Numbers]:
        first, *others = self.document.vehicles
        vehicle = mirrored(vehicle) if self._is_mirrored else vehicle
        if len(vehicle.trailers) != len(first.document.trailers):
            vehicle = replace(vehicle, trailer=first.document.trailer)
        document = replace(self.document, vehicles=(replace(first, vehicle=vehicle), *others))
        scene = spare_scene(document.settings)
        scene.restore(_actors_of(self))
        add_vehicles_and_joints(scene, cast_of(document))
        parts, inputs = [], list[tuple[int, Drive]]()

        def play(until: int) -> None:
            if (count := until - scene.steps) or inputs:
                watched = [self._player] if count else []
                parts.append(step_with_tape(scene, 1.0 / document.rate, count, inputs, watched)[1])
                inputs.clear()

        for step, edit in self._cues:
            if isinstance(edit, Drive):
                inputs.append((step, edit))
                continue
            play(step)
            with contextlib.suppress(LookupError):  # It was removed just after the frame.
                scene.apply(edit)
        play(len(self._steps) - 1)
        cars, wheels = (
            np.concatenate([it.view(float) for it in table])[self._rows].view(table[0].dtype)
            for table in zip(*filter(None, parts), strict=True)
        )
        return self._columns(cars[:, 0], wheels)

    def __call__(self, vehicle: VehicleDocument) -> Result:
        """Return the difference at each moment in each channel, in the channel's tolerances."""
        gaps = []
        for name, ours, theirs in zip(
            self.channels, self._driven(vehicle), self._logged, strict=True
        ):
            if name == "rotation":  # Twice the change of a quaternion is the angle.
                ours = 2.0 * ours * np.copysign(1.0, np.vecdot(ours, theirs))[:, None]
                theirs = 2.0 * theirs
            gaps.append((ours - theirs) / TOLERANCES[name][0])
        return Result(tuple(np.hstack(gaps).ravel().round(5).tolist()))

    def errors(self, result: Result) -> dict[str, float]:
        """Return the root mean square difference of each channel, in its own unit."""
        table = np.reshape(np.array(result.numbers, float), (len(self._rows), -1))
        parts = np.split(table, np.cumsum([it.shape[1] for it in self._logged])[:-1], axis=1)
        found = {}
        for name, part in zip(self.channels, parts, strict=True):
            squares = part**2 if name.startswith("wheel ") else (part**2).sum(axis=1)
            found[name] = float(np.sqrt(squares.mean())) * TOLERANCES[name][0]
        return found

    def fingerprint(self) -> bytes:
        """Return a digest of the scene, the commands and what they led to."""
        parts = self.document, self._cues, self.channels, self._is_mirrored
        digest = hashlib.sha256(msgspec.json.encode(plain(parts)))
        for it in self._logged:
            digest.update(it.tobytes())
        return digest.digest()


@functools.lru_cache(1)  # Outside the trace, which is sent from process to process.
def _actors_of(trace: Trace) -> Snapshot:
    """Return its scene before any vehicle is in it. That is the same for each run, and costly."""
    scene = Scene(trace.document.settings)
    for actor in cast_of(trace.document).actors:
        scene.add(actor.spec)
    return scene.snapshot()


def _after_first_shift(logged: Logged, steps: range) -> range:
    """Leave out a shift that was under way when the log began, as nothing tells for how long."""
    for step in range(logged.steps[0], steps[-1]):
        car = logged.frame_at(step).vehicles[0]
        if car["gear"] == car["target_gear"]:
            return range(max(step, steps[0]), steps.stop)
    return steps


def _apart(first: VehicleDocument, second: VehicleDocument) -> float:
    """Return how far the wheels of two vehicles are from each other's places."""
    a, b = ([it.suspension.attachment for it in car.wheels] for car in (first, second))
    return float(np.linalg.norm(np.subtract(a, b)))
