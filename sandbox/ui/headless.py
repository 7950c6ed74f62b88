"""The window's own picture, with no display."""

from PIL import Image

from sandbox.documents.preferences import Preferences
from sandbox.documents.project import Project
from sandbox.errors import InputError
from sandbox.render.gl import headless_context
from sandbox.timeline.source import Source
from sandbox.ui.app import App
from sandbox.ui.gui import Gui

SETTLING_PICTURES = 3  # Docking and plots lay themselves out from the picture before.
PICTURE_SECONDS = 1 / 60


class Headless:
    """The application on an off-screen target, with a clock that only drawing advances."""

    def __init__(
        self,
        source: Source,
        size: tuple[int, int],
        preferences: Preferences | None = None,
        project: Project | None = None,
    ) -> None:
        self.size, self.context = size, headless_context()
        if max(size) > (largest := self.context.info["GL_MAX_RENDERBUFFER_SIZE"]):
            raise InputError(f"--size: this OpenGL draws no more than {largest} pixels a side")
        self.gui = Gui(self.context, max(1.0, min(size[0] / 1920, size[1] / 1080)))
        self.app = App(self.gui, source, preferences or Preferences(), project)
        self._target = self.context.simple_framebuffer(size)
        self.draw(SETTLING_PICTURES)

    def __enter__(self) -> "Headless":
        return self

    def __exit__(self, *_: object) -> None:
        self.gui.close()
        self.context.release()

    def draw(self, pictures: int = 1) -> None:
        """Draw some pictures, one after another."""
        for _ in range(pictures):
            self.app.draw(self._target, self.size, PICTURE_SECONDS)

    def timed_picture(self) -> dict[str, float]:
        """Draw a picture, and return the seconds that each part of it took."""
        stopwatch = self.app.desk.stopwatch
        stopwatch.wanted = True
        self.draw()
        return stopwatch.pictures[-1]

    def image(self) -> Image.Image:
        """Return the last picture."""
        return Image.frombytes("RGB", self.size, self._target.read(), "raw", "RGB", 0, -1)
