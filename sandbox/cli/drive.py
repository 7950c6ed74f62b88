"""``jounce drive``, which is also plain ``jounce``."""

import gc
from pathlib import Path

from sandbox.cli import options


def drive(
    scene: options.Scene = options.DEFAULT_SCENE,
    vehicle: options.Vehicle = None,
    record: options.Record = None,
    inputs: options.Inputs = None,
    overrides: options.Overrides = None,
    size: options.Size = None,
    force: options.Force = False,
    _: options.Plugins = None,
) -> None:
    """Open the sandbox. With no display, render the scene to a PNG instead."""
    gc.disable()  # What is imported lasts, so collecting would only slow the start.
    import sim
    from sandbox.cli.prepare import prepare_project, tell
    from sandbox.cli.screens import open_window, picture_scene
    from sandbox.documents.files import unused
    from sandbox.timeline.live import Live
    from sandbox.timeline.recorder import Recorder
    from sandbox.timeline.run import Run
    from sim.jit.pool import Progress

    pixels = options.parsed_size(size)
    options.refuse_overwriting([record], [scene, inputs, *(vehicle or ())], force)
    project = prepare_project(scene, vehicle, inputs, overrides)
    document = project.clean

    def load(progress: Progress) -> Live:
        _collect_from_now_on()
        sim.precompile(progress)
        run = Run(document)
        return Live(run, Recorder(record, run) if record else None)

    if not open_window(pixels, load, project):
        _collect_from_now_on()
        out = Path(f"jounce-{Path(scene).stem}.png")
        out = out if force else unused(out)
        tell(f"There is no display, so the scene is rendered to {out} instead of a window.")
        picture_scene(document, document.preview_time, pixels, out, record)
    if record:
        tell(f"Recorded to {record}. To watch it: jounce replay {record}")


def _collect_from_now_on() -> None:
    gc.freeze()  # This also shortens every later pause.
    gc.enable()
