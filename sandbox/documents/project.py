"""``Project``: which files a scene came from, and what they held."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import msgspec
from msgspec.structs import replace

from sandbox.documents.files import SCENES, VEHICLES, locate, read_text
from sandbox.documents.scene_file import SceneDocument, load_scene
from sandbox.documents.seats import seated, seats_of, with_newcomer
from sandbox.documents.toml_text import toml_data
from sandbox.documents.vehicle_file import VehicleDocument, load_vehicle

Stamp: TypeAlias = tuple[int, ...]  # It differs once a file has been written; empty if it is gone.
Homes: TypeAlias = tuple[str, ...]  # The file of a vehicle and of each trailer, or "" for a table.


class Copy(msgspec.Struct, frozen=True):
    """A file as it was last read or written."""

    stamp: Stamp
    text: str


class Project(msgspec.Struct, frozen=True):
    """Its paths are absolute, and are text so that it can be kept as JSON."""

    stored: SceneDocument  # What the files give.
    clean: SceneDocument  # That with the command line's changes. Any other state is unsaved.
    path: str = ""  # The scene's file, if it has one.
    homes: dict[int, Homes] = {}
    guests: frozenset[int] = frozenset()  # The seats whose vehicle is not the one in that file.
    copies: dict[str, Copy] = {}
    lent: bool = False  # The Scene is a script's, which gets it back with every edit.

    def home_of(self, seat: int, unit: int = 0) -> str:
        """Return the file of a vehicle or, counting from 1, of a trailer; or "" if it has none."""
        homes = self.homes.get(seat, ())
        return homes[unit] if unit < len(homes) else ""

    def stamps(self) -> dict[str, Stamp]:
        """Return how its files now stand on disk."""
        return {path: stamp_of(Path(path)) for path in self.copies}

    def changed_files(self) -> list[str]:
        """Return those that something else has written, or removed, since."""
        return [path for path, stamp in self.stamps().items() if stamp != self.copies[path].stamp]


def stamp_of(path: Path) -> Stamp:
    """Return what tells one state of a file from the next."""
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_mtime_ns, status.st_size, status.st_ino


def open_project(name: str | Path) -> Project:
    """Read a scene file, or a bundled scene by its name."""
    path, copies = locate(name, SCENES, "scene"), dict[str, Copy]()
    stamp = stamp_of(path)  # First, so that a write during the reading is noticed afterwards.
    scene = load_scene(path)
    text = read_text(path, keep_mark=True)
    copies[str(path.resolve())] = Copy(stamp, text)
    homes: dict[int, Homes] = {}
    entries = _data_of(text).get("vehicles", ()) if scene.vehicles else ()
    for (seats, _), entry in zip(seats_of(scene), entries, strict=False):
        homes |= dict.fromkeys(seats, _follow(entry["vehicle"], path.parent, copies))
    return Project(scene, scene, str(path.resolve()), homes, copies=copies)


def with_guest(
    project: Project, seats: Iterable[int], vehicle: VehicleDocument, home: Path | None
) -> Project:
    """Return a project with another vehicle in some seats. That is no unsaved change."""
    copies, vehicles = dict(project.copies), dict.fromkeys(seats, vehicle)
    homes = _follow(str(home), Path(), copies) if home else ()
    return tidied(
        replace(
            project,
            stored=with_newcomer(project.stored, vehicles, vehicle),
            clean=with_newcomer(project.clean, vehicles, vehicle),
            homes=project.homes | dict.fromkeys(vehicles, homes),
            guests=project.guests.union(vehicles),
            lent=False,
            copies=copies,
        )
    )


def with_clean(project: Project, scene: SceneDocument) -> Project:
    """Return a project whose scene differs from its files by no unsaved change."""
    before, after = ([seats for seats, _ in seats_of(it)] for it in (project.clean, scene))
    if sum(map(len, before)) == sum(map(len, after)):
        return replace(project, clean=scene)
    # Where it is not plain which entrant is which, no vehicle may go to another's file.
    pairs = zip(before, after, strict=True) if len(before) == len(after) else ()
    homes = {seat: project.homes.get(old[0], ()) for old, new in pairs for seat in new}
    return replace(project, clean=scene, homes=homes)


def with_assigned(project: Project, unread: SceneDocument, scene: SceneDocument) -> Project:
    """Follow a ``--set`` that gave ``unread``, and then ``scene`` once its vehicles were read."""
    project = with_clean(project, scene)
    for (seats, entrant), given in zip(seats_of(scene), unread.vehicles, strict=True):
        vehicle, depth = given.vehicle, 0
        while not isinstance(vehicle, str) and vehicle.trailer:
            vehicle, depth = vehicle.trailer.vehicle, depth + 1
        if isinstance(vehicle, str) and depth:  # That trailer is saved as a table.
            homes = {seat: project.homes.get(seat, ())[:depth] for seat in seats}
            project = replace(project, homes=project.homes | homes)
        elif isinstance(vehicle, str):
            home = locate(vehicle, VEHICLES, "vehicle")
            project = with_guest(project, seats, entrant.document, home)
    return project


def read_again(project: Project) -> Project:
    """Return a project as its files now are, with the same guests."""
    fresh = open_project(project.path) if project.path else Project(project.stored, project.stored)
    before, room = seated(project.stored), len(seated(fresh.stored))
    groups: dict[object, list[int]] = {}
    for seat in sorted(it for it in project.guests if it < room):
        groups.setdefault(project.home_of(seat) or id(before[seat]), []).append(seat)
    for seats in groups.values():
        home = Path(path) if (path := project.home_of(seats[0])) else None
        fresh = with_guest(fresh, seats, load_vehicle(home) if home else before[seats[0]], home)
    return fresh


def tidied(project: Project) -> Project:
    """Forget the files that nothing comes from any more."""
    used = {project.path, *(path for homes in project.homes.values() for path in homes)}
    return replace(project, copies={it: copy for it, copy in project.copies.items() if it in used})


def names_of(paths: Sequence[str | Path]) -> str:
    """Return the names of some files, for a message."""
    return ", ".join(Path(it).name for it in paths)


def _data_of(text: str) -> dict[str, Any]:
    try:
        return toml_data(text)
    except ValueError:  # It is being written again, which its stamp will tell.
        return {}


def _follow(vehicle: Any, beside: Path, copies: dict[str, Copy]) -> Homes:
    """Return the files of a vehicle that a file names or holds, and note what is in each."""
    home = ""
    if isinstance(vehicle, str):
        path = locate(vehicle, VEHICLES, "vehicle", beside)
        home, beside = str(path.resolve()), path.parent
        copies[home] = Copy(stamp_of(path), read_text(path, keep_mark=True))
        vehicle = _data_of(copies[home].text)
    trailer = vehicle.get("trailer")
    return home, *(_follow(trailer["vehicle"], beside, copies) if trailer else ())
