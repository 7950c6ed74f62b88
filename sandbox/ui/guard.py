"""Keeps an error in a part of the picture from taking the window with it."""

import traceback
from collections.abc import Callable

from imgui_bundle import imgui, implot

from sandbox.errors import InputError
from sandbox.ui.desk import Desk


def failure_of(desk: Desk, work: Callable[[], object], known: str = "") -> str:
    """Do some work. If it raises, pause, end what it had begun to draw, and return why.

    A fault of the program is also printed in full, unless it is the ``known`` one again.
    """
    state = imgui.internal.ErrorRecoveryState()
    imgui.internal.error_recovery_store_state(state)
    try:
        work()
    except Exception as error:
        if not desk.survives_errors:
            raise
        _close_what_is_open(state)
        if not desk.source.paused:
            desk.source.toggle_pause()
        if isinstance(error, InputError):
            return str(error)
        if repr(error) != known:
            traceback.print_exc()
        return repr(error)
    return ""


def _close_what_is_open(state: imgui.internal.ErrorRecoveryState) -> None:
    io = imgui.get_io()
    io.config_error_recovery_enable_assert = io.config_error_recovery_enable_tooltip = False
    if implot.internal.get_current_plot():
        implot.end_plot()
    imgui.internal.error_recovery_try_to_recover_state(state)
    io.config_error_recovery_enable_assert = True
