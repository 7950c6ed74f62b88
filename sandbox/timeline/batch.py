"""Runs a scene as fast as it goes, writing a CSV or a recording on the way."""

import contextlib
import csv
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from sandbox.documents.cast import Cast
from sandbox.documents.files import replacing
from sandbox.documents.scene_file import SceneDocument
from sandbox.timeline.frame import Frame
from sandbox.timeline.laps import Laps
from sandbox.timeline.recorder import Recorder
from sandbox.timeline.run import Run
from sandbox.timeline.series import SeriesReader

_STRETCH = 60  # Steps in one call when no frames are wanted. Ctrl+C is noticed between calls.


def run_batch(
    document: SceneDocument, steps: int, csv_path: Path | None = None, record: Path | None = None
) -> dict[str, Any]:
    """Return a summary of the run. Its time per step leaves out the writing."""
    run, spent = Run(document), 0.0
    with contextlib.ExitStack() as files:
        writers = []
        if csv_path:
            writers.append(files.enter_context(csv_writer(csv_path, run.cast, document.rate)))
        if record:
            writers.append(
                files.enter_context(contextlib.closing(Recorder(record, run, waits=True))).add_frame
            )
        stretch = 1 if writers else _STRETCH
        for done in range(0, steps, stretch):
            start = time.perf_counter()
            run.advance(min(stretch, steps - done))
            spent += time.perf_counter() - start
            if writers:
                frame = run.frame()
                for write in writers:
                    write(frame)
    return _summary(run, spent)


@contextlib.contextmanager
def csv_writer(path: Path, cast: Cast, rate: float) -> Iterator[Callable[[Frame], None]]:
    """Yield a function that writes a frame's row. Names and units are in the first row."""
    reader = SeriesReader(cast, cast.vehicles)
    with replacing(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerow(
            ["time [s]", *(it.heading for it in reader.series)]
        )
        row = ",".join(["%.9g"] * (1 + len(reader.series))) + "\n"

        def write(frame: Frame) -> None:
            file.write(row % (frame.step / rate, *reader.read(frame).tolist()))

        yield write


def _summary(run: Run, spent: float) -> dict[str, Any]:
    frame, vehicle = run.frame(), None
    if run.cast.vehicles:
        car = frame.vehicles[0]
        vehicle = {
            "name": run.cast.vehicles[0].entrant.document.name,
            "position": car["position"].tolist(),
            "speed": float(car["speed"]),
            "gear": int(car["gear"]),
        }
        if run.document.circuit:
            laps = frame.tuning.laps.get(run.cast.vehicles[0].id, Laps())
            vehicle["laps"] = [it / run.document.rate for it in laps.times]
    return {
        "scene": run.document.name,
        "steps": frame.step,
        "seconds": frame.step / run.document.rate,
        "state_hash": frame.state_hash,
        "ms_per_step": 1e3 * spent / max(frame.step, 1),
        "actors": len(frame.actors),
        "awake": int(frame.actors["awake"].sum()),
        "joints": len(frame.joints),
        "broken_joints": int(frame.joints["broken"].sum()),
        "overflows": run.overflows,
        "vehicle": vehicle,
    }
