"""``jounce doctor``, on each kind of file."""

import json
import shlex

import pytest

from sandbox import import_physx, load_vehicle, write_document
from sandbox.documents.files import VEHICLES, bundled_names
from sandbox.documents.physx.exportable import is_exportable
from tests.places import HATCHBACK, SAMPLES, SHARED_CASES, needs_shared
from tests.sandbox.analysis import mishaps as m


@pytest.fixture
def doctor(jounce):
    def findings(*arguments):
        status, out, err = jounce("doctor", *arguments, "--json")
        assert status == 0, err
        return {it["kind"]: it for it in reversed(json.loads(out)["findings"])}

    return findings


def test_bundled_vehicles_have_their_figures_and_no_finding(jounce):
    status, out, _ = jounce("doctor", *bundled_names(VEHICLES), "--json", "--strict")
    report = json.loads(out)
    assert (status, report["version"], report["findings"]) == (0, 1, [])
    (coupe,) = (it["figures"] for it in report["vehicles"] if it["file"] == "coupe")
    weight = 9.81 * load_vehicle("coupe").chassis.mass
    assert sum(coupe["axle_load"]) == pytest.approx(weight, rel=1e-3)


def test_a_car_from_a_spec_sheet_has_nothing_amiss(jounce):
    assert jounce("new", "--power", "300", "--drive", "rear", "-o", "car.toml")[0] == 0
    status, out, _ = jounce("doctor", "car.toml", "--strict")
    assert status == 0 and "Ride frequency, Hz" in out and out.endswith("Nothing is amiss.\n")


@needs_shared
@pytest.mark.parametrize("drive", ["EngineDrive", "DirectDrive"])
def test_the_sample_car_gets_its_four_findings(doctor, drive):
    found = doctor(*(SHARED_CASES / "vehicles" / f"stock_{it}.json" for it in (drive, "Base")))
    expected = {
        "no_handbrake": "no handbrake",
        "wheel_chatter": "at 3 substeps",
        "slope_creep": "will creep",
        "force_points": "above the road",
    }
    for kind, words in expected.items():
        assert words in found[kind]["message"] and found[kind]["severity"] == "warning"
        assert found[kind]["evidence"] and found[kind]["parameter"] and found[kind]["fix"]


def test_the_printed_options_mend_a_trailer_a_second_vehicle_and_an_actor(jounce, tmp_path):
    (tmp_path / "yard.toml").write_text(
        """
        format = "jounce-scene"
        version = 1
        vehicles = [{vehicle = "truck"}, {vehicle = "kart", position = [9, 0, 0]}]
        [[actors]]
        velocity = [200, 0, 0]
        shapes = [{geometry = {type = "sphere", radius = 0.02}}]
        """
    )
    faults = (
        "trailer.vehicle.wheels.*.suspension.sprung_mass=200",
        "vehicles.1.vehicle.brake.torque=0",
    )
    command = "doctor", "yard.toml", "--seconds", 0, "--strict", *(f"--set={it}" for it in faults)
    status, out, err = jounce(*command)
    fixes = [it[it.index("--set") :] for it in out.splitlines() if it.startswith("  Fix: ")]
    assert (status, len(fixes)) == (1, 3), err
    assert jounce(*command, *shlex.split(" ".join(fixes)))[0] == 0


def test_it_writes_the_mended_vehicle_and_keeps_its_behaviour(jounce, doctor, tmp_path):
    assert {"wheel_chatter", "slope_creep"} <= {*doctor(*HATCHBACK)}
    assert not doctor(*HATCHBACK, "-o", "well.toml")
    assert not doctor("well.toml") and load_vehicle("well.toml").behaviour == "physx"
    before = (tmp_path / "well.toml").read_bytes()
    assert "the file exists" in jounce("doctor", "coupe", "-o", "well.toml")[2]
    assert (tmp_path / "well.toml").read_bytes() == before


def test_with_exportable_no_fix_of_a_drive_or_a_parameter_is_lost_by_an_export(doctor):
    car = import_physx(*HATCHBACK)
    write_document("scene.toml", m.scene(car, [{"time": 0, "throttle": 0.2}]))
    for options, are_held in ((), False), (("--exportable",), True):
        found = doctor("scene.toml", "--seconds", 1.5, *options)
        paths = [path for it in found.values() if it["fix"] for path in it["fix"]["values"]]
        assert "chatter" in found and paths
        assert all(is_exportable(car, it) for it in paths) == are_held


def test_a_scene_and_its_recording_get_the_same_events(jounce, doctor):
    write_document("scene.toml", m.shot().document)
    assert jounce("run", "scene.toml", "--seconds", 0.5, "--record", "shot.mcap")[0] == 0
    ran, played = doctor("scene.toml", "--seconds", 0.5), doctor("shot.mcap")
    assert {*ran} == {"no_ccd", "tunnelling"} and "so it is numerical" in ran["tunnelling"][
        "message"
    ]
    assert ran["tunnelling"]["seconds"] == ran["tunnelling"]["step"] / 60
    for key in "message", "step", "fix":
        assert [it[key] for it in played.values()] == [it[key] for it in ran.values()]
    assert not doctor("scene.toml", "--seconds", 0.5, "--set", *ran["tunnelling"]["set"])


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("*.mcap")), ids=lambda it: it.name)
def test_the_sample_recordings_are_examined(jounce, path):
    status, out, _ = jounce("doctor", path)
    assert status == 0 and ("Axle load, N" in out) == (path.stem == "recording_v1")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["cupe"], "coupe"),
        (["gone.toml"], "gone.toml"),
        (["gone.mcap"], "gone.mcap"),
        ([HATCHBACK[0]], "EngineDrive"),
        (["coupe", "kart", "-o", "out.toml"], "give one vehicle"),
        (["playground", "-o", "out.toml"], "give one vehicle"),
        (["playground", "--seconds", "nan"], "--seconds"),
        (["coupe", "--set", "chassis.mass=-1"], "chassis.mass"),
    ],
)
def test_a_mistake_is_named(jounce, arguments, words):
    status, out, err = jounce("doctor", *arguments)
    assert status and not out and words in err


def test_what_the_figures_leave_out_is_said_beside_them(jounce):
    caveat = "Only the understeer gradient allows for its downforce."
    assert caveat in jounce("doctor", "coupe")[1]
    vehicles = json.loads(jounce("doctor", "coupe", "hatchback", "--json")[1])["vehicles"]
    assert [it["caveats"] for it in vehicles] == [[caveat], []]
