"""How it stands and turns: its sag, its force points, its steering geometry, and tipping."""

from collections.abc import Iterator

from sandbox.analysis.doctor.finding import Evidence, Finding
from sandbox.analysis.doctor.patient import Patient
from sandbox.analysis.figures import cornering
from sandbox.analysis.figures.ride import tidy
from sandbox.analysis.figures.statics import Corner
from sim import Quat, Vec3
from sim.maths.rotation import conjugate

_BOTTOMED = 0.97  # Of the travel.
_HIGHEST_POINT = 0.5  # Of the height of the centre of mass.
_LENGTH_RATIO = 1.1  # Within this, two lengths are alike.
_SURE = 1.1  # From this ratio of grip to the rollover threshold on, it will tip.


def on_stance(patient: Patient) -> Iterator[Finding]:
    """Tell if it falls over, or sits on its bump stops."""
    unit = patient.unit
    if not unit.stands:
        yield patient.finding(
            "cannot_stand",
            "wheels.*.suspension.attachment",
            "its wheels do not hold it up on level ground; is the centre of mass between them?",
            Evidence("enabled wheels", len(unit.corners)),
            severity="note" if patient.is_trailer or len(unit.corners) == 2 else "error",
        )
        return
    low = [it for it in unit.corners if it.jounce > _BOTTOMED * it.wheel.suspension.travel]
    if not low or patient.params.suspension_model.force == "legacy":
        return
    first, strut = low[0], low[0].wheel.suspension
    rates = {it.number: tidy(2.0 * it.load / it.wheel.suspension.travel, 3) for it in low}
    path = f"wheels.{first.number}.suspension.stiffness"
    yield patient.finding(
        "bottomed_at_rest",
        path,
        f"it stands on its bump stops: {path} is too soft for a load of {first.load:,.0f} N",
        Evidence("load", first.load, "N"),
        Evidence("spring at full travel", strut.stiffness * strut.travel, "N"),
        fix=patient.fix("Stand at half travel", patient.for_wheels("suspension.stiffness", rates)),
    )


def on_force_points(patient: Patient) -> Iterator[Finding]:
    """Compare the heights at which the tires and the springs act with the road's."""
    unit, up = patient.unit, Vec3(*patient.params.chassis.up)
    graphs = {
        "tire_force_point": {it.number: it.tire_point.y - it.foot.y for it in unit.corners},
        "force_point": {it.number: it.spring_point.y - it.foot.y for it in unit.corners},
    }
    reach = _HIGHEST_POINT * max(unit.height, *(it.wheel.radius for it in unit.corners))
    far = [
        (name, i, it) for name, own in graphs.items() for i, it in own.items() if abs(it) > reach
    ]
    if not far:
        return
    values: dict[str, object] = {}
    for name, heights in graphs.items():
        moved = {}
        for i in (i for i, it in heights.items() if abs(it) > 0.1 * reach):
            strut = patient.params.wheels[i].suspension
            shift = conjugate(Quat(*strut.attachment_rotation)) @ (up * -heights[i])
            moved[i] = [
                [at, *(round(it, 3) + 0.0 for it in Vec3(*point) + shift)]
                for at, *point in getattr(strut, name) or ((0.0, 0.0, 0.0, 0.0),)
            ]
        values |= patient.for_wheels(f"suspension.{name}", moved) if moved else {}
    name, wheel, height = far[0]
    side, effect = ("above", "less") if height > 0.0 else ("below", "more")
    yield patient.finding(
        "force_points",
        f"wheels.{wheel}.suspension.{name}",
        f"its force points are {abs(height):.2f} m {side} the road, so it will roll, pitch and "
        f"shift its load {effect} than a real one",
        Evidence("force point height", height, "m"),
        Evidence("centre of mass height", unit.height, "m"),
        fix=patient.fix("Move them to the road", values),
    )


def on_ackermann(patient: Patient) -> Iterator[Finding]:
    """Compare each pair's lengths and sides with those of its wheels."""
    corners, shares = {it.number: it for it in patient.unit.corners}, patient.params.steer.wheels
    for i, pair in enumerate(patient.given.ackermann):
        if not (pair.strength and shares and corners.keys() >= {*pair.wheels}):
            continue
        right, left = (corners[it] for it in pair.wheels)
        if not (share := shares[right.number] + shares[left.number]):
            continue
        if (right.foot.x - left.foot.x) * share * patient.params.steer.angle > 0.0:
            path = f"ackermann.{i}.wheels"
            yield patient.finding(
                "ackermann",
                path,
                f"{path} are the wrong way round, so the outer wheel steers more than the inner",
                Evidence("first wheel to the left by", right.foot.x - left.foot.x, "m"),
                fix=patient.fix("Swap them", {path: list(pair.wheels[::-1])}),
            )
        lengths = {
            "wheelbase": _wheelbases(right, [*corners.values()], shares),
            "track": [abs(left.foot.x - right.foot.x)],
        }
        for name, true in lengths.items():
            given, path = getattr(pair, name), f"ackermann.{i}.{name}"
            if not true or min(true) / _LENGTH_RATIO <= given <= max(true) * _LENGTH_RATIO:
                continue
            mean = sum(true) / len(true)
            yield patient.finding(
                "ackermann",
                path,
                f"{path} is {given:g} m, but the wheels' is {mean:.2f} m, so they will scrub",
                Evidence("given", given, "m"),
                Evidence("by the wheels", mean, "m"),
                fix=patient.fix(f"Use the wheels' {name}", {path: tidy(mean)}),
            )


def _wheelbases(wheel: Corner, corners: list[Corner], shares: tuple[float, ...]) -> list[float]:
    """Return the distances to the unsteered wheels; or else to where the steering would be nil."""
    own = shares[wheel.number]
    others = [it for it in corners if abs(it.foot.z - wheel.foot.z) > wheel.wheel.radius]
    return [
        abs((wheel.foot.z - it.foot.z) * own / (own - shares[it.number]))
        for it in [it for it in others if not shares[it.number]] or others
        if shares[it.number] != own
    ]


def on_tipping(patient: Patient) -> Iterator[Finding]:
    """Predict whether a tightening turn ends in a slide or a roll."""
    unit = patient.unit
    tips, slides = cornering.rollover_threshold(unit), cornering.sliding_limit(unit, patient.roads)
    if not tips or slides <= tips or patient.params.differential.type == "tank":
        return
    scale = 0.85 * tips / slides
    curves = {
        it.number: [[at, tidy(value * scale, 3)] for at, value in it.wheel.tire.friction_vs_slip]
        for it in unit.corners
    }
    is_sure = slides > _SURE * tips
    yield patient.finding(
        "tips_before_sliding",
        "wheels.*.tire.friction_vs_slip",
        f"it {'will' if is_sure else 'may'} roll over before it slides: its inner wheels lift at "
        f"{tips:.2f} g, and its tires grip up to {slides:.2f} g",
        Evidence("rollover threshold", tips, "g"),
        Evidence("grip limit", slides, "g"),
        Evidence("centre of mass height", unit.height, "m"),
        fix=patient.fix("Grip less", patient.for_wheels("tire.friction_vs_slip", curves)),
        severity="warning" if is_sure else "note",
    )
