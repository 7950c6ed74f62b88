"""The list of actors and vehicles. Only the rows in sight are drawn."""

from imgui_bundle import imgui

from sandbox.ui.desk import Desk
from sandbox.ui.gui import ACCENT, MUTED, TEXT, packed
from sandbox.ui.widgets import explain, note


class OutlinerPanel:
    """Vehicles come first. A search keeps the rows that have all of its words."""

    def __init__(self, desk: Desk) -> None:
        stage = desk.stage
        self._kinds = stage.motions[: len(stage.actors)].tolist() + ["vehicle"] * len(
            stage.vehicles
        )
        self._texts = {
            it: f"{stage.names[it - 1]} {self._kinds[it - 1]} #{it} ".casefold()
            for it in [it.id for it in stage.vehicles] + [it.id for it in stage.actors]
        }
        self.found = list(self._texts)
        self._search, self._followed = "", 0

    def __call__(self, desk: Desk) -> None:
        imgui.set_next_item_width(-1)
        hint = f"Search {len(self._texts):,} by name, kind or #id"
        changed, self._search = imgui.input_text_with_hint("##search", hint, self._search)
        desk.mark("outliner search")
        if changed:
            words = [it + " " * it.startswith("#") for it in self._search.casefold().split()]
            self.found = [
                actor for actor, text in self._texts.items() if all(it in text for it in words)
            ]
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
        kind = self._kinds[actor - 1]
        if kind in ("dynamic", "vehicle") and not desk.frame.actors["awake"][actor - 1]:
            kind = "asleep"
        # A name is drawn rather than made a label, in which ## would end it.
        draw, right = imgui.get_window_draw_list(), start.x + room - imgui.calc_text_size(kind).x
        edge = imgui.ImVec2(right - 0.5 * imgui.get_font_size(), imgui.get_item_rect_max().y)
        draw.push_clip_rect(start, edge, True)
        draw.add_text(
            start, packed(ACCENT if actor == desk.selected else TEXT), desk.stage.names[actor - 1]
        )
        draw.pop_clip_rect()
        draw.add_text(imgui.ImVec2(right, start.y), packed(MUTED), kind)
