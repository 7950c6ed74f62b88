"""The entries of a scene file for the path graph and for a bot."""

from collections.abc import Callable
from typing import Annotated, Self

from msgspec.structs import asdict, replace

from sandbox.documents.member import Unattached, within
from sandbox.documents.toml_files import Colour, Name, as_base
from sim.navigation import AddBot, AddGraph, BotParams, Breakable, GraphParams, Order
from sim.navigation.params import MAX_BREAKABLES, Strength
from sim.parameters.declare import Params, about


class BreakableEntry(Params, frozen=True):
    """A dynamic actor that bots may break: its joints give, and it is rubble to them."""

    actor: Annotated[Name, about("", "Its name.")]
    strength: Strength = 1.0


class OrderEntry(Params, frozen=True):
    """Has any bot that enters a trigger attack a breakable, from where it stands."""

    trigger: Annotated[Name, about("", "An actor with a trigger shape.")]
    target: Annotated[Name, about("", "One of the breakables.")]


class GraphEntry(GraphParams, frozen=True, kw_only=True):
    """The path graph, with what its bots may break and where they are told to."""

    name: Annotated[Name, about("", "What the window calls it.")] = ""
    breakables: Annotated[
        tuple[BreakableEntry, ...], about("", "What bots may break.", most=MAX_BREAKABLES)
    ] = ()
    orders: Annotated[
        tuple[OrderEntry, ...], about("", "Where they are told to.", most=MAX_BREAKABLES)
    ] = ()

    def making(self, id_of: Callable[[str], int]) -> AddGraph:
        def found(name: str, *path: object) -> int:
            with within(*path):
                return id_of(name)

        breakables = (
            Breakable(found(it.actor, "breakables", i, "actor"), it.strength)
            for i, it in enumerate(self.breakables)
        )
        orders = (
            Order(
                found(it.trigger, "orders", i, "trigger"), found(it.target, "orders", i, "target")
            )
            for i, it in enumerate(self.orders)
        )
        return AddGraph(as_base(self, GraphParams), (*breakables,), (*orders,))

    def renamed(self, name_of: Callable[[str], str | None]) -> Self:
        breakables = (
            replace(it, actor=now) for it in self.breakables if (now := name_of(it.actor))
        )
        pairs = ((name_of(it.trigger), name_of(it.target)) for it in self.orders)
        orders = (OrderEntry(trigger, target) for trigger, target in pairs if trigger and target)
        return replace(self, breakables=(*breakables,), orders=(*orders,))

    @classmethod
    def describing(cls, making: AddGraph, name_of: Callable[[int], str]) -> Self:
        breakables = (BreakableEntry(name_of(it.actor), it.strength) for it in making.breakables)
        orders = (OrderEntry(name_of(it.trigger), name_of(it.target)) for it in making.orders)
        return cls(**asdict(making.params), breakables=(*breakables,), orders=(*orders,))


class BotEntry(BotParams, Unattached, frozen=True, kw_only=True):
    """A bot, with how it looks."""

    name: Annotated[Name, about("", "What the window calls it.")] = ""
    colour: Annotated[Colour, about("", "As #rrggbb.")] = "#3f8fd9"

    def making(self, id_of: Callable[[str], int]) -> AddBot:
        return AddBot(as_base(self, BotParams))
