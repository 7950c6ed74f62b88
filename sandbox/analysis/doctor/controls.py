"""Controls that will do nothing, and an autobox that cannot make up its mind."""

from collections.abc import Iterator, Sequence
from typing import Any

from sandbox.analysis.doctor.finding import Evidence, Finding
from sandbox.analysis.doctor.patient import Patient
from sandbox.analysis.figures.cornering import friction_of
from sandbox.analysis.figures.gearing import by_gear, drive_shares
from sandbox.analysis.figures.ride import tidy

_HYSTERESIS = 0.8  # A fix shifts down at this share of where a shift up lands.


def on_brakes(patient: Patient) -> Iterator[Finding]:
    """Offer a missing brake that can lock its wheels."""
    corners, count = patient.unit.corners, len(patient.params.wheels)
    for name in () if patient.is_trailer else ("brake", "handbrake"):
        brake = getattr(patient.params, name)
        if brake.torque and any(brake.wheels):
            continue
        chosen = [it for it in corners if name == "brake" or it.foot.z < 0.0] or corners
        numbers = {it.number for it in chosen}
        shares = brake.wheels if any(brake.wheels) else [float(i in numbers) for i in range(count)]
        locking = max(
            friction_of(it, patient.roads) * it.load * it.wheel.radius / shares[it.number]
            for it in corners
            if shares[it.number]
        )
        values: dict[str, object] = (
            {} if brake.torque else {f"{name}.torque": tidy(2.0 * locking, 2)}
        )
        values |= {} if any(brake.wheels) else {f"{name}.wheels": shares}
        path = f"{name}.{'wheels' if brake.torque else 'torque'}"
        yield patient.finding(
            "no_brake" if name == "brake" else "no_handbrake",
            path,
            f"it has no {name}: {path} is 0",
            Evidence("torque that locks a wheel", locking, "N m"),
            fix=patient.fix(f"Fit a {name}", values),
        )


def on_autobox(patient: Patient) -> Iterator[Finding]:
    """Find the shifts up that land below the next gear's shift down."""
    params, ratios = patient.params, patient.params.gearbox.forward
    if params.drive != "engine":
        return
    ups, downs = (by_gear(it, len(ratios)) for it in (params.autobox.up, params.autobox.down))
    lands = {i: ups[i - 1] * ratios[i] / ratios[i - 1] for i in range(1, len(ratios))}
    if not (hunting := [i for i, it in lands.items() if it < downs[i] and ups[i - 1] < 1.0]):
        return
    gear, cured = hunting[0], [*downs]
    for i in hunting:
        cured[i] = tidy(_HYSTERESIS * lands[i], 2)
    yield patient.finding(
        "autobox_hunts",
        "autobox.down",
        f"its autobox will hunt between gears {gear} and {gear + 1} whenever it gains speed "
        f"slowly: the shift up lands at {lands[gear]:.0%} of the rev limit, and it shifts down "
        f"below {downs[gear]:.0%}",
        Evidence("lands at", lands[gear]),
        Evidence("shifts down below", downs[gear]),
        Evidence("pairs of gears", len(hunting)),
        fix=patient.fix("Shift down later", {"autobox.down": cured}),
    )


def on_driving(patient: Patient) -> Iterator[Finding]:
    """Find why it will stand still, or ignore its script."""
    params = patient.params
    script: Sequence[Any] = patient.placed.entrant.script
    direct = params.direct_drive
    if params.drive == "direct":
        if not (direct.torque and any(direct.wheels)) and (script or not patient.is_trailer):
            message = "no wheel is driven: set direct_drive.torque and direct_drive.wheels"
            yield patient.finding("not_driven", "direct_drive", message)
        return
    if not any(drive_shares(params)):
        path, numbers = "differential.torque_ratios", {it.number for it in patient.unit.corners}
        shares = [(i in numbers) / max(len(numbers), 1) for i in range(len(params.wheels))]
        fix = patient.fix("Drive them all", {path: shares, "differential.speed_ratios": shares})
        yield patient.finding("not_driven", path, f"no wheel is driven: set {path}", fix=fix)
    if not params.engine.peak_torque:
        path = "engine.peak_torque"
        yield patient.finding("not_driven", path, f"its engine gives nothing: set {path}")
    gears = {cue.gear for cue in script if isinstance(cue.gear, int)}
    if script and params.autobox.pull_away == "never" and not gears:
        yield patient.finding(
            "stays_in_neutral",
            "autobox.pull_away",
            "it will stay in neutral: give the script a gear, or set autobox.pull_away",
            fix=patient.fix("Pull away on throttle", {"autobox.pull_away": "on_throttle"}),
        )
    by_tracks = any(cue.thrust_0 is not None or cue.thrust_1 is not None for cue in script)
    if not (any(params.steer.wheels) or by_tracks) and any(cue.steer for cue in script):
        message = "no wheel steers; a tank's script turns it by thrust_0 and thrust_1"
        yield patient.finding("not_steered", "steer.wheels", message)
    for gear in sorted(gears):
        if not -len(params.gearbox.reverse) <= gear <= len(params.gearbox.forward):
            message = f"it has no gear {gear}, and will ignore the request"
            yield patient.finding("missing_gear", "gearbox", message, Evidence("gear", gear))
