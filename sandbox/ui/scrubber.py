"""The bar of the timeline: the steps that can be seen, the stretch, marks and the playhead."""

from imgui_bundle import imgui

from sandbox.analysis.doctor.finding import Finding
from sandbox.render.palette import GREY, SKY_BLUE, VERMILLION, WHITE
from sandbox.timeline.source import Source
from sandbox.ui.desk import Desk
from sandbox.ui.gui import ACCENT, MUTED, TEXT, packed
from sandbox.ui.widgets import explain

_HELP = (
    "Drag to rewind, and scroll to step. Drag with the right button, or Shift, to mark a stretch."
)
_BUTTONS = imgui.ButtonFlags_.mouse_button_left.value | imgui.ButtonFlags_.mouse_button_right.value
_TICKS = (0.1, 0.5, 1.0, 5.0, 10.0, 30.0, 60.0, 300.0, 3600.0)  # s
_MARKS = 0.4  # The share of its height, from the bottom, that events have.
_MOST_TOLD = 3  # Events in one tooltip.
_GRAB = 0.4  # Font heights from an end of the stretch within which a drag moves that end.


class Scrubber:
    """While the mouse is down, the bar keeps the steps that it had."""

    def __init__(self) -> None:
        self._steps, self._left, self._width = range(1), 0.0, 1.0
        self._anchor: int | None = None  # The end of the stretch that stays, while it is marked.

    def draw(self, desk: Desk, width: float) -> None:
        """Show it, and follow the mouse."""
        source = desk.source
        imgui.invisible_button("time", imgui.ImVec2(width, imgui.get_frame_height()), _BUTTONS)
        desk.mark("timeline")
        low, high = imgui.get_item_rect_min(), imgui.get_item_rect_max()
        self._left, self._width = low.x + 3 * desk.gui.scale, width - 6 * desk.gui.scale
        floor = high.y - _MARKS * (high.y - low.y)
        is_low = imgui.is_item_hovered() and imgui.get_mouse_pos().y >= floor
        events = self._events_at_mouse(desk) if is_low else []
        if imgui.is_item_active():
            self._drag(source)
            if events and imgui.is_item_activated() and self._anchor is None:
                desk.diagnosis.show(events[0])
                desk.wanted_panels.append("Diagnosis")
        else:
            self._steps = source.steps
            self._hover(source, events)
        self._paint(source, low, high, desk.gui.scale)
        self._paint_events(desk, floor, high.y)

    def _events_at_mouse(self, desk: Desk) -> list[Finding]:
        """Return those that begin near it, nearest first."""
        near = [it for it in desk.diagnosis.findings if self._is_at(it.step or 0)]
        x = imgui.get_mouse_pos().x
        return sorted(
            near, key=lambda it: (abs(self._x_of(it.step or 0) - x), it.severity == "note")
        )

    def _paint_events(self, desk: Desk, top: float, bottom: float) -> None:
        """Each has a wedge where it begins, and a line for as long as it lasts."""
        if not (findings := desk.diagnosis.findings):
            return
        canvas, scale = imgui.get_window_draw_list(), desk.gui.scale
        size, point = 4 * scale, imgui.ImVec2
        for it in sorted(findings, key=lambda it: it.severity != "note"):
            left, right = self._x_of(it.step or 0), self._x_of(it.last_step or 0)
            ink = packed(GREY if it.severity == "note" else VERMILLION)
            canvas.add_rect_filled(point(left, bottom - 2 * scale), point(right, bottom), ink)
            feet = point(left + size, bottom), point(left - size, bottom)
            canvas.add_triangle_filled(*feet, point(left, top), ink)
            desk.mark(f"mark {it.kind}", point(left, bottom - 2 * scale))

    def _x_of(self, step: float) -> float:
        share = (step - self._steps[0]) / max(len(self._steps) - 1, 1)
        return round(self._left + self._width * min(max(share, 0.0), 1.0))

    def _step_at_mouse(self) -> int:
        share = min(max((imgui.get_mouse_pos().x - self._left) / self._width, 0.0), 1.0)
        return self._steps[round(share * (len(self._steps) - 1))]

    def _is_at(self, step: int) -> bool:
        return abs(imgui.get_mouse_pos().x - self._x_of(step)) < _GRAB * imgui.get_font_size()

    def _drag(self, source: Source) -> None:
        step = self._step_at_mouse()
        if imgui.is_item_activated():
            self._anchor = None
            if imgui.is_mouse_down(1) or imgui.get_io().key_shift:
                ends = (source.stretch[0], source.stretch[-1]) if source.stretch else ()
                kept = (ends[1 - i] for i, end in enumerate(ends) if self._is_at(end))
                self._anchor = next(kept, step)
            step = next((it for it in source.bookmarks.copy() if self._is_at(it)), step)
        elif not (imgui.get_io().mouse_delta.x or self._anchor is not None):
            return
        if self._anchor is None:
            source.seek(source.steps[-1] if step == self._steps[-1] else step)
            return
        first, last = sorted((self._anchor, step))
        source.marked = range(first, last + 1) if last > first else None
        source.seek(source.cursor)

    def _hover(self, source: Source, events: list[Finding]) -> None:
        if not imgui.is_item_hovered():
            return
        names = [name for step, name in source.bookmarks.copy().items() if self._is_at(step)]
        rate = source.document.rate
        names += [f"{(it.step or 0) / rate:.2f} s: {it.message}" for it in events[:_MOST_TOLD]]
        explain("\n".join(names) or _HELP)
        if notches := round(imgui.get_io().mouse_wheel):
            source.seek(source.cursor + notches)

    def _paint(self, source: Source, low: imgui.ImVec2, high: imgui.ImVec2, scale: float) -> None:
        canvas, rate, steps = imgui.get_window_draw_list(), source.document.rate, self._steps
        canvas.add_rect_filled(low, high, imgui.get_color_u32(imgui.Col_.frame_bg.value), 4 * scale)

        def band(left: float, right: float, colour: int, top: float = low.y) -> None:
            canvas.add_rect_filled(imgui.ImVec2(left, top), imgui.ImVec2(right, high.y), colour)

        seconds = max(len(steps) - 1, 1) / rate
        every = next((it for it in _TICKS if it / seconds * self._width > 24 * scale), seconds)
        ink, top = packed(MUTED, 0.5), high.y - 4 * scale
        start, gap = steps[0] / rate / every, self._width * every / seconds
        for tick in range(int(start) + 1, int(steps[-1] / rate / every) + 1):
            left = round(self._left + (tick - start) * gap, 0)
            band(left, left + scale, ink, top)
        if stretch := source.stretch:
            left, right = self._x_of(stretch[0]), self._x_of(stretch[-1])
            band(left, right, packed(SKY_BLUE, 0.22))
            for x in left, right:
                band(x - scale, x + scale, packed(SKY_BLUE))
        for step in (it for it in source.bookmarks.copy() if it in steps):
            x, size = self._x_of(step), 5 * scale
            ends = imgui.ImVec2(x - size, low.y), imgui.ImVec2(x + size, low.y)
            canvas.add_triangle_filled(*ends, imgui.ImVec2(x, low.y + 1.4 * size), packed(WHITE))
        x = self._x_of(source.cursor)
        band(x - 1.5 * scale, x + 1.5 * scale, packed(ACCENT))

        step, last = source.cursor, source.steps[-1]
        caption = f"{step / rate:.2f} s of {last / rate:.2f} s,  step {step}"
        text = imgui.calc_text_size(caption)
        if text.x < self._width:
            place = round((low.x + high.x - text.x) / 2), round((low.y + high.y - text.y) / 2)
            ends = imgui.ImVec2(*place), imgui.ImVec2(place[0] + text.x, place[1] + text.y)
            backing = imgui.get_color_u32(imgui.Col_.frame_bg.value, 0.8)  # Or lines would cut it.
            canvas.add_rect_filled(*ends, backing, 3 * scale)
            canvas.add_text(imgui.ImVec2(*place), packed(TEXT), caption)
