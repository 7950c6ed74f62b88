import csv
import json
import sys

import av
import numpy as np
import pytest
from PIL import Image

from sandbox.timeline import recording_format
from tests.helpers import python
from tests.places import SAMPLES

SCENE, RECORDING = SAMPLES / "scene_v1.toml", SAMPLES / "recording_v1.mcap"
SMALL = "--size", "320x180"


def record(jounce, name, *arguments, seconds=2):
    assert jounce("run", SCENE, "--seconds", seconds, "--record", name, *arguments)[0] == 0


def cut(path):
    """Keep the first half of the frames, give or take a chunk."""
    contents = path.read_bytes()
    summary_start = int.from_bytes(contents[-28:-20], "little")
    path.write_bytes(contents[: summary_start * 2 // 3])


def test_info_tells_the_length_and_whether_it_is_complete(jounce, tmp_path):
    record(jounce, "a.mcap", seconds=4)
    facts = json.loads(jounce("info", "a.mcap", "--json")[1])
    assert (facts["steps"], facts["seconds"], facts["complete"]) == (240, 4, True)
    assert (facts["vehicles"], facts["bytes"]) == (
        ["Sample car"],
        (tmp_path / "a.mcap").stat().st_size,
    )
    cut(tmp_path / "a.mcap")
    facts = json.loads(jounce("info", "a.mcap", "--json")[1])
    assert (0 < facts["steps"] < 240, facts["complete"]) == (True, False)
    for command in ["info"], ["verify"], ["export"], ["shot", *SMALL, "-o", "a.png"]:
        status, out, err = jounce(*command, "a.mcap")
        assert (status, "incomplete" in out + err) == (0, True)


def test_diff_exits_as_diff_does(jounce):
    record(jounce, "a.mcap")
    record(jounce, "b.mcap", "--set", "engine.peak_torque=100")
    assert jounce("diff", "a.mcap", "a.mcap")[:2] == (
        0,
        "No difference in the 121 frames that both have\n",
    )
    status, out, _ = jounce("diff", "a.mcap", "b.mcap")
    assert (status, "at step 12 " in out, "vehicle 'Sample car'" in out) == (1, True, True)
    assert "engine.peak_torque: " in out and "100 in B" in out
    assert jounce("diff", "a.mcap", "b.mcap", "--tolerance", 1e9)[0] == 0
    for trouble in ["gone.mcap"], ["b.mcap", "--tolerance", -1], ["b.mcap", "--only", "sped"]:
        assert jounce("diff", "a.mcap", *trouble)[:2] == (2, "")


def test_verify_names_another_engine_as_the_likely_cause(jounce, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(recording_format, "engine_version", lambda: "0.0.1")
        patch.setattr("sim.Scene.state_hash", lambda _: "0123")
        record(jounce, "old.mcap")
    status, out, _ = jounce("verify", "old.mcap")
    assert (status, "step 0" in out, "engine 0.0.1" in out, "likely cause" in out) == (1, 1, 1, 1)


def test_an_exported_csv_is_the_run_s_own_in_single_precision(jounce, tmp_path):
    def table(name):
        headings, *rows = csv.reader((tmp_path / name).read_text("utf-8").splitlines())
        return headings, np.array(rows, float)

    record(jounce, "a.mcap", "--csv", "run.csv")
    status, _, err = jounce("export", "a.mcap")
    assert (status, "100%" in err, table("a.csv")[0]) == (0, True, table("run.csv")[0])
    assert table("a.csv")[1] == pytest.approx(table("run.csv")[1], rel=2e-7, abs=1e-30)
    jounce("export", "a.mcap", "-o", "part.CSV", "--from", 0.5, "--to", 99)
    assert np.array_equal(table("part.CSV")[1], table("a.csv")[1][29:])


def test_a_video_shows_the_same_pictures_as_the_frames(jounce, tmp_path):
    options = RECORDING, *SMALL, "--fps", 8, "--from", 0.25
    for out in "frames", "a.mp4":
        assert jounce("export", *options, "-o", out)[0] == 0
    assert jounce("export", *options, "--to", 0.25, "--camera", "Top", "-o", "top/a.png")[0] == 0
    frames = [np.array(Image.open(it), float) for it in sorted((tmp_path / "frames").iterdir())]
    with av.open(str(tmp_path / "a.mp4")) as video:
        shown = [(it.time, it.to_ndarray(format="rgb24")) for it in video.decode(video=0)]
    assert [time for time, _ in shown] == [number / 8 for number in range(7)]
    assert frames[0].shape == (180, 320, 3)
    for number in (0, 6):
        errors = [abs(shown[number][1] - it).mean() for it in frames]
        assert (np.argmin(errors), min(errors) < 4) == (number, True)
    assert abs(np.array(Image.open(tmp_path / "top" / "a-00000.png")) - frames[0]).mean() > 5


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "a.gif"], "must end in .csv, .png or .mp4"),
        (["-o", "a.csv", "--fps", 5], "are for pictures"),
        (["-o", "a.csv", "--from", 5], "ends at 1.00 s"),
        (["-o", "a.csv", "--from", 0.5, "--to", 0.2], "is before --from"),
        (["-o", "a.csv", "--to", "nan"], "--to: nan"),
        (["-o", "a.mp4", "--fps", 0], "--fps: 0 is outside"),
        (["-o", "a.mp4", "--size", "321x200"], "even width"),
        (["-o", "no/a.mp4"], "No such file"),
        (["-o", "frames", "--camera", "chace"], "did you mean 'chase'"),
    ],
)
def test_a_mistaken_export_leaves_no_file(jounce, tmp_path, arguments, message):
    status, _, err = jounce("export", RECORDING, *arguments)
    assert (status, message in err, list(tmp_path.iterdir())) == (1, True, []), err


def test_a_video_without_its_library_names_the_extra(jounce, monkeypatch):
    monkeypatch.setitem(sys.modules, "av", None)
    assert "jounce[video]" in jounce("export", RECORDING, "-o", "a.mp4")[2]


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("a.mcap", ["run", SCENE, "--seconds", 0.1, "--record", "a.mcap"]),
        ("a.csv", ["run", SCENE, "--seconds", 0.1, "--csv", "a.csv"]),
        ("a.png", ["shot", RECORDING, *SMALL, "-o", "a.png"]),
        ("a.csv", ["export", RECORDING, "-o", "a.csv"]),
        ("a.mp4", ["export", RECORDING, *SMALL, "--fps", 1, "-o", "a.mp4"]),
        ("a-00001.png", ["export", RECORDING, *SMALL, "--fps", 1, "-o", "a.png"]),
    ],
)
def test_no_output_replaces_a_file_unasked(jounce, tmp_path, name, command):
    (mine := tmp_path / name).write_bytes(b"mine")
    status, _, err = jounce(*command)
    assert (status, "--force" in err, mine.read_bytes()) == (1, True, b"mine")
    assert list(tmp_path.iterdir()) == [mine]
    assert (jounce(*command, "--force")[0], mine.read_bytes() != b"mine") == (0, True)


def test_nor_does_the_sandbox(jounce, tmp_path, monkeypatch):
    monkeypatch.setattr("sandbox.cli.screens.open_window", lambda *_: False)
    for name in "a.mcap", "jounce-scene_v1.png":
        (tmp_path / name).write_bytes(b"mine")
    assert "--force" in jounce(SCENE, "--record", "a.mcap")[2]
    assert "jounce-scene_v1-2.png" in jounce(SCENE, *SMALL)[2]
    assert sum(it.read_bytes() == b"mine" for it in tmp_path.iterdir()) == 2


PLUGIN = """
import sim
from sim.geometry.custom import cone
from sim.vehicle.parameters.sequence import REGISTERED

sim.register("spike", cone)
REGISTERED["my_wheels"] = REGISTERED["roll_wheels"]._replace(place=("after", "roll_wheels"))
"""
SPIKY = """
format = "jounce-scene"
version = 1
vehicles = [{ vehicle = "coupe", position = [0, 0, -4] }]
[[actors]]
position = [0, 2, 0]
shapes = [{ geometry = { type = "custom", name = "spike", parameters = [1, 2] } }]
"""


def test_without_its_kernels_a_recording_plays_but_is_not_simulated_again(jounce, tmp_path):
    (tmp_path / "mine.py").write_text(PLUGIN)
    (tmp_path / "spiky.toml").write_text(SPIKY)
    options = (
        "--plugin",
        tmp_path / "mine.py",
        "--set",
        "components.my_wheels={}",
        "--record",
        tmp_path / "a.mcap",
    )
    done = python("-m", "sandbox", "run", tmp_path / "spiky.toml", "--seconds", 0.2, *options)
    assert done.returncode == 0, done.stderr
    assert json.loads(jounce("info", "a.mcap", "--json")[1])["missing_kernels"] == [
        "my_wheels",
        "spike",
    ]
    for command in ["shot", "-o", "a.png"], ["verify"]:
        status, _, err = jounce(*command, "a.mcap")
        assert status == (command == ["verify"])
        assert "cannot be simulated again" in err and "'spike'" in err
    done = python("-m", "sandbox", "verify", tmp_path / "a.mcap", "--plugin", tmp_path / "mine.py")
    assert done.returncode == 0, done.stderr
