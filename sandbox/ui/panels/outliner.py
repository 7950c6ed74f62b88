"""The list of actors and vehicles. Only the rows in sight are drawn."""

from imgui_bundle import imgui

from sandbox.render.stage import Stage
from sandbox.ui.desk import Desk
from sandbox.ui.gui import ACCENT, MUTED, TEXT, packed
from sandbox.ui.widgets import explain, note


class OutlinerPanel:
    """Vehicles come first. A search keeps the rows that have all of its words."""

    def __init__(self, desk: Desk) -> None:
        self._search, self._followed = "", 0
        self._list(desk.stage)

    def _list(self, stage: Stage) -> None:
        self._stage = stage
        self._kinds: dict[int, str] = {it.id: "vehicle" for it in stage.vehicles}
        self._kinds |= {it.id: it.spec.motion for it in stage.actors}
        self._filter()

    def _filter(self) -> None:
        names = self._stage.names
        self.found = list(self._kinds)
        for word in (it + " " * it.startswith("#") for it in self._search.casefold().split()):
            self.found = [
                it
                for it in self.found
                if word in f"{names[it]} {self._kinds[it]} #{it} ".casefold()
            ]

    def __call__(self, desk: Desk) -> None:
        if desk.stage is not self._stage:
            self._list(desk.stage)
        imgui.set_next_item_width(-1)
        hint = f"Search {len(self._kinds):,} by name, kind or #id"
        changed, self._search = imgui.input_text_with_hint("##search", hint, self._search)
        desk.mark("outliner search")
        if changed:
            self._filter()
        if not self.found:
            note("Nothing matches.")
            return
        imgui.begin_child("rows")
        height = imgui.get_text_line_height_with_spacing()
        if changed:
            imgui.set_scroll_y(0.0)
        if desk.selected != self._followed and desk.selected in self.found:
            top = self.found.index(desk.selected) * height
            imgui.set_scroll_y(max(top - 0.5 * (imgui.get_window_height() - height), 0.0))
        clipper = imgui.ListClipper()
        clipper.begin(len(self.found), height)
        while clipper.step():
            for actor in self.found[clipper.display_start : clipper.display_end]:
                self._draw_row(desk, actor)
        self._followed = desk.selected
        imgui.end_child()

    def _draw_row(self, desk: Desk, actor: int) -> None:
        start, room = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x
        if imgui.selectable(f"##{actor}", actor == desk.selected)[0]:
            desk.selected = actor
        if imgui.is_item_hovered() and imgui.is_mouse_double_clicked(0):
            desk.wanted_panels.append("Inspector")
        explain(f"#{actor}. Double-click to inspect it.")
        desk.mark(f"outliner {actor}")
        kind = self._kinds[actor]
        if (
            kind in ("dynamic", "vehicle")
            and not desk.frame.actors["awake"][desk.stage.rows(actor)]
        ):
            kind = "asleep"
        # A name is drawn rather than made a label, in which ## would end it.
        draw, right = imgui.get_window_draw_list(), start.x + room - imgui.calc_text_size(kind).x
        edge = imgui.ImVec2(right - 0.5 * imgui.get_font_size(), imgui.get_item_rect_max().y)
        draw.push_clip_rect(start, edge, True)
        draw.add_text(
            start, packed(ACCENT if actor == desk.selected else TEXT), desk.stage.names[actor]
        )
        draw.pop_clip_rect()
        draw.add_text(imgui.ImVec2(right, start.y), packed(MUTED), kind)
