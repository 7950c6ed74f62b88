"""The parameters of one wheel, its suspension and its tire.

Positions are in the chassis frame, whose origin is the centre of mass.
"""

from typing import Annotated, TypeAlias

from msgspec.structs import force_setattr

from sim.parameters.declare import (
    ORIGIN,
    UNROTATED,
    Curve,
    Finite,
    Params,
    Rotation,
    Vector,
    Word,
    about,
    quantity,
    require_rising,
    require_unit_length,
)

MAX_CURVE_POINTS = 8
VectorCurve: TypeAlias = tuple[tuple[Finite, Finite, Finite, Finite], ...]


def curve(unit: str, meaning: str, most: int = MAX_CURVE_POINTS, least: int = 0) -> object:
    """Describe a list of points. If they have units, there is one for each column: "1, rad"."""
    return about(unit, meaning, most=most, least=least)


def require_no_negatives(name: str, points: Curve) -> None:
    """Refuse a curve that dips below zero."""
    if any(value < 0.0 for _, value in points):
        raise ValueError(f"the values of {name} cannot be negative")


class Suspension(Params, frozen=True):
    """A spring and a damper along a straight line. Jounce is 0 at full droop."""

    attachment: Annotated[Vector, about("m", "The wheel's centre at full compression.")]
    travel: Annotated[
        float, quantity("m", "From full droop to full compression.", 1e-4, 1e4, (0.05, 0.6))
    ]
    stiffness: Annotated[float, quantity("N/m", "The spring rate.", slider=(5e3, 2e5))]
    damping: Annotated[float, quantity("N s/m", "The damper rate.", slider=(0, 2e4))]
    sprung_mass: Annotated[
        float,
        quantity("kg", "Its share of the mass; 0 works it out from the layout.", slider=(0, 2000)),
    ] = 0.0
    direction: Annotated[Vector, about("", "The way in which the wheel droops.")] = (0.0, -1.0, 0.0)
    attachment_rotation: Annotated[Rotation, about("", "The frame that steers.")] = UNROTATED
    wheel_offset: Annotated[Vector, about("m", "The wheel's centre in that frame.")] = ORIGIN
    wheel_rotation: Annotated[Rotation, about("", "The wheel's rotation in that frame.")] = (
        UNROTATED
    )
    toe: Annotated[Curve, curve("1, rad", "Turn about up, against jounce / travel.")] = ()
    camber: Annotated[Curve, curve("1, rad", "Turn about forward, against jounce / travel.")] = ()
    force_point: Annotated[
        VectorCurve,
        curve("1, m, m, m", "Where the spring acts, from force_origin, against jounce / travel."),
    ] = ()
    tire_force_point: Annotated[
        VectorCurve, curve("1, m, m, m", "Likewise, where the tire acts.")
    ] = ()
    rest_distance: Annotated[
        float, quantity("m", "Legacy force only: the compression left at rest.", slider=(0, 0.5))
    ] = 0.0

    def __post_init__(self) -> None:
        for name in ("direction", "attachment_rotation", "wheel_rotation"):
            require_unit_length(name, getattr(self, name))
        for name in ("toe", "camber", "force_point", "tire_force_point"):
            require_rising(name, getattr(self, name))


class SurfaceFriction(Params, frozen=True):
    """A tire's friction on the materials that have some name."""

    surface: Annotated[Word, about("", "A material's surface.")]
    friction: Annotated[float, quantity("", "Instead of its tire_friction.", 0, 100, (0, 2))]

    def __post_init__(self) -> None:
        force_setattr(self, "surface", str(self.surface).lower())


class Tire(Params, frozen=True):
    """How slip and load make force."""

    longitudinal_stiffness: Annotated[
        float, quantity("N", "Force per unit of lengthwise slip.", 1e-3, slider=(5e3, 2e5))
    ]
    lateral_stiffness: Annotated[
        float, quantity("N/rad", "Force per slip angle, at high load.", 1e-3, slider=(1e4, 3e5))
    ]
    rest_load: Annotated[float, quantity("N", "The load on level ground.", 1e-3, slider=(500, 2e4))]
    lateral_saturation: Annotated[
        float,
        quantity(
            "", "The load, in rest loads, that gives all of the lateral stiffness.", slider=(0, 4)
        ),
    ] = 2.0
    camber_stiffness: Annotated[
        float, quantity("N/rad", "Side force per camber angle.", slider=(0, 2e4))
    ] = 0.0
    trail: Annotated[
        float, quantity("m", "The arm of the aligning moment, at small slip.", slider=(0, 0.1))
    ] = 0.03
    friction_vs_slip: Annotated[
        Curve, curve("", "Multiplies the road's friction, against lengthwise slip.", least=1)
    ] = ((0.0, 1.0), (0.1, 1.0), (1.0, 1.0))
    load_filter: Annotated[
        Curve,
        curve("", "The load that counts, against the true load; both in rest loads.", least=1),
    ] = ((0.0, 0.0), (3.0, 3.0))
    surfaces: Annotated[
        tuple[SurfaceFriction, ...], about("", "Where it has a friction of its own.", most=16)
    ] = ()

    def __post_init__(self) -> None:
        for name in ("friction_vs_slip", "load_filter"):
            require_rising(name, getattr(self, name))
            require_no_negatives(name, getattr(self, name))


class WheelParams(Params, frozen=True):
    """One corner of a vehicle."""

    radius: Annotated[float, quantity("m", "The tire's radius.", 1e-4, 1e4, (0.1, 1))]
    half_width: Annotated[float, quantity("m", "Half the tire's width.", 1e-4, 1e4, (0.03, 0.4))]
    mass: Annotated[
        float, quantity("kg", "Sets how fast it droops. It adds no weight.", 1e-6, slider=(5, 100))
    ]
    inertia: Annotated[float, quantity("kg m²", "About its axle.", 1e-9, slider=(0.1, 20))]
    suspension: Suspension
    tire: Tire
    damping: Annotated[float, quantity("N m s", "Drag per unit of spin.", slider=(0, 2))] = 0.25
