"""Every edit of a run since its start, in little memory."""

import bisect
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile
from typing import NamedTuple

import msgspec
import zstandard

from sim import Change, Configure, Edit, SetTarget
from sim.character import Walk
from sim.network import Correct, NoteNetwork
from sim.vehicle import Drive, Tune

BLOCK = 2048  # Entries.
_LOOSE_BYTES = 500  # Of an entry that is not packed.
_Frequent = Drive | SetTarget | Walk | Correct | NoteNetwork  # These come at every step, for hours.


class Entry(NamedTuple):
    """An edit made after ``step`` steps. That step's frame shows it, unless it is ``late``."""

    step: int
    late: bool
    edit: Edit

    def shows_by(self, step: int) -> bool:
        """Tell whether it was made before the frame of a step."""
        return self.step + self.late <= step


class _Block(NamedTuple):
    last: Entry
    packed: bytes  # The frequent edits, with None in the place of each other.
    others: tuple[Edit, ...]

    @classmethod
    def of(cls, entries: list[Entry]) -> "_Block":
        rows = [
            (step, late, it if isinstance(it, _Frequent) else None) for step, late, it in entries
        ]
        others = tuple(it.edit for it in entries if not isinstance(it.edit, _Frequent))
        return cls(entries[-1], zstandard.compress(msgspec.msgpack.encode(rows)), others)

    def entries(self) -> list[Entry]:
        rows = msgspec.msgpack.decode(
            zstandard.decompress(self.packed), type=list[tuple[int, bool, _Frequent | None]]
        )
        others = iter(self.others)
        return [Entry(step, late, edit or next(others)) for step, late, edit in rows]


class EditLog:
    """One thread appends while others read. A log shares its blocks with those cut from it."""

    def __init__(self) -> None:
        self._parts: tuple[tuple[_Block, ...], list[Entry]] = (), []
        self.refused: dict[int, Exception] = {}  # By place: those that could not be made again.
        self._opened: tuple[_Block | None, list[Entry]] = None, []

    def __len__(self) -> int:
        blocks, tail = self._parts
        return BLOCK * len(blocks) + len(tail)

    @property
    def size(self) -> int:
        """About how many bytes it takes."""
        blocks, tail = self._parts
        loose = len(tail) + sum(len(it.others) for it in blocks)
        return _LOOSE_BYTES * loose + sum(len(it.packed) for it in blocks)

    def extend(self, entries: Iterable[Entry]) -> None:
        """Append some entries, which come no earlier than the last."""
        blocks, tail = self._parts
        for entry in entries:
            tail.append(entry)
            if len(tail) == BLOCK:
                self._parts = blocks, tail = (*blocks, _Block.of(tail)), []

    def _entries_of(self, block: _Block) -> list[Entry]:
        opened, entries = self._opened
        if opened is not block:
            self._opened = _, entries = block, block.entries()
        return entries

    def count_by(self, step: int) -> int:
        """Return how many edits were made before the frame of a step."""

        def is_later(entry: Entry) -> bool:
            return not entry.shows_by(step)

        blocks, tail = self._parts
        whole = bisect.bisect_left(blocks, True, key=lambda block: is_later(block.last))
        rest = self._entries_of(blocks[whole]) if whole < len(blocks) else tail
        return BLOCK * whole + bisect.bisect_left(rest, True, key=is_later)

    def since(self, count: int, until: int) -> Iterator[Entry]:
        """Yield the entries after the first ``count``, up to the frame of step ``until``."""
        return takewhile(lambda entry: entry.shows_by(until), self._since(count))

    def _since(self, count: int) -> Iterator[Entry]:
        (blocks, tail), (first, skipped) = self._parts, divmod(count, BLOCK)
        for block in blocks[first:]:
            yield from self._entries_of(block)[skipped:]
            skipped = 0
        yield from tail[skipped:]

    def cut(self, step: int) -> "EditLog":
        """Return a log that ends with the frame of a step."""
        return self.first(self.count_by(step))

    def first(self, count: int) -> "EditLog":
        """Return a log of its first entries."""
        (whole, rest), log = divmod(count, BLOCK), EditLog()
        log._parts = self._parts[0][:whole], []
        log.extend(islice(self._since(BLOCK * whole), rest))
        return log


def target_of(edit: Edit) -> tuple[int, str] | None:
    """Return the id, or 0 for the settings, and the path that an edit sets, if it sets one."""
    if isinstance(edit, Tune):
        return edit.vehicle, edit.path
    if isinstance(edit, Change):
        return edit.id, edit.path
    return (0, edit.path) if isinstance(edit, Configure) else None


def without_drags(edits: Iterable[Edit]) -> list[Edit]:
    """Of edits that set one parameter one after another, keep only the last."""
    kept: list[Edit] = []
    for edit in edits:
        if kept and (target := target_of(edit)) and target == target_of(kept[-1]):
            kept.pop()
        kept.append(edit)
    return kept
