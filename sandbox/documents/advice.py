"""Notices for a vehicle that is valid, but will not do what its script asks."""

from collections.abc import Iterator

from sandbox.documents.scene_file import Entrant


def advice_on(entrant: Entrant) -> Iterator[str]:
    """Yield the reasons, if any, why a vehicle will stand still or ignore a command."""
    vehicle, differential = entrant.document, entrant.document.differential
    gears = {cue.gear for cue in entrant.script if isinstance(cue.gear, int)}
    if vehicle.drive == "direct":
        if not (vehicle.direct_drive.torque and any(vehicle.direct_drive.wheels)):
            yield "no wheel is driven: set direct_drive.torque and direct_drive.wheels"
        return
    shares = zip(differential.torque_ratios, differential.speed_ratios, strict=False)
    if differential.type != "legacy_four_wheel" and not any(
        torque * speed for torque, speed in shares
    ):
        yield "no wheel is driven: give one both its differential.torque_ratios and speed_ratios"
    if entrant.script and vehicle.autobox.pull_away == "never" and not gears:
        yield "it will stay in neutral: give the script a gear, or set autobox.pull_away"
    thrusts = (cue.thrust_0 or cue.thrust_1 for cue in entrant.script)  # type: ignore[attr-defined]
    if entrant.script and differential.type == "tank" and not any(thrusts):
        yield "its script will not move it: give that thrust_0 and thrust_1, or drive by the keys"
    for gear in sorted(gears):
        if not -len(vehicle.gearbox.reverse) <= gear <= len(vehicle.gearbox.forward):
            yield f"it has no gear {gear}, and will ignore the request"
