"""``OPENERS``: each kind of file that the window opens. To add a kind, add a row."""

import pkgutil
from collections.abc import Callable, Sequence
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import sim
from sandbox.documents import scene_file, vehicle_file
from sandbox.documents.cast import row_of, train_of
from sandbox.documents.checks import check_names
from sandbox.documents.files import blaming, refuse_pointer
from sandbox.documents.mesh_parts import Progress, unwatched
from sandbox.documents.project import Project, names_of, open_project, with_guest
from sandbox.documents.scene_file import SceneDocument
from sandbox.documents.seats import seats_of, with_newcomer
from sandbox.documents.toml_files import read_toml
from sandbox.documents.vehicle_file import VehicleDocument, load_vehicle
from sandbox.documents.worlds.centre_line import is_centre_line
from sandbox.documents.worlds.height_files import PICTURES, RAW
from sandbox.errors import InputError
from sandbox.timeline.in_force import latest_frame, leaders_of, motion_of, player_seat
from sandbox.timeline.live import Live
from sandbox.timeline.recording import Recording, is_recording
from sandbox.timeline.replay import Replay
from sandbox.timeline.run import Run
from sandbox.timeline.source import Source
from sim.vehicle import Restart

if TYPE_CHECKING:
    from sandbox.documents.parts.dyno import Sheet
    from sandbox.documents.parts.tires import TireFitting
    from sandbox.documents.worlds.height_files import Heightmap
    from sandbox.documents.worlds.level import Level


class Opened(NamedTuple):
    """Something for the window to show."""

    source: Source
    project: Project | None = None  # If it came from scene or vehicle files.
    goes_on: bool = False  # Whether it is the same scene, so that the camera stays.


class Part(NamedTuple):
    """Something to fit to the user's vehicle, as it drives."""

    contents: "Sheet | TireFitting"


class Draft(NamedTuple):
    """A world that has been read, whose size the user is yet to settle."""

    contents: "Level | Heightmap"


class Present(NamedTuple):
    """What the window shows as a file is opened."""

    source: Source
    project: Project
    scene: SceneDocument  # With the unsaved edits.
    progress: Progress = unwatched  # For a long job to tell of its own.


class Opener(NamedTuple):
    """Its functions run off the window's thread, and refuse with an InputError."""

    kind: str
    suffixes: tuple[str, ...]
    loses: Literal["scene", "vehicle", "nothing"]  # Whose unsaved changes it would discard.
    load: Callable[[Sequence[Path], Present], Opened | Part | Draft]
    fits: Callable[[Path], bool] = lambda _: True  # Where a suffix does not settle it.
    most_files: int = 1
    or_else: "Opener | None" = None  # What it may also be, to a vehicle. The user is asked.


def live_source(scene: SceneDocument, origin: object) -> Live:
    """Return a run of a scene, yet to be started."""
    with blaming(origin):
        check_names(scene)
    sim.precompile()
    return Live(Run(scene))


def successor(present: Present, project: Project, scene: SceneDocument, moving: bool) -> Opened:
    """Run a changed scene, with the user in the same seat and, if ``moving``, the same motion."""
    old, source = present.source, live_source(scene, project.path or scene.name)
    leaders = leaders_of(source)
    if old.player and (seat := player_seat(old)) < len(leaders):
        source.choose_player(player := leaders[seat])
        if old.driven:  # Choosing the gears takes it from its script.
            source.toggle_manual()
            if not old.manual:
                source.toggle_manual()
        before, after = train_of(old.cast, old.player), train_of(source.cast, player)
        places = {(it.entrant.position, it.entrant.heading) for it in (old.player, player)}
        if moving and len(before) == len(after) and len(places) == 1:
            frame = latest_frame(old)
            for was, now in zip(before, after, strict=True):
                start = motion_of(frame, was, row_of(old.cast, was), now.params)
                source.submit(Restart(now.id, start))
            source.tick(None)
    source.paused, source.speed = moving and old.paused, old.speed
    return Opened(source, project, goes_on=True)


def with_player_replaced(present: Present, vehicle: VehicleDocument, home: Path | None) -> Opened:
    """Run the present scene with another vehicle for the user's, and for the copies of that."""
    if not present.source.player:
        raise InputError(
            f"{present.scene.name} has no vehicle for {vehicle.name} to replace. "
            "Open a scene that has one first"
        )
    seat = player_seat(present.source)
    seats = next(seats for seats, _ in seats_of(present.scene) if seat in seats)
    scene = with_newcomer(present.scene, seats, vehicle)
    return successor(present, with_guest(present.project, seats, vehicle, home), scene, False)


def _open_scene(paths: Sequence[Path], _: Present) -> Opened:
    project = open_project(paths[0])
    return Opened(live_source(project.clean, paths[0]), project)


def _open_vehicle(paths: Sequence[Path], present: Present) -> Opened:
    return with_player_replaced(present, load_vehicle(paths[0]), paths[0])


def _open_physx(paths: Sequence[Path], present: Present) -> Opened:
    from sandbox.documents.physx import import_physx

    paths = paths if len(paths) > 1 else [*paths, *_other_half(paths[0])]
    opened = with_player_replaced(present, import_physx(*paths), None)
    opened.source.notices.append(f"Imported {names_of(paths)}. The Vehicle panel has the guesses")
    return opened


def _other_half(path: Path) -> list[Path]:
    """Return the base beside a drivetrain, or the reverse: the likest in name, engines first."""
    wanted = "drive" if "base" in path.stem.lower() else "base"
    found = [
        it
        for it in sorted(path.parent.iterdir())
        if it != path and it.suffix.lower() == ".json" and wanted in it.stem.lower()
    ]

    def likeness(other: Path) -> tuple[int, bool]:
        alike = takewhile(bool, map(str.__eq__, path.name, other.name))
        return sum(alike), "engine" in other.stem.lower()

    return [max(found, key=likeness)] if found else []


def _is_old_vehicle(path: Path) -> bool:
    from sandbox.documents.migration.reading import is_old_vehicle

    return is_old_vehicle(path)


def _open_old_vehicle(paths: Sequence[Path], present: Present) -> Opened:
    from sandbox.documents.migration.migrating import migrate

    opened = with_player_replaced(present, migrate(paths[0]).vehicle, None)
    opened.source.notices.append(f"Migrated {names_of(paths)}. The Vehicle panel has what changes")
    return opened


def _open_recording(paths: Sequence[Path], _: Present) -> Opened:
    return Opened(Replay(Recording(paths[0])))


def _says(kind: str) -> Callable[[Path], bool]:
    return lambda path: str(read_toml(path).get("format")).lower() == kind


def _later(name: str) -> Callable[..., Any]:
    """Return the function ``module:name``, which is imported when it is called."""
    return lambda *arguments: pkgutil.resolve_name(name)(*arguments)


_WORLDS = "sandbox.timeline.world_openers"
_BODY = Opener("vehicle's body", (), "nothing", _later(f"{_WORLDS}:open_body"))

OPENERS = (
    Opener("scene", (".toml",), "scene", _open_scene, _says(scene_file.FORMAT)),
    Opener("vehicle", (".toml",), "vehicle", _open_vehicle, _says(vehicle_file.FORMAT)),
    Opener(
        "PhysX 3 or 4 vehicle", (".toml", ".json"), "vehicle", _open_old_vehicle, _is_old_vehicle
    ),
    Opener("PhysX vehicle", (".json",), "vehicle", _open_physx, most_files=2),
    Opener("recording", (".mcap",), "scene", _open_recording, is_recording),
    Opener("world", (".obj", ".stl"), "nothing", _later(f"{_WORLDS}:draft_level")),
    Opener("world", (".gltf", ".glb"), "nothing", _later(f"{_WORLDS}:draft_level"), or_else=_BODY),
    Opener("heightmap", PICTURES + RAW, "nothing", _later(f"{_WORLDS}:draft_heightmap")),
    Opener(
        "track", (".csv", ".tsv", ".txt"), "scene", _later(f"{_WORLDS}:open_track"), is_centre_line
    ),
    Opener("tire", (".tir",), "nothing", _later("sandbox.timeline.part_openers:open_tire")),
    Opener(
        "torque curve",
        (".csv", ".tsv", ".txt", ".lut"),
        "nothing",
        _later("sandbox.timeline.part_openers:open_curve"),
        _later("sandbox.documents.parts.dyno:is_curve"),
    ),
)


def all_suffixes() -> tuple[str, ...]:
    """Return how the names of the files that can be opened end."""
    return tuple(dict.fromkeys(suffix for it in OPENERS for suffix in it.suffixes))


def opener_for(paths: Sequence[Path]) -> Opener:
    """Return what opens a file, or several that belong together."""
    opener, *others = map(_opener_of, paths)
    if len(paths) > opener.most_files or any(it is not opener for it in others):
        raise InputError(f"{names_of(paths[:4])}: these do not belong together; open one at a time")
    return opener


def _opener_of(path: Path) -> Opener:
    with blaming(path):
        path.stat()
        if not path.is_file():
            raise InputError(f"{path}: it is not a regular file")
        with path.open("rb") as file:
            refuse_pointer(path, file.read(64))
    named = [it for it in OPENERS if path.suffix.lower() in it.suffixes]
    for opener in named:
        if opener.fits(path):
            return opener
    if path.suffix.lower() == ".toml":
        formats = f'"{scene_file.FORMAT}" or "{vehicle_file.FORMAT}"'
        raise InputError(f"{path}: format: the file must say format = {formats}")
    kinds = ", ".join(f"a {it.kind} ({' '.join(it.suffixes)})" for it in OPENERS)
    raise InputError(f"{path}: Jounce does not know this kind of file. It opens {kinds}")
