"""Imports a PhysX 5 vehicle. It keeps its own axes, and its lengths are converted to metres."""

from collections.abc import Iterable
from functools import reduce
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from sandbox.documents.chassis_estimate import estimate_chassis_box
from sandbox.documents.files import blaming
from sandbox.documents.overrides import vehicle_overridden
from sandbox.documents.physx import links
from sandbox.documents.physx.assumptions import assumptions_of
from sandbox.documents.physx.links import DIFFERENTIALS, RESPONSES, Link, Table, at, put
from sandbox.documents.physx.reading import PhysxFile, brief_text, parsed, read_physx
from sandbox.documents.vehicle_file import DifferentialBlock, PhysxOrigin, VehicleDocument
from sandbox.errors import InputError
from sim import ParameterError, Quat
from sim.maths.rotation import normalised
from sim.maths.vector import basis
from sim.parameters.paths import join, unknown_name
from sim.parameters.validation import validated
from sim.vehicle.parameters.drive import MAX_WHEELS


def import_physx(
    *paths: str | Path,
    differential: DifferentialBlock = "multi_wheel",
    overrides: Iterable[str] = (),
) -> VehicleDocument:
    """Read a base file and a drivetrain file, in either order.

    The JSON is only half a car. The result's ``assumptions`` say how the rest was filled in, and
    ``overrides`` such as ``"substeps=12"`` change that.
    """
    base, drive = _paired([read_physx(Path(path)) for path in paths])
    assumed = vehicle_of(base, drive, differential)
    vehicle = reduce(vehicle_overridden, overrides := list(overrides), assumed)
    if (kind := vehicle.differential.type) != differential and kind != "legacy_four_wheel":
        vehicle = vehicle_of(base, drive, kind)  # That block has its own shares.
        vehicle = reduce(vehicle_overridden, overrides, vehicle)
    return replace(vehicle, assumptions=assumptions_of(vehicle, assumed, base, drive))


def files_behind(origin: PhysxOrigin) -> tuple[PhysxFile, PhysxFile]:
    """Return the base file and the drivetrain file that a vehicle keeps."""
    return _paired([parsed(getattr(origin, it), f"physx.{it}") for it in ("base", "drivetrain")])


def length_scale_of(vehicle: VehicleDocument) -> float:
    """Return how many of its game's units make a metre."""
    if vehicle.game.scale:
        return vehicle.game.scale
    return float(at(files_behind(vehicle.physx)[0].known, "Scale.Scale")) if vehicle.physx else 1.0


def _paired(files: list[PhysxFile]) -> tuple[PhysxFile, PhysxFile]:
    bases, drives = ([it for it in files if (it.kind == "Base") is want] for want in (True, False))
    if len(bases) != 1 or len(drives) != 1:
        raise InputError(
            f"{' and '.join(it.source for it in files)}: a PhysX vehicle is one Base.json with "
            f"one EngineDrive.json or DirectDrive.json, but this is {len(bases)} base and "
            f"{len(drives)} drivetrain files"
        )
    return bases[0], drives[0]


def vehicle_of(base: PhysxFile, drive: PhysxFile, block: DifferentialBlock) -> VehicleDocument:
    """Return the vehicle that two files describe, with the usual assumptions."""
    if block not in DIFFERENTIALS:
        raise InputError(f"differential: {unknown_name(str(block), DIFFERENTIALS, 'block')}")
    pairs = drive.known.get(DIFFERENTIALS[block]) or {}
    draft = _Draft(base, (*pairs.get("FrontWheelIds", ()), *pairs.get("RearWheelIds", ())))
    with blaming(base.source):
        draft.add_base()
    with blaming(drive.source):
        draft.add_drivetrain(drive, block)
    vehicle = draft.checked(f"{base.source} and {drive.source}")
    chassis = replace(vehicle.chassis, boxes=(estimate_chassis_box(vehicle),))
    origin = PhysxOrigin(brief_text(base.written), brief_text(drive.written), block).sealed()
    with blaming(base.source):
        return validated(replace(vehicle, chassis=chassis, physx=origin), VehicleDocument)


class _Draft:
    """A vehicle's data, and the file and key that each value came from."""

    def __init__(self, base: PhysxFile, also_named: Iterable[int]) -> None:
        name = Path(base.source).stem.removesuffix("Base").strip("_- ")[:200]
        name = name.encode(errors="replace").decode() or "PhysX vehicle"
        self._data: Table = {"name": name, "colour": "#2f7fd1", "behaviour": "physx"}
        self._file, self._metres = base, 1.0 / at(base.known, "Scale.Scale")
        self._ids = links.wheels_of(base.known)
        self._count = max(*self._ids, *(it for it in also_named if it < MAX_WHEELS), 0) + 1
        self._keys: dict[str, str] = {}

    def checked(self, source: str) -> VehicleDocument:
        """Refuse a bad value by the name that its file has for it."""
        try:
            return validated(self._data, VehicleDocument)
        except ParameterError as error:
            path = error.path
            while path and path not in self._keys:
                path = path.rpartition(".")[0]
            place = f"{self._keys[path]}, read as {error.path}" if path else source
            raise InputError(f"{place}: {error.reason if path else error}") from None

    def _set(self, path: str, key: str, value: Any) -> None:
        put(self._data, path, value)
        self._keys[path] = f"{self._file.source}: {key}"

    def _copy(self, some: Iterable[Link]) -> None:
        for it in some:
            self._set(it.path, it.key, it.scaled(at(self._file.known, it.key), self._metres))

    def _part(self, path: str, some: Iterable[Link], blocks: Table, wheel: str = "") -> Table:
        part: Table = {}
        for link in some:
            put(part, link.path, link.scaled(at(blocks, link.key), self._metres))
            self._keys[join(path, link.path)] = f"{self._file.source}: {link.key}{wheel}"
        return part

    def add_base(self) -> None:
        base = self._file.known
        self._copy(links.BASE)
        self._set("axles", "AxleDescription", [it["WheelIds"] for it in base["AxleDescription"]])
        for name, key in ("forward", "LngAxis"), ("up", "VrtAxis"):
            code = base["Frame"][key]
            self._set(f"chassis.{name}", f"Frame.{key}", basis(code // 2) * (-1.0) ** code)
        for name in "brake", "handbrake", "steer":
            self._add_response(name)
        if base["AckermannParams"]["Strength"]:
            self._data["ackermann"] = [self._part("ackermann.0", links.ACKERMANN, base)]
        by_cylinder = at(base, "SuspensionStateCalculationParams.JounceCalculationType")
        self._data["suspension_model"]["jounce"] = "cylinder" if by_cylinder else "ray"
        # An id that no axle has is a disabled wheel, whose numbers do not matter.
        ids = [it if it in self._ids else self._ids[0] for it in range(self._count)]
        self._data["wheels"] = [self._wheel(it) for it in ids]

    def _wheel(self, wheel: int) -> Table:
        entries = {}
        for block in links.WHEEL_BLOCKS:
            found = [it for it in self._file.known[block] if it["WheelId"] == wheel]
            if len(found) != 1:
                many = f"{len(found)} entries" if found else "no entry"
                raise ParameterError(block, f"has {many} for wheel {wheel}")
            entries[block] = found[0]
        data = self._part(f"wheels.{wheel}", links.WHEEL, entries, f" of wheel {wheel}")
        for name in "attachment_rotation", "wheel_rotation":
            if sum(it * it for it in data["suspension"][name]) > 0.25:
                data["suspension"][name] = normalised(Quat(*data["suspension"][name]))
        data["tire"]["trail"] = self._metres  # PhysX takes one unit of length.
        return data

    def _by_wheel(self, numbers: Iterable[float]) -> list[float]:
        return [*numbers, *[0.0] * self._count][: self._count]

    def _add_response(self, name: str) -> None:
        key = RESPONSES[name]
        block, shares = self._file.known[key], f"{key}.WheelResponseMultipliers"
        if (count := len(block["WheelResponseMultipliers"])) <= max(self._ids):
            raise ParameterError(shares, f"has {count} numbers, and none for wheel {count}")
        self._set(f"{name}.wheels", shares, self._by_wheel(block["WheelResponseMultipliers"]))
        points = [
            (row["Throttle"], speed * self._metres, response)
            for row in block["NonLinearResponse"]
            for speed, response in row["ResponseCurve"]
        ]
        self._set(f"{name}.nonlinear", f"{key}.NonLinearResponse", points)

    def add_drivetrain(self, file: PhysxFile, block: DifferentialBlock) -> None:
        self._file = file
        if file.kind == "DirectDrive":
            if block != "multi_wheel":
                raise ParameterError("", f"a direct drive has no {block} differential")
            self._data["drive"] = "direct"
            self._copy(links.DIRECT_DRIVE)
            self._add_response("direct_drive")
            return
        self._copy(links.ENGINE_DRIVE)
        clutch = self._data["clutch"]
        clutch["accuracy"] = "exact" if at(file.known, "ClutchParams.AccuracyMode") else "estimate"
        clutch["iterations"] = max(clutch["iterations"], 1)
        self._add_gears()
        self._add_differential(block)

    def _add_gears(self) -> None:
        drive, key = self._file.known, "GearboxParams.Ratios"
        ratios, neutral = at(drive, key), at(drive, "GearboxParams.NeutralGear")
        if list(ratios[neutral : neutral + 1]) != [0.0]:
            raise ParameterError(key, f"must have a 0 at NeutralGear, which is {neutral}")
        forward = _unpadded(ratios[neutral + 1 :])
        self._set("gearbox.forward", key, forward)
        self._set("gearbox.reverse", key, [-it for it in reversed(ratios[:neutral])])
        for name, key in ("up", "AutoboxParams.UpRatios"), ("down", "AutoboxParams.DownRatios"):
            self._set(f"autobox.{name}", key, at(drive, key)[neutral + 1 :][: len(forward)])
        self._data["autobox"]["pull_away"] = "at_once"

    def _add_differential(self, block: DifferentialBlock) -> None:
        """Keep the slip limits and the tracks whichever block is chosen: the type may change."""
        drive, key = self._file.known, DIFFERENTIALS[block]
        if not drive[key]:
            raise ParameterError(key, f"is missing, so the differential cannot be {block}")
        self._data["differential"] = {"type": block, "rate": 0.0}
        for name, ratios in links.RATIOS.items():
            shares = self._by_wheel(drive[key][ratios])
            self._set(f"differential.{name}", f"{key}.{ratios}", shares)
        if drive[DIFFERENTIALS["four_wheel"]]:
            self._copy(links.SLIP_LIMITS)
        if tank := drive[DIFFERENTIALS["tank"]]:
            tracks = _unpadded(tank["TankTracks"])
            if block == "tank" or len(tracks) <= 2:
                self._set("differential.tracks", "TankDifferentialParams.TankTracks", tracks)


def _unpadded(items: Iterable[Any]) -> list[Any]:
    kept = list(items)
    while kept and not kept[-1]:
        kept.pop()
    return kept
