"""``jounce diff``."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sandbox.cli import options
from sandbox.errors import InputError

if TYPE_CHECKING:
    from sandbox.documents.differences import Change
    from sandbox.timeline.comparison import Comparison

_MOST_GAPS, _MOST_LINES = 5, 20


def diff(
    a: Annotated[Path, typer.Argument(metavar="A", help="A recording.")],
    b: Annotated[Path, typer.Argument(metavar="B", help="Another.")],
    tolerance: Annotated[
        float, typer.Option(metavar="T", help="How far a number may differ, in its own unit.")
    ] = 0.0,
    only: Annotated[
        list[str] | None,
        typer.Option(
            metavar="CHANNEL",
            help="Compare only this, as position or wheels.load. May be repeated.",
        ),
    ] = None,
    _: options.Plugins = None,
) -> None:
    """Name where two recordings first differ. Exit with 0 if they agree, 1 if not, 2 on trouble."""
    from sandbox.cli.prepare import tell, with_progress
    from sandbox.timeline.comparison import compare
    from sandbox.timeline.recording import Recording

    try:
        if math.isnan(tolerance) or tolerance < 0.0:
            raise InputError(f"--tolerance: it must be 0 or more, not {tolerance:g}")
        first, second = Recording(a), Recording(b)
        for it in first, second:
            if not it.complete:
                tell(f"{it.path}: it is incomplete, and is compared as far as it was written")
        found = compare(
            first, second, tolerance, only or (), lambda it: with_progress(it, "Comparing", True)
        )
    except InputError as error:
        tell(f"jounce: error: {error}")
        raise typer.Exit(2) from None
    print("\n".join([*_outcome(found, tolerance), *_causes(found)]))
    if first.engine != second.engine:
        print(f"The engines differ: {first.engine} in A, {second.engine} in B")
    raise typer.Exit(0 if found.same else 1)


def _outcome(found: "Comparison", tolerance: float) -> Iterator[str]:
    within = f" beyond {tolerance:g}" if tolerance else ""
    if parting := found.parting:
        other = f" of A and step {parting.step_of_b} of B" * (parting.step != parting.step_of_b)
        yield f"First difference{within} at step {parting.step}{other} ({parting.seconds:.3f} s):"
        lines = [
            f"{it.object}: {it.field} is {it.a:.9g} in A, {it.b:.9g} in B"
            + f" [{it.unit}]" * bool(it.unit)
            for it in parting.gaps
        ]
        yield from _indented(lines, _MOST_GAPS)
    elif found.hashes_part is not None:
        yield (
            f"First difference at step {found.hashes_part}: the state's hash. "
            "The difference is too fine for the stored frames, or in state that they do not show"
        )
    elif found.instants:
        yield f"No difference{within} in the {found.instants} frames that both have"
    else:
        yield "They have no time in common"
    if found.spans:
        first, second = (f"{start:.3f} to {end:.3f} s" for start, end in found.spans)
        yield f"A runs from {first}, and B from {second}"
    for side, names in ("A", found.only_in_a), ("B", found.only_in_b):
        if names:
            yield f"Only in {side}:"
            yield from _indented(names, _MOST_GAPS)


def _causes(found: "Comparison") -> Iterator[str]:
    groups: list[tuple[str, list[Change]]] = [
        ("Parameters that differ", found.scene),
        (f"Tuned differently by {'then' if found.parting else 'the end'}", found.tuning),
    ]
    for what, deed in ("input", found.first_input), ("edit", found.first_edit):
        if deed:
            groups.append((f"The first {what} that differs, at {deed.seconds:.3f} s", deed.changes))
    for title, changes in groups:
        if changes:
            yield f"{title}:"
            yield from _indented([f"{it.path}: {it.a} in A, {it.b} in B" for it in changes])


def _indented(lines: list[str], most: int = _MOST_LINES) -> list[str]:
    more = [f"and {len(lines) - most} more"] * (len(lines) > most)
    return [f"  {line}" for line in lines[:most] + more]
