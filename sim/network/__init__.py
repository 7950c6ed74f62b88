"""Keeps the scenes of a server and its clients alike. ``sim.network.quic`` has the sockets."""

import importlib
from typing import TYPE_CHECKING, Any

from sim.network.channels import Channel, Link
from sim.network.edits import AddNetwork, Correct, NoteNetwork, Report, Shift
from sim.network.params import LinkParams, NetworkParams, SyncParams

if TYPE_CHECKING:
    from sim.network.client import Client, JoinError, await_welcome, say_hello
    from sim.network.messages import Welcome
    from sim.network.rehearsal import Rehearsal
    from sim.network.server import Server

# Every scene needs the edits and parameters, and few the rest, which would slow each start.
_HOMES = {"Welcome": "messages", "Rehearsal": "rehearsal", "Server": "server"}
_HOMES |= dict.fromkeys(("Client", "JoinError", "await_welcome", "say_hello"), "client")

__all__ = [
    "AddNetwork",
    "Channel",
    "Client",
    "Correct",
    "JoinError",
    "Link",
    "LinkParams",
    "NetworkParams",
    "NoteNetwork",
    "Rehearsal",
    "Report",
    "Server",
    "Shift",
    "SyncParams",
    "Welcome",
    "await_welcome",
    "say_hello",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
