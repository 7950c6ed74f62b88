"""The keys and buttons, and how a pad feels."""

from collections.abc import Sequence

import numpy as np
from imgui_bundle import imgui, implot
from msgspec.structs import replace

from sandbox.render.palette import ORANGE, SKY_BLUE
from sandbox.ui.bindings import Bindable, Device
from sandbox.ui.controls import DRIVING, PAD_SECTION, PadSettings, Slot
from sandbox.ui.desk import Desk
from sandbox.ui.gamepads import PAD_NAMES, STICKS, TRIGGERS
from sandbox.ui.gui import ACCENT, opaque
from sandbox.ui.keys import COMMANDS
from sandbox.ui.widgets import explain, label_of, note
from sim.parameters.declare import declaration_of
from sim.parameters.paths import fields_of

_COLUMNS: tuple[tuple[str, Device, int], ...] = (
    ("Key", "keys", 0),
    ("Other key", "keys", 1),
    ("Gamepad", "pad", 0),
)
_TRAVEL = np.linspace(0.0, 1.0, 101)
_PLOT_FLAGS = implot.Flags_.no_inputs.value | implot.Flags_.no_mouse_text.value


def controls_panel(desk: Desk) -> None:
    """Show the bindings in one tab, and the pad in another."""
    if imgui.begin_tab_bar("controls"):
        for title, draw in (("Bindings", _bindings), ("Gamepad", _gamepad)):
            # The usual colour would not stand out from the panel.
            imgui.push_style_color(imgui.Col_.tab_selected.value, _colour(imgui.Col_.header_active))
            shown = imgui.begin_tab_item(title)[0]
            imgui.pop_style_color()
            desk.mark(f"controls.{title}")
            if shown:
                draw(desk)
                imgui.end_tab_item()
        imgui.end_tab_bar()


def _colour(part: imgui.Col_) -> int:
    return imgui.get_color_u32(part.value)


def _bindings(desk: Desk) -> None:
    controls = desk.controls
    imgui.begin_disabled(not controls.bindings.changed)
    if imgui.button("Reset all"):
        controls.bindings.reset()
    desk.mark("controls.reset")
    imgui.end_disabled()
    imgui.same_line()
    note("Escape gives up." if controls.listening else "Click to rebind, or right-click to clear.")
    flags = imgui.TableFlags_.scroll_y.value | imgui.TableFlags_.pad_outer_x.value
    if not imgui.begin_table("bindings", 1 + len(_COLUMNS), flags):
        return
    stretch = imgui.TableColumnFlags_.width_stretch.value
    imgui.table_setup_column("", stretch, 2.2)
    for heading, *_ in _COLUMNS:
        imgui.table_setup_column(heading, stretch, 1.0)
    imgui.table_setup_scroll_freeze(0, 1)
    imgui.push_style_color(imgui.Col_.table_header_bg.value, _colour(imgui.Col_.title_bg))
    imgui.table_headers_row()
    imgui.pop_style_color()
    _group(desk, "Driving", list(DRIVING.values()))
    menus = dict.fromkeys(it.menu for it in COMMANDS)
    for menu in sorted(menus, key=lambda it: it == "File"):  # Its keys are the least often rebound.
        _group(desk, f"{menu} menu", [it for it in COMMANDS if it.menu == menu])
    imgui.end_table()


def _group(desk: Desk, title: str, items: Sequence[Bindable]) -> None:
    imgui.table_next_row()
    imgui.table_next_column()
    imgui.text_colored(opaque(ACCENT), title)
    for item in items:
        imgui.table_next_row()
        imgui.table_next_column()
        imgui.align_text_to_frame_padding()
        imgui.text_unformatted(item.label)
        for _, device, number in _COLUMNS:
            imgui.table_next_column()
            _slot(desk, Slot(item, device, number))


def _slot(desk: Desk, slot: Slot) -> None:
    controls, (item, device, number) = desk.controls, slot
    names = controls.bindings.stored(item, device)
    name = names[number] if number < len(names) else ""
    text = PAD_NAMES.get(name, name) if device == "pad" else name
    if waiting := controls.listening == slot:
        text = "Press a key" if device == "keys" else "Press or move"
        imgui.push_style_color(imgui.Col_.text.value, opaque(ACCENT))
    place = f"bind.{item.label}.{device}.{number}"
    if imgui.button(f"{text}###{place}", imgui.ImVec2(-1, 0)):
        controls.listening = slot
    if waiting:
        imgui.pop_style_color()
    if name and imgui.is_item_clicked(1):
        controls.bindings.bind(item, device, number, "")
    desk.mark(place)


def _gamepad(desk: Desk) -> None:
    """Its settings are not the simulation's, so they can be changed in a replay too."""
    pads, settings = desk.controls.pads, desk.controls.settings
    note(", ".join(pads.names) or "No gamepad is plugged in. One can be at any time.")
    for name, annotation in fields_of(PadSettings).items():
        declared, value = declaration_of(annotation), getattr(settings, name)
        if declared.slider:
            imgui.set_next_item_width(-10 * imgui.get_font_size())
            clamped = imgui.SliderFlags_.always_clamp.value
            changed, value = imgui.slider_float(
                label_of(name), value, *declared.slider, "%.2f", clamped
            )
            value = round(value, 2)
        else:
            changed, value = imgui.checkbox(label_of(name), value)
        explain(declared.meaning)
        desk.mark(f"gamepad.{name}")
        if changed and np.isfinite(value):
            desk.preferences.set(PAD_SECTION, replace(settings, **{name: value}))
    if implot.begin_plot("##response", imgui.ImVec2(-1, -1), _PLOT_FLAGS):
        implot.setup_axes("Travel", "Response")
        implot.setup_axes_limits(-0.02, 1.02, -0.03, 1.03, imgui.Cond_.always.value)
        for label, inputs, colour in (("Sticks", STICKS, SKY_BLUE), ("Triggers", TRIGGERS, ORANGE)):
            furthest, tint = max(inputs, key=pads.level), opaque(colour)
            curve = np.array([settings.response(furthest, it) for it in _TRAVEL])
            line = implot.Spec(line_color=tint, line_weight=imgui.get_font_size() / 8)
            implot.plot_line(label, _TRAVEL, curve, spec=line)
            if level := pads.level(furthest):
                point = np.array([level]), np.array([settings.response(furthest, level)])
                implot.plot_scatter(
                    label,
                    *point,
                    spec=implot.Spec(
                        line_color=tint, fill_color=tint, marker=implot.Marker_.circle.value
                    ),
                )
        implot.end_plot()
