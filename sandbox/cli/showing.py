"""``sandbox.show``: the debugger on a Scene of a script's."""

import contextlib
from collections.abc import Callable
from numbers import Real
from pathlib import Path

import sim
from sandbox.cli.prepare import tell
from sandbox.cli.screens import open_window, picture_source
from sandbox.documents.changes import Roster
from sandbox.documents.describing import described
from sandbox.documents.files import unused
from sandbox.documents.project import Project
from sandbox.timeline.following import fits
from sandbox.timeline.frame import Frame
from sandbox.timeline.handwork import LetGo
from sandbox.timeline.live import Live
from sandbox.timeline.run import Run
from sim.jit.pool import Progress
from sim.scene.taps import observers_put_back

PICTURE = Path("jounce-scene.png")


class ScriptRun(Run):
    """A run of a script's scene, which calls the script before each step."""

    def __init__(
        self, scene: sim.Scene, dt: float, on_step: Callable[[sim.Scene], object] | None, name: str
    ) -> None:
        document, cast = described(scene, name, 1.0 / dt)
        super().__init__(document, ready=(scene, cast))
        self.dt = dt  # To the bit, as in the script's own steps.
        self._lent, self._on_step = scene, on_step

    def advance(self, steps: int = 1) -> None:
        for _ in range(steps):
            if self._on_step and self.scene is self._lent:  # A twin repeats its edits instead.
                self._on_step(self.scene)
            super().advance()

    def frame(self) -> Frame:
        frame = super().frame()
        if not fits(frame, Roster(self.cast, frame.tuning.changes)):
            raise RuntimeError("on_step cannot add or remove a vehicle, or restore another cast")
        return frame


def show(
    scene: sim.Scene,
    dt: float = 1 / 60,
    on_step: Callable[[sim.Scene], object] | None = None,
    *,
    name: str = "Scene",
    paused: bool = False,
    size: tuple[int, int] | None = None,
) -> None:
    """Open the debugger on a scene, which goes on in steps of ``dt`` until the window is closed.

    ``on_step(scene)`` is called before each step, on the thread that takes it. The scene is left as
    the window left it. With no display it is not stepped, and a picture of it is saved instead.
    """
    if not isinstance(scene, sim.Scene):
        raise TypeError(f"show() takes a sim.Scene, not a {type(scene).__name__}")
    if not (on_step is None or callable(on_step)):
        raise TypeError(f"on_step must be a function, not a {type(on_step).__name__}")
    if not (isinstance(dt, Real) and 1e-4 <= dt <= 1):
        raise sim.ParameterError("dt", f"{dt!r} is outside 0.0001 to 1 s")
    with observers_put_back(scene):
        run = ScriptRun(scene, float(dt), on_step, name)
        project = Project(run.document, run.document, lent=True)

        def load(progress: Progress) -> Live:
            sim.precompile(progress)
            live = Live(run)
            live.paused = paused
            return live

        if not open_window(size, load, project):
            out = unused(PICTURE)
            tell(f"There is no display, so the scene is rendered to {out} instead of a window.")
            with contextlib.closing(Live(run)) as live:
                picture_source(live, size, out)
        scene.flush_edits()
        scene.apply(LetGo())  # The window may have closed in the middle of a drag.
