"""The rules for the chassis, and for what all the wheels share."""

import math

from sandbox.documents.axes import direction_of
from sandbox.documents.migration.ledger import Ledger

STICKY_DAMPING = 200.0  # 1/s; from 100 to 1,000 holds about as the old tires did.
_EARTH = 9.81


def migrate_chassis(ledger: Ledger) -> None:
    """Fill in the rigid body, the axles and the bars."""
    old = ledger.old
    ledger.put("behaviour", "physx", "so that the tune holds in PhysX 5")
    ledger.carry("", "game", {"scale": "scale", "gravity": "gravity"})
    ledger.carry("chassis", "chassis", {"mMass": "mass", "mMOI": "inertia"})
    for name in "forward", "up":
        ledger.put(f"chassis.{name}", direction_of(getattr(old, name)).tolist(), "the same", name)
    mode = "acceleration" if old.update_mode == "eACCELERATION" else "velocity"
    ledger.put("chassis.update_mode", mode, "the same", "update_mode")
    ledger.drop("chassis.mCMOffset", "it stays on the actor; places are from the centre of mass")

    enabled = [i for i, it in enumerate(old.wheels) if not it.disabled]
    pairs = [[i for i in enabled if i // 2 == axle] for axle in range(len(old.wheels))]
    sources = (f"wheels.{i}.disableWheel" for i in range(len(old.wheels)))
    rule = "in pairs; a disabled wheel is on none"
    ledger.put("axles", [it for it in pairs if it], rule, *sources)
    bars = [
        {"wheels": (it.wheel0, it.wheel1), "stiffness": it.stiffness} for it in old.anti_roll_bars
    ]
    ledger.put("anti_roll_bars", bars, "the same", "anti_roll_bars")
    if not math.isclose(old.gravity, _EARTH, rel_tol=5e-3):
        ledger.warn(
            f"Gravity: the tires are converted for {old.gravity:g} m/s². A scene that the car "
            "is opened in takes that on, and so does an export"
        )


def migrate_models(ledger: Ledger) -> None:
    """Fill in the substeps, and the models of the suspension and of the tires."""
    ledger.carry(
        "wheels_sim",
        "",
        {
            "mHighForwardSpeedSubStepCount": "substeps",
            "mLowForwardSpeedSubStepCount": "slow_substeps",
            "mThresholdLongitudinalSpeed": "slow_speed",
        },
    )
    ledger.warn("Substeps: gravity now acts in each. Your game must set their number by the speed")
    _suspension_model(ledger)
    _tire_model(ledger)
    ledger.warn(
        "Sleep: turning wheels or a pending shift now keep it awake, and it keeps its steer"
    )


def _suspension_model(ledger: Ledger) -> None:
    model, flags, source = "suspension_model", ledger.old.wheels_sim.flags, "wheels_sim.mFlags"
    ledger.carry("", model, {"query": "query"})
    jounce = "ray"
    if ledger.old.query == "sweep":
        unrefined = "eDISABLE_INTERNAL_CYLINDER_PLANE_INTERSECTION_TEST" in flags
        jounce = "query" if unrefined else "cylinder"
    rule = "a ray for rays; for sweeps a cylinder, unless its test is disabled"
    ledger.put(f"{model}.jounce", jounce, rule, "query", source)
    limited = "eLIMIT_SUSPENSION_EXPANSION_VELOCITY" in flags
    ledger.put(f"{model}.limit_expansion", limited, "if its flag is set", source)
    projected = "eDISABLE_SUSPENSION_FORCE_PROJECTION" not in flags
    ledger.put(f"{model}.project_force", projected, "unless its flag is set", source)
    ledger.put(f"{model}.force", "legacy", "the old spring, which keeps the ride height")
    ledger.put(f"{model}.limit", "suspension", "the old bump stop pushed along the strut")
    ledger.warn("Bump stop: it acts at the tire's force point, no longer at the wheel's centre")
    ledger.warn("Jounce: it is now 0 at full droop, and so is the old jounce + mMaxDroop")
    if limited:
        ledger.warn("Expansion limit: PhysX 5 works it out otherwise, and includes the damper")
    if jounce == "query" or not projected:
        ledger.warn("Flags: Jounce follows the two eDISABLE flags, but PhysX 5 has neither")


def _tire_model(ledger: Ledger) -> None:
    if ledger.old.drive == "Tank":
        rule = "old tanks had today's slip under power or braking"
        ledger.put("tire_model.slip", "standard", rule, "drive")
        ledger.warn("Slip: that of a freely rolling wheel is a little smaller than before")
    else:
        rule = "the old slip, which divides by the faster of road and rim"
        ledger.put("tire_model.slip", "legacy", rule, "drive")
    ledger.carry("wheels_sim", "tire_model", {"mMinLongSlipDenominator": "passive_offset"})
    for name, value in ("active_offset", 0.1), ("lateral_offset", 1.0):
        ledger.put(f"tire_model.{name}", value, "fixed in the old SDK")
    for way in "longitudinal", "lateral":
        ledger.put(
            f"tire_model.{way}_sticking",
            {"speed": 0.2, "time": 1.0, "damping": STICKY_DAMPING},
            "the old thresholds, and a damping that holds about as firmly",
        )
    ledger.warn("Sticking: a damper holds a stopped tire, so it no longer depends on the step")
    ledger.warn(
        "Legacy models: PhysX 5 deprecates them, and NVIDIA's sample wires none. "
        "jounce export --physx DIR converts them at the same ride height"
    )
