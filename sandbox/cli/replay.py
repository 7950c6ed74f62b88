"""``jounce replay``."""

from sandbox.cli import options
from sandbox.errors import InputError


def replay(
    path: options.RecordingFile, size: options.Size = None, _: options.Plugins = None
) -> None:
    """Play a recording in the window, with pause and scrubbing."""
    from sandbox.cli.screens import open_window
    from sandbox.timeline.recording import Recording
    from sandbox.timeline.replay import Replay

    pixels, source = options.parsed_size(size), Replay(Recording(path))
    if not open_window(pixels, lambda _: source):
        raise InputError(
            f"there is no display. For a picture: jounce shot {path} --at SECONDS -o OUT.png"
        )
