import csv
import json
import re
import sys

import pytest
from PIL import Image

from tests.helpers import python
from tests.places import HATCHBACK, SAMPLES, SHARED_CASES, needs_shared

SCENE, RECORDING = SAMPLES / "scene_v1.toml", SAMPLES / "recording_v1.mcap"


def summary(jounce, *arguments):
    status, out, err = jounce("run", SCENE, "--seconds", 2, "--json", *arguments)
    assert status == 0, err
    return json.loads(out)


def test_a_run_repeats_whatever_is_written_and_every_option_changes_it(jounce):
    plain = summary(jounce)
    assert (plain["steps"], plain["ms_per_step"] > 0) == (120, True)
    assert (
        summary(jounce, "--csv", "a.csv", "--record", "a.mcap")["state_hash"] == plain["state_hash"]
    )
    options = [
        ("--set", "solver.type=pgs"),
        ("--set", "engine.peak_torque=100"),
        ("--inputs", SAMPLES / "inputs.csv"),
        ("--vehicle", "saloon"),
        ("--vehicle", *HATCHBACK),
    ]
    assert len({plain["state_hash"], *(summary(jounce, *it)["state_hash"] for it in options)}) == 6
    assert jounce("verify", "a.mcap")[:2] == (0, "a.mcap: all 120 steps match\n")


def test_the_csv_has_every_channel_with_its_unit(jounce, tmp_path):
    summary(
        jounce,
        "--csv",
        "out.csv",
        "--set",
        "vehicles.0.script=[]",
        "--set",
        "actors.2.name='=1+1,\"x'",
    )
    with (tmp_path / "out.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert (len(rows), rows[-1]["time [s]"]) == (120, "2")
    assert all(name[0].isalpha() and name.endswith("]") for name in rows[0])
    assert float(rows[-1]['actor5.=1+1,"x.position.x [m]']) == 7
    loads = [float(rows[-1][f"wheel{wheel}.load [N]"]) for wheel in range(4)]
    assert sum(loads) == pytest.approx(1350 * 9.81, rel=1e-3)


@needs_shared
@pytest.mark.parametrize("drive", ["EngineDrive", "DirectDrive"])
def test_nvidias_sample_car_drives_and_its_assumptions_are_told(jounce, drive):
    files = (SHARED_CASES / "vehicles" / f"stock_{part}.json" for part in ("Base", drive))
    status, out, err = jounce("run", "--vehicle", *files, "playground", "--seconds", 4, "--json")
    assert (status, json.loads(out)["vehicle"]["speed"] > 3) == (0, True)
    assert "assumed" in err


@pytest.mark.parametrize("subject", [SCENE, RECORDING])
def test_a_shot_has_the_size_asked_for(jounce, tmp_path, subject):
    assert jounce("shot", subject, "--at", 0.5, "--size", "800x450", "-o", "out.png")[0] == 0
    assert Image.open(tmp_path / "out.png").size == (800, 450)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "nowhere", "--seconds", 1], "unknown bundled scene 'nowhere'"),
        (["run", "--seconds", -1], "--seconds: -1 is outside"),
        (["run", "--seconds", "nan"], "--seconds: nan is outside"),
        (["run", "--seconds", "soon"], "--seconds"),
        (["run", "--seconds", 1, "--set", "solver"], "PATH=VALUE"),
        (["run", "--seconds", 1, "--set", "engin.inertia=1"], "did you mean 'engine'"),
        (["run", "--seconds", 1, "--set", "solver.type=rk4"], "choose from tgs, pgs"),
        (["run", "--seconds", 1, "--csv", "no/such/folder.csv"], "folder.csv: No such file"),
        (["run", "--seconds", 1, "--record", "."], "Is a directory"),
        (["run", "--seconds", 1, "--inputs", "gone.csv"], "gone.csv: No such file"),
        (["run", SCENE, "--seconds", 1, "--csv", SCENE], "already uses that file"),
        (["run", "pyramid", "--seconds", 1, "--vehicle", "coupe"], "has no vehicle"),
        (["shot", "--size", "big", "-o", "a.png"], "WIDTHxHEIGHT"),
        (["shot", RECORDING, "--at", 9, "-o", "a.png"], "ends at 1.00 s"),
        (["verify", SCENE], "not a recording"),
        (["replay", "gone.mcap"], "gone.mcap: No such file"),
    ],
)
def test_a_mistake_ends_with_its_cause_and_leaves_no_file(jounce, tmp_path, arguments, message):
    status, out, err = jounce(*arguments)
    assert (status != 0, out) == (True, "")
    assert message in err
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_with_no_display_the_sandbox_says_so_and_renders_a_png(tmp_path):
    done = python("-m", "sandbox", cwd=tmp_path)
    assert (done.returncode, "no display" in done.stderr) == (0, True)
    assert Image.open(tmp_path / "jounce-playground.png").size == (1600, 900)


@pytest.mark.skipif(sys.platform != "linux", reason="it hides Mesa from EGL")
def test_without_opengl_a_shot_names_the_packages_and_a_run_still_works(tmp_path):
    no_driver = {"cwd": tmp_path, "__EGL_VENDOR_LIBRARY_FILENAMES": "/none.json"}
    done = python("-m", "sandbox", "shot", SCENE, "-o", "a.png", **no_driver)
    assert (done.returncode, "libegl1" in done.stderr, "Traceback" in done.stderr) == (
        1,
        True,
        False,
    )
    done = python("-X", "importtime", "-m", "sandbox", "run", "--seconds", 0.1, **no_driver)
    assert done.returncode == 0
    assert not any(library in done.stderr for library in ("moderngl", "pyglet", "imgui"))


def test_a_name_that_the_terminal_cannot_show_is_escaped():
    done = python(
        "-m", "sandbox", "run", "--seconds", 0.1, "--set", "name=Zoë", PYTHONIOENCODING="ascii"
    )
    assert (done.returncode, "Zo\\xeb" in done.stdout) == (0, True), done.stderr


BALL = 'name = "a"\nshapes = [{ geometry = { type = "sphere", radius = 0.5 } }]\n'
WELD = '[[joints]]\nkind = { type = "fixed" }\nanchor = [0, 0, 0]\nsecond = "a"\n'


def run_text(jounce, tmp_path, text, *arguments):
    (tmp_path / "mine.toml").write_text(f'format = "jounce-scene"\nversion = 1\n{text}')
    return jounce("run", "mine.toml", "--seconds", 2, *arguments)


def test_a_run_tells_of_joints_and_of_overflow(jounce, tmp_path):
    text = f"[[actors]]\nmass = 2\n{BALL}{WELD}{WELD}break_force = 0\n"
    _, out, _ = run_text(jounce, tmp_path, text, "--csv", "a.csv")
    assert "Joints: 2, of which 1 broken" in out and "Overflow" not in out
    *_, last = csv.DictReader((tmp_path / "a.csv").read_text().splitlines())
    assert float(last["joint2.force.y [N]"]) == pytest.approx(2 * 9.81, rel=0.01)
    assert (last["joint2.broken [-]"], last["joint3.broken [-]"]) == ("0", "1")

    floor = '[[actors]]\nmotion = "static"\nshapes = [{ geometry = { type = "plane" } }]\n'
    text = f"{floor}[[actors]]\n{BALL}"
    _, out, _ = run_text(jounce, tmp_path, text, "--set", "capacity.contacts=0")
    assert "Overflow: 120 substeps left out contacts" in out


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (
            '[[actors]]\nshapes = [{ geometry = { type = "custom", name = "egg" } }]',
            r"actors\.0\.shapes\.0\.geometry: .*'egg'.*--plugin",
        ),
        ('probes = [{ pre_filter = "x" }]', r"probes\.0\.pre_filter: .*--plugin"),
        (f'[[actors]]\n{BALL}{WELD}first = "a"', r"joints\.0\.second: .*itself"),
        (f"[[actors]]\n{BALL}[[actors]]\n{BALL}{WELD}", r"joints\.0\.second: 2 actors are named"),
        (
            f'[[actors]]\n{BALL}chain = {{ kind = {{ type = "fixed" }}, anchor = [0, 0, 0] }}',
            r"actors\.0: .*needs a repeat",
        ),
    ],
)
def test_a_mistake_in_a_scene_names_its_file_and_entry(jounce, tmp_path, text, reason):
    status, _, err = run_text(jounce, tmp_path, text)
    assert status == 1 and re.search(rf"mine\.toml: {reason}", err), err


def test_a_bench_takes_the_steps_of_a_run_and_its_parts_add_up(jounce):
    status, out, _ = jounce("bench", SCENE, "--seconds", 2, "--json")
    profile, run = json.loads(out), summary(jounce)
    assert (status, profile["state_hash"], profile["picture"]) == (0, run["state_hash"], None)
    counts = profile["counts"]
    assert (counts["bodies"]["last"], counts["awake"]["last"]) == (run["actors"], run["awake"])
    total = profile["step"].pop("total")["mean_ms"]
    assert sum(it["mean_ms"] for it in profile["step"].values()) == pytest.approx(total)
    assert profile["real_time_factor"] == pytest.approx(1000 / 60 / total)


def test_a_bench_prints_tables_with_pictures_too_and_refuses_no_steps(jounce):
    status, out, _ = jounce("bench", SCENE, "--seconds", 0.05, "--size", "640x400")
    assert status == 0
    assert {"solve", "View", "islands"} <= {line.partition(" ")[0] for line in out.splitlines()}
    status, _, err = jounce("bench", SCENE, "--seconds", 0)
    assert (status, "--seconds: 0 is less than a step" in err) == (1, True)
