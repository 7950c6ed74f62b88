"""A sweep as one HTML file."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from sandbox.analysis import page
from sandbox.analysis.plots import Curve, Plot
from sandbox.analysis.proving.catalogue import Figure
from sandbox.analysis.search.ranges import Range
from sandbox.analysis.search.sweep import DIRECTIONS, Sweep, spelt

_MOST_PLOTS, _MOST_DOTS, _MOST_ROWS = 4, 2000, 2000
_MOST_LEVELS, _BINS = 25, 10  # With more levels than that, the mean is of bins.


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
            yield page.gallery(_plot(sweep, figure, it) for it in ranked[:_MOST_PLOTS])
    yield page.heading("The runs")
    if len(sweep.runs) > _MOST_ROWS:
        yield page.paragraph(f"These are the first {_MOST_ROWS:,}, and --csv writes them all.")
    yield page.table(sweep.headings, list(sweep.rows())[:_MOST_ROWS])


def _plot(sweep: Sweep, figure: Figure, parameter: Range) -> Plot:
    """Return a dot for each run, and their mean along the parameter."""
    place, label = sweep.ranges.index(parameter), _labelled(parameter.name, parameter.unit)
    values = [it[place] for it in sweep.runs]
    if isinstance(values[0], str | bool):
        label = ", ".join(f"{i}: {spelt(it)}" for i, it in enumerate(parameter.levels))
        values = [parameter.levels.index(it) for it in values]
    pairs = zip(values, sweep.columns[figure], strict=True)
    points = np.array([it for it in pairs if it[1] is not None], float)
    keys = points[:, 0]
    if len(np.unique(keys)) > _MOST_LEVELS:
        keys = np.digitize(keys, np.linspace(keys.min(), keys.max(), _BINS + 1)[1:-1])
    groups = defaultdict(list)
    for key, point in zip(keys.tolist(), points, strict=True):
        groups[key].append(point)
    means = np.array([np.mean(groups[it], axis=0) for it in sorted(groups)])
    dots = points[np.random.default_rng(0).permutation(len(points))[:_MOST_DOTS]]
    curves = (
        Curve("a run", dots[:, 0], dots[:, 1], dots=True),
        Curve("mean", means[:, 0], means[:, 1]),
    )
    return Plot(f"By {parameter.name}", label, _labelled(figure.name, figure.unit), curves)


def _labelled(name: str, unit: str) -> str:
    return f"{name}, {unit}" if unit else name
