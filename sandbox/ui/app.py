"""The whole picture, with or without a window: the menu bar and the docked panels."""

from collections.abc import Callable
from typing import NamedTuple

import moderngl
from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from sandbox.timeline.source import Source
from sandbox.ui.desk import Desk
from sandbox.ui.gui import ACCENT, Gui, opaque
from sandbox.ui.keys import COMMANDS, read_keys
from sandbox.ui.panels.compliance import CompliancePanel
from sandbox.ui.panels.engine import EnginePanel
from sandbox.ui.panels.events import events_panel
from sandbox.ui.panels.overlays import overlays_panel
from sandbox.ui.panels.plot import PlotPanel
from sandbox.ui.panels.solver import solver_panel
from sandbox.ui.panels.timeline import timeline_panel
from sandbox.ui.panels.vehicle import vehicle_panel
from sandbox.ui.panels.viewport import ViewportPanel

VIEW = "View"


class Panel(NamedTuple):
    """A panel, and the share that it first takes from one side of an earlier one."""

    title: str
    draw: Callable[[Desk], None]
    beside: str = VIEW
    side: imgui.Dir = imgui.Dir.none
    share: float = 0.0
    points: float = 0.0  # A size to use instead of a share.
    has_tab: bool = True


def _panels(gui: Gui, desk: Desk) -> list[Panel]:
    side, driving = imgui.Dir, desk.player is not None
    plotted = (
        ("speed", "load", "slip_angle")
        if driving
        else (
            "fastest_actor",
            "deepest_overlap",
            "widest_joint_gap" if desk.stage.has_joints else "awake_actors",
        )
    )
    first, second, third = (PlotPanel(desk, channel) for channel in plotted)
    tuning = [
        Panel("Torque curve", EnginePanel(), VIEW, side.right, 0.225),
        Panel("Toe", CompliancePanel("toe"), "Torque curve", side.down, 0.62),
        Panel("Camber", CompliancePanel("camber"), "Toe", side.down, 0.5),
    ]
    return [
        Panel(VIEW, ViewportPanel(gui, desk), has_tab=False),
        Panel("Timeline", timeline_panel, VIEW, side.down, points=38, has_tab=False),
        *(tuning if driving else ()),
        Panel("Plot 1", first, VIEW, side.down, 0.26, has_tab=False),
        Panel("Plot 2", second, "Plot 1", side.right, 0.667, has_tab=False),
        Panel("Plot 3", third, "Plot 2", side.right, 0.5, has_tab=False),
        Panel("Overlays", overlays_panel, VIEW, side.left, points=205),
        Panel("Solver", solver_panel, "Overlays", side.down, points=160),
        Panel("Events", events_panel, "Overlays"),
        *([Panel("Vehicle", vehicle_panel, "Overlays")] if driving else ()),
    ]


class App:
    """Shows one source."""

    def __init__(self, gui: Gui, source: Source) -> None:
        self.gui, self.desk = gui, Desk(source)
        self._panels = _panels(gui, self.desk)
        self._docked = False

    def draw(self, target: moderngl.Framebuffer, size: tuple[int, int], elapsed: float) -> None:
        """Take the input that has come, and draw a picture ``elapsed`` seconds after the last."""
        with self.gui.picture(target, size, elapsed):
            read_keys(self.desk)
            self.desk.advance(elapsed)
            self._draw_menus()
            self._dock()
            for panel in self._panels:
                self._draw_panel(panel)

    def _draw_panel(self, panel: Panel) -> None:
        padding = (0.0 if panel.title == VIEW else 7.0) * self.gui.scale
        imgui.push_style_var(imgui.StyleVar_.window_padding.value, imgui.ImVec2(padding, padding))
        flags = imgui.WindowFlags_.no_focus_on_appearing.value
        flags |= 0 if panel.has_tab else imgui.WindowFlags_.no_scrollbar.value
        visible, _ = imgui.begin(panel.title, None, flags)
        imgui.pop_style_var()
        if visible:
            panel.draw(self.desk)
        imgui.end()

    def _draw_menus(self) -> None:
        if not imgui.begin_main_menu_bar():
            return
        imgui.text_colored(opaque(ACCENT), f"{icons.ICON_FA_CAR_SIDE}  Jounce ")
        for menu in dict.fromkeys(command.menu for command in COMMANDS):
            if imgui.begin_menu(menu):
                for it in (command for command in COMMANDS if command.menu == menu):
                    if imgui.menu_item(it.label, it.key_name, False, it.applies(self.desk))[0]:
                        it.run(self.desk)
                imgui.end_menu()
        name = self.desk.source.document.name
        imgui.same_line(
            max(
                imgui.get_cursor_pos_x(),
                (imgui.get_window_width() - imgui.calc_text_size(name).x) / 2,
            )
        )
        imgui.text_unformatted(name)
        imgui.end_main_menu_bar()

    def _dock(self) -> None:
        root, builder = imgui.get_id("dock"), imgui.internal
        if not self._docked:
            builder.dock_builder_add_node(root, builder.DockNodeFlagsPrivate_.dock_space.value)
            builder.dock_builder_set_node_size(root, imgui.get_main_viewport().work_size)
            nodes = {VIEW: root}
            for panel in self._panels:
                if panel.side != imgui.Dir.none:
                    room = builder.dock_builder_get_node(nodes[panel.beside]).size
                    extent = room.y if panel.side == imgui.Dir.down else room.x
                    share = panel.share or min(
                        panel.points * self.gui.scale / max(extent, 1.0), 0.4
                    )
                    split = builder.dock_builder_split_node(nodes[panel.beside], panel.side, share)
                    nodes[panel.title], nodes[panel.beside] = (
                        split.id_at_dir,
                        split.id_at_opposite_dir,
                    )
            for panel in self._panels:
                node = nodes.get(panel.title) or nodes[panel.beside]
                builder.dock_builder_dock_window(panel.title, node)
                if not panel.has_tab:
                    builder.dock_builder_get_node(node).set_local_flags(
                        builder.dock_builder_get_node(node).local_flags
                        | builder.DockNodeFlagsPrivate_.no_tab_bar.value
                    )
            builder.dock_builder_finish(root)
            self._docked = True
        imgui.dock_space_over_viewport(root)
