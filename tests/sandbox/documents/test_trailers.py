"""Trailers in vehicle files, and joints that name vehicles."""

import re

import msgspec
import numpy as np
import pytest

from sandbox import InputError, load_vehicle
from sandbox.cli.prepare import prepare_scene
from sandbox.documents.cast import cast_of
from sandbox.documents.files import ASSETS
from sandbox.documents.scene_file import SceneDocument, load_scene
from sandbox.timeline.live import Live
from sandbox.timeline.recorder import Recorder
from sandbox.timeline.recording import Recording
from sandbox.timeline.run import Run
from sandbox.timeline.verify import first_difference
from sim import ParameterError
from tests.garage import Drives, G, heading

TRUCK, TRAILER = ((ASSETS / "vehicles" / f"{it}.toml").read_text() for it in ("truck", "trailer"))
TOWS = '\n[trailer]\nvehicle = "{}"\nhitch = [0, -0.45, -3]\neye = [0, -0.45, 4.4]\n'


def rig(*overrides, vehicle="truck"):
    moved = ["vehicles.0.position=[300, 0, 0]", "vehicles.0.script=[]"]
    return prepare_scene("playground", [str(vehicle)], None, [*moved, *overrides])


def road_train(folder, trailers, last=""):
    """Write a truck and the files of its trailers, the last of which tows ``last``."""
    for i in range(trailers):
        towed = f"{i + 1}.toml" if i + 1 < trailers else last
        (folder / f"{i}.toml").write_text(TRAILER + (TOWS.format(towed) if towed else ""))
    (folder / "rig.toml").write_text(TRUCK.replace('vehicle = "trailer"', 'vehicle = "0.toml"'))
    return folder / "rig.toml"


@pytest.mark.parametrize(("trailers", "load"), [(1, 6000), (1, 8000), (4, 6000)])
def test_a_train_starts_in_line_and_at_rest_with_its_weight_on_its_wheels(tmp_path, trailers, load):
    changes = "vehicles.0.heading=90", f"trailer.vehicle.chassis.mass={load}"
    run = Run(rig(*changes, vehicle=road_train(tmp_path, trailers)))
    start = run.frame().vehicles["position"]
    behind = np.cumsum([0, 4.2 + 4.4, *[3 + 4.4] * (trailers - 1)])
    assert start[:, [0, 2]] == pytest.approx(np.c_[300 - behind, 0 * behind], abs=0.05)
    run.advance(15)
    mass = 13000 + load + 6000 * (trailers - 1)
    assert run.frame().wheels["load"].sum() == pytest.approx(mass * G, rel=0.005)
    run.advance(60)
    assert run.frame().vehicles["position"] == pytest.approx(start, abs=2e-3)


def test_every_trailer_brakes_with_the_truck_and_takes_no_other_command(tmp_path):
    script = "vehicles.0.script=[{time=0, brake=0.5, steer=1}]"
    run = Run(rig(script, vehicle=road_train(tmp_path, 2)))
    run.advance(5)
    assert run.frame().wheels["brake_torque"][6:] == pytest.approx([0.5 * 5500] * 8)
    assert run.frame().vehicles["steer"].tolist() == [1, 0, 0]


def test_a_jack_knife_in_reverse_ends_at_the_couplings_limit():
    folds = np.ptp(heading(Drives("truck").hold("backward left", 12)), axis=1)
    assert folds.max() == pytest.approx(np.degrees(1.4), abs=2)


def test_a_trailer_can_be_left_out_or_given_as_a_table(tmp_path):
    assert len(cast_of(rig("trailer.enabled=false")).vehicles) == 1
    table = re.sub(r"(?m)^(\[+)", r"\1trailer.vehicle.", TRAILER.split("version = 1")[1])
    text = TRUCK.replace('vehicle = "trailer"', "") + "\n[trailer.vehicle]" + table
    (tmp_path / "rig.toml").write_text(text)
    assert load_vehicle(tmp_path / "rig.toml") == load_vehicle("truck")


@pytest.mark.parametrize("everything", [True, False])
def test_a_rig_is_reset_whole_and_its_recording_needs_no_other_file(tmp_path, everything):
    run = Run(rig(vehicle=road_train(tmp_path, 2)))
    live = Live(run, Recorder(tmp_path / "drive.mcap", run))
    for file in tmp_path.glob("*.toml"):
        file.unlink()
    live.hold({"forward", "left"})
    for step in range(240):
        if step == 180:
            live.hold(set())
            live.reset(everything)
        live.tick()
    live.close()
    recording = Recording(tmp_path / "drive.mcap")
    start, away, back = (recording.frame(it).vehicles["position"] for it in (0, 180, 240))
    assert (np.linalg.norm(away - start, axis=1) > 2).all()
    assert back == pytest.approx(start, abs=5e-3)
    assert first_difference(recording) is None


def test_a_scene_whose_trailer_is_still_a_name_cannot_be_cast():
    data = msgspec.json.decode(msgspec.json.encode(rig()))
    data["vehicles"][0]["vehicle"]["trailer"]["vehicle"] = "elsewhere.toml"
    with pytest.raises(ParameterError, match="refers to another file"):
        cast_of(msgspec.json.decode(msgspec.json.encode(data), type=SceneDocument))


@pytest.mark.parametrize(
    ("trailers", "last", "message"),
    [
        (1, "0.toml", r"rig.toml: trailer.vehicle: .*0.toml would tow itself"),
        (2, "rig.toml", r"1.toml: trailer.vehicle: .*rig.toml would tow itself"),
        (5, "", "3.toml: trailer: a vehicle can have at most 4 trailers"),
        (1, "gone.toml", "0.toml: trailer.vehicle: .*gone.toml: No such file"),
        (1, "traler", "did you mean 'trailer'"),
    ],
)
def test_a_train_that_cannot_be_is_explained(tmp_path, trailers, last, message):
    with pytest.raises(InputError, match=message):
        load_vehicle(road_train(tmp_path, trailers, last))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("trailer.eye=[0, 1]", "trailer.eye: expected a list of length 3"),
        ("trailer.vehicle.chassis.mass=-1", "trailer.vehicle.chassis.mass: -1 is outside"),
        ("trailer.joint.kind.cone.high=80", "trailer.joint: .* angles are in radians"),
        ("trailer.vehicle.components={asb={}}", "trailer.vehicle.components: .*'abs'"),
    ],
)
def test_a_mistake_in_a_trailer_names_its_field(change, message):
    with pytest.raises(InputError, match=message):
        rig(change)


TETHERED = """
format = "jounce-scene"
version = 1
actors = [{ motion = "static", shapes = [{ geometry = { type = "plane" } }] }]
vehicles = [{ name = "rig", vehicle = "truck", script = [{ time = 0, throttle = 0.3 }] }]

[[joints]]
kind = { type = "distance", limit = { low = 0, high = 5 } }
second = "%s"
anchor = [0, 1, -15]
second_anchor = [0, 1, -12]
"""


@pytest.mark.parametrize(("name", "place"), [("rig", 0), ("rig.trailer", 1), ("rig.0.trailer", 1)])
def test_a_joint_can_tether_a_vehicle_or_its_trailer(tmp_path, name, place):
    (tmp_path / "tether.toml").write_text(TETHERED % name)
    run = Run(prepare_scene(str(tmp_path / "tether.toml"), None, None, None))
    assert run.cast.joints[-1].second == run.cast.vehicles[place].id
    run.advance(360)
    assert run.frame().vehicles["position"][0, 2] == pytest.approx(2, abs=0.1)


def test_a_joint_to_a_trailer_that_is_not_there_is_explained(tmp_path):
    (tmp_path / "tether.toml").write_text(TETHERED % "rig.trailer.trailer")
    with pytest.raises(InputError, match=r"joints\.0\.second: unknown actor or vehicle"):
        Run(load_scene(tmp_path / "tether.toml"))
