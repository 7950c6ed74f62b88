"""Small widgets that panels share, and those that are made from a parameter's declaration."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, Literal, get_args, get_origin

from imgui_bundle import imgui

from sandbox.render.arrays import Rgb, rgb
from sandbox.ui.desk import Desk
from sandbox.ui.gui import ACCENT, BUTTON_COLOUR, MUTED, TEXT, TEXT_COLOUR, opaque, packed
from sim.parameters.declare import Declaration, Params, declaration_of
from sim.parameters.paths import fields_of, join

Change = Callable[[str, Any], None]  # Takes a path and its new value.
_ACRONYMS = {"tgs": "TGS", "pgs": "PGS", "abs": "ABS", "ccd": "CCD", "physx": "PhysX"}
REFUSED = rgb("#ff8a5c")
_DISCARD = imgui.Key.mod_ctrl.value | imgui.Key.d.value  # D alone steers.


def label_of(name: str) -> str:
    """Return a field's name or a choice as the user reads it."""
    return _ACRONYMS.get(name) or name.replace("_", " ").capitalize()


def explain(text: str) -> None:
    """Give the last widget a tooltip."""
    if text and imgui.begin_item_tooltip():
        imgui.push_text_wrap_pos(22 * imgui.get_font_size())
        imgui.text_unformatted(text.encode(errors="replace").decode())
        imgui.pop_text_wrap_pos()
        imgui.end_tooltip()


def note(text: str) -> None:
    """Show muted text that wraps. It is never read as a format."""
    imgui.push_style_color(TEXT_COLOUR, imgui.get_color_u32(imgui.Col_.text_disabled.value))
    wrapped(text)
    imgui.pop_style_color()


def wrapped(text: str) -> None:
    """Show text that wraps, and may hold a file's name that is not all text."""
    imgui.push_text_wrap_pos(0.0)
    imgui.text_unformatted(text.encode(errors="replace").decode())
    imgui.pop_text_wrap_pos()


def named_choice(name: str, is_chosen: bool, width: float) -> bool:
    """Show a row that can be clicked. Its name may be a user's, and is never read as a label."""
    imgui.align_text_to_frame_padding()
    clicked = imgui.selectable("##choice", is_chosen, size=imgui.ImVec2(max(width, 1.0), 0.0))[0]
    low, high = imgui.get_item_rect_min(), imgui.get_item_rect_max()
    gaps, canvas = imgui.get_style().item_spacing, imgui.get_window_draw_list()
    canvas.push_clip_rect(low, high, True)
    place = imgui.ImVec2(low.x + gaps.x / 2, low.y + gaps.y / 2)
    canvas.add_text(place, packed(TEXT), name.encode(errors="replace").decode())
    canvas.pop_clip_rect()
    return clicked


def answer_row(desk: Desk, answers: list[str], by_keys: bool) -> str:
    """Show a dialog's buttons, and return any that is chosen: Enter is first, and Escape last."""
    em, gap, chosen = imgui.get_font_size(), imgui.get_style().item_spacing.x, ""
    widths = [max(imgui.calc_text_size(it).x + 1.5 * em, 5.5 * em) for it in answers]
    imgui.dummy(imgui.ImVec2(0, 0.3 * em))
    spare = imgui.get_content_region_avail().x - sum(widths) - gap * (len(answers) - 1)
    imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + spare)
    for i, (answer, width) in enumerate(zip(answers, widths, strict=True)):
        if i:
            imgui.same_line()
        if imgui.button(answer, imgui.ImVec2(width, 0)):
            chosen = answer
        desk.mark(f"answer {answer}")
    for key, place in (imgui.Key.enter, 0), (imgui.Key.keypad_enter, 0), (imgui.Key.escape, -1):
        if by_keys and imgui.is_key_pressed(key, False):
            chosen = answers[place]
    if by_keys and "Discard" in answers and imgui.is_key_chord_pressed(_DISCARD):
        chosen = "Discard"
    return chosen


def complain(reason: str) -> None:
    """Show why an edit was refused."""
    imgui.push_style_color(imgui.Col_.text_disabled.value, opaque(REFUSED))
    note(f"Refused: {reason}")
    imgui.pop_style_color()


def icon_button(icon: str, meaning: str, colour: Rgb = MUTED) -> bool:
    """Show a button that is only an icon, and tell whether it was clicked."""
    imgui.push_style_color(BUTTON_COLOUR, 0)
    imgui.push_style_color(TEXT_COLOUR, opaque(colour))
    imgui.push_style_var_x(imgui.StyleVar_.frame_padding.value, 0.0)
    clicked = imgui.button(icon, imgui.ImVec2(imgui.get_font_size(), 0.0))
    imgui.pop_style_var()
    imgui.pop_style_color(2)
    explain(meaning)
    return clicked


def choice_row(
    desk: Desk, name: str, labels: Mapping[str, str], chosen: str, meaning: str = ""
) -> str:
    """Show a row of buttons that wraps, one of them lit, and return the key of that one."""
    style, picked = imgui.get_style(), chosen
    edge = imgui.get_cursor_screen_pos().x + imgui.get_content_region_avail().x
    for i, (key, label) in enumerate(labels.items()):
        width = imgui.calc_text_size(label).x + 4 * style.frame_padding.x
        if i and imgui.get_item_rect_max().x + style.item_inner_spacing.x + width <= edge:
            imgui.same_line(0, style.item_inner_spacing.x)
        if key == chosen:
            for part in (imgui.Col_.button, imgui.Col_.button_hovered):
                imgui.push_style_color(part.value, opaque(ACCENT))
            imgui.push_style_color(TEXT_COLOUR, opaque((0.0, 0.0, 0.0)))
        if imgui.button(f"{label}##{name}{key}", imgui.ImVec2(width, 0.0)):
            picked = key
        imgui.pop_style_color(3 * (key == chosen))
        explain(meaning)
        desk.mark(f"{name}={key}")
    return picked


def edit_fields(
    desk: Desk, params: Params, path: str, change: Change, refusals: Mapping[str, str] | None = None
) -> None:
    """Show each number, flag and choice of some parameters, where a tree would be too wide."""
    for name, place, declared in _fields_at(path, type(params)):
        imgui.push_id(place)
        value = _edit_field(desk, place, label_of(name), getattr(params, name), declared)
        if value is not None:
            change(place, value)
        if refusals and place in refusals:
            complain(refusals[place])
        imgui.pop_id()


@cache
def _fields_at(path: str, kind: type[Params]) -> list[tuple[str, str, Declaration]]:
    return [(name, join(path, name), declaration_of(it)) for name, it in fields_of(kind).items()]


def _edit_field(desk: Desk, path: str, label: str, value: Any, declared: Declaration) -> Any:
    """Return the new value if the user has just changed it."""
    if get_origin(declared.hint) is Literal:
        return _choice(desk, path, value, declared)
    if declared.hint is bool:
        changed, value = imgui.checkbox(label, value)
    elif declared.slider:
        imgui.text_disabled(label)
        imgui.set_next_item_width(-1)
        if declared.hint is int:
            low, high = map(int, declared.slider)
            changed, value = imgui.slider_int("##", value, low, high)
        else:
            changed, value = imgui.slider_float(
                "##", value, *declared.slider, f"%.4g {declared.unit.replace('%', '%%')}"
            )
            value = float(f"{value:.6g}")  # Sliders work in single precision.
    else:
        return None
    explain(f"{declared.meaning}\n{path}")
    desk.mark(path)
    return value if changed else None


def _choice(desk: Desk, path: str, value: str, declared: Declaration) -> str | None:
    chosen = None
    for word in get_args(declared.hint):
        if imgui.radio_button(label_of(word), word == value):
            chosen = word
        explain(f"{declared.meaning}\n{path}")
        desk.mark(f"{path}={word}")
        imgui.same_line()
    imgui.new_line()
    return chosen
