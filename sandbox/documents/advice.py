"""Notices for a vehicle that is valid, but will not do what its script asks."""

from collections.abc import Iterator, Sequence
from typing import Any

from sandbox.documents.scene_file import Entrant


def advice_on(entrant: Entrant) -> Iterator[str]:
    """Yield the reasons, if any, why a vehicle will stand still or ignore a command."""
    vehicle, differential = entrant.document, entrant.document.differential
    gears = {cue.gear for cue in entrant.script if isinstance(cue.gear, int)}
    if vehicle.drive == "direct":
        if not (vehicle.direct_drive.torque and any(vehicle.direct_drive.wheels)):
            yield "no wheel is driven: set direct_drive.torque and direct_drive.wheels"
        return
    if differential.type != "legacy_four_wheel" and not any(differential.torque_ratios):
        yield "no wheel is driven: set differential.torque_ratios"
    if entrant.script and vehicle.autobox.pull_away == "never" and not gears:
        yield "it will stay in neutral: give the script a gear, or set autobox.pull_away"
    cues: Sequence[Any] = entrant.script
    by_tracks = any(cue.thrust_0 is not None or cue.thrust_1 is not None for cue in cues)
    if not (any(vehicle.steer.wheels) or by_tracks) and any(cue.steer for cue in cues):
        yield "no wheel steers; a tank's script turns it by thrust_0 and thrust_1"
    for gear in sorted(gears):
        if not -len(vehicle.gearbox.reverse) <= gear <= len(vehicle.gearbox.forward):
            yield f"it has no gear {gear}, and will ignore the request"
