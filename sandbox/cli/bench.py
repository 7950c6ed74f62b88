"""``jounce bench``."""

import json
from typing import Annotated, Any

import typer

from sandbox.cli import options
from sandbox.errors import InputError


def bench(
    scene: options.Scene = options.DEFAULT_SCENE,
    *,
    seconds: Annotated[float, typer.Option(metavar="S", help="How long to simulate.")] = 10.0,
    vehicle: options.Vehicle = None,
    inputs: options.Inputs = None,
    overrides: options.Overrides = None,
    size: Annotated[
        str | None,
        typer.Option(metavar="WxH", help="Also draw a picture at each step, and time its parts."),
    ] = None,
    threads: Annotated[
        int, typer.Option(metavar="N", min=1, max=32, help="How many threads share a step.")
    ] = 1,
    _: options.Plugins = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the profile as JSON.")] = False,
) -> None:
    """Run a scene's script, and print the time that each stage of a step takes."""
    from sandbox.cli.prepare import compile_engine, prepare_scene
    from sandbox.timeline import bench as benching
    from sandbox.timeline.live import Live
    from sandbox.timeline.run import Run

    pixels = options.parsed_size(size)
    document = prepare_scene(scene, vehicle, inputs, overrides)
    steps = options.steps_in(seconds, document.rate, "--seconds")
    if not steps:
        raise InputError(f"--seconds: {seconds:g} is less than a step of {1 / document.rate:.3g} s")
    compile_engine()
    run = Run(document)
    run.scene.threads, live = threads, Live(run)
    if pixels:
        from sandbox.cli.screens import headless

        with headless(live, pixels) as screen:
            summary = benching.bench(live, steps, screen.timed_picture)
    else:
        summary = benching.bench(live, steps)
    print(json.dumps(summary) if as_json else _described(summary))


def _described(summary: dict[str, Any]) -> str:
    lines = [
        f"{summary['scene']}: {summary['steps']} steps, {summary['seconds']:g} s, "
        f"{summary['real_time_factor']:.3g} times real time"
    ]
    for title in ("step", "picture"):
        if costs := summary[title]:
            lines += ["", f"{f'A {title}':<22}{'Mean ms':>10}{'Worst ms':>10}{'Share':>8}"]
            lines += [
                f"{name:<22}{it['mean_ms']:>10.4f}{it['worst_ms']:>10.3f}"
                f"{it['mean_ms'] / costs['total']['mean_ms']:>8.1%}"
                for name, it in costs.items()
            ]
    lines += ["", f"{'Counts':<22}{'Last':>10}{'Most':>10}"]
    lines += [
        f"{name:<22}{it['last']:>10}{it['most']:>10}" for name, it in summary["counts"].items()
    ]
    return "\n".join([*lines, "", f"State hash: {summary['state_hash']}"])
