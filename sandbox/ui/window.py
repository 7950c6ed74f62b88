"""The real window and its loop."""

import signal
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any

import moderngl
import pyglet

from sandbox.documents.preferences import Preferences, preferences_path
from sandbox.render.gl import no_opengl
from sandbox.timeline.source import Source
from sandbox.ui.app import App
from sandbox.ui.controls import Controls
from sandbox.ui.gamepads import Gamepads
from sandbox.ui.gui import Gui
from sandbox.ui.loading import draw_loading
from sim.jit.pool import Progress

PICTURE_SECONDS = 1 / 60
LOADING_SECONDS = 0.1  # Between pictures of the loading screen, which leaves the cores to it.
LEAST_SIZE = 960, 600


class NoDisplayError(Exception):
    """There is no screen to open a window on."""


def _open_window(size: tuple[int, int] | None) -> Any:
    # Before pyglet.gl is imported. Its error checks would report moderngl's calls as its own.
    pyglet.options.debug_gl = pyglet.options.shadow_window = False
    try:
        screen = pyglet.display.get_display().get_default_screen()
    except Exception as error:  # Each platform has its own kinds.
        raise NoDisplayError from error
    width, height = size or (
        min(1600, int(screen.width * 0.9)),
        min(900, int(screen.height * 0.85)),
    )
    try:
        config = pyglet.gl.Config(  # type: ignore[abstract]
            major_version=3, minor_version=3, forward_compatible=True, double_buffer=True
        )
        window = pyglet.window.Window(width, height, "Jounce", resizable=True, config=config)
        window.set_minimum_size(*LEAST_SIZE)
        return window, moderngl.create_context(require=330)
    except Exception as error:
        raise no_opengl(error) from None


class Window:
    """Shows a loading screen while ``load`` runs on another thread, and then its source."""

    def __init__(self, title: str, size: tuple[int, int] | None) -> None:
        self._window, self._context = _open_window(size)
        self._title = title
        from sandbox.ui.input_bridge import InputBridge  # It needs the options above.

        self._gui = Gui(self._context, self._window.scale)
        self._bridge = InputBridge(self._window)
        self._pads = Gamepads()
        self._app: App | None = None
        self._source: Future[Source] = Future()
        self._progress = 0, 0
        self._last_picture = time.perf_counter()
        self._window.push_handlers(on_draw=self._draw, on_close=self._close)

    def run(self, load: Callable[[Progress], Source]) -> None:
        """Return once the user has closed the window, and the source has been closed."""
        # A worker that returns from a kernel waits this long for the GIL while the panels draw.
        sys.setswitchinterval(0.0005)
        for interrupt in (signal.SIGINT, signal.SIGTERM):
            signal.signal(interrupt, lambda *_: self._close())
        threading.Thread(target=self._load, args=(load,), name="jounce-load", daemon=True).start()
        try:
            pyglet.app.run(PICTURE_SECONDS)
        finally:
            self._pads.close()
            if self._source.done() and not self._source.exception():
                self._source.result().close()
        if self._app:
            self._app.keep_preferences()
        self._gui.close()
        self._window.close()

    def _load(self, load: Callable[[Progress], Source]) -> None:
        def note_progress(done: int, total: int) -> None:
            self._progress = done, total

        try:
            self._source.set_result(load(note_progress))
        except BaseException as error:
            self._source.set_exception(error)

    def _plug_in(self, controls: Controls) -> None:
        self._bridge.drive(controls)
        controls.use_pads(self._pads)
        self._pads.watch()

    def _close(self) -> bool:
        pyglet.app.exit()
        return True

    def _draw(self) -> None:
        now, size = time.perf_counter(), self._window.get_framebuffer_size()
        elapsed, self._last_picture = now - self._last_picture, now
        if not self._app:
            wait([self._source], LOADING_SECONDS)
            if not self._source.done():
                with self._gui.picture(self._context.screen, size, elapsed):
                    draw_loading(*self._progress)
                return
            self._app = App(self._gui, self._source.result(), Preferences(preferences_path()))
            self._app.desk.survives_errors, elapsed = True, 0.0
            self._app.draw(self._context.screen, size, elapsed)
            self._context.finish()  # The first picture compiles shaders; time starts after it.
            self._window.set_caption(f"{self._title} - Jounce")
            self._plug_in(self._app.desk.controls)
            self._app.desk.source.start()
            self._last_picture = time.perf_counter()
            return
        self._app.draw(self._context.screen, size, elapsed)
        if self._app.desk.quitting:
            self._close()
