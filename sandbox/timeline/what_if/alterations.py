"""What the user has done to a variant, reduced to what is to be made where its stretch begins."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeAlias

from sandbox.documents.cast import Cast
from sandbox.documents.changes import Roster
from sandbox.timeline.amendment import Amendment, parameters_of
from sandbox.timeline.frame import Frame
from sandbox.timeline.past.edit_log import Entry, target_of, without_drags
from sandbox.timeline.past.errands import Job
from sandbox.timeline.past.history import History
from sim import Edit, ParameterError

Alteration: TypeAlias = Edit | Amendment


class RefusedError(Exception):
    """One of some alterations cannot be made."""

    def __init__(self, alteration: Alteration, cause: Exception) -> None:
        self.alteration, self.cause = alteration, cause


class Altered(NamedTuple):
    """A history that ends with some alterations made."""

    history: History
    frame: Frame  # Its last.
    net: list[Alteration]  # What they come to: no drags, and nothing that was taken back.
    held: list[Edit]  # Each sets something that is to keep its value.

    def after(self, entry: Entry) -> Iterator[Entry]:
        """Yield what has to be made again, after an edit of the original has undone it."""
        return (entry._replace(edit=it) for it in self.held if _clash(it, entry.edit))


def altered(start: History, cast: Cast, alterations: list[Alteration]) -> Job[Altered]:
    """Make the edits, and then each owner's amendments as one, or raise ``RefusedError``."""
    edits = without_drags(it for it in alterations if isinstance(it, Edit))
    history, frame = yield from _with_edits(start, ((it, it) for it in edits))
    net: list[Alteration] = [*edits]
    roster, held, made = Roster(cast, frame.tuning.changes), [*edits], []
    for amendment, latest in _merged(it for it in alterations if isinstance(it, Amendment)):
        if not amendment.values:
            continue
        net.append(amendment)
        if params := parameters_of(amendment.owner, frame.tuning, roster):  # It may be deleted.
            try:
                made.append((amendment.edit_to(amendment.made_to(params)), latest))
            except ParameterError as error:
                raise RefusedError(latest, error) from None
            held += amendment.parts(params)
    if made:
        history, frame = yield from _with_edits(start, [*((it, it) for it in edits), *made])
    return Altered(history, frame, net, held)


def _with_edits(
    start: History, edits: Iterable[tuple[Edit, Alteration]]
) -> Job[tuple[History, Frame]]:
    """Each edit comes with what is to blame for it."""
    edits, step = list(edits), start.steps[-1]
    history = start.fork(step, aside=True)
    first = len(history.log)
    history.foresee((Entry(step, False, edit) for edit, _ in edits), step)
    frame = yield from history.recall(step)
    for place, error in history.log.refused.items():
        raise RefusedError(edits[place - first][1], error)
    return history, frame


def _merged(amendments: Iterable[Amendment]) -> Iterable[tuple[Amendment, Amendment]]:
    """Return each owner's as one, with the latest of them."""
    by_owner: dict[int, tuple[Amendment, Amendment]] = {}
    for it in amendments:
        by_owner[it.owner] = (by_owner[it.owner][0].then(it) if it.owner in by_owner else it), it
    return by_owner.values()


def _clash(one: Edit, other: Edit) -> bool:
    """Tell whether two edits set the same parameter, or one a part of what the other sets."""
    first, second = target_of(one), target_of(other)
    if not (first and second and first[0] == second[0]):
        return False
    keys = (filter(None, path.split(".")) for _, path in (first, second))
    return all(a == b or "*" in (a, b) for a, b in zip(*keys, strict=False))
