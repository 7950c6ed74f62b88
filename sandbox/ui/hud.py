"""What is written over the 3D view: the instruments, the keys and the status."""

import math
from collections.abc import Sequence

from imgui_bundle import imgui

from sandbox.render.arrays import Rgb
from sandbox.render.palette import GREEN, SKY_BLUE, VERMILLION, WHITE
from sandbox.timeline.laps import Laps, clock
from sandbox.ui.desk import Desk
from sandbox.ui.gui import ACCENT, FONT_SIZE, MUTED, TEXT, packed
from sandbox.ui.panels.engine import RPM

_BACKING: Rgb = (0.03, 0.04, 0.05)
_DIAL_START, _DIAL_SWEEP = 0.75 * math.pi, 1.5 * math.pi
_RED_LINE = 0.88


class Hud:
    """Draws into the window's list, in a rectangle of the screen. Sizes are in font heights."""

    def __init__(self, low: imgui.ImVec2, high: imgui.ImVec2) -> None:
        self._list, self._em = imgui.get_window_draw_list(), imgui.get_font_size()
        self._low, self._high = low, high

    def _text(
        self, text: str, x: float, y: float, colour: Rgb, size: float = 1.0, centred: bool = False
    ) -> None:
        imgui.push_font(None, FONT_SIZE * size)
        if centred:
            extent = imgui.calc_text_size(text)
            x, y = x - extent.x / 2, y - extent.y / 2
        self._list.add_text(imgui.ImVec2(round(x), round(y)), packed(colour), text)
        imgui.pop_font()

    def _card(self, x: float, y: float, width: float, height: float) -> None:
        corners = imgui.ImVec2(x, y), imgui.ImVec2(x + width, y + height)
        self._list.add_rect_filled(*corners, packed(_BACKING, 0.62), 0.4 * self._em)

    def banners(self, lines: Sequence[tuple[str, Rgb]]) -> None:
        """Show messages at the top."""
        em, y = self._em, self._low.y + 0.6 * self._em
        for line, colour in lines:
            text = line.encode(errors="replace").decode()  # A file's name may not be all text.
            wrap = self._high.x - self._low.x - 3 * em
            extent = imgui.calc_text_size(text, wrap_width=wrap)
            x = round((self._low.x + self._high.x - extent.x) / 2)
            self._card(x - 0.7 * em, y, extent.x + 1.4 * em, extent.y + 0.7 * em)
            place = imgui.ImVec2(x, round(y + 0.35 * em))
            self._list.add_text(imgui.get_font(), em, place, packed(colour), text, wrap)
            y += extent.y + em

    def keys(self, rows: Sequence[tuple[str, str]]) -> None:
        """List the keys in the lower left corner."""
        em, size = self._em, 0.87
        columns = zip(*rows, strict=True)
        left, right = (
            size * max(imgui.calc_text_size(it).x for it in column) for column in columns
        )
        height = (1.05 * len(rows) + 0.7) * em
        x, y = self._low.x + 0.6 * em, self._high.y - 0.6 * em - height
        self._card(x, y, left + right + 2.1 * em, height)
        for i, (key, meaning) in enumerate(rows):
            self._text(key, x + 0.6 * em, y + (0.45 + 1.05 * i) * em, ACCENT, size)
            self._text(meaning, x + left + 1.3 * em, y + (0.45 + 1.05 * i) * em, TEXT, size)

    def instruments(self, desk: Desk) -> None:
        """Show speed, revs, gear and pedals in the lower right corner."""
        car, em = desk.car, self._em
        radius = 4.1 * em
        x, y = self._high.x - radius - 1.5 * em, self._high.y - radius - 1.3 * em
        centre = imgui.ImVec2(x, y)
        self._list.add_circle_filled(centre, radius + 0.7 * em, packed(_BACKING, 0.62), 64)
        if desk.params.drive == "engine":
            revs = car["engine_speed"] / desk.params.engine.max_speed
            self._arc(centre, radius, 0.0, _RED_LINE, packed(WHITE, 0.16))
            self._arc(centre, radius, _RED_LINE, 1.0, packed(VERMILLION, 0.45))
            self._arc(centre, radius, 0.0, revs, packed(VERMILLION if revs > _RED_LINE else ACCENT))
            self._text(f"{car['engine_speed'] * RPM:.0f} rpm", x, y + 1.75 * em, TEXT, 0.93, True)
        self._text(f"{abs(car['speed']) * 3.6:.0f}", x, y - 1.15 * em, WHITE, 2.9, True)
        self._text("km/h", x, y + 0.6 * em, MUTED, 0.87, True)
        colour = ACCENT if car["gear"] == car["target_gear"] else MUTED
        gear = gear_name(int(car["target_gear"]))
        if desk.params.drive != "engine" and car["target_gear"] > 0:
            gear = "D"  # It has only the one.
        self._text(gear, x, y + 3.45 * em, colour, 1.9, True)
        self._pedal(x - 1.6 * em, y + 4.1 * em, max(car["brake"], car["handbrake"]), VERMILLION)
        if desk.source.manual:
            self._text("MANUAL", x, y - 2.85 * em, ACCENT, 0.67, True)
            self._pedal(x - 2.1 * em, y + 4.1 * em, car["clutch"], SKY_BLUE)
        self._pedal(x + 1.3 * em, y + 4.1 * em, car["throttle"], GREEN)

    def lap_times(self, laps: Laps, step: int, rate: float) -> None:
        """Show the present, the last and the best lap above the instruments."""
        em, times = self._em, laps.times
        x, y = self._high.x - 10.4 * em, self._high.y - 15.3 * em
        self._card(x, y, 9.6 * em, 4.7 * em)
        rows = (
            (
                f"Lap {len(times) + 1}",
                None if laps.began is None else step - laps.began,
                1.3,
                WHITE,
            ),
            ("Last", times[-1] if times else None, 1.0, TEXT),
            ("Best", min(times, default=None), 1.0, ACCENT),
        )
        for i, (name, steps, size, colour) in enumerate(rows):
            top = y + (0.7 + 1.25 * i) * em
            self._text(name, x + 0.7 * em, top, MUTED)
            time = "-:--.--" if steps is None else clock(steps / rate)
            self._text(time, x + 4.5 * em, top - (size - 1.0) * em, colour, size)

    def _arc(
        self, centre: imgui.ImVec2, radius: float, start: float, end: float, colour: int
    ) -> None:
        if end > start:
            first, last = (_DIAL_START + _DIAL_SWEEP * min(share, 1.0) for share in (start, end))
            self._list.path_arc_to(centre, radius, first, last, 48)
            self._list.path_stroke(colour, thickness=0.45 * self._em)

    def _pedal(self, x: float, y: float, share: float, colour: Rgb) -> None:
        for height, fill in ((1.0, packed(WHITE, 0.16)), (share, packed(colour))):
            top = imgui.ImVec2(x, y - 1.3 * self._em * height)
            self._list.add_rect_filled(top, imgui.ImVec2(x + 0.3 * self._em, y), fill)


def gear_name(gear: int) -> str:
    """Return a gear as a dashboard shows it."""
    return str(gear) if gear > 0 else "N" if gear == 0 else "R" if gear == -1 else f"R{-gear}"
