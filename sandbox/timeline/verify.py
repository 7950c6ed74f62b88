"""Simulates a recording again from its scene and its edits, and compares the hashes."""

from typing import NamedTuple

from sandbox.timeline.recording import Recording
from sandbox.timeline.run import Run
from sim import Edit


class Difference(NamedTuple):
    """The first step at which the new run is not the recorded one."""

    step: int
    reason: str


def first_difference(recording: Recording) -> Difference | None:
    """Return None if every frame's hash comes out again."""
    run = Run(recording.document, scripted=False)  # What a script did is among the edits.
    scene = run.scene
    for step, event in recording.events():
        if step - scene.steps not in (0, 1):
            return Difference(scene.steps + 1, f"the recording has step {step} in its place")
        run.advance(step - scene.steps)
        if isinstance(event, Edit):
            try:
                scene.apply(event)
            except (ValueError, LookupError) as error:
                return Difference(step, f"a recorded edit is refused: {error}")
        elif (found := scene.state_hash()) != event:
            return Difference(step, f"recorded hash {event}, but now {found}")
    return None
