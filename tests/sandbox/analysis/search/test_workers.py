import contextlib
import math
import os
import time
from pathlib import Path
from typing import NamedTuple

import pytest

from sandbox import load_vehicle
from sandbox.analysis.search.job import Job, Result
from sandbox.analysis.search.journal import open_journal
from sandbox.analysis.search.ranges import ranges_from
from sandbox.analysis.search.runner import Runner
from sandbox.analysis.search.workers import LocalWorkers
from sandbox.errors import InputError
from tests.places import SAMPLES

SAMPLE = (SAMPLES / "sweep_v1.journal").read_bytes()
JOB = "0123456789abcdef0123456789abcdef"


class Unlucky(NamedTuple):
    """What goes wrong depends on the vehicle's mass."""

    folder: Path

    def __call__(self, vehicle):
        mass, mark = vehicle.chassis.mass, self.folder / "died"
        if mass == 1 and not mark.exists():
            mark.touch()
            os._exit(9)
        if mass == 2:
            os._exit(7)
        if mass == 3:
            time.sleep(600)
        return Result((math.inf if mass == 4 else 10 / (mass - 5),))

    def fingerprint(self):
        return b""


def job_in(folder):
    car = load_vehicle("kart")
    return Job(car, ranges_from(car, ["chassis.mass"]), Unlucky(folder))


def test_no_run_can_spoil_another(tmp_path):
    workers = LocalWorkers(job_in(tmp_path), 2, time_limit=3.0)
    with contextlib.closing(workers), open_journal(tmp_path / "j", JOB) as journal:
        results = Runner(workers, journal)([(it,) for it in (1, 2, 3, 4, 5, -6, 7, 7)])
    assert results[0] == Result((-2.5,))
    assert [it.remark.split(":")[0] for it in results[1:6]] == [
        "its process died, with status 7",
        "it took over 3 s (--time-limit)",
        "the simulation blew up",
        "ZeroDivisionError",
        "chassis.mass",
    ]
    assert results[6:] == [Result((5.0,))] * 2
    with open_journal(tmp_path / "j", JOB) as journal:  # What was lost will be tried again.
        assert journal.results.keys() == {(1,), (4,), (5,), (-6,), (7,)}


def test_workers_that_cannot_start_end_the_job(tmp_path):
    workers = LocalWorkers(job_in(tmp_path), 3, 60.0, plugins=["tests.no_such_plugin"])
    with contextlib.closing(workers), pytest.raises(InputError, match="as they start"):
        list(workers.run([(7,), (8,), (9,)]))


def test_a_job_is_known_by_its_vehicle_its_parameters_and_its_plugins(tmp_path):
    job, coupe = job_in(tmp_path), load_vehicle("coupe")

    def digest(car, text, plugins=()):
        return Job(car, ranges_from(car, [text]), job.experiment).digest(list(plugins))

    assert digest(coupe, "chassis.mass") == digest(coupe, "chassis.mass=5,6")
    others = (
        digest(coupe, "chassis.mass"),
        digest(job.vehicle, "chassis.mass"),
        digest(coupe, "chassis.mass", [b"code"]),
        digest(coupe, "wheels.*.half_width"),
        digest(coupe, "wheels.*.half_width=0.1..0.2"),
    )
    assert len(set(others)) == len(others)


def test_the_sample_journal_opens(tmp_path):
    (tmp_path / "j").write_bytes(SAMPLE)
    with open_journal(tmp_path / "j", JOB) as journal:
        assert journal.results == {
            (300.0, "raycast"): Result((3.21, 6.89)),
            (20.0, "sweep"): Result((41.5, None), "time_to_100: it reaches only 71 km/h"),
        }


def test_a_journal_cut_anywhere_keeps_its_whole_lines_and_takes_more(tmp_path):
    path = tmp_path / "j"
    for size in range(SAMPLE.index(b"\n"), len(SAMPLE)):
        path.write_bytes(SAMPLE[:size])
        with open_journal(path, JOB) as journal:
            journal.add((1, "x"), Result((0.1 + 0.2,)))
        with open_journal(path, JOB) as journal:
            assert journal.results[1, "x"] == Result((0.1 + 0.2,))
            assert len(journal.results) == SAMPLE[: size + 1].count(b"\n")


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (SAMPLE.replace(b"0123", b"9999"), "another job"),
        (SAMPLE.replace(b'"version":1', b'"version":2'), "newer"),
        (b"time,throttle\n", "not a journal"),
        (b"\x80\x04\x95", "not a journal"),
        (b"version https://git-lfs.github.com/spec/v1\n", "LFS"),
    ],
)
def test_another_file_is_refused_and_left_alone(tmp_path, contents, message):
    (tmp_path / "j").write_bytes(contents)
    with pytest.raises(InputError, match=message), open_journal(tmp_path / "j", JOB):
        pass
    assert (tmp_path / "j").read_bytes() == contents
