"""How much of the plots' window each damper has spent at each speed."""

import numpy as np
from imgui_bundle import imgui, implot

from sandbox.render.arrays import Rgb
from sandbox.timeline.wheel_modes import KNEE, Floats, damper_shares, histogram_of
from sandbox.ui.desk import Desk
from sandbox.ui.gui import opaque
from sandbox.ui.panels.plot import wheel_entries
from sandbox.ui.time_axis import PLOT_FLAGS
from sandbox.ui.wheel_names import side_of, wheel_colour, wheel_names
from sandbox.ui.widgets import explain, note

BIN = 0.02  # m/s; an odd number of half bins makes the knee, so that no bin lies across it.
BINS_A_SIDE = 15
_CENTRES = 1e3 * BIN * np.arange(-BINS_A_SIDE, BINS_A_SIDE + 1)
_SLOW = np.abs(_CENTRES) < 1e3 * KNEE
_FLAGS = PLOT_FLAGS | implot.Flags_.no_inputs.value  # The mouse's wheel scrolls the panel.


def dampers_panel(desk: Desk) -> None:
    """Show a histogram for each wheel on an axle, as seen from above, all to one scale."""
    params, em = desk.params, imgui.get_font_size()
    names, speeds = wheel_names(params), desk.traces.of_wheels("jounce_rate")
    colours = [wheel_colour(entry) for _, entry in wheel_entries(desk)]
    axles = [sorted(axle, key=lambda it: -side_of(params, it)) for axle in params.axles]
    shares = {it: histogram_of(speeds[it], BIN, BINS_A_SIDE) for axle in axles for it in axle}
    note(f"Time at each speed in mm/s, over {desk.traces.seconds:g} s. Bump is to the right.")
    rows = [axle[first : first + 2] for axle in axles for first in range(0, len(axle), 2)]
    room = imgui.get_content_region_avail().y / max(len(rows), 1)
    height = max(room - em - 2.5 * imgui.get_style().item_spacing.y, 6 * em)
    top = 1.1 * max((it.max() for it in shares.values()), default=0.0) or 1.0
    if not imgui.begin_table("dampers", 2):
        return
    for row in rows:
        imgui.table_next_row()
        for wheel in row:
            imgui.table_next_column()
            imgui.text_unformatted(names[wheel])
            imgui.same_line()
            bands = damper_shares(speeds[wheel])
            note("Rebound {:.0f} + {:.0f}%, bump {:.0f} + {:.0f}%".format(*bands))
            explain(
                f"In the order of the axis: fast, slow, slow, fast. Slow is to {1e3 * KNEE:g} mm/s."
            )
            _draw_histogram(wheel, colours[wheel], shares[wheel], top, height)
            desk.mark(f"dampers.{names[wheel]}")
    imgui.end_table()


def _draw_histogram(wheel: int, colour: Rgb, shares: Floats, top: float, height: float) -> None:
    if implot.begin_plot(f"##{wheel}", imgui.ImVec2(-1, height), _FLAGS):
        edge = _CENTRES[-1] + 2e3 * BIN
        implot.setup_axis_format(implot.ImAxis_.y1.value, "%g%%")
        implot.setup_axes_limits(-edge, edge, 0.0, top, imgui.Cond_.always.value)
        for bins, alpha in ((_SLOW, 1.0), (~_SLOW, 0.55)):
            spec = implot.Spec(fill_color=opaque(colour, alpha), line_color=opaque(colour, 0.0))
            implot.plot_bars(f"##{alpha}", _CENTRES[bins], shares[bins], 850 * BIN, spec=spec)
        implot.end_plot()
