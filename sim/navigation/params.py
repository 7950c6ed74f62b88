"""The parameters of the path graph and of bots."""

import math
from typing import Annotated, Literal, TypeAlias, get_args

from sim.character.params import Physique
from sim.geometry.shapes import Box, Capsule
from sim.parameters.declare import ORIGIN, Params, Vector, about, quantity
from sim.scene.members import MemberParams

MAX_COLUMNS = 250_000
MAX_BOTS, MAX_GOALS, MAX_BREAKABLES = 10_000, 32, 10_000

Activity: TypeAlias = Literal["idle", "walking", "attacking", "arrived", "cut_off"]
CUT_OFF = get_args(Activity).index("cut_off")  # As the channel gives it.


class BotPhysique(Physique, frozen=True, kw_only=True):
    """A physique, with the defaults of one that leaves things where they lie."""

    speed: Annotated[float, quantity("m/s", "Its full pace.", 0, 1e5, (0, 12))] = 3.0
    push_force: Annotated[
        float, quantity("N", "The most that it gives a body in its way.", slider=(0, 2000))
    ] = 0.0
    small: Annotated[
        float, quantity("m", "Bodies under this size neither block nor touch it.", slider=(0, 2))
    ] = 0.6

    def __post_init__(self) -> None:
        super().__post_init__()
        if tuple(self.up) != (0.0, 1.0, 0.0):
            raise ValueError("a path graph needs y to be up")


class GraphParams(MemberParams, frozen=True, kw_only=True):
    """A grid of ways over the static actors within a box, for bots of one physique."""

    low: Annotated[Vector, about("m", "One corner of the box.")] = (-20.0, -1.0, -20.0)
    high: Annotated[Vector, about("m", "The opposite one.")] = (20.0, 10.0, 20.0)
    spacing: Annotated[
        float, quantity("m", "Between nodes, along x and z.", 1e-3, 1e6, (0.5, 3))
    ] = 1.0
    break_cost: Annotated[
        float, quantity("m", "The detour that equals one breakable edge.", slider=(0, 50))
    ] = 5.0
    body: BotPhysique = BotPhysique()

    def __post_init__(self) -> None:
        if not all(low < high for low, high in zip(self.low, self.high, strict=True)):
            raise ValueError("each number of low must be less than that of high")
        if self.spacing > 0.0 and (count := math.prod(self.columns)) > MAX_COLUMNS:
            raise ValueError(
                f"at a spacing of {self.spacing:g} m the box has {count:,} columns, "
                f"and the limit is {MAX_COLUMNS:,}"
            )

    @property
    def columns(self) -> tuple[int, int]:
        """How many there are along x and along z. The first stands on ``low``."""
        x, z = (int(min((self.high[i] - self.low[i]) / self.spacing, 1e9) + 1e-9) for i in (0, 2))
        return x + 1, z + 1

    @property
    def probe(self) -> tuple[Capsule | Box, float]:
        """What is swept along an edge, and the height of its centre: a bot above its step."""
        body = self.body
        half = 0.5 * (body.height - body.step_height)
        if body.shape == "box":
            return Box((body.radius, half, body.radius)), body.height - half
        length = max(half - body.radius, 1e-4)
        return Capsule(body.radius, length), body.height - length - body.radius


Strength = Annotated[
    float, quantity("s", "How long one bot of power 1 takes to break it.", slider=(0, 10))
]


class Breakable(Params, frozen=True):
    """A dynamic actor that bots may break: its joints give, and it is rubble to them."""

    actor: Annotated[int, about("", "Its id.")]
    strength: Strength = 1.0


class Order(Params, frozen=True):
    """Has any bot that enters a trigger attack a breakable, from where it stands."""

    trigger: Annotated[int, about("", "The id of an actor with a trigger shape.")]
    target: Annotated[int, about("", "That of one of the breakables.")]


class BotParams(MemberParams, frozen=True, kw_only=True):
    """A character that finds its own way. Its physique is the graph's."""

    position: Annotated[Vector, about("m", "The ground under it as it begins.")] = ORIGIN
    goals: Annotated[
        tuple[Vector, ...], about("m", "Places on the ground to go to, in turn.", most=MAX_GOALS)
    ] = ()
    patrols: Annotated[bool, about("", "Whether it goes on from the last to the first.")] = False
    tolerance: Annotated[
        float, quantity("m", "How near to a goal it must come.", 1e-3, slider=(0.1, 3))
    ] = 0.75
    patience: Annotated[
        float, quantity("s", "How long it tries a way that leads no nearer.", 0.01, slider=(0.2, 5))
    ] = 1.0
    reach: Annotated[
        float, quantity("m", "From how far it attacks a breakable on its way.", slider=(0, 10))
    ] = 1.5
    power: Annotated[float, quantity("", "How fast it breaks things.", 1e-3, slider=(0.1, 5))] = 1.0
