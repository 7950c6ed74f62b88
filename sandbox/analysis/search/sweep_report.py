"""A sweep as one HTML file."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

from sandbox.analysis import page
from sandbox.analysis.plots import Curve, Plot
from sandbox.analysis.proving.catalogue import Figure
from sandbox.analysis.search.ranges import Range
from sandbox.analysis.search.sweep import DIRECTIONS, Sweep, spelt
from sandbox.documents.axes import Numbers

_MOST_PLOTS, _MOST_DOTS, _MOST_ROWS = 4, 2000, 2000
_MOST_LEVELS, _BINS = 25, 10  # With more levels than that, the mean is of bins.
_MOST_CURVES = 7


def write_report(path: Path, sweep: Sweep) -> None:
    """Write each figure's ranking and plots, and then the table."""
    page.write_page(path, f"{sweep.vehicle}: a sweep of {len(sweep.runs):,} runs", _parts(sweep))


def _parts(sweep: Sweep) -> Iterator[str]:
    for figure, (influences, unexplained, _) in sweep.rankings.items():
        yield page.heading(figure.name)
        yield page.paragraph(f"{figure.meaning}. {sweep.summary_of(figure)}.")
        if influences:
            rows = [[it.name, f"{share:.0%}", DIRECTIONS[way]] for it, share, way in influences]
            rows.append(["unexplained", f"{unexplained:.0%}", ""])
            yield page.table(["Parameter", "Share of the variance", "More of it"], rows)
        if any(it is not None for it in sweep.columns[figure]):
            ranked = [it.parameter for it in influences] or sweep.ranges
            yield page.gallery(_plot(sweep, figure, it, ranked) for it in ranked[:_MOST_PLOTS])
    yield page.heading("The runs")
    if len(sweep.runs) > _MOST_ROWS:
        yield page.paragraph(f"These are the first {_MOST_ROWS:,}, and --csv writes them all.")
    yield page.table(sweep.headings, list(sweep.rows())[:_MOST_ROWS])


def _plot(sweep: Sweep, figure: Figure, parameter: Range, ranked: Sequence[Range]) -> Plot:
    """Return a dot for each run, and their mean along the parameter.

    If the strongest other parameter has few levels, each of those gets its own mean.
    """
    place, label = sweep.ranges.index(parameter), _labelled(parameter.name, parameter.unit)
    values = [it[place] for it in sweep.runs]
    if isinstance(values[0], str | bool):
        label = ", ".join(f"{i}: {spelt(it)}" for i, it in enumerate(parameter.levels))
        values = [parameter.levels.index(it) for it in values]
    rows = [i for i, it in enumerate(sweep.columns[figure]) if it is not None]
    points = np.array([(values[i], sweep.columns[figure][i]) for i in rows], float)
    dots = points[np.random.default_rng(0).permutation(len(points))[:_MOST_DOTS]]
    title, means = f"By {parameter.name}", [_mean("mean", points)]
    if other := next((it for it in ranked if it is not parameter), None):
        theirs = [sweep.runs[i][sweep.ranges.index(other)] for i in rows]
        if 1 < len(levels := sorted(set(theirs))) <= _MOST_CURVES:
            title = f"For each {other.name}"
            means = [
                _mean(f"{spelt(level)} {other.unit}", points[[it == level for it in theirs]])
                for level in levels
            ]
    curves = *means, Curve("", dots[:, 0], dots[:, 1], dots=True, faint=True)
    return Plot(title, label, _labelled(figure.name, figure.unit), curves)


def _mean(label: str, points: Numbers) -> Curve:
    keys: npt.NDArray[Any] = points[:, 0]
    if len(np.unique(keys)) > _MOST_LEVELS:
        keys = np.digitize(keys, np.linspace(keys.min(), keys.max(), _BINS + 1)[1:-1])
    means = np.array([points[keys == it].mean(axis=0) for it in np.unique(keys)])
    return Curve(label.strip(), means[:, 0], means[:, 1])


def _labelled(name: str, unit: str) -> str:
    return f"{name}, {unit}" if unit else name
