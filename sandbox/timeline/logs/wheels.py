"""The wheels of a logged vehicle at each step: as logged, or else as its motion implies."""

from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from sandbox.documents.axes import Axes, Numbers
from sandbox.documents.cast import resting_centre
from sandbox.documents.log_csv import WHEEL_COLUMNS
from sandbox.timeline.logs.motion import Motion, dots
from sandbox.timeline.logs.report import Report
from sandbox.timeline.logs.sampling import Sampler
from sim import Scene
from sim.parameters.declare import Curve
from sim.vehicle import VehicleParams, WheelParams
from sim.vehicle.parameters.layout import as_driven, enabled_wheels

Channels = dict[str, Numbers]
_LEFTWARD = ("steer", "slip_angle", "lateral_force")  # A mirror reverses these.
_SOURCES = {
    "jounce": "the ground under each wheel",
    "spin": "rolling without slip",
    "steer": "the steering",
    "longitudinal_slip": "the motion",
    "slip_angle": "the motion",
    "load": "the springs and dampers",
}


def logged_wheels(sampler: Sampler, count: int, axes: Axes, report: Report) -> list[Channels]:
    """Return the channels that the log has of each wheel."""
    wheels: list[Channels] = [{} for _ in range(count)]
    for heading in sampler.log.columns:
        column = heading.rstrip("0123456789")
        if column in WHEEL_COLUMNS and column != heading:
            (name, power), wheel = WHEEL_COLUMNS[column], int(heading.removeprefix(column))
            if wheel >= count:
                report.ignored.append(f"{heading} (the wheels are 0 to {count - 1})")
                continue
            factor = (axes.hand if name in _LEFTWARD else 1.0) / axes.scale**power
            wheels[wheel][name] = sampler.linear(heading)[:, 0] * factor
    for name, _ in WHEEL_COLUMNS.values():
        lacking = [str(i) for i, wheel in enumerate(wheels) if name not in wheel]
        some = f" of wheels {', '.join(lacking)}" if len(lacking) < count else ""
        if len(lacking) < count:
            report.used.append(f"wheel {name}" + (" (in part)" if lacking else ""))
        if lacking and name in _SOURCES:
            report.derived.append(f"wheel {name}{some}, from {_SOURCES[name]}")
    report.derived.append("wheel poses and contact points, from those and the suspension")
    return wheels


def lowest_points(
    params: VehicleParams, motion: Motion, wheels: list[Channels], gravity: float, normal: Numbers
) -> Numbers:
    """Return points of the ground: the bottom of each tire that is known to be on it."""
    points, at_rest = [], []
    axle = motion.turn.apply(np.cross(params.chassis.up, params.chassis.forward))
    for i in enabled_wheels(params) or range(len(wheels)):
        made, jounce = as_driven(params).wheels[i], wheels[i].get("jounce")
        strut = made.suspension
        centre = np.array(resting_centre(params, made, gravity))
        facing = -motion.turn.apply(strut.direction) @ normal
        reach = np.outer(_reach(params, made, axle @ normal, facing), normal)
        at_rest.append(motion.turn.apply(centre) - reach)
        if jounce is not None:
            drop = np.outer(strut.travel - jounce, strut.direction)
            centre = np.add(strut.attachment, strut.wheel_offset) + drop
            bottom = motion.channels["position"] + motion.turn.apply(centre) - reach
            points.append(bottom[(jounce > 0.02 * strut.travel) & (jounce < strut.travel)])
    if sum(map(len, points)):
        return np.concatenate(points)
    # Roll and pitch lift some corners as they lower others.
    return np.asarray(motion.channels["position"] + np.mean(at_rest, axis=0))


def _reach(params: VehicleParams, made: WheelParams, tilt: Numbers, facing: Numbers) -> Numbers:
    """Return a hub's height over the road, given the cosines of its axle and strut to that."""
    if params.suspension_model.jounce != "cylinder":
        return made.radius * facing
    return made.radius * np.sqrt(np.maximum(1.0 - tilt**2, 0.0)) + made.half_width * abs(tilt)


def fill_wheel(
    wheel: Channels, index: int, params: VehicleParams, motion: Motion, ground: Scene, dt: float
) -> None:
    """Add to a wheel's channels all that follows from them, the chassis and the ground."""
    made, chassis, turn = as_driven(params).wheels[index], params.chassis, motion.turn
    strut, position = made.suspension, motion.channels["position"]
    left, enabled = np.cross(chassis.up, chassis.forward), index in enabled_wheels(params)
    carrier = Rotation.from_quat(strut.attachment_rotation) * _about(chassis.up, wheel["steer"])
    top = strut.attachment + carrier.apply(strut.wheel_offset)
    down, axle = turn.apply(strut.direction), (turn * carrier).apply(left)

    origin = position + turn.apply(top) - down * made.radius
    hits = ground.raycast_many(origin, down, 2.0 * made.radius + strut.travel)
    found = (hits["actor"] != 0) & enabled
    normal = np.where(found[:, None], hits["normal"], -down)
    point = np.where(found[:, None], hits["position"], origin)
    tilt, facing = dots(normal, axle), np.maximum(-dots(normal, down), 0.1)
    reach = _reach(params, made, tilt, facing)
    hanging = (dots(normal, origin + down * made.radius - point) - reach) / facing
    implied = np.where(found, np.clip(strut.travel - hanging, 0.0, strut.travel), 0.0)
    jounce = wheel.setdefault("jounce", implied)
    touching: Numbers = np.where(jounce > 0.0, float(enabled), 0.0)
    rate = np.gradient(jounce, dt) if len(jounce) > 1 else 0.0 * jounce
    spring = np.maximum(strut.stiffness * jounce + strut.damping * rate, 0.0)
    load = wheel.setdefault("load", spring * touching)

    toe, camber = (curve_along(it, jounce / strut.travel) for it in (strut.toe, strut.camber))
    carrier = carrier * _about(chassis.up, toe) * _about(chassis.forward, camber)
    centre = top + np.outer(strut.travel - jounce, strut.direction)
    patch = centre + np.multiply(strut.direction, made.radius)
    ahead = np.cross((turn * carrier).apply(left), normal)
    ahead /= np.maximum(np.linalg.norm(ahead, axis=1, keepdims=True), 1e-9)
    leftward, spin = np.cross(normal, ahead), motion.channels["angular_velocity"]
    velocity = motion.channels["velocity"] + np.cross(spin, turn.apply(patch))
    along, across, model = dots(velocity, ahead), dots(velocity, leftward), params.tire_model
    rim = wheel.setdefault("spin", along / made.radius * enabled) * made.radius
    wheel.setdefault(
        "longitudinal_slip", touching * (rim - along) / (abs(along) + model.passive_offset)
    )
    wheel.setdefault("slip_angle", touching * np.arctan2(across, abs(along) + model.lateral_offset))
    forces = [wheel.get(it, 0.0 * load)[:, None] for it in ("longitudinal_force", "lateral_force")]
    rolled = _about(left, np.cumsum(wheel["spin"]) * dt)
    wheel |= {
        "enabled": np.full(len(jounce), float(enabled)),
        "on_ground": touching,
        "road_found": found.astype(float),
        "road_actor": hits["actor"] * found.astype(float),
        "road_normal": normal * found[:, None],
        "road_point": point * found[:, None],
        "road_level": dots(normal, point) * found,
        "road_distance": np.where(found, hits["distance"], 0.0),
        "jounce_rate": rate,
        "toe": toe,
        "camber": camber,
        "longitudinal_speed": along,
        "lateral_speed": across,
        "grip": np.maximum(load, 0.0)
        * curve_along(made.tire.friction_vs_slip, abs(wheel["longitudinal_slip"])),
        "centre": centre,
        "rotation": (carrier * Rotation.from_quat(strut.wheel_rotation) * rolled).as_quat(),
        "spring_point": patch,
        "tire_point": patch,
        "spring_force": normal * load[:, None],
        "tire_force": ahead * forces[0] + leftward * forces[1],
    }


def _about(axis: Any, angles: Numbers) -> Any:
    return Rotation.from_rotvec(np.outer(angles, axis))


def curve_along(points: Curve, at: Numbers) -> Numbers:
    """Read a curve at many places. An empty one is zero."""
    inputs, outputs = np.array(points or [(0.0, 0.0)]).T
    return np.asarray(np.interp(at, inputs, outputs))
