"""Shows a source in a window, or as a PNG."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from sandbox.cli.options import steps_in
from sandbox.cli.prepare import compile_engine, tell
from sandbox.documents.files import replacing
from sandbox.documents.project import Project
from sandbox.documents.scene_file import SceneDocument
from sandbox.render.gl import no_opengl
from sandbox.timeline.live import Live
from sandbox.timeline.recorder import Recorder
from sandbox.timeline.run import Run
from sandbox.timeline.source import Source
from sandbox.timeline.traces import SECONDS
from sim.jit.pool import Progress

if TYPE_CHECKING:
    from sandbox.ui.headless import Headless

PICTURE_SIZE = 1600, 900


@contextlib.contextmanager
def _needing_opengl() -> Iterator[None]:
    """ImGui's library is linked against those that come with OpenGL."""
    try:
        yield
    except ImportError as error:
        raise no_opengl(error) from None


def open_window(
    size: tuple[int, int] | None, load: Callable[[Progress], Source], project: Project | None = None
) -> bool:
    """Run a window until it is closed. Return False at once if there is no display."""
    with _needing_opengl():
        from sandbox.ui.window import NoDisplayError, Window
    try:
        window = Window(size)
    except NoDisplayError:
        return False
    window.run(load, project)
    return True


def headless(source: Source, size: tuple[int, int]) -> "Headless":
    """Return the application with no display."""
    with _needing_opengl():
        from sandbox.ui.headless import Headless
    return Headless(source, size)


def picture_source(source: Source, size: tuple[int, int] | None, out: Path) -> None:
    """Save what the window would show."""
    with headless(source, size or PICTURE_SIZE) as screen, replacing(out) as partial:
        screen.image().save(partial, "PNG")


def picture_scene(
    document: SceneDocument,
    seconds: float,
    size: tuple[int, int] | None,
    out: Path,
    record: Path | None = None,
) -> None:
    """Run a scene for a while, and save what the window would then show."""
    steps = steps_in(seconds, document.rate, "--at")
    compile_engine()
    run = Run(document)
    if not record:  # Only the plots need frames.
        run.advance(max(steps - round(SECONDS * document.rate), 0))
    with contextlib.closing(
        Live(run, Recorder(record, run, waits=True) if record else None)
    ) as live:
        while live.steps[-1] < steps and not live.failure:
            live.tick()
        if live.failure:
            tell(f"{live.failure}. The picture is of the step before.")
        picture_source(live, size, out)
