"""``jounce migrate`` and ``jounce new``."""

import re
from pathlib import Path

import pytest
from msgspec.structs import replace

from sandbox import load_vehicle, migrate, new_vehicle
from sandbox.cli.prepare import prepare_scene
from tests.physx_rules import loaded
from tests.sandbox.documents.old_cars import SAMPLE


def test_a_template_is_migrated_and_driven(jounce):
    assert jounce("migrate", "--template", "-o", "old.toml")[0] == 0
    assert jounce("migrate", "--template")[1] == Path("old.toml").read_text(encoding="utf-8")
    status, out, _ = jounce("migrate", "old.toml", "-o", "car.toml")
    assert status == 0 and "Old: 0.5600 m" in out and "New: 0.5600 m" in out
    assert load_vehicle("car.toml") == migrate("old.toml").vehicle
    assert jounce("run", "--vehicle", "car.toml", "--seconds", 1)[0] == 0


def test_a_migrated_car_keeps_its_scale_and_gravity_for_scenes_and_exports(jounce):
    Path("old.toml").write_text(re.sub(r"(?m)^gravity = .*", "gravity = 1500", SAMPLE.read_text()))
    assert jounce("migrate", "old.toml", "-o", "car.toml")[0] == 0
    assert prepare_scene("skid_pad", ["car.toml"], None, None).settings.gravity == (0, -15, 0)
    earthly = "--vehicle", "car.toml", "--set", "gravity=[0,-9.81,0]", "--seconds", 0
    assert "its game has a gravity of 15" in jounce("run", *earthly)[2]
    for options, scale, gravity in ((), 100, 15), (("--scale=1", "--gravity=5"), 1, 5):
        assert jounce("export", "car.toml", "--physx", ".", "--force", *options)[0] == 0
        base = loaded(Path("Base.json"))
        travel = base["SuspensionParams"][0]["SuspensionTravelDist"]
        assert base["Scale"]["Scale"] == scale
        assert travel == pytest.approx(scale * (0.15 + 400 * gravity / 36000))


def test_a_doubt_about_the_scale_is_not_left_inside_the_report(jounce):
    Path("old.toml").write_text(SAMPLE.read_text().replace("scale = 100", "scale = 10"))
    assert "Warning: Check scale" in jounce("migrate", "old.toml")[2]


def test_the_flag_negates_the_camber(jounce):
    Path("old.toml").write_text(SAMPLE.read_text().replace("Gravity = -50", "Gravity = 50"))
    assert jounce("migrate", "old.toml", "-o", "car.toml", "--keep-camber-thrust")[0] == 0
    assert load_vehicle("car.toml").wheels[0].suspension.camber[1] == (0.25, 0.02)


def test_a_new_car_takes_figures_in_a_brochures_units(jounce):
    figures = "--mass=1250kg --front-weight=48% --wheelbase=2450mm --track=1.5 --power=200PS"
    choices = "--tire=225/45R17 --drive=RWD --sport=sport"
    status, out, _ = jounce("new", "-o", "roadster.toml", *figures.split(), *choices.split())
    assert status == 0 and "Body: coupe" in out
    expected = new_vehicle(
        mass=1250, front_weight=48, wheelbase=2.45, track=1.5, power=147.09975,
        tire="225/45R17", drive="rear", sport=1,
    )  # fmt: skip
    assert load_vehicle("roadster.toml") == replace(expected, name="roadster")


@pytest.mark.parametrize("command", [["new"], ["migrate", SAMPLE], ["migrate", "--template"]])
def test_nothing_is_replaced_unasked(jounce, command):
    Path("car.toml").write_text("mine")
    assert "--force" in jounce(*command, "-o", "car.toml")[2]
    assert "end the name with .toml" in jounce(*command, "-o", "car.json")[2]
    assert Path("car.toml").read_text() == "mine"
    assert jounce(*command, "-o", "car.toml", "--force")[0] == 0
    assert "format" in Path("car.toml").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("migrate", "start one with --template"),
        ("migrate gone.json", "gone.json: No such file"),
        ("migrate --template --keep-camber-thrust", "does not apply to --template"),
        ("new --front-weight 0.5", "--front-weight: 0.5 is outside 35 to 68 %"),
        ("new --wheelbase 2,7", "--wheelbase: expected a number"),
        ("new --power 3kg", "in kW or hp"),
        ("new --drive reer", "did you mean 'rear'"),
    ],
)
def test_a_mistake_is_a_message_and_writes_nothing(jounce, arguments, message):
    status, _, err = jounce(*arguments.split(), "-o", "car.toml")
    assert status == 1 and message in err and not Path("car.toml").exists()
