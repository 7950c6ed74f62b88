"""``jounce import`` and ``jounce export --physx``."""

from pathlib import Path

import pytest

from sandbox import load_vehicle
from sandbox.cli.prepare import prepare_scene
from sandbox.timeline.run import Run
from tests.physx_rules import check_folder, loaded
from tests.places import HATCHBACK, SAMPLES

TOPICS = "step", "substeps", "solver", "road query", "friction", "sticky damping", "chassis"


def test_assumptions_are_printed_and_stored_and_the_files_come_back(jounce, tmp_path):
    status, out, _ = jounce("import", *reversed(HATCHBACK), "-o", "car.toml")
    assert status == 0 and all(it in out for it in TOPICS)
    assert all(it in out for it in load_vehicle("car.toml").assumptions)
    assert "the file exists" in jounce("import", *HATCHBACK, "-o", "car.toml")[2]
    status, out, _ = jounce("export", "car.toml", "--physx", "game/cars")
    assert status == 0 and "Changed since import:\n  - nothing" in out
    written = sorted((tmp_path / "game" / "cars").iterdir())
    assert [*map(loaded, written)] == [*map(loaded, HATCHBACK)]
    assert "--force" in jounce("export", "car.toml", "--physx", "game/cars")[2]
    assert jounce("export", "car.toml", "--physx", "game/cars", "--force")[0] == 0


def test_what_is_set_holds_when_the_car_is_driven(jounce):
    sets = "rate=120", "solver.type=pgs", "friction=0.4", "substeps=5"
    options = [word for it in sets for word in ("--set", it)]
    _, out, _ = jounce("import", *HATCHBACK, "-o", "car.toml", "--differential", "tank", *options)
    assert out.count("(as set)") == 4 and "differential.type: tank" in out
    scene = prepare_scene("skid_pad", ["car.toml"], None, None)
    assert (scene.rate, scene.settings.solver.type) == (120, "pgs")
    run = Run(scene)
    run.advance(10)
    assert run.frame().wheels["road_friction"][:4] == pytest.approx([0.4] * 4)
    assert prepare_scene("skid_pad", ["car.toml"], None, ["rate=30"]).rate == 30


def test_an_edit_of_the_stored_json_is_pointed_out(jounce):
    jounce("import", *HATCHBACK, "-o", "car.toml")
    text, run = Path("car.toml").read_text(), ("run", "--vehicle", "car.toml", "--seconds", 0)
    assert "[physx]" not in jounce(*run)[2]
    Path("car.toml").write_text(text.replace('"PeakTorque":170.0', '"PeakTorque":300.0'))
    assert "[physx] has been edited" in jounce(*run)[2]
    assert "[physx] has been edited" in jounce("export", "car.toml", "--physx", ".")[1]


@pytest.mark.parametrize("block", ["multi_wheel", "tank"])
def test_thrusts_are_questioned_unless_it_is_a_tank(jounce, block):
    jounce("import", *HATCHBACK, "-o", "car.toml", "--differential", block)
    Path("in.csv").write_text("time,throttle,thrust_0\n0,1,-1\n")
    rows = "".join(f"{i / 60},0,0.6,0,0,0,0,1,-1\n" for i in range(1, 9))
    Path("log.csv").write_text(f"time,px,py,pz,qx,qy,qz,qw,thrust_0\n{rows}")
    for command in ("run", "--inputs=in.csv", "--seconds=0"), ("import", "log.csv", "-oa.mcap"):
        status, out, err = jounce(*command, "--vehicle", "car.toml")
        assert (status, "--differential tank" in out + err) == (0, block != "tank")


@pytest.mark.parametrize("name", [SAMPLES / "physx_vehicle_v1.toml", "coupe", HATCHBACK[0]])
def test_a_vehicle_in_place_of_a_scene_gets_the_option_that_it_needs(jounce, name):
    assert "not a scene; give it as --vehicle" in jounce("run", name, "--seconds", 1)[2]


def test_the_sample_of_an_imported_car_still_exports(jounce, tmp_path):
    _, out, _ = jounce("export", SAMPLES / "physx_vehicle_v1.toml", "--physx", ".")
    check_folder(tmp_path)
    assert "engine.peak_torque: 170 to 190" in out and "a step of 1/120 s" in out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("import", HATCHBACK[0], "-o", "a.toml"), "1 base and 0 drivetrain"),
        (("import", *HATCHBACK, "-o", "a.toml", "--set", "substep=4"), "did you mean 'substeps'"),
        (("import", *HATCHBACK, "-o", "a.toml", "--set", "rate=0"), "is outside 1 to 10000 Hz"),
        (("import", *HATCHBACK, "-o", "a.toml", "--scale", "100"), "--scale does not apply"),
        (("export", "coupe"), "--physx DIR"),
        (("export", "coupe", "--physx", "out", "--fps", "3"), "--fps does not apply"),
        (("export", "coupe", "--physx", "out", "--scale", "nan"), "scale: nan is outside"),
        (("export", "a.mcap", "--scale", "100"), "--scale does not apply"),
    ],
)
def test_a_mistake_is_explained_and_writes_nothing(jounce, tmp_path, arguments, message):
    status, _, err = jounce(*arguments)
    assert status == 1 and message in err and not list(tmp_path.iterdir())
