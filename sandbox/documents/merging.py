"""Joins two sets of changes to a scene: those made in the window, and those made to its files."""

from typing import Any

import msgspec

from sandbox.documents.scene_file import SceneDocument
from sandbox.documents.seats import split_alike
from sim.geometry.shapes import Cooked
from sim.parameters.paths import ParameterError, join
from sim.parameters.validation import validated


def merged(
    base: SceneDocument, loser: SceneDocument, winner: SceneDocument
) -> tuple[SceneDocument, list[str]]:
    """Return a scene with the changes that two others made to ``base``, and where they clash."""
    if base in (loser, winner):
        return winner if loser == base else loser, []
    clashes: list[str] = []
    try:
        scene = _merged(*split_alike(base, loser, winner), path="", clashes=clashes)
        return validated(scene, SceneDocument), clashes
    except ParameterError as error:  # Each is sound, but not both together.
        return winner, [error.path or "the whole scene"]


def _merged(*three: Any, path: str, clashes: list[str]) -> Any:
    base, loser, winner = three
    if loser in (base, winner):
        return winner
    if winner == base:
        return loser

    def part(key: object, *parts: Any) -> Any:
        return _merged(*parts, path=join(path, key), clashes=clashes)

    if type(base) is type(loser) is type(winner):
        if isinstance(base, msgspec.Struct) and not isinstance(base, Cooked):
            names = base.__struct_fields__
            fields = {name: part(name, *(getattr(it, name) for it in three)) for name in names}
            try:
                return type(base)(**fields)
            except ParameterError:
                pass
        elif isinstance(base, dict):
            return {key: part(key, *(it.get(key) for it in three)) for key in {**loser, **winner}}
        elif _are_lists_of_parts(*three):
            return tuple(part(i, *items) for i, items in enumerate(zip(*three, strict=True)))
    clashes.append(path)
    return winner


def _are_lists_of_parts(*three: Any) -> bool:
    """Tell them from a vector or a curve, of which half of each side's would be neither's."""
    return (
        isinstance(three[0], tuple)
        and len({len(it) for it in three}) == 1
        and all(isinstance(it, msgspec.Struct) for it in three[0])
    )
