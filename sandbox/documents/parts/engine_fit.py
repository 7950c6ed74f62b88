"""Turns a measured curve into an engine's parameters."""

import numpy as np

from sandbox.documents.axes import Numbers
from sandbox.documents.file_data import rounded
from sandbox.documents.parts.dyno import Curve
from sandbox.documents.parts.headings import RPM
from sandbox.documents.parts.refit import Refit
from sandbox.errors import InputError
from sim.parameters.declare import declaration_of
from sim.parameters.paths import fields_of
from sim.vehicle import Engine, VehicleParams

MOST_POINTS = declaration_of(fields_of(Engine)["torque_curve"]).most or 0
_IDLE_SHARES = 0.05, 0.2  # Of the top speed. A curve that begins elsewhere does not begin at idle.
_NOISE = 0.002  # Of the peak, from row to row. A long curve with more is smoothed.
_SCATTER = 0.05  # Of the peak. Rows out of order with more are not of one curve.


def engine_refit(curve: Curve, vehicle: VehicleParams, name: str) -> Refit:
    """Return what makes a vehicle's engine give a curve at full throttle."""
    if vehicle.drive != "engine":
        raise InputError(f"{name} drives its wheels directly, and has no engine for {curve.path}")
    speeds, torques, notes = _cleaned(curve)
    kept = _telling_points(speeds, torques)
    top, peak = speeds[-1], torques.max()
    points = {round(speeds[i] / top, 6): round(torques[i] / peak, 6) for i in kept}
    idle, idle_note = _idle_speed(speeds[(speeds > 0) & (torques > 0)], top, vehicle.engine)
    values = {
        "engine.peak_torque": rounded(peak),
        "engine.max_speed": rounded(top),
        "engine.idle_speed": rounded(idle),
        "engine.torque_curve": [(float(at), float(it)) for at, it in points.items()],
        "engine.damping_full_throttle": 0.0,
    }
    powers = speeds * torques
    errors = np.interp(curve.speeds, speeds[kept], torques[kept]) - np.maximum(curve.torques, 0.0)
    report = [
        f"Peak torque {peak:.1f} N m at {speeds[torques.argmax()] / RPM:,.0f} rpm, and "
        f"peak power {powers.max() / 1000:.1f} kW at {speeds[powers.argmax()] / RPM:,.0f} rpm.",
        *curve.notes,
        *notes,
        f"The engine runs from {idle / RPM:,.0f} to {top / RPM:,.0f} rpm.{idle_note}",
        f"{len(points)} points follow its {len(errors):,} rows to within "
        f"{np.abs(errors).max():.2f} N m, or {np.sqrt(np.mean(errors**2)):.2f} N m RMS.",
    ]
    if damping := vehicle.engine.damping_full_throttle:
        report.append(
            f"engine.damping_full_throttle goes from {damping:g} to 0, "
            "as a measured curve already has the engine's losses in it."
        )
    if (braking := vehicle.engine.damping_engaged * top) > peak:
        report.append(
            f"Off the throttle it brakes with up to {braking:.0f} N m, which is more than its "
            "peak; consider lowering engine.damping_engaged."
        )
    return Refit(values, report)


def _cleaned(curve: Curve) -> tuple[Numbers, Numbers, list[str]]:
    """Return one torque for each speed, in rising order, up to where the engine gives out."""
    notes = ["Negative torque counts as 0."] * bool(curve.torques.min() < 0.0)
    speeds, places, counts = np.unique(curve.speeds, return_inverse=True, return_counts=True)
    measured = np.maximum(curve.torques, 0.0)
    torques = np.bincount(places, measured) / counts
    steps, peak = np.diff(curve.speeds), measured.max()
    in_order = measured[np.argsort(curve.speeds, kind="stable")]
    noise = np.median(np.abs(np.diff(in_order, 2))) / peak if len(in_order) > 2 else 0.0
    turns_back = min(steps[steps > 0].sum(), -steps[steps < 0].sum()) > 0.25 * np.ptp(speeds)
    if turns_back and len(in_order) > 8 and noise > 2 * _SCATTER:
        raise InputError(
            f"{curve.path}: its speed goes up and down, with other torques each time, "
            "so it holds more than one run; keep one"
        )
    if len(speeds) < len(measured):
        notes.append("Rows of the same speed are averaged.")
    if len(speeds) > 4 * MOST_POINTS and noise > _NOISE:
        from scipy.signal import savgol_filter

        window = len(speeds) // 24 * 2 + 1
        torques = np.maximum(savgol_filter(torques, window, 2), 0.0)
        notes.append(f"The rows are noisy, so they are smoothed, {window} at a time.")
    end = np.flatnonzero(torques)[-1] + 2
    return speeds[:end], torques[:end], notes


def _telling_points(speeds: Numbers, torques: Numbers) -> list[int]:
    """Keep the ends and the peak, and then whichever point is farthest from the line so far."""
    kept = sorted({0, int(torques.argmax()), len(speeds) - 1})
    while len(kept) < MOST_POINTS:
        errors = np.abs(np.interp(speeds, speeds[kept], torques[kept]) - torques)
        if errors.max() <= 1e-6 * torques.max():
            break
        kept = sorted([*kept, int(errors.argmax())])
    return kept


def _idle_speed(running: Numbers, top: float, engine: Engine) -> tuple[float, str]:
    first = running[0] if len(running) else 0.0
    if _IDLE_SHARES[0] <= first / top <= _IDLE_SHARES[1]:
        return first, ""
    idle = min(engine.idle_speed, _IDLE_SHARES[1] * top)
    note = " The curve does not begin at an idle, so that comes from the vehicle"
    held = f", and its first torque holds below {first / RPM:,.0f} rpm" * bool(first > idle)
    return idle, f"{note}{held}."
