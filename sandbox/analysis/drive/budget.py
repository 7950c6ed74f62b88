"""The force budget: what speeds a vehicle up, and what slows it, along its path.

A tire's force is traced back to the torques on its wheel, and the clutch's to those on the engine.
No share is made to fit: what they leave of mass times acceleration is shown as unexplained.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sandbox.analysis.doctor.finding import Evidence, Finding, Fix, Kind
from sandbox.analysis.drive.clip import CarClip, Numbers, Sign
from sandbox.analysis.figures.ride import tidy
from sandbox.analysis.vectors import cross, lengths, rotated

HARD_COASTING = 1.5  # m/s²; real cars lose about 1 in a middle gear.
_STEADY = 0.02  # m/s²
_PARAMETERS = {
    "the engine": "engine.peak_torque",
    "the direct drive": "direct_drive.torque",
    "engine damping": "engine.damping_engaged",
    "the engine's inertia": "engine.inertia",
    "the wheels' inertia": "wheels.0.inertia",
    "wheel damping": "wheels.0.damping",
    "braking": "brake.torque",
    "rolling resistance": "components.rolling_resistance.coefficient",
    "air drag": "components.aerodynamics.drag_area",
    "the tires' side force": "wheels.0.tire.lateral_stiffness",
    "the body's damping": "chassis.options.linear_damping",
}
UNEXPLAINED = "unexplained"


class Budget(NamedTuple):
    """Mean forces in N over some steps, largest first. A positive one speeds the vehicle up."""

    vehicle: int
    steps: range
    mass: float
    acceleration: float  # m/s², from its velocities alone.
    shares: dict[str, float]
    suspects: tuple[str, ...]  # What acted meanwhile with a force that frames do not hold.

    @property
    def unexplained(self) -> float:
        """What the shares leave of mass times acceleration."""
        return self.mass * self.acceleration - sum(self.shares.values())

    @property
    def largest(self) -> tuple[str, float]:
        """The name and the share of the most that works the way it goes, or else holds it back."""
        way = 1.0 if self.acceleration > _STEADY else -1.0
        forces = self.shares | {UNEXPLAINED: self.unexplained}
        name = max(forces, key=lambda it: way * forces[it])
        total = sum(max(way * it, 0.0) for it in forces.values())
        return name, way * forces[name] / total if total > 1e-4 * self.mass else 0.0

    @property
    def message(self) -> str:
        """A sentence that names the largest share."""
        name, share = self.largest
        if name == UNEXPLAINED and self.suspects:
            name = f"unexplained, and likely {' or '.join(self.suspects)}"
        if not share:
            return "Nothing pushes it along or holds it back."
        if abs(self.acceleration) <= _STEADY:
            return f"Its speed is steady, and {share:.0%} of what holds it back is {name}."
        change = "gain in speed" if self.acceleration > 0.0 else "slowing"
        return f"{share:.0%} of this {change}, {abs(self.acceleration):.2f} m/s², is {name}."

    def finding(
        self, kind: Kind = "force_budget", lead: str = "", fix: Fix | None = None
    ) -> Finding:
        """Return it as a note."""
        forces = self.shares | {
            UNEXPLAINED: self.unexplained,
            "mass times acceleration": self.mass * self.acceleration,
        }
        return Finding(
            kind=kind,
            severity="note",
            message=lead + self.message,
            evidence=tuple(Evidence(name, force, "N") for name, force in forces.items()),
            owner=self.vehicle,
            parameter=parameter_of(self.largest[0]),
            step=self.steps[0],
            last_step=self.steps[-1],
            fix=fix,
        )


def parameter_of(share: str) -> str:
    """Return the path that has most to do with a share, if any has."""
    return _PARAMETERS.get(share, "")


def budget_of(it: CarClip, frames: slice = slice(1, None)) -> Budget:
    """Return the budget of the steps that ended in some frames, of which the first cannot be."""
    velocity, way = it.car["velocity"], _way(it)
    gain = np.vecdot(_change(velocity), way) * it.clip.rate
    forces = _through_wheels(it, way) | _on_body(it, way)
    means = {name: float((force * it.awake)[frames].mean()) for name, force in forces.items()}
    shares = {
        name: means[name]
        for name in sorted(means, key=lambda name: -abs(means[name]))
        if abs(means[name]) > 1e-6 * it.mass
    }
    steps = range(it.clip.first, it.clip.first + len(velocity))[frames]
    suspects = {
        "scraping": any(it.id in frame.contacts["first"] for frame in it.clip.frames[frames]),
        "the bump stops": it.on_stop[frames].any(),
        "sticking tires": it.wheels["sticks_lengthwise"][frames].any(),
    }
    acted = tuple(name for name, did in suspects.items() if did)
    return Budget(it.id, steps, it.mass, float(gain[frames].mean()), shares, acted)


def hard_coasting(it: CarClip) -> Iterator[Sign]:
    """With no pedal down, its own drivetrain or drag slows it as brakes would."""
    free = (it.car["throttle"] == 0.0) & (it.wheels["brake_torque"] == 0.0).all(1)
    free &= -_change(np.abs(it.car["speed"])) * it.clip.rate > HARD_COASTING
    for spell in it.clip.spells(free & it.grounded.any(1), 1.0):
        budget, fix = budget_of(it, spell), None
        name, _ = budget.largest
        if (path := parameter_of(name)) and "damping" in path:
            if name == "engine damping":
                scale = 0.6 * it.mass / -budget.shares[name]
                rate = tidy(it.params.engine.damping_engaged * scale, 3)
                fix = Fix("Have the engine brake at 0.6 m/s²", it.id, {path: rate})
            lead = f"{it.name} slowed hard with no pedal down. "
            yield Sign(budget.finding("hard_coasting", lead, fix), -budget.acceleration)


def _change(values: Numbers) -> Numbers:
    return np.diff(values, axis=0, prepend=values[:1])


def _mean(it: CarClip, values: Numbers) -> Numbers:
    """Return the mean over each step's substeps of what frames hold for the last of them."""
    count = max(it.params.substeps * it.clip.step_rate / it.clip.rate, 1.0)
    return np.asarray(values - _change(values) * (count - 1.0) / (2.0 * count))


def _way(it: CarClip) -> Numbers:
    """Return the direction of travel in each step, along the road if it is on one."""
    velocity = it.car["velocity"] - 0.5 * _change(it.car["velocity"])
    normal = _unit((it.wheels["road_normal"] * it.grounded[..., None]).sum(1))
    way = np.where(lengths(velocity)[:, None] > 0.05, velocity, it.axis(it.params.chassis.forward))
    return _unit(way - normal * np.vecdot(way, normal)[:, None])


def _unit(vectors: Numbers) -> Numbers:
    return np.asarray(vectors / np.maximum(lengths(vectors), 1e-12)[..., None])


def _through_wheels(it: CarClip, way: Numbers) -> dict[str, Numbers]:
    wheels, spin, rate = it.wheels, it.wheels["spin"], it.clip.rate
    axles = rotated(it.car["rotation"][:, None], rotated(wheels["rotation"], it.left))
    along = np.vecdot(_unit(cross(axles, wheels["road_normal"])), way[:, None]) * it.grounded
    pulls = wheels["longitudinal_force"]
    torques = _of_drive(it) | {
        "the wheels' inertia": -it.each("inertia") * _change(spin) * rate,
        "wheel damping": -it.each("damping") * _mean(it, spin),
    }
    # Friction gives all that it has while a wheel turns, and else just what holds the wheel.
    most = wheels["brake_torque"] + wheels["resisting_torque"]
    holding = np.clip(_mean(it, pulls) * it.radius - sum(torques.values()), -most, most)
    turns = spin * (spin - _change(spin)) > 0.0
    used = np.where(turns, -np.sign(spin), holding / np.maximum(most, 1e-12))
    torques["braking"] = used * wheels["brake_torque"]
    torques["rolling resistance"] = used * wheels["resisting_torque"]
    forces = {name: (torque * along / it.radius).sum(1) for name, torque in torques.items()}
    sideways = np.vecdot(wheels["tire_force"], way[:, None]) - pulls * along
    return forces | {"the tires' side force": _mean(it, sideways.sum(1))}


def _of_drive(it: CarClip) -> dict[str, Numbers]:
    """Return the parts of each wheel's drive torque."""
    wheels, car, engine, gearbox = it.wheels, it.car, it.params.engine, it.params.gearbox
    direct = {"the direct drive": wheels["direct_torque"]}
    if it.params.drive != "engine":
        return direct
    ratios = np.array([0.0, *gearbox.forward, *(-it for it in reversed(gearbox.reverse))])
    gears = np.clip(car["gear"], -len(gearbox.reverse), len(gearbox.forward)).astype(int)
    closed = (1.0 - car["clutch"]) * (car["engine_speed"] > engine.idle_speed * 1.000001)
    gearing = (ratios[gears] * gearbox.final_ratio * closed)[:, None] * wheels["torque_share"]
    coasting = closed * engine.damping_engaged + (1.0 - closed) * engine.damping_disengaged
    damping = coasting + car["engine_throttle"] * (engine.damping_full_throttle - coasting)
    damped = -gearing * (damping * _mean(it, car["engine_speed"]))[:, None]
    spun = -gearing * (engine.inertia * _change(car["engine_speed"]) * it.clip.rate)[:, None]
    fired = gearing * car["engine_torque"][:, None]
    # While the clutch slips or the engine is held at a limit, go by what reached the wheels.
    passed = _mean(it, wheels["drive_torque"] - wheels["direct_torque"]) - damped - spun
    is_free = (closed == 1.0) & (car["engine_speed"] < 0.999 * engine.max_speed) & (gears != 0)
    is_free &= _change(gears) == 0
    return direct | {
        "the engine": np.where(is_free[:, None], fired, passed),
        "engine damping": damped,
        "the engine's inertia": spun,
    }


def _on_body(it: CarClip, way: Numbers) -> dict[str, Numbers]:
    clip, chassis, velocity = it.clip, it.params.chassis, it.car["velocity"]
    weight = it.mass * clip.gravity + it.wheels["spring_force"].sum(1)
    forces = {
        "the slope": weight,
        "the body's damping": -it.mass * chassis.options.linear_damping * velocity,
        "contact": np.zeros_like(velocity),
        "the pull of joints": np.zeros_like(velocity),
    }
    if air := it.params.components.get("aerodynamics"):
        flow = np.array(air.wind) - (velocity - 0.5 * _change(velocity))
        down = air.downforce_area * np.vecdot(flow, it.axis(chassis.forward)) ** 2
        drag = air.drag_area * lengths(flow)[:, None] * flow - down[:, None] * it.axis(chassis.up)
        forces["air drag"] = 0.5 * air.air_density * drag
    ends = clip.roster.joint_ends
    sides = (ends[:, 1] == it.id) * 1.0 - (ends[:, 0] == it.id)
    for at, frame in enumerate(clip.frames):
        if len(contacts := frame.contacts):
            signs = (contacts["first"] == it.id) * 1.0 - (contacts["second"] == it.id)
            forces["contact"][at] = (signs * contacts["force"]) @ contacts["normal"]
        for name, loads in frame.loads.items():
            pushes = forces.setdefault(name.removesuffix("_loads"), np.zeros_like(velocity))
            pushes[at] = (loads["actor"] == it.id) @ loads["force"]
        if sides.any():
            joints = frame.joints[frame.rows(clip.roster.joint_ids, "joints")]
            forces["the pull of joints"][at] = (sides * (1.0 - joints["broken"])) @ joints["force"]
    return {name: np.vecdot(force, way) for name, force in forces.items()}
