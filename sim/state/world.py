"""``World``: the root of the rigid-body core's state, and the one argument of its stages."""

from sim.jit import Int32, Packed, Record, Scratch, Table
from sim.state.bodies import Body, Collider, Tree
from sim.state.contacts import Grip, Manifold, Pair, Patch, Point, Touches
from sim.state.settings import Settings
from sim.state.solver import BodyRow, SolverMemory


class World(Record):
    """Everything that the core knows. Systems such as vehicles keep their own records."""

    settings: Settings
    steps: int
    time: float
    last_id: int
    dt: Scratch[float]

    bodies: Table[Body]
    spare_bodies: Table[Int32]
    awake: Table[Int32]  # Bodies, by slot. Slot 0 stands for all that cannot move.
    shapes: Table[Collider]
    spare_shapes: Table[Int32]

    fixed_tree: Tree
    moving_tree: Tree
    planes: Table[Int32]  # The shapes that no bounds can hold.
    moved: Table[Int32]  # The shapes whose pairs are out of date.
    leaves_fitted: Scratch[bool]
    paired: Scratch[Table[bool]]  # By shape: whether it is paired with the one in hand.

    pairs: Table[Pair]
    first_spare_pair: Int32
    manifolds: Table[Manifold]  # One for each pair, as are the patches and grips.
    patches: Table[Packed[Patch]]
    grips: Table[Packed[Grip]]
    points: Table[Packed[Point]]  # MAX_POINTS for each pair.
    touching: Scratch[Table[Int32]]  # The pairs of awake bodies that have contact points.
    touches: Scratch[Touches]

    body_rows: Scratch[Table[BodyRow]]
    solver: Scratch[SolverMemory]
    islands: Scratch[Table[Int32]]  # By slot: another slot of the same island, or itself.
    restless: Scratch[Table[bool]]  # By the slot at the root of an island.
