import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

from tests.parity.check import exceeded
from tests.parity.runner import run_case
from tests.places import OWN_CASES, ROOT, SHARED_CASES, needs_shared

STOCK_CASES = (
    "direct_drive_nonlinear",
    "drop_settle_sleep",
    "launch_autobox",
    "legacy_models",
    "reverse",
    "slope_park_default_damping",
    "split_friction_limited_slip",
    "split_friction_open",
    "step_steer",
)


@pytest.mark.parametrize("name", sorted(it.parent.name for it in OWN_CASES.glob("*/case.json")))
def test_follows_physx(name):
    assert not exceeded(OWN_CASES / name, run_case(OWN_CASES / name))


@needs_shared
@pytest.mark.parametrize("name", STOCK_CASES)
def test_follows_physx_with_its_sample_car(name):
    assert not exceeded(SHARED_CASES / name, run_case(SHARED_CASES / name))


def copy_of(name, folder):
    shutil.copytree(OWN_CASES / "vehicles", folder / "vehicles")
    return shutil.copytree(OWN_CASES / name, folder / name)


def rewrite(path, change):
    data = json.loads(path.read_text())
    change(data)
    path.write_text(json.dumps(data))


def test_the_check_fails_a_car_with_stiffer_springs(tmp_path):
    def stiffen(base):
        for spring in base["SuspensionForceParams"]:
            spring["Stiffness"] *= 1.1

    case = copy_of("slalom", tmp_path)
    rewrite(tmp_path / "vehicles/hatchback_Base.json", stiffen)
    assert "jounce_rms_m" in exceeded(case, run_case(case))


def test_the_command_needs_no_reference_trace(tmp_path):
    case, out = copy_of("slalom", tmp_path), tmp_path / "out.csv"
    (case / "trace.csv").unlink()
    subprocess.run([sys.executable, "-m", "tests.parity", case, out], cwd=ROOT, check=True)
    assert not exceeded(OWN_CASES / "slalom", np.genfromtxt(out, delimiter=",", names=True))


def turned(vector, scale=1):
    """From forward +z, left +x, up +y to forward +x, left +y, up +z."""
    return [vector[2] * scale, vector[0] * scale, vector[1] * scale]


def scale_keys(table, scale, *keys):
    table.update({key: table[key] * scale for key in keys})


def base_in_centimetres_with_z_up(base):
    base["Frame"], base["Scale"] = {"LngAxis": 0, "LatAxis": 2, "VrtAxis": 4}, {"Scale": 100.0}
    base["RigidBodyParams"]["MOI"] = turned(base["RigidBodyParams"]["MOI"], 1e4)
    for block in ("Brake", "Handbrake"):
        scale_keys(base[f"{block}CommandResponseParams"], 1e4, "MaxResponse")
    scale_keys(base["AckermannParams"], 100, "WheelBase", "TrackWidth")
    for strut in base["SuspensionParams"]:
        strut["SuspensionAttachment"]["Pos"] = turned(strut["SuspensionAttachment"]["Pos"], 100)
        strut["SuspensionTravelDir"] = turned(strut["SuspensionTravelDir"])
        scale_keys(strut, 100, "SuspensionTravelDist")
    for graphs in base["SuspensionComplianceParams"]:
        for key in ("SuspForceAppPoint", "TireForceAppPoint"):
            graphs[key] = [[at, *turned(point, 100)] for at, *point in graphs[key]]
    for tire in base["TireForceParams"]:
        scale_keys(
            tire, 100, "LongitudinalStiffness", "LateralStiffnessY", "CamberStiffness", "RestLoad"
        )
    for wheel in base["WheelParams"]:
        scale_keys(wheel, 100, "HalfWidth", "Radius")
        scale_keys(wheel, 1e4, "MOI", "DampingRate")


def engine_in_centimetres(drive):
    engine = drive["EngineParams"]
    scale_keys(engine, 1e4, "MOI", "PeakTorque", *(key for key in engine if "Damping" in key))
    scale_keys(drive["ClutchCommandResponseParams"], 1e4, "MaxResponse")


def case_in_centimetres_with_z_up(case):
    case["length_scale"], case["gravity"] = 100.0, turned(case["gravity"], 100)
    case["ground"][0]["normal"] = turned(case["ground"][0]["normal"])
    scale_keys(case["tire_slip"], 100, *case["tire_slip"])
    for key in ("com_position", "linear_velocity"):
        case["initial"][key] = turned(case["initial"][key], 100)


def test_other_axes_and_units_give_the_same_drive(tmp_path):
    case = copy_of("compliance_toe_camber", tmp_path)
    expected = run_case(case)[-1]
    rewrite(tmp_path / "vehicles/hatchback_compliance_Base.json", base_in_centimetres_with_z_up)
    rewrite(tmp_path / "vehicles/hatchback_EngineDrive.json", engine_in_centimetres)
    rewrite(case / "case.json", case_in_centimetres_with_z_up)
    found = run_case(case)[-1]
    position = turned([expected["p" + axis] for axis in "xyz"], 100)
    assert [found["p" + axis] for axis in "xyz"] == pytest.approx(position, abs=0.1)
    assert found["load0"] == pytest.approx(100 * expected["load0"], rel=1e-3)
