"""The energy ledger. Bodies that touch may pass energy on, but together they may only lose it.

A vehicle's account also has its springs, bars, wheels and engine, less the work of its drive.
An island is left out while a motor, a joint's spring, a kinematic actor, wind, or cloth or the
like acts on it.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from sandbox.analysis.doctor.finding import Evidence, Fix
from sandbox.analysis.doctor.fixes import more_iterations, sweeping
from sandbox.analysis.drive.bodies import Bodies
from sandbox.analysis.drive.clip import CarClip, Clip, Numbers, Sign, peak_of, sentence
from sandbox.analysis.drive.collisions import MOST_SIGNS
from sandbox.analysis.vectors import lengths, rotated
from sandbox.timeline.handwork import GRIP

LEAST_GAIN = 0.5  # J/kg: enough to lift it by 5 cm.
LEAST_SHARE = 0.005  # Of its kinetic energy, on top of that.
_LOUD = 2.0  # J/kg, from which it is a warning.


class _Source(NamedTuple):
    words: str
    parameter: str = ""
    fix: Fix | None = None


def energy_gain(clip: Clip, bodies: Bodies, cars: Sequence[CarClip]) -> Iterator[Sign]:
    """Find an island that ends up with more energy than it had, and was given."""
    rows = np.flatnonzero((bodies.mass > 0.0) & clip.actors["awake"].any(0))
    if not len(rows) or GRIP in clip.frames[-1].joints["id"]:
        return
    actors, mass = clip.actors[:, rows], bodies.mass[rows]
    back = actors["rotation"] * (-1.0, -1.0, -1.0, 1.0)
    spin = rotated(bodies.to_principal[rows], rotated(back, actors["spin"]))
    kinetic = 0.5 * mass * np.vecdot(actors["velocity"], actors["velocity"])
    kinetic += 0.5 * np.vecdot(spin * spin, bodies.inertia[rows])
    centres = actors["position"] + rotated(actors["rotation"], bodies.centre[rows])
    energy = kinetic - mass * bodies.gravity_scale[rows] * (centres @ clip.gravity)
    for it in cars:
        energy[:, bodies.ids[rows] == it.id] += _stored(it)[:, None]

    # Each step's gain goes to the island, and is shared out again by mass.
    count, islands = len(bodies.ids), bodies.roster.rows(actors["island"][1:])
    islands = np.where(actors["island"][1:] > 0.0, islands, rows)
    islands += count * np.arange(len(islands))[:, None]

    def totals(values: Numbers) -> Numbers:
        weights = np.broadcast_to(values, islands.shape).ravel()
        return np.asarray(np.bincount(islands.ravel(), weights)[islands])

    masses, is_closed = totals(mass), totals(_fed(clip, bodies, cars)[1:, rows]) == 0.0
    gains = totals(np.diff(energy, axis=0)) / masses * is_closed
    account = np.concatenate([np.zeros((1, len(rows))), gains.cumsum(0)])
    surplus = (account - np.minimum.accumulate(account))[1:]
    lent = np.maximum.accumulate(totals(_in_joints(clip, bodies)[1:, rows]) / masses)
    excess = surplus - LEAST_GAIN - LEAST_SHARE * totals(kinetic[1:]) / masses - lent
    for _ in range(MOST_SIGNS):
        last, column = peak_of(excess)
        if not excess[last, column] > 0.0:
            return
        members = islands[last] == islands[last, column]
        excess[:, members] = 0.0
        first = last - int(account[last::-1, column].argmin())
        worst = first + int(gains[first : last + 1, column].argmax())
        first += int((surplus[first : last + 1, column] > 0.1 * surplus[last, column]).argmax())
        own = energy[worst + 1] - energy[worst]
        actor = int(bodies.ids[rows[np.where(members, own, -np.inf).argmax()]])
        gain, joules = float(surplus[last, column]), surplus[last, column] * masses[last, column]
        source = _source(clip, actor, worst + 1, next((it for it in cars if it.id == actor), None))
        amount = f"{joules / 1000:.1f} kJ" if joules >= 1000.0 else f"{joules:.3g} J"
        yield clip.sign(
            slice(first + 1, last + 2),
            gain,
            kind="energy_gain",
            severity="warning" if gain > _LOUD else "note",
            message=sentence(
                f"{clip.name_of(actor)} gained {amount} from nowhere: {source.words}."
            ),
            evidence=(
                Evidence("energy gained", float(joules), "J"),
                Evidence("for each kilogram", gain, "J/kg"),
            ),
            owner=actor,
            parameter=source.parameter,
            fix=source.fix,
        )


def _stored(it: CarClip) -> Numbers:
    """Return what a vehicle holds besides its chassis's energy, less what its drive has put in."""
    jounce, params = it.wheels["jounce"], it.params
    springs = 0.5 * it.each("stiffness") * jounce**2
    if params.suspension_model.force == "legacy":
        slack = it.each("travel") - it.each("rest_distance")
        springs += (it.each("sprung_mass") * it.clip.g - it.each("stiffness") * slack) * jounce
    energy = (springs + 0.5 * it.each("inertia") * it.wheels["spin"] ** 2).sum(1)
    for bar in params.anti_roll_bars:
        energy += 0.5 * bar.stiffness * (jounce[:, bar.wheels[0]] - jounce[:, bar.wheels[1]]) ** 2
    if params.drive == "engine":
        energy += 0.5 * params.engine.inertia * it.car["engine_speed"] ** 2
    return np.asarray(energy - it.car["drive_work"])


def _in_joints(clip: Clip, bodies: Bodies) -> Numbers:
    """Return, by frame and row, the most that stretched joints can hold and give back."""
    held, ends = np.zeros(clip.actors.shape), clip.roster.joint_ends
    if len(ends):
        rows = bodies.roster.rows(ends)
        rows = np.where(bodies.mass[rows[:, 1]] > 0.0, rows[:, 1], rows[:, 0])
        for at, frame in enumerate(clip.frames):
            joints = frame.joints[frame.rows(clip.roster.joint_ids, "joints")]
            work = lengths(joints["force"]) * joints["gap"] * (1.0 - joints["broken"])
            held[at] = np.bincount(rows, work, len(bodies.ids))
    return held


def _fed(clip: Clip, bodies: Bodies, cars: Sequence[CarClip]) -> Numbers:
    """Return, by frame and row, whether something outside the ledger may have given it energy."""
    fed, rows = np.zeros(clip.actors.shape), bodies.roster.rows
    fed[:, rows([*bodies.powered, *(it.id for it in clip.cast.vehicles)])] = 1.0
    for it in cars:
        air = it.params.components.get("aerodynamics")
        carried = (it.wheels["road_velocity"].any(2) & it.grounded).any(1)
        unset = ~it.wheels["road_found"].any(1) & (it.car["position"] == it.car["position"][0]).all(
            1
        )
        carried[1:] |= unset[:-1]  # Until its first step, its springs show no sag.
        fed[:, rows(it.id)] = carried | bool(air and any(air.wind)) | (it.id in bodies.powered)
    for at, frame in enumerate(clip.frames if bodies.is_kinematic.any() else ()):
        pushed = bodies.is_kinematic[rows(frame.contacts["second"])]
        fed[at, rows(frame.contacts["first"][pushed])] = 1.0
    for at, frame in enumerate(clip.frames):
        for loads in frame.loads.values():
            fed[at, rows(loads["actor"])] = 1.0
    return fed


def _source(clip: Clip, actor: int, at: int, car: CarClip | None) -> _Source:
    """Return what acted on an actor in the step in which it gained the most."""
    frame, settings = clip.frames[at], clip.tuning.settings
    contacts = np.concatenate([it.contacts for it in clip.frames[at - 1 : at + 1]])
    contacts = contacts[(contacts["first"] == actor) | (contacts["second"] == actor)]
    if car and (source := _in_suspension(car, at)):
        return source
    if (
        len(contacts)
        and (depth := -contacts["separation"].min()) > 0.25 * settings.contacts.tolerance
    ):
        deepest = contacts[contacts["separation"].argmin()]
        other = clip.name_of(int(deepest["first"] + deepest["second"]) - actor)
        return _Source(f"it was pushed out of {other}, which it overlapped by {100 * depth:.1f} cm")
    if joints := clip.roster.joints_of(actor):
        gaps = clip.frames[at - 1].joints["gap"][frame.rows(joints, "joints")]
        return _Source(
            f"joint {joints[gaps.argmax()]} pulled it across a gap of {100 * gaps.max():.1f} cm",
            fix=more_iterations(settings.solver),
        )
    if car and car.grounded[at - 1 : at + 1].any():
        return _Source("its springs, dampers or tires gave back more than they took", "substeps")
    if len(contacts):
        other = clip.name_of(int(contacts["first"][-1] + contacts["second"][-1]) - actor)
        return _Source(f"it left {other} faster than it came")
    return _Source("nothing touched it, so it came of its own spin or of a component")


def _in_suspension(it: CarClip, at: int) -> _Source | None:
    recent = slice(max(at - round(0.2 * it.clip.rate), 0), at + 1)
    when, wheel = peak_of(steps := (it.road_steps * it.grounded)[recent])
    on_stop, model = it.on_stop[at - 1 : at + 1].any(0), it.params.suspension_model
    if (rise := steps[when, wheel]) > 0.1 * it.radius[wheel]:
        road = it.clip.name_of(int(it.wheels["road_actor"][recent][when, wheel]))
        part, is_ray = "bump stop" if on_stop.any() else "spring", model.query == "raycast"
        return _Source(
            f"the {'ray' if is_ray else 'query'} of its {it.wheel_name(wheel)} jumped "
            f"{100 * rise:.0f} cm onto {road}, and the {part} pushed back",
            "suspension_model.query",
            sweeping(it.id, it.params),
        )
    if on_stop.any():
        name = it.wheel_name(int(on_stop.argmax()))
        return _Source(f"the bump stop of its {name} pushed it out", "suspension_model.limit")
    return None
