"""Parameters that the core's kernels read: of the scene, of a body, and of a surface."""

from typing import Annotated, Literal, TypeAlias

from msgspec.structs import force_setattr

from sim.parameters.declare import Params, Vector, Word, about, quantity


class Solver(Params, frozen=True):
    """How contacts and other constraints are solved."""

    type: Annotated[
        Literal["tgs", "pgs"],
        about("", "TGS moves the bodies between position iterations; PGS moves them once."),
    ] = "tgs"
    position_iterations: Annotated[
        int,
        quantity("", "Sweeps that push bodies apart. Each is a substep of TGS.", 1, 255, (1, 32)),
    ] = 4
    velocity_iterations: Annotated[
        int, quantity("", "Sweeps after each move, which remove the push's speed.", 0, 255, (0, 16))
    ] = 1


class Contacts(Params, frozen=True):
    """How touching shapes respond."""

    tolerance: Annotated[
        float,
        quantity(
            "m",
            "A small length, which scales the padding of bounds and the like.",
            1e-4,
            1e3,
            (0.001, 0.1),
        ),
    ] = 0.02
    max_push_speed: Annotated[
        float, quantity("m/s", "The fastest that an overlap is pushed apart.", slider=(0.1, 20))
    ] = 3.0
    bounce_threshold: Annotated[
        float, quantity("m/s", "Slower impacts do not bounce.", slider=(0, 5))
    ] = 1.0
    slip_threshold: Annotated[
        float, quantity("m/s", "Faster sliding meets dynamic friction, not static.", slider=(0, 1))
    ] = 0.05


class Timing(Params, frozen=True):
    """How the time given to a step is divided into substeps."""

    mode: Annotated[
        Literal["variable", "fixed"],
        about(
            "", "Equal substeps that use all the time; or whole ones, with the rest carried over."
        ),
    ] = "variable"
    substep: Annotated[
        float, quantity("s", "The fixed length, or else the longest.", 1e-6, 1, (0.001, 0.05))
    ] = 1.0
    max_substeps: Annotated[
        int,
        quantity(
            "", "Beyond this, fixed mode drops time and variable mode stretches.", 1, 1000, (1, 16)
        ),
    ] = 8

    def __post_init__(self) -> None:
        if self.mode == "fixed" and self.substep == 1.0:
            raise ValueError("fixed mode needs a substep below the default 1 s; set that first")


class Capacity(Params, frozen=True):
    """Tables grow as needed up to these counts. What does not fit is left out, with an event."""

    pairs: Annotated[int, quantity("", "Pairs of nearby shapes.", 0, 10**8)] = 2_000_000
    patches: Annotated[int, quantity("", "Contact patches in one step.", 0, 10**8)] = 1_000_000
    contacts: Annotated[int, quantity("", "Contact points in one step.", 0, 4 * 10**8)] = 4_000_000


class Settings(Params, frozen=True, kw_only=True):
    """The parameters of a whole scene."""

    gravity: Annotated[Vector, about("m/s²", "The acceleration of free fall.")] = (0.0, -9.81, 0.0)
    solver: Solver = Solver()
    contacts: Contacts = Contacts()
    timing: Timing = Timing()
    capacity: Capacity = Capacity()
    wake_time: Annotated[
        float, quantity("s", "How long a body stays awake without moving.", 1e-3, 1e6, (0.1, 5))
    ] = 0.4


Combine: TypeAlias = Literal["average", "minimum", "multiply", "maximum"]


class _Frictions(Params, frozen=True):
    static_friction: Annotated[
        float, quantity("", "The friction coefficient at rest.", 0, 100, (0, 2))
    ] = 0.5
    dynamic_friction: Annotated[
        float, quantity("", "The friction coefficient while sliding.", 0, 100, (0, 2))
    ] = 0.5


class Material(_Frictions, frozen=True, kw_only=True):
    """A surface. Of two ways to combine, the later in their list prevails."""

    restitution: Annotated[
        float, quantity("", "The share of an impact's speed that is returned.", 0, 1)
    ] = 0.0
    tire_friction: Annotated[
        float, quantity("", "That for a tire, unless the tire lists its surface.", 0, 100, (0, 2))
    ] = 1.0
    friction_combine: Annotated[Combine, about("", "How two frictions make one.")] = "average"
    restitution_combine: Annotated[Combine, about("", "Likewise for restitution.")] = "average"
    improved_patch_friction: Annotated[
        bool,
        about(
            "", "If both are false, a patch of several points grips twice as hard, as in PhysX 4."
        ),
    ] = True
    surface: Annotated[Word, about("", 'A name for tires to know it by, such as "ice".')] = ""

    def __post_init__(self) -> None:
        force_setattr(self, "surface", str(self.surface).lower())


class Ccd(Params, frozen=True):
    """Continuous collision detection: a move is cut short where the actor's core would hit."""

    enabled: Annotated[bool, about("", "Whether its whole move, turning included, is checked.")] = (
        False
    )
    motion_threshold: Annotated[
        float,
        quantity(
            "m", "A step in which no point of it goes this far is not checked.", slider=(0, 1)
        ),
    ] = 0.0
    core_scale: Annotated[
        float, quantity("", "The core is each of its shapes, shrunk by this; 0 is a point.", 0, 0.9)
    ] = 0.5


class BodyOptions(Params, frozen=True, kw_only=True):
    """How a dynamic actor moves, slows down and falls asleep."""

    linear_damping: Annotated[
        float, quantity("1/s", "The share of its velocity lost each second.", slider=(0, 2))
    ] = 0.0
    angular_damping: Annotated[
        float, quantity("1/s", "The share of its spin lost each second.", slider=(0, 2))
    ] = 0.05
    max_linear_speed: Annotated[
        float, quantity("m/s", "Its speed is capped at this.", slider=(1, 1000))
    ] = 1e4
    max_angular_speed: Annotated[
        float, quantity("rad/s", "Its spin is capped at this.", 0, 1e6, (1, 200))
    ] = 100.0
    sleep_threshold: Annotated[
        float,
        quantity(
            "m²/s²", "It sleeps below this kinetic energy per kg; 0 is never.", slider=(0, 0.1)
        ),
    ] = 0.005
    gyroscopic: Annotated[bool, about("", "Whether its spin precesses and tumbles.")] = False
    ccd: Ccd = Ccd()
