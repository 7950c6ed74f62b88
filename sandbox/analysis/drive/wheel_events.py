"""What real wheels do too: bottom out, lift, lock and spin."""

from collections.abc import Iterator

import numpy as np

from sandbox.analysis.doctor.finding import Evidence, Fix
from sandbox.analysis.drive.clip import CarClip, Sign, peak_of, sentence
from sandbox.analysis.figures.ride import tidy

RESTING = 1.0  # s on a bump stop, after which it is no passing bump.
LIFTED = 0.2  # s
SLIPPING = 0.3  # s for which a wheel must lock or spin.
SLIP_SPEED = 3.0  # m/s of the tread over the road.
_ON_ITS_WHEELS = 0.7  # The cosine of its tilt.


def bottoming_out(it: CarClip) -> Iterator[Sign]:
    """Find a wheel that uses all its travel."""
    on_stop = it.on_stop & (it.upright > _ON_ITS_WHEELS)[:, None]
    for spell in it.clip.spells(on_stop.sum(1) > 0):
        which, seconds = on_stop[spell].sum(0) > 0, (spell.stop - spell.start) / it.clip.rate
        lead = it.wheels[max(spell.start - 1, 0) : spell.stop]
        jumps = np.diff(lead["jounce"], axis=0).max(0, initial=0.0) * it.clip.rate  # As at a kerb.
        approach = np.maximum(lead["jounce_rate"].max(0), jumps * (it.clip.first + spell.start > 1))
        wheel = int(np.where(which, approach, -np.inf).argmax())
        strut, speed = it.params.wheels[wheel].suspension, max(float(approach[wheel]), 0.0)
        # The rate that sags by half the travel, or that also takes up the speed that was left.
        masses, travels = it.each("sprung_mass"), it.each("travel")
        rates = np.maximum(
            2.0 * masses * it.clip.g / travels,
            1.25 * it.each("stiffness") + masses * (speed / travels) ** 2,
        )
        axles = [axle for axle in it.params.axles if which[list(axle)].any()]
        values = {
            f"wheels.{i}.suspension.stiffness": tidy(rates[i], 3) for axle in axles for i in axle
        }
        how = f"bottomed out at {speed:.1f} m/s"
        if rests := seconds >= RESTING:
            how = "rode on the bump stop, with no spring left"
        yield it.clip.sign(
            spell,
            speed + 100.0 * rests,
            kind="bottoming_out",
            severity="warning" if rests else "note",
            message=sentence(
                f"{it.wheels_named(which)} {how}: all {100 * strut.travel:.0f} cm of travel "
                "were used."
            ),
            evidence=(
                Evidence("travel", strut.travel, "m"),
                Evidence("speed of compression", speed, "m/s"),
                Evidence("greatest load", float(it.wheels["load"][spell, wheel].max()), "N"),
            ),
            owner=it.id,
            parameter=f"wheels.{wheel}.suspension.stiffness",
            fix=Fix("Stiffen those springs", it.id, values),
        )


def wheel_lift(it: CarClip) -> Iterator[Sign]:
    """Find wheels that carry nothing, while others carry the vehicle."""
    loads, weight = it.wheels["load"], it.mass * it.clip.g
    carried = (loads.sum(1) > 0.5 * weight) & (it.upright > _ON_ITS_WHEELS) & it.awake
    lifted = it.enabled & (loads <= 0.0) & carried[:, None]
    for wheel in np.flatnonzero(lifted.any(0)).tolist():
        for spell in it.clip.spells(lifted[:, wheel], LIFTED):
            which = lifted[spell].sum(0) >= LIFTED * it.clip.rate
            turn, pull = (
                float(np.abs(it.wheels[name][spell].sum(1)).mean()) / (weight or 1.0)
                for name in ("lateral_force", "longitudinal_force")
            )
            why, parameter, fix = "over uneven ground", f"wheels.{wheel}.suspension.travel", None
            if turn > max(pull, 0.25):
                why = f"as the tires pulled {turn:.2f} g sideways"
                for i, bar in enumerate(it.params.anti_roll_bars):
                    if wheel in bar.wheels and bar.stiffness and which.sum() == 1:
                        parameter = f"anti_roll_bars.{i}.stiffness"
                        softer = {parameter: tidy(bar.stiffness / 3.0, 3)}
                        fix = Fix("Soften that axle's anti-roll bar", it.id, softer)
            elif pull > 0.4:
                why = f"as the tires pulled or braked at {pull:.2f} g"
            yield it.clip.sign(
                spell,
                which.sum() + turn,
                kind="wheel_lift",
                severity="note",
                message=sentence(f"{it.wheels_named(which)} lifted {why}."),
                evidence=(
                    Evidence("side force over weight", turn),
                    Evidence("lengthwise force over weight", pull),
                ),
                owner=it.id,
                parameter=parameter,
                fix=fix,
            )


def lock_up(it: CarClip) -> Iterator[Sign]:
    """Find a braked wheel that all but stops while the road goes by."""
    wheels, speeds = it.wheels, np.abs(it.wheels["longitudinal_speed"])
    locked = (np.abs(wheels["spin"]) * it.radius < 0.2 * speeds) & (speeds > SLIP_SPEED)
    locked &= it.grounded & (wheels["brake_torque"] > 0.0) & (wheels["load"] > 0.0)
    for spell in it.clip.spells(locked.any(1), SLIPPING):
        at, wheel = peak_of((speeds * locked)[spell])
        state, car = wheels[spell][at, wheel], it.car[spell][at]
        torque, most = float(state["brake_torque"]), float(state["grip"] * it.radius[wheel])
        lever = "handbrake" if car["handbrake"] > car["brake"] else "brake"
        wants_abs = lever == "brake" and "abs" not in it.params.components
        yield it.clip.sign(
            spell,
            speed := float(speeds[spell][at, wheel]),
            kind="lock_up",
            severity="note",
            message=sentence(
                f"{it.wheels_named(locked[spell].any(0))} locked at {3.6 * speed:.0f} km/h: the "
                f"{lever} gave {torque:,.0f} N m, and the tire could take {most:,.0f}."
            ),
            evidence=(
                Evidence("speed", speed, "m/s"),
                Evidence("brake torque", torque, "N m"),
                Evidence("torque that the grip allows", most, "N m"),
            ),
            owner=it.id,
            parameter=f"{lever}.torque",
            fix=Fix("Fit ABS", it.id, {"components.abs": {}}) if wants_abs else None,
        )


def wheelspin(it: CarClip) -> Iterator[Sign]:
    """Find a driven wheel that turns far faster than the road goes by."""
    wheels, speeds = it.wheels, np.abs(it.wheels["longitudinal_speed"])
    excess = np.abs(wheels["spin"]) * it.radius - speeds
    spinning = (excess > np.maximum(SLIP_SPEED, 0.4 * speeds)) & (wheels["load"] > 0.0)
    spinning &= it.grounded & (wheels["drive_torque"] * wheels["spin"] > 0.0)
    for spell in it.clip.spells(spinning.any(1), SLIPPING):
        at, wheel = peak_of((excess * spinning)[spell])
        history, fastest = wheels[spell, wheel], float(excess[spell][at, wheel])
        torque = float(np.abs(history["drive_torque"]).max())
        most = float(history["grip"].mean() * it.radius[wheel])
        fix = Fix("Fit traction control", it.id, {"components.traction_control": {}})
        yield it.clip.sign(
            spell,
            fastest,
            kind="wheelspin",
            severity="note",
            message=sentence(
                f"{it.wheels_named(spinning[spell].any(0))} spun {3.6 * fastest:.0f} km/h faster "
                f"than the road: the drive gave up to {torque:,.0f} N m, and the tire could take "
                f"{most:,.0f}."
            ),
            evidence=(
                Evidence("excess speed", fastest, "m/s"),
                Evidence("drive torque", torque, "N m"),
                Evidence("torque that the grip allows", most, "N m"),
                Evidence("road friction", float(history["road_friction"][at])),
            ),
            owner=it.id,
            parameter="direct_drive.torque"
            if it.params.drive == "direct"
            else "engine.peak_torque",
            fix=None if "traction_control" in it.params.components else fix,
        )
