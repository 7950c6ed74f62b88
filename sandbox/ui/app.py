"""The whole picture, with or without a window: the menu bar and the panels."""

from functools import partial

import moderngl
from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from sandbox.documents.preferences import Preferences
from sandbox.timeline.source import Source
from sandbox.ui.desk import Desk
from sandbox.ui.gui import ACCENT, Gui, opaque
from sandbox.ui.keys import COMMANDS, read_keys
from sandbox.ui.palette import Choice, Palette
from sandbox.ui.workspace import Workspace

KEEPING_SECONDS = 5.0  # Between saves of the preferences, so that a crash loses little.


class App:
    """Shows one source."""

    def __init__(self, gui: Gui, source: Source, preferences: Preferences) -> None:
        self.gui, self.desk = gui, Desk(gui, source, preferences)
        self.workspace = Workspace(self.desk)
        self._palette = Palette()
        self._unkept_time = 0.0

    def draw(self, target: moderngl.Framebuffer, size: tuple[int, int], elapsed: float) -> None:
        """Take the input that has come, and draw a picture ``elapsed`` seconds after the last."""
        desk = self.desk
        with self.gui.picture(target, size, elapsed):
            read_keys(desk)
            desk.advance(elapsed)
            self._draw_menus()
            while desk.wanted_panels:
                self.workspace.show(desk.wanted_panels.pop())
            self.workspace.draw()
            self._palette.draw(desk, self._choices)
        self._unkept_time += elapsed
        if self._unkept_time > KEEPING_SECONDS:
            self.keep_preferences()
        while desk.preferences.problems:
            desk.source.notices.append(desk.preferences.problems.pop())

    def keep_preferences(self) -> None:
        """Save the layout, and whatever else has changed."""
        self._unkept_time = 0.0
        self.workspace.keep()
        self.desk.preferences.save()

    def _choices(self) -> list[Choice]:
        desk, workspace = self.desk, self.workspace
        choices = [
            Choice(it.label, desk.controls.bindings.key_name(it), partial(it.run, desk))
            for it in COMMANDS
            if it.applies(desk)
        ]
        choices += [
            Choice(f"{it.title} panel", "", partial(workspace.show, it.title))
            for it in workspace.panels
            if it.has_tab
        ]
        return [*choices, Choice("Reset the layout", "", workspace.reset)]

    def _draw_menus(self) -> None:
        if not imgui.begin_main_menu_bar():
            return
        imgui.text_colored(opaque(ACCENT), f"{icons.ICON_FA_CAR_SIDE}  Jounce ")
        for menu in dict.fromkeys(command.menu for command in COMMANDS):
            if imgui.begin_menu(menu):
                for it in (command for command in COMMANDS if command.menu == menu):
                    key_name = self.desk.controls.bindings.key_name(it)
                    if imgui.menu_item(it.label, key_name, False, it.applies(self.desk))[0]:
                        it.run(self.desk)
                imgui.end_menu()
        self._draw_panel_menu()
        name = self.desk.source.document.name
        centred = (imgui.get_window_width() - imgui.calc_text_size(name).x) / 2
        imgui.same_line(max(imgui.get_cursor_pos_x(), centred))
        imgui.text_unformatted(name)
        imgui.end_main_menu_bar()

    def _draw_panel_menu(self) -> None:
        if not imgui.begin_menu("Panels"):
            self.desk.mark("menu Panels")
            return
        for title in (it.title for it in self.workspace.panels if it.has_tab):
            if imgui.menu_item(title, "", self.workspace.is_open(title))[0]:
                self.workspace.toggle(title)
            self.desk.mark(f"menu {title}")
        imgui.separator()
        if imgui.menu_item("Reset the layout", "", False)[0]:
            self.workspace.reset()
        self.desk.mark("menu Reset the layout")
        imgui.end_menu()
