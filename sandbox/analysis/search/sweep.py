"""``Sweep``: the runs of a finished sweep, as a table and as a ranking."""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from sandbox.analysis.proving.catalogue import Figure
from sandbox.analysis.search.job import Result
from sandbox.analysis.search.ranges import Range, Value, Values
from sandbox.analysis.search.ranking import Ranking, ranking
from sandbox.documents.files import replacing

FORMAT, VERSION = "jounce-sweep", 1
DIRECTIONS = {1: "raises it", -1: "lowers it", 0: ""}
_BAR = 20  # Characters for the whole variance.


@dataclass(frozen=True)
class Sweep:
    """``results`` are in the order of ``runs``."""

    vehicle: str
    ranges: Sequence[Range]
    figures: Sequence[Figure]
    runs: Sequence[Values]
    results: Sequence[Result]

    @cached_property
    def columns(self) -> dict[Figure, list[float | None]]:
        """Each figure's value in each run."""
        return {
            figure: [it.numbers[i] if it.numbers else None for it in self.results]
            for i, figure in enumerate(self.figures)
        }

    @cached_property
    def rankings(self) -> dict[Figure, Ranking]:
        """Which parameters matter to each figure."""
        return {it: ranking(self.ranges, self.runs, found) for it, found in self.columns.items()}

    @property
    def headings(self) -> list[str]:
        """Those of the parameters, then of the figures, and then of the remark."""
        named: list[Range | Figure] = [*self.ranges, *self.figures]
        return [*(f"{it.name} [{it.unit or '-'}]" for it in named), "remark"]

    def rows(self) -> Iterator[list[str]]:
        """Yield each run's cells, with the figures rounded for reading."""
        for row, (values, result) in enumerate(zip(self.runs, self.results, strict=True)):
            found = ((figure, column[row]) for figure, column in self.columns.items())
            figures = ("-" if it is None else figure.shown(it) for figure, it in found)
            yield [*map(spelt, values), *figures, result.remark]

    def table_lines(self) -> list[str]:
        """Return the table as text."""
        rows = [self.headings, *self.rows()]
        if not any(it.remark for it in self.results):
            rows[0] = [*rows[0][:-1], ""]
        widths = [max(len(row[i]) for row in rows) for i in range(len(rows[0]) - 1)]
        return ["  ".join([*map(str.rjust, row, widths), row[-1]]).rstrip() for row in rows]

    def summary_of(self, figure: Figure) -> str:
        """Say between which values a figure lies, and in how many runs."""
        if not (found := [it for it in self.columns[figure] if it is not None]):
            return f"{figure.name}: no run gave it"
        some = f", in {len(found):,} of {len(self.runs):,} runs" * (len(found) < len(self.runs))
        ends = f"{figure.shown(min(found))} to {figure.shown(max(found))} {figure.unit}".rstrip()
        remark = self.rankings[figure].remark
        return f"{figure.name}: {ends}{some}" + f"; {remark}" * bool(remark)

    def ranking_lines(self) -> list[str]:
        """Return the rankings as text."""
        width = max(len("unexplained"), *(len(it.name) for it in self.ranges))
        lines = ["What matters, as a share of each figure's variance:"]
        for figure, (influences, unexplained, _) in self.rankings.items():
            lines.append(self.summary_of(figure))
            for parameter, share, direction in influences:
                bar = "#" * round(_BAR * share)
                line = f"  {parameter.name:{width}} {share:4.0%}  {bar:{_BAR}}  "
                lines.append((line + DIRECTIONS[direction]).rstrip())
            if unexplained >= 0.005:
                lines.append(f"  {'unexplained':{width}} {unexplained:4.0%}")
        return lines

    def notes(self) -> Iterator[str]:
        """Yield a line on the runs that lack a figure, if any do."""
        if remarks := [it.remark for it in self.results if it.remark]:
            yield f"Runs that lack a figure: {len(remarks):,}. In the first, {remarks[0]}"

    def write_csv(self, path: Path) -> None:
        """Write the table, with every digit."""
        with replacing(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(self.headings)
            for values, result, *figures in zip(
                self.runs, self.results, *self.columns.values(), strict=True
            ):
                cells = *values, *figures, result.remark
                writer.writerow(_inert(it) if isinstance(it, str) else it for it in cells)

    def as_data(self) -> dict[str, Any]:
        """Return all of it for JSON."""
        names = [it.name for it in self.ranges]
        return {
            "format": FORMAT,
            "version": VERSION,
            "vehicle": self.vehicle,
            "units": {it.name: it.unit for it in self.ranges}
            | {it.name: it.unit for it in self.figures},
            "runs": [
                {
                    "parameters": dict(zip(names, values, strict=True)),
                    "figures": {it.name: found[row] for it, found in self.columns.items()},
                    "remark": self.results[row].remark,
                }
                for row, values in enumerate(self.runs)
            ],
            "ranking": {
                figure.name: [
                    {"parameter": it.name, "share": round(share, 4), "direction": direction}
                    for it, share, direction in ranked.influences
                ]
                for figure, ranked in self.rankings.items()
            },
        }


def spelt(value: Value) -> str:
    """Return a parameter's value as a user would type it."""
    if isinstance(value, bool):
        return str(value).lower()
    return value if isinstance(value, str) else f"{value:.9g}"


def _inert(text: str) -> str:
    """Keep a spreadsheet from taking some text for a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
