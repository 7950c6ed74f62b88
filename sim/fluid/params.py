"""The description of a fluid."""

import math
from collections.abc import Sequence
from typing import Annotated, Literal, TypeAlias

from sim.geometry.shapes import ALL_GROUPS, Mask
from sim.jit import UNSTORED
from sim.parameters.declare import ORIGIN, Params, Size, Vector, about, quantity
from sim.parameters.paths import ParameterError
from sim.scene.members import MemberParams

MAX_FLUIDS = 16
MAX_PARTICLES = 1_000_000
MAX_PARTS = 16  # Of each of blocks, emitters, drains and carriers.
COURANT = 0.39  # The kernel radii that sound may cross in a substep.

HalfExtents: TypeAlias = Annotated[
    tuple[Size, Size, Size], about("m", "Half its size along x, y and z.")
]
Lifetime: TypeAlias = Annotated[
    float, quantity("s", "How long each particle lasts; 0 is for ever.", slider=(0, 20))
]
Carrier: TypeAlias = Annotated[
    Annotated[
        int, quantity("", "Which of the fluid's carriers it rides on, from 0.", 0, MAX_PARTS - 1)
    ]
    | None,
    UNSTORED,
]


class Block(Params, frozen=True, kw_only=True):
    """A box that starts full of particles, except where shapes or earlier blocks are."""

    position: Annotated[Vector, about("m", "Its centre.")] = ORIGIN
    half_extents: HalfExtents = (0.5, 0.5, 0.5)
    velocity: Annotated[Vector, about("m/s", "That of its particles.")] = ORIGIN

    def sites_along(self, spacing: float) -> list[int]:
        """Return how many particles fit along each side."""
        return [max(math.floor(2.0 * half / spacing + 1e-6), 1) for half in self.half_extents]


def sites_in(blocks: Sequence[Block], spacing: float) -> int:
    """Return how many particles some blocks hold, if nothing is in their way."""
    return sum(math.prod(block.sites_along(spacing)) for block in blocks)


def require_few_sites(name: str, blocks: Sequence[Block], spacing: float) -> None:
    """Refuse blocks that no fluid could hold."""
    if (sites := sites_in(blocks, spacing)) > MAX_PARTICLES:
        raise ParameterError(
            "",
            f"at a spacing of {spacing:g} m, the {name} would hold {sites:,} particles, "
            f"and the limit is {MAX_PARTICLES:,}",
        )


class Drain(Params, frozen=True, kw_only=True):
    """A box that removes the particles in it."""

    carrier: Carrier = None
    position: Annotated[Vector, about("m", "Its centre.")] = ORIGIN
    half_extents: HalfExtents = (0.5, 0.5, 0.5)


class Zone(Params, frozen=True, kw_only=True):
    """A box along the world's axes."""

    position: Annotated[Vector, about("m", "Its centre.")] = ORIGIN
    half_extents: HalfExtents = (1e6, 1e6, 1e6)


class Emitter(Params, frozen=True, kw_only=True):
    """A round nozzle. That of a liquid passes no more than fits through it at its speed."""

    enabled: Annotated[bool, about("", "Whether it is open.")] = True
    carrier: Carrier = None
    position: Annotated[Vector, about("m", "Its centre.")] = ORIGIN
    direction: Annotated[Vector, about("", "Where it points.")] = (0.0, -1.0, 0.0)
    radius: Annotated[float, quantity("m", "That of its mouth.", 0, 1e3, (0, 1))] = 0.2
    speed: Annotated[float, quantity("m/s", "That of its jet.", 0, 1e4, (0, 20))] = 3.0
    scatter: Annotated[
        float, quantity("m/s", "The most velocity that is added at random.", 0, 1e4, (0, 5))
    ] = 0.0
    rate: Annotated[float, quantity("1/s", "Particles each second.", 0, 1e8, (0, 5000))] = 300.0
    per_metre: Annotated[
        float, quantity("1/m", "Further ones for each metre that it travels.", 0, 1e6, (0, 200))
    ] = 0.0
    inherit: Annotated[
        float, quantity("", "The share of its own velocity that particles get.", 0, 1)
    ] = 1.0
    lifetime: Lifetime = 0.0
    within: Annotated[Zone, about("", "It works only while it is in here.")] = Zone()

    def __post_init__(self) -> None:
        if max(map(abs, self.direction)) < 1e-9:
            raise ValueError("direction must not be zero")


class FluidParams(MemberParams, frozen=True, kw_only=True):
    """Particles of one kind. They meet shapes, but not the particles of another fluid."""

    kind: Annotated[
        Literal["liquid", "spray"],
        about("", "Particles that press on each other, or cheap ones that ignore each other."),
    ] = "liquid"
    spacing: Annotated[
        float, quantity("m", "Between particles at rest.", 1e-4, 1e3, (0.03, 0.4))
    ] = 0.1
    density: Annotated[
        float, quantity("kg/m³", "At rest. A particle is a cube of it.", 1e-6, 1e6, (10, 3000))
    ] = 1000.0
    kernel_radius: Annotated[
        float, quantity("spacings", "How far off a particle feels others.", 1.8, 3)
    ] = 2.15
    viscosity: Annotated[float, quantity("m²/s", "Kinematic viscosity.", 0, 1e6, (0, 0.5))] = 0.005
    sound_speed: Annotated[
        float,
        quantity(
            "m/s", "Faster is less compressible, and takes more substeps.", 0.01, 1e6, (5, 80)
        ),
    ] = 40.0
    max_substeps: Annotated[
        int, quantity("", "If more are needed, the liquid is softened instead.", 1, 1000, (1, 64))
    ] = 32
    motion_limit: Annotated[
        float,
        quantity("spacings", "The furthest that a particle goes in a step.", 0.1, 32, (1, 12)),
    ] = 4.0
    collision_distance: Annotated[
        float, quantity("spacings", "The least gap from its centre to a shape.", 0.05, 0.5)
    ] = 0.25
    friction: Annotated[
        float, quantity("", "The friction coefficient at that distance.", 0, 100, (0, 1))
    ] = 0.1
    restitution: Annotated[
        float, quantity("", "The share of an impact's speed that is returned.", 0, 1)
    ] = 0.0
    drag: Annotated[
        float, quantity("1/s", "The share of its velocity lost each second.", 0, 1e4, (0, 5))
    ] = 0.0
    gravity_scale: Annotated[float, quantity("", "Multiplies gravity.", -1e3, 1e3, (0, 2))] = 1.0
    two_way: Annotated[bool, about("", "Whether it pushes dynamic actors back.")] = True
    mask: Annotated[Mask, about("", "The bits of the groups of shapes that it meets.")] = ALL_GROUPS
    smallest_shape: Annotated[
        float, quantity("m", "Shapes whose longest side is shorter are left out.", slider=(0, 2))
    ] = 0.0
    packet_size: Annotated[
        int, quantity("radii", "The edge of a packet, in kernel radii.", 1, 1024, (1, 64))
    ] = 8
    max_particles: Annotated[
        int, quantity("", "The cap on its particles.", 1, MAX_PARTICLES, (100, 50_000))
    ] = 20_000
    priority: Annotated[
        bool, about("", "Whether the oldest particles go, to keep the reserve free.")
    ] = False
    reserve: Annotated[
        int,
        quantity(
            "", "The part of the cap kept for one step's new ones.", 0, MAX_PARTICLES, (0, 1000)
        ),
    ] = 100
    blocks: Annotated[tuple[Block, ...], about("", "What it starts as.", most=MAX_PARTS)] = ()
    emitters: Annotated[tuple[Emitter, ...], about("", "What adds to it.", most=MAX_PARTS)] = ()
    drains: Annotated[tuple[Drain, ...], about("", "What takes from it.", most=MAX_PARTS)] = ()

    def __post_init__(self) -> None:
        if self.priority and not 0 < self.reserve < self.max_particles:
            raise ValueError("priority mode needs a reserve above 0 and below max_particles")
        require_few_sites("blocks", self.blocks, self.spacing)

    @property
    def riders(self) -> dict[str, Emitter | Drain]:
        """Its emitters and drains, by path."""
        emitters = {f"emitters.{i}": it for i, it in enumerate(self.emitters)}
        return {**emitters, **{f"drains.{i}": it for i, it in enumerate(self.drains)}}

    @property
    def packet_edge(self) -> float:
        """The edge of a packet, in metres."""
        return self.packet_size * self.kernel_radius * self.spacing

    @property
    def packet_key(self) -> tuple[float, ...]:
        """Fluids for which this is equal share their packets."""
        sizes = self.packet_size, self.spacing, self.kernel_radius
        return *sizes, self.motion_limit, self.collision_distance
