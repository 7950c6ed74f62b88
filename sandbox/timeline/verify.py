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
    for event in recording.events():
        if isinstance(event, Edit):
            try:
                scene.apply(event)
            except (ValueError, LookupError) as error:
                return Difference(scene.steps, f"a recorded edit is refused: {error}")
            continue
        run.advance(1 if event.step else 0)
        if event.step != scene.steps:
            return Difference(scene.steps, f"the recording has frame {event.step} in its place")
        if (found := scene.state_hash()) != event.state_hash:
            return Difference(event.step, f"recorded hash {event.state_hash}, but now {found}")
    return None
