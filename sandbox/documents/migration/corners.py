"""The rules for each wheel, its suspension and its tire."""

import numpy as np

from sandbox.documents.axes import direction_of
from sandbox.documents.migration.ledger import Ledger
from sandbox.documents.migration.schema import OldVehicle, Wheel
from sandbox.documents.physx.fitting import Points, greatest_error, load_line
from sim import ParameterError, Vec3
from sim.maths.rotation import turn_about

_FILTER_KEYS = (
    "mMinNormalisedLoad",
    "mMinFilteredNormalisedLoad",
    "mMaxNormalisedLoad",
    "mMaxFilteredNormalisedLoad",
)
_MOST_SURFACES = 16
_LEAST_UPRIGHT = 0.1  # The cosine of a strut's lean.


def sprung_masses_of(old: OldVehicle) -> list[float]:
    """Return each wheel's sprung mass, as given or as computed from all the wheels' centres."""
    # Of all the shares that balance at the centre of mass, the least squares are nearest to equal.
    arms = np.cross([it.centre for it in old.wheels], direction_of(old.up))
    balance = np.vstack([np.ones(len(arms)), arms.T])
    shares, masses = np.linalg.lstsq(balance, np.eye(4)[0], rcond=None)[0].tolist(), []
    for i, (wheel, share) in enumerate(zip(old.wheels, shares, strict=True)):
        masses.append(
            old.chassis.mass * share if wheel.sprung_mass == "computed" else wheel.sprung_mass
        )
        if masses[-1] <= 0.0:
            reason = "cannot be computed, as the centre of mass is outside the wheels"
            raise ParameterError(f"wheels.{i}.mSprungMass", reason)
    return masses


def migrate_corners(ledger: Ledger, keep_camber_thrust: bool) -> None:
    """Fill in ``wheels``."""
    old = ledger.old
    for i, (wheel, sprung_mass) in enumerate(zip(old.wheels, sprung_masses_of(old), strict=True)):
        at = f"wheels.{i}"
        same = {"mRadius": "radius", "mMass": "mass", "mMOI": "inertia", "mDampingRate": "damping"}
        ledger.carry(at, at, same)
        ledger.put(f"{at}.half_width", wheel.width / 2, "half the width", f"{at}.mWidth")
        _spring(ledger, at, wheel, sprung_mass)
        _geometry(ledger, at, wheel)
        _camber(ledger, at, wheel, keep_camber_thrust)
        _tire(ledger, at, wheel, sprung_mass)
        _load_filter(ledger, at)
        _surfaces(ledger, at, wheel)
        if wheel.shape is not None:
            ledger.drop(
                f"{at}.wheelShapeMapping", "put the shape in PxVehiclePhysXActor::wheelShapes"
            )


def _spring(ledger: Ledger, at: str, wheel: Wheel, sprung_mass: float) -> None:
    strut, compression = f"{at}.suspension", f"{at}.mMaxCompression"
    ledger.carry(at, strut, {"mSpringStrength": "stiffness", "mSpringDamperRate": "damping"})
    rule = "its share at the centre of mass" if wheel.sprung_mass == "computed" else "the same"
    ledger.put(f"{strut}.sprung_mass", sprung_mass, rule, f"{at}.mSprungMass")
    travel = wheel.max_compression + wheel.max_droop
    ledger.put(f"{strut}.travel", travel, "compression + droop", compression, f"{at}.mMaxDroop")
    rule = "the compression, so the legacy spring carries its weight at the old wheel centre"
    ledger.put(f"{strut}.rest_distance", wheel.max_compression, rule, compression)


def _geometry(ledger: Ledger, at: str, wheel: Wheel) -> None:
    strut = f"{at}.suspension"
    down = np.divide(wheel.direction, np.linalg.norm(wheel.direction))
    if down @ direction_of(ledger.old.up) > -_LEAST_UPRIGHT:
        reason = f"{list(wheel.direction)} does not point down, as up is {ledger.old.up}"
        raise ParameterError(f"{at}.suspTravelDirection", reason)
    ledger.put(f"{strut}.direction", down.tolist(), "the same", f"{at}.suspTravelDirection")
    top = wheel.centre - down * wheel.max_compression
    ledger.put(
        f"{strut}.attachment",
        top.tolist(),
        "wheel centre - compression x travel direction",
        f"{at}.wheelCentreOffset",
        f"{at}.mMaxCompression",
    )
    for name, point, source in (
        ("force_point", wheel.spring_point, "suspForceAppPointOffset"),
        ("tire_force_point", wheel.tire_point, "tireForceAppPointOffset"),
    ):
        graph = [[0.0, *(point - top).tolist()]]
        ledger.put(f"{strut}.{name}", graph, "one point: offset - attachment", f"{at}.{source}")
    toe = turn_about(Vec3(*direction_of(ledger.old.up)), wheel.toe_angle)
    rule = "a turn about up, since the legacy tire ignores the toe graph"
    ledger.put(f"{strut}.wheel_rotation", toe, rule, f"{at}.mToeAngle")


def _camber(ledger: Ledger, at: str, wheel: Wheel, keep_thrust: bool) -> None:
    rest, stiffness = wheel.camber_at_rest, wheel.camber_stiffness_per_unit_gravity
    # Without droop or without compression two points fall together, and that at rest stays.
    angles = {0.0: rest + wheel.camber_at_max_droop, 1.0: rest + wheel.camber_at_max_compression}
    angles[wheel.max_droop / (wheel.max_compression + wheel.max_droop)] = rest
    leans, rule = (
        any(angles.values()),
        "rest + droop at 0, rest at its jounce, rest + compression at 1",
    )
    if leans and stiffness > 0.0 and keep_thrust:
        angles, rule = {x: -it for x, it in angles.items()}, f"{rule}; negated"
        ledger.warn(
            "Camber: the angles are negated to keep the thrust, so wheels lean the other way"
        )
    elif leans and stiffness > 0.0:
        ledger.warn(
            "Camber: the wheels lean as before, but their thrust reverses. --keep-camber-thrust "
            "negates the angles instead"
        )
    sources = (f"{at}.mCamberAt{it}" for it in ("MaxDroop", "Rest", "MaxCompression"))
    ledger.put(f"{at}.suspension.camber", sorted(angles.items()) if leans else [], rule, *sources)
    ledger.put(
        f"{at}.tire.camber_stiffness",
        abs(stiffness) * ledger.old.gravity,
        "x gravity; PhysX 5 allows no negative value" if stiffness >= 0.0 else "x -gravity",
        f"{at}.mCamberStiffnessPerUnitGravity",
    )
    if stiffness:
        ledger.warn(
            "Camber: body roll and banking now make thrust too. Only a camber_stiffness of 0 "
            "turns that off"
        )


def _tire(ledger: Ledger, at: str, wheel: Wheel, sprung_mass: float) -> None:
    tire, gravity = f"{at}.tire", ledger.old.gravity
    load = (sprung_mass + wheel.mass) * gravity
    rule = "(sprung mass + wheel mass) x gravity"
    ledger.put(f"{tire}.rest_load", load, rule, f"{at}.mSprungMass", f"{at}.mMass", "gravity")
    lateral = wheel.lat_stiff_y * load
    ledger.put(f"{tire}.lateral_stiffness", lateral, "x rest_load", f"{at}.mLatStiffY")
    ledger.put(
        f"{tire}.longitudinal_stiffness",
        wheel.longitudinal_stiffness_per_unit_gravity * gravity,
        "x gravity",
        f"{at}.mLongitudinalStiffnessPerUnitGravity",
    )
    same = {"mLatStiffX": "lateral_saturation", "mFrictionVsSlipGraph": "friction_vs_slip"}
    ledger.carry(at, tire, same)
    ledger.put(f"{tire}.trail", 1.0 / ledger.scale, "PhysX takes one unit of length", "scale")


def _load_filter(ledger: Ledger, at: str) -> None:
    old, rule = ledger.old.tire_load_filter, "the same, for each tire"
    loads = old.min_normalised_load, old.max_normalised_load
    filtered = old.min_filtered_normalised_load, old.max_filtered_normalised_load
    points: Points = list(zip(loads, filtered, strict=True))
    if loads[0] > 0.0:
        late, points = points, load_line(points)
        rule = "refitted to start at 0, with the same value at the rest load"
        ledger.warn(
            f"Load filter: PhysX 5's must start at 0. The refitted one differs by up to "
            f"{greatest_error(late, points, 0.0):.3g} rest loads"
        )
    sources = (f"tire_load_filter.{it}" for it in _FILTER_KEYS)
    ledger.put(f"{at}.tire.load_filter", points, rule, *sources)


def _surfaces(ledger: Ledger, at: str, wheel: Wheel) -> None:
    pairs = ledger.old.friction_pairs
    frictions = {it.surface.lower(): 1.0 for it in pairs}
    if len(frictions) > _MOST_SURFACES:
        reason = f"names {len(frictions)} surfaces, and the limit is {_MOST_SURFACES}"
        raise ParameterError("friction_pairs", reason)
    frictions |= {it.surface.lower(): it.friction for it in pairs if it.tire_type == wheel.type}
    surfaces = [{"surface": name, "friction": it} for name, it in frictions.items()]
    rule = "the pairs of this tire's type; 1 where it has none"
    ledger.put(f"{at}.tire.surfaces", surfaces, rule, f"{at}.mType", "friction_pairs")
    if pairs:
        ledger.warn(
            "Friction: a pair applies to the materials whose surface has its name, and any other "
            "has its own tire_friction. In PhysX 5 they go in PxVehiclePhysXMaterialFrictionParams"
        )
