"""Exports a vehicle as the two files that NVIDIA's PhysX 5 samples load."""

import contextlib
import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import asdict, replace

from sandbox.documents.differences import by_wheel, change_lines
from sandbox.documents.files import blaming, replacing
from sandbox.documents.legacy_models import GRAVITY
from sandbox.documents.physx import remarks, rules
from sandbox.documents.physx.blocks import base_blocks, drivetrain_blocks, patched
from sandbox.documents.physx.importing import files_behind, import_physx, vehicle_of
from sandbox.documents.physx.links import DIFFERENTIALS, RATIOS, Table, at
from sandbox.documents.physx.reading import json_text
from sandbox.documents.physx.simplifying import simplified
from sandbox.documents.vehicle_file import DifferentialBlock, VehicleDocument
from sandbox.errors import InputError
from sim import ParameterError
from sim.parameters.validation import validated
from sim.vehicle import VehicleParams
from sim.vehicle.parameters.layout import as_driven, enabled_wheels


class PhysxExport(NamedTuple):
    """What an export wrote, and a line on each thing that its user must know."""

    vehicle: VehicleDocument
    files: list[Path]
    changed: list[str] | None  # Since import; None if it was never imported.
    converted: list[str]  # With the error of each fit.
    not_reproduced: list[str]
    set_in_code: list[str]

    def report(self) -> str:
        """Return all of that as text."""
        lines = []
        for heading, items in (
            ("Changed since import", [] if self.changed is None else self.changed or ["nothing"]),
            ("Converted for PhysX", self.converted),
            ("PhysX will not reproduce", self.not_reproduced),
            ("Set in your code", self.set_in_code),
        ):
            lines += [f"{heading}:", *(f"  - {it}" for it in items)] if items else []
        return "\n".join([*lines, f"Wrote {' and '.join(map(str, self.files))}"])

    def preview(self) -> VehicleDocument:
        """Import the written files, and add what is to be set in code."""
        own = self.vehicle
        read, driven = import_physx(*self.files, differential=_block_of(own)), as_driven(own.params)
        in_files = "jounce", "force_origin", "project_force", "force", "limit_expansion"
        model = {name: getattr(read.suspension_model, name) for name in in_files}
        wheels = [
            replace(new, tire=replace(new.tire, surfaces=old.tire.surfaces))
            for new, old in zip(read.wheels, own.wheels, strict=False)
        ]
        kept = "substeps", "slow_substeps", "slow_speed", "colour", "body", "trailer", "game"
        preview = replace(
            read,
            **{name: getattr(own, name) for name in kept},
            name=f"{own.name[:180]} as exported",
            assumptions=tuple(f"Set in code: {it}" for it in self.set_in_code[:100]),
            chassis=replace(own.chassis, mass=read.chassis.mass, inertia=read.chassis.inertia),
            wheels=tuple(wheels),
            anti_roll_bars=driven.anti_roll_bars,
            ackermann=read.ackermann + driven.ackermann[1:],
            suspension_model=replace(own.suspension_model, **model, push_back=False),
            tire_model=replace(own.tire_model, slip="standard"),
        )
        return validated(preview, VehicleDocument)


def files_for(vehicle: VehicleParams, folder: str | Path) -> list[Path]:
    """Return the files that an export to a folder writes."""
    return [Path(folder, "Base.json"), Path(folder, f"{vehicle.drive.title()}Drive.json")]


def export_physx(
    vehicle: VehicleDocument | VehicleParams,
    folder: str | Path,
    *,
    scale: float | None = None,
    gravity: float = GRAVITY,
    force: bool = False,
) -> PhysxExport:
    """Write ``Base.json`` and the drivetrain's file: both or, if something is refused, neither.

    ``scale`` is the game's units in a metre: by default as imported, or else 1. A legacy spring
    keeps its ride height under ``gravity``. Only with ``force`` is a file replaced.
    """
    if scale is not None and not 1e-3 <= scale <= 1e6:
        raise InputError(f"scale: {scale:g} is outside 0.001 to 1e+06 units in a metre")
    if not 0.0 <= gravity < math.inf:
        raise InputError(f"gravity: {gravity:g} is not a size in m/s², of 0 or more")
    with blaming(getattr(vehicle, "name", "the vehicle")):
        vehicle = validated(asdict(vehicle), VehicleDocument)
        if not vehicle.axles:
            raise ParameterError("axles", "PhysX needs at least one")
        standard, converted = simplified(vehicle.params, gravity)
        base, drive, changed = _blocks_of(vehicle, standard, scale)
        converted += by_wheel(_mended(base, drive, standard))
    files = files_for(vehicle, folder)
    _write({files[0]: base, files[1]: drive}, force)
    lost, in_code = (
        remarks.not_reproduced(vehicle),
        remarks.set_in_code(vehicle, _block_of(vehicle)),
    )
    return PhysxExport(vehicle, files, changed, converted, list(lost), list(in_code))


def _block_of(vehicle: VehicleParams) -> DifferentialBlock:
    kind = vehicle.differential.type if vehicle.drive == "engine" else "multi_wheel"
    return "four_wheel" if kind == "legacy_four_wheel" else kind


def _blocks_of(
    vehicle: VehicleDocument, standard: VehicleParams, scale: float | None
) -> tuple[Table, Table, list[str] | None]:
    """Return the two files, on top of any that it came from, and what has changed since."""
    if not vehicle.physx:
        return base_blocks(standard, scale or 1.0), drivetrain_blocks(standard, scale or 1.0), None
    old_base, old_drive = files_behind(vehicle.physx)
    imported = vehicle_of(old_base, old_drive, vehicle.physx.differential).params
    old_scale = at(old_base.known, "Scale.Scale")
    scale = scale or old_scale
    base = patched(old_base.written, base_blocks(imported, old_scale), base_blocks(standard, scale))
    drive = drivetrain_blocks(standard, scale)
    if imported.drive == standard.drive:
        before = drivetrain_blocks(imported, old_scale)
        if standard.drive == "engine":
            _keep_unused_shares(old_drive.known, before, drive, imported, standard)
            _keep_unused_shifts(old_drive.known, before, drive)
        drive = patched(old_drive.written, before, drive)
    return base, drive, change_lines(imported, vehicle.params)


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
            with blaming(path.parent):
                if not force and path.exists():
                    raise InputError(
                        f"{path}: the file exists; name another folder, or replace it with --force"
                    )
                path.parent.mkdir(parents=True, exist_ok=True)
            written.enter_context(replacing(path)).write_bytes(json_text(blocks).encode())
