"""``jounce import``. Each kind of file is one entry of ``KINDS``, and is known by its content."""

import pkgutil
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import typer

from sandbox.cli import options
from sandbox.errors import InputError


class Kind(NamedTuple):
    """Both functions are named as ``module:name``, and imported only when they are wanted."""

    what: str
    recognises: str  # Takes the first file's path.
    imports: str  # Takes the ``Request``.
    takes: tuple[str, ...] = ()  # The options that apply, as in "--set". Any other is refused.
    writes: str = ".toml"  # How the output's name must end.


_OF_WORLDS = "--vehicle", "--friction", "--set"

KINDS = (
    Kind(
        "PhysX 5's Base.json with its EngineDrive.json or DirectDrive.json",
        "sandbox.documents.physx.reading:is_physx",
        "sandbox.cli.import_physx:import_vehicle",
        ("--differential", "--set"),
    ),
    Kind(
        "a game's CSV log, whose header names time, px, py, pz, qx, qy, qz and qw",
        "sandbox.documents.log_csv:is_log",
        "sandbox.cli.import_log:import_log",
        (
            *("--vehicle", "--differential", "--frame", "--scale", "--mesh", "--mesh-frame"),
            *("--mesh-scale", "--rate", "--inputs", "--neutral-gear", "--positive-steer"),
            *("--centre-of-mass", "--set"),
        ),
        ".mcap",
    ),
    Kind(
        "a heightmap, as a picture or raw",
        "sandbox.documents.worlds.height_files:is_heightmap",
        "sandbox.cli.import_world:from_heightmap",
        (*_OF_WORLDS, "--width", "--height"),
    ),
    Kind(
        "an OBJ, STL or glTF mesh",
        "sandbox.documents.mesh_files:mesh_kind",
        "sandbox.cli.import_world:from_mesh",
        (*_OF_WORLDS, "--frame", "--scale", "--into"),
    ),
    Kind(
        "a track's centre line, whose header names x, y and its widths",
        "sandbox.documents.worlds.centre_line:is_centre_line",
        "sandbox.cli.import_world:from_centre_line",
        (*_OF_WORLDS, "--frame", "--scale", "--width"),
    ),
    Kind(
        "a Magic Formula .tir file",
        "sandbox.documents.parts.tir_file:is_tir",
        "sandbox.cli.import_parts:import_tire",
        ("--into", "--tire-model", "--axle", "--set"),
    ),
    Kind(  # Most tables could be one, so it comes last.
        "an engine's curve, as a dyno's CSV or a .lut",
        "sandbox.documents.parts.dyno:is_curve",
        "sandbox.cli.import_parts:import_curve",
        ("--into", "--rpm-column", "--torque-column", "--torque-unit", "--set"),
    ),
)


class Request(NamedTuple):
    """The command's arguments."""

    files: list[Path]
    output: Path
    force: bool
    vehicle: list[str] | None
    differential: str | None
    frame: str | None
    scale: float | None
    mesh: Path | None
    mesh_frame: str | None
    mesh_scale: float | None
    rate: float | None
    inputs: Path | None
    neutral_gear: int | None
    positive_steer: str | None
    centre_of_mass: str | None
    width: float | None
    height: float | None
    frictions: list[str] | None
    into: str | None
    overrides: list[str] | None
    rpm_column: int | None
    torque_column: int | None
    torque_unit: str | None
    tire_model: Literal["magic_formula", "physx"] | None
    axles: list[int] | None


def _option(name: str, metavar: str, meaning: str) -> object:
    return typer.Option(name, metavar=metavar, help=meaning, show_default=False)


_FRAME = "The file's axes, as in +x,+z or +x,+z,left-handed. For a log, by default the vehicle's."
_MESH = "By default the log's, or for glTF its own."


def import_files(
    context: typer.Context,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="What to import.")],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="OUT", help="What to write.")],
    vehicle: options.Vehicle = None,
    differential: Annotated[
        Literal["multi_wheel", "four_wheel", "tank"] | None,
        typer.Option("--differential", help="Which block of PhysX's EngineDrive.json to use."),
    ] = None,
    frame: Annotated[str | None, _option("--frame", "FORWARD,UP", _FRAME)] = None,
    scale: Annotated[
        float | None,
        _option("--scale", "N", "Its units in a metre. For a log, by default the vehicle's."),
    ] = None,
    mesh: Annotated[Path | None, _option("--mesh", "FILE", "The level: OBJ, STL or glTF.")] = None,
    mesh_frame: Annotated[str | None, _option("--mesh-frame", "FORWARD,UP", _MESH)] = None,
    mesh_scale: Annotated[float | None, _option("--mesh-scale", "N", _MESH)] = None,
    rate: Annotated[
        float | None, _option("--rate", "HZ", "The game's physics steps in a second.")
    ] = None,
    inputs: Annotated[
        Path | None, _option("--inputs", "FILE.csv", "The commands, if the log lacks them.")
    ] = None,
    neutral_gear: Annotated[
        int | None, _option("--neutral-gear", "N", "By default 0, or a PhysX vehicle's own.")
    ] = None,
    positive_steer: Annotated[
        Literal["left", "right"] | None,
        _option("--positive-steer", "left|right", "By default left, or right if left-handed."),
    ] = None,
    centre_of_mass: Annotated[
        str | None, _option("--centre-of-mass", "X,Y,Z", "From the point whose pose is logged.")
    ] = None,
    width: Annotated[
        float | None, _option("--width", "M", "Of a whole heightmap, or of a track's road.")
    ] = None,
    height: Annotated[float | None, _option("--height", "M", "Of a heightmap's white.")] = None,
    frictions: Annotated[
        list[str] | None,
        _option("--friction", "MATERIAL=N", "A world's friction for tires. May be repeated."),
    ] = None,
    into: Annotated[str | None, _option("--into", "VEHICLE", "The vehicle to change.")] = None,
    overrides: options.Overrides = None,
    rpm_column: Annotated[
        int | None, _option("--rpm-column", "N", "A curve's column of speed, from 1.")
    ] = None,
    torque_column: Annotated[
        int | None, _option("--torque-column", "N", "Its column of torque or power, from 1.")
    ] = None,
    torque_unit: Annotated[
        str | None, _option("--torque-unit", "UNIT", "Such as Nm, lb-ft, hp, PS, kW or 0.1Nm.")
    ] = None,
    tire_model: Annotated[
        Literal["magic_formula", "physx"] | None,
        _option("--tire-model", "magic_formula|physx", "Which is to follow a .tir file."),
    ] = None,
    axles: Annotated[
        list[int] | None,
        _option("--axle", "N", "Fit a tire to this axle, from 0. May be repeated."),
    ] = None,
    force: options.Force = False,
    _: options.Plugins = None,
) -> None:
    """Turn your own files into a vehicle, a scene or a recording."""
    from sandbox.documents.files import blaming, refuse_pointer

    given = locals()
    with blaming(files[0]):
        with files[0].open("rb") as file:
            refuse_pointer(files[0], file.read(64))
        likeliest = sorted(KINDS, key=lambda it: bool(into) and "--into" not in it.takes)
        kind = next((it for it in likeliest if pkgutil.resolve_name(it.recognises)(files[0])), None)
    if not kind:
        raise InputError(f"{files[0]}: {_why_unknown(files[0], output)}")
    options.refuse_others(
        context, ("--output", "--force", "--plugin", *kind.takes), f"{files[0]}, {kind.what}"
    )
    if output.suffix.lower() != kind.writes:
        raise InputError(f"{output}: to import {files[0]}, end the name in {kind.writes}")
    options.refuse_missing_folder(output)
    changed = "output", "into"  # With --force, a vehicle may be changed where it is.
    named = [it for name, it in given.items() if name not in changed and isinstance(it, str | Path)]
    options.refuse_overwriting([output], [*files, *(vehicle or ()), *named], force, documents=True)
    pkgutil.resolve_name(kind.imports)(Request(*(given[name] for name in Request._fields)))


def _why_unknown(path: Path, output: Path) -> str:
    from sandbox.documents.migration.reading import is_old_vehicle

    if path.suffix.lower() in (".json", ".toml") and is_old_vehicle(path):
        return f"these are parameters of PhysX 3 or 4; run jounce migrate {path} -o {output}"
    known = "; or ".join(it.what for it in KINDS)
    return f"this is nothing that can be imported, which is {known}. For PhysX 3 or 4, use migrate"
