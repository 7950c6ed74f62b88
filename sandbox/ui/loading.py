"""What the window shows while the engine is compiled, which happens once."""

from imgui_bundle import imgui

from sandbox.ui.gui import ACCENT, FONT_SIZE, opaque
from sandbox.ui.widgets import note


def draw_loading(done: int, total: int) -> None:
    """Show how many kernels are ready. With a total of 0, nothing needs compiling."""
    width = 26 * imgui.get_font_size()
    imgui.set_next_window_pos(imgui.get_main_viewport().get_center(), pivot=imgui.ImVec2(0.5, 0.5))
    imgui.set_next_window_size(imgui.ImVec2(width, 0))
    imgui.begin(
        "Loading",
        None,
        imgui.WindowFlags_.no_decoration.value | imgui.WindowFlags_.no_background.value,
    )
    imgui.push_font(None, 2.4 * FONT_SIZE)
    imgui.text_colored(opaque(ACCENT), "Jounce")
    imgui.pop_font()
    if total:
        imgui.progress_bar(done / total, imgui.ImVec2(-1, 0.4 * imgui.get_font_size()), "")
        note(f"Compiling the engine, just this once: {done} of {total} kernels")
    else:
        note("Loading the scene")
    imgui.end()
