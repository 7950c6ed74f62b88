import json

import numpy as np
import pytest

from sandbox import import_physx, load_vehicle
from sandbox.analysis.proving.measuring import run_manoeuvre
from sandbox.analysis.search.goals import FitTrace
from sandbox.analysis.search.job import Job
from sandbox.analysis.search.ranges import ranges_from, varied
from sandbox.analysis.search.trace import Trace
from sandbox.analysis.search.trace_files import read_trace
from sandbox.analysis.search.tuning import tuned
from sandbox.documents.axes import mirrored
from sandbox.documents.overrides import vehicle_overridden
from sandbox.documents.scene_file import load_scene
from sandbox.errors import InputError
from sandbox.timeline.log_parting import TOLERANCES
from sandbox.timeline.recording import Recording
from sim.parameters.validation import changed
from tests.places import HATCHBACK, OWN_CASES
from tests.sandbox.timeline.logs import case_as_log, jounce, write_rows
from tests.sandbox.timeline.test_logs import POSE, UNITY, drive, imported, rows_of

SALOON = load_vehicle("saloon")
THREE = "engine.peak_torque", "wheels.*.suspension.stiffness", "wheels.0,1.tire.lateral_stiffness"


def trace_in(path, car, scene=None):
    logged = read_trace(path, car, scene)
    return Trace(logged, logged.steps, 2.0, car)


def worst_error(path, car, scene=None):
    """In tolerances."""
    trace = trace_in(path, car, scene)
    return max(it / TOLERANCES[name][0] for name, it in trace.errors(trace(car)).items())


def fitted(path, car, names, factors):
    """Disturb a car, and fit it."""
    ranges = ranges_from(car, names)
    car = varied(car, ranges, tuple(np.multiply([it.start for it in ranges], factors).tolist()))
    goal = FitTrace(trace_in(path, car))
    job = Job(car, ranges_from(car, names), goal.experiment)
    return tuned(job, goal, lambda batch: [job.run(it) for it in batch], 200, 0)


def three_of(car):
    return [value for it in ranges_from(car, THREE) for value in it.own.values()]


def run(folder, scene, *options, seconds=5):
    files = "--csv", folder / "run.csv", "--record", folder / "run.mcap"
    assert jounce("run", scene, "--seconds", seconds, *files, *options).exit_code == 0
    return folder


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """The saloon hits a cone after 4 s, and only the recording knows of the cones."""
    folder = run(tmp_path_factory.mktemp("traces"), "slalom", "--vehicle", "saloon", seconds=6)
    recording = Recording(folder / "run.mcap")
    rows = rows_of(map(recording.frame, recording.steps))
    write_rows(folder / "log.csv", rows)
    return folder


@pytest.mark.parametrize("name", ["run.mcap", "run.csv", "log.csv"])
def test_three_disturbed_parameters_are_recovered_within_2_percent(files, name):
    found = fitted(files / name, SALOON, THREE, (1.25, 0.7, 1.4))
    assert three_of(found.vehicle) == pytest.approx(three_of(SALOON), rel=0.02)
    assert any("still differs" in it for it in found.notes) == (name != "run.mcap")
    assert not any("hardly" in it for it in found.notes)


@pytest.mark.parametrize("name", ["run.mcap", "run.csv", "log.csv"])
def test_the_true_car_follows_a_trace_that_begins_with_a_shift(files, name):
    logged = read_trace(files / name, SALOON)
    trace = Trace(logged, range(logged.steps[0], 200), 2.0, SALOON)
    assert max(map(abs, trace(SALOON).numbers)) < 0.05


def test_an_autobox_still_waits_after_a_shift_that_began_before_the_table(tmp_path):
    (tmp_path / "go.csv").write_text("time,throttle\n0,1\n")
    options = "--vehicle", "saloon", "--inputs", tmp_path / "go.csv", "--set", "autobox.latency=3"
    run(tmp_path, "skid_pad", *options, "--set", "autobox.up=[0.6]", seconds=4)
    car = changed(changed(SALOON, "autobox.latency", 3), "autobox.up", [0.6])
    assert worst_error(tmp_path / "run.csv", car) < 0.05


def test_what_a_trace_does_not_exercise_is_left_alone(tmp_path):
    (tmp_path / "stay.csv").write_text("time,throttle\n0,0\n")
    run(tmp_path, "skid_pad", "--vehicle", "saloon", "--inputs", tmp_path / "stay.csv", seconds=1)
    found = fitted(tmp_path / "run.csv", SALOON, THREE[1:], (1.25, 0.7))
    assert found.values == pytest.approx([24_000, 0.7 * 52_000], rel=0.002)
    assert found.notes == [f"{THREE[2]} had no effect"]


def test_a_drive_by_the_driver_model_is_fitted_by_its_commands(tmp_path):
    run_manoeuvre(SALOON, "acceleration").trial.record(path := tmp_path / "run.mcap")
    assert worst_error(path, SALOON) < 0.01
    assert worst_error(path, changed(SALOON, "chassis.mass", 1300)) > 0.5


def test_a_log_of_only_poses_and_commands_is_called_rough_and_still_gives_the_torque(tmp_path):
    bare = *POSE, "throttle", "brake", "steer"
    path = write_rows(tmp_path / "log.csv", rows_of(drive(SALOON), only=bare))
    assert trace_in(path, SALOON).channels == ["rotation", "position"]
    assert "lacks velocity, wheel spin" in read_trace(path, SALOON).notes[-1]
    found = fitted(path, SALOON, THREE[:1], [1.25])
    assert found.values == pytest.approx([SALOON.engine.peak_torque], rel=0.02)


def test_three_parameters_are_recovered_from_a_trace_of_physx_itself(tmp_path):
    words = case_as_log(OWN_CASES / "slalom", tmp_path / "log.csv")
    rate = 1 / json.loads((OWN_CASES / "slalom" / "case.json").read_text())["dt"]
    assert jounce("import", *words, "--rate", rate, "-o", tmp_path / "log.mcap").exit_code == 0
    car = Recording(tmp_path / "log.mcap").document.vehicles[0].document
    found = fitted(tmp_path / "log.mcap", car, THREE, (0.8, 1.3, 0.75))
    assert three_of(found.vehicle) == pytest.approx(three_of(car), rel=0.02)
    assert found.vehicle.behaviour == "physx"


def test_a_fit_of_the_wrong_parameter_is_doubted(files):
    found = fitted(files / "run.mcap", changed(SALOON, "chassis.mass", 900), ["brake.torque"], [1])
    assert any("still differs from the trace" in it for it in found.notes)


def test_a_table_gives_its_own_ground_and_rate_and_has_the_trailer(tmp_path):
    options = "--vehicle", "truck", "--set", "rate=120", "--set", "actors.1.position.0=500"
    options += "--set", "actors.0.shapes.0.material.tire_friction=0.4"
    truck = load_vehicle("truck")
    logged = read_trace(run(tmp_path, "skid_pad", *options) / "run.csv", truck)
    assert (logged.document.rate, logged.notes) == (120, ())
    assert logged.document.actors[0].shapes[0].material.tire_friction == pytest.approx(0.4)
    assert truck.trailers
    assert worst_error(tmp_path / "run.csv", truck) < 0.2  # No frame has the hitch's forces.
    lighter = changed(truck, "trailer.vehicle.chassis.mass", 3000)
    assert worst_error(tmp_path / "run.csv", lighter) > 0.5


def test_a_table_from_uneven_ground_asks_for_its_scene(tmp_path):
    table = run(tmp_path, "hills", "--vehicle", "saloon", seconds=8) / "run.csv"
    assert "--scene" in read_trace(table, SALOON).notes[0]
    assert worst_error(table, SALOON, load_scene("hills")) < 0.2 < 1 < worst_error(table, SALOON)


def test_a_respawn_in_a_log_is_no_error(tmp_path):
    path = write_rows(tmp_path / "log.csv", rows_of(drive(SALOON, respawn=200)))
    assert worst_error(path, SALOON) < 0.3


def test_physx_files_are_mirrored_for_the_log_of_a_left_handed_game(tmp_path):
    car = vehicle_overridden(import_physx(*HATCHBACK), "substeps=12")
    rows = rows_of(drive(mirrored(car)), UNITY)
    options = "--frame", "+z,+y,left-handed", "--neutral-gear", "0", "--set", "substeps=12"
    recording, _ = imported(tmp_path, rows, *options, vehicle=HATCHBACK)
    assert worst_error(recording.path, car) < 0.1


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda lines: [lines[0].replace("target_gear", "x"), *lines[1:]], "no column target_gear"),
        (lambda lines: lines[:9] + lines[10:], "line 10: time: the rows must be one step apart"),
        (lambda lines: lines[:2], "two rows or more"),
        (lambda lines: [*lines[:5], "nan" + lines[5][lines[5].index(",") :]], "line 6: .*finite"),
    ],
)
def test_a_spoilt_table_is_explained(files, tmp_path, spoil, message):
    lines = (files / "run.csv").read_text(encoding="utf-8").splitlines()
    (tmp_path / "t.csv").write_text("\n".join(spoil(lines)), encoding="utf-8")
    with pytest.raises(InputError, match=message):
        read_trace(tmp_path / "t.csv", SALOON)


@pytest.mark.parametrize("name", ["run.mcap", "run.csv"])
def test_a_trace_of_another_layout_is_refused(files, name):
    with pytest.raises(InputError, match=r"has 4 wheels, and .* has 3"):
        read_trace(files / name, load_vehicle("trike"))
