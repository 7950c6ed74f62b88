"""The commands, gears and engine of a logged vehicle, in the step that ends at each frame."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from sandbox.documents import log_csv
from sandbox.documents.axes import Numbers
from sandbox.documents.script import ANALOGUE, Cue
from sandbox.errors import InputError
from sandbox.timeline.logs.report import Report
from sandbox.timeline.logs.sampling import Sampler
from sandbox.timeline.logs.wheels import Channels, curve_along
from sim.vehicle import Commands, VehicleParams
from sim.vehicle.stages.controls import nonlinear_response
from sim.vehicle.stages.gears import overall_ratio

_BACKING = -0.5  # m/s


def logged_commands(
    sampler: Sampler, script: Sequence[Cue], steer_sign: float, report: Report
) -> Channels:
    """Return those that the log has, or a script on the log's clock. Gears are as written."""
    found, columns = {}, {it: it for it in ANALOGUE} | {"gear_request": "gear"}
    starts = np.array([round((cue.time - sampler.start) * sampler.rate) for cue in script])
    for name, key in columns.items():
        usual = log_csv.AUTO if name == "gear_request" else getattr(Commands(), name)
        given = [getattr(cue, key) for cue in script]
        if cues := [i for i, it in enumerate(given) if it is not None]:
            values = np.array([usual, *(usual if given[i] == "auto" else given[i] for i in cues)])
            found[name] = values[np.searchsorted(starts[cues], sampler.steps)]
            report.ignored += [f"{name} (--inputs has it)"] if sampler.has(name) else []
        elif sampler.has(name):
            found[name] = sampler.command(name, usual)
    for name in found.keys() & set(ANALOGUE):
        found[name] = np.clip(found[name], -1.0 if name.startswith(("steer", "thrust")) else 0.0, 1)
    if "steer" in found:
        found["steer"] = found["steer"] * steer_sign + 0.0
    report.used += found
    return found


def fill_steering(
    car: Channels, wheels: list[Channels], params: VehicleParams, report: Report
) -> None:
    """Work the steering out from the wheels' angles, or those from it."""
    response, speed = params.steer, car["speed"]
    locks = [response.angle * it for it in response.wheels] or [0.0] * len(wheels)
    known = [
        it["steer"] / lock for it, lock in zip(wheels, locks, strict=True) if lock and "steer" in it
    ]
    if "steer" not in car and known:
        shares = np.array(known)
        # Ackermann's rule leaves the inner wheel, which turns most, as it was commanded.
        car["steer"] = np.clip(shares[abs(shares).argmax(0), np.arange(len(speed))], -1.0, 1.0)
        report.derived.append("steer, from the wheels' angles")
    steer = car.get("steer", 0.0 * speed)
    turning = steer * np.sign(speed) * car["yaw_rate"] * np.sign(sum(locks))
    if turning.sum() < -0.7 * abs(turning).sum() and abs(turning).mean() > 1e-3:
        report.warnings.append("the car turns against its steering; is --positive-steer right?")
    if response.nonlinear and any("steer" not in it for it in wheels):
        pairs = zip(abs(steer).tolist(), speed.tolist(), strict=True)
        steer = np.sign(steer) * [nonlinear_response(response.nonlinear, *it) for it in pairs]
    for wheel, lock in zip(wheels, locks, strict=True):
        wheel.setdefault("steer", steer * lock)


def fill_drivetrain(
    car: Channels,
    wheels: list[Channels],
    params: VehicleParams,
    sampler: Sampler,
    neutral: int,
    report: Report,
) -> None:
    """Add the gears and the engine, and whichever commands are still lacking."""
    if lacking := [it for it in ("throttle", "brake", "steer") if it not in car]:
        report.warnings.append(
            f"there is no {' or '.join(lacking)} in the log, so simulating on will use none"
        )
    for name in ANALOGUE:
        car.setdefault(name, np.full(len(sampler.steps), getattr(Commands(), name)))
    shares = np.abs(params.differential.torque_ratios or np.ones(len(wheels))) + 1e-12
    axle = np.average([it["spin"] for it in wheels], axis=0, weights=shares)
    if sampler.has("engine_speed") and params.drive == "engine":
        car["engine_speed"] = sampler.linear("engine_speed")[:, 0]
        report.used.append("engine_speed")
    elif sampler.has("engine_speed"):
        report.ignored.append("engine_speed (the car has direct drive)")

    automatic = np.ones(len(axle), bool)
    if "gear_request" in car:
        automatic = car["gear_request"] == log_csv.AUTO
        car["gear_request"] = _gears(car["gear_request"], "gear_request", neutral, params, sampler)
    if sampler.has("gear"):
        gears = _gears(sampler.nearest("gear"), "gear", neutral, params, sampler)
        report.used.append("gear")
    else:
        gears = _likely_gears(car, axle, params)
        gears = np.where(automatic, gears, car.get("gear_request", 0.0))
        report.derived.append("gear, from the speeds")
    car["gear"], car["target_gear"] = gears, _targets(gears, params, sampler)
    if "gear_request" not in car:
        copied = sampler.has("gear") and not _cuts_throttle(car)
        automatic &= (car["target_gear"] > 0) & (not copied)
        car["gear_request"] = np.where(automatic, 0.0, car["target_gear"])
        how = "to shift when the log does" if copied else "automatic in the forward gears"
        report.derived.append(f"gear_request: {how}")
    car["automatic"], car["engine_throttle"] = automatic.astype(float), car["throttle"]
    if params.drive == "engine":
        _fill_engine(car, axle, params, report)


def _cuts_throttle(car: Channels) -> bool:
    """Tell whether an autobox seems to shift: a pressed throttle then does not race the engine."""
    shifting = (car["gear"] != car["target_gear"]) & (car["throttle"] > 0.1)
    shifting = shifting[1:] & shifting[:-1]
    gains = np.diff(car.get("engine_speed", 0.0 * car["gear"]))
    return bool(shifting.any() and gains[shifting].mean() <= 0.0)


def _gears(
    written: Numbers, name: str, neutral: int, params: VehicleParams, sampler: Sampler
) -> Numbers:
    words = log_csv.AUTO, log_csv.NEUTRAL, log_csv.REVERSE, log_csv.FORWARD
    gears = np.select([written == it for it in words], [0.0, 0.0, -1.0, 1.0], written - neutral)
    low, high = -len(params.gearbox.reverse), len(params.gearbox.forward)
    low, high = (-1, 1) if params.drive == "direct" else (low, high)
    if len(wrong := written[(gears < low) | (gears > high)]):
        raise InputError(
            f"{sampler.log.path}: {name}: the car has no gear {wrong[0]:g}. Its gears are "
            f"{low + neutral} to {high + neutral}, if --neutral-gear is {neutral}"
        )
    return gears


def _ratios(params: VehicleParams, gears: Numbers) -> Numbers:
    kinds, places = np.unique(gears, return_inverse=True)
    return np.array([overall_ratio(params.gearbox, int(it)) for it in kinds])[places]


def _likely_gears(car: Channels, axle: Numbers, params: VehicleParams) -> Numbers:
    gears, engine = np.ones(len(axle)), params.engine
    if params.drive == "engine":
        revs = np.outer(abs(axle), params.gearbox.forward) * params.gearbox.final_ratio
        if "engine_speed" in car:
            gears += abs(revs - car["engine_speed"][:, None]).argmin(1)
        else:
            top = min(params.autobox.up[0], 0.95) * engine.max_speed
            gears += (revs[:, :-1] > top).sum(1)
    reverses = params.drive == "direct" or bool(params.gearbox.reverse)
    return np.where((car["speed"] < _BACKING) & reverses, -1.0, gears)


def _targets(gears: Numbers, params: VehicleParams, sampler: Sampler) -> Numbers:
    """Take a short time in neutral for a shift into the gear that follows it."""
    targets, longest = gears.copy(), params.gearbox.shift_time + 2.0 * sampler.interval
    changes = np.flatnonzero(np.diff(gears)) + 1
    for first, end in pairwise([0, *changes] if params.drive == "engine" else ()):
        if gears[first] == 0.0:
            targets[max(first, end - int(longest * sampler.rate) - 1) : end] = gears[end]
    return targets


def _fill_engine(car: Channels, axle: Numbers, params: VehicleParams, report: Report) -> None:
    engine, gearbox_speed = params.engine, axle * _ratios(params, car["gear"])

    def torque(speed: Numbers) -> Numbers:
        curve = curve_along(engine.torque_curve, speed / engine.max_speed)
        return np.asarray(car["engine_throttle"] * engine.peak_torque * curve)

    car["engine_throttle"] = car["throttle"] * (
        (car["gear"] == car["target_gear"]) | (car["automatic"] == 0)
    )
    if "engine_speed" not in car:
        speed = axle * _ratios(params, car["target_gear"])
        damping = np.interp(
            car["throttle"], (0, 1), (engine.damping_engaged, engine.damping_full_throttle)
        )
        slip = (torque(speed) - damping * speed) / max(params.clutch.strength, 1e-9)
        car["engine_speed"] = np.clip(speed + slip, engine.idle_speed, engine.max_speed)
        report.derived.append("engine_speed, from the wheels and the gear")
    car["engine_torque"] = torque(car["engine_speed"])
    car["clutch_slip"] = (car["engine_speed"] - gearbox_speed) * (car["gear"] != 0.0)
