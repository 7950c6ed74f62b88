"""The size of the interface, and the quality of the view."""

from typing import Any

from imgui_bundle import imgui
from msgspec.structs import replace

from sandbox.render.quality import SHADOW_TEXELS
from sandbox.ui.desk import Desk
from sandbox.ui.display import SECTION, Display
from sandbox.ui.widgets import choice_row, label_of
from sim.parameters.declare import declaration_of
from sim.parameters.paths import fields_of

_CHOICES: dict[str, dict[Any, str]] = {
    "interface_scale": {it: f"{it:.0%}" for it in (0.75, 1.0, 1.25, 1.5, 2.0)},
    "shadows": {it: label_of(it) for it in SHADOW_TEXELS},
    "antialiasing": {0: "Off", 2: "2x", 4: "4x", 8: "8x"},
    "render_scale": {it: f"{it:.0%}" for it in (0.5, 0.75, 1.0, 1.5, 2.0)},
}


def display_panel(desk: Desk) -> None:
    """Show a row of buttons for each setting."""
    for name, choices in _CHOICES.items():
        imgui.text_disabled(label_of(name))
        labels, now = {str(it): choices[it] for it in choices}, str(getattr(desk.display, name))
        meaning = declaration_of(fields_of(Display)[name]).meaning
        if (chosen := choice_row(desk, name, labels, now, meaning)) != now:
            value = next(it for it in choices if str(it) == chosen)
            desk.preferences.set(SECTION, replace(desk.display, **{name: value}))
