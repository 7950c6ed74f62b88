"""Collisions that went wrong: a body passes through another, or sinks deep into it."""

from collections.abc import Iterator, Sequence

import numpy as np

from sandbox.analysis.doctor.finding import Evidence, Fix
from sandbox.analysis.doctor.fixes import more_iterations
from sandbox.analysis.drive.bodies import Bodies
from sandbox.analysis.drive.clip import Clip, Numbers, Sign, sentence
from sandbox.analysis.vectors import lengths, rotated

DEEP = 0.25  # Of the thinner body's thickness.
STUCK = 0.25  # s, after which an overlap is more than a hard landing.
MOST_SIGNS = 4  # Of each kind in a clip: a pile that fails would have thousands.
_MOST_RAYS = 1500


def tunnelling(clip: Clip, bodies: Bodies, but: Sequence[int]) -> Iterator[Sign]:
    """Find a body whose centre crosses a surface that should stop it, and goes on."""
    actors = clip.actors
    fast = lengths(actors["velocity"]).max(0) / clip.rate > 0.5 * bodies.thickness
    fast[bodies.roster.rows(but)] = False
    if not len(rows := np.flatnonzero(fast)):
        return
    centres = actors["position"][:, rows] + rotated(
        actors["rotation"][:, rows], bodies.centre[rows]
    )
    moves = np.diff(centres, axis=0)
    ratios = lengths(moves[:-1]) / bodies.thickness[rows]
    found: set[int] = set()
    for place in np.argsort(-ratios, axis=None)[: min((ratios > 0.5).sum(), _MOST_RAYS)].tolist():
        at, column = divmod(place, len(rows))
        actor, travel = int(bodies.ids[rows[column]]), float(lengths(moves[at, column]))
        if actor in found or len(found) == MOST_SIGNS:
            continue
        frame, way = clip.frames[at], moves[at, column] / travel
        hit = bodies.sounder.cast(
            bodies.roster, frame, centres[at, column], way, but=actor, reach=travel
        )
        if not (hit and hit.distance > 0.0 and _should_meet(bodies, actor, hit.actor, hit.shape)):
            continue
        # Both this step and the next must take it in, even as the other body sees it.
        other = np.diff(actors["position"][at : at + 3, frame.rows(hit.actor)], axis=0)
        normal = np.array(hit.normal)
        inward = (other - moves[at : at + 2, column]) @ normal
        if inward[0] <= -hit.distance * (way @ normal) or inward[1] < 0.25 * inward[0]:
            continue
        found.add(actor)
        thickness = float(bodies.thickness[rows[column]])
        path = ("chassis." if clip.roster.vehicle(actor) else "") + "options.ccd.enabled"
        has_ccd = bodies.specs[actor].options.ccd.enabled
        yield clip.sign(
            slice(at + 1, at + 2),
            travel,
            kind="tunnelling",
            severity="warning",
            message=sentence(
                f"{clip.name_of(actor)} passed through {clip.name_of(hit.actor)}: it moved "
                f"{travel:.2f} m in a step, and is {thickness:.2g} m thick."
            ),
            evidence=(
                Evidence("speed", travel * clip.rate, "m/s"),
                Evidence("move in a step", travel, "m"),
                Evidence("thickness", thickness, "m"),
            ),
            owner=actor,
            parameter=path,
            fix=None if has_ccd else Fix("Turn on CCD", actor, {path: True}),
        )


def _should_meet(bodies: Bodies, actor: int, other: int, shape: int) -> bool:
    wall, roster = bodies.specs[other].shapes[shape], bodies.roster
    joints = (roster.joint(it) for it in roster.joints_of(actor))
    if wall.trigger or any(
        it and not it.collide and other in (it.first, it.second) for it in joints
    ):
        return False
    return any(
        it.group & wall.mask and it.mask & wall.group and not it.trigger
        for it in bodies.specs[actor].shapes
    )


def deep_penetration(clip: Clip, bodies: Bodies) -> Iterator[Sign]:
    """Find two bodies that overlap by much of the thinner one."""
    least = DEEP * bodies.thickness.min(initial=np.inf)
    depths: dict[tuple[int, int], Numbers] = {}
    for at, frame in enumerate(clip.frames):
        contacts = frame.contacts
        if not len(contacts) or -contacts["separation"].min() < least:
            continue
        pairs = np.stack([contacts["first"], contacts["second"]], 1).astype(int)
        limits = DEEP * bodies.thickness[frame.rows(pairs)].min(1)
        for row in np.flatnonzero(-contacts["separation"] > limits).tolist():
            pair = depths.setdefault(tuple(pairs[row].tolist()), np.zeros(len(clip.frames)))
            pair[at] = max(pair[at], -contacts["separation"][row])
    for ids, depth in sorted(depths.items(), key=lambda item: -item[1].sum())[:MOST_SIGNS]:
        rows = bodies.roster.rows(ids)
        thin, thick = (ids[it] for it in bodies.thickness[rows].argsort())
        for spell in clip.spells(depth > 0.0):
            yield _overlap(clip, bodies, (thin, thick), spell, float(depth[spell].max()))


def _overlap(clip: Clip, bodies: Bodies, ids: tuple[int, int], spell: slice, depth: float) -> Sign:
    row = bodies.roster.rows(ids[0])
    contacts, thickness = clip.frames[spell.stop - 1].contacts, float(bodies.thickness[row])
    own = (contacts["first"] == ids[0]) | (contacts["second"] == ids[0])
    load = float(contacts["force"][own].max()) / (bodies.mass[row] * (clip.g or 9.81))
    stays = spell.stop - spell.start >= STUCK * clip.rate
    why = f", under {load:,.0f} times its own weight" if stays and load > 10.0 else ""
    return clip.sign(
        spell,
        depth + 1e3 * stays,
        kind="deep_penetration",
        severity="warning" if stays else "note",
        message=sentence(
            f"{clip.name_of(ids[0])} {'stayed' if stays else 'went'} {100 * depth:.1f} cm inside "
            f"{clip.name_of(ids[1])}, which is {depth / thickness:.0%} of its thickness{why}."
        ),
        evidence=(
            Evidence("depth", depth, "m"),
            Evidence("thickness", thickness, "m"),
            Evidence("force over weight", float(load)),
        ),
        owner=ids[0],
        parameter="chassis.mass" if clip.roster.vehicle(ids[0]) else "mass",
        fix=more_iterations(clip.tuning.settings.solver) if stays else None,
    )
