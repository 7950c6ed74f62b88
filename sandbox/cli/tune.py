"""``jounce tune``."""

import functools
import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sandbox.cli import options, searching
from sandbox.errors import InputError

if TYPE_CHECKING:
    from sandbox.documents.vehicle_file import VehicleDocument

_MOST_RUNS = 10_000


def tune(
    vehicle: searching.Subject,
    *,
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="OUT.toml", help="The vehicle to write.")
    ],
    vary: searching.Vary = None,
    targets: Annotated[
        list[str] | None,
        typer.Option(
            "--target",
            metavar="FIGURE=VALUE",
            help="As time_to_100=6, 'braking_distance<=36' or cornering=1..1.1. May be repeated.",
        ),
    ] = None,
    trace: searching.TraceFile = None,
    scene: searching.TraceScene = None,
    start: searching.Start = None,
    end: searching.End = None,
    stretch: searching.Stretch = None,
    exportable: Annotated[
        bool, typer.Option("--exportable", help="Change only what PhysX's JSON holds.")
    ] = False,
    runs: Annotated[int, typer.Option(metavar="N", help="The most runs to try.")] = 1000,
    seed: searching.Seed = 0,
    overrides: options.Overrides = None,
    as_json: searching.AsJson = False,
    workers: searching.WorkerCount = None,
    scheduler: searching.Scheduler = None,
    journal: searching.JournalFile = None,
    time_limit: searching.TimeLimit = None,
    force: options.Force = False,
    plugins: options.Plugins = None,
) -> None:
    """Search parameters for stated targets or the best fit to a trace, and write the vehicle."""
    from sandbox.analysis.search.goals import FitTrace, MeetTargets
    from sandbox.analysis.search.job import Job
    from sandbox.analysis.search.ranges import ranges_from
    from sandbox.analysis.search.targets import targets_from
    from sandbox.analysis.search.tuning import export_notes, require_tunable, tuned
    from sandbox.cli.run_counter import RunCounter

    options.refuse_as_document(output, [trace, scene], force)  # By force it may be the vehicle.
    searching.require_writable([output], journal)
    if bool(targets) == bool(trace):
        raise InputError("give either a --target, as in --target time_to_100=6, or a --trace")
    if not 1 <= runs <= _MOST_RUNS:
        raise InputError(f"--runs: {runs} is outside 1 to {_MOST_RUNS:,}")
    car, home = searching.subject_of(vehicle, overrides)
    ranges = ranges_from(car, vary or ())
    require_tunable(car, ranges, exportable)
    logged = searching.trace_of(searching.TraceChoice(trace, scene, start, end, stretch), car)
    goal = FitTrace(logged) if logged else MeetTargets(targets_from(targets or ()))
    job = Job(car, ranges, goal.experiment)
    means = searching.Means(workers, scheduler, journal, time_limit, plugins or [])
    with searching.running("tune", job, means) as runner:
        with RunCounter(None) as counter:
            run = functools.partial(runner, progress=counter.advance)
            found = tuned(job, goal, run, runs, seed, counter.remark)
        trailers = [] if isinstance(found, str) else _write(found.vehicle, home, output)
    if isinstance(found, str):
        raise InputError(f"no run could be judged, so nothing was written; in the first, {found}")
    if exportable:
        found.notes.extend(export_notes(car))
    written = " and ".join(map(str, [output, *trailers]))
    farewell = f"Wrote {written}. To drive it: jounce --vehicle {output}"
    print(json.dumps(found.as_data()) if as_json else "\n".join([*found.lines(), farewell]))
    raise typer.Exit(0 if found.is_met else 1)


def _write(vehicle: "VehicleDocument", home: Path | None, output: Path) -> list[Path]:
    """Save it with the comments and the layout of its file. Return any new files of trailers."""
    from sandbox.documents.project import Project, with_guest
    from sandbox.documents.saving import Save
    from sandbox.documents.scene_file import Entrant, SceneDocument

    scene = SceneDocument(vehicles=(Entrant(vehicle),))
    project = with_guest(Project(scene, scene), [0], vehicle, home)
    save = Save(project, project.clean, in_place=False).add_vehicle(0, output)
    save.write()
    return [output.with_name(it.name) for it in save.texts if it != output.resolve()]
