"""``World``: the root of the rigid-body core's state, and the one argument of its stages."""

from sim.jit import Crew, Int32, Packed, Record, Scratch, Table
from sim.state.bodies import Body, Collider, Tree
from sim.state.contacts import Grip, Manifold, Outcome, Pair, Patch, Point, Push
from sim.state.events import EventRow
from sim.state.joints import JointState, Rule
from sim.state.library import Library
from sim.state.queries import Candidate
from sim.state.settings import Settings
from sim.state.solver import BodyRow, SolverMemory


class World(Record):
    """Everything that the core knows. Systems such as vehicles keep their own records."""

    settings: Settings
    steps: int
    time: float
    last_id: int
    carried_time: float  # What fixed substeps have left over.
    dt: Scratch[float]  # Of a substep, which is one round of the stages.
    substeps: Scratch[int]  # In each step.
    substeps_done: Scratch[int]
    crew: Scratch[Crew]
    events: Table[EventRow]
    library: Scratch[Library]  # It is constant, and a snapshot refers to it instead of copying.

    bodies: Table[Body]
    spare_bodies: Table[Int32]
    awake: Table[Int32]  # Bodies, by slot. Slot 0 stands for all that cannot move.
    shapes: Table[Collider]
    spare_shapes: Table[Int32]

    fixed_tree: Tree  # Static and kinematic shapes.
    moving_tree: Tree
    planes: Table[Int32]  # The shapes that no bounds can hold.
    moved: Table[Int32]  # The shapes whose pairs are out of date.
    unfit: Scratch[Table[bool]]  # By slot: whether a shape of that body needs a new leaf.
    leaves_fitted: Scratch[bool]
    paired: Scratch[Table[bool]]  # By shape: whether it is paired with the one in hand.

    pairs: Table[Pair]
    lively_pairs: Table[int]  # Words with a bit for each loose pair that has an awake body.
    outcomes: Scratch[Table[Outcome]]  # One for each of those words.
    word_order: Scratch[Table[Int32]]
    first_spare_pair: Int32
    pair_count: Int32
    pairs_lacking: bool  # If so, the next step looks for all pairs again.
    idle_pairs: Scratch[Table[Int32]]  # New ones of a trigger, which no awake body will visit.
    manifolds: Table[Manifold]  # One for each pair, as are the patches and grips.
    patches: Table[Packed[Patch]]
    grips: Table[Packed[Grip]]
    points: Table[Packed[Point]]  # MAX_POINTS for each pair.
    touching: Scratch[Table[Int32]]  # The pairs of awake bodies that have contact points.
    reporting: Scratch[Table[Int32]]  # Those of them that events may tell of.
    first_separations: Scratch[Table[float]]  # By point, for those pairs: before the solver ran.
    pushes: Table[Push]  # Of the last step, if it had several substeps.
    push_rows: Scratch[Table[Int32]]  # By point: its latest row of those, or else anything.
    hits: Scratch[Table[Candidate]]  # Always empty: stages ask only for the nearest.

    joints: Table[JointState]  # In the order of their making.
    rules: Table[Rule]
    spare_rule_count: int
    awake_joints: Scratch[Table[Int32]]

    body_rows: Scratch[Table[BodyRow]]
    solver: Scratch[SolverMemory]
    islands: Scratch[Table[Int32]]  # By slot: another slot of the same island, or itself.
    restless: Scratch[Table[bool]]  # By the slot at the root of an island.
