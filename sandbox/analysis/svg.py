"""Draws a plot as SVG, for a page that needs no script and no other file."""

import math
from html import escape
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sandbox.analysis.plots import Curve, Plot
from sandbox.documents.axes import Numbers

# After Okabe and Ito, for a white page.
COLOURS = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#222222", "#8c6d31"
_DASHES = "", "7 3", "2 3"  # For when the colours come round again.
_GUIDE, _GRID, _INK = "#9aa1ab", "#e6e8ec", "#444b55"
WIDTH, _LEFT, _RIGHT, _TOP, _BOTTOM = 520, 60, 504, 32, 272
_LEGEND_ROW, _LETTER = 18, 6.8  # Pixels; the second is a letter's usual width.
_LONGEST_LABEL = 40


class _Scale(NamedTuple):
    low: float
    high: float
    start: float  # In pixels.
    end: float

    def __call__(self, values: Numbers) -> Numbers:
        return self.start + (values - self.low) / (self.high - self.low) * (self.end - self.start)

    @property
    def per_pixel(self) -> float:
        return (self.high - self.low) / abs(self.end - self.start)

    def zoomed_to(self, per_pixel: float) -> "_Scale":
        middle, half = 0.5 * (self.low + self.high), 0.5 * per_pixel * abs(self.end - self.start)
        return self._replace(low=middle - half, high=middle + half)

    def ticks(self) -> list[tuple[str, float]]:
        rough = self.per_pixel * 48
        unit = 10.0 ** math.floor(math.log10(rough))
        step = next(it * unit for it in (1, 2, 5, 10) if it * unit >= rough)
        values = step * np.arange(
            math.ceil(self.low / step), self.high // step + 1, dtype=np.float64
        )
        return [(f"{it + 0.0:.7g}", at) for it, at in zip(values, self(values), strict=True)]


def svg_of(plot: Plot) -> str:
    """Return an ``svg`` element. Curves that have labels get a legend."""
    x = _scale([it.x for it in plot.curves], _LEFT, _RIGHT)
    y = _scale([it.y for it in plot.curves], _BOTTOM, _TOP)
    if plot.to_scale:
        x, y = (it.zoomed_to(max(x.per_pixel, y.per_pixel)) for it in (x, y))
    parts = [_text(_LEFT, 18, plot.title, 'font-size="14" font-weight="600"'), *_axes(plot, x, y)]
    pens = [(it, _pen(it, i)) for i, it in enumerate(plot.curves)]
    parts += [_path(it, pen, x, y) for it, pen in sorted(pens, key=lambda it: not it[0].faint)]
    left, top = float(_LEFT), _BOTTOM + 56
    for label, pen in ((it.label[:_LONGEST_LABEL], pen) for it, pen in pens if it.label):
        if left + (width := 36 + _LETTER * len(label)) > WIDTH:
            left, top = _LEFT, top + _LEGEND_ROW
        parts.append(f'<path d="M{left:.0f} {top - 4}h18" stroke-width="3" {pen}/>')
        parts.append(_text(left + 23, top, label))
        left += width
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {top + 8}" role="img" '
        f'font-family="sans-serif" font-size="12" fill="{_INK}">'
        f"<title>{escape(plot.title)}</title>{''.join(parts)}</svg>"
    )


def _scale(series: list[object], start: float, end: float) -> _Scale:
    values = np.concatenate([np.zeros(0), *(np.asarray(it, float) for it in series)])
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
    margin = 0.04 * (high - low if high - low > 1e-6 * abs(high) + 1e-12 else abs(high) or 1.0)
    return _Scale(low - margin, high + margin, start, end)


def _axes(plot: Plot, x: _Scale, y: _Scale) -> list[str]:
    middle = 'text-anchor="middle"'
    grid = [f"M{at:.1f} {_TOP}V{_BOTTOM}" for _, at in x.ticks()]
    grid += [f"M{_LEFT} {at:.1f}H{_RIGHT}" for _, at in y.ticks()]
    return [
        f'<path d="{"".join(grid)}" stroke="{_GRID}"/>',
        f'<path d="M{_LEFT} {_TOP}V{_BOTTOM}H{_RIGHT}" stroke="{_GUIDE}" fill="none"/>',
        *(_text(at, _BOTTOM + 16, label, middle) for label, at in x.ticks()),
        *(_text(_LEFT - 6, at + 4, label, 'text-anchor="end"') for label, at in y.ticks()),
        _text((_LEFT + _RIGHT) / 2, _BOTTOM + 35, plot.x_label, middle),
        _text(-(_TOP + _BOTTOM) / 2, 14, plot.y_label, f'{middle} transform="rotate(-90)"'),
    ]


def _text(x: float, y: float, text: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(text)}</text>'


def _pen(curve: Curve, place: int) -> str:
    lap, colour = divmod(place if curve.colour is None else curve.colour, len(COLOURS))
    if curve.faint:
        return f'stroke="{_GUIDE}"'
    dashes = "" if curve.dots else _DASHES[lap % len(_DASHES)]
    return f'stroke="{COLOURS[colour]}"' + f' stroke-dasharray="{dashes}"' * bool(dashes)


def _path(curve: Curve, pen: str, x: _Scale, y: _Scale) -> str:
    """Keep only the points that move by a pixel, so that a long run makes a small file."""
    points = np.c_[x(np.asarray(curve.x, float)), y(np.asarray(curve.y, float))]
    gaps = [-1, *np.flatnonzero(~np.isfinite(points).all(1)).tolist(), len(points)]
    moves = []
    for run in (points[a + 1 : b] for a, b in pairwise(gaps) if b > a + 1):
        moved = np.r_[True, np.diff(run.round(), axis=0).any(1)]
        places = [f"{a:.1f} {b:.1f}" for a, b in run[moved].tolist()]
        moves += [f"M{it}h0" for it in places] if curve.dots else [f"M{' '.join(places)}h0"]
    width = 5.5 if curve.dots else 1.3 if curve.faint else 1.8
    return (
        f'<path d="{"".join(moves)}" fill="none" stroke-width="{width}" stroke-linecap="round" '
        f'stroke-linejoin="round" {pen}/>'
    )
