"""Vehicle files: the engine's parameters, with a name, a look and perhaps a trailer."""

import zlib
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

from msgspec.structs import replace

from sandbox.documents.files import VEHICLES, blaming, locate
from sandbox.documents.machinery import Coupling
from sandbox.documents.model import Model
from sandbox.documents.toml_files import Colour, Name, as_base, read_document
from sandbox.errors import InputError
from sim import ParameterError, Solver
from sim.parameters.declare import Params, Vector, about, quantity
from sim.parameters.validation import validated
from sim.vehicle import VehicleParams, running_order

FORMAT, VERSION = "jounce-vehicle", 1
MAX_TRAILERS = 4
_TOO_MANY = f"a vehicle can have at most {MAX_TRAILERS} trailers behind it"


class Trailer(Params, frozen=True):
    """What a vehicle tows. It starts in line behind it, and brakes when that does."""

    vehicle: Annotated[
        "str | VehicleDocument",
        about("", "A bundled name, a vehicle file beside this one, or a table."),
    ]
    hitch: Annotated[Vector, about("m", "Where it is joined, in the towing chassis's frame.")]
    eye: Annotated[Vector, about("m", "The same point in the trailer's frame.")]
    joint: Coupling = Coupling()
    enabled: Annotated[bool, about("", "If not, it is left out of the scene.")] = True

    @property
    def document(self) -> "VehicleDocument":
        """The trailer's vehicle, which ``with_trailers_read`` has read."""
        if isinstance(self.vehicle, str):
            raise ParameterError("trailer.vehicle", f"refers to another file, {self.vehicle!r}")
        return self.vehicle


BodyStyle: TypeAlias = Literal[
    "auto",
    "coupe",
    "saloon",
    "hatchback",
    "offroader",
    "kart",
    "trike",
    "truck",
    "trailer",
    "tank",
    "boxes",
]


DifferentialBlock: TypeAlias = Literal["multi_wheel", "four_wheel", "tank"]


class PhysxOrigin(Params, frozen=True):
    """The PhysX 5 files that a vehicle came from. An export changes only what it must in them."""

    base: Annotated[str, about("", "The text of Base.json.")]
    drivetrain: Annotated[str, about("", "The text of EngineDrive.json or DirectDrive.json.")]
    differential: Annotated[DifferentialBlock, about("", "The block that was chosen.")] = (
        "multi_wheel"
    )
    checksum: Annotated[str, about("", "Of the rest, to notice an edit. If empty, none is.")] = ""

    def sealed(self) -> "PhysxOrigin":
        """Return it with the checksum of what it now holds, spaces and line ends aside."""
        text = "".join(f"{self.base}{self.drivetrain}{self.differential}".split())
        return replace(self, checksum=f"{zlib.crc32(text.encode()):08x}")

    @property
    def is_edited(self) -> bool:
        """Whether it has changed since the import."""
        return bool(self.checksum) and self != self.sealed()


class Game(Params, frozen=True):
    """What its game is like. A scene takes all but the scale on, as the vehicle is opened in it."""

    rate: Annotated[float, quantity("Hz", "Steps in each second.", 1, 10_000)] | None = None
    solver: Solver | None = None
    gravity: Annotated[float, quantity("m/s²", "Its size.")] | None = None
    scale: Annotated[float, quantity("", "Its units in a metre.", 1e-3, 1e6)] | None = None


class VehicleDocument(VehicleParams, frozen=True):
    """A vehicle as a file holds it."""

    name: Annotated[Name, about("", "What the window calls it.")] = "Vehicle"
    colour: Annotated[Colour, about("", "Its paint, as #rrggbb.")] = "#d1352b"
    body: Annotated[BodyStyle, about("", "How it is drawn; auto goes by its wheels.")] = "auto"
    model: Model | None = None
    assumptions: Annotated[
        tuple[str, ...], about("", "What an import had to make up.", most=100)
    ] = ()
    trailer: Trailer | None = None
    game: Game = Game()
    physx: PhysxOrigin | None = None

    @property
    def params(self) -> VehicleParams:
        """The part that the engine takes."""
        return as_base(self, VehicleParams)

    @property
    def trailers(self) -> list[Trailer]:
        """All that it tows, from the front."""
        trailer = self.trailer
        return [trailer, *trailer.document.trailers] if trailer and trailer.enabled else []


def load_vehicle(name: str | Path, beside: Path = Path()) -> VehicleDocument:
    """Read a vehicle file, or a bundled vehicle by its name, with the trailers that it names."""
    return _load(name, beside, ())


def with_trailers_read(vehicle: VehicleDocument, beside: Path) -> VehicleDocument:
    """Replace the name of each trailer behind a vehicle by its contents."""
    return _with_trailers(vehicle, beside, (None,))


def _load(name: str | Path, beside: Path, ahead: tuple[Path | None, ...]) -> VehicleDocument:
    """``ahead`` has the file of each vehicle in front of this one, or None for a table."""
    path = locate(name, VEHICLES, "vehicle", beside)
    data = read_document(path, FORMAT, VERSION)
    with blaming(path):
        if path.resolve() in ahead:
            raise InputError(f"{path} would tow itself, in a cycle without end")
        vehicle = vehicle_from(data)
        return _with_trailers(vehicle, path.parent, (*ahead, path.resolve()))


def _with_trailers(
    vehicle: VehicleDocument, beside: Path, train: tuple[Path | None, ...]
) -> VehicleDocument:
    running_order(vehicle)  # It refuses an unknown component.
    if not (trailer := vehicle.trailer):
        return vehicle
    if len(train) > MAX_TRAILERS:
        raise ParameterError("trailer", _TOO_MANY)
    try:
        if isinstance(trailer.vehicle, str):
            towed = _load(trailer.vehicle, beside, train)
        else:
            towed = _with_trailers(trailer.vehicle, beside, (*train, None))
    except InputError as error:
        raise ParameterError("trailer.vehicle", str(error)) from None
    except ParameterError as error:
        raise ParameterError(f"trailer.vehicle.{error.path}", error.reason) from None
    return replace(vehicle, trailer=replace(trailer, vehicle=towed))


def with_wheels_merged(data: dict[str, Any]) -> dict[str, Any]:
    """Return a vehicle's data with ``every_wheel`` worked into each of its wheels."""
    data = dict(data)
    if isinstance(data.get("wheels"), list):
        shared = data.pop("every_wheel", {})
        data["wheels"] = [_merged(shared, wheel) for wheel in data["wheels"]]
    return data


def with_train_merged(data: Any) -> Any:
    """Do that for a vehicle that is given as a table, and for the trailers that are."""
    if not isinstance(data, dict):
        return data
    data = with_wheels_merged(data)
    if isinstance(trailer := data.get("trailer"), dict) and "vehicle" in trailer:
        data["trailer"] = trailer | {"vehicle": with_train_merged(trailer["vehicle"])}
    return data


def vehicle_from(data: dict[str, Any]) -> VehicleDocument:
    """Check the data of a vehicle file. A trailer that it names is not read."""
    return validated(with_train_merged(data), VehicleDocument)


def _merged(shared: Any, own: Any) -> Any:
    if isinstance(shared, dict) and isinstance(own, dict):
        return shared | {key: _merged(shared.get(key), value) for key, value in own.items()}
    return own
