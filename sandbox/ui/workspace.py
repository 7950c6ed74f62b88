"""Docks, opens and draws the panels, and keeps one that fails from taking the window with it."""

import pkgutil

from imgui_bundle import imgui

from sandbox.ui.catalogue import COLUMN, VIEW, Draw, Panel, panels_for
from sandbox.ui.desk import Desk
from sandbox.ui.guard import failure_of
from sandbox.ui.widgets import note
from sim.parameters.declare import Params

ROOMY = 1800  # Points of width, at which the view and two columns fit side by side.
CLEAR_SHARE = 0.62  # Of the view, from its left: what a floating panel leaves open, with the car.
_PADDING = imgui.StyleVar_.window_padding.value
_TABBED = imgui.WindowFlags_.no_focus_on_appearing.value
_BARE = _TABBED | imgui.WindowFlags_.no_scrollbar.value


class Layout(Params, frozen=True):
    """An arrangement of panels, as it is kept."""

    docking: str = ""  # ImGui's own text.
    open: tuple[str, ...] = ()
    scale: float = 1.0  # The text's sizes are in pixels, and suit no other.


class Workspace:
    """Scenes with a vehicle have one layout, and those without have another."""

    def __init__(self, desk: Desk) -> None:
        self.panels = panels_for(desk)
        self.failures: dict[str, str] = {}
        self._desk = desk
        self._section = "driving_layout" if desk.player else "bodies_layout"
        self._column = {COLUMN}  # The panels that share the tuning panel's place.
        for panel in self.panels:
            self._column |= {panel.title} if panel.beside in self._column else set()
        self._giving_way = {it.title for it in self.panels if it.gives_way}
        self._draws: dict[str, Draw] = {}
        self._misplaced: set[str] = set()  # Floating panels that are to go back to their places.
        self._fronted, self._player = "", desk.player
        layout = desk.preferences.get(self._section, Layout)
        self._scale = layout.scale
        self.reset()
        if layout.docking:
            imgui.load_ini_settings_from_memory(layout.docking)
            self._open, self._docked = set(layout.open), True

    def reset(self) -> None:
        """Go back to the first layout."""
        self._open = {panel.title for panel in self.panels if panel.starts_open}
        self._docked = False
        self._is_asked_for = (
            False  # Whether the user wants the graphs, however little room is left.
        )

    def is_open(self, title: str) -> bool:
        """Tell whether a panel has a place on the screen, if only as a tab."""
        return title in self._open and not (title in self._giving_way and self._is_crowded())

    def show(self, title: str) -> None:
        """Open a panel, and bring it to the front."""
        self._open.add(title)
        self._is_asked_for |= title in self._giving_way
        self._fronted = title

    def toggle(self, title: str) -> None:
        """Open or close a panel."""
        if self.is_open(title):
            self._open.remove(title)
        else:
            self.show(title)

    def keep(self) -> None:
        """Put the layout in the preferences."""
        layout = Layout(imgui.save_ini_settings_to_memory(), tuple(sorted(self._open)), self._scale)
        self._desk.preferences.set(self._section, layout)

    def draw(self) -> None:
        """Draw the panels that are open."""
        if self._player is not self._desk.player:  # What they remember is of the last vehicle.
            self._player = self._desk.player
            for panel in (it for it in self.panels if it.needs_vehicle):
                self._draws.pop(panel.title, None)
        root = imgui.get_id("dock")
        if not self._docked or self._scale != self._desk.gui.scale:
            self._dock(root)
            self._docked, self._scale = True, self._desk.gui.scale
            self._misplaced = {it.title for it in self.panels if it.floats}
        imgui.dock_space_over_viewport(root)
        self._desk.stopwatch.lap("Menus and docking")
        is_crowded = self._is_crowded()
        for panel in (it for it in self.panels if not (it.gives_way and is_crowded)):
            if panel.title in self._open or not panel.has_tab:
                self._draw_window(panel)

    def _is_crowded(self) -> bool:
        is_narrow = imgui.get_main_viewport().work_size.x < ROOMY * self._desk.gui.scale
        return is_narrow and not self._is_asked_for and not self._open.isdisjoint(self._column)

    def _float(self, title: str, points: tuple[float, float]) -> None:
        """Have a panel first open at the right edge, clear of the middle of the view."""
        screen, scale = imgui.get_main_viewport(), self._desk.gui.scale
        room, edge = screen.work_size, screen.work_pos.x + screen.work_size.x
        left, _, right, _ = self._desk.spots.get("viewport", (0.0, 0.0, edge, 0.0))
        clear = max(edge - left - CLEAR_SHARE * (right - left), 0.4 * room.x)
        size = imgui.ImVec2(min(points[0] * scale, clear), min(points[1] * scale, 0.9 * room.y))
        others = sum(bool(it.floats) and it.title in self._open for it in self.panels) - 1
        top = screen.work_pos.y + min(others * imgui.get_frame_height(), room.y - size.y)
        when = imgui.Cond_.always if title in self._misplaced else imgui.Cond_.first_use_ever
        self._misplaced.discard(title)
        imgui.set_next_window_size(size, when.value)
        imgui.set_next_window_pos(imgui.ImVec2(edge - size.x, top), when.value)

    def _draw_window(self, panel: Panel) -> None:
        scale = self._desk.gui.scale
        if panel.floats:
            self._float(panel.title, panel.floats)
        if self._fronted == panel.title:
            imgui.set_next_window_focus()
            self._fronted = ""
        padding = (0.0 if panel.title == VIEW else 7.0) * scale
        imgui.push_style_var(_PADDING, imgui.ImVec2(padding, padding))
        flags = _TABBED if panel.has_tab else _BARE
        visible, stays = imgui.begin(panel.title, None if panel.starts_open else True, flags)
        imgui.pop_style_var()
        if stays is False:
            self._open.discard(panel.title)
        if visible:
            (self._draw_failure if panel.title in self.failures else self._draw_contents)(panel)
        imgui.end()
        self._desk.stopwatch.lap(panel.title if visible else "Menus and docking")

    def _draw_contents(self, panel: Panel) -> None:
        desk = self._desk
        if failure := failure_of(desk, lambda: self._draw_of(panel)(desk)):
            self.failures[panel.title] = failure
            desk.source.notices.append(f"The {panel.title} panel has failed, so the run is paused")

    def _draw_of(self, panel: Panel) -> Draw:
        if panel.title not in self._draws:
            code = pkgutil.resolve_name(f"sandbox.ui.panels.{panel.code}")
            is_class = isinstance(code, type)
            self._draws[panel.title] = code(self._desk, *panel.arguments) if is_class else code
        return self._draws[panel.title]

    def _draw_failure(self, panel: Panel) -> None:
        note(f"This panel has failed, and nothing else is lost: {self.failures[panel.title]}")
        if imgui.button("Try again"):
            del self.failures[panel.title]
        self._desk.mark(f"retry {panel.title}")

    def _dock(self, root: int) -> None:
        builder = imgui.internal
        builder.dock_builder_remove_node(root)
        builder.dock_builder_add_node(root, builder.DockNodeFlagsPrivate_.dock_space.value)
        builder.dock_builder_set_node_size(root, imgui.get_main_viewport().work_size)
        nodes = {VIEW: root}
        for panel in self.panels:
            if panel.side != imgui.Dir.none:
                room = builder.dock_builder_get_node(nodes[panel.beside]).size
                extent = max(room.y if panel.side == imgui.Dir.down else room.x, 1.0)
                share = panel.share or min(panel.points * self._desk.gui.scale / extent, 0.4)
                split = builder.dock_builder_split_node(nodes[panel.beside], panel.side, share)
                nodes[panel.title], nodes[panel.beside] = split.id_at_dir, split.id_at_opposite_dir
        for panel in (it for it in self.panels if not it.floats):
            # A scene with no vehicle lacks the right-hand column.
            node = nodes.get(panel.title) or nodes.get(panel.beside) or nodes["Overlays"]
            builder.dock_builder_dock_window(panel.title, node)
            if not panel.has_tab:
                found = builder.dock_builder_get_node(node)
                found.set_local_flags(
                    found.local_flags | builder.DockNodeFlagsPrivate_.no_tab_bar.value
                )
        builder.dock_builder_finish(root)
