"""Reads a recording. Its chunks stay on the disk until a frame of theirs is wanted."""

import bisect
import contextlib
import functools
import math
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
import zstandard
from mcap.exceptions import McapError
from msgspec.structs import asdict, replace

from sandbox.documents.cast import cast_of
from sandbox.documents.changes import Roster
from sandbox.documents.files import blaming
from sandbox.documents.scene_file import SceneDocument
from sandbox.documents.systems import systems_behind
from sandbox.errors import InputError
from sandbox.timeline import recording_format as layout
from sandbox.timeline.chunk_file import CHECKED_BYTES, MAGIC, ChunkFile, Listing
from sandbox.timeline.following import fits
from sandbox.timeline.frame import Frame, Tuning, tables_with
from sandbox.timeline.stored_frames import FrameDecoder, tuning_number
from sandbox.timeline.stored_values import ValueDecoder, kernels_outlined
from sim import Edit
from sim.scene.taps import is_registered
from sim.vehicle.parameters.sequence import REGISTERED, names_in

_OPEN_CHUNKS = 32  # Enough for the plots' window.
_DAMAGE = (
    McapError, struct.error, zstandard.ZstdError, msgspec.MsgspecError,
    ValueError, LookupError, TypeError, OverflowError, MemoryError,
)  # fmt: skip


def is_recording(path: Path) -> bool:
    """Tell whether a file is meant as a recording, by its name or its first bytes."""
    with contextlib.suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                if file.read(len(MAGIC)) == MAGIC:
                    return True
    return path.suffix.lower() == ".mcap"


class Recording:
    """A file that was cut short plays to its last whole chunk, and is not ``complete``.

    Any thread may read it. Only if it is ``thorough`` is all of a very large file checked at once.
    """

    def __init__(self, path: Path, thorough: bool = False) -> None:
        self.path = path
        with self._blaming_damage():
            self._file = file = ChunkFile(path)
            if (version := int(file.header["version"])) > layout.VERSION:
                raise InputError(
                    f"{path}: its format version {version} is newer than {layout.VERSION}, "
                    "the newest that this Jounce reads"
                )
            self.version, self.engine = version, file.header["engine"]
            file.scan(math.inf if thorough else CHECKED_BYTES)
            self.complete, self.size = file.complete, file.size
            if not file.listings[layout.FRAMES]:
                why = "holds no frames" if self.complete else "was cut short before its first frame"
                raise InputError(f"{path}: it {why}")

            self._values = ValueDecoder(functools.lru_cache(256)(file.attachment))
            self._contents = functools.lru_cache(_OPEN_CHUNKS)(self._read_contents)
            self._tuning = functools.lru_cache(64)(self._read_tuning)
            self._last_tuning: Tuning | None = None
            self._roster: Roster | None = None  # Of the frame last read.
            self._frame = functools.lru_cache(8)(self._read_frame)
            self._read_scene()
            first = layout.step_at(file.listings[layout.FRAMES][0].time, self.document.rate)
            self.steps = range(first, first + self._count(layout.FRAMES))
            self.edit_count = self._count(layout.INPUTS) + self._count(layout.EDITS)
            self.bookmarks = self._read_bookmarks()
            self.missing_kernels = self._find_missing_kernels()
        self.simulated = bool(self.frame(self.steps[-1]).state_hash)  # Or else imported.

    @contextlib.contextmanager
    def _blaming_damage(self) -> Iterator[None]:
        with blaming(self.path):
            try:
                yield
            except InputError:
                raise
            except _DAMAGE as error:
                raise InputError(f"{self.path}: the recording is damaged ({error})") from None

    def _read_scene(self) -> None:
        message = self._message(layout.SCENE, 0)
        schema = self._file.first_schema(self._file.listings[layout.SCENE][0].chunk)
        self.document: SceneDocument = self._decoded(message, SceneDocument, "its scene")
        self._decoder = FrameDecoder(schema, tables_with(systems_behind(self.document)))
        self.channels = self._decoder.channels
        if any(isinstance(entrant.vehicle, str) for entrant in self.document.vehicles):
            raise ValueError("its scene refers to another file")
        self.cast = cast_of(self.document)

    def _read_bookmarks(self) -> dict[int, str]:
        names = {}
        for number in range(self._count(layout.BOOKMARKS)):
            it = msgspec.json.decode(self._message(layout.BOOKMARKS, number), type=layout.Bookmark)
            names[it.step] = it.name
        return {step: name for step, name in sorted(names.items()) if name}

    def _find_missing_kernels(self) -> list[str]:
        named = kernels_outlined(list(self._file.attachments))
        for probe in self.document.probes:
            named |= {probe.pre_filter, probe.post_filter} - {""}
        missing = {name for name in named if not is_registered(name)}
        for it in self.cast.vehicles:
            missing |= {*it.params.components, *names_in(it.params.sequence)} - REGISTERED.keys()
        return sorted(missing)

    def _decoded(self, message: bytes, kind: Any, what: str) -> Any:
        try:
            return self._values.decode(message, kind)
        except ValueError as error:
            raise InputError(
                f"{self.path}: this Jounce cannot read {what}, "
                f"which Jounce {self.engine} wrote ({error})"
            ) from None

    def _count(self, channel: int) -> int:
        return sum(it.messages for it in self._file.listings[channel])

    def _read_contents(self, channel: int, listing: Listing) -> list[bytes]:
        messages = self._file.messages(listing.chunk, channel)
        if (messages[0].sequence, len(messages)) != (listing.first, listing.messages):
            raise ValueError(f"the chunk at byte {listing.chunk.start} does not fit its index")
        return [it.contents for it in messages]

    def _message(self, channel: int, number: int) -> bytes:
        listings = self._file.listings[channel]
        listing = listings[bisect.bisect_right(listings, number, key=lambda it: it.first) - 1]
        return self._contents(channel, listing)[number - listing.first]

    def _read_tuning(self, number: int) -> Tuning:
        tuning: Tuning = self._decoded(self._message(layout.TUNING, number), Tuning, "its tuning")
        # Views tell by identity what has changed, and rebuild only that.
        last = asdict(self._last_tuning or tuning)
        unchanged = {name: it for name, it in last.items() if it == getattr(tuning, name)}
        self._last_tuning = tuning = replace(tuning, **unchanged)
        return tuning

    def _read_frame(self, step: int) -> Frame:
        with self._blaming_damage():
            message = self._message(layout.FRAMES, step - self.steps.start)
            frame = self._decoder.decode(message, self._tuning(tuning_number(message)))
            if frame.step != step:
                raise ValueError(f"it has frame {frame.step} in the place of frame {step}")
            if self._roster is None or self._roster.changes is not frame.tuning.changes:
                self._roster = Roster(self.cast, frame.tuning.changes)
            if not fits(frame, self._roster):
                raise ValueError(f"frame {step} does not fit its scene")
        return frame

    def frame(self, step: int) -> Frame:
        """Return the stored frame of one of the ``steps``."""
        if not self.steps.start <= step < self.steps.stop:
            raise IndexError(f"step {step} is not in {self.steps}")
        return self._frame(step)

    def edits(self) -> Iterator[tuple[int, Edit]]:
        """Yield each edit in order, with the steps that had been taken when it was made."""
        channels = layout.INPUTS, layout.EDITS
        for chunk in sorted({it.chunk for id_ in channels for it in self._file.listings[id_]}):
            with self._blaming_damage():
                messages = self._file.messages(chunk, *channels)
            for it in messages:
                step = layout.step_at(it.time, self.document.rate)
                with self._blaming_damage():
                    edit = self._decoded(it.contents, layout.AnyEdit, f"an edit at step {step}")
                yield step, edit

    @property
    def ignored_parameters(self) -> list[str]:
        """The parameters, of those read so far, that this release lacks or refuses."""
        return sorted(self._values.ignored)

    @property
    def obstacle(self) -> str:
        """Why it cannot be simulated again, if that is so."""
        if not self.missing_kernels:
            return ""
        return (
            "it plays, but cannot be simulated again without the kernels that it names: "
            f"{', '.join(map(repr, self.missing_kernels))} (--plugin FILE.py registers your own)"
        )

    @property
    def notices(self) -> list[str]:
        """What someone who opens it should be told."""
        ignored = ", ".join(self.ignored_parameters)
        notices = [
            not self.complete
            and "This recording is incomplete. It plays as far as it was written.",
            self.obstacle and f"{self.obstacle[0].upper()}{self.obstacle[1:]}.",
            ignored and f"This version of Jounce ignores these of its parameters: {ignored}.",
        ]
        return [it for it in notices if it]
