"""Keeps a window's unsaved changes on disk, for the next one to find if this one dies.

Each window holds a lock beside its file. The system lets go of that however the process ends, so
a file whose lock can be had is one that no window is looking after.
"""

import contextlib
import time
import uuid
from pathlib import Path

import msgspec
from filelock import FileLock

from sandbox.documents.files import blaming, refuse_newer, replacing
from sandbox.documents.project import Project, stamp_of
from sandbox.documents.scene_file import SceneDocument
from sandbox.errors import InputError

VERSION = 1


class _Versioned(msgspec.Struct, frozen=True):
    version: int


class Unsaved(_Versioned, frozen=True):
    """A scene as it was in force, and the files that it came from."""

    time: float
    project: Project
    scene: SceneDocument


class Keepsake:
    """One file of unsaved changes, which is this window's until it lets go."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = FileLock(path.with_suffix(".lock"), thread_local=False)
        self._lock.acquire(blocking=False)

    def write(self, project: Project, scene: SceneDocument) -> None:
        """Replace what is kept."""
        with replacing(self.path) as partial:
            partial.write_bytes(msgspec.json.encode(Unsaved(VERSION, time.time(), project, scene)))

    def read(self) -> Unsaved:
        """Return what is kept."""
        try:
            with blaming(self.path):
                contents = self.path.read_bytes()
                version = msgspec.json.decode(contents, type=_Versioned).version
                refuse_newer(self.path, version, VERSION)
                return msgspec.json.decode(contents, type=Unsaved)
        except msgspec.MsgspecError as error:
            raise InputError(f"{self.path}: it cannot be read: {error}") from None

    def let_go(self) -> None:
        """Leave the file for another window."""
        self._lock.release()

    def discard(self) -> None:
        """Delete the file."""
        with contextlib.suppress(OSError):
            self.path.unlink(missing_ok=True)
        self.let_go()
        with contextlib.suppress(OSError):
            self.path.with_suffix(".lock").unlink()


def new_keepsake(folder: Path) -> Keepsake:
    """Return a place for this window's changes."""
    with blaming(folder):
        folder.mkdir(parents=True, exist_ok=True)
        return Keepsake(folder / f"{uuid.uuid4().hex}.json")


def orphan_in(folder: Path) -> Keepsake | None:
    """Take the latest file that no window is looking after, if there is one."""
    for path in sorted(folder.glob("*.json"), key=stamp_of, reverse=True):
        with contextlib.suppress(OSError):  # A lock that is held is a TimeoutError.
            keepsake = Keepsake(path)
            if path.exists():
                return keepsake
            keepsake.discard()
    return None
