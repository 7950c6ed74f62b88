"""What the sample loader and PhysX 5 ask of the JSON, written apart from the exporter."""

import json
import math
from itertools import pairwise

import numpy as np

DIFFERENTIALS = [f"{it}DifferentialParams" for it in ("MultiWheel", "FourWheel", "Tank")]


def loaded(path):
    def refuse(word):
        raise AssertionError(word)

    return json.loads(path.read_bytes().decode("ascii"), parse_constant=refuse)


def check_folder(folder):
    base, (other,) = loaded(folder / "Base.json"), folder.glob("*Drive.json")
    wheels = check_base(base)
    if other.name == "DirectDrive.json":
        check_response(loaded(other)["ThrottleCommandResponseParams"], wheels)
    else:
        check_engine_drive(loaded(other), wheels)


def whole(*numbers):
    return all(type(it) is int and it >= 0 for it in numbers)


def rising(points):
    return all(np.float32(a[0]) < np.float32(b[0]) for a, b in pairwise(points))


def least(block, *keys):
    return min(block[key] for key in keys)


def check_response(block, wheels):
    assert isinstance(block["MaxResponse"], int | float)
    assert max(wheels) < len(block["WheelResponseMultipliers"]) <= 20
    rows = block.get("NonLinearResponse", [])
    assert len(rows) <= 8 and sum(len(it["ResponseCurve"]) for it in rows) <= 64
    assert rising([[it["Throttle"]] for it in rows])


def check_base(base):
    wheels = [wheel for axle in base["AxleDescription"] for wheel in axle["WheelIds"]]
    assert whole(*wheels) and len({*wheels}) == len(wheels) and max(wheels) < 20
    codes = [base["Frame"][it] for it in ("LngAxis", "LatAxis", "VrtAxis")]
    forward, side, up = (np.eye(3)[it // 2] * (-1) ** it for it in codes)
    assert whole(*codes) and np.array_equal(np.cross(forward, side), up)
    body = base["RigidBodyParams"]
    assert min(base["Scale"]["Scale"], body["Mass"], *body["MOI"]) > 0 and len(body["MOI"]) == 3
    for name in "Brake", "Handbrake", "Steer":
        check_response(block := base[f"{name}CommandResponseParams"], wheels)
        assert name == "Steer" or min(block["MaxResponse"], *block["WheelResponseMultipliers"]) >= 0
    pair = base["AckermannParams"]
    (first, second), lengths = pair["WheelIds"], least(pair, "WheelBase", "TrackWidth")
    assert whole(first, second) and 0 <= pair["Strength"] <= 1
    assert not pair["Strength"] or (first != second and lengths > 0)
    state = base["SuspensionStateCalculationParams"]
    assert whole(state["JounceCalculationType"]) and state["JounceCalculationType"] <= 1
    assert type(state["LimitSuspensionExpansionVelocity"]) is bool
    for key, check in PER_WHEEL.items():
        ids = [it["WheelId"] for it in base[key]]
        assert whole(*ids) and sorted(ids) == sorted(wheels)
        for entry in base[key]:
            check(entry)
    return wheels


def check_strut(strut):
    for pose in strut["SuspensionAttachment"], strut["WheelAttachment"]:
        assert (len(pose["Pos"]), len(pose["Quat"])) == (3, 4)
        assert abs(math.hypot(*pose["Quat"]) - 1) < 1e-3
    assert abs(math.hypot(*strut["SuspensionTravelDir"]) - 1) < 1e-4
    assert strut["SuspensionTravelDist"] > 0


def check_compliance(graphs):
    for key in "WheelToeAngle", "WheelCamberAngle", "SuspForceAppPoint", "TireForceAppPoint":
        assert len(graphs[key]) <= 3 and rising(graphs[key])
        for x, *values in graphs[key]:
            assert 0 <= x <= 1 and len(values) == (1 if "Angle" in key else 3)
            assert "Point" in key or abs(values[0]) <= math.pi


def check_spring(spring):
    assert least(spring, "Stiffness", "SprungMass") > 0 and spring["Damping"] >= 0


def check_tire(tire):
    assert least(tire, "RestLoad", "LongitudinalStiffness", "LateralStiffnessY") > 0
    assert least(tire, "LateralStiffnessX", "CamberStiffness") >= 0
    friction, load = np.array(tire["FrictionVsSlip"]), np.array(tire["TireLoadFilter"])
    assert (friction.shape, load.shape) == ((3, 2), (2, 2))
    assert min(friction.min(), load.min()) >= 0 and rising(friction) and rising(load)
    assert load[0, 0] == 0 and load[1, 1] > 0


def check_wheel(wheel):
    assert least(wheel, "HalfWidth", "Radius", "Mass", "MOI") > 0 and wheel["DampingRate"] >= 0


PER_WHEEL = {
    "SuspensionParams": check_strut,
    "SuspensionComplianceParams": check_compliance,
    "SuspensionForceParams": check_spring,
    "TireForceParams": check_tire,
    "WheelParams": check_wheel,
}


def check_engine_drive(drive, wheels):
    autobox, engine, gearbox, clutch = (
        drive[f"{it}Params"] for it in ("Autobox", "Engine", "Gearbox", "Clutch")
    )
    ratios, neutral = gearbox["Ratios"], gearbox["NeutralGear"]
    assert whole(neutral) and len(ratios) <= 32 and ratios[neutral] == 0
    assert all(it < 0 for it in ratios[:neutral])
    assert all(a > b for a, b in pairwise([*ratios[neutral + 1 :], 0]))
    assert gearbox["FinalRatio"] > 0 and gearbox["SwitchTime"] >= 0
    for shifts in autobox["UpRatios"], autobox["DownRatios"]:
        assert len(ratios) <= len(shifts) <= 32 and min(*shifts, autobox["Latency"]) >= 0
    assert drive["ClutchCommandResponseParams"]["MaxResponse"] >= 0
    assert whole(clutch["AccuracyMode"], clutch["EstimateIterations"])
    assert clutch["AccuracyMode"] == 1 or clutch["EstimateIterations"] > 0
    assert len(engine["TorqueCurve"]) <= 8 and rising(engine["TorqueCurve"]) and engine["MOI"] > 0
    rates = "FullThrottle", "ZeroThrottleClutchEngaged", "ZeroThrottleClutchDisengaged"
    assert (
        least(engine, "PeakTorque", "IdleOmega", "MaxOmega", *(f"DampingRate{it}" for it in rates))
        >= 0
    )
    for key in DIFFERENTIALS:
        torques, speeds = drive[key]["TorqueRatios"], drive[key]["AveWheelSpeedRatios"]
        assert len(torques) == len(speeds) <= 20 and min(speeds) >= 0
        for shares in torques, speeds:
            assert (
                abs(sum(abs(shares[i]) for i in wheels) - 1) <= 0.01 and max(map(abs, shares)) <= 1
            )
    four = drive["FourWheelDifferentialParams"]
    ids = four["FrontWheelIds"] + four["RearWheelIds"]
    assert whole(*ids) and len(ids) == 4 and four["Rate"] >= 0
    for name in "Front", "Rear", "Center":
        bias, target = np.float32([four[f"{name}Bias"], four[f"{name}Target"]])
        assert bias == 0 or 1 < target < bias
    if four["CenterBias"]:
        assert four["RearBias"] and len({*ids}) == 4 and all(four["TorqueRatios"][i] for i in ids)
    tracks = drive["TankDifferentialParams"]["TankTracks"]
    tracked = [wheel for track in tracks for wheel in track]
    assert len(tracks) <= 2 and whole(*tracked) and len({*tracked} & {*wheels}) == len(tracked)
