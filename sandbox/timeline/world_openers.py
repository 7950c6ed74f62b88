"""Opens a mesh, a heightmap or a centre line as a scene; or a model as the user's body."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from sandbox.documents.files import VEHICLES
from sandbox.documents.project import Project, with_guest
from sandbox.documents.seats import seated, with_seated
from sandbox.documents.vehicle_file import load_vehicle
from sandbox.documents.worlds.bodywork import with_model
from sandbox.documents.worlds.height_files import read_heightmap
from sandbox.documents.worlds.heightmap import heightmap_world
from sandbox.documents.worlds.level import Level, level_world, read_level
from sandbox.documents.worlds.track import import_track
from sandbox.documents.worlds.world import USUAL_VEHICLE, Choices, World
from sandbox.timeline.in_force import player_seat
from sandbox.timeline.openers import Draft, Opened, Opener, Present, live_source, successor


def draft_level(paths: Sequence[Path], present: Present) -> Draft:
    """Read a mesh."""
    return Draft(read_level(paths[0], present.progress))


def draft_heightmap(paths: Sequence[Path], _: Present) -> Draft:
    """Read a heightmap."""
    return Draft(read_heightmap(paths[0]))


def finisher(draft: Draft, **chosen: Any) -> Opener:
    """Return what puts the user's vehicle on a draft, given some fields of ``Choices``."""

    def build(choices: Choices) -> World:
        if isinstance(draft.contents, Level):
            return level_world(draft.contents, choices._replace(**chosen))
        return heightmap_world(draft.contents, choices._replace(**chosen))

    return Opener("world", (), "scene", lambda paths, present: _open(build, paths[0], present))


def open_track(paths: Sequence[Path], present: Present) -> Opened:
    """Put the user's vehicle on a track."""
    return _open(partial(import_track, paths[0]), paths[0], present)


def open_body(paths: Sequence[Path], present: Present) -> Opened:
    """Give it a model for its body, as an unsaved change."""
    seat = player_seat(present.source)
    choices = Choices(seated(present.scene)[seat], progress=present.progress)
    vehicle, report = with_model(paths[0], choices)
    opened = successor(present, present.project, with_seated(present.scene, {seat: vehicle}), True)
    opened.source.notices.append(". ".join(report))
    return opened


def _open(build: Callable[[Choices], World], path: Path, present: Present) -> Opened:
    """Take the vehicle as it was last saved, since the user has saved or given up the rest."""
    seat, vehicles = (
        player_seat(present.source) if present.source.player else 0,
        seated(present.project.clean),
    )
    if seat < len(vehicles):
        vehicle, home = vehicles[seat], present.project.home_of(seat)
    else:
        vehicle, home = load_vehicle(USUAL_VEHICLE), str(VEHICLES / f"{USUAL_VEHICLE}.toml")
    scene, report = build(Choices(vehicle, progress=present.progress))
    present.progress("Starting", 0.95)
    project = with_guest(Project(scene, scene), [0], vehicle, Path(home) if home else None)
    source = live_source(project.clean, path)
    source.notices.extend((". ".join(report[:2]), "Save keeps it as a scene"))
    return Opened(source, project)
