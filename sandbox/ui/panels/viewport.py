"""The 3D view."""

from functools import partial

import numpy as np
from imgui_bundle import imgui

from sandbox.render.camera import Viewpoint
from sandbox.render.ghosts import sketch_ghosts
from sandbox.render.grip import draw_grip, has_grip
from sandbox.render.overlays import sketch_overlays
from sandbox.render.renderer import Renderer
from sandbox.timeline.laps import Laps
from sandbox.ui.desk import Desk
from sandbox.ui.gui import ACCENT, TEXT
from sandbox.ui.hud import Hud
from sandbox.ui.keys import key_help
from sandbox.ui.tools.kit import Pointer, Tool
from sandbox.ui.tools.strip import Strip

RADIANS_PER_POINT = 0.006
GLANCE_RATE = 2.5  # rad/s at the end of a stick's travel.
CLICK_POINTS = 4.0  # A press that moves further is a drag.
CATCHING_UP = 0.3  # s that the camera takes to go back to a vehicle that was held.
NOTICE_SECONDS = 6.0
MOST_NOTICES = 3
BANNERS_NEED = 16  # The width beside the tools, in font heights, below which they go underneath.
KEYS_NEED = 36  # The width of view, in font heights, below which the keys would hide the car.
_BUTTONS = imgui.ButtonFlags_.mouse_button_mask_.value


class ViewportPanel:
    """Dragging turns the camera; with the middle button it pans one that follows nothing."""

    def __init__(self, desk: Desk) -> None:
        self._scale = desk.gui.scale
        self._renderer = Renderer(desk.gui.context, desk.source.document, desk.source.cast)
        self._notices: dict[str, float] = {}  # With the time at which each goes.
        self._twice = False  # Whether the last press was the second of a double click.
        self._has_mouse = False
        self._strip = Strip(desk)
        self._steady: Viewpoint | None = None  # The last, while no vehicle was held.
        self._lag = 0.0  # The share of the way back to that.

    def __call__(self, desk: Desk) -> None:
        corner, room = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail()
        size = max(int(room.x), 1), max(int(room.y), 1)
        tool = self._strip.in_hand(desk)
        if tool.wants_mouse and not self._has_mouse:
            imgui.dummy(imgui.ImVec2(*size))
        else:
            imgui.invisible_button("view", imgui.ImVec2(*size), _BUTTONS)
        desk.mark("viewport")
        self._has_mouse, far_corner = imgui.is_item_active(), imgui.get_item_rect_max()
        if not tool.held:
            self._steer_camera(desk, size[1])
        viewpoint = self._viewpoint(desk, tool)
        pointer = self._pointer(viewpoint, corner, size)
        if pointer.clicked and tool.selects:
            self._select(desk, pointer.pick())

        overlays = [overlay for overlay in desk.overlays if desk.overlays_on[overlay.name]]
        choices = desk.overlay_choices
        sketch = sketch_overlays(
            overlays,
            desk.moment,
            desk.stage,
            desk.player,
            desk.selected,
            choices.styles,
            viewpoint.focus,
        )
        sketch_ghosts(sketch, desk.what_if, desk.moment)
        tool.work(desk, pointer, sketch)
        if has_grip(desk.frame):
            draw_grip(sketch, desk.moment, viewpoint.eye)
        self._renderer.see_through = choices.see_through
        self._renderer.quality, self._scale = desk.display, desk.gui.scale
        texture = self._renderer.draw(desk.moment, viewpoint, sketch, size, self._scale)
        flipped = imgui.ImVec2(0, 1), imgui.ImVec2(1, 0)
        imgui.get_window_draw_list().add_image(
            imgui.ImTextureRef(texture.glo), corner, far_corner, *flipped
        )

        tool.write(desk, pointer)

        self._draw_hud(desk, corner, far_corner)

    def _draw_hud(self, desk: Desk, corner: imgui.ImVec2, far_corner: imgui.ImVec2) -> None:
        width, em = far_corner.x - corner.x, imgui.get_font_size()
        taken = self._strip.draw(desk, corner, width)
        hud, beside = Hud(corner, far_corner), Hud(imgui.ImVec2(taken.x, corner.y), far_corner)
        below = Hud(imgui.ImVec2(corner.x, taken.y), far_corner)
        status = [(desk.status, TEXT)] if desk.status else []
        (beside if far_corner.x - taken.x > BANNERS_NEED * em else below).banners(
            status + [(notice, ACCENT) for notice in self._current_notices(desk)]
        )
        if desk.show_keys and width > KEYS_NEED * em and not self._strip.has_card:
            rows = key_help(desk)
            (hud if far_corner.y - taken.y > (1.05 * len(rows) + 1.5) * em else beside).keys(rows)
        if desk.player and not desk.controls.on_foot:
            hud.instruments(desk)
            if desk.source.document.circuit:
                laps = desk.frame.tuning.laps.get(desk.player.id, Laps())
                hud.lap_times(laps, desk.frame.step, desk.source.document.rate)

    def _viewpoint(self, desk: Desk, tool: Tool) -> Viewpoint:
        """Keep the camera still while a vehicle is held, or each would chase the other."""
        viewpoint = desk.camera.follow(desk.moment, desk.elapsed)
        is_held = desk.stage.vehicle(tool.held)
        self._lag = 1.0 if is_held else max(self._lag - desk.elapsed / CATCHING_UP, 0.0)
        if self._lag and self._steady:
            share = self._lag**2 * (3.0 - 2.0 * self._lag)
            return Viewpoint(*(np.array(self._steady) * share + np.array(viewpoint) * (1 - share)))
        self._steady = viewpoint
        return viewpoint

    def _pointer(
        self, viewpoint: Viewpoint, corner: imgui.ImVec2, size: tuple[int, int]
    ) -> Pointer:
        mouse = imgui.get_io().mouse_pos
        if imgui.is_item_activated():
            self._twice = imgui.is_mouse_double_clicked(0)
        released = imgui.is_item_deactivated() and imgui.is_mouse_released(0)
        return Pointer(
            viewpoint,
            corner,
            size,
            imgui.is_item_hovered(),
            imgui.is_item_activated() and imgui.is_mouse_clicked(0),
            released
            and not imgui.internal.is_mouse_drag_past_threshold(0, CLICK_POINTS * self._scale),
            partial(self._renderer.pick, mouse.x - corner.x + 0.5, mouse.y - corner.y + 0.5),
        )

    def _steer_camera(self, desk: Desk, height: int) -> None:
        io, camera = imgui.get_io(), desk.camera
        if imgui.is_item_hovered():
            camera.zoom(io.mouse_wheel)
        desk.controls.flying = (
            camera.mode == "free" and imgui.is_item_active() and imgui.is_mouse_down(1)
        )
        if any(glance := desk.controls.glance()):
            camera.turn(*(it * GLANCE_RATE * desk.elapsed for it in glance))
        if desk.controls.flying:
            camera.fly(*desk.controls.flight(), desk.elapsed)
        if imgui.is_item_active() and not imgui.is_item_activated():
            right, down = io.mouse_delta.x, io.mouse_delta.y
            if imgui.is_mouse_down(2):
                camera.pan(right / height, down / height)
            else:
                turn = RADIANS_PER_POINT / self._scale
                camera.turn(right * turn, down * turn)

    def _select(self, desk: Desk, actor: int) -> None:
        """Select what was drawn where the mouse is. The ground and the sky select nothing."""
        if desk.stage.is_ground(actor) or not desk.stage.has(actor):
            actor = 0
        if actor and actor == desk.selected and self._twice:
            desk.wanted_panels.append("Inspector")
        desk.selected = actor

    def _current_notices(self, desk: Desk) -> list[str]:
        now = imgui.get_time()
        while desk.source.notices:
            self._notices[desk.source.notices.popleft()] = now + NOTICE_SECONDS
        self._notices = {text: end for text, end in self._notices.items() if end > now}
        return list(self._notices)[-MOST_NOTICES:]
