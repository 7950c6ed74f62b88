"""``migrate``: a vehicle of PhysX 3 or 4 becomes one of PhysX 5, with a report."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from sandbox.documents.chassis_estimate import estimate_chassis_box
from sandbox.documents.files import blaming
from sandbox.documents.migration import report, ride_height, units
from sandbox.documents.migration.controls import migrate_controls
from sandbox.documents.migration.corners import migrate_corners
from sandbox.documents.migration.drivetrain import migrate_drivetrain
from sandbox.documents.migration.ledger import Ledger, OldValue, Step
from sandbox.documents.migration.reading import contents_of, read_old
from sandbox.documents.migration.whole_car import migrate_chassis, migrate_models
from sandbox.documents.vehicle_file import VehicleDocument
from sim import ParameterError
from sim.parameters.validation import validated

_REMOVED = (
    "Input smoothing, the steer-against-speed table, telemetry, the three-wheel modes, "
    "PxVehicleModifyWheelContacts, PxVehicleSetSweepHitRejectionAngles and "
    "PxVehicleSetMaxHitActorAcceleration are gone. Steering is one command: right - left"
)
_STILL = 2e-3  # m; a car whose height ranges further has not come to rest.


class Migration(NamedTuple):
    """A migrated vehicle, and how it came about. Lengths are in metres."""

    vehicle: VehicleDocument
    steps: tuple[Step, ...]
    dropped: tuple[tuple[OldValue, str], ...]  # What has no counterpart, each with the reason.
    changes: tuple[str, ...]  # In behaviour.
    doubts: tuple[str, ...]  # The first of those, which suggest a mistake in the old parameters.
    gravity: float
    old_ride_height: float | None  # Of the centre of mass; None if a spring was at its limit.

    def report(self) -> str:
        """Return the whole account. It simulates the car at rest, to check its ride height."""
        sections = (
            report.table_of(self.steps),
            report.section("No counterpart", [*report.dropped_lines(self.dropped), _REMOVED]),
            report.section("What will behave differently", self.changes),
            report.section("Ride height of the centre of mass", self._heights()),
        )
        return "\n\n".join(sections)

    def _heights(self) -> list[str]:
        height, swing = ride_height.simulated_ride_height(self.vehicle, self.gravity)
        before = "not worked out, as a spring was at the end of its travel"
        if self.old_ride_height is not None:
            before = f"{self.old_ride_height:.4f} m, where the old springs balance"
        lines = [
            f"Old: {before}",
            f"New: {height:.4f} m, after simulating {ride_height.SETTLING_SECONDS} s at 60 Hz",
        ]
        if swing > _STILL:
            lines += [f"It still moves by {swing * 1e3:.0f} mm. Check the dampers and the substeps"]
        return lines


def migrate(old: str | Path | Mapping[str, Any], *, keep_camber_thrust: bool = False) -> Migration:
    """Convert the parameters of PhysX 3 or 4, from a JSON or TOML file or from a dict like one.

    A positive camber stiffness pushes the other way in PhysX 5. The wheels keep their lean, unless
    ``keep_camber_thrust`` has the angles negated.
    """
    source = "the old parameters" if isinstance(old, Mapping) else Path(old)
    contents = old if isinstance(old, Mapping) else contents_of(Path(old))
    with blaming(source):
        reading = read_old(contents, source)
        ledger = Ledger(reading)
        units.refuse_forgotten_scale(ledger)
        migrate_chassis(ledger)
        migrate_corners(ledger, keep_camber_thrust)
        migrate_controls(ledger)
        migrate_drivetrain(ledger)
        migrate_models(ledger)
        _drop_what_is_unused(ledger)
        ledger.changes[:0] = doubts = tuple(units.doubts_on_units(ledger))
        is_named = "name" in reading.given or not isinstance(source, Path)
        vehicle = _vehicle_of(ledger, ledger.old.name if is_named else Path(source).stem[:200])
    accounts = tuple(ledger.steps), tuple(ledger.dropped), tuple(ledger.changes)
    return Migration(
        vehicle, *accounts, doubts, ledger.old.gravity, ride_height.old_ride_height(ledger.old)
    )


def _drop_what_is_unused(ledger: Ledger) -> None:
    used = {"name"} | {it.path for step in ledger.steps for it in step.old}
    used |= {it.path for it, _ in ledger.dropped}
    for path in ledger.given_paths():
        if path not in used:
            is_bias = ledger.old.drive == "4W" and path.endswith("Bias")
            user = "an open differential" if is_bias else f"the drive {ledger.old.drive}"
            ledger.drop(path, f"{user} did not use it")


def _vehicle_of(ledger: Ledger, name: str) -> VehicleDocument:
    try:
        vehicle = validated(ledger.data | {"name": name, "colour": "#2f7fd1"}, VehicleDocument)
    except ParameterError as error:
        steps = [it for it in ledger.steps if it.old and error.path.startswith(it.path)]
        origin = steps[0].old[0].path if steps else ""
        raise ParameterError(origin, f"once migrated, {error}") from None
    box = estimate_chassis_box(vehicle)
    size = " x ".join(f"{2 * half:.2f}" for half in box.half_extents)
    guess = f"chassis.boxes: one box of {size} m, estimated from the wheels and the inertia"
    chassis = replace(vehicle.chassis, boxes=(box,))
    ledger.warn(guess)
    return validated(replace(vehicle, chassis=chassis, assumptions=ledger.changes), VehicleDocument)
