"""What a variant changes, in words; and the settings that give it another step."""

import math

from sandbox.documents.cast import Cast
from sandbox.documents.changes import Roster
from sandbox.documents.differences import change_lines
from sandbox.timeline.frame import Tuning
from sim import Timing


def changes_of(cast: Cast, before: Tuning, after: Tuning) -> list[str]:
    """Return a line for each parameter that differs. Wheels that change alike share one."""
    pairs: list[tuple[str, object, object]] = [("", before.settings, after.settings)]
    for vehicle in cast.vehicles:
        owner = "" if vehicle is cast.vehicles[0] else f"vehicle {vehicle.id}: "
        pairs.append((owner, before.params_of(vehicle), after.params_of(vehicle)))
    for it in cast.members:
        pairs.append((f"{it.name}: ", before.member_params(it), after.member_params(it)))
    rosters = Roster(cast, before.changes), Roster(cast, after.changes)
    for number in (*after.changes.actors, *after.changes.joints):
        pairs.append((f"{number}: ", rosters[0].tunable(number), rosters[1].tunable(number)))

    return [
        owner + line
        for owner, old, new in pairs
        if old is not new
        for line in change_lines(old, new)
    ]


def timing_for(rate: float, factor: float) -> Timing:
    """Return the timing with which a scene of some rate is stepped ``factor`` times as often."""
    if factor == 1.0:
        return Timing()
    substep, most = min(1.0 / (rate * factor), 0.999), max(math.ceil(factor), 8)
    return Timing("variable" if factor > 1.0 else "fixed", substep, most)


def step_rate(timing: Timing, rate: float) -> float:
    """Return how many times a second a scene is really stepped."""
    if timing.mode == "fixed":
        return 1.0 / timing.substep
    return rate * max(1, min(math.ceil(1.0 / rate / timing.substep - 1e-9), timing.max_substeps))
