"""A client's error, snaps and bandwidth over time, above the parameters of its network."""

from collections.abc import Sequence

import numpy as np
from imgui_bundle import imgui, implot

from sandbox.render.arrays import Rgb
from sandbox.render.palette import ORANGE, SKY_BLUE, VERMILLION
from sandbox.timeline.series import owner_of
from sandbox.ui.charts import X1, Axis, begin_chart, draw_line
from sandbox.ui.desk import Desk
from sandbox.ui.gui import opaque
from sandbox.ui.panels.members import MembersPanel


class NetworkPanel(MembersPanel):
    """The plots are of the frames, so they follow a rewind and play from a recording."""

    def __call__(self, desk: Desk) -> None:
        params = desk.frame.tuning.member_params(self._members[0])
        pair = ("all", ORANGE), ("own car", SKY_BLUE)
        _plot(desk, "Error (m)", ("error", "car_error"), pair, 0.02, params.snap_distance)
        _plot(desk, "Snaps", ("snaps", "car_snaps"), pair, 4.0, None)
        _plot(
            desk,
            "Bandwidth (kbit/s)",
            ("bandwidth",),
            (("received", ORANGE),),
            params.budget,
            params.budget,
        )
        super().__call__(desk)


def _plot(
    desk: Desk,
    title: str,
    channels: Sequence[str],
    legend: Sequence[tuple[str, Rgb]],
    least_top: float,
    limit: float | None,
) -> None:
    traces, now = desk.traces, desk.frame.table("networks")
    imgui.text_unformatted(title)
    for channel, (name, colour) in zip(channels, legend, strict=True):
        imgui.same_line()
        imgui.text_colored(opaque(colour), f" {name} {now[channel][0]:.3g}" if len(now) else "")
    owner = owner_of(desk.source.cast.members_of("networks")[0])
    values = [traces.of_owner(owner, it) for it in channels]
    top = 1.15 * float(np.nan_to_num(values).max(initial=least_top))
    times = Axis("", traces.start, traces.start + traces.seconds)
    if begin_chart(title, times, Axis("", -0.03 * top, top), 6.0 * imgui.get_font_size()):
        implot.setup_axis_format(X1, "%g s")
        if limit is not None:
            draw_line([times.low, times.high], [limit, limit], VERMILLION, weight=0.5)
        for series, (_, colour) in zip(values, legend, strict=True):
            draw_line(traces.times, series, colour, weight=0.8)
        implot.end_plot()
    desk.mark(f"network plot {channels[0]}")
