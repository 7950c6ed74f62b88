"""A plot as data, which a report draws as SVG and a panel draws live."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy.typing as npt


class Curve(NamedTuple):
    """A line through points, or the points alone. A NaN leaves a gap."""

    label: str
    x: npt.ArrayLike
    y: npt.ArrayLike
    dots: bool = False
    colour: int | None = None  # Its place in the palette. By default, its place in the plot.
    faint: bool = False  # It is a guide, such as the edge of a road.


class Plot(NamedTuple):
    """Curves on one pair of axes."""

    title: str
    x_label: str
    y_label: str
    curves: Sequence[Curve]
    to_scale: bool = False  # Both axes have one scale, as in a map.
