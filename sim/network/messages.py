"""What goes by the reliable stream: the handshake, and facts that must not be lost."""

from typing import Annotated, Any, TypeAlias

import msgspec

from sim.network.packing import PacketError
from sim.network.params import SyncParams
from sim.parameters.declare import Params, quantity
from sim.parameters.validation import plain
from sim.scene.specs import ActorSpec

PROTOCOL = 1
MAX_REQUEST, MAX_NEWS = 1024, 256 * 2**20  # Bytes of a client's message, and of a server's.


class Message(Params, frozen=True, tag=True):
    """Base class of messages."""


class Hello(Message, frozen=True):
    """A client's first."""

    protocol: int
    secret: str = ""


class AskRestart(Message, frozen=True):
    """A client wants its car back at the start."""


class Welcome(Message, frozen=True):
    """The server's first."""

    vehicle: int  # The client's.
    rate: Annotated[float, quantity("Hz", "Steps in each second.", 1, 10_000)]
    params: SyncParams
    greeting: bytes = b""  # Whatever the client needs in order to build the same scene.


class Added(Message, frozen=True):
    """An actor that the server has made since it began."""

    id: int
    spec: ActorSpec


class Removed(Message, frozen=True):
    """One that it has removed."""

    id: int


class Broken(Message, frozen=True):
    """All the joints that are broken."""

    joints: tuple[int, ...]


class Emitting(Message, frozen=True):
    """A fluid's emitters, as plain data."""

    fluid: int
    emitters: Any


class ClothNews(Message, frozen=True):
    """The parts of a ``CopyCloth``."""

    cloth: int
    corners: bytes = b""
    dents: bytes = b""
    points: bytes = b""


Request: TypeAlias = Hello | AskRestart
Fact: TypeAlias = Added | Removed | Broken | Emitting | ClothNews


def message_bytes(message: Message) -> bytes:
    """Return a message as MessagePack."""
    return msgspec.msgpack.encode(plain(message))


def message_from(data: bytes, kinds: Any) -> Any:
    """Parse a message of a class or a union, or raise PacketError."""
    try:
        return msgspec.msgpack.decode(data, type=kinds)
    except (ValueError, RecursionError) as error:
        raise PacketError(str(error)) from None
