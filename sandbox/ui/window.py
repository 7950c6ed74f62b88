"""The real window and its loop."""

import contextlib
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from pathlib import Path
from typing import Any

import moderngl
import pyglet

from sandbox.documents.preferences import Preferences, preferences_path
from sandbox.documents.project import Project
from sandbox.render.gl import no_opengl
from sandbox.timeline.source import Source
from sandbox.ui.app import App
from sandbox.ui.background import in_background
from sandbox.ui.desk import Desk
from sandbox.ui.gamepads import Gamepads
from sandbox.ui.gui import Gui
from sandbox.ui.loading import draw_loading
from sim.jit.pool import Progress

PICTURE_SECONDS = 1 / 60
LOADING_SECONDS = 0.1  # Between pictures of the loading screen, which leaves the cores to it.
LEAST_SIZE = 960, 600
COMPILING_CAPTION = "Compiling Jounce"


class NoDisplayError(Exception):
    """There is no screen to open a window on."""


def _open_window(size: tuple[int, int] | None) -> Any:
    # Before pyglet.gl is imported. Its error checks would report moderngl's calls as its own.
    pyglet.options.debug_gl = pyglet.options.shadow_window = False
    pyglet.options.dpi_scaling = "scaled"  # Otherwise a window's scale is always 1.
    try:
        screen = pyglet.display.get_display().get_default_screen()
    except Exception as error:  # Each platform has its own kinds.
        raise NoDisplayError from error
    scale = 1.0 if sys.platform == "darwin" else screen.get_scale()  # macOS measures in points.
    width, height = size or (
        min(1600 * scale, screen.width * 0.9),
        min(900 * scale, screen.height * 0.85),
    )
    try:
        config = pyglet.gl.Config(  # type: ignore[abstract]
            major_version=3, minor_version=3, forward_compatible=True, double_buffer=True
        )
        window = pyglet.window.Window(
            round(width / scale),
            round(height / scale),
            "Jounce",
            resizable=True,
            config=config,
            file_drops=True,
        )
        window.set_minimum_size(*LEAST_SIZE)
        return window, moderngl.create_context(require=330)
    except Exception as error:
        raise no_opengl(error) from None


@contextlib.contextmanager
def _as_application(on_interrupt: Callable[[], object]) -> Iterator[None]:
    """Take over some settings of the process, and give them back to a script that goes on."""
    interval, handlers = sys.getswitchinterval(), {}
    # A worker that returns from a kernel waits this long for the GIL while the panels draw.
    sys.setswitchinterval(0.0002)
    if threading.current_thread() is threading.main_thread():
        for interrupt in (signal.SIGINT, signal.SIGTERM):
            handlers[interrupt] = signal.signal(interrupt, lambda *_: on_interrupt())
    try:
        yield
    finally:
        sys.setswitchinterval(interval)
        for interrupt, handler in handlers.items():
            signal.signal(interrupt, handler)


class Window:
    """Shows a loading screen while ``load`` runs on another thread, and then its source."""

    def __init__(self, size: tuple[int, int] | None) -> None:
        self._window, self._context = _open_window(size)
        from sandbox.ui.input_bridge import InputBridge  # It needs the options above.

        self._gui = Gui(self._context, self._window.scale)
        self._bridge = InputBridge(self._window)
        self._pads = Gamepads()
        self._app: App | None = None
        self._source: Future[Source] = Future()
        self._project: Project | None = None
        self._progress = 0, 0
        self._last_picture = time.perf_counter()
        self._window.push_handlers(
            on_draw=self._draw, on_close=self._ask_to_close, on_file_drop=self._take_drop
        )

    def run(self, load: Callable[[Progress], Source], project: Project | None = None) -> None:
        """Return once the user has closed the window, and the source has been closed."""

        def note_progress(done: int, total: int) -> None:
            self._progress = done, total

        self._source, self._project = in_background(lambda: load(note_progress)), project
        with contextlib.ExitStack() as closing:
            for close in (
                self._window.close,
                self._gui.close,
                self._close_source,
                self._pads.close,
            ):
                closing.callback(close)
            pyglet.clock.schedule_interval(self._window.draw, PICTURE_SECONDS)
            closing.callback(pyglet.clock.unschedule, self._window.draw)
            with _as_application(pyglet.app.exit):  # No question: unsaved changes are kept.
                pyglet.app.run(None)

    def _close_source(self) -> None:
        if self._app:
            self._app.close()
        elif self._source.done() and not self._source.exception():
            self._source.result().close()

    def _ask_to_close(self) -> bool:
        if self._app:
            self._app.files.quit()
        else:
            pyglet.app.exit()
        return True

    def _take_drop(self, _x: int, _y: int, paths: list[str]) -> None:
        if self._app and paths and not self._app.files.prompts.questions:
            self._app.files.prompts.request = None
            self._app.files.open([Path(it) for it in paths])

    def _draw(self) -> None:
        now, size = time.perf_counter(), self._window.get_framebuffer_size()
        elapsed, self._last_picture = now - self._last_picture, now
        self._gui.screen_scale = self._window.scale
        if not self._app:
            wait([self._source], LOADING_SECONDS)
            if not self._source.done():
                with self._gui.picture(self._context.screen, size, elapsed):
                    draw_loading(*self._progress)
                if self._progress[1] and self._window.caption != COMPILING_CAPTION:
                    self._window.set_caption(COMPILING_CAPTION)
                return
            preferences = Preferences(preferences_path())
            self._app = App(self._gui, self._source.result(), preferences, self._project)
            self._app.desk.survives_errors, elapsed = True, 0.0
            self._source = Future()  # The first source may be replaced, and is then to be freed.
        app = self._app
        app.draw(self._context.screen, size, elapsed)
        if not app.desk.source.errands.started:
            self._begin(app.desk)
        if (caption := f"{app.files.title} - Jounce") != self._window.caption:
            self._window.set_caption(caption)
        if app.files.quitting:
            pyglet.app.exit()

    def _begin(self, desk: Desk) -> None:
        self._context.finish()  # The first picture compiles shaders; time starts after it.
        self._bridge.drive(desk.controls)
        desk.controls.use_pads(self._pads)
        self._pads.watch()
        desk.source.start()
        self._last_picture = time.perf_counter()
