"""The edits that create the graph and bots. Both are tuned and removed as any member is."""

from typing import TYPE_CHECKING, Annotated

from sim.navigation.params import MAX_BOTS, MAX_BREAKABLES, BotParams, Breakable, GraphParams, Order
from sim.parameters.declare import about
from sim.parameters.paths import ParameterError
from sim.scene.core import Core
from sim.scene.members import AddMember, require_room, system_with
from sim.scene.specs import ActorSpec

if TYPE_CHECKING:
    from sim.navigation.system import BotSystem, GraphSystem


def graph_with(core: Core, graph: int) -> "GraphSystem":
    """Return the system of a scene that has this graph."""
    from sim.navigation.system import GraphSystem

    return system_with(core, GraphSystem, graph, "path graph")


def bots_with(core: Core, bot: int) -> "BotSystem":
    """Return the bots of a scene that has this one."""
    from sim.navigation.system import BotSystem

    return system_with(core, BotSystem, bot, "bot")


def _spec_of(core: Core, actor: int) -> ActorSpec:
    core.row_of(actor)
    spec = core.specs[actor]
    assert isinstance(spec, ActorSpec)
    return spec


class AddGraph(AddMember, frozen=True):
    """Build the scene's path graph from the static actors that it now has."""

    params: GraphParams = GraphParams()
    breakables: Annotated[
        tuple[Breakable, ...], about("", "What bots may break.", most=MAX_BREAKABLES)
    ] = ()
    orders: Annotated[
        tuple[Order, ...], about("", "Where they are told to.", most=MAX_BREAKABLES)
    ] = ()

    def __post_init__(self) -> None:
        actors = {it.actor for it in self.breakables}
        if len(actors) < len(self.breakables):
            raise ParameterError("breakables", "an actor is listed twice")
        for i, order in enumerate(self.orders):
            if order.target not in actors:
                raise ParameterError(f"orders.{i}.target", "it is not among the breakables")

    def apply(self, core: Core) -> int:
        from sim.character.system import CharacterSystem
        from sim.navigation.system import GraphSystem

        for it in self.breakables:
            if _spec_of(core, it.actor).motion != "dynamic":
                reason = (
                    f"actor {it.actor} is not dynamic; make it so, and hold it by a fixed joint"
                )
                raise ParameterError("breakables", reason)
        for order in self.orders:
            if not any(it.trigger for it in _spec_of(core, order.trigger).shapes):
                raise ParameterError("orders", f"actor {order.trigger} has no trigger shape")
        core.system(CharacterSystem)
        require_room(system := core.system(GraphSystem), 1, "path graph")
        return system.add(self)


class AddBot(AddMember, frozen=True):
    """Create a bot, in a scene that has a path graph."""

    params: BotParams = BotParams()

    def apply(self, core: Core) -> int:
        from sim.navigation.system import BotSystem, GraphSystem

        if GraphSystem not in core.systems or not core.system(GraphSystem).members:
            raise ParameterError("", "a bot needs a path graph, and the scene has none")
        require_room(system := core.system(BotSystem), MAX_BOTS, "bots")
        return system.add(self)
