"""Keeps the scenes of a server and its clients alike. ``sim.network.quic`` has the sockets."""

from sim.network.channels import Channel, Link
from sim.network.client import Client, JoinError, await_welcome, say_hello
from sim.network.edits import AddNetwork, Correct, NoteNetwork, Report, Shift
from sim.network.messages import Welcome
from sim.network.params import LinkParams, NetworkParams, SyncParams
from sim.network.rehearsal import Rehearsal
from sim.network.server import Server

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
