"""``Trial``: one run of a vehicle on a course, in few calls to the engine. It can be recorded."""

import atexit
import contextlib
import math
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from sandbox.analysis.proving.layout import gear_at
from sandbox.analysis.proving.trace import Trace, joined
from sandbox.analysis.vectors import rotated
from sandbox.documents.driver import Driver, line_of
from sandbox.documents.files import replacing
from sandbox.documents.scene_file import Circle, Entrant, Prop, SceneDocument, Strip
from sandbox.documents.seats import with_newcomer
from sandbox.documents.vehicle_file import VehicleDocument
from sandbox.timeline.run import Run, built
from sandbox.timeline.spare_scene import spare_scene
from sim import Edit, ParameterError, Plane, Quat, Shape, Vec3
from sim.maths.rotation import turn_about
from sim.maths.vector import X_AXIS
from sim.vehicle import Commands, Drive, Follow, Restart, vehicle_of
from sim.vehicle.tape import step_with_tape

if TYPE_CHECKING:
    from sandbox.timeline.replay import Replay

MOST_RATE = 2000.0  # Hz. A trace keeps every step, and may last for minutes.
_MOST_STEPS = 1200  # In one call, which bounds the tape.
_ROLLED = 0.5  # The cosine of a tilt from which nothing comes back.
_WILDEST_SPEED = 3000.0  # m/s
_FALLEN = -20.0  # m
_THROWN = 3.0  # m/s off the road. Nothing on a course gives that, but a spring that is unstable.


class Course(NamedTuple):
    """What is on the endless asphalt. A vehicle starts at the origin, and faces +z."""

    props: Sequence[Prop] = ()
    markings: Sequence[Strip | Circle] = ()
    slope: float = 0.0  # Degrees, rising ahead.


class Trial:
    """After a ``mishap`` it takes no more steps, and its trace ends just before.

    Only the latest trial of a thread can go on, as the next one takes over its scene.
    """

    def __init__(self, vehicle: VehicleDocument, name: str, course: Course) -> None:
        ground = Prop(
            name="ground",
            motion="static",
            look="ground",
            angles=(-course.slope, 0.0, 0.0),
            shapes=(Shape(Plane()),),
        )
        scene = SceneDocument(
            name=name[:200],
            actors=(ground, *course.props),
            vehicles=(Entrant(vehicle),),
            markings=tuple(course.markings),
        )
        self.document = with_newcomer(scene, [0], vehicle)
        if (rate := self.document.rate) > MOST_RATE:
            raise ParameterError(
                "game.rate", f"is {rate:g} Hz, and manoeuvres are driven at up to {MOST_RATE:g}"
            )
        self._scene, cast = built(self.document, spare_scene(self.document.settings))
        self.train, self.dt = cast.vehicles, 1.0 / self.document.rate
        self.params, self._id = self.train[0].params, self.train[0].id
        self.mishap = ""
        self._tilt = turn_about(X_AXIS, -math.radians(course.slope))
        self._edits: defaultdict[int, list[Edit]] = defaultdict(list)
        self._pieces: list[Trace] = []
        self._steps = 0
        chassis = [it.params.chassis for it in self.train]
        self._axes = np.array([[it.forward for it in chassis], [it.up for it in chassis]])

    @property
    def time(self) -> float:
        """How long it has run."""
        return self._steps * self.dt

    @property
    def trace(self) -> Trace:
        """All of the run so far."""
        self._pieces = [joined(self._pieces)]
        return self._pieces[0]

    @property
    def commands(self) -> Commands:
        """The controls as they now stand."""
        return vehicle_of(self._scene, self._id).commands

    @property
    def progress(self) -> Any:
        """The channels of the driver."""
        return vehicle_of(self._scene, self._id).read_progress()

    def start(self, speed: float = 0.0) -> None:
        """Set the train on the ground, rolling at a speed in a gear that suits it."""
        for unit in self.train:
            gear, revs = gear_at(unit.params, speed) if unit.id == self._id else (0, 0.0)
            start = replace(
                unit.start,
                position=self._tilt @ Vec3(*unit.start.position),
                rotation=self._tilt * Quat(*unit.start.rotation),
                velocity=self._tilt @ Vec3(0.0, 0.0, speed),
                gear=gear,
                engine_speed=revs,
            )
            self._apply(Restart(unit.id, start))

    def follow(self, driver: Driver) -> None:
        """Leave the controls to the driver model."""
        self._apply(Follow(self._id, line_of(driver)))

    def drive(self, commands: Commands) -> None:
        """Take the controls, and hold them."""
        self._apply(Follow(self._id, None))
        self._apply(Drive(self._id, commands))

    def _apply(self, edit: Edit) -> None:
        self._scene.apply(edit)
        self._edits[self._steps].append(edit)

    def run(self, seconds: float) -> None:
        """Go on for some time, or until a mishap."""
        end = self._steps + max(round(seconds / self.dt), 1)
        while self._steps < end and not self.mishap:
            self._step(min(end - self._steps, _MOST_STEPS))

    def run_until(self, done: Callable[[Trace], Any], most: float, stretch: float = 5.0) -> bool:
        """Go on by stretches, and tell whether it was ``done`` within the ``most`` seconds."""
        end = self.time + most
        while self.time < end and not self.mishap:
            self.run(stretch)
            if len(self.trace.time) and done(self.trace):
                return True
        return False

    def _step(self, count: int) -> None:
        _, watched = step_with_tape(self._scene, self.dt, count, (), [it.id for it in self.train])
        assert watched
        units, wheels = watched.vehicles, watched.wheels[:, : len(self.params.wheels)]
        time = self.dt * np.arange(self._steps + 1, self._steps + 1 + count, dtype=np.float64)
        with np.errstate(all="ignore"):
            ahead, up = (rotated(units["rotation"], it) for it in self._axes)
            kept = self._steps_before_mishap(units, up, wheels["spin"])
        by_wheel = (wheels[it].copy() for it in ("steer", "jounce", "spin"))
        self._pieces.append(Trace(time, units, ahead, up, *by_wheel).rows(slice(kept)))
        self._steps += kept

    def _steps_before_mishap(self, units: Any, up: Any, spins: Any) -> int:
        normal = np.array(self._tilt @ Vec3(0.0, 1.0, 0.0))
        sane = (abs(units["velocity"]) < _WILDEST_SPEED).all((1, 2)) & np.isfinite(spins).all(1)
        tipped = up @ normal < _ROLLED
        mishaps = {
            "the simulation blew up": ~sane | ~np.isfinite(up).all((1, 2)),
            "the simulation threw it into the air": (units["velocity"] @ normal > _THROWN).any(1),
            "it fell through the road": units["position"][:, 0] @ normal < _FALLEN,
            "it rolled over": tipped[:, 0],
            "its trailer rolled over": tipped.any(1),
        }
        firsts = {name: int(steps.argmax()) for name, steps in mishaps.items() if steps.any()}
        self.mishap = min(firsts, key=firsts.__getitem__, default="")
        return firsts.get(self.mishap, len(units))

    def record(self, path: Path) -> None:
        """Simulate it again, with the same bits, into a recording."""
        from sandbox.timeline.recorder import Recorder

        run = Run(self.document)
        with (
            replacing(path) as partial,
            contextlib.closing(Recorder(partial, run, waits=True)) as recorder,
        ):
            for step in range(self._steps):
                for edit in self._edits.get(step, ()):
                    run.scene.apply(edit)
                run.advance()
                recorder.add_frame(run.frame())

    def replay(self) -> "Replay":
        """Return it as a source for the window, from a file that lasts until the program ends."""
        from sandbox.timeline.recording import Recording
        from sandbox.timeline.replay import Replay

        folder = Path(tempfile.mkdtemp(prefix="jounce-"))
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        self.record(path := folder / "proving-ground.mcap")
        return Replay(Recording(path))
