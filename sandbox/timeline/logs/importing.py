"""``ImportedLog``: a log as a scene with frames and edits, which it can write as a recording."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from sandbox.documents.axes import Axes, axis_along
from sandbox.documents.cast import cast_of, ride_height
from sandbox.documents.files import blaming, replacing
from sandbox.documents.game_notices import on_thrust
from sandbox.documents.log_csv import Log
from sandbox.documents.physx.importing import length_scale_of
from sandbox.documents.scene_file import Entrant, Prop, SceneDocument
from sandbox.documents.script import Cue
from sandbox.documents.vehicle_file import VehicleDocument
from sandbox.timeline.frame import ROW_TYPES, Frame, Tuning
from sandbox.timeline.logs.controls import fill_drivetrain, fill_steering, logged_commands
from sandbox.timeline.logs.ground import laid_under
from sandbox.timeline.logs.motion import motion_of
from sandbox.timeline.logs.report import Report
from sandbox.timeline.logs.sampling import Sampler
from sandbox.timeline.logs.wheels import fill_wheel, logged_wheels, lowest_points
from sandbox.timeline.recorder import RecordingWriter
from sandbox.timeline.resume import commands_in, edits_to_resume
from sim import Edit, Plane, Scene, Shape, TriangleMesh
from sim.parameters.declare import ORIGIN, Vector
from sim.parameters.validation import validated
from sim.vehicle import Drive

_UNSET = 59.999  # Hz; a rate that nobody gave, by which one from ``adjusted`` is told.
_BLOCK = 1024  # Frames that are laid out at a time.


class Conventions(NamedTuple):
    """How a game writes its log."""

    axes: Axes = Axes()
    rate: float | None = None  # Hz; that of its physics. If None, the rows suggest it.
    neutral_gear: int = 0  # The number by which it calls neutral.
    steer_sign: float = 1.0  # -1 if positive steer turns right.
    centre_of_mass: Vector = ORIGIN  # In the frame whose pose is logged.


def conventions_of(vehicle: VehicleDocument) -> Conventions:
    """Return the usual ones. PhysX's files also say how their game measures and counts."""
    forward, up = axis_along(vehicle.chassis.forward), axis_along(vehicle.chassis.up)
    neutral = len(vehicle.gearbox.reverse) if vehicle.drive == "engine" else 1
    axes = Axes(forward, up, scale=length_scale_of(vehicle))
    return Conventions(axes, neutral_gear=neutral if vehicle.physx else 0)


class ImportedLog:
    """``adjusted`` may change the scene's settings, its ground's material, and the car's tuning."""

    def __init__(
        self,
        log: Log,
        vehicle: VehicleDocument,
        conventions: Conventions,
        level: TriangleMesh | None = None,
        script: Sequence[Cue] = (),
        adjusted: Callable[[SceneDocument], SceneDocument] = lambda scene: scene,
    ) -> None:
        axes, rate, neutral, steer_sign, centre = conventions
        self.report = report = Report(ignored=list(log.ignored), notes=[f"Axes: {axes}"])
        if vehicle.trailers:
            report.notes.append("A log holds one vehicle, so its trailer is left out")
        ground = Prop(shapes=(Shape(level or Plane()),), motion="static", look="ground")
        draft = SceneDocument(
            log.path.stem[:100],
            actors=(ground,),
            vehicles=(Entrant(replace(vehicle, trailer=None)),),
        )
        document = adjusted(replace(draft, rate=rate or _UNSET))
        self._sampler = sampler = Sampler(
            log, None if document.rate == _UNSET else document.rate, axes.scale, report
        )
        entrant = document.vehicles[0]
        params, gravity = entrant.document.params, float(np.linalg.norm(document.settings.gravity))

        motion = motion_of(sampler, params, axes, centre, report)
        self._car = car = motion.channels | logged_commands(sampler, script, steer_sign, report)
        if any(np.any(car.get(it, 1.0) != 1.0) for it in ("thrust_0", "thrust_1")):
            report.warnings += on_thrust(entrant.document)
        self._wheels = wheels = logged_wheels(sampler, len(params.wheels), axes, report)
        fill_steering(car, wheels, params, report)
        ground = document.actors[0]
        if not level:
            roofs = motion.turn.apply(params.chassis.up)
            ground = laid_under(
                ground, lambda up: lowest_points(params, motion, wheels, gravity, up), roofs, report
            )
        start = car["position"][0] - (0.0, ride_height(params, gravity), 0.0)
        ahead = motion.turn[0].apply(params.chassis.forward)
        entrant = replace(
            entrant, position=start, heading=np.degrees(np.arctan2(ahead[0], ahead[2]))
        )
        document = replace(document, rate=sampler.rate, actors=(ground,), vehicles=(entrant,))
        with blaming(log.path):
            document = validated(document, SceneDocument)
        self.cast, solids = cast_of(document), Scene()
        solids.add(self.cast.actors[0].spec)
        for i, wheel in enumerate(wheels):
            fill_wheel(wheel, i, params, motion, solids, 1.0 / sampler.rate)
            wheel["road_friction"] = wheel["road_found"] * ground.shapes[0].material.tire_friction
            wheel["grip"] = wheel["grip"] * wheel["road_friction"]
        fill_drivetrain(car, wheels, params, sampler, neutral, report)
        self._question_fit(params.wheels[0].radius, bool(level))
        self.document = replace(document, logged=tuple(report.used))
        self.steps = range(sampler.first, sampler.first + len(sampler.steps))
        self._restarts = {0, *sampler.restarts}

    def _question_fit(self, radius: float, has_level: bool) -> None:
        wheel, warnings = self._wheels[0], self.report.warnings
        if has_level and np.mean([it["road_found"] for it in self._wheels]) < 0.3:
            warnings.append(
                "the wheels mostly miss the mesh; are --mesh-frame and --mesh-scale right?"
            )
        rolling = (abs(wheel["spin"]) > 3.0) & (wheel["longitudinal_speed"] != 0.0)
        if rolling.mean() > 0.3:
            ratio = (
                np.median(wheel["longitudinal_speed"][rolling] / wheel["spin"][rolling]) / radius
            )
            if not 0.1 < ratio < 2.0:
                warnings.append(
                    f"the car goes {ratio:.3g} times as fast as its wheels roll; "
                    "are --scale and --frame right?"
                )

    def frames(self) -> Iterator[Frame]:
        """Yield every frame. None has a hash, as none was simulated here."""
        (ground,), (vehicle,) = self.cast.actors, self.cast.vehicles
        tuning = Tuning(self.document.settings, {})
        empty = {it: np.zeros(0, ROW_TYPES[it]) for it in ("contacts", "joints", "events", "hits")}
        for first in range(0, len(self.steps), _BLOCK):
            rows = slice(first, first + _BLOCK)
            steps, sizes = (
                self.steps[rows],
                {"actors": 2, "vehicles": 1, "wheels": len(self._wheels)},
            )
            block = {it: np.zeros((len(steps), size), ROW_TYPES[it]) for it, size in sizes.items()}
            for table, owners in ("vehicles", [self._car]), ("wheels", self._wheels):
                for i, channels in enumerate(owners):
                    for name, values in channels.items():
                        block[table][name][:, i] = values[rows]
            actors, car = block["actors"], block["vehicles"][:, 0]
            actors["id"], car["id"] = (ground.id, vehicle.id), vehicle.id
            actors["position"][:, 0], actors["rotation"][:, 0] = (
                ground.spec.position,
                ground.spec.rotation,
            )
            for name in "position", "rotation", "velocity":
                actors[name][:, 1] = car[name]
            actors["spin"][:, 1], actors["awake"][:, 1] = car["angular_velocity"], 1 - car["asleep"]
            for i, step in enumerate(steps):
                tables: dict[str, Any] = empty | {it: block[it][i] for it in block}
                yield Frame(step, "", tuning, **tables)

    def restarts_at(self, frame: Frame) -> list[tuple[int, Edit]]:
        """Return the edits that start a simulation afresh, if the log begins or jumps there."""
        jumps = frame.step - self.steps[0] in self._restarts
        return [(frame.step, it) for it in edits_to_resume(self.cast, frame)] if jumps else []

    def write(self, path: Path, progress: Callable[[], None] = lambda: None) -> None:
        """Write the recording, whole or not at all. ``progress`` is called for each frame."""
        commands = None
        with replacing(path) as partial:
            writer = RecordingWriter(partial, self.document)
            try:
                for i, frame in enumerate(self.frames()):
                    before, commands = commands, commands_in(frame.vehicles[0])
                    if i and commands != before:
                        writer.add_edit(frame.step - 1, Drive(self.cast.vehicles[0].id, commands))
                    for step, edit in self.restarts_at(frame):
                        writer.add_edit(step, edit)
                    writer.add_frame(frame)
                    progress()
            finally:
                writer.close()
