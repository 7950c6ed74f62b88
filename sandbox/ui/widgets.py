"""Widgets that are made from a parameter's declaration."""

from collections.abc import Callable
from typing import Any, Literal, get_args, get_origin

from imgui_bundle import imgui

from sandbox.ui.desk import Desk
from sim.parameters.declare import Declaration, Params, declaration_of
from sim.parameters.paths import fields_of, join

Change = Callable[[str, Any], None]  # Takes a path and its new value.
_ACRONYMS = {"tgs": "TGS", "pgs": "PGS"}


def label_of(name: str) -> str:
    """Return a field's name or a choice as the user reads it."""
    return _ACRONYMS.get(name) or name.replace("_", " ").capitalize()


def explain(text: str) -> None:
    """Give the last widget a tooltip."""
    if text and imgui.begin_item_tooltip():
        imgui.push_text_wrap_pos(22 * imgui.get_font_size())
        imgui.text_unformatted(text)
        imgui.pop_text_wrap_pos()
        imgui.end_tooltip()


def note(text: str) -> None:
    """Show muted text that wraps. It is never read as a format."""
    imgui.push_style_color(
        imgui.Col_.text.value, imgui.get_color_u32(imgui.Col_.text_disabled.value)
    )
    imgui.push_text_wrap_pos(0.0)
    imgui.text_unformatted(text)
    imgui.pop_text_wrap_pos()
    imgui.pop_style_color()


def edit_fields(desk: Desk, params: Params, path: str, change: Change) -> None:
    """Show a widget for each number, flag and choice among some parameters."""
    imgui.begin_disabled(not desk.source.editable)
    for name, annotation in fields_of(type(params)).items():
        declared, place = declaration_of(annotation), join(path, name)
        imgui.push_id(place)
        value = _edit_field(desk, place, label_of(name), getattr(params, name), declared)
        if value is not None:
            change(place, value)
        imgui.pop_id()
    imgui.end_disabled()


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
                "##", value, *declared.slider, f"%.4g {declared.unit}"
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
