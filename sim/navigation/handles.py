"""``Graph`` and ``Bot``: handles to the path graph of a Scene, and to those that walk it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from sim.maths.vector import Vec3
from sim.navigation.edits import AddBot, AddGraph, bots_with, graph_with
from sim.navigation.params import Activity, BotParams, Breakable, GraphParams, Order
from sim.parameters.declare import Params, Vector
from sim.parameters.validation import validated
from sim.scene.handles import Actor, id_in
from sim.scene.members import MemberHandle
from sim.scene.scene import Scene

DIFFICULTIES = "free", "breakable", "blocked"
_EDGE_ROW = [("first", np.intp), ("second", np.intp), ("length", float), ("difficulty", "U9")]


class Path(NamedTuple):
    """A way along the graph."""

    nodes: npt.NDArray[np.intp]
    points: npt.NDArray[np.float64]
    cost: float  # Its length, plus ``break_cost`` for each breakable edge.


class _Ends(Params, frozen=True):
    start: Vector
    goal: Vector


class Graph(MemberHandle[GraphParams]):
    """Its arrays are copies. ``restart`` builds it again, if the static actors have changed."""

    __slots__ = ()

    @property
    def nodes(self) -> npt.NDArray[np.float64]:
        """The position of each node."""
        with self._gate as core:
            return np.array(graph_with(core, self.id).root.nodes.array["position"], float)

    def read_edges(self) -> npt.NDArray[Any]:
        """Return each edge's ``first`` and ``second`` node, its ``length`` and ``difficulty``."""
        with self._gate as core:
            edges = graph_with(core, self.id).root.edges.array
            rows = np.zeros(len(edges), _EDGE_ROW)
            for name in "first", "second", "length":
                rows[name] = edges[name]
            levels = np.sign(edges["blockers"]) + np.sign(edges["unbreakable"])
        rows["difficulty"] = np.take(DIFFICULTIES, levels)
        return rows

    def blockers(self) -> dict[int, list[int]]:
        """Return the ids of the actors on each edge that has any, by its row."""
        found: dict[int, list[int]] = {}
        with self._gate as core:
            for edge, actor in (
                graph_with(core, self.id).root.blocks.array[["edge", "actor"]].tolist()
            ):
                found.setdefault(edge, []).append(actor)
        return found

    def find_path(self, start: Vector, goal: Vector) -> Path | None:
        """Return the cheapest way between the nodes nearest to two points, if there is one."""
        ends = validated({"start": start, "goal": goal}, _Ends)
        with self._gate as core:
            system = graph_with(core, self.id)
            nodes, cost = system.search(ends.start, ends.goal)
            points = np.array(system.root.nodes.array["position"][nodes], float)
        return Path(nodes, points, cost) if len(nodes) else None


class Bot(MemberHandle[BotParams]):
    """A character that plans its way, and plans again when that closes."""

    __slots__ = ()

    def go_to(self, *goals: Vector) -> None:
        """Give it other goals, or with none have it stand."""
        self.change("goals", goals)

    @property
    def activity(self) -> Activity:
        """What it did in the last step."""
        with self._gate as core:
            return bots_with(core, self.id).state_of(self.id).activity

    @property
    def position(self) -> Vec3:
        """Its feet."""
        with self._gate as core:
            return bots_with(core, self.id).character_of(self.id).position

    @property
    def path(self) -> npt.NDArray[np.float64]:
        """The places that it has yet to pass, as far as it keeps them."""
        with self._gate as core:
            return bots_with(core, self.id).path_of(self.id)

    def read(self) -> Any:
        """Return its channels by name, as in ``read()["plans"]``."""
        with self._gate as core:
            return bots_with(core, self.id).read(self.id)


def add_graph(
    scene: Scene,
    params: GraphParams | None = None,
    breakables: Mapping[Actor, float] | None = None,
    orders: Sequence[tuple[Actor, Actor]] = (),
) -> Graph:
    """Build the path graph. Give each breakable its strength, and each trigger its target."""
    gate = scene._gate
    strengths = (
        Breakable(id_in(gate, it, "breakables"), at) for it, at in (breakables or {}).items()
    )
    pairs = (Order(*(id_in(gate, it, "orders") for it in pair)) for pair in orders)
    graph = scene.apply(AddGraph(params or GraphParams(), (*strengths,), (*pairs,)))
    assert graph is not None
    return Graph(gate, graph)


def graph_of(scene: Scene, graph: int) -> Graph:
    """Return the handle of the graph that has an id."""
    with scene._gate as core:
        graph_with(core, graph)
    return Graph(scene._gate, graph)


def add_bot(scene: Scene, params: BotParams) -> Bot:
    """Create a bot, in a scene that has a path graph."""
    bot = scene.apply(AddBot(params))
    assert bot is not None
    return Bot(scene._gate, bot)


def bot_of(scene: Scene, bot: int) -> Bot:
    """Return the handle of the bot that has an id."""
    with scene._gate as core:
        bots_with(core, bot)
    return Bot(scene._gate, bot)
