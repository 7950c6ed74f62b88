"""``jounce sweep``."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sandbox.cli import options, searching
from sandbox.errors import InputError

if TYPE_CHECKING:
    from sandbox.analysis.search.ranges import Range, Values

_ROWS_SHOWN = 50  # A longer table is left to the file that has it.


def sweep(
    vehicle: searching.Subject,
    *,
    vary: searching.Vary = None,
    measure: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A manoeuvre, or one of its figures. May be repeated."),
    ] = None,
    samples: Annotated[
        int | None, typer.Option(metavar="N", help="Spread so many runs evenly, not a grid.")
    ] = None,
    seed: searching.Seed = 0,
    overrides: options.Overrides = None,
    csv: Annotated[Path | None, typer.Option(metavar="OUT", help="Write the table.")] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="OUT.html", help="Write plots, ranking and table.")
    ] = None,
    as_json: searching.AsJson = False,
    trace: searching.TraceFile = None,
    scene: searching.TraceScene = None,
    start: searching.Start = None,
    end: searching.End = None,
    stretch: searching.Stretch = None,
    workers: searching.WorkerCount = None,
    scheduler: searching.Scheduler = None,
    journal: searching.JournalFile = None,
    time_limit: searching.TimeLimit = None,
    force: options.Force = False,
    plugins: options.Plugins = None,
) -> None:
    """Measure a vehicle over a grid or a sample of parameters, and rank which of them matter."""
    from sandbox.analysis.search.experiments import Manoeuvres, TraceErrors, figures_named
    from sandbox.analysis.search.job import Job
    from sandbox.analysis.search.ranges import ranges_from
    from sandbox.analysis.search.sweep import Sweep
    from sandbox.analysis.search.sweep_report import write_report
    from sandbox.cli.run_counter import RunCounter
    from sandbox.documents.files import blaming

    options.refuse_as_page(report)
    options.refuse_overwriting([csv, report], [*vehicle, trace, scene, *(plugins or ())], force)
    searching.require_writable([csv, report], journal)
    if bool(measure) == bool(trace):
        raise InputError("give either --measure, as in --measure acceleration, or a --trace")
    car, _ = searching.subject_of(vehicle, overrides)
    ranges = ranges_from(car, vary or ())
    runs = _runs(ranges, samples, seed)
    logged = searching.trace_of(searching.TraceChoice(trace, scene, start, end, stretch), car)
    with blaming("--measure"):
        names = [name for it in measure or () for name in it.split(",")]
        experiment = TraceErrors(logged) if logged else Manoeuvres(figures_named(names))
    means = searching.Means(workers, scheduler, journal, time_limit, plugins or [])
    with searching.running("sweep", Job(car, ranges, experiment), means) as runner:
        with RunCounter(len(set(runs))) as counter:
            done = Sweep(car.name, ranges, experiment.figures, runs, runner(runs, counter.advance))
        if csv:
            done.write_csv(csv)
        if report:
            write_report(report, done)
    if as_json:
        print(json.dumps(done.as_data()))
    else:
        table = [] if csv and len(runs) > _ROWS_SHOWN else [*done.table_lines(), ""]
        written = [f"Wrote {it}" for it in (csv, report) if it]
        print("\n".join([*table, *done.ranking_lines(), *done.notes(), *written]))
    if not any(it is not None for column in done.columns.values() for it in column):
        raise InputError(f"no run gave a figure; in the first, {done.results[0].remark}")


def _runs(ranges: list["Range"], samples: int | None, seed: int) -> list["Values"]:
    from sandbox.analysis.search.designs import MOST_RUNS, grid, sample

    if samples is not None and not 1 <= samples <= MOST_RUNS:
        raise InputError(f"--samples: {samples} is outside 1 to {MOST_RUNS:,}")
    return sample(ranges, samples, seed) if samples else grid(ranges)
