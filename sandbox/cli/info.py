"""``jounce info``."""

import json
from typing import Annotated, Any

import typer

from sandbox.cli import options


def info(
    path: options.RecordingFile,
    as_json: Annotated[bool, typer.Option("--json", help="Print it as JSON.")] = False,
    _: options.Plugins = None,
) -> None:
    """Check a recording for damage, and say what it holds."""
    from sandbox.timeline.recording import Recording

    recording = Recording(path, thorough=True)
    steps, rate, cast = recording.steps, recording.document.rate, recording.cast
    facts: dict[str, Any] = {
        "scene": recording.document.name,
        "steps": len(steps) - 1,
        "seconds": (len(steps) - 1) / rate,
        "complete": recording.complete,
        "rate": rate,
        "first_step": steps[0],
        "last_step": steps[-1],
        "state_hash": recording.frame(steps[-1]).state_hash,
        "actors": len(cast.actors) + len(cast.vehicles),
        "vehicles": [it.entrant.document.name for it in cast.vehicles],
        "edits": recording.edit_count,
        "bookmarks": [
            {"step": step, "seconds": step / rate, "name": name}
            for step, name in recording.bookmarks.items()
        ],
        "bytes": recording.size,
        "version": recording.version,
        "engine": recording.engine,
        "missing_kernels": recording.missing_kernels,
        "ignored_parameters": recording.ignored_parameters,
    }
    print(json.dumps(facts) if as_json else "\n".join([*_described(facts), *recording.notices]))


def _described(facts: dict[str, Any]) -> list[str]:
    rate, first, vehicles = facts["rate"], facts["first_step"], facts["vehicles"]
    return [
        f"{facts['scene']}: {facts['steps']} steps, {facts['seconds']:g} s at {rate:g} Hz"
        + f", from step {first} ({first / rate:g} s)" * bool(first),
        f"Actors: {facts['actors']}",
        f"Vehicles: {', '.join(dict.fromkeys(vehicles)) or 'none'}"
        + f" ({len(vehicles)} in all)" * (len(vehicles) > 1),
        f"Inputs and edits: {facts['edits']}",
        *(f"Bookmark at {it['seconds']:.2f} s: {it['name']}" for it in facts["bookmarks"]),
        f"Last state hash: {facts['state_hash'] or 'none, as the frames were imported'}",
        f"File: {facts['bytes'] / 1e6:.1f} MB, {'in' * (not facts['complete'])}complete, "
        f"format {facts['version']}, engine {facts['engine']}",
    ]
