"""The entry of a scene file for how it is synchronised."""

from collections.abc import Callable
from typing import Annotated, Self

from msgspec.structs import asdict

from sandbox.documents.member import Unattached
from sandbox.documents.toml_files import Name, as_base
from sim.network import AddNetwork, NetworkParams
from sim.parameters.declare import about


class NetworkEntry(NetworkParams, Unattached, frozen=True, kw_only=True):
    """How a server and its clients keep the scene alike."""

    name: Annotated[Name, about("", "What the window calls it.")] = ""
    rehearse: Annotated[
        bool, about("", "Whether the scene, run alone, is a client of a server over its link.")
    ] = True

    def making(self, id_of: Callable[[str], int]) -> AddNetwork:
        return AddNetwork(as_base(self, NetworkParams))

    @classmethod
    def describing(cls, making: AddNetwork, name_of: Callable[[int], str]) -> Self:
        return cls(**asdict(making.params), rehearse=False)
