"""A plot of any channel against time."""

import math
from typing import NamedTuple

import numpy as np
from imgui_bundle import imgui, implot

from sandbox.render.arrays import Floats, Rgb
from sandbox.render.palette import GHOST_COLOURS, SKY_BLUE
from sandbox.timeline.series import Series
from sandbox.ui.charts import Y1, pen
from sandbox.ui.desk import Desk
from sandbox.ui.gui import ALWAYS
from sandbox.ui.time_axis import PLOT_FLAGS, TimeAxis, keep, kept
from sandbox.ui.wheel_names import wheel_colour, wheel_names
from sandbox.ui.widgets import explain, label_of, note

WHEEL_MODES = "Wheel modes"
MOST_IN_LEGEND = 6
MOST_LISTED = 300
_LEAST_RANGE = {"N": 100.0, "N m": 10.0, "m": 1e-3, "rad": 0.01}  # Keeps noise from filling a plot.
_LEGEND = implot.Location_.north_west.value, implot.LegendFlags_.horizontal.value
_TALLEST = imgui.ComboFlags_.height_largest.value
_MODES_MEANING = "Whether each wheel is in the air, rolling, sliding or held."


def _title_of(series: Series) -> str:
    kind, _, name = series.owner.partition(".")
    owner = "wheel" if series.of_wheel else name or kind.replace("joint", "joint ")
    title = label_of(f"{owner} {series.name}".strip()).replace("#", "\N{MUSIC SHARP SIGN}")
    return f"{title} ({series.unit})" if series.unit else title


def _number(value: float) -> str:
    return f"{value:.0f}" if 1e3 <= abs(value) < 1e7 else f"{round(value, 5) + 0.0:.3g}"


def _range_of(values: Floats) -> tuple[float, float]:
    """Return the least and the greatest of those that are finite."""
    if not len(values):
        return 0.0, 0.0
    low, high = values.item(values.argmin()), values.item(values.argmax())
    is_finite = math.isfinite(low) and math.isfinite(high)
    return (low, high) if is_finite else _range_of(values[np.isfinite(values)])


def wheel_entries(desk: Desk) -> list[tuple[str, int]]:
    """Return each wheel's name in a legend, and its colour's number. Many wheels go by axle."""
    names = wheel_names(desk.params)
    if len(names) <= MOST_IN_LEGEND:
        return [(name, wheel) for wheel, name in enumerate(names)]
    axles = {wheel: (str(i + 1), i) for i, axle in enumerate(desk.params.axles) for wheel in axle}
    return [axles.get(wheel, ("", len(names))) for wheel in range(len(names))]


class _GhostLine(NamedTuple):
    line: int  # Among those of the plot.
    colour: Rgb
    times: Floats
    values: Floats


def _ghost_lines(desk: Desk, series: list[Series]) -> list[_GhostLine]:
    """Return what the ghosts have in the window. Wheels have colours, so only one ghost shows."""
    traces, what_if, lines = desk.traces, desk.what_if, []
    ghosts = [it for it in what_if.ghosts if it.shown]
    if len(series) > 1:
        ghosts = [it for it in ghosts if it is what_if.chosen] or ghosts[-1:]
    for ghost in ghosts:
        if track := ghost.track:
            seen = slice(*track.times.searchsorted([traces.start, traces.start + traces.seconds]))
            lines += [
                _GhostLine(line, GHOST_COLOURS[ghost.number], track.times[seen], values[seen])
                for line, values in enumerate(map(track.values, series))
                if values is not None
            ]
    return lines


class Plot:
    """A list to search, over a plot. A wheel's channel is plotted for all the wheels at once."""

    def __init__(self, name: str, title: str) -> None:
        self.title = title  # Or, until it is first drawn, the name of a channel.
        self._name, self._axis = f"plot.{name}", TimeAxis(f"plot.{name}.area")
        self._series: list[Series] = []
        self._choices: dict[str, list[int]] = {}
        self._typed = ""

    def _follow(self, desk: Desk) -> None:
        """List the channels anew if the vehicle has changed."""
        if self._series is not desk.traces.series:
            self._series = desk.traces.series
            self._choices = {WHEEL_MODES: []} if desk.player else {}
            for index, series in enumerate(self._series):
                self._choices.setdefault(_title_of(series), []).append(index)
            named = (_title_of(it) for it in self._series if it.name == self.title)
            self.title = next(named, self.title)

    def offers(self, desk: Desk, title: str) -> bool:
        """Tell whether the scene has a channel of that title."""
        self._follow(desk)
        return title in self._choices

    def choose(self, desk: Desk, width: float = -1.0) -> bool:
        """Show the list, and tell whether the user has just chosen from it."""
        self._follow(desk)
        imgui.set_next_item_width(width)
        if not imgui.begin_combo("##channel", self.title, _TALLEST):
            desk.mark(self._name)
            return False
        if imgui.is_window_appearing():
            self._typed = ""
            imgui.set_keyboard_focus_here()
        imgui.set_next_item_width(-1)
        self._typed = imgui.input_text_with_hint("##search", "Search", self._typed)[1]
        found, chosen = self._matching(), None
        if found and any(map(imgui.is_key_pressed, (imgui.Key.enter, imgui.Key.keypad_enter))):
            chosen = found[0]
        em = imgui.get_font_size()
        imgui.begin_child(
            "found", imgui.ImVec2(max(imgui.get_content_region_avail().x, 18 * em), 18 * em)
        )
        for title in found[:MOST_LISTED]:
            if imgui.selectable(title, title == self.title)[0]:
                chosen = title
            explain(self._meaning_of(title))
            desk.mark(f"{self._name}={title}")
        if not 0 < len(found) <= MOST_LISTED:
            note(f"Type to find {len(found) - MOST_LISTED} more." if found else "Nothing matches.")
        imgui.end_child()
        if chosen or imgui.is_key_pressed(imgui.Key.escape):
            self.title = chosen or self.title
            imgui.close_current_popup()
        imgui.end_combo()
        return chosen is not None

    def _meaning_of(self, title: str) -> str:
        indices = self._choices[title]
        return self._series[indices[0]].meaning if indices else _MODES_MEANING

    def _matching(self) -> list[str]:
        """Return the titles that hold every typed word, shortest first, then go by meanings."""
        words = self._typed.lower().replace("_", " ").split()
        if not words:
            return list(self._choices)
        titled = [it for it in self._choices if all(word in it.lower() for word in words)]
        meant = [
            it
            for it in self._choices
            if all(word in f"{it} {self._meaning_of(it)}".lower() for word in words)
        ]
        return list(dict.fromkeys(sorted(titled, key=len) + meant))

    def draw(self, desk: Desk, height: float, labelled: bool = True) -> None:
        """Show the plot. Only a ``labelled`` one has times under it."""
        width = imgui.get_content_region_avail().x
        if not implot.begin_plot("##plot", imgui.ImVec2(-1, height), PLOT_FLAGS):
            return
        self._axis.set_up(desk, labelled)
        if indices := self._choices.get(self.title):
            self._draw_lines(desk, indices, width, height)
        elif indices is not None:
            from sandbox.ui.mode_strips import draw_mode_strips

            draw_mode_strips(desk, height + (0.0 if labelled else 1.3 * imgui.get_font_size()))
        self._axis.finish(desk)
        implot.end_plot()

    def _draw_lines(self, desk: Desk, indices: list[int], width: float, height: float) -> None:
        traces, first, em = desk.traces, self._series[indices[0]], imgui.get_font_size()
        lines = traces.values(indices)
        ghosts = _ghost_lines(desk, [self._series[index] for index in indices])
        low, high = _range_of(np.concatenate([lines.ravel(), *(it.values for it in ghosts)]))
        spread = max(high - low, _LEAST_RANGE.get(first.unit, 0.1), 0.02 * abs(high))
        legend = min(2.2 * em / max(height - 4 * em, em), 0.6) if first.of_wheel else 0.0
        implot.setup_axis_limits(
            Y1,
            low - 0.1 * spread,
            low + (1.1 + legend) * spread,
            ALWAYS,
        )
        implot.setup_legend(*_LEGEND)
        entries = wheel_entries(desk) if first.of_wheel else [("", i) for i in range(len(lines))]
        labels = [name for name, _ in entries]
        if (
            desk.source.paused
            and len(lines) <= MOST_IN_LEGEND
            and width > (5 + 6 * len(lines)) * em
        ):
            now = traces.read(desk.frame)[indices].tolist()
            labels = [f"{name} {_number(it)}".strip() for name, it in zip(labels, now, strict=True)]
        for label, (_, entry), values in zip(labels, entries, lines, strict=True):
            colour = wheel_colour(entry) if len(lines) > 1 else SKY_BLUE
            spec = pen(colour, em / 9)
            implot.plot_line(
                f"{label}###{entry}" if label else f"##{entry}", traces.times, values, spec=spec
            )
        for ghost in ghosts:
            colour = wheel_colour(entries[ghost.line][1]) if len(lines) > 1 else ghost.colour
            spec = pen(colour, em / 12, 0.5 if len(lines) > 1 else 1.0)
            implot.plot_line("##ghost", ghost.times, ghost.values, spec=spec)
        if implot.is_plot_hovered() and len(traces.times):
            sample = np.abs(traces.times - implot.get_plot_mouse_pos().x).argmin()
            names = wheel_names(desk.params) if first.of_wheel else [""] * len(lines)
            rows = [
                f"{name}  {_number(values[sample])} {first.unit}".strip()
                for name, values in zip(names, lines, strict=True)
            ]
            imgui.begin_tooltip()
            imgui.text_disabled(f"{traces.times[sample]:.2f} s")
            imgui.text_unformatted("\n".join(rows))
            imgui.end_tooltip()


class PlotPanel:
    """One plot, which begins with a channel and keeps what the user chooses instead."""

    def __init__(self, desk: Desk, channel: str) -> None:
        self._name, self.plot = channel, Plot(channel, channel)
        chosen = dict(kept(desk).channels).get(channel, "")
        if self.plot.offers(desk, chosen):
            self.plot.title = chosen

    def __call__(self, desk: Desk) -> None:
        if self.plot.choose(desk):
            channels = dict(kept(desk).channels) | {self._name: self.plot.title}
            keep(desk, channels=tuple(channels.items()))
        self.plot.draw(desk, max(imgui.get_content_region_avail().y, 1.0))
