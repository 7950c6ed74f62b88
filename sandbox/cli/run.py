"""``jounce run``."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from sandbox.cli import options
from sandbox.errors import InputError

_LEFT_OUT = {
    "pair_overflow": "pairs beyond capacity.pairs",
    "contact_overflow": "contacts beyond capacity.contacts or capacity.patches",
}


def run(
    scene: options.Scene = options.DEFAULT_SCENE,
    *,
    seconds: Annotated[float, typer.Option(metavar="S", help="How long to simulate.")],
    vehicle: options.Vehicle = None,
    inputs: options.Inputs = None,
    overrides: options.Overrides = None,
    csv: Annotated[
        Path | None, typer.Option("--csv", metavar="OUT", help="Write every channel at every step.")
    ] = None,
    record: options.Record = None,
    force: options.Force = False,
    _: options.Plugins = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the summary as JSON.")] = False,
) -> None:
    """Simulate with no window and no OpenGL, and print a summary."""
    from sandbox.cli.prepare import compile_engine, prepare_scene
    from sandbox.timeline.batch import run_batch

    options.refuse_overwriting([csv, record], [scene, inputs, *(vehicle or ())], force)
    document = prepare_scene(scene, vehicle, inputs, overrides)
    steps = options.steps_in(seconds, document.rate, "--seconds")
    compile_engine()
    summary = run_batch(document, steps, csv, record)
    try:
        as_text = json.dumps(summary, allow_nan=False)
    except ValueError:
        raise InputError(
            f"{scene}: the simulation blew up; try more substeps or a higher rate, "
            "and check any component of your own"
        ) from None
    print(as_text if as_json else _described(summary))


def _described(summary: dict[str, Any]) -> str:
    lines = [
        f"{summary['scene']}: {summary['steps']} steps, {summary['seconds']:g} s, "
        f"{summary['ms_per_step']:.3f} ms a step",
        f"Actors: {summary['actors']}, of which {summary['awake']} awake",
    ]
    if summary["joints"]:
        lines.append(f"Joints: {summary['joints']}, of which {summary['broken_joints']} broken")
    for kind, count in summary["overflows"].items():
        lines.append(
            f"Overflow: {count} substeps left out {_LEFT_OUT[kind]}, so actors may have passed "
            "through each other"
        )
    if car := summary["vehicle"]:
        x, y, z = car["position"]
        lines.append(
            f"{car['name']}: {car['speed'] * 3.6:.1f} km/h in gear {car['gear']}, "
            f"at ({x:.2f}, {y:.2f}, {z:.2f}) m"
        )
        if "laps" in car:
            lines += _laps(car["laps"])
    return "\n".join([*lines, f"State hash: {summary['state_hash']}"])


def _laps(times: list[float]) -> list[str]:
    from sandbox.timeline.laps import clock

    marks = [" (best)" * (len(times) > 1 and it == min(times)) for it in times]
    lines = [f"Lap {i + 1}: {clock(it)}{marks[i]}" for i, it in enumerate(times)]
    return lines or ["No lap was finished"]
