"""The ImGui and ImPlot contexts, their look, and the start and end of a picture."""

import contextlib
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import imgui_bundle
import moderngl
from imgui_bundle import imgui, implot

from sandbox.render.arrays import Rgb, rgb
from sandbox.render.gl import free_dropped

ACCENT, TEXT, MUTED = rgb("#f0a818"), rgb("#dce0e8"), rgb("#8d96a5")
_PANEL, _DEEP, _WIDGET, _HOVER, _ACTIVE = map(
    rgb, ("#171a20", "#0e1014", "#272c36", "#353d4b", "#46516a")
)
_FONTS = Path(imgui_bundle.__file__).parent / "assets" / "fonts"
FONT_SIZE = 15
# Looking up a member of an enumeration costs more than the call that takes it.
TEXT_COLOUR, BUTTON_COLOUR = imgui.Col_.text.value, imgui.Col_.button.value
ALWAYS = imgui.Cond_.always.value


@lru_cache(1024)
def opaque(colour: Rgb, alpha: float = 1.0) -> imgui.ImVec4:
    """Return a colour as ImGui's widgets take it. It is shared, so never change it."""
    return imgui.ImVec4(*colour, alpha)


@lru_cache(1024)
def packed(colour: Rgb, alpha: float = 1.0) -> int:
    """Return a colour as ImGui's draw lists take it."""
    return imgui.color_convert_float4_to_u32(opaque(colour, alpha))


class Gui:
    """Everything is measured in pixels of the framebuffer, ``scale`` of them to a point."""

    def __init__(self, context: moderngl.Context, scale: float = 1.0) -> None:
        self.context, self.scale = context, scale
        self.screen_scale = scale  # The user's own multiplies it.
        context.gc_mode = "context_gc"  # What Python drops is freed before the next picture.
        imgui.create_context()
        implot.create_context()
        self.io = imgui.get_io()
        self.io.set_ini_filename("")
        self.io.config_flags |= imgui.ConfigFlags_.docking_enable.value
        self.io.config_windows_move_from_title_bar_only = True
        imgui.backends.opengl3_init("#version 330 core")
        self.io.fonts.add_font_from_file_ttf(
            str(_FONTS / "Roboto" / "Roboto-Regular.ttf"), FONT_SIZE
        )
        icons = imgui.ImFontConfig()
        icons.merge_mode = True
        self.io.fonts.add_font_from_file_ttf(
            str(_FONTS / "Font_Awesome_6_Free-Solid-900.otf"), 12, icons
        )
        _set_style(scale)

    def rescale(self, factor: float) -> None:
        """Follow the screen's scale and the user's. Call it between pictures."""
        if self.scale != (scale := self.screen_scale * factor):
            self.scale = scale
            _set_style(scale)

    @contextlib.contextmanager
    def picture(
        self, target: moderngl.Framebuffer, size: tuple[int, int], elapsed: float
    ) -> Iterator[None]:
        """Draw the block's widgets into a framebuffer."""
        free_dropped(self.context)
        self.io.display_size, self.io.delta_time = imgui.ImVec2(*size), max(elapsed, 1e-4)
        imgui.backends.opengl3_new_frame()
        imgui.new_frame()
        yield
        imgui.render()
        target.use()
        target.clear(*_DEEP, 1.0, viewport=(0, 0, *size))
        imgui.backends.opengl3_render_draw_data(imgui.get_draw_data())

    def close(self) -> None:
        """Free the contexts, while OpenGL's still exists."""
        imgui.backends.opengl3_shutdown()
        implot.destroy_context()
        imgui.destroy_context()


def _set_style(scale: float) -> None:
    imgui.style_colors_dark()
    style, part = imgui.get_style(), imgui.Col_
    first = imgui.Style()  # Scaling rounds, so it begins from the first sizes each time.
    for name in dir(first):
        if isinstance(size := getattr(first, name), float | imgui.ImVec2) and "font" not in name:
            setattr(style, name, size)
    for colour, parts in {
        _PANEL: (part.window_bg, part.popup_bg, part.tab_selected, part.tab_dimmed_selected),
        _DEEP: (
            part.title_bg,
            part.title_bg_active,
            part.menu_bar_bg,
            part.tab,
            part.tab_dimmed,
            part.border,
        ),
        _WIDGET: (
            part.frame_bg,
            part.button,
            part.header,
            part.separator,
            part.checkbox_selected_bg,
        ),
        _HOVER: (part.frame_bg_hovered, part.button_hovered, part.header_hovered, part.tab_hovered),
        _ACTIVE: (part.frame_bg_active, part.button_active, part.header_active, part.slider_grab),
        ACCENT: (
            part.check_mark,
            part.slider_grab_active,
            part.tab_selected_overline,
            part.plot_histogram,
        ),
        TEXT: (part.text,),
        MUTED: (part.text_disabled,),
    }.items():
        for it in parts:
            style.set_color_(it.value, opaque(colour))
    style.set_color_(part.modal_window_dim_bg.value, opaque(_DEEP, 0.55))
    style.frame_rounding = style.grab_rounding = style.popup_rounding = 4.0
    style.window_menu_button_position, style.indent_spacing = imgui.Dir.none, 10.0
    style.scale_all_sizes(scale)
    style.font_scale_dpi = scale

    plot = implot.get_style()
    plot.plot_padding, plot.plot_min_size = imgui.ImVec2(3 * scale, 3 * scale), imgui.ImVec2(40, 40)
    plot.legend_padding, plot.fit_padding = (
        imgui.ImVec2(4 * scale, 4 * scale),
        imgui.ImVec2(0.0, 0.35),
    )
    plot.set_color_(implot.Col_.frame_bg.value, opaque(_DEEP, 0.0))
    plot.set_color_(implot.Col_.plot_bg.value, opaque(_DEEP))
    plot.set_color_(implot.Col_.axis_grid.value, opaque(TEXT, 0.12))
    plot.set_color_(implot.Col_.axis_text.value, opaque(MUTED))
