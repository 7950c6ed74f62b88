"""Which parameters matter: how much of a figure's variance goes with each.

The figure is fitted by a curve in each parameter, and by the products of pairs of those if there
are runs enough. A parameter's share is what the fit loses without all its terms, which estimates
Sobol's total index. An interaction counts for both its parameters, so shares can add up to over 1.
"""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from sandbox.analysis.search.ranges import Range, Value, Values
from sandbox.documents.axes import Numbers

_MOST_DEGREE = 4
_MOST_TERMS = 200
_TREND = 0.5  # The share of a curve that a straight line must hold, to give it a direction.


class Influence(NamedTuple):
    """What one parameter does to one figure."""

    parameter: Range
    share: float
    direction: int  # 1 if the figure rises with it, -1 if it falls, or else 0.


class Ranking(NamedTuple):
    """The strongest comes first. ``remark`` says why any is left out."""

    influences: list[Influence]
    unexplained: float = 0.0
    remark: str = ""


def ranking(
    ranges: Sequence[Range], runs: Sequence[Values], figure: Sequence[float | None]
) -> Ranking:
    """Rank the parameters by the runs that have a figure."""
    rows = [i for i, it in enumerate(figure) if it is not None]
    found = np.array([figure[i] for i in rows], float)
    if len(rows) > 1 and np.ptp(found) <= 1e-9 * abs(found).max():
        return Ranking([], remark="it is the same in every run")
    columns = [[runs[row][i] for row in rows] for i in range(len(ranges))]
    is_grid = len(rows) == np.prod([float(len(set(it))) for it in columns])
    if len(rows) < 2 or not (terms := _terms(columns, len(rows) if is_grid else len(rows) // 2)):
        return Ranking([], remark="too few runs gave it")
    found -= found.mean()
    owners = [it for it, block in terms.items() for _ in block.T]
    basis = np.hstack(list(terms.values()))
    basis -= basis.mean(axis=0)
    products, moments, total = basis.T @ basis, basis.T @ found, float(found @ found)

    def explained(kept: list[bool]) -> float:
        weights = np.linalg.lstsq(products[np.ix_(kept, kept)], moments[kept], 1e-10)[0]
        return float(weights @ moments[kept]) / total

    whole, influences, unranked = explained([True] * len(owners)), [], []
    for i, parameter in enumerate(ranges):
        if (i,) not in owners:
            unranked.append(f"only one value of {parameter.name} gave it")
            continue
        others = [i not in it for it in owners]
        share, direction = max(whole - explained(others), 0.0), 0
        if share > 1e-6 and not isinstance(columns[i][0], str):
            others[line := owners.index((i,))] = True
            weights = np.linalg.lstsq(products[np.ix_(others, others)], moments[others], 1e-10)[0]
            if explained(others) - (whole - share) > _TREND * share:
                direction = int(np.sign(weights[sum(others[:line])]))
        influences.append(Influence(parameter, share, direction))
    influences.sort(key=lambda it: -it.share)
    return Ranking(influences, max(1.0 - whole, 0.0), "; ".join(unranked))


def _terms(columns: list[list[Value]], room: int) -> dict[tuple[int, ...], Numbers]:
    """Return the richest terms that there is room for, by the parameters that are in them."""
    for degree, in_pairs in (_MOST_DEGREE, 2), (3, 1), (2, 1), (2, 0), (1, 0):
        curves = [_curves(it, degree) for it in columns]
        pairs = list(combinations(range(len(columns)), 2))
        widths = [min(it.shape[1], in_pairs) for it in curves]
        count = sum(it.shape[1] for it in curves) + sum(widths[i] * widths[k] for i, k in pairs)
        if count < min(room, _MOST_TERMS):
            terms: dict[tuple[int, ...], Numbers] = {(i,): it for i, it in enumerate(curves)}
            for i, k in pairs:
                both = curves[i][:, :in_pairs, None] * curves[k][:, None, :in_pairs]
                terms[i, k] = both.reshape(len(both), -1)
            return terms
    return {}


def _curves(values: list[Value], degree: int) -> Numbers:
    """Return Legendre's polynomials of a number, or for words a column for each but one."""
    levels = sorted(set(values))
    if isinstance(levels[0], str) or len(levels) == 1:
        marks = np.array([[it == level for level in levels[1:]] for it in values], float)
        return np.asarray(marks - marks.mean(axis=0))
    numbers = np.array(values, float)
    scaled = 2.0 * (numbers - numbers.min()) / np.ptp(numbers) - 1.0
    return np.polynomial.legendre.legvander(scaled, min(degree, len(levels) - 1))[:, 1:]
