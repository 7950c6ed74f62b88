"""The description of an actor."""

from typing import Annotated, Literal

from sim.geometry.mass import MassProperties, mass_properties
from sim.geometry.shapes import Plane, Shape
from sim.maths.rotation import IDENTITY
from sim.maths.vector import Vec3
from sim.parameters.declare import (
    ORIGIN,
    UNROTATED,
    Inertia,
    Params,
    Rotation,
    Vector,
    about,
    quantity,
    require_unit_length,
)
from sim.state.settings import BodyOptions

MAX_SHAPES = 1024


class ActorSpec(Params, frozen=True):
    """All that is needed to create an actor."""

    shapes: Annotated[tuple[Shape, ...], about("", "What it collides with.", most=MAX_SHAPES)] = ()
    motion: Annotated[Literal["dynamic", "static"], about("", "Whether it can move.")] = "dynamic"
    position: Annotated[Vector, about("m", "The origin of its frame.")] = ORIGIN
    rotation: Annotated[Rotation, about("", "The rotation of its frame.")] = UNROTATED
    velocity: Annotated[Vector, about("m/s", "That of its centre of mass.")] = ORIGIN
    spin: Annotated[Vector, about("rad/s", "Its angular velocity, in the world.")] = ORIGIN
    density: Annotated[float, quantity("kg/m³", "Gives its mass, unless that is set.", 1e-6)] = 1e3
    mass: Annotated[float, quantity("kg", "Its whole mass.", 1e-6)] | None = None
    inertia: (
        Annotated[Inertia, about("kg m²", "About its own axes; its origin is then its centre.")]
        | None
    ) = None
    gravity_scale: Annotated[float, quantity("", "Multiplies gravity.", -1e3, 1e3, (0, 2))] = 1.0
    options: BodyOptions = BodyOptions()

    def __post_init__(self) -> None:
        require_unit_length("rotation", self.rotation)
        if self.motion == "static":
            return
        if any(isinstance(shape.geometry, Plane) for shape in self.shapes):
            raise ValueError("only a static actor can have a plane")
        if self.inertia is not None and self.mass is None:
            raise ValueError("an actor that is given its inertia needs its mass too")
        if not self.shapes and self.inertia is None:
            raise ValueError("a dynamic actor needs a shape, or else its mass and inertia")


def mass_of(spec: ActorSpec) -> MassProperties:
    """Return the mass properties of a dynamic actor."""
    if spec.mass is not None and spec.inertia is not None:
        return MassProperties(spec.mass, Vec3(*spec.inertia), IDENTITY)
    found = mass_properties(spec.shapes, spec.density)
    if spec.mass is None:
        return found
    return MassProperties(spec.mass, found.inertia * (spec.mass / found.mass), found.frame)
