"""What ``sweep`` and ``tune`` share: their options, and getting workers and a journal ready."""

import contextlib
import math
import os
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple, TypeAlias

import typer

from sandbox.cli.options import steps_in
from sandbox.errors import InputError

if TYPE_CHECKING:
    from sandbox.analysis.search.job import Job
    from sandbox.analysis.search.runner import Runner
    from sandbox.analysis.search.trace import Trace
    from sandbox.analysis.search.workers import Workers
    from sandbox.documents.vehicle_file import VehicleDocument

TIME_LIMIT = 300.0  # s
INTERRUPTED = 130


def _option(name: str, metavar: str, meaning: str) -> object:
    return typer.Option(name, metavar=metavar, help=meaning, show_default=False)


Subject: TypeAlias = Annotated[
    list[str],
    typer.Argument(
        metavar="VEHICLE...", help="A vehicle file, a bundled name, or PhysX 5's two JSON files."
    ),
]
Vary: TypeAlias = Annotated[
    list[str] | None,
    _option("--vary", "PATH[=RANGE]", "As 300..500 or 80%..120%; by default 50%..200%. Repeat it."),
]
TraceFile: TypeAlias = Annotated[
    Path | None, _option("--trace", "FILE", "A recording, a table of run --csv, or a game's log.")
]
TraceScene: TypeAlias = Annotated[
    str | None, _option("--scene", "SCENE", "Where a table of run --csv was driven.")
]
Start: TypeAlias = Annotated[float | None, _option("--from", "S", "Use the trace from this time.")]
End: TypeAlias = Annotated[float | None, _option("--to", "S", "Use it up to this time.")]
Stretch: TypeAlias = Annotated[
    float | None, _option("--stretch", "S", "Restart from the trace this often; by default 2 s.")
]
Seed: TypeAlias = Annotated[int, _option("--seed", "N", "Chooses the sample; by default 0.")]
WorkerCount: TypeAlias = Annotated[
    int | None, _option("--workers", "N", "How many processes; by default one for each core.")
]
Scheduler: TypeAlias = Annotated[
    str | None, _option("--scheduler", "ADDRESS", "Run on this Dask cluster instead.")
]
JournalFile: TypeAlias = Annotated[
    Path | None, _option("--journal", "FILE", "Keep the finished runs here, also afterwards.")
]
TimeLimit: TypeAlias = Annotated[
    float | None, _option("--time-limit", "S", "Give up a local run after this; by default 300.")
]
AsJson: TypeAlias = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


class Means(NamedTuple):
    """Where a job runs, and where its runs are kept."""

    workers: int | None
    scheduler: str | None
    journal: Path | None
    time_limit: float | None
    plugins: list[Path]


class TraceChoice(NamedTuple):
    """A trace, and the part of it to use."""

    path: Path | None
    scene: str | None
    start: float | None
    end: float | None
    stretch: float | None


def subject_of(
    names: list[str], overrides: list[str] | None
) -> tuple["VehicleDocument", Path | None]:
    """Return the vehicle after ``--set``, and its file."""
    from sandbox.cli.prepare import vehicle_to_measure

    if len(names) > 1 and not all(it.lower().endswith(".json") for it in names):
        raise InputError(
            f"{names[1]}: give one vehicle, and repeat an option for each of its values"
        )
    return vehicle_to_measure(names, overrides or ())


def trace_of(choice: TraceChoice, vehicle: "VehicleDocument") -> "Trace | None":
    """Read the trace, if there is one, and tell what is doubtful in it."""
    from sandbox.analysis.search.trace import MOST_STEPS, USUAL_STRETCH, Trace
    from sandbox.analysis.search.trace_files import read_trace
    from sandbox.cli.prepare import compile_engine, tell
    from sandbox.documents.scene_file import load_scene

    if not choice.path:
        for name, value in zip(("--scene", "--from", "--to", "--stretch"), choice[1:], strict=True):
            if value is not None:
                raise InputError(f"{name} needs a --trace")
        return None
    compile_engine()
    logged = read_trace(choice.path, vehicle, load_scene(choice.scene) if choice.scene else None)
    rate, first, last = logged.document.rate, logged.steps[0], logged.steps[-1]
    steps = range(
        first if choice.start is None else max(steps_in(choice.start, rate, "--from"), first),
        (last if choice.end is None else min(steps_in(choice.end, rate, "--to"), last)) + 1,
    )
    if not 2 <= len(steps) <= MOST_STEPS:
        raise InputError(
            f"{choice.path}: it runs from {first / rate:g} to {last / rate:g} s; with --from and "
            f"--to, choose a part of that from one step to {MOST_STEPS / rate:,.0f} s long"
        )
    stretch = USUAL_STRETCH if choice.stretch is None else choice.stretch
    if not 0.0 < stretch < math.inf:
        raise InputError(f"--stretch: it must be above 0 s, not {stretch:g}")
    for note in logged.notes:
        tell(f"{choice.path}: {note}")
    return Trace(logged, steps, stretch, vehicle)


def _workers(job: "Job", means: Means) -> "Workers":
    from sandbox.analysis.search.workers import MOST_WORKERS, LocalWorkers, core_count
    from sandbox.cli.prepare import compile_engine, tell

    if means.scheduler is not None:
        if means.workers is not None or means.time_limit is not None:
            raise InputError("--workers and --time-limit are for this machine, not a --scheduler")
        if not means.scheduler.strip():
            raise InputError("--scheduler: give its address, as in tcp://HOST:8786")
        if not find_spec("distributed"):
            raise InputError('--scheduler needs Dask: pip install "jounce[cluster]"')
        from sandbox.analysis.search.cluster import ClusterWorkers

        return ClusterWorkers(job, means.scheduler, means.plugins, tell)
    count = core_count() if means.workers is None else means.workers
    limit = TIME_LIMIT if means.time_limit is None else means.time_limit
    if not 1 <= count <= MOST_WORKERS:
        raise InputError(f"--workers: {count} is outside 1 to {MOST_WORKERS}")
    if not limit > 0.0:
        raise InputError(f"--time-limit: it must be above 0 s, not {limit:g}")
    compile_engine()
    return LocalWorkers(job, count, limit, [it.stem for it in means.plugins])


@contextlib.contextmanager
def running(command: str, job: "Job", means: Means) -> Iterator["Runner"]:
    """Yield what runs the job. Write the outputs within the block, as the journal then goes."""
    from sandbox.analysis.search.journal import open_journal
    from sandbox.analysis.search.runner import Runner
    from sandbox.cli.prepare import tell

    digest = job.digest([it.read_bytes() for it in means.plugins])
    path = means.journal or Path(f"jounce-{command}-{digest[:8]}.journal")
    if not means.journal and not os.access(".", os.W_OK):
        raise InputError("this folder cannot be written to; name a --journal in one that can")
    journal, is_spent = None, False
    try:
        with (
            contextlib.closing(_workers(job, means)) as pool,
            open_journal(path, digest) as journal,
        ):
            if journal.results:
                tell(f"Resuming from {path}, which has {len(journal.results):,} runs")
            yield Runner(pool, journal)
        is_spent = True
    except KeyboardInterrupt:
        raise typer.Exit(INTERRUPTED) from None
    finally:
        if journal and journal.results and not is_spent:
            tell(f"{path} has {len(journal.results):,} runs; the same command goes on from there")
        elif journal and not means.journal:
            path.unlink(missing_ok=True)


def require_writable(outputs: list[Path | None], journal: Path | None) -> None:
    """Refuse now an output that could not be written after all the runs."""
    from sandbox.documents.files import is_bundled

    for path in filter(None, outputs):
        if journal and journal.resolve() == path.resolve():
            raise InputError(f"{path}: this command already uses that file; name another")
        if path.is_dir() or not os.access(path.resolve().parent, os.W_OK) or is_bundled(path):
            raise InputError(f"{path}: it cannot be written; name a file in a folder of yours")
