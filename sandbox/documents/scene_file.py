"""Scene files. The world is in metres with y up, and a heading of 0 faces +z."""

from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

from msgspec.structs import replace

from sandbox.documents.character import CharacterEntry, ObstacleEntry
from sandbox.documents.cloth import ClothEntry
from sandbox.documents.driver import Driver
from sandbox.documents.files import SCENES, blaming, locate
from sandbox.documents.fluid import FluidEntry
from sandbox.documents.machinery import Chain, Figure, Link, Route
from sandbox.documents.navigation import BotEntry, GraphEntry
from sandbox.documents.network import NetworkEntry
from sandbox.documents.patterns import Pattern, copies
from sandbox.documents.raw_geometry import with_geometry_cooked
from sandbox.documents.script import Script
from sandbox.documents.toml_files import Colour, Name, read_document
from sandbox.documents.vehicle_file import (
    VehicleDocument,
    load_vehicle,
    with_trailers_read,
    with_train_merged,
)
from sandbox.errors import InputError
from sim import ActorSpec, ParameterError, Query, Settings
from sim.fluid.params import MAX_FLUIDS
from sim.parameters.declare import ORIGIN, Finite, Params, Size, Vector, about, quantity
from sim.parameters.validation import validated

FORMAT, VERSION = "jounce-scene", 1
MAX_SHAPES = 200_000
_LIMBS = 12

Degrees: TypeAlias = Annotated[float, quantity("°", "Turned to the left from +z.", -360, 360)]
GroundPoint: TypeAlias = tuple[Finite, Finite]


class Prop(ActorSpec, frozen=True, kw_only=True):
    """An actor, with how it looks and how it is repeated."""

    name: Annotated[Name, about("", "A single named actor gets columns in the CSV.")] = ""
    look: Annotated[
        Literal["plain", "ground", "crate", "ramp", "cone", "glass"], about("", "How it is drawn.")
    ] = "plain"
    colour: Annotated[Colour, about("", "As #rrggbb. Each look has a default.")] | None = None
    colours: Annotated[
        tuple[Colour, ...], about("", "Instead, one for each material of a mesh.", most=256)
    ] = ()
    angles: Annotated[Vector, about("°", "Turns about z, then x, then y, given as [x, y, z].")] = (
        ORIGIN
    )
    repeat: Pattern | None = None
    left_out: Annotated[
        tuple[int, ...], about("", "The copies of its repeat, counted from 0, that are not made.")
    ] = ()
    chain: Chain | None = None
    route: Route | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.route and self.motion != "kinematic":
            raise ValueError('only an actor with motion = "kinematic" can have a route')
        if self.left_out and (self.chain or not self.repeat):
            raise ValueError("left_out needs a repeat, and cannot go with a chain")
        if not all(0 <= it < copies(self.repeat) for it in self.left_out):
            raise ValueError(f"left_out must hold numbers from 0 to {copies(self.repeat) - 1}")
        if self.chain and not self.repeat and not self.chain.pinned:
            raise ValueError("a chain joins the copies of an actor, so it needs a repeat")


class Entrant(Params, frozen=True):
    """A vehicle in a scene. The first one is the user's."""

    vehicle: Annotated[
        str | VehicleDocument,
        about("", "A bundled name, a vehicle file beside the scene, or a table."),
    ]
    position: Annotated[Vector, about("m", "The ground under its centre of mass.")] = ORIGIN
    heading: Degrees = 0.0
    repeat: Pattern | None = None
    script: Script = ()
    name: Annotated[Name, about("", "For joints to know it by.")] = ""
    driver: Driver | None = None

    def __post_init__(self) -> None:
        if self.script and self.driver:
            raise ValueError("a vehicle can have a script or a driver, but not both")
        for before, after in pairwise(self.script):
            if after.time < before.time:
                raise ValueError(
                    f"the script goes back in time, from {before.time} to {after.time} s"
                )

    @property
    def document(self) -> VehicleDocument:
        """The vehicle, which ``load_scene`` has read."""
        assert isinstance(self.vehicle, VehicleDocument)
        return self.vehicle


class Strip(Params, frozen=True, tag="strip"):
    """A straight band of paint on the plane y = 0."""

    start: Annotated[GroundPoint, about("m", "One end, as [x, z].")]
    end: Annotated[GroundPoint, about("m", "The other end.")]
    width: Annotated[Size, about("m", "Its width.")]
    colour: Annotated[Colour, about("", "As #rrggbb.")] = "#e8e8e8"
    dashes: Annotated[int, quantity("", "How many pieces it is broken into.", 1, 1000)] = 1


class Circle(Params, frozen=True, tag="circle"):
    """A round band of paint on the plane y = 0."""

    centre: Annotated[GroundPoint, about("m", "Its centre, as [x, z].")]
    radius: Annotated[Size, about("m", "To the middle of the band.")]
    width: Annotated[Size, about("m", "Its width.")]
    colour: Annotated[Colour, about("", "As #rrggbb.")] = "#e8e8e8"


class Circuit(Params, frozen=True):
    """Times the laps of every vehicle."""

    gates: Annotated[
        tuple[Name, ...],
        about("", "Actors with triggers, to be passed in order from the start.", least=2, most=100),
    ]
    closed: Annotated[bool, about("", "Whether a lap ends at the first gate, or the last.")] = True

    def __post_init__(self) -> None:
        if len({*self.gates}) < len(self.gates):
            raise ValueError("gates names an actor twice")


CameraMode = Literal["chase", "bonnet", "wheel", "top", "orbit", "free"]


class CameraSetup(Params, frozen=True):
    """Where the camera starts. It follows the first vehicle, if there is one."""

    mode: Annotated[CameraMode, about("", "With no vehicle, the first three are orbit.")] = "chase"
    yaw: Annotated[float, quantity("°", "The way that it looks; 0 is ahead.", -360, 360)] = 0.0
    pitch: Annotated[float, quantity("°", "How far it looks down.", 0, 89)] = 14.0
    distance: Annotated[
        float, quantity("m", "From what it looks at, times a vehicle's size in cars.", 0.5, 2000)
    ] = 8.0
    target: Annotated[Vector, about("m", "What it looks at, if there is no vehicle.")] = ORIGIN


class SceneDocument(Params, frozen=True):
    """A scene as a file holds it. Once loaded it refers to no other file."""

    name: Annotated[Name, about("", "What the window calls it.")] = "Scene"
    rate: Annotated[float, quantity("Hz", "Steps in each second.", 1, 10_000)] = 60.0
    preview_time: Annotated[float, quantity("s", "The moment that a picture shows.", 0, 600)] = 1.0
    settings: Settings = Settings()
    camera: CameraSetup = CameraSetup()
    actors: Annotated[tuple[Prop, ...], about("", "Its actors.")] = ()
    vehicles: Annotated[tuple[Entrant, ...], about("", "Its vehicles.", most=1000)] = ()
    ragdolls: Annotated[tuple[Figure, ...], about("", "Its ragdolls.", most=1000)] = ()
    joints: Annotated[tuple[Link, ...], about("", "Its joints.", most=100_000)] = ()
    cloths: Annotated[tuple[ClothEntry, ...], about("", "Its cloths.", most=100)] = ()
    fluids: Annotated[tuple[FluidEntry, ...], about("", "Its fluids.", most=MAX_FLUIDS)] = ()
    characters: Annotated[
        tuple[CharacterEntry, ...], about("", "Its characters. The first is the user's.", most=1000)
    ] = ()
    obstacles: Annotated[
        tuple[ObstacleEntry, ...], about("", "Solids that only characters meet.", most=1000)
    ] = ()
    graphs: Annotated[tuple[GraphEntry, ...], about("", "Its path graph.", most=1)] = ()
    bots: Annotated[tuple[BotEntry, ...], about("", "Those that walk that.", most=1000)] = ()
    networks: Annotated[
        tuple[NetworkEntry, ...], about("", "How it is synchronised, and rehearsed.", most=1)
    ] = ()
    probes: Annotated[tuple[Query, ...], about("", "Queries to draw at every step.", most=100)] = ()
    markings: Annotated[tuple[Strip | Circle, ...], about("", "Paint, in order.", most=1000)] = ()
    circuit: Circuit | None = None
    logged: Annotated[
        tuple[Name, ...], about("", "Set by importing a log: the channels that it held.", most=100)
    ] = ()

    def __post_init__(self) -> None:
        if self.bots and not self.graphs:
            raise ValueError("bots need a path graph; add [[graphs]]")
        if self.networks and not self.vehicles:
            raise ValueError("a network needs a vehicle, for its client to drive")
        shapes = sum(max(len(it.shapes), 1) * copies(it.repeat) for it in self.actors)
        shapes += sum(copies(it.repeat) for it in self.vehicles)
        shapes += sum(_LIMBS * copies(it.repeat) for it in self.ragdolls)
        if shapes > MAX_SHAPES:
            raise ValueError(f"the scene has {shapes:,} shapes, and the limit is {MAX_SHAPES:,}")


def load_scene(name: str | Path) -> SceneDocument:
    """Read a scene file, or a bundled scene by its name, with the vehicles that it names."""
    path = locate(name, SCENES, "scene")
    if path.suffix.lower() == ".mcap":
        raise InputError(
            f"{path}: this is a recording, not a scene; to play it: jounce replay {path}"
        )
    data = read_document(path, FORMAT, VERSION)
    with blaming(path):
        return with_vehicles_read(scene_from(data), path.parent, path)


def scene_from(data: dict[str, Any]) -> SceneDocument:
    """Check the data of a scene file. The vehicles that it names are not read."""
    data = with_geometry_cooked(data)
    for entrant in data["vehicles"] if isinstance(data.get("vehicles"), list) else ():
        if isinstance(entrant, dict) and "vehicle" in entrant:
            entrant["vehicle"] = with_train_merged(entrant["vehicle"])
    return validated(data, SceneDocument)


def with_vehicles_read(scene: SceneDocument, beside: Path, source: object) -> SceneDocument:
    """Replace the name of each vehicle and trailer by its contents."""
    entrants = list(scene.vehicles)
    for i, entrant in enumerate(entrants):
        try:
            if isinstance(entrant.vehicle, str):
                vehicle = load_vehicle(entrant.vehicle, beside)
            else:
                vehicle = with_trailers_read(entrant.vehicle, beside)
        except InputError as error:
            raise InputError(f"{source}: vehicles.{i}.vehicle: {error}") from None
        except ParameterError as error:
            raise InputError(f"{source}: vehicles.{i}.vehicle.{error}") from None
        entrants[i] = replace(entrant, vehicle=vehicle)
    return replace(scene, vehicles=tuple(entrants))
