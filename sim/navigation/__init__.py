"""A path graph among physical objects, and bots. Their kernels are imported with the graph."""

from sim.navigation.edits import AddBot, AddGraph
from sim.navigation.handles import Bot, Graph, Path, add_bot, add_graph, bot_of, graph_of
from sim.navigation.params import BotParams, BotPhysique, Breakable, GraphParams, Order

__all__ = [
    "AddBot",
    "AddGraph",
    "Bot",
    "BotParams",
    "BotPhysique",
    "Breakable",
    "Graph",
    "GraphParams",
    "Order",
    "Path",
    "add_bot",
    "add_graph",
    "bot_of",
    "graph_of",
]
