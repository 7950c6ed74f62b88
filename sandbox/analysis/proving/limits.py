"""Check files: the range in which each figure of a vehicle is to stay."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import msgspec

from sandbox.analysis.proving.catalogue import FIGURES
from sandbox.analysis.proving.sheet import Sheet
from sandbox.documents.files import blaming
from sandbox.documents.toml_files import read_document
from sandbox.errors import InputError
from sim.parameters.declare import LARGEST, Params, quantity
from sim.parameters.validation import validated

FORMAT, VERSION = "jounce-check", 1


class Limits(Params, frozen=True):
    """A range in a figure's own unit. Either end may be left open."""

    min: Annotated[float, quantity("", "The least that passes.", -LARGEST)] | None = None
    max: Annotated[float, quantity("", "The most that passes.", -LARGEST)] | None = None

    def __post_init__(self) -> None:
        if self.min is None and self.max is None:
            raise ValueError("give a min, a max or both")
        if self.ends[0] > self.ends[1]:
            raise ValueError(f"min is {self.min:g}, which is above the max of {self.max:g}")

    @property
    def ends(self) -> tuple[float, float]:
        """Both ends, with infinity for an open one."""
        return (
            -math.inf if self.min is None else self.min,
            math.inf if self.max is None else self.max,
        )

    def __str__(self) -> str:
        if self.min is None or self.max is None:
            return f"at most {self.max:g}" if self.min is None else f"at least {self.min:g}"
        return f"{self.min:g} to {self.max:g}"


_CheckFile = msgspec.defstruct(
    "CheckFile", [(it, Limits | None, None) for it in FIGURES], bases=(Params,), module=__name__
)


def read_limits(path: Path) -> dict[str, Limits]:
    """Return the ranges of a check file, by figure."""
    data = read_document(path, FORMAT, VERSION)
    with blaming(path):
        given = msgspec.structs.asdict(validated(data, _CheckFile))
    if not any(given.values()):
        raise InputError(
            f"{path}: it checks nothing; add a line such as time_to_100 = {{ max = 8 }}"
        )
    return {name: it for name, it in given.items() if it}


def failures_of(sheet: Sheet, limits: Mapping[str, Limits]) -> dict[str, str]:
    """Say what is wrong with each figure that is out of its range, or could not be measured."""
    failures = {}
    for name, allowed in limits.items():
        value, (low, high), unit = sheet.figures[name], allowed.ends, FIGURES[name].unit
        if value is None:
            failures[name] = f"{name} should be {allowed} {unit}, but {sheet.remarks[name]}"
        elif not low <= value <= high:
            shown = sheet.shown(name) if not low <= float(sheet.shown(name)) <= high else value
            failures[name] = f"{name} should be {allowed} {unit}, but is {shown}"
    return failures
