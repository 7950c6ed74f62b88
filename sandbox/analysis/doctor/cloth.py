"""Cloths that are meshed or stepped unevenly, or are stiffer than their substeps allow."""

import math
from collections.abc import Iterator
from typing import cast

import numpy as np

from sandbox.analysis.doctor.examination import Examination
from sandbox.analysis.doctor.finding import Evidence, Finding, Fix
from sandbox.documents.cast import PlacedMember
from sandbox.timeline.amendment import SCENE
from sim.cloth import AddCloth, ClothParams
from sim.cloth.cutting import Cut, cut_of, needed_rate
from sim.cloth.parameters import MAX_RATE

_MOST_UNEVEN = 4.0  # The ratio of its long edges to its short ones.
_LEAST_SHARE = 0.8  # Of the rate that it needs. It is then about 10% softer.


def on_cloth(examination: Examination, member: PlacedMember) -> Iterator[Finding]:
    """Question one cloth, as it is tuned."""
    cut = cut_of(cast("AddCloth", member.making).geometry)
    params: ClothParams = examination.tuning.member_params(member)
    yield from _on_mesh(member, cut)
    needed = needed_rate(cut, params)
    if is_starved := params.max_rate < _LEAST_SHARE * needed:
        yield _too_stiff(member, params, needed)
    yield from _on_steps(examination, member, is_starved)


def _on_mesh(member: PlacedMember, cut: Cut) -> Iterator[Finding]:
    corners = cut.points[cut.triangles]
    edges = np.linalg.norm(corners - np.roll(corners, 1, 1), axis=2)
    short, long = np.quantile(edges.min(1), 0.05), np.quantile(edges.max(1), 0.95)
    if long > _MOST_UNEVEN * short:
        yield Finding(
            kind="uneven_cloth",
            severity="warning",
            message=f"the edges of {member.name!r} go from {short:.2g} m to {long:.2g} m, so its "
            "finest parts are softer than the rest and shapes slip through its coarse ones; "
            "mesh it evenly",
            evidence=(
                Evidence("short edges", float(short), "m"),
                Evidence("long edges", float(long), "m"),
            ),
            owner=member.id,
        )


def _too_stiff(member: PlacedMember, params: ClothParams, needed: float) -> Finding:
    rate = 100.0 * math.ceil(needed / 100.0)
    fix = Fix(f"Allow {rate:g} Hz", member.id, {"max_rate": rate})
    return Finding(
        kind="cloth_too_stiff",
        severity="warning",
        message=f"{member.name!r} needs {needed:.0f} substeps in a second to be as stiff as it is "
        f"asked to be, and may take {params.max_rate:g}; allow more, or use fewer points",
        evidence=(Evidence("needed", needed, "Hz"), Evidence("allowed", params.max_rate, "Hz")),
        owner=member.id,
        parameter="max_rate",
        fix=fix if rate <= MAX_RATE else None,
    )


def _on_steps(
    examination: Examination, member: PlacedMember, is_starved: bool
) -> Iterator[Finding]:
    timing, step = examination.tuning.settings.timing, 1.0 / examination.scene.rate
    parts, is_fixed = step / timing.substep, timing.mode == "fixed"
    if is_fixed and abs(parts - round(parts)) > 0.01:
        reason = (
            f"moves on by {math.floor(parts)} fixed substeps in some steps and by "
            f"{math.ceil(parts)} in others, so it judders"
        )
    elif is_starved and not is_fixed:
        reason = (
            "is only as stiff as its substeps are short, so in a game whose steps vary "
            "it will tremble with the frame time"
        )
    else:
        return
    values = {"timing.substep": step / math.ceil(parts - 1e-9), "timing.mode": "fixed"}
    yield Finding(
        kind="cloth_variable_steps",
        severity="warning" if is_fixed else "note",
        message=f"{member.name!r} {reason}",
        evidence=(Evidence("step", step, "s"), Evidence("substep", examination.step, "s")),
        parameter="timing.substep" if is_fixed else "timing.mode",
        fix=Fix("Take fixed substeps that fit the step", SCENE, values),
    )
