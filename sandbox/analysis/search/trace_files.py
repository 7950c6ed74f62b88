"""Reads a trace from a recording, a table of ``jounce run --csv`` or a game's log."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace
from scipy.spatial.transform import Rotation

from sandbox.analysis.search.trace import Logged
from sandbox.documents.axes import Numbers
from sandbox.documents.cast import Cast, cast_of
from sandbox.documents.inputs_csv import names_time
from sandbox.documents.log_csv import MAX_LOG_BYTES, read_log
from sandbox.documents.scene_file import Entrant, Prop, SceneDocument
from sandbox.documents.seats import with_newcomer
from sandbox.documents.tables import name_and_unit, peek_table, read_table
from sandbox.documents.vehicle_file import VehicleDocument
from sandbox.errors import InputError
from sandbox.timeline.frame import ROW_TYPES, Frame, Readings, Tuning
from sandbox.timeline.log_parting import TOLERANCES
from sandbox.timeline.logs.importing import ImportedLog, conventions_of
from sandbox.timeline.recording import Recording, is_recording
from sandbox.timeline.series import SCENE_CHANNELS, SeriesReader
from sim import Material, Plane, Shape
from sim.vehicle import Tune

_FLAT = 0.02  # m; how far the road may leave a plane before a user is told.
# The channels that a stretch starts from, is driven by, or is compared in.
_OF_VEHICLES = (
    *("throttle", "brake", "handbrake", "steer", "clutch", "thrust_0", "thrust_1", "automatic"),
    *("gear_request", "gear", "target_gear", "engine_speed", "speed"),
    *("position", "rotation", "velocity", "angular_velocity"),
)
_OF_WHEELS = (
    *("steer", "toe", "camber", "rotation", "spin", "jounce", "jounce_rate", "on_ground"),
    *("road_point", "road_normal", "road_friction"),
)


def read_trace(path: Path, vehicle: VehicleDocument, scene: SceneDocument | None = None) -> Logged:
    """Return a file's drive. Only a table of ``jounce run`` has use for its ``scene``."""
    table = None if is_recording(path) else peek_table(path, names_time)
    if table and "wheel0.spin" in (name_and_unit(it)[0] for it in table.header):
        return _from_table(path, vehicle, scene)
    if scene:
        raise InputError(f"--scene: it is for a table of jounce run --csv, which {path} is not")
    logged = _from_recording(path, vehicle) if is_recording(path) else _from_log(path, vehicle)
    state = (
        "velocity",
        "wheel spin",
        "wheel jounce",
        *["engine_speed"] * (vehicle.drive == "engine"),
    )
    if not (lacking := [it for it in state if it not in logged.channels]):
        return logged
    note = f"it lacks {', '.join(lacking)}, so each stretch starts from a guess and a fit is rough"
    return logged._replace(notes=(*logged.notes, note))


def _require_wheels(path: Path, count: int, vehicle: VehicleDocument) -> None:
    if count != len(vehicle.wheels):
        raise InputError(
            f"{path}: its vehicle has {count} wheels, and {vehicle.name} has {len(vehicle.wheels)}"
        )


def _from_recording(path: Path, vehicle: VehicleDocument) -> Logged:
    recording = Recording(path)
    document, edits, notes = recording.document, list(recording.edits()), []
    if recording.obstacle:
        raise InputError(f"{path}: {recording.obstacle}")
    if not document.vehicles:
        raise InputError(f"{path}: its scene has no vehicle")
    player = recording.cast.vehicles[0]
    _require_wheels(path, len(player.params.wheels), vehicle)
    if tunes := [at for at, it in edits if isinstance(it, Tune) and it.vehicle == player.id and at]:
        first, last = (it / document.rate for it in (tunes[0], tunes[-1]))
        notes.append(
            f"its vehicle was retuned from {first:.2f} to {last:.2f} s, so no one tune fits it "
            "all; --from and --to choose a part"
        )
    channels = document.logged or tuple(TOLERANCES)
    return Logged(document, recording.frame, recording.steps, edits, channels, tuple(notes))


def _from_log(path: Path, vehicle: VehicleDocument) -> Logged:
    conventions = conventions_of(vehicle)._replace(rate=vehicle.game.rate)
    log = read_log(path, conventions.axes.scale)

    def as_in_game(scene: SceneDocument) -> SceneDocument:
        return with_newcomer(scene, [0], scene.vehicles[0].document)

    imported = ImportedLog(log, vehicle, conventions, adjusted=as_in_game)
    frames, steps = list(imported.frames()), imported.steps
    edits = [it for frame in frames for it in imported.restarts_at(frame) if frame.step > steps[0]]
    notes = [f"{it} (jounce import takes such options)" for it in imported.report.warnings]
    document = imported.document
    return Logged(
        document, lambda it: frames[it - steps[0]], steps, edits, document.logged, tuple(notes)
    )


def _from_table(path: Path, vehicle: VehicleDocument, scene: SceneDocument | None) -> Logged:
    table = read_table(path, names_time, limit=MAX_LOG_BYTES)
    places = {name_and_unit(it)[0]: i for i, it in enumerate(table.header)}
    _require_wheels(path, sum(f"wheel{i}.spin" in places for i in range(len(places))), vehicle)
    towed = vehicle if "vehicle1.speed" in places else replace(vehicle, trailer=None)
    draft = with_newcomer(SceneDocument(vehicles=(Entrant(towed),)), [0], towed)
    wanted = _wanted(cast := cast_of(draft))
    if lacking := [it for it in ("time", *wanted) if it not in places]:
        raise InputError(f"{path}: there is no column {lacking[0]}, which jounce run --csv writes")
    numbers, lines = table.numbers([places[it] for it in ("time", *wanted)])
    rate, steps = _clock(path, numbers[:, 0], lines)
    rows = np.zeros((len(steps), len(names := _names(cast))))
    rows[:, [names.index(it) for it in wanted]] = numbers[:, 1:]
    width = len(cast.vehicles) * ROW_TYPES["vehicles"].itemsize // 8
    cars = np.ascontiguousarray(rows[:, :width]).view(ROW_TYPES["vehicles"])
    wheels = np.ascontiguousarray(rows[:, width:]).view(ROW_TYPES["wheels"])
    if scene:
        fixed = tuple(it for it in scene.actors if it.motion == "static" and not it.chain)
        draft = with_newcomer(replace(draft, settings=scene.settings, actors=fixed), [0], towed)
        notes: tuple[str, ...] = ()
    else:
        ground, notes = _ground_under(path, wheels)
        draft = replace(draft, actors=(ground,))
    document = replace(draft, rate=rate)
    tuning, empty = (
        Tuning(document.settings, {}),
        {k: np.zeros(0, it) for k, it in ROW_TYPES.items()},
    )
    empty["actors"] = np.zeros(len(cast_of(document).actors), ROW_TYPES["actors"])
    empty["actors"]["id"] = np.arange(len(empty["actors"])) + 1

    def frame_at(step: int) -> Frame:
        row = step - steps[0]
        tables: dict[str, Any] = empty | {"vehicles": cars[row], "wheels": wheels[row]}
        return Frame(step, "", tuning, **tables)

    return Logged(document, frame_at, steps, notes=notes)


def _names(cast: Cast) -> list[str]:
    """Return the column of each number in a frame's vehicles and wheels, in their order."""
    series = SeriesReader(cast._replace(joints=[], joint_ids=()), cast.vehicles).series
    return [name_and_unit(it.heading)[0] for it in series[len(SCENE_CHANNELS) :]]


def _wanted(cast: Cast) -> list[str]:
    def is_wanted(name: str) -> bool:
        match = re.fullmatch(r"(?:vehicle\d+\.)?(wheel\d+\.)?(\w+)(?:\.\w)?", name)
        return bool(match and match[2] in (_OF_WHEELS if match[1] else _OF_VEHICLES))

    return list(filter(is_wanted, _names(cast)))


def _clock(path: Path, times: Numbers, lines: Sequence[int]) -> tuple[float, range]:
    """Return the rate, and the step of each row."""
    gaps = np.diff(times)
    if not len(gaps) or not 1e-4 <= (usual := float(np.median(gaps))) * 1.001 <= 1.002:
        raise InputError(f"{path}: time: it needs two rows or more, from 0.0001 to 1 s apart")
    if (uneven := abs(gaps - usual) > 0.25 * usual).any():
        raise InputError(
            f"{path}, line {lines[int(uneven.argmax()) + 1]}: time: the rows must be one step apart"
        )
    rate = float(f"{len(gaps) / (times[-1] - times[0]):.5g}")
    first = round(times[0] * rate)
    return rate, range(first, first + len(times))


def _ground_under(path: Path, wheels: Readings) -> tuple[Prop, tuple[str, ...]]:
    """Return the plane that the wheels mostly ran on, and a note if they also ran elsewhere."""
    touching = wheels["on_ground"] > 0.0
    normals, points, frictions = (
        wheels[it][touching] for it in ("road_normal", "road_point", "road_friction")
    )
    if not len(normals) or not (normal := np.median(normals, axis=0)).any():
        raise InputError(f"{path}: its wheels never touch the ground; name its scene with --scene")
    normal /= np.linalg.norm(normal)
    heights, friction = points @ normal, float(np.median(frictions))
    level = float(np.median(heights))
    shape = Shape(Plane(), material=Material(tire_friction=friction))
    ground = Prop(
        shapes=(shape,),
        motion="static",
        position=tuple((level * normal).tolist()),
        rotation=tuple(Rotation.align_vectors([normal], [(0.0, 1.0, 0.0)])[0].as_quat().tolist()),
    )
    is_plain = abs(heights - level).max() < _FLAT and np.ptp(frictions) < 1e-3
    return ground, () if is_plain else ("its road is not one even plane; name its --scene",)
