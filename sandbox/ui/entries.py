"""The widget for each kind of parameter. One returns the new value, or ``UNTOUCHED``."""

import math
from collections.abc import Callable, Sequence
from typing import Any, get_args

from imgui_bundle import imgui

from sandbox.documents.patterns import turn_of
from sandbox.ui.outline import Kind, Node, item_of
from sandbox.ui.widgets import label_of
from sim.parameters.declare import Vector, declaration_of
from sim.parameters.paths import ParameterError

Mark = Callable[[str], None]  # Notes the place of the last widget, under a suffix of the path.

UNTOUCHED: Any = object()
_WIDEST_SLIDER = 1e7  # A range beyond this is only a bound, and no use to drag along.
_BOX, _UNIT = 4.2, 3.1  # Widths, in font heights.


def parse_number(text: str, hint: Any = float, endless: bool = False) -> float:
    """Read what the user has typed, or raise ParameterError."""
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not (math.isfinite(number) or (endless and number == math.inf)):
        raise ParameterError("", f"expected a number, not {text.strip()!r}")
    return int(number) if hint is int and number.is_integer() else number


def _parse_row(text: str, hint: Any) -> list[float]:
    number = declaration_of(item_of(hint)).hint
    return [parse_number(word, number) for word in text.replace(",", " ").split()]


def _text_of(number: float, digits: int = 6) -> str:
    return str(number) if isinstance(number, int) else f"{number + 0.0:.{digits}g}"


def _row_text(numbers: Sequence[float]) -> str:
    return ", ".join(_text_of(it, 10) for it in numbers)


def _box(name: str, text: str, width: float, hint: str = "") -> str | None:
    """Return a text once it is complete, so that the 1 of 1500 kg never reaches the car."""
    imgui.set_next_item_width(width)
    flags = imgui.InputTextFlags_.auto_select_all.value
    typed = imgui.input_text_with_hint(f"##{name}", hint, text, flags)[1]
    return typed if imgui.is_item_deactivated_after_edit() and typed != text else None


def _room(unit: str) -> float:
    """Return the width that is left for widgets, before the unit."""
    room, font = imgui.get_content_region_avail().x, imgui.get_font_size()
    if not unit:
        return room
    needed = imgui.calc_text_size(unit).x + imgui.get_style().item_spacing.x
    return room - max(_UNIT * font, min(needed, room - _BOX * font))  # A long one leaves a box.


def _unit(unit: str) -> None:
    if unit:
        imgui.same_line()
        imgui.text_disabled(unit.replace("%", "%%"))


def _slider_range(node: Node) -> tuple[float, float]:
    """Return the declared range, widened where the loaded value is not inside it, as a tank's."""
    if not (node.declared.slider and node.declared.limits):
        return 0.0, math.inf
    (low, high), (least, most), loaded = node.declared.slider, node.declared.limits, node.loaded
    if not isinstance(loaded, int | float):
        return low, high
    if loaded < low:
        low = max(loaded - abs(loaded) / 2, least)
    return low, min(loaded + abs(loaded), most) if loaded >= high else high


def _number(node: Node, mark: Mark) -> Any:
    declared, value, new = node.declared, node.value, UNTOUCHED
    box, room = _BOX * imgui.get_font_size(), _room(declared.unit or " ")
    low, high = _slider_range(node)
    if high - low <= _WIDEST_SLIDER and room > 1.5 * box:
        imgui.set_next_item_width(room - box - imgui.get_style().item_spacing.x)
        flags = imgui.SliderFlags_.no_input.value
        if declared.hint is int:
            moved, slid = imgui.slider_int("##slider", value, int(low), int(high), "", flags)
            new = slid if moved else new
        else:
            flags |= imgui.SliderFlags_.logarithmic.value if 0 < 100 * low <= high else 0
            flags |= imgui.SliderFlags_.no_round_to_format.value
            # The format shows nothing, but tells a logarithmic slider how near to 0 it may go.
            moved, real = imgui.slider_float("##slider", value, low, high, "##%.9f", flags)
            new = min(max(float(f"{real:.4g}"), low), high) if moved else new
        mark(":slider")
        imgui.same_line()
        room = box
    endless = declared.endless and declared.limits and value >= declared.limits[1]
    typed = _box("number", "inf" if endless else _text_of(value), room)
    mark("")
    _unit(declared.unit)
    return new if typed is None else parse_number(typed, declared.hint, declared.endless)


def _boxes(values: Sequence[float], hint: Any, unit: str, mark: Mark) -> Any:
    gap, new = imgui.get_style().item_inner_spacing.x, UNTOUCHED
    after = max(imgui.calc_text_size(unit).x, imgui.get_font_size()) + 2 * gap
    width = (_room("") - after - gap * (len(values) - 1)) / len(values)
    for i, value in enumerate(values):
        if i:
            imgui.same_line(0, gap)
        if (typed := _box(str(i), _text_of(value, 5), width)) is not None:
            new = [*values[:i], parse_number(typed, hint), *values[i + 1 :]]
        mark(f".{i}")
    _unit(unit)
    return new


def _vector(node: Node, mark: Mark) -> Any:
    hint, unit = node.declared.hint, node.declared.unit
    new = _boxes(node.value, declaration_of(item_of(hint)).hint, unit, mark)
    is_direction = hint == Vector and not (unit or node.is_item)
    if new is not UNTOUCHED and is_direction and abs(math.hypot(*node.value) - 1.0) < 2e-3:
        length = math.hypot(*new) or 1.0  # No one part could change if its length had to stay.
        return [part / length for part in new]
    return new


def angles_of(rotation: Sequence[float]) -> Vector:
    """Return the degrees about x, y and z that ``turn_of`` takes to give a quaternion."""
    x, y, z, w = rotation
    pitch = math.asin(max(-1.0, min(2 * (w * x - y * z), 1.0)))
    yaw = math.atan2(2 * (x * z + w * y), 1 - 2 * (x * x + y * y))
    roll = math.atan2(2 * (x * y + w * z), 1 - 2 * (x * x + z * z))
    if math.cos(pitch) < 1e-6:  # The other two axes coincide.
        yaw, roll = math.atan2(2 * (w * y - x * z), 1 - 2 * (y * y + z * z)), 0.0
    about_x, about_y, about_z = (round(math.degrees(it), 6) for it in (pitch, yaw, roll))
    return about_x, about_y, about_z


def _rotation(node: Node, mark: Mark) -> Any:
    new = _boxes(angles_of(node.value), float, "°", mark)
    return new if new is UNTOUCHED else list(turn_of(new))


def _numbers(node: Node, mark: Mark) -> Any:
    typed = _box("numbers", _row_text(node.value), _room(node.declared.unit), "None")
    mark("")
    _unit(node.declared.unit)
    return UNTOUCHED if typed is None else _parse_row(typed, node.declared.hint)


def _table(node: Node, mark: Mark) -> Any:
    typed = _box("table", "; ".join(map(_row_text, node.value)), _room(""), "None")
    mark("")
    if typed is None:
        return UNTOUCHED
    row = declaration_of(item_of(node.declared.hint)).hint
    return [_parse_row(text, row) for text in typed.split(";") if text.strip()]


def _flag(node: Node, mark: Mark) -> Any:
    clicked, value = imgui.checkbox("##flag", node.value)
    mark("")
    return value if clicked else UNTOUCHED


def pick(words: Sequence[str], chosen: str, mark: Mark) -> str | None:
    """Show a list that drops down, and return the word that the user has just picked."""
    imgui.set_next_item_width(_room(""))
    if not imgui.begin_combo("##pick", label_of(chosen), imgui.ComboFlags_.height_large.value):
        mark("")
        return None
    picked = None
    for word in words:
        if imgui.selectable(label_of(word), word == chosen)[0] and word != chosen:
            picked = word
        mark(f"={word}")
    imgui.end_combo()
    return picked


def _choice(node: Node, mark: Mark) -> Any:
    words = {str(it): it for it in get_args(node.declared.hint)}
    picked = pick(list(words), str(node.value), mark)
    return UNTOUCHED if picked is None else words[picked]


def _text(node: Node, mark: Mark) -> Any:
    typed = _box("text", node.value, _room(""), "None")
    mark("")
    return UNTOUCHED if typed is None else typed


def _fixed(node: Node, _: Mark) -> Any:
    size = f"{len(node.value):,} bytes" if isinstance(node.value, bytes) else "None"
    imgui.text_disabled(size)
    return UNTOUCHED


ENTRIES: dict[Kind, Callable[[Node, Mark], Any]] = {
    "number": _number,
    "vector": _vector,
    "rotation": _rotation,
    "numbers": _numbers,
    "table": _table,
    "flag": _flag,
    "choice": _choice,
    "text": _text,
    "fixed": _fixed,
}
