"""``jounce shot``."""

from pathlib import Path
from typing import Annotated

import typer

from sandbox.cli import options
from sandbox.errors import InputError


def shot(
    subject: Annotated[
        str,
        typer.Argument(
            metavar="SCENE_OR_RECORDING", help="A scene, a bundled name or a recording."
        ),
    ] = options.DEFAULT_SCENE,
    *,
    out: Annotated[
        Path, typer.Option("-o", "--output", metavar="OUT.png", help="The picture to write.")
    ],
    at: Annotated[
        float | None,
        typer.Option(
            metavar="S", help="The time. By default a scene's preview_time, or a recording's end."
        ),
    ] = None,
    size: options.Size = None,
    vehicle: options.Vehicle = None,
    inputs: options.Inputs = None,
    overrides: options.Overrides = None,
    force: options.Force = False,
    _: options.Plugins = None,
) -> None:
    """Save the window's own picture, panels included, with no display."""
    from sandbox.cli.prepare import prepare_scene, tell
    from sandbox.cli.screens import picture_scene, picture_source
    from sandbox.timeline.recording import Recording, is_recording
    from sandbox.timeline.replay import Replay

    if out.suffix.lower() != ".png":
        raise InputError(f"{out}: a picture is a PNG, so its name must end in .png")
    pixels = options.parsed_size(size)
    options.refuse_overwriting([out], [subject, inputs, *(vehicle or ())], force)
    if not is_recording(Path(subject)):
        document = prepare_scene(subject, vehicle, inputs, overrides)
        picture_scene(document, document.preview_time if at is None else at, pixels, out)
        return
    if vehicle or inputs or overrides:
        raise InputError(f"{subject}: --vehicle, --inputs and --set cannot change a recording")
    replay = Replay(recording := Recording(Path(subject)))
    for notice in recording.notices:
        tell(f"{subject}: {notice}")
    replay.seek(replay.steps[-1] if at is None else options.step_of(recording, at, "--at"))
    picture_source(replay, pixels, out)
