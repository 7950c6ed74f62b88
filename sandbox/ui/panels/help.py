"""The help sheet."""

from imgui_bundle import imgui

from sandbox.ui.desk import Desk
from sandbox.ui.keys import key_help


def help_panel(desk: Desk) -> None:
    """Show every key."""
    if imgui.begin_table("keys", 2, imgui.TableFlags_.sizing_fixed_fit.value):
        for keys, meaning in key_help(desk, everything=True):
            imgui.table_next_column()
            imgui.text_unformatted(keys)
            imgui.table_next_column()
            imgui.text_disabled(meaning)
        imgui.end_table()
