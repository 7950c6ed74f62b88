"""The description of an actor."""

from typing import Annotated, Literal

from sim.geometry.mass import MassProperties, mass_properties
from sim.geometry.shapes import SURFACES, Shape
from sim.maths.rotation import Quat, Transform, normalised
from sim.maths.vector import ZERO, Vec3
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


class _Shaped(Params, frozen=True):
    shapes: Annotated[tuple[Shape, ...], about("", "What it collides with.", most=MAX_SHAPES)] = ()


class ActorSpec(_Shaped, frozen=True, kw_only=True):
    """All that is needed to create an actor."""

    motion: Annotated[
        Literal["dynamic", "static", "kinematic"],
        about("", "Moved by forces, never, or to targets."),
    ] = "dynamic"
    position: Annotated[Vector, about("m", "The origin of its frame.")] = ORIGIN
    rotation: Annotated[Rotation, about("", "The rotation of its frame.")] = UNROTATED
    velocity: Annotated[Vector, about("m/s", "That of its centre of mass.")] = ORIGIN
    spin: Annotated[Vector, about("rad/s", "Its angular velocity, in the world.")] = ORIGIN
    density: (
        Annotated[float, quantity("kg/m³", "Times each shape's; 1000 if neither is set.", 1e-6)]
        | None
    ) = None
    mass: (
        Annotated[float, quantity("kg", "Its whole mass, shared as its shapes say.", 1e-6)] | None
    ) = None
    inertia: (
        Annotated[Inertia, about("kg m²", "Its principal moments, about its centre of mass.")]
        | None
    ) = None
    inertia_rotation: Annotated[
        Rotation, about("", "That of the given inertia's axes, in its own frame.")
    ] = UNROTATED
    centre_of_mass: Annotated[Vector, about("m", "Locks it there, in its own frame.")] | None = None
    gravity_scale: Annotated[float, quantity("", "Multiplies gravity.", -1e3, 1e3, (0, 2))] = 1.0
    options: BodyOptions = BodyOptions()

    def __post_init__(self) -> None:
        require_unit_length("rotation", self.rotation)
        if self.inertia is not None and self.mass is None:
            raise ValueError("an actor that is given its inertia needs its mass too")
        require_unit_length("inertia_rotation", self.inertia_rotation)
        if self.inertia is None and tuple(self.inertia_rotation) != UNROTATED:
            raise ValueError("inertia_rotation needs an inertia to turn")
        if self.motion.lower() != "dynamic":
            if any(self.velocity) or any(self.spin):
                raise ValueError(
                    f"a {self.motion} actor has no velocity or spin; a kinematic one takes targets"
                )
            return
        if any(isinstance(shape.geometry, SURFACES) for shape in self.shapes):
            raise ValueError("a dynamic actor cannot have a plane, a mesh or a heightfield")
        if all(shape.trigger for shape in self.shapes) and self.inertia is None:
            raise ValueError("a dynamic actor needs a solid shape, or else its mass and inertia")


def mass_of(spec: ActorSpec) -> MassProperties:
    """Return the mass properties of a dynamic actor."""
    centre = None if spec.centre_of_mass is None else Vec3(*spec.centre_of_mass)
    if spec.mass is not None and spec.inertia is not None:
        frame = Transform(centre or ZERO, normalised(Quat(*spec.inertia_rotation)))
        return MassProperties(spec.mass, Vec3(*spec.inertia), frame)
    found = mass_properties(
        [shape for shape in spec.shapes if not shape.trigger], spec.density, centre
    )
    if spec.mass is None:
        return found
    return MassProperties(spec.mass, found.inertia * (spec.mass / found.mass), found.frame)
