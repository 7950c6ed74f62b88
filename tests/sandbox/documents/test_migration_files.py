"""Reading old parameters, the template and the report."""

import json
import re
import tomllib

import msgspec
import pytest

from sandbox import InputError, migrate
from sandbox.documents.migration import schema
from sandbox.documents.migration.reading import is_old_vehicle
from sandbox.documents.migration.template import template_text
from sim.parameters.validation import plain
from tests.places import HATCHBACK
from tests.sandbox.documents.old_cars import SAMPLE, migrated, old_car

DATA = tomllib.loads(SAMPLE.read_text(encoding="utf-8"))


def respelt(data, spell):
    if isinstance(data, dict):
        return {spell(key): respelt(it, spell) for key, it in data.items()}
    return [respelt(it, spell) for it in data] if isinstance(data, list) else data


def snake(key):
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", re.sub(r"^m(?=[A-Z])", "", key)).lower()


@pytest.mark.parametrize("spell", [str, str.upper, str.lower, snake])
def test_json_reads_like_toml_however_it_is_spelt_and_saved(tmp_path, spell):
    path = tmp_path / "dump.JSON"
    path.write_bytes(
        json.dumps(respelt(DATA, spell), indent=1).replace("\n", "\r\n").encode("utf-8-sig")
    )
    assert is_old_vehicle(path) and migrate(path).vehicle == migrate(SAMPLE).vehicle


def test_a_dump_of_the_classes_reads_like_the_flat_file():
    dump = old_car(
        drive="PxVehicleDrive4W",
        PxVehicleDifferential4WData={
            "mType": "PxVehicleDifferential4WData::eDIFF_TYPE_OPEN_REARWD"
        },
    )
    dump["mAckermannGeometry"] = dump.pop("ackermann")
    dump["every_wheel"] |= {
        "PxVehicleTireData": {"mLatStiffY": 12},
        "suspension": {"mMaxDroop": 0.2},
    }
    for wheel in dump["wheels"]:
        wheel["setWheelCentreOffset"] = dict(
            zip("xyz", wheel.pop("wheelCentreOffset"), strict=True)
        )
    flat = migrated({"mLatStiffY": 12, "mMaxDroop": 0.2}, differential={"mType": 5})
    assert migrate(dump).vehicle == flat and not is_old_vehicle(HATCHBACK[0])


@pytest.mark.parametrize(
    ("old", "message"),
    [
        (
            old_car({"mLatStifY": 1}),
            "every_wheel: unknown key 'mLatStifY'; did you mean 'mLatStiffY'",
        ),
        (old_car({"mMaxDrop": 1}), "did you mean 'mMaxDroop'"),
        (old_car(engine={"mMIO": 1}), "did you mean 'mMOI'"),
        (old_car({"mMaxSteer": 35}), "wheels.0.mMaxSteer: 35 is outside -1.5708 to 1.5708 rad"),
        (old_car({"mRadius": float("nan")}), "wheels.0.mRadius: nan is outside"),
        (
            old_car({"mRadius": 1e6}, scale=1),
            r"wheels.0.mRadius: once migrated, wheels.0.radius: .* outside",
        ),
        (old_car({"radius": 1}), "every_wheel.mRadius: is given twice"),
        (old_car({"mMaxDroop": 0, "mMaxCompression": 0}), "cannot both be 0"),
        (old_car({"disableWheel": True}), "every wheel is disabled"),
        (old_car(chassis={}), "chassis.mMOI: is missing"),
        (old_car(ackermann=None), "a 4W drive needs ackermann"),
        (old_car(count=2), "needs at least 4 wheels"),
        (old_car(count=22), "wheels: .* 20"),
        (old_car(version=2), "version: 2 is newer than 1"),
        (old_car(format="jounce-vehicle"), "format: is 'jounce-vehicle'"),
        (old_car(gravity=[0, 0, -9.81]), "does not point down, as up is [+]y"),
        (old_car(up="z", forward="+x"), "wheels.0.suspTravelDirection: .* does not point down"),
        (old_car(up=[0, 0.7, 0.7]), "not a unit vector along"),
        (old_car({"mRadius": 14}), "scale: is missing, and so wheels.0.mRadius is 14 m"),
        (old_car(each={"wheelCentreOffset": [[80, -20, 140]] * 4}), "scale: is missing"),
        ({key: it for key, it in DATA.items() if key != "scale"}, "100 for centimetres"),
        (old_car(scale=0), "scale: 0 is outside"),
        (old_car(drive="4WD"), "did you mean '4W'"),
        (old_car(differential={"mType": 6}), "differential.mType: 6 is outside 0 to 5"),
        (old_car(gears={"mRatios": [4, 2, 1]}), "a negative reverse, 0 for neutral"),
        (old_car(gears={"mNbRatios": 9}), "mRatios has 7 numbers, and needs 9"),
        (old_car(anti_roll_bars=[{"mWheel0": 0, "mWheel1": 7, "mStiffness": 1}]), "anti-roll bar"),
    ],
)
def test_a_mistake_is_named(old, message):
    with pytest.raises(InputError, match=message):
        migrate(old)


@pytest.mark.parametrize(
    ("old", "doubt"),
    [
        (DATA | {"scale": 1}, "mRadius is 35 m"),
        (old_car(scale=100), "mRadius is 0.004 m"),
        (old_car(gravity=981), "gravity is 981 m/s²"),
    ],
)
def test_a_scale_that_does_not_suit_the_numbers_is_doubted(old, doubt):
    migration = migrate(old)
    assert doubt in migration.doubts[0] and migration.doubts[0] in migration.vehicle.assumptions
    assert not migrate(old_car()).doubts


def test_any_value_of_the_wrong_kind_is_refused_or_migrates():
    def variants(data):
        for key, value in data.items() if isinstance(data, dict) else list(enumerate(data))[:1]:
            inner = variants(value) if isinstance(value, dict | list) else ()
            for odd in None, "", -1, 0, 1e300, [], {}, [[]], *inner:
                copy = data.copy()
                copy[key] = odd
                yield copy

    refused = 0
    for old in variants(DATA):
        try:
            migrate(old)
        except InputError:
            refused += 1
    assert refused > 500


def test_the_template_is_a_car_and_its_comments_are_the_defaults():
    text = template_text()
    body, keys = re.sub(r"(?s)# \[\[anti_roll.*?(?=\[every_wheel)", "", text), r"(?m)^# (?=\w+ = )"
    filled = tomllib.loads(re.sub(keys, "", body))
    assert filled["every_wheel"]["mMaxDroop"] == 0.1
    assert migrate(filled).vehicle == migrate(tomllib.loads(text)).vehicle
    whole = migrate(tomllib.loads(re.sub(r"(?m)^# (?=\w+ = |\[\[)", "", text))).vehicle
    assert whole.anti_roll_bars and whole.wheels[0].tire.surfaces
    for cls in schema.Old.__subclasses__():
        for field in msgspec.structs.fields(cls):
            assert f"{field.encode_name} = " in text


def test_the_report_accounts_for_every_old_value_and_tells_the_truth_about_the_new():
    migration = migrate(SAMPLE)
    for step in migration.steps:
        found = plain(migration.vehicle)
        for key in step.path.split("."):
            found = found[int(key) if key.isdecimal() else key]
        assert json.loads(json.dumps(found)) == step.value and step.rule
    report = migration.report()
    for cls in schema.Old.__subclasses__():
        for field in msgspec.structs.fields(cls):
            unused = field.name in ("latency", "driven", "drive_torque", "shape")
            assert unused or field.encode_name in report
    assert re.search(r"0-3 +mWidth = 22 +half_width = 0.11 +half the width", report)
    assert re.search(r"mSwitchTime = 0.5\* +gearbox.shift_time = 0.5", report)
    assert "mCMOffset = [10, 0, -30]" in report.partition("No counterpart")[2]
    assert "Old: 0.6000 m" in report and re.search("New: 0.(600|599)", report)
