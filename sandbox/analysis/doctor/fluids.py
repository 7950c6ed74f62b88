"""Fluids whose behaviour hangs on the length of the step."""

import math
from collections.abc import Iterator

from sandbox.analysis.doctor.examination import Examination
from sandbox.analysis.doctor.finding import Evidence, Finding, Fix
from sandbox.documents.cast import PlacedMember
from sandbox.timeline.amendment import SCENE
from sim.fluid import FluidParams
from sim.fluid.params import COURANT


def on_fluid(examination: Examination, member: PlacedMember) -> Iterator[Finding]:
    """Question the step. Any serves, until a fluid lacks substeps or meets its motion limit."""
    params: FluidParams = examination.tuning.member_params(member)
    step, timing = examination.step, examination.tuning.settings.timing
    longest, parameter, effect = min(_limits_of(params), default=(math.inf, "", ""))
    if step <= longest * (1.0 + 1e-9):
        return
    period = 1.0 / examination.scene.rate
    count, is_variable = math.ceil(period / longest - 1e-9), timing.mode == "variable"
    values = {
        "timing.substep": period / count,
        "timing.max_substeps": max(count, timing.max_substeps),
        "timing.mode": "fixed",
    }
    is_possible = count <= 1000 and period / count >= 1e-6
    yield Finding(
        kind="fluid_variable_steps" if is_variable else "fluid_long_steps",
        severity="warning",
        message=f"at steps of {1e3 * step:.3g} ms, {member.name!r} {effect}"
        + ", and as the steps are variable, by another amount at each frame rate" * is_variable
        + f"; raise its {parameter}, or take fixed steps of at most {1e3 * longest:.3g} ms",
        evidence=(Evidence("step", step, "s"), Evidence("longest step", longest, "s")),
        owner=member.id,
        parameter=parameter,
        fix=Fix(f"Take {count} fixed substeps", SCENE, values) if is_possible else None,
    )


def _limits_of(params: FluidParams) -> Iterator[tuple[float, str, str]]:
    """Yield the longest step that a parameter allows, its name, and what happens beyond that."""
    if params.kind == "liquid":
        crossed = params.max_substeps * COURANT * params.kernel_radius * params.spacing
        yield crossed / params.sound_speed, "max_substeps", "is softer than its sound_speed says"
    speeds = [it.speed for it in params.emitters if it.enabled]
    if fastest := max([0.0, *speeds, *(math.hypot(*it.velocity) for it in params.blocks)]):
        effect = f"is held below the {fastest:g} m/s that it is given"
        yield params.motion_limit * params.spacing / fastest, "motion_limit", effect
