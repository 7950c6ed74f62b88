"""The systems that keep the rows of the path graph and of bots."""

from typing import Any, ClassVar

import numpy as np
import numpy.typing as npt
import xxhash

from sim.character.state import CharacterState
from sim.character.system import CharacterSystem, describe, mark, row_with
from sim.geometry.solids import solid_of
from sim.jit import Component, call_with_room, clear, part_of
from sim.maths.vector import Vec3
from sim.navigation.blockers import follow_blockers, unlist
from sim.navigation.bots import steer_bots
from sim.navigation.building import link_nodes, place_nodes
from sim.navigation.edits import AddBot, AddGraph
from sim.navigation.params import BotParams, GraphParams
from sim.navigation.searching import search_between
from sim.navigation.state import (
    NONE,
    Block,
    BotState,
    BreakableState,
    Edge,
    GraphState,
    Navigation,
    Node,
)
from sim.parameters.channels import Channel, channels_of, read_channels, read_floats, reading_dtype
from sim.parameters.declare import Vector
from sim.parameters.paths import ParameterError
from sim.scene.core import Core, System
from sim.scene.members import MemberSystem, other_system
from sim.state.bodies import Bounds

_PATH_CHANNELS = (
    Channel("bot", 1, "", "The bot's id."),
    Channel("node", 1, "", "The row of a node that it has yet to pass, in their order."),
)
_FITTING = "shape", "radius", "height", "skin", "step_height", "slope_limit", "mask", "small"


def _layout_of(params: GraphParams) -> tuple[object, ...]:
    return params.low, params.high, params.spacing, *(getattr(params.body, it) for it in _FITTING)


class GraphSystem(MemberSystem):
    """It follows the characters in a step, and also runs the bots, whose rows it holds."""

    TABLES: ClassVar = {
        "graphs": channels_of(GraphState),
        "graph_nodes": channels_of(Node),
        "graph_edges": channels_of(Edge),
        "graph_blocks": channels_of(Block),
        "graph_breakables": channels_of(BreakableState),
    }
    root: Navigation

    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self.root = Navigation()
        self._lasting: dict[str, npt.NDArray[Any]] = {}  # The readings that no step changes.

    def connect(self, systems: dict[type[System], System]) -> None:
        self.characters = other_system(systems, CharacterSystem)
        stages = follow_blockers, steer_bots
        self.stages_after = [Component(it, self.root, self.characters.root) for it in stages]

    @property
    def params(self) -> GraphParams:
        """Those of the one graph."""
        params: GraphParams = next(iter(self.members.values())).params
        return params

    def readings(self) -> dict[str, npt.NDArray[Any]]:
        root = self.root
        self._lasting = self._lasting or {
            "graph_nodes": read_floats(root.nodes, Node),
            "graph_edges": read_floats(root.edges, Edge),
        }
        return {
            "graphs": read_floats(root.graphs, GraphState),
            **self._lasting,
            "graph_blocks": read_floats(root.blocks, Block),
            "graph_breakables": read_floats(root.breakables, BreakableState),
        }

    def restored(self, saved: Any) -> None:
        super().restored(saved)
        self._lasting = {}

    def search(self, start: Vector, end: Vector) -> tuple[npt.NDArray[np.intp], float]:
        """Return the nodes of the cheapest way, and its cost."""
        search = self.root.search
        search.start, search.end = Vec3(*start), Vec3(*end)
        self._call(search_between)
        return search.path.array[::-1].astype(np.intp), search.cost

    def build(self, member: int, making: AddGraph) -> None:
        root = self.root
        root.graphs[root.graphs.add()].id = member
        self._arm(making)
        self._lay_out(making.params)

    def retune(self, member: int, params: GraphParams) -> None:
        """Another box or spacing, or a body that fits elsewhere, builds it anew."""
        for bot in self.root.bots.array["id"].tolist():
            self.characters.retune(bot, params.body)
        if _layout_of(params) != _layout_of(self.params):
            self._lay_out(params)
        else:
            self._describe(params)

    def restart(self, member: int) -> None:
        """Make the breakables whole, and build it again if the static actors have changed."""
        self._arm(self.members[member])
        if self.root.graphs[0].ground_digest != self._ground_digest():
            self._lay_out(self.params)
            return
        for actor in filter(
            self.core.rows.__contains__, self.root.breakables.array["actor"].tolist()
        ):
            self.disturb(actor)
        self._call(follow_blockers)

    def remove(self, member: int) -> None:
        if len(self.root.bots):
            raise ParameterError("", "the graph still has bots; remove them first")
        self._arm(AddGraph())
        self._clear()
        self.root.graphs.delete(0)

    def disturb(self, actor: int) -> None:
        if self.members:
            call_with_room(unlist, self.root, self.core.row_of(actor))

    def forget_actor(self, actor: int) -> None:
        mark(self.root.ground, self.core.row_of(actor), False)
        for bodies in self.root.breakables.array["body"], self.root.orders.array["trigger"]:
            bodies[bodies == self.core.row_of(actor)] = 0

    def _static_rows(self) -> list[int]:
        bodies = self.core.world.bodies
        return sorted(it for it in self.core.rows.values() if bodies[it].motion == "static")

    def _ground_digest(self) -> int:
        shapes = self.core.world.shapes.array
        own = shapes[np.isin(shapes["body"], self._static_rows())]
        parts = own["body"], own["pose"], own["group"], own["trigger"]
        sizes = (own["solid"][it] for it in ("kind", "digest", "half_extents", "radius"))
        return xxhash.xxh3_64_intdigest(b"".join(it.tobytes() for it in (*parts, *sizes))) >> 1

    def _call(self, kernel: Any) -> None:
        call_with_room(kernel, self.core.world, self.root, self.characters.root)

    def _arm(self, making: AddGraph) -> None:
        root, rows = self.root, self.core.rows
        for table in root.breakables, root.orders, self.characters.root.rubble:
            table.assign(b"")
        for actor, strength in ((it.actor, it.strength) for it in making.breakables):
            row = root.breakables[root.breakables.add()]
            row.actor, row.body, row.health, row.strength = actor, rows.get(actor, 0), 1.0, strength
        places = {it.actor: i for i, it in enumerate(making.breakables)}
        for order in making.orders:
            state = root.orders[root.orders.add()]
            state.trigger, state.target = rows.get(order.trigger, 0), places[order.target]

    def _clear(self) -> None:
        root, self._lasting = self.root, {}
        root.ground.assign(b"")
        for table in root.columns, root.nodes, root.edges, root.blocks, root.listed, root.watched:
            table.assign(b"")

    def _describe(self, params: GraphParams) -> None:
        graph = self.root.graphs[0]
        describe(graph.build, params.body)
        graph.build.is_bot, graph.break_cost = True, params.break_cost
        graph.revision += 1

    def _lay_out(self, params: GraphParams) -> None:
        root, graph, touches = self.root, self.root.graphs[0], self.characters.root.touches
        self._clear()
        self._describe(params)
        geometry, graph.probe_lift = params.probe
        graph.probe = solid_of(geometry, self.core.world.library)
        graph.bounds, graph.spacing = Bounds(Vec3(*params.low), Vec3(*params.high)), params.spacing
        graph.along_x, graph.along_z = params.columns
        root.columns.add(graph.along_x * graph.along_z + 1)

        graph.build.only_static, kept = True, len(touches)
        self._call(place_nodes)
        self._call(link_nodes)
        graph.build.only_static, touches.count = False, kept
        graph.nodes, graph.edges = len(root.nodes), len(root.edges)
        graph.seen = graph.blocked = graph.breakable = 0
        graph.ground_digest = self._ground_digest()
        for row in self._static_rows():
            mark(root.ground, row, True)
        self._call(follow_blockers)
        for bot in (root.bots[i] for i in range(len(root.bots))):
            bot.path_count = bot.shunned_count = 0
            bot.needs_plan, bot.order = bool(bot.brief.params.goals) and not bot.has_arrived, NONE


class BotSystem(MemberSystem):
    """Each bot is a row of the graph's records, and one of the characters'."""

    TABLES: ClassVar = {"bots": channels_of(BotState), "bot_paths": _PATH_CHANNELS}

    def connect(self, systems: dict[type[System], System]) -> None:
        self._graph = other_system(systems, GraphSystem)
        self._bots = self._graph.root.bots

    def state_of(self, bot: int) -> BotState:
        """Return a bot's row."""
        return self._bots[row_with(self._bots, bot)]

    def character_of(self, bot: int) -> CharacterState:
        """Return its row among the characters."""
        return self._graph.characters.state_of(bot)

    def readings(self) -> dict[str, npt.NDArray[Any]]:
        bots = self._bots.array
        places = np.arange(bots["path"].shape[1])
        ahead = (places >= bots["next"][:, None]) & (places < bots["path_count"][:, None])
        paths = np.zeros(ahead.sum(), reading_dtype(_PATH_CHANNELS))
        paths["bot"], paths["node"] = bots["id"].repeat(ahead.sum(1)), bots["path"][ahead]
        return {"bots": read_floats(self._bots, BotState), "bot_paths": paths}

    def read(self, bot: int) -> Any:
        """Return one bot's channels."""
        return read_channels(part_of(self._bots, row_with(self._bots, bot), 1), BotState)[0]

    def path_of(self, bot: int) -> npt.NDArray[np.float64]:
        """Return the places that a bot has yet to pass."""
        state = self.state_of(bot)
        nodes = state.path.array[state.next : state.path_count]
        return np.array(self._graph.root.nodes.array["position"][nodes], float)

    def build(self, member: int, making: AddBot) -> None:
        self._graph.characters.enlist(member, self._graph.params.body, 0).build.is_bot = True
        self._bots[self._bots.add()].id = member
        self._graph.characters.place(member, making.params.position)
        self._set_out(member, making.params)

    def retune(self, member: int, params: BotParams) -> None:
        """Other goals begin at the first."""
        old: BotParams = self.members[member].params
        if (old.goals, old.patrols) != (params.goals, params.patrols):
            self._set_out(member, params)
        self.state_of(member).brief.params = params

    def restart(self, member: int) -> None:
        params: BotParams = self.members[member].params
        self._graph.characters.place(member, params.position)
        self._set_out(member, params)

    def remove(self, member: int) -> None:
        self._graph.characters.remove(member)
        self._bots.delete(row_with(self._bots, member))

    def _set_out(self, member: int, params: BotParams) -> None:
        clear(self._bots, row := row_with(self._bots, member))
        bot = self._bots[row]
        bot.id = member
        bot.brief.params = params
        bot.order = NONE
        bot.needs_plan = bool(params.goals)
