import contextlib
import csv
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from sandbox import export_physx, import_physx, load_vehicle
from sandbox.analysis.proving.measuring import measure
from sandbox.documents.files import VEHICLES
from sim.parameters.validation import changed
from tests.places import HATCHBACK, ROOT

ONE = "--workers", "1"
TORQUE = "--vary", "engine.peak_torque=250..450"
SWEEP = "sweep", "coupe", *TORQUE, "--vary", "chassis.mass", "--measure", "acceleration"
LONG_SWEEP = *SWEEP, "--samples", "60", "--json"
TUNE = "tune", "coupe", *TORQUE, "--target", "time_to_100=5.5", "-o", "out.toml"
PLUGIN = """
from typing import Annotated

from sim.vehicle.kit import Car, Params, kernel, quantity, register_component


class Valet(Params, frozen=True):
    share: Annotated[float, quantity("", "Of the throttle.", 0, 1)] = 1.0


@kernel
def valet(car: Car, params: Valet) -> None:
    car.state.engine_throttle *= params.share


register_component("valet", valet, after="select_gear")
"""


@contextlib.contextmanager
def started(module, *words, **options):
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL} | options
    command = [sys.executable, "-m", module, *words]
    with subprocess.Popen(command, env=environment, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def printed(*words, **options):
    with started("sandbox", *words, stdout=subprocess.PIPE, stderr=None, **options) as process:
        return json.loads(process.communicate(timeout=120)[0])


def wait_until(holds, *processes):
    deadline = time.monotonic() + 120
    while not holds():
        assert time.monotonic() < deadline
        assert all(it.poll() is None for it in processes)
        time.sleep(0.01)


def journalled():
    return sum(it.read_bytes().count(b"\n") - 1 for it in Path().glob("*.journal"))


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    return printed(*LONG_SWEEP, cwd=tmp_path_factory.mktemp("undisturbed"))


def test_a_sweep_gives_a_table_a_plot_and_a_ranking(jounce):
    ranges = "--vary", "engine.peak_torque=30,300,400", "--vary", "handbrake.torque=1000,2000"
    outputs = "--csv", "out.csv", "--report", "out.html", "--set", "name=<b>car"
    status, out, _ = jounce("sweep", "coupe", *ranges, "--measure", "acceleration", *outputs, *ONE)
    assert status == 0
    rows = list(csv.DictReader(Path("out.csv").read_text(encoding="utf-8").splitlines()))
    alone = measure(changed(load_vehicle("coupe"), "engine.peak_torque", 400), ["acceleration"])
    assert [float(it["engine.peak_torque [N m]"]) for it in rows] == [30, 30, 300, 300, 400, 400]
    assert float(rows[-1]["time_to_100 [s]"]) == alone["time_to_100"]
    assert rows[0]["time_to_100 [s]"] == ""
    assert "it reaches only" in rows[0]["remark"]
    ranked = [it.split() for it in out.partition("in 4 of 6 runs\n")[2].splitlines()]
    assert ranked[:2] == [
        ["engine.peak_torque", "100%", "#" * 20, "lowers", "it"],
        ["handbrake.torque", "0%"],
    ]
    assert "Runs that lack a figure: 2. In the first, time_to_" in out
    page = Path("out.html").read_text(encoding="utf-8")
    assert "For each handbrake.torque" in page
    assert "<b>" not in page
    assert sorted(it.name for it in Path().iterdir()) == ["out.csv", "out.html"]


@pytest.mark.skipif(sys.platform == "win32", reason="it has no SIGINT to send")
@pytest.mark.parametrize(("stop", "status"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_a_stopped_sweep_goes_on_where_it_was(jounce, undisturbed, stop, status):
    def heed_interrupts():
        signal.signal(signal.SIGINT, signal.default_int_handler)

    options = {"stderr": subprocess.PIPE, "preexec_fn": heed_interrupts}
    with started("sandbox", *LONG_SWEEP, *ONE, **options) as process:
        wait_until(lambda: journalled() >= 20, process)
        process.send_signal(getattr(signal, stop))
        told = process.communicate(timeout=60)[1]  # The pipe closes only once no worker is left.
    assert process.returncode == status
    assert "Traceback" not in told
    (journal,), done = Path().glob("*.journal"), journalled()
    assert 20 <= done < 60
    _, out, err = jounce(*LONG_SWEEP, *ONE, "--journal", journal)
    assert f"which has {done} runs" in err
    assert json.loads(out) == undisturbed
    assert journalled() == 60  # None was run twice.


def test_a_tune_meets_its_targets_keeps_the_comments_and_resumes_to_the_same_car(jounce):
    Path("car.toml").write_bytes((VEHICLES / "coupe.toml").read_bytes())
    words = "tune", "car.toml", *TORQUE, "--vary", "wheels.0,1.tire.lateral_stiffness", *ONE
    words += "--target", "time_to_100=5.5", "--target", "understeer_gradient=2", "--journal", "j"
    status, out, _ = jounce(*words, "-o", "first.toml", "--json")
    assert (status, json.loads(out)["met"]) == (0, True)
    car = load_vehicle("first.toml")
    figures = measure(car, ["acceleration", "circle"])
    assert figures["time_to_100"] == pytest.approx(5.5, rel=0.01)
    assert figures["understeer_gradient"] == pytest.approx(2, rel=0.01)
    assert car.behaviour == "corrected"
    assert "# Front right." in Path("first.toml").read_text(encoding="utf-8")

    lines = Path("j").read_bytes().splitlines(keepends=True)
    Path("j").write_bytes(b"".join(lines[:-4]))
    assert jounce(*words, "-o", "car.toml", "--force")[0] == 0
    assert load_vehicle("car.toml") == car
    assert sorted(Path("j").read_bytes().splitlines(keepends=True)) == sorted(lines)
    assert "another job" in jounce(*words, "-o", "third.toml")[2]


def test_a_target_out_of_reach_fails_and_still_writes_the_nearest(jounce):
    words = "--target", "time_to_100<=2", "--exportable", "-o", "out.toml"
    status, out, _ = jounce(*TUNE[:4], *words, *ONE)
    assert "PhysX lacks its corrected behaviour" in out
    assert status == 1
    assert "MISSED" in out
    assert "at an end of its range" in out
    assert load_vehicle("out.toml").engine.peak_torque == 450


def test_a_tuned_trailer_gets_a_file_of_its_own(jounce):
    Path("mine.toml").write_bytes(before := (VEHICLES / "trailer.toml").read_bytes())
    text = (VEHICLES / "truck.toml").read_text(encoding="utf-8")
    Path("rig.toml").write_text(text.replace('"trailer"', '"mine.toml"'), encoding="utf-8")
    words = "--vary", "trailer.vehicle.chassis.mass", "--target", "time_to_60=12", *ONE
    assert "out.toml and mine-2.toml" in jounce("tune", "rig.toml", *words, "-o", "out.toml")[1]
    assert Path("mine.toml").read_bytes() == before
    figures = measure(load_vehicle("out.toml"), ["acceleration"])
    assert figures["time_to_60"] == pytest.approx(12, rel=0.01)


def test_an_exportable_fit_to_a_trace_reaches_physxs_files(jounce):
    truth = "--set", "engine.peak_torque=222", "--set", "substeps=12"
    jounce("run", "skid_pad", "--vehicle", *HATCHBACK, *truth, "--seconds", 3, "--record", "t.mcap")
    words = "--vary", "engine.peak_torque=100..400", "--trace", "t.mcap", "--set", "substeps=12"
    status, out, _ = jounce("tune", *HATCHBACK, *words, "--exportable", "-o", "out.toml", *ONE)
    assert "PhysX lacks" not in out
    car = load_vehicle("out.toml")
    assert (status, car.behaviour) == (0, "physx")
    in_game = import_physx(*export_physx(car, "game").files)
    assert in_game.engine.peak_torque == pytest.approx(222, rel=0.02)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (SWEEP[:-2], "give either --measure"),
        (("sweep", "coupe", "--measure", "lap"), "--vary: give 1 to"),
        ((*SWEEP, "--measure", "brakng"), "did you mean 'braking'"),
        ((*SWEEP, "--samples", "0"), "--samples: 0 is outside"),
        ((*SWEEP, "--workers", "0"), "--workers: 0 is outside"),
        ((*SWEEP, "--time-limit", "nan"), "--time-limit"),
        ((*SWEEP, "--from", "1"), "--from needs a --trace"),
        ((*SWEEP, "--csv", "nowhere/out.csv"), "cannot be written"),
        ((*SWEEP, "--csv", "mine.toml", "--force"), "left as it is"),
        ((*SWEEP, "--report", "out.png"), "end the name with .html"),
        ((*SWEEP, "--csv", "j", "--journal", "j"), "already uses"),
        ((*SWEEP, "--journal", "mine.toml"), "not a journal"),
        ((*SWEEP, "--scheduler", ""), "give its address"),
        ((*SWEEP, "braking"), "give one vehicle"),
        ((*TUNE[:-1], "mine.toml"), "the file exists"),
        ((*TUNE, "--trace", "t.csv"), "give either a --target"),
        ((*TUNE[:4], "--trace", "t.csv", "-o", "out.toml"), "t.csv: No such file"),
        ((*TUNE, "--vary", "behaviour=physx,corrected"), "keeps the car's behaviour"),
        ((*TUNE, "--vary", "chassis.mass=900,1000"), "its two ends"),
        (
            (*TUNE, "--vary", "anti_roll_bars.0.stiffness", "--exportable"),
            "does not hold anti_roll",
        ),
    ],
)
def test_a_mistake_is_explained_and_leaves_no_file(jounce, words, message):
    Path("mine.toml").write_text("mine")
    status, _, err = jounce(*words)
    assert status == 1
    assert message in err
    assert {it.name: it.read_text() for it in Path().iterdir()} == {"mine.toml": "mine"}


def test_a_cluster_that_loses_a_worker_gives_the_same_results(jounce, undisturbed, tmp_path):
    distributed = pytest.importorskip("distributed", reason="it needs the cluster extra")
    local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    card = tmp_path / "scheduler.json"
    with contextlib.ExitStack() as stack:

        def dask(*words):
            return stack.enter_context(started("dask", *words, *local, "--scheduler-file", card))

        scheduler = dask("scheduler", "--port", "0")
        wait_until(lambda: card.exists() and card.read_text().rstrip().endswith("}"), scheduler)
        address = json.loads(card.read_text())["address"]
        worker = "worker", "--no-nanny", "--local-directory", tmp_path / "scratch"
        workers = [dask(*worker, "--nthreads", it, "--name", f"of {it}") for it in "12"]
        client = stack.enter_context(distributed.Client(address, set_as_default=False))
        client.wait_for_workers(2, timeout=120)
        names = {it["name"]: at for at, it in client.scheduler_info()["workers"].items()}
        doomed, psutil = names["of 1"], pytest.importorskip("psutil")
        for process in scheduler, *workers:
            sockets = psutil.Process(process.pid).net_connections()
            assert {end.ip for it in sockets for end in (it.laddr, it.raddr) if end} == {
                "127.0.0.1"
            }

        words = *LONG_SWEEP, "--scheduler", address
        sweep = stack.enter_context(started("sandbox", *words, stdout=subprocess.PIPE))
        wait_until(lambda: journalled() >= 10 and client.processing()[doomed], sweep, *workers)
        workers[0].kill()
        assert journalled() < 60
        assert json.loads(sweep.communicate(timeout=120)[0]) == undisturbed
        assert len(client.nthreads()) == 1

        assert jounce(*TUNE, "--scheduler", address)[0] == 0
        assert jounce(*TUNE[:-1], "here.toml", *ONE)[0] == 0
        assert load_vehicle("out.toml") == load_vehicle("here.toml")

        Path("valet.py").write_text(PLUGIN)
        words = "sweep", "coupe", "--plugin", "valet.py", "--set", "components.valet={}", "--json"
        words += "--vary", "components.valet.share=0.5,1", "--measure", "time_to_100"
        there, here = printed(*words, "--scheduler", address), printed(*words, *ONE)
        slow, quick = (it["figures"]["time_to_100"] for it in there["runs"])
        assert there == here
        assert slow > 1.5 * quick

        endless = *SWEEP, "--samples", "3000", "--scheduler", address
        sweep = stack.enter_context(started("sandbox", *endless, stderr=subprocess.PIPE))
        wait_until(journalled, sweep)
        scheduler.kill()
        told = sweep.communicate(timeout=120)[1]
        assert "the connection was lost" in told
        assert "goes on from there" in told
        assert "Traceback" not in told
