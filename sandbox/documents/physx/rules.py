"""Makes the blocks fit NVIDIA's loader and pass PhysX's validity checks, changing them in place.

Each function yields a line on what it changed. What has no near, valid value is refused. The rules
that every vehicle here already keeps, such as a positive radius, are not repeated.
"""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise

from sandbox.documents.legacy_models import TIGHTEST_BIAS, target_under
from sandbox.documents.physx import fitting, links
from sandbox.documents.physx.links import DIFFERENTIALS, RESPONSES, Table, at, put
from sandbox.documents.physx.simplifying import NEVER_ACTS
from sim import ParameterError
from sim.vehicle.parameters.drive import MAX_WHEELS

MOST_GEARS, TORQUE_POINTS, COMPLIANCE_POINTS, RESPONSE_ROWS = 32, 8, 3, 8
_LEAST_MASS = 1e-3  # kg
_EXACT = 1e-12  # A fit with no more error is not worth a line.


def mend_base(base: Table, lateral_axis: int) -> Iterator[str]:
    """Mend the base file. A line about one wheel begins with ``wheels.N.``."""
    if base["Frame"]["LatAxis"] != lateral_axis:
        base["Frame"]["LatAxis"] = lateral_axis
        yield f"Frame.LatAxis: {lateral_axis}, as longitudinal cross lateral must be up"
    yield from _mend_responses(base)
    for block, mend in ("SuspensionParams", _mend_strut), ("SuspensionForceParams", _mend_spring):
        for entry in base[block]:
            yield from (f"wheels.{entry['WheelId']}.{it}" for it in mend(entry))
    yield from _mend_compliance(base["SuspensionComplianceParams"], base["Scale"]["Scale"])
    yield from _mend_tires(base["TireForceParams"])


def mend_drivetrain(drive: Table, base: Table, used: str) -> Iterator[str]:
    """Mend the other file. PhysX checks all three differentials, not only the ``used`` key."""
    yield from _mend_responses(drive)
    if not used:
        return
    engine, wheels = drive["EngineParams"], links.wheels_of(base)
    if len(old := engine["TorqueCurve"]) > TORQUE_POINTS:
        idle, peak = engine["IdleOmega"] / engine["MaxOmega"], engine["PeakTorque"]
        new = engine["TorqueCurve"] = fitting.thinned(
            fitting.clipped(old, idle, 1.0), TORQUE_POINTS
        )
        error, scale = fitting.greatest_error(old, new, idle, 1.0), base["Scale"]["Scale"]
        if error > _EXACT:
            torque = f"{error * peak / scale**2:.3g} N m, {error:.2%} of PeakTorque"
            yield f"TorqueCurve: {len(old)} points to {len(new)}, off by at most {torque}"
    yield from _mend_gears(drive)
    for key in sorted(DIFFERENTIALS.values(), key=lambda it: it != used):
        yield from (f"{key}.{it}" for it in _mend_shares(drive[key], drive[used], wheels))
    key = DIFFERENTIALS["four_wheel"]
    yield from (f"{key}.{it}" for it in _mend_slip_limits(drive[key], wheels))
    yield from _mend_tracks(drive[DIFFERENTIALS["tank"]], wheels)


def _refit(
    entries: list[Table],
    key: str,
    fit: Callable[[fitting.Points], fitting.Points],
    unit: str = "",
    factor: float = 1.0,
    end: float = math.inf,
) -> Iterator[str]:
    """Fit one curve of every wheel, and yield one line for all whose shape has changed."""
    errors = {}
    for entry in entries:
        old, entry[key] = entry[key], fit(entry[key])
        if old and (error := fitting.greatest_error(old, entry[key], 0.0, end)) > _EXACT:
            errors[entry["WheelId"]] = error * factor
    worst = f"{max(errors.values(), default=0.0):.3g} {unit}".rstrip()
    yield from (f"wheels.{i}.{key}: refitted, off by at most {worst}" for i in errors)


def _mend_responses(blocks: Table) -> Iterator[str]:
    for key in (it for it in RESPONSES.values() if isinstance(blocks.get(it), dict)):
        del blocks[key].get("WheelResponseMultipliers", [])[MAX_WHEELS:]
        if len(rows := blocks[key].get("NonLinearResponse", ())) <= RESPONSE_ROWS:
            continue
        rows = [it for it in rows if it["ResponseCurve"]]
        speeds = sorted({speed for row in rows for speed, _ in row["ResponseCurve"]})
        old = [
            [row["Throttle"], *(fitting.read_at(row["ResponseCurve"], it)[0] for it in speeds)]
            for row in rows
        ]
        new = fitting.thinned(old, RESPONSE_ROWS)
        kept = {it[0] for it in new}
        blocks[key]["NonLinearResponse"] = [it for it in rows if it["Throttle"] in kept]
        error = max(
            abs(a - b) for x, *it in old for a, b in zip(it, fitting.read_at(new, x), strict=True)
        )
        yield f"{key}.NonLinearResponse: {len(old)} rows to {len(new)}, off by at most {error:.3g}"


def _mend_strut(strut: Table) -> Iterator[str]:
    for key, tolerance in (
        ("SuspensionAttachment.Quat", 1e-3),
        ("WheelAttachment.Quat", 1e-3),
        ("SuspensionTravelDir", 1e-4),
    ):
        length = math.hypot(*at(strut, key))
        if abs(length - 1.0) > 0.99 * tolerance:
            put(strut, key, [it / length for it in at(strut, key)])
            yield f"{key}: its length of {length:.6g} is made 1"


def _mend_spring(spring: Table) -> Iterator[str]:
    if spring["Stiffness"] <= 0.0:
        path = f"wheels.{spring['WheelId']}.suspension.stiffness"
        raise ParameterError(path, "PhysX needs it to be above 0 N/m")
    if spring["SprungMass"] <= 0.0:
        spring["SprungMass"] = _LEAST_MASS
        yield f"SprungMass: {_LEAST_MASS:g} kg, as it must be above 0"


def _mend_compliance(entries: list[Table], scale: float) -> Iterator[str]:
    for key, unit, factor in (
        ("WheelToeAngle", "rad", 1.0),
        ("WheelCamberAngle", "rad", 1.0),
        ("SuspForceAppPoint", "mm", 1e3 / scale),
        ("TireForceAppPoint", "mm", 1e3 / scale),
    ):
        yield from _refit(entries, key, _as_compliance, unit, factor, end=1.0)
        for graphs in entries if unit == "rad" else ():
            if any(abs(angle) > math.pi for _, angle in graphs[key]):
                path = f"{key} of wheel {graphs['WheelId']}"
                raise ParameterError(path, "PhysX needs its angles to be within -pi to pi rad")


def _as_compliance(points: fitting.Points) -> fitting.Points:
    if len(points) <= COMPLIANCE_POINTS and all(0.0 <= it[0] <= 1.0 for it in points):
        return points
    return fitting.thinned(fitting.clipped(points, 0.0, 1.0), COMPLIANCE_POINTS)


def _mend_tires(tires: list[Table]) -> Iterator[str]:
    yield from _refit(tires, "FrictionVsSlip", _as_friction)
    yield from _refit(tires, "TireLoadFilter", _as_load_filter, "rest loads")
    for tire in tires:
        if tire["TireLoadFilter"][1][1] <= 0.0:
            path = f"wheels.{tire['WheelId']}.tire.load_filter"
            raise ParameterError(path, "PhysX needs it to end above 0")


def _as_friction(points: fitting.Points) -> fitting.Points:
    if len(points) == 3 and points[0][0] >= 0.0:
        return points
    return fitting.filled(fitting.thinned(fitting.clipped(points, 0.0, math.inf), 3), 3)


def _as_load_filter(points: fitting.Points) -> fitting.Points:
    return points if len(points) == 2 and points[0][0] == 0.0 else fitting.load_line(points)


def _mend_gears(drive: Table) -> Iterator[str]:
    ratios, neutral = (drive["GearboxParams"][it] for it in ("Ratios", "NeutralGear"))
    if not ratios[-1]:
        yield "GearboxParams.Ratios: the zeros at its end are left out, as they would be gears"
    while not ratios[-1]:
        ratios.pop()
    if len(ratios) > MOST_GEARS:
        raise ParameterError(
            "gearbox", f"has {len(ratios)} gears with neutral, and PhysX takes {MOST_GEARS}"
        )
    if any(low <= high for low, high in pairwise(ratios[neutral + 1 :])):
        reason = f"PhysX needs each ratio to be below the one before, not {ratios[neutral + 1 :]}"
        raise ParameterError("gearbox.forward", reason)
    for key in "UpRatios", "DownRatios":
        shifts = drive["AutoboxParams"][key]
        if min(shifts) < 0.0:
            yield f"AutoboxParams.{key}: what was negative is 0"
        shifts[:] = [max(it, 0.0) for it in shifts[:MOST_GEARS]]
    clutch = drive["ClutchParams"]
    if clutch["EstimateIterations"] < 1 - clutch["AccuracyMode"]:
        clutch["EstimateIterations"] = 1
        yield "ClutchParams.EstimateIterations: 1, which is the least"


def _mend_shares(block: Table, used: Table, wheels: list[int]) -> Iterator[str]:
    length = min(
        max(max(wheels) + 1, *(len(block[it]) for it in links.RATIOS.values())), MAX_WHEELS
    )
    for key in links.RATIOS.values():
        given = [*block[key], *[0.0] * length][:length]
        shares = [it if i in wheels else 0.0 for i, it in enumerate(given)]
        if key == "AveWheelSpeedRatios":
            shares = [max(it, 0.0) for it in shares]
        total = math.fsum(map(abs, shares))
        if not total and block is used:
            raise ParameterError("differential", f"PhysX needs a driven wheel, but {key} are all 0")
        if not total:
            shares = [*used[key], *[0.0] * length][:length]
        elif abs(total - 1.0) > 0.0099 or max(map(abs, shares)) > 1.0:
            shares = [it / total for it in shares]
        block[key] = shares
        if shares != given:
            yield f"{key}: made to add up to 1, over the wheels that there are"


def _mend_slip_limits(block: Table, wheels: list[int]) -> Iterator[str]:
    front, rear = block["FrontWheelIds"], block["RearWheelIds"]
    driven = {it for it in wheels if block["TorqueRatios"][it]}
    for name, tied, among, what in (
        ("Front", front, wheels, "two wheels"),
        ("Rear", rear, wheels, "two wheels"),
        ("Center", front + rear, driven, "four driven wheels"),
    ):
        bias, target = (f"{name}{it}" for it in ("Bias", "Target"))
        if not block[bias]:
            continue
        if block[bias] < 1.0 or len({*tied} & {*among}) < len(tied):
            reason = "below 1 it never acts" if block[bias] < 1.0 else f"it needs {what}"
            block[bias] = block[target] = 0.0
            yield f"{bias}: 0, as {reason}"
        elif not 1.0 + 1e-6 < block[target] < block[bias] * (1.0 - 1e-6):
            block[bias] = max(block[bias], TIGHTEST_BIAS)
            block[target] = target_under(block[bias]) if block[target] > 1.001 else 1.001
            yield f"{bias}: {block[bias]:g} with target {block[target]:g}, as 1 < target < bias"
    if block["CenterBias"] and not block["RearBias"]:
        block["RearBias"], block["RearTarget"] = NEVER_ACTS.bias, NEVER_ACTS.target
        yield f"RearBias: {NEVER_ACTS.bias:g}, as a centre bias needs one"


def _mend_tracks(tank: Table, wheels: list[int]) -> Iterator[str]:
    free, tracks = set(wheels), []
    for track in tank["TankTracks"][:2]:
        tracks.append([it for it in dict.fromkeys(track) if it in free])
        free -= {*track}
    if tracks != tank["TankTracks"]:
        tank["TankTracks"] = tracks
        yield f"TankDifferentialParams.TankTracks: {tracks}, as there can be two, sharing no wheel"
