"""Simulates a recording again from its scene and its edits, and compares the hashes."""

from typing import NamedTuple

from sandbox.errors import InputError
from sandbox.timeline.recording import Recording
from sandbox.timeline.recording_format import engine_version
from sandbox.timeline.run import Run


class Difference(NamedTuple):
    """The first step at which the new run is not the recorded one."""

    step: int
    reason: str


def first_difference(recording: Recording) -> Difference | None:
    """Return None if every frame's hash comes out again. A frame may have none."""
    if recording.obstacle:
        raise InputError(f"{recording.path}: {recording.obstacle}")
    scene = (run := Run(recording.document, scripted=False)).scene  # Scripts left edits.
    edits, first = recording.edits(), recording.steps.start
    coming = next(edits, None)
    while True:
        step = scene.steps
        recorded = recording.frame(step).state_hash if step >= first else ""
        found = recorded and scene.state_hash()
        matched = found == recorded
        while coming and coming[0] <= step:
            try:
                scene.apply(coming[1])
            except (ValueError, LookupError) as error:
                return Difference(step, f"a recorded edit is refused: {error}")
            # A frame that was taken during a pause shows some of its step's edits.
            matched = matched or scene.state_hash() == recorded
            coming = next(edits, None)
        if not matched:
            return Difference(step, f"recorded hash {recorded}, but now {found}")
        if step == recording.steps[-1]:
            return None
        run.advance()


def likely_cause(recording: Recording) -> str:
    """Say why a recording may come out differently now."""
    if recording.engine != engine_version():
        return (
            f"It was recorded with engine {recording.engine}, and this is {engine_version()}, "
            "which is the likely cause. It still plays as it was recorded."
        )
    return (
        "The engine is the one that recorded it, so look for a kernel of your own that has "
        "changed, or for a change to the scene that was not an edit."
    )
