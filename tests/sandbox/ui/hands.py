"""Works the panels of a headless application with injected input."""

import contextlib
from unittest import mock

import moderngl
from imgui_bundle import imgui

from sandbox.render.renderer import Renderer
from sandbox.timeline.live import Live
from sandbox.ui.headless import Headless


class Unwatched(Headless):
    """Makes every draw call, but fills pixels only when they are looked at: that is the cost."""

    def draw(self, pictures=1):
        context, enable_only, pick = self.context, self.context.enable_only, Renderer.pick

        def watched_pick(*arguments):
            with mock.patch.object(context, "enable_only", enable_only):
                return pick(*arguments)

        def discarding(flags):
            enable_only(flags | moderngl.RASTERIZER_DISCARD)

        with (
            mock.patch.object(context, "enable_only", discarding),
            mock.patch.object(context, "copy_framebuffer"),
            mock.patch.object(Renderer, "pick", watched_pick),
        ):
            super().draw(pictures)
        context.disable(moderngl.RASTERIZER_DISCARD)

    def image(self):
        self.app.draw(self._target, self.size, 0.0)
        return super().image()


class Hands:
    def __init__(self, screen):
        self.screen, self.io = screen, screen.gui.io

    @property
    def desk(self):
        return self.screen.app.desk

    def wait(self, pictures=2):
        """Let a step pass with each picture."""
        for _ in range(pictures):
            if isinstance(self.desk.source, Live):
                self.desk.source.tick()
            self.screen.draw()

    def place_of(self, name, across=0.5):
        left, top, right, bottom = self.desk.spots[name]
        return left + (right - left) * across, (top + bottom) / 2

    def click_at(self, x, y, button=0, times=1):
        self.io.add_mouse_pos_event(x, y)
        self.wait()
        for down in (True, False) * times:
            self.io.add_mouse_button_event(button, down)
            self.wait(1)
        self.wait()

    def click(self, name, across=0.5, button=0):
        self.click_at(*self.place_of(name, across), button)

    def drag(self, name, right, down):
        x, y = self.place_of(name)
        self.io.add_mouse_pos_event(x, y)
        self.wait()
        self.io.add_mouse_button_event(0, True)
        for share in (0, 0.5, 1):
            self.io.add_mouse_pos_event(x + right * share, y + down * share)
            self.wait(1)
        self.io.add_mouse_button_event(0, False)
        self.wait()

    def open(self, title):
        self.desk.wanted_panels.append(title)
        self.wait(3)

    def type(self, text):
        self.io.add_input_characters_utf8(text)
        self.wait()

    def press(self, key, pictures=1, ctrl=False):
        for down in (True, False):
            self.io.add_key_event(imgui.Key.mod_ctrl, ctrl and down)
            self.io.add_key_event(getattr(imgui.Key, key), down)
            self.wait(pictures if down else 2)


@contextlib.contextmanager
def hands_on(source, size=(1280, 720), preferences=None, project=None):
    with Unwatched(source, size, preferences, project) as screen:
        yield Hands(screen)
        assert screen.context.error == "GL_NO_ERROR"
