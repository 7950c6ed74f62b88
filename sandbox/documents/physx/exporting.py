"""Exports a vehicle as the two files that NVIDIA's PhysX 5 samples load."""

import contextlib
import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import asdict

from sandbox.documents.differences import by_wheel, change_lines, in_words
from sandbox.documents.files import blaming, refuse_replacing, rewriting
from sandbox.documents.game_notices import on_stored_files
from sandbox.documents.legacy_models import GRAVITY
from sandbox.documents.physx import remarks, rules
from sandbox.documents.physx.blocks import base_blocks, drivetrain_blocks, patched
from sandbox.documents.physx.importing import (
    files_behind,
    import_physx,
    length_scale_of,
    vehicle_of,
)
from sandbox.documents.physx.links import DIFFERENTIALS, RATIOS, Table, at
from sandbox.documents.physx.previewing import preview_of
from sandbox.documents.physx.reading import json_text
from sandbox.documents.physx.simplifying import simplified
from sandbox.documents.vehicle_file import DifferentialBlock, VehicleDocument
from sandbox.errors import InputError
from sim import ParameterError
from sim.parameters.validation import validated
from sim.vehicle import VehicleParams
from sim.vehicle.parameters.layout import enabled_wheels

_DRIVETRAINS = {"engine": "EngineDrive.json", "direct": "DirectDrive.json"}


class PhysxExport(NamedTuple):
    """What an export wrote, and a line on each thing that its user must know."""

    vehicle: VehicleDocument
    files: list[Path]
    changed: list[str] | None  # Since import; None if it was never imported.
    converted: list[str]  # With the error of each fit.
    not_reproduced: list[str]
    set_in_code: list[str]
    warnings: list[str]

    def report(self) -> str:
        """Return all of that as text."""
        lines = []
        for heading, items in (
            ("Changed since import", [] if self.changed is None else self.changed or ["nothing"]),
            ("Converted for PhysX", self.converted),
            ("PhysX will not reproduce", self.not_reproduced),
            ("Set in your code", self.set_in_code),
            ("Warnings", self.warnings),
        ):
            lines += [f"{heading}:", *(f"  - {it}" for it in items)] if items else []
        return "\n".join([*lines, f"Wrote {' and '.join(map(str, self.files))}"])

    def preview(self) -> VehicleDocument:
        """Import the written files, and add what is to be set in code."""
        read = import_physx(*self.files, differential=_block_of(self.vehicle))
        return preview_of(self.vehicle, read, self.set_in_code)


def files_for(vehicle: VehicleParams, folder: str | Path) -> list[Path]:
    """Return the files that an export to a folder writes."""
    return [Path(folder, "Base.json"), Path(folder, _DRIVETRAINS[vehicle.drive])]


def export_physx(
    vehicle: VehicleDocument | VehicleParams,
    folder: str | Path,
    *,
    scale: float | None = None,
    gravity: float | None = None,
    force: bool = False,
) -> PhysxExport:
    """Write ``Base.json`` and the drivetrain's file: both or, if something is refused, neither.

    ``scale`` is the game's units in a metre, and a legacy spring keeps its ride height under
    ``gravity``. By default they are the vehicle's, or else 1 and 9.81. Only with ``force`` is a
    file replaced.
    """
    if scale is not None and not 1e-3 <= scale <= 1e6:
        raise InputError(f"scale: {scale:g} is outside 0.001 to 1e+06 units in a metre")
    if gravity is not None and not 0.0 <= gravity < math.inf:
        raise InputError(f"gravity: {gravity:g} is not a size in m/s², of 0 or more")
    with blaming(getattr(vehicle, "name", "the vehicle")):
        vehicle = validated(asdict(vehicle), VehicleDocument)
        if not vehicle.axles:
            raise ParameterError("axles", "PhysX needs at least one")
        scale = scale or length_scale_of(vehicle)
        gravity = next(it for it in (gravity, vehicle.game.gravity, GRAVITY) if it is not None)
        standard, converted = simplified(vehicle.params, gravity)
        base, drive, changed = _blocks_of(vehicle, standard, scale)
        converted += by_wheel(_mended(base, drive, standard))
    files = files_for(vehicle, folder)
    _write({files[0]: base, files[1]: drive}, force)
    lost = list(remarks.not_reproduced(vehicle, scale))
    in_code = list(remarks.set_in_code(vehicle, _block_of(vehicle)))
    warnings = [*on_stored_files(vehicle), *_on_stale_files(files[1])]
    return PhysxExport(vehicle, files, changed, converted, lost, in_code, warnings)


def _on_stale_files(written: Path) -> Iterator[str]:
    for other in map(written.with_name, _DRIVETRAINS.values()):
        if other != written and other.exists():
            yield f"{other} is left from before, and is not this vehicle's: load {written.name}"


def _block_of(vehicle: VehicleParams) -> DifferentialBlock:
    kind = vehicle.differential.type if vehicle.drive == "engine" else "multi_wheel"
    return "four_wheel" if kind == "legacy_four_wheel" else kind


def _blocks_of(
    vehicle: VehicleDocument, standard: VehicleParams, scale: float
) -> tuple[Table, Table, list[str] | None]:
    """Return the two files, on top of any that it came from, and what has changed since."""
    if not vehicle.physx:
        return base_blocks(standard, scale), drivetrain_blocks(standard, scale), None
    old_base, old_drive = files_behind(vehicle.physx)
    imported = vehicle_of(old_base, old_drive, vehicle.physx.differential).params
    old_scale = at(old_base.known, "Scale.Scale")
    base = patched(old_base.written, base_blocks(imported, old_scale), base_blocks(standard, scale))
    _carry_unused_lengths(base, old_base.written, imported, standard, scale / old_scale)
    drive, changed = drivetrain_blocks(standard, scale), change_lines(imported, vehicle.params)
    if imported.drive == standard.drive:
        before = drivetrain_blocks(imported, old_scale)
        if standard.drive == "engine":
            _keep_unused_shares(old_drive.known, before, drive, imported, standard)
            _keep_unused_shifts(old_drive.known, before, drive)
            changed += _on_other_shares(before, drive, vehicle.physx.differential, standard)
        drive = patched(old_drive.written, before, drive)
    return base, drive, changed


def _carry_unused_lengths(
    base: Table, written: Table, imported: VehicleParams, vehicle: VehicleParams, factor: float
) -> None:
    """Fit the blocks that an import does not use to the scale, and to the wheels that are left."""

    def scaled(block: Table, *keys: str) -> Table:
        return block | {it: block[it] * factor for it in keys if it in block and factor != 1.0}

    gone = {*enabled_wheels(imported)} - {*enabled_wheels(vehicle)}
    if springs := written.get(key := "SuspensionForceLegacyParams"):
        base[key] = [scaled(it, "RestDistance") for it in springs if it["WheelId"] not in gone]
    if not (imported.ackermann or vehicle.ackermann):
        base["AckermannParams"] = scaled(written["AckermannParams"], "WheelBase", "TrackWidth")


def _keep_unused_shares(
    known: Table, before: Table, after: Table, imported: VehicleParams, vehicle: VehicleParams
) -> None:
    """Each differential has shares of its own, and only the one in use takes the vehicle's."""
    count, alike = len(imported.wheels), enabled_wheels(imported) == enabled_wheels(vehicle)
    for kind, block in DIFFERENTIALS.items():
        for key in RATIOS.values() if known[block] else ():
            before[block][key] = list(known[block][key][:count])
            if alike and kind != _block_of(vehicle):
                after[block][key] = list(before[block][key])


def _on_other_shares(
    before: Table, after: Table, chosen: DifferentialBlock, vehicle: VehicleParams
) -> Iterator[str]:
    """Tell of the shares that are replaced in a block which the import did not take."""
    for kind, block in DIFFERENTIALS.items():
        for key in RATIOS.values() if kind != chosen else ():
            old, new = before[block][key], after[block][key]
            if [*old, *[0.0] * (len(new) - len(old))] != new:
                own = f"; to drive with the block's own, import with --differential {kind}"
                change = f"{block}.{key}: {in_words(old)} to the vehicle's {in_words(new)}"
                yield change + own * (kind == _block_of(vehicle))


def _keep_unused_shifts(known: Table, before: Table, after: Table) -> None:
    """Keep the autobox's entries for reverse and neutral, which a vehicle does not have."""
    old, new = (at(it, "GearboxParams.NeutralGear") + 1 for it in (before, after))
    for key in "UpRatios", "DownRatios":
        written = known["AutoboxParams"][key]
        before["AutoboxParams"][key][:old] = written[:old]
        if old == new:
            after["AutoboxParams"][key][:new] = written[:old]


def _mended(base: Table, drive: Table, vehicle: VehicleParams) -> Iterator[str]:
    yield from rules.mend_base(base, base_blocks(vehicle, 1.0)["Frame"]["LatAxis"])
    used = DIFFERENTIALS[_block_of(vehicle)] if vehicle.drive == "engine" else ""
    yield from rules.mend_drivetrain(drive, base, used)


def _write(contents: dict[Path, Table], force: bool) -> None:
    with contextlib.ExitStack() as written:
        for path, blocks in contents.items():
            if not force:
                refuse_replacing(path)
            with blaming(path.parent):
                path.parent.mkdir(parents=True, exist_ok=True)
            written.enter_context(rewriting(path)).write_bytes(json_text(blocks).encode())
