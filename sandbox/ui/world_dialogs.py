"""Asks how large a dropped mesh or heightmap is, and which way is up, before it is imported."""

from typing import Any

from imgui_bundle import imgui
from msgspec.structs import replace

from sandbox.documents.axes import Axes
from sandbox.documents.units import FOOT, INCH
from sandbox.documents.worlds.height_files import Heightmap
from sandbox.documents.worlds.level import USUAL_SIZES, Z_UP, Level
from sandbox.documents.worlds.world import LENGTHS
from sandbox.timeline.openers import Draft
from sandbox.timeline.world_openers import finisher
from sandbox.ui.desk import Desk
from sandbox.ui.widgets import choice_row, note, wrapped

_UPS = {"+y": Axes(), "+z": Z_UP, "+x": Axes("+z", "+x")}
_SCALES = {"m": 1.0, "cm": 100.0, "mm": 1000.0, "in": 1 / INCH, "ft": 1 / FOOT}
_LABEL_WIDTH = 9  # Em.


def offer(desk: Desk, draft: Draft) -> None:
    """Show what the file would become, beginning with what the command line assumes."""
    contents = draft.contents
    form = _LevelForm(contents) if isinstance(contents, Level) else _HeightmapForm(contents)
    answers = {
        "Import": lambda: desk.files.open_with([contents.path], finisher(draft, **form.chosen())),
        "Cancel": None,
    }
    desk.prompts.ask(f"Import {contents.path.name}", form.text, answers, lambda: form.draw(desk))


class _LevelForm:
    def __init__(self, level: Level) -> None:
        self._level, self._axes = level, level.likely_axes
        self.text = f"A mesh of {sum(len(it.triangles) for it in level.parts):,} triangles."

    def chosen(self) -> dict[str, Any]:
        forward, up, hand = self._axes.forward, self._axes.up, self._axes.left_handed
        return {"frame": f"{forward},{up}" + ",left-handed" * hand, "scale": self._axes.scale}

    def draw(self, desk: Desk) -> None:
        _label("Up")
        up = choice_row(desk, "up", {it: it[1].upper() for it in _UPS}, self._axes.up)
        imgui.same_line()
        mirrored = imgui.checkbox("Left-handed", self._axes.left_handed)[1]
        desk.mark("left-handed")
        _label("Unit")
        unit = next((name for name, it in _SCALES.items() if it == self._axes.scale), "")
        unit = choice_row(desk, "unit", {it: it for it in _SCALES}, unit)
        scale = _number(desk, "Units in a metre", _SCALES.get(unit, self._axes.scale))
        self._axes = replace(_UPS[up], left_handed=mirrored, scale=scale)
        x, y, z = abs(self._axes.lengths(self._level.size))
        imgui.spacing()
        wrapped(f"It will be {x:,.5g} by {z:,.5g} m, and {y:,.5g} m high.")
        if not USUAL_SIZES[0] < max(x, z) < USUAL_SIZES[1]:
            note("That is an odd size for a world. Is the unit right?")
        for remark in self._level.remarks:
            note(remark)


class _HeightmapForm:
    def __init__(self, heightmap: Heightmap) -> None:
        self._map, self._width = heightmap, max(heightmap.usual_width, LENGTHS[0])
        self._height: float | None = None  # Until it is given, it follows the width.
        self._values = float(heightmap.pixels.min()), float(heightmap.pixels.max())
        rows, columns = heightmap.pixels.shape
        self.text = f"A heightmap of {columns} by {rows} {heightmap.kind} pixels."

    def chosen(self) -> dict[str, Any]:
        return {"width": self._width, "height": self._height}

    def draw(self, desk: Desk) -> None:
        self._width = _number(desk, "Width", self._width, "m")
        before = self._height or self._map.usual_height(self._width)
        height = _number(desk, "Height", before, f"m, of {self._map.mark.lower()}")
        if height != before:
            self._height = height
        rows, columns = self._map.pixels.shape
        length = self._width * (rows - 1) / max(columns - 1, 1)
        low, high = (it * height / (self._map.white or 1) for it in self._values)
        imgui.spacing()
        wrapped(
            f"It will be {self._width:,.5g} by {length:,.5g} m, "
            f"and lie from {low:,.4g} to {high:,.4g} m high."
        )


def _label(text: str) -> None:
    imgui.align_text_to_frame_padding()
    imgui.text_disabled(text)
    imgui.same_line(_LABEL_WIDTH * imgui.get_font_size())


def _number(desk: Desk, name: str, value: float, unit: str = "") -> float:
    _label(name)
    imgui.set_next_item_width(7 * imgui.get_font_size())
    edited, typed = imgui.input_double(f"{unit}###{name}", value, format="%.6g")
    desk.mark(name)
    return min(max(LENGTHS[0], typed), LENGTHS[1]) if edited else value
