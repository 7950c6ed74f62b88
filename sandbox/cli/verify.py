"""``jounce verify``."""

import typer

from sandbox.cli import options
from sandbox.errors import InputError


def verify(path: options.RecordingFile, _: options.Plugins = None) -> None:
    """Simulate a recording again, and check that every step's hash comes out the same."""
    from sandbox.cli.prepare import compile_engine, tell
    from sandbox.timeline.recording import Recording
    from sandbox.timeline.verify import first_difference, likely_cause

    recording = Recording(path)
    if recording.obstacle:
        raise InputError(f"{path}: {recording.obstacle}")
    if not recording.simulated:
        raise InputError(f"{path}: its frames were imported, so it has no hashes to check")
    if not (recording.complete or recording.steps[-1]):
        raise InputError(
            f"{path}: it was cut short before its first step, so there is nothing to check"
        )
    compile_engine()
    if not recording.complete:
        tell(f"{path}: the recording is incomplete, and is checked as far as it was written")
    if difference := first_difference(recording):
        seconds = difference.step / recording.document.rate
        print(f"{path}: step {difference.step} ({seconds:.3f} s) differs: {difference.reason}")
        print(likely_cause(recording))
        raise typer.Exit(1)
    print(f"{path}: all {len(recording.steps) - 1} steps match")
