"""The 3D view."""

from imgui_bundle import imgui

from sandbox.render.overlays import sketch_overlays
from sandbox.render.renderer import Renderer
from sandbox.ui.desk import Desk
from sandbox.ui.gui import ACCENT, TEXT
from sandbox.ui.hud import Hud
from sandbox.ui.keys import key_help

RADIANS_PER_POINT = 0.006
NOTICE_SECONDS = 6.0
MOST_NOTICES = 3
KEYS_NEED = 36  # The width of view, in font heights, below which the keys would hide the car.


class ViewportPanel:
    """Dragging turns the camera; with the middle button it pans one that follows nothing."""

    def __init__(self, desk: Desk) -> None:
        self._scale = desk.gui.scale
        self._renderer = Renderer(desk.gui.context, desk.source.document, desk.source.cast)
        self._notices: dict[str, float] = {}  # With the time at which each goes.

    def __call__(self, desk: Desk) -> None:
        corner, room = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail()
        size = max(int(room.x), 1), max(int(room.y), 1)
        flags = imgui.ButtonFlags_
        buttons = (
            flags.mouse_button_left.value
            | flags.mouse_button_right.value
            | flags.mouse_button_middle.value
        )
        imgui.invisible_button("view", imgui.ImVec2(*size), buttons)
        desk.mark("viewport")
        self._steer_camera(desk, size[1])

        overlays = [overlay for overlay in desk.overlays if desk.overlays_on[overlay.name]]
        sketch = sketch_overlays(overlays, desk.moment, desk.stage, desk.player)
        viewpoint = desk.camera.follow(desk.moment, desk.elapsed)
        texture = self._renderer.draw(desk.moment, viewpoint, sketch, size, self._scale)
        far_corner = imgui.get_item_rect_max()
        flipped = imgui.ImVec2(0, 1), imgui.ImVec2(1, 0)
        imgui.get_window_draw_list().add_image(
            imgui.ImTextureRef(texture.glo), corner, far_corner, *flipped
        )

        hud = Hud(corner, far_corner)
        status = [(desk.source.status, TEXT)] if desk.source.status else []
        hud.banners(status + [(notice, ACCENT) for notice in self._current_notices(desk)])
        if desk.show_keys and size[0] > KEYS_NEED * imgui.get_font_size():
            hud.keys(key_help(desk))
        if desk.player:
            hud.instruments(desk)

    def _steer_camera(self, desk: Desk, height: int) -> None:
        io, camera = imgui.get_io(), desk.camera
        if imgui.is_item_hovered():
            camera.zoom(io.mouse_wheel)
        desk.controls.flying = (
            camera.mode == "free" and imgui.is_item_active() and imgui.is_mouse_down(1)
        )
        if desk.controls.flying:
            camera.fly(*desk.controls.flight(), desk.elapsed)
        if imgui.is_item_active() and not imgui.is_item_activated():
            right, down = io.mouse_delta.x, io.mouse_delta.y
            if imgui.is_mouse_down(2):
                camera.pan(right / height, down / height)
            else:
                turn = RADIANS_PER_POINT / self._scale
                camera.turn(right * turn, down * turn)

    def _current_notices(self, desk: Desk) -> list[str]:
        now = imgui.get_time()
        while desk.source.notices:
            self._notices[desk.source.notices.popleft()] = now + NOTICE_SECONDS
        self._notices = {text: end for text, end in self._notices.items() if end > now}
        return list(self._notices)[-MOST_NOTICES:]
