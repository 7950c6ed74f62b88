"""Vehicle files: the engine's parameters, with a name and a look."""

from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

from sandbox.documents.files import ASSETS, blaming, locate
from sandbox.documents.toml_files import Colour, Name, as_base, read_document
from sim.parameters.declare import about
from sim.parameters.validation import validated
from sim.vehicle import VehicleParams, running_order

FORMAT, VERSION = "jounce-vehicle", 1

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


class VehicleDocument(VehicleParams, frozen=True):
    """A vehicle as a file holds it."""

    name: Annotated[Name, about("", "What the window calls it.")] = "Vehicle"
    colour: Annotated[Colour, about("", "Its paint, as #rrggbb.")] = "#d1352b"
    body: Annotated[BodyStyle, about("", "How it is drawn; auto goes by its wheels.")] = "auto"
    assumptions: Annotated[
        tuple[str, ...], about("", "What an import had to make up.", most=100)
    ] = ()

    @property
    def params(self) -> VehicleParams:
        """The part that the engine takes."""
        return as_base(self, VehicleParams)


def load_vehicle(name: str | Path, beside: Path = Path()) -> VehicleDocument:
    """Read a vehicle file, or a bundled vehicle by its name."""
    path = locate(name, ASSETS / "vehicles", "vehicle", beside)
    data = read_document(path, FORMAT, VERSION)
    with blaming(path):
        if isinstance(data.get("wheels"), list):
            shared = data.pop("every_wheel", {})
            data["wheels"] = [_merged(shared, wheel) for wheel in data["wheels"]]
        vehicle = validated(data, VehicleDocument)
        running_order(vehicle)  # It refuses an unknown component.
        return vehicle


def _merged(shared: Any, own: Any) -> Any:
    if isinstance(shared, dict) and isinstance(own, dict):
        return shared | {key: _merged(shared.get(key), value) for key, value in own.items()}
    return own
