"""What the tuning panels' graphs share: axes, lines and live markers."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import numpy.typing as npt
from imgui_bundle import imgui, implot

from sandbox.render.arrays import Rgb
from sandbox.ui.gui import ALWAYS, opaque

Point = tuple[float, float]
AXIS_FLAGS = implot.AxisFlags_.no_highlight.value
X1, Y1, Y2 = implot.ImAxis_.x1.value, implot.ImAxis_.y1.value, implot.ImAxis_.y2.value
_CANVAS_ONLY = implot.Flags_.canvas_only.value


class Axis(NamedTuple):
    """What an axis is called, and the range that it shows and that points may take."""

    label: str
    low: float
    high: float

    def clamp(self, value: float) -> float:
        """Return the nearest value on the axis."""
        return min(max(value, self.low), self.high)


def begin_chart(name: str, x: Axis, y: Axis, height: float = -1.0) -> bool:
    """Begin a plot that cannot be panned. If this is true, call ``implot.end_plot``."""
    if not implot.begin_plot(f"##{name}", imgui.ImVec2(-1, height), _CANVAS_ONLY):
        return False
    margin = 0.035 * (x.high - x.low)
    implot.setup_axes(x.label, y.label, AXIS_FLAGS, AXIS_FLAGS)
    implot.setup_axes_limits(x.low - margin, x.high + margin, y.low, y.high, ALWAYS)
    return True


@lru_cache(256)
def pen(colour: Rgb, thickness: float = 1.0, alpha: float = 1.0) -> implot.Spec:
    """Return the style of a line. It is shared, so never change it."""
    return implot.Spec(line_color=opaque(colour, alpha), line_weight=thickness)


@lru_cache(256)
def _diamond(colour: Rgb, size: float) -> implot.Spec:
    return implot.Spec(
        marker=implot.Marker_.diamond.value,
        marker_size=size,
        marker_fill_color=opaque(colour),
        marker_line_color=opaque(colour),
    )


def draw_line(
    xs: npt.ArrayLike, ys: npt.ArrayLike, colour: Rgb, alpha: float = 1.0, weight: float = 1.0
) -> None:
    """Draw a line through some points."""
    spec = pen(colour, weight * imgui.get_font_size() / 7.5, alpha)
    implot.plot_line("##line", np.array(xs, float), np.array(ys, float), spec=spec)


def draw_live(live: Sequence[tuple[Point, Rgb]]) -> None:
    """Mark the present operating points with diamonds."""
    for (at, value), colour in live:
        xs = np.array([at], float)
        implot.plot_inf_lines("##at", xs, spec=pen(colour, alpha=0.35))
        marker = _diamond(colour, 0.39 * imgui.get_font_size())
        implot.plot_scatter("##live", xs, np.array([value], float), spec=marker)
