"""Works out which files a save writes, and then writes them."""

import contextlib
import os
from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from msgspec.structs import replace

from sandbox.documents.files import VEHICLES, blaming, is_bundled, locate
from sandbox.documents.project import Copy, Homes, Project, stamp_of, tidied
from sandbox.documents.scene_file import SceneDocument
from sandbox.documents.seats import seated, seats_of, units_of, with_seated
from sandbox.documents.toml_text import toml_data
from sandbox.documents.toml_writing import (
    Document,
    LayoutError,
    document_text,
    revised_text,
    write_text,
)
from sandbox.documents.vehicle_file import VehicleDocument, load_vehicle
from sandbox.errors import InputError
from sim.parameters.validation import validated


class Save:
    """A vehicle goes back to the file that it came from.

    If that is bundled, or other vehicles use it as it is, it goes to a new one beside the file that
    names it. One that was a table stays a table. Nothing is written before ``write``.
    """

    def __init__(self, project: Project, scene: SceneDocument, in_place: bool = True) -> None:
        """Unless ``in_place``, only the files that are named outright may be replaced."""
        self._in_place = in_place
        self.texts: dict[Path, str] = {}  # In the order of writing: each before what names it.
        self._project, self._scene, self._vehicles = project, scene, seated(scene)
        self._documents: dict[Path, Document] = {}
        self._homes: dict[int, Homes] = {}  # Of the seats that are saved.
        self._path: Path | None = None
        self._placed: dict[object, tuple[VehicleDocument | Path, Homes]] = {}
        self._claimed: set[Path] = set()
        self._users: defaultdict[str, list[VehicleDocument]] = defaultdict(list)
        for seat, vehicle in enumerate(self._vehicles):
            for home, unit in zip(project.homes.get(seat, ()), units_of(vehicle), strict=False):
                self._users[home].append(unit)

    def add_scene(self, path: Path) -> "Save":
        """Have the scene go to a file, and its vehicles to theirs."""
        self._path = path = path.resolve()
        self._claimed.add(path)
        if str(path) in self._users:
            raise InputError(f"{path}: a vehicle of the scene is in this file; choose another")
        spellings, entrants = self._spellings(self._project.path), []
        for seats, entrant in seats_of(self._scene):
            homes = self._project.homes.get(seats[0], ())
            placed, homes = self._place(entrant.document, homes, path.parent)
            self._homes |= dict.fromkeys(seats, homes)
            entrants.append(replace(entrant, vehicle=_named(placed, path.parent, spellings)))
        self._add(path, self._project.path, replace(self._scene, vehicles=tuple(entrants)))
        return self

    def add_vehicle(self, seat: int, path: Path) -> "Save":
        """Have one vehicle go to a file, and its trailers to theirs."""
        path, homes = path.resolve(), self._project.homes.get(seat) or ("",)
        if str(path) == self._project.path or str(path) in homes[1:]:
            raise InputError(f"{path}: the scene or a trailer is in this file; choose another")
        self._claimed.add(path)
        vehicle, behind = self._hitched(self._vehicles[seat], homes, path.parent)
        self._add(path, homes[0], vehicle)
        for other, its in self._project.homes.items():  # Its equals from that file are saved too.
            same_file = its == homes and homes[0] == str(path)
            if same_file and self._vehicles[other : other + 1] == [self._vehicles[seat]]:
                self._homes[other] = str(path), *behind
        self._homes[seat] = str(path), *behind
        return self

    def has_own_file(self, seat: int) -> bool:
        """Tell whether a vehicle can go back to its file with no harm to another."""
        return self._can_take(self._project.home_of(seat), self._vehicles[seat])

    def _can_take(self, home: str, vehicle: VehicleDocument) -> bool:
        agreed = all(it == vehicle for it in self._users.get(home, ()))
        return self._in_place and bool(home) and agreed and not is_bundled(Path(home))

    def _place(
        self, vehicle: VehicleDocument, homes: Homes, beside: Path
    ) -> tuple[VehicleDocument | Path, Homes]:
        """Return a vehicle's file or else its table, and the files of its train."""
        if (key := (beside, homes, vehicle)) in self._placed:
            return self._placed[key]
        placed: VehicleDocument | Path
        if not (home := homes[0] if homes else ""):
            placed, behind = self._hitched(vehicle, homes, beside)
            homes = "", *behind
        elif _holds(home, vehicle):
            placed = Path(home)
        else:
            placed = Path(home) if self._can_take(home, vehicle) else self._unused(beside, home)
            hitched, behind = self._hitched(vehicle, homes, placed.parent)
            self._add(placed, home, hitched)
            homes = str(placed), *behind
        self._placed[key] = placed, homes
        return placed, homes

    def _hitched(
        self, vehicle: VehicleDocument, homes: Homes, beside: Path
    ) -> tuple[VehicleDocument, Homes]:
        """Return a vehicle as its file names its trailer, and the files behind it."""
        if not vehicle.trailer:
            return vehicle, ()
        placed, behind = self._place(vehicle.trailer.document, homes[1:], beside)
        named = _named(placed, beside, self._spellings(homes[0] if homes else ""))
        return replace(vehicle, trailer=replace(vehicle.trailer, vehicle=named)), behind

    def _unused(self, beside: Path, home: str) -> Path:
        paths = (beside / f"{Path(home).stem}-{number}.toml" for number in count(2))
        path = next(it for it in paths if it not in self._claimed and not os.path.lexists(it))
        self._claimed.add(path)
        return path

    def _spellings(self, path: str) -> list[str]:
        """Return the names by which a file now refers to vehicles."""
        copy = self._project.copies.get(path)
        data = toml_data(copy.text) if copy else {}
        names = (it.get("vehicle") for it in (*data.get("vehicles", ()), data.get("trailer", {})))
        return list(dict.fromkeys(it for it in names if isinstance(it, str)))

    def _add(self, path: Path, origin: str, document: Document) -> None:
        copy = self._project.copies.get(origin)
        with blaming(path):
            document = validated(document, type(document))
            try:
                folder = Path(origin).parent
                text = (
                    revised_text(copy.text, document, folder) if copy else document_text(document)
                )
            except LayoutError:
                if str(path) == origin:
                    raise InputError(
                        f"{path}: the change cannot be worked into this file as it is laid out. "
                        "Save as writes it afresh"
                    ) from None
                text = document_text(document)
        if not (copy and (str(path), text, stamp_of(path)) == (origin, copy.text, copy.stamp)):
            self.texts[path], self._documents[path] = text, document

    def overwritten(self) -> list[Path]:
        """Return the project's own files that would lose what something else has written."""
        changed = self._project.changed_files()
        return [path for path in self.texts if str(path) in changed and path.exists()]

    def write(self) -> Project:
        """Write the files, and return the project as it then is."""
        project, copies = self._project, dict(self._project.copies)
        for path, text in self.texts.items():
            write_text(path, text, self._documents[path])
            copies[str(path)] = Copy(stamp_of(path), text)
        if self._path:
            saved = Project(self._scene, self._scene, str(self._path), self._homes, copies=copies)
            return tidied(saved)
        vehicles = {seat: self._vehicles[seat] for seat in self._homes}
        moved = (seat for seat, homes in self._homes.items() if homes[0] != project.home_of(seat))
        return tidied(
            replace(
                project,
                stored=with_seated(project.stored, vehicles),
                clean=with_seated(project.clean, vehicles),
                homes=project.homes | self._homes,
                guests=project.guests.union(moved),
                copies=copies,
            )
        )


def _holds(home: str, vehicle: VehicleDocument) -> bool:
    try:
        return load_vehicle(home) == vehicle
    except InputError:
        return False


def _named(
    placed: VehicleDocument | Path, beside: Path, spellings: list[str]
) -> VehicleDocument | str:
    """Return how a file in a folder refers to a vehicle: if it can, as it did before."""
    return name_from(beside, placed, spellings) if isinstance(placed, Path) else placed


def name_from(beside: Path, placed: Path, spellings: Sequence[str] = ()) -> str:
    """Return a name that leads from a folder to a vehicle's file."""
    for name in (*spellings, *([placed.stem] if is_bundled(placed) else [])):
        with contextlib.suppress(InputError):
            if locate(name, VEHICLES, "vehicle", beside).resolve() == placed:
                return name
    try:
        return Path(os.path.relpath(placed, beside)).as_posix()
    except ValueError:  # On another drive.
        return placed.as_posix()
