"""Read-only tables of channels and of parameters, with their units and meanings."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, get_args

from imgui_bundle import imgui

from sandbox.ui.desk import Desk
from sandbox.ui.widgets import explain, label_of, note
from sim.parameters.channels import Channel
from sim.parameters.declare import Declaration, Params, declaration_of
from sim.parameters.paths import fields_of

MOST_ITEMS = 50


class Fact(NamedTuple):
    """One row of a sheet."""

    name: str
    value: Any
    unit: str = ""
    meaning: str = ""


def text_of(value: Any) -> str:
    """Return a value as a sheet shows it."""
    match value:
        case None:
            return "not set"
        case bool():
            return "yes" if value else "no"
        case bytes():
            return f"{len(value):,} bytes"
        case float() if 1000.0 <= abs(value) < 1e9:
            return f"{value:.0f}"
        case float():
            return f"{value:.4g}"
        case tuple() | list():
            parts = (f"({text_of(it)})" if isinstance(it, tuple) else text_of(it) for it in value)
            return ",  ".join(parts) or "none"
    return str(value)


def readings_of(channels: Iterable[Channel], row: Any) -> Iterator[Fact]:
    """Yield the channels of one row of a frame, without the noise of their last digits."""
    for name, size, unit, meaning in channels:
        parts = row[name].tolist() if size > 1 else [float(row[name])]
        yield Fact(name, [round(it, 5 if size == 1 else 3) + 0.0 for it in parts], unit, meaning)


def draw_facts(desk: Desk, key: str, facts: Iterable[Fact]) -> None:
    """Show names on the left and values on the right, or on the next line if they need it."""
    gap = imgui.get_font_size()
    for name, value, unit, meaning in facts:
        label, text = (
            label_of(name),
            f"{text_of(value)} {unit if value is not None else ''}".strip(),
        )
        left, room = imgui.get_cursor_pos_x(), imgui.get_content_region_avail().x
        imgui.text_disabled(label)
        explain(meaning)
        desk.mark(f"{key}.{name}")
        width = needed = imgui.calc_text_size(text).x
        if isinstance(value, list) and len(value) > 1:  # A moving vector must not hop about.
            needed = len(value) * 3.0 * gap + imgui.calc_text_size(unit).x
        if imgui.calc_text_size(label).x + 0.5 * gap + max(needed, width) <= room:
            imgui.same_line()
        imgui.set_cursor_pos_x(left + max(room - width, 0.0))
        imgui.push_text_wrap_pos(0.0 if width > room else -1.0)
        imgui.text_unformatted(text)
        imgui.pop_text_wrap_pos()


def branch(desk: Desk, key: str, label: str) -> bool:
    """Begin a node, whose label is only text. If it is open, ``imgui.tree_pop`` must follow."""
    is_open = imgui.tree_node_ex(f"##{key}", imgui.TreeNodeFlags_.span_avail_width.value)
    desk.mark(key)
    imgui.same_line()
    imgui.text_unformatted(label)
    return is_open


def _has_fields(value: Any) -> bool:
    if isinstance(value, tuple):
        return any(map(_has_fields, value))
    return isinstance(value, Params | dict)


def _parts_of(whole: Any) -> Iterator[Fact]:
    if isinstance(whole, Params):
        if isinstance(tag := whole.__struct_config__.tag, str):
            yield Fact("type", tag)
        for name, annotation in fields_of(type(whole)).items():
            declared = _declared(annotation)
            yield Fact(name, getattr(whole, name), declared.unit, declared.meaning)
    else:
        items = whole.items() if isinstance(whole, dict) else enumerate(whole)
        yield from (Fact(str(name), value) for name, value in items)


def draw_params(desk: Desk, key: str, params: Any) -> None:
    """Show all of some parameters, or of a list or a table of them. What has parts is a node."""
    facts, nested = list[Fact](), list[Fact]()
    for part in _parts_of(params):
        (nested if _has_fields(part.value) else facts).append(part)
    draw_facts(desk, key, facts)
    for name, value, *_ in nested[:MOST_ITEMS]:
        if branch(desk, f"{key}.{name}", label_of(name)):
            draw_params(desk, f"{key}.{name}", value)
            imgui.tree_pop()
    note_the_rest(len(nested))


def note_the_rest(count: int) -> None:
    """Say how much of a long list was left out."""
    if count > MOST_ITEMS:
        note(f"And {count - MOST_ITEMS:,} more.")


def _declared(annotation: Any) -> Declaration:
    """Look inside an optional field too."""
    found = map(declaration_of, (annotation, *get_args(annotation)))
    return next((it for it in found if it.meaning), Declaration(annotation))
