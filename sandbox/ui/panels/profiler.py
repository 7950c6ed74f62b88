"""Where the time goes. Steps and pictures are timed only while this can be seen."""

from imgui_bundle import imgui

from sandbox.render.palette import SKY_BLUE
from sandbox.timeline.profile import Cost, Tally, pace_of
from sandbox.ui.desk import Desk
from sandbox.ui.gui import packed
from sandbox.ui.widgets import explain, label_of, note

REFRESH_SECONDS = 0.25  # Any faster, and the numbers could not be read.


class ProfilerPanel:
    """Shows the mean and the worst of the latest steps and pictures."""

    def __init__(self, desk: Desk) -> None:
        self.steps, self.pictures = Tally(), Tally()
        self.counts: dict[str, int] = {}
        self._pace: float | None = None
        self._age = 0.0

    def __call__(self, desk: Desk) -> None:
        desk.stopwatch.wanted = True
        self._age += desk.elapsed
        if self._age > REFRESH_SECONDS or not self.pictures.count:
            self._refresh(desk)
        if self.steps.count:
            self._draw_summary(desk)
        if imgui.begin_table("halves", 2, imgui.TableFlags_.borders_inner_v.value):
            imgui.table_next_column()
            if self.steps.count:
                _draw_costs("A step", self.steps)
            else:
                note("No step has been simulated since this opened. A replay simulates none.")
            imgui.table_next_column()
            _draw_costs("A picture", self.pictures)
            imgui.end_table()

    def _refresh(self, desk: Desk) -> None:
        self._age, self.pictures = 0.0, Tally(desk.stopwatch.pictures)
        if profiles := list(desk.source.profiles):
            self.steps, self.counts = Tally(it.seconds for it in profiles), profiles[-1].counts
        self._pace = None if desk.source.paused else pace_of(profiles, desk.source.document.rate)

    def _draw_summary(self, desk: Desk) -> None:
        most = 1e3 / desk.source.document.rate / self.steps.total.mean
        pace = "-" if self._pace is None else f"{self._pace:.2f}"
        cells = [(label_of(name), f"{count:,}", "") for name, count in self.counts.items()]
        cells += [
            ("Real time", pace, "Simulated seconds in each real one."),
            ("At most", f"{most:.1f}", "What that would be if no step waited for its time."),
        ]
        if imgui.begin_table("counts", len(cells)):
            for name, value, meaning in cells:
                imgui.table_next_column()
                imgui.text_disabled(name)
                explain(meaning)
                imgui.text_unformatted(value)
            imgui.end_table()
        imgui.separator()


def _draw_costs(title: str, tally: Tally) -> None:
    em, total = imgui.get_font_size(), tally.total
    imgui.push_style_var_y(imgui.StyleVar_.cell_padding.value, em / 15)
    if imgui.begin_table(title, 3):
        imgui.table_setup_column("")
        for heading in ("Mean", "Worst"):
            imgui.table_setup_column(heading, imgui.TableColumnFlags_.width_fixed.value, 3.3 * em)
        imgui.table_next_column()
        imgui.text_disabled(f"{title}, in ms")
        for heading in ("Mean", "Worst"):
            _draw_number(heading, muted=True)
        for name, cost in tally.parts.items():
            _draw_row(
                label_of(name) if name.islower() else name, cost, cost.mean / (total.mean or 1.0)
            )
        _draw_row("Total", total, 0.0)
        imgui.end_table()
    imgui.pop_style_var()


def _draw_row(label: str, cost: Cost, share: float) -> None:
    imgui.table_next_column()
    corner, width = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x
    end = imgui.ImVec2(corner.x + share * width, corner.y + imgui.get_font_size())
    imgui.get_window_draw_list().add_rect_filled(corner, end, packed(SKY_BLUE, 0.35))
    imgui.text_unformatted(label)
    _draw_number(f"{cost.mean:.3f}", muted=False)
    _draw_number(f"{cost.worst:.3f}", muted=True)


def _draw_number(text: str, muted: bool) -> None:
    imgui.table_next_column()
    spare = imgui.get_content_region_avail().x - imgui.calc_text_size(text).x
    imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + max(spare, 0.0))
    (imgui.text_disabled if muted else imgui.text_unformatted)(text)
