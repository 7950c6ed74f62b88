"""The whole picture, with or without a window: the menu bar and the panels."""

import gc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import moderngl
from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from sandbox.documents.preferences import Preferences
from sandbox.documents.project import Project
from sandbox.errors import InputError
from sandbox.timeline.source import Source
from sandbox.ui.desk import Desk
from sandbox.ui.files import Files
from sandbox.ui.guard import failure_of
from sandbox.ui.gui import ACCENT, Gui, opaque
from sandbox.ui.keys import COMMANDS, Command, read_keys
from sandbox.ui.palette import Choice, Palette
from sandbox.ui.reloader import Reloader
from sandbox.ui.safekeeper import Safekeeper
from sandbox.ui.widgets import REFUSED, explain
from sandbox.ui.workspace import Workspace

if TYPE_CHECKING:
    from sandbox.timeline.openers import Opened
    from sandbox.ui.dialogs import Dialogs

KEEPING_SECONDS = 5.0  # Between saves of the preferences, so that a crash loses little.
_MENUS = tuple(dict.fromkeys(command.menu for command in COMMANDS))


class App:
    """Shows one source at a time. Each has a desk and panels of its own."""

    def __init__(
        self, gui: Gui, source: Source, preferences: Preferences, project: Project | None = None
    ) -> None:
        self.gui, self.files = gui, Files(source, project, preferences)
        self.desk = Desk(gui, self.files, preferences)
        gui.rescale(self.desk.display.interface_scale)
        self.workspace = Workspace(self.desk)
        self._reloader = Reloader(self.files)
        self._safekeeper = Safekeeper(self.files, preferences.folder_for("unsaved"))
        self._palette = Palette()
        self._dialogs: Dialogs | None = None
        self._unkept_time = 0.0
        self._failures: dict[str, str] = {}

    def draw(self, target: moderngl.Framebuffer, size: tuple[int, int], elapsed: float) -> None:
        """Take the input that has come, and draw a picture ``elapsed`` seconds after the last."""
        if successor := self.desk.source.successor:
            from sandbox.timeline.openers import Opened

            self._switch_to(Opened(successor, goes_on=True))
        if self.files.arrived:
            self._switch_to(self.files.arrived)
        desk = self.desk
        desk.stopwatch.start()
        self.gui.rescale(desk.display.interface_scale)
        with self.gui.picture(target, size, elapsed):
            self._guard("The keys", lambda: read_keys(desk))
            self._guard("Showing that moment", lambda: desk.advance(elapsed))
            self._guard("Watching the files", lambda: self._advance_files(elapsed))
            desk.stopwatch.lap("Keys and traces")
            self._guard("The menu", self._draw_menus)
            while desk.wanted_panels:
                self.workspace.show(desk.wanted_panels.pop())
            while desk.toggled_panels:
                self.workspace.toggle(desk.toggled_panels.pop())
            self.workspace.draw()
            self._guard("The palette", lambda: self._palette.draw(desk, self._choices))
            self._guard("The dialog", self._draw_dialogs)
        desk.stopwatch.stop("Drawing the panels")
        self._unkept_time += elapsed
        if self._unkept_time > KEEPING_SECONDS:
            self.keep_preferences()
        while desk.preferences.problems:
            desk.source.notices.append(desk.preferences.problems.pop())

    def _guard(self, part: str, work: Callable[[], object]) -> None:
        """Tell of a failure once, however many pictures it lasts."""
        known = self._failures.get(part, "")
        self._failures[part] = failure = failure_of(self.desk, work, known)
        if failure and failure != known:
            self.desk.source.notices.append(f"{part} failed, so the run is paused. {failure}")

    def _advance_files(self, elapsed: float) -> None:
        self.files.advance()
        self._offer()
        self._reloader.advance(elapsed)
        self._safekeeper.advance(elapsed)

    def _switch_to(self, opened: "Opened") -> None:
        self.files.arrived = None
        try:
            self.desk.source.close()
        except InputError as error:  # Its recording could not be finished.
            opened.source.notices.append(str(error))
        if opened.project:
            from sandbox.analysis.doctor.first_look import all_advice

            opened.source.notices.extend(all_advice(opened.source.document, opened.source.cast))
        self.workspace.keep()
        self.files.take(opened.source, opened.project)
        self.desk = self.desk.successor(opened.goes_on)
        self.workspace = Workspace(self.desk)
        gc.collect()  # The old panels hold much of the card's memory, in cycles.

    def _offer(self) -> None:
        offered, self.files.offered = self.files.offered, None
        if offered:
            from sandbox.timeline.openers import Part
            from sandbox.ui import part_dialogs, world_dialogs

            if isinstance(offered, Part):
                self.files.prompts.attempt(partial(part_dialogs.offer, self.desk, offered))
            else:
                world_dialogs.offer(self.desk, offered)

    def keep_preferences(self) -> None:
        """Save the layout, and whatever else has changed."""
        self._unkept_time = 0.0
        self.workspace.keep()
        self.desk.preferences.save()

    def close(self) -> None:
        """Keep what is to be kept, and close the source."""
        try:
            self._safekeeper.close()
            self.keep_preferences()
        finally:
            self.desk.source.close()

    def _draw_dialogs(self) -> None:
        if self.files.blocked and not self._dialogs:
            from sandbox.ui.dialogs import Dialogs

            self._dialogs = Dialogs()
        if self._dialogs and (self.files.blocked or self._dialogs.is_open):
            self._dialogs.draw(self.desk)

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
        for menu in _MENUS:
            if menu != "Drive" or self.desk.player:
                self._draw_menu(menu, partial(self._draw_commands, menu))
        self._draw_menu("Panels", self._draw_panel_items)
        title = self.files.title
        centred = (imgui.get_window_width() - imgui.calc_text_size(title).x) / 2
        imgui.same_line(max(imgui.get_cursor_pos_x(), centred))
        imgui.text_unformatted(title)
        if self.files.problem:
            imgui.text_colored(
                opaque(REFUSED), f"{icons.ICON_FA_TRIANGLE_EXCLAMATION} Not reloaded"
            )
            explain(self.files.problem)
        imgui.end_main_menu_bar()

    def _draw_menu(self, name: str, draw_items: Callable[[], None]) -> None:
        if imgui.begin_menu(name):
            draw_items()
            imgui.end_menu()
        else:
            self.desk.mark(f"menu {name}")

    def _draw_commands(self, menu: str) -> None:
        for command in (it for it in COMMANDS if it.menu == menu):
            self._draw_command(command)
            if command.label == "Open" and self.files.places.recent:
                self._draw_menu("Recent", self._draw_recent_items)

    def _draw_command(self, command: Command) -> None:
        key_name = self.desk.controls.bindings.key_name(command)
        if imgui.menu_item(command.label, key_name, False, command.applies(self.desk))[0]:
            command.run(self.desk)
        self.desk.mark(f"menu {command.label}")

    def _draw_recent_items(self) -> None:
        for i, path in enumerate(map(Path, self.files.places.recent)):
            name, folder = (
                it.encode(errors="replace").decode().replace("##", "# #")
                for it in (path.name, path.parent.name)
            )
            if imgui.menu_item(f"{name}##{i}", folder, False)[0]:
                self.files.open([path])
            self.desk.mark(f"menu {name}")

    def _draw_panel_items(self) -> None:
        for title in (it.title for it in self.workspace.panels if it.has_tab):
            if imgui.menu_item(title, "", self.workspace.is_open(title))[0]:
                self.workspace.toggle(title)
            self.desk.mark(f"menu {title}")
        imgui.separator()
        if imgui.menu_item("Reset the layout", "", False)[0]:
            self.workspace.reset()
        self.desk.mark("menu Reset the layout")
