"""The overlays' switches, which are also their legend."""

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui
from msgspec.structs import replace

from sandbox.render.body_overlays import DEEPEST_LEVEL
from sandbox.render.overlays import GROUPS, Overlay, Scope
from sandbox.ui.desk import Desk
from sandbox.ui.gui import ACCENT, BUTTON_COLOUR, MUTED, TEXT_COLOUR, opaque, packed
from sandbox.ui.overlay_choices import FIRST_STYLES
from sandbox.ui.widgets import explain, note

_SCOPES: dict[Scope, str] = {
    "all": "For everything. In a crowd, for what is nearest to the middle of the view.",
    "selection": "For what you have clicked on, or else for the vehicle that you drive.",
}
_CLAMPED = imgui.SliderFlags_.always_clamp.value
_SLIDER = imgui.SliderFlags_.logarithmic.value | _CLAMPED


class OverlaysPanel:
    """Each group lists the overlays that have been on, and the rest on request."""

    def __init__(self, desk: Desk) -> None:
        self._listed = {it.name for it in desk.overlays if it.starts_on}
        self._unfolded: set[str] = set()

    def __call__(self, desk: Desk) -> None:
        choices = desk.overlay_choices
        self._listed.update(name for name, on in choices.on.items() if on)
        usable = {it.name for it in desk.overlays}  # They change with the cast.
        for group, members in GROUPS.items():
            if not (overlays := [it for it in members if it.name in usable]):
                continue
            self._draw_heading(desk, group, sum(it.name not in self._listed for it in overlays))
            for overlay in overlays:
                if group in self._unfolded or overlay.name in self._listed:
                    _draw_switch(desk, overlay)
        imgui.separator()
        changed, choices.see_through = imgui.checkbox("See-through bodies", choices.see_through)
        explain("Draws all that can move like glass, so that the overlays inside it show.")
        desk.mark("See-through bodies")
        if changed:
            choices.keep()

    def _draw_heading(self, desk: Desk, group: str, unlisted: int) -> None:
        imgui.text_disabled(group.upper())
        if unlisted:
            label = "fewer" if group in self._unfolded else f"{unlisted} more"
            if _button_at_right(label, group, False):
                self._unfolded ^= {group}
            desk.mark(f"more {group}")


def _button_at_right(label: str, key: str, lit: bool) -> bool:
    imgui.same_line(spacing=0.0)
    width = imgui.calc_text_size(label).x + 2 * imgui.get_style().frame_padding.x
    spare = imgui.get_content_region_avail().x - width
    imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + max(spare, 0.0))
    imgui.push_style_color(BUTTON_COLOUR, 0)
    imgui.push_style_color(TEXT_COLOUR, opaque(ACCENT if lit else MUTED))
    clicked = imgui.small_button(f"{label}###{key}")
    imgui.pop_style_color(2)
    return clicked


def _draw_switch(desk: Desk, overlay: Overlay) -> None:
    name, choices = overlay.name, desk.overlay_choices
    changed, choices.on[name] = imgui.checkbox(name, choices.on[name])
    desk.mark(name)
    if imgui.begin_item_tooltip():
        _draw_legend(overlay)
        imgui.end_tooltip()
    if changed:
        choices.keep()
    if not choices.on[name]:
        return
    popup = f"style {name}"
    if _button_at_right(icons.ICON_FA_SLIDERS, popup, choices.styles[name] != FIRST_STYLES[name]):
        imgui.open_popup(popup)
    explain("Legend, scale and scope")
    desk.mark(popup)
    _draw_swatches(overlay)
    if imgui.begin_popup(popup):
        _draw_style(desk, overlay)
        imgui.end_popup()


def _draw_swatches(overlay: Overlay) -> None:
    """Put an overlay's colours to the left of the last widget."""
    corner, font = imgui.get_item_rect_min(), imgui.get_font_size()
    width = font * (0.7 if len(overlay.legend) == 1 else 0.4)
    for number, (colour, _) in enumerate(overlay.legend, -len(overlay.legend)):
        low = imgui.ImVec2(corner.x + number * width, corner.y + 0.15 * font)
        high = imgui.ImVec2(low.x + width, low.y + 0.7 * font)
        imgui.get_window_draw_list().add_rect_filled(low, high, packed(colour))


def _draw_legend(overlay: Overlay) -> None:
    imgui.push_text_wrap_pos(17 * imgui.get_font_size())
    imgui.text_unformatted(overlay.meaning)
    imgui.pop_text_wrap_pos()
    for number, (colour, label) in enumerate(overlay.legend):
        if number:
            imgui.same_line()
        imgui.text_colored(opaque(colour), icons.ICON_FA_SQUARE)
        imgui.same_line(spacing=0.25 * imgui.get_font_size())
        imgui.text_disabled(label)


def _draw_style(desk: Desk, overlay: Overlay) -> None:
    choices, name, scaled = desk.overlay_choices, overlay.name, overlay.scaled_with or overlay.name
    styles, before = choices.styles, dict(choices.styles)
    _draw_legend(overlay)
    imgui.separator()
    for number, (scope, meaning) in enumerate(_SCOPES.items()):
        if number:
            imgui.same_line()
        if imgui.radio_button(scope.capitalize(), styles[name].scope == scope):
            styles[name] = replace(styles[name], scope=scope)
        explain(meaning)
        desk.mark(f"scope={scope}")
    if overlay.has_scale:
        imgui.set_next_item_width(12 * imgui.get_font_size())
        changed, scale = imgui.slider_float(
            "Scale", styles[scaled].scale, 0.05, 20.0, "%.2f", _SLIDER
        )
        desk.mark("scale")
        if changed and scale > 0.0:
            styles[scaled] = replace(styles[scaled], scale=float(f"{scale:.3g}"))
    if overlay.has_levels:
        imgui.set_next_item_width(12 * imgui.get_font_size())
        level = imgui.slider_int("Level", styles[name].level, 0, DEEPEST_LEVEL, flags=_CLAMPED)[1]
        styles[name] = replace(styles[name], level=level)
        desk.mark("level")
    if overlay.metre:
        amount, unit = overlay.metre(desk.stage, desk.stage.vehicle(desk.selected) or desk.player)
        note(f"1 m is {amount / styles[scaled].scale:.3g} {unit}.")
    if imgui.button("Reset"):
        styles[scaled] = replace(styles[scaled], scale=1.0)
        styles[name] = FIRST_STYLES[name]
    desk.mark("reset style")
    if styles != before:
        choices.keep()
