"""The records of the path graph and its bots, and their root, ``Navigation``."""

from typing import Annotated, Literal, NamedTuple

from sim.character.state import Build
from sim.jit import Array, Int32, Record, Scratch, Table
from sim.maths.vector import Vec3
from sim.navigation.params import Activity, BotParams
from sim.parameters.declare import about
from sim.state.bodies import Bounds, Solid

NONE = -1
LINKS, PATH_NODES, MOST_SHUNNED = 8, 128, 16


class GraphState(Record):
    """The graph."""

    id: Annotated[int, about("", "Its id.")]
    nodes: Annotated[int, about("", "How many places a bot can stand on.")]
    edges: Annotated[int, about("", "How many ways join them.")]
    breakable: Annotated[int, about("", "How many of those only breakables close.")]
    blocked: Annotated[int, about("", "How many are closed by something else.")]
    revision: int  # It rises whenever an edge's difficulty changes.
    bounds: Bounds
    spacing: float
    break_cost: float
    along_x: int  # Columns.
    along_z: int
    ground_digest: int  # Of the static shapes that it was built on.
    seen: int  # The last id that has been looked at.
    probe: Solid
    probe_lift: float
    build: Build


class Node(Record):
    """A place to stand. Those of a column are neighbouring rows."""

    position: Annotated[Vec3, about("m", "A bot's feet there.")]
    links: Array[Int32, Literal[8]]  # An edge for each direction, or NONE.


class Edge(Record):
    """A way that a bot can walk in both directions, unless something lies on it."""

    first: Annotated[Int32, about("", "The row of one node.")]
    second: Annotated[Int32, about("", "That of the other.")]
    length: float
    blockers: Int32
    unbreakable: Int32  # Among those.


class Block(Record):
    """A body at rest on an edge."""

    edge: Annotated[Int32, about("", "The row of the edge.")]
    actor: Annotated[int, about("", "The id of the actor.")]
    breakable: Annotated[bool, about("", "Whether bots may break it.")]
    body: Int32


class BreakableState(Record):
    """One of the graph's breakables."""

    actor: Annotated[int, about("", "The id of the actor.")]
    health: Annotated[float, about("", "From 1 down to 0, at which it is broken.")]
    strength: float
    body: Int32  # 0 once it has been removed.


class OrderState(Record):
    """One of its orders."""

    trigger: Int32  # A body, or 0 once it has been removed.
    target: Int32  # A row of the breakables.


class Brief(Record):
    """A bot's parameters, which in its own record would count as channels."""

    params: BotParams


class BotState(Record):
    """One bot. Its character has the same id."""

    id: Annotated[int, about("", "Its id, which it also has among the characters.")]
    activity: Annotated[
        Activity, about("", "0 idle, 1 walking, 2 attacking, 3 arrived or 4 cut off.")
    ]
    goal: Annotated[int, about("", "The place of its present goal among its goals.")]
    reached: Annotated[int, about("", "How many goals it has come to.")]
    plans: Annotated[int, about("", "How often it has searched for a way.")]
    cost: Annotated[float, about("m", "That of its last plan, with any breaking.")]
    target: Annotated[int, about("", "The id of the actor that it attacks, or 0.")]
    brief: Brief
    order: Int32  # The row of the breakable that it has been told to attack, or NONE.
    path: Array[Int32, Literal[128]]  # The first nodes of its way.
    path_count: Int32
    next: Int32  # The place in the path that it walks to. Beyond the last is the goal.
    is_cut_short: bool  # Whether the way goes on beyond the path.
    needs_plan: bool
    has_arrived: bool
    revision: int  # That of the graph at its last plan.
    since_plan: float
    nearest: float  # To the point that it walks to, so far.
    stalled: float  # For how long it has come no nearer.
    slips: bool
    shunned: Array[Int32, Literal[16]]  # Nodes that it could not get to.
    shunned_count: Int32


class Opening(NamedTuple):
    """A node that a search has yet to expand."""

    estimate: float
    node: int


class Search(Record):
    """The working memory of A*."""

    start: Vec3  # These two are for a program's own question.
    end: Vec3
    costs: Table[float]  # By node.
    parents: Table[Int32]
    heap: Table[Opening]
    path: Table[Int32]  # The result, from the goal back.
    cost: float


class Navigation(Record):
    """All that the graph and the bots know."""

    graphs: Table[GraphState]  # One or none.
    columns: Table[Int32]  # The first node of each, by x and then z, and one past the last.
    nodes: Table[Node]
    edges: Table[Edge]
    blocks: Table[Block]
    ground: Table[bool]  # By body: whether it was built on. Other static actors are blockers.
    listed: Table[bool]  # By body: whether its blocks are among those.
    watched: Table[Int32]  # The bodies that may have come to rest by the next step's end.
    breakables: Table[BreakableState]
    orders: Table[OrderState]
    bots: Table[BotState]
    search: Scratch[Search]
    heights: Scratch[Table[float]]
    done: Scratch[int]  # How far a kernel had come when it ran out of room.
