"""The rules for the engine, the gears, the clutch and each kind of drive."""

from sandbox.documents.migration.controls import put_response
from sandbox.documents.migration.ledger import Ledger
from sandbox.documents.migration.schema import DOWN_RATIO, UP_RATIO

_FIRST = 2  # The place of first gear in an old list.
_ENGINE = {
    "mMOI": "inertia",
    "mPeakTorque": "peak_torque",
    "mMaxOmega": "max_speed",
    "mTorqueCurve": "torque_curve",
    "mDampingRateFullThrottle": "damping_full_throttle",
    "mDampingRateZeroThrottleClutchEngaged": "damping_engaged",
    "mDampingRateZeroThrottleClutchDisengaged": "damping_disengaged",
}


def migrate_drivetrain(ledger: Ledger) -> None:
    """Fill in all that drives the wheels."""
    old = ledger.old
    if old.drive == "NoDrive":
        ledger.put("drive", "direct", "no engine", "drive")
        torques = [it.drive_torque for it in old.wheels]
        put_response(ledger, "direct_drive.torque", torques, "driveTorque")
        ledger.warn(
            "Direct drive: torques and angles are now commands times these responses, and the "
            "transmission must be put in forward or reverse"
        )
        return
    ledger.put("drive", "engine", "through a clutch and gears", "drive")
    ledger.carry("engine", "engine", _ENGINE)
    ledger.put("engine.idle_speed", 0.0, "the old engine had none")
    ledger.carry("clutch", "clutch", {"mStrength": "strength", "mEstimateIterations": "iterations"})
    accuracy = "estimate" if old.clutch.accuracy_mode == "eESTIMATE" else "exact"
    ledger.put("clutch.accuracy", accuracy, "the same", "clutch.mAccuracyMode")
    _gears(ledger)
    _autobox(ledger)
    {"4W": _four_wheel, "NW": _any_wheels, "Tank": _tracks}[old.drive](ledger)


def _gears(ledger: Ledger) -> None:
    gears = ledger.old.gears
    forward, sources = gears.ratios[_FIRST : gears.nb_ratios], ("gears.mRatios", "gears.mNbRatios")
    ledger.put("gearbox.forward", forward, "those after neutral, which is number 1", *sources)
    ledger.put("gearbox.reverse", [-gears.ratios[0]], "the first, without its sign", sources[0])
    ledger.carry("gears", "gearbox", {"mFinalRatio": "final_ratio", "mSwitchTime": "shift_time"})


def _autobox(ledger: Ledger) -> None:
    autobox, count = ledger.old.autobox, ledger.old.gears.nb_ratios
    for name, ratios, usual in (
        ("up", autobox.up_ratios, UP_RATIO),
        ("down", autobox.down_ratios, DOWN_RATIO),
    ):
        values = [ratios[i] if i < len(ratios) else usual for i in range(_FIRST, count)]
        rule = f"from first gear on; {usual} beyond the list"
        ledger.put(f"autobox.{name}", values, rule, f"autobox.m{name.title()}Ratios")
    if autobox.latency is None:
        rule = "it was kept as the first down ratio"
        ledger.put("autobox.latency", autobox.down_ratios[0], rule, "autobox.mDownRatios")
    else:
        ledger.carry("autobox", "autobox", {"latency": "latency"})
    ledger.put("autobox.pull_away", "at_once", "as PhysX 5 does")
    ledger.drop("autobox.mUseAutoGears", "it is a command now: targetGear = eAUTOMATIC_GEAR")
    ledger.warn(
        "Autobox: it leaves neutral and reverse at once, and its first shift has no latency. The "
        "old one left neutral above mUpRatios[1], and never left reverse"
    )


def _put_shares(ledger: Ledger, shares: list[float], rule: str, *sources: str) -> None:
    ledger.put("differential.torque_ratios", shares, rule, *sources)
    ledger.put("differential.speed_ratios", shares, "the same as torque_ratios")


def _four_wheel(ledger: Ledger) -> None:
    old, kind = ledger.old.differential, "differential.mType"
    coupling, axles = old.type.split("_")[-2:]
    front = {"4WD": old.front_rear_split, "FRONTWD": 1.0, "REARWD": 0.0}[axles]
    first, third = old.front_left_right_split, old.rear_left_right_split
    shares = [front * first, front * (1 - first), (1 - front) * third, (1 - front) * (1 - third)]
    splits = [f"differential.m{it}Split" for it in ("FrontRear", "FrontLeftRight", "RearLeftRight")]
    shares += [0.0] * (len(ledger.old.wheels) - 4)
    _put_shares(ledger, shares, "the axle's share x the side's", kind, *splits)
    if coupling == "OPEN":
        ledger.put("differential.type", "multi_wheel", "an open differential", kind)
    else:
        rule = "the new limited slip means something else by a bias"
        ledger.put("differential.type", "legacy_four_wheel", rule, kind)
        rule = "1 for front drive, 0 for rear drive, and else the same"
        ledger.put("differential.centre.split", front, rule, kind, splits[0])
        names = {"mFrontLeftRightSplit": "front.split", "mRearLeftRightSplit": "rear.split"}
        names |= {f"m{it.title()}Bias": f"{it}.bias" for it in ("centre", "front", "rear")}
        ledger.carry("differential", "differential", names)
    if axles == "4WD":
        ledger.warn("Handbrake: it no longer sends all the drive to the front wheels")


def _any_wheels(ledger: Ledger) -> None:
    driven = [it.driven for it in ledger.old.wheels]
    ledger.put("differential.type", "multi_wheel", "an open differential", "drive")
    sources = (f"wheels.{i}.drivenWheel" for i in range(len(driven)))
    _put_shares(ledger, [it / max(sum(driven), 1) for it in driven], "equal shares", *sources)
    if not any(driven):
        ledger.warn("No wheel is driven, as none has drivenWheel = true")


def _tracks(ledger: Ledger) -> None:
    count = len(ledger.old.wheels)
    ledger.put("differential.type", "tank", "two tracks", "drive")
    tracks = [list(range(side, count, 2)) for side in (0, 1)]
    ledger.put("differential.tracks", tracks, "even wheels, the old left, take thrust_0", "drive")
    _put_shares(ledger, [1.0 / count] * count, "equal shares", "drive")
