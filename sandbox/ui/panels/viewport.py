"""The 3D view."""

from imgui_bundle import imgui

from sandbox.render.ghosts import sketch_ghosts
from sandbox.render.overlays import sketch_overlays
from sandbox.render.renderer import Renderer
from sandbox.ui.desk import Desk
from sandbox.ui.gui import ACCENT, TEXT
from sandbox.ui.hud import Hud
from sandbox.ui.keys import key_help

RADIANS_PER_POINT = 0.006
CLICK_POINTS = 4.0  # A press that moves further is a drag.
NOTICE_SECONDS = 6.0
MOST_NOTICES = 3
KEYS_NEED = 36  # The width of view, in font heights, below which the keys would hide the car.


class ViewportPanel:
    """Dragging turns the camera; with the middle button it pans one that follows nothing."""

    def __init__(self, desk: Desk) -> None:
        self._scale = desk.gui.scale
        self._renderer = Renderer(desk.gui.context, desk.source.document, desk.source.cast)
        self._notices: dict[str, float] = {}  # With the time at which each goes.
        self._twice = False  # Whether the last press was the second of a double click.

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
        self._select(desk, corner)

        overlays = [overlay for overlay in desk.overlays if desk.overlays_on[overlay.name]]
        viewpoint = desk.camera.follow(desk.moment, desk.elapsed)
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
        self._renderer.see_through = choices.see_through
        self._renderer.quality, self._scale = desk.display, desk.gui.scale
        texture = self._renderer.draw(desk.moment, viewpoint, sketch, size, self._scale)
        far_corner = imgui.get_item_rect_max()
        flipped = imgui.ImVec2(0, 1), imgui.ImVec2(1, 0)
        imgui.get_window_draw_list().add_image(
            imgui.ImTextureRef(texture.glo), corner, far_corner, *flipped
        )

        hud = Hud(corner, far_corner)
        status = [(desk.status, TEXT)] if desk.status else []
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

    def _select(self, desk: Desk, corner: imgui.ImVec2) -> None:
        """Pick from the picture that was clicked on. The ground and the sky select nothing."""
        io = imgui.get_io()
        if imgui.is_item_activated():
            self._twice = imgui.is_mouse_double_clicked(0)
        if not (imgui.is_item_deactivated() and imgui.is_mouse_released(0)):
            return
        if imgui.internal.is_mouse_drag_past_threshold(0, CLICK_POINTS * self._scale):
            return
        actor = self._renderer.pick(
            io.mouse_pos.x - corner.x + 0.5, io.mouse_pos.y - corner.y + 0.5
        )
        if desk.stage.is_ground(actor):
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
