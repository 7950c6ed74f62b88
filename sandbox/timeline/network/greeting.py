"""The scene, as a server hands it to those that join."""

import msgspec
import zstandard
from msgspec.structs import replace

from sandbox.documents.files import blaming
from sandbox.documents.network import NetworkEntry
from sandbox.documents.scene_file import SceneDocument
from sandbox.errors import InputError
from sim.network.messages import MAX_NEWS
from sim.parameters.validation import plain, validated


def networked(document: SceneDocument, name: str) -> SceneDocument:
    """Return a scene with a network, by default the usual one, that is not rehearsed."""
    if not document.vehicles:
        raise InputError(f"{name}: the scene has no vehicle for a client to drive")
    entry = document.networks[0] if document.networks else NetworkEntry()
    own = tuple(replace(it, present=False) for it in document.characters[:1])  # Clients drive.
    characters = own + document.characters[1:]
    return replace(document, networks=(replace(entry, rehearse=False),), characters=characters)


def greeting_of(document: SceneDocument, name: str) -> bytes:
    """Return a scene, which refers to no file, as compressed MessagePack."""
    data = msgspec.msgpack.encode(plain(document))
    if len(data) > MAX_NEWS:
        raise InputError(f"{name}: the scene is over {MAX_NEWS >> 20} MB, and too large to send")
    return zstandard.compress(data)


def document_from(greeting: bytes, address: str) -> SceneDocument:
    """Undo that, trusting nothing."""
    try:
        with zstandard.ZstdDecompressor().stream_reader(greeting) as stream:
            data = msgspec.msgpack.decode(stream.read(MAX_NEWS))
    except (zstandard.ZstdError, msgspec.DecodeError, RecursionError, UnicodeDecodeError) as error:
        raise InputError(f"{address}: the server's scene cannot be read ({error})") from None
    with blaming(f"{address}: the server's scene"):
        document = validated(data, SceneDocument)
    units = [it.vehicle for it in document.vehicles]
    for unit in units:
        if isinstance(unit, str):
            raise InputError(f"{address}: the server's scene refers to another file")
        units += [unit.trailer.vehicle] if unit.trailer else []
    return networked(document, address)
