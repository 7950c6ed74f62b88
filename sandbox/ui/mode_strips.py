"""A strip for each wheel, coloured by what it is doing."""

import numpy as np
from imgui_bundle import imgui, implot

from sandbox.render.arrays import rgb
from sandbox.render.palette import SKY_BLUE, VERMILLION, WHITE
from sandbox.timeline.wheel_modes import MODES, modes_of, runs_of
from sandbox.ui.desk import Desk
from sandbox.ui.gui import opaque, packed
from sandbox.ui.wheel_names import wheel_names

COLOURS = (WHITE, rgb("#3d4654"), VERMILLION, SKY_BLUE)  # Rolling is the rule, so it is quiet.
_HALF_HEIGHT = 0.4


def draw_mode_strips(desk: Desk, height: float) -> None:
    """Fill the current plot, whose time axis is set up."""
    traces, names, axis = desk.traces, wheel_names(desk.params), implot.ImAxis_.y1.value
    em, count = imgui.get_font_size(), len(names)
    room = max(height - 4.0 * em, em)  # Less the legend and the times.
    every = int(np.ceil(0.8 * em * count / room))
    implot.setup_axis(axis, None, implot.AxisFlags_.no_grid_lines.value)
    implot.setup_axis_limits(
        axis, 0.5 - count, 0.5 + 2.1 * em * count / room, imgui.Cond_.always.value
    )
    implot.setup_axis_ticks(
        axis, [-float(it) for it in range(0, count, every)], names[::every], False
    )
    flags = implot.LegendFlags_.horizontal.value | implot.LegendFlags_.no_buttons.value
    implot.setup_legend(implot.Location_.north_west.value, flags)
    for name, colour in zip(MODES, COLOURS, strict=True):
        implot.plot_dummy(name, implot.Spec(line_color=opaque(colour)))
    if not len(traces.times):
        return
    # A sample tells of the time since the one before.
    edges = [traces.times[0] - 1.0 / desk.source.document.rate, *traces.times.tolist()]
    canvas, fills = implot.get_plot_draw_list(), [packed(it) for it in COLOURS]
    implot.push_plot_clip_rect()
    for wheel, modes in enumerate(modes_of(traces.of_wheels)):
        for first, end, mode in runs_of(modes):
            low = implot.plot_to_pixels(edges[first], _HALF_HEIGHT - wheel)
            high = implot.plot_to_pixels(edges[end], -_HALF_HEIGHT - wheel)
            high.x = max(high.x, low.x + 1.0)
            canvas.add_rect_filled(low, high, fills[mode])
    implot.pop_plot_clip_rect()
