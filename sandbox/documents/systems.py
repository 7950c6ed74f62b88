"""``SYSTEMS``: each system that a scene may have besides actors and vehicles.

To add one, add a row here and its section to ``SceneDocument``. What a row names by text is
imported only for a scene that has entries in that section.
"""

import pkgutil
from typing import Any, NamedTuple

import msgspec

from sandbox.documents.character import CharacterEntry, ObstacleEntry
from sandbox.documents.cloth import ClothEntry
from sandbox.documents.fluid import FluidEntry
from sandbox.documents.member import Member
from sandbox.documents.navigation import BotEntry, GraphEntry
from sandbox.documents.network import NetworkEntry
from sim import Edit
from sim.character import (
    AddCharacter,
    AddObstacle,
    CharacterParams,
    Jump,
    MoveCharacter,
    MoveObstacle,
    ObstacleParams,
    PlaceCharacter,
    Walk,
)
from sim.cloth import AddCloth, ClothParams, CopyCloth, MovePoint
from sim.fluid import AddFluid, AddParticles, FluidParams, Pour
from sim.navigation import AddBot, AddGraph, BotParams, GraphParams
from sim.network import AddNetwork, Correct, NetworkParams, NoteNetwork
from sim.parameters.declare import Params
from sim.scene.members import AddMember, MemberParams, MemberSystem


class SystemRow(NamedTuple):
    """The table that is named as its section has a row for each member, with an ``id``."""

    section: str  # The field of ``SceneDocument`` that lists its entries.
    title: str  # Of its panel, and in lower case what one member is called.
    entry: type[Member]
    params: type[MemberParams]
    making: type[AddMember]
    edits: tuple[type[Edit], ...]  # Any others of its own, for recordings to hold.
    system: str  # Its ``MemberSystem``. Importing that declares its kernels.
    layer: str = ""  # Its ``render.layers.Layer``, unless only overlays show it.
    checks: str = ""  # A function from an ``Examination`` and a member to the doctor's findings.
    needs: tuple[str, ...] = ()  # The sections of the systems that it plugs in as well.
    panel: str = "members:MembersPanel"  # Among ``ui.panels``.
    starts_open: bool = False
    is_plotted: bool = False  # Whether its members' channels are in plots and CSV files.

    def load(self) -> type[MemberSystem]:
        """Import the system, so that ``sim.precompile`` includes it."""
        system: type[MemberSystem] = pkgutil.resolve_name(self.system)
        return system


SYSTEMS: tuple[SystemRow, ...] = (
    SystemRow(
        "cloths",
        "Cloth",
        ClothEntry,
        ClothParams,
        AddCloth,
        (MovePoint, CopyCloth),
        system="sim.cloth.system:ClothSystem",
        layer="sandbox.render.cloth:ClothLayer",
        checks="sandbox.analysis.doctor.cloth:on_cloth",
    ),
    SystemRow(
        "fluids",
        "Fluid",
        FluidEntry,
        FluidParams,
        AddFluid,
        (Pour, AddParticles),
        system="sim.fluid.system:FluidSystem",
        layer="sandbox.render.fluid:FluidLayer",
        checks="sandbox.analysis.doctor.fluids:on_fluid",
    ),
    SystemRow(
        "characters",
        "Character",
        CharacterEntry,
        CharacterParams,
        AddCharacter,
        (Walk, Jump, MoveCharacter, PlaceCharacter),
        system="sim.character.system:CharacterSystem",
        layer="sandbox.render.characters:CharacterLayer",
        is_plotted=True,
    ),
    SystemRow(
        "obstacles",
        "Obstacle",
        ObstacleEntry,
        ObstacleParams,
        AddObstacle,
        (MoveObstacle,),
        system="sim.character.system:ObstacleSystem",
        needs=("characters",),
    ),
    SystemRow(
        "graphs",
        "Path graph",
        GraphEntry,
        GraphParams,
        AddGraph,
        (),
        system="sim.navigation.system:GraphSystem",
        needs=("characters",),
    ),
    SystemRow(
        "bots",
        "Bot",
        BotEntry,
        BotParams,
        AddBot,
        (),
        system="sim.navigation.system:BotSystem",
        layer="sandbox.render.characters:CharacterLayer",
        is_plotted=True,
        needs=("characters", "graphs"),
    ),
    SystemRow(
        "networks",
        "Network",
        NetworkEntry,
        NetworkParams,
        AddNetwork,
        (Correct, NoteNetwork),
        system="sim.network.system:NetworkSystem",
        panel="network:NetworkPanel",
        starts_open=True,
        is_plotted=True,
    ),
)

# For each section, the parameters of the members that have been tuned, by id.
MemberTuning: Any = msgspec.defstruct(
    "MemberTuning",
    [(it.section, dict[int, it.params], {}) for it in SYSTEMS],  # type: ignore[name-defined]
    bases=(Params,),
    frozen=True,
)


def systems_in(scene: object) -> list[SystemRow]:
    """Return those that a scene's document has entries for."""
    return [it for it in SYSTEMS if getattr(scene, it.section)]


def systems_behind(scene: object) -> list[SystemRow]:
    """Return those, and the ones that they need: all whose tables its frames have."""
    sections = {name for it in systems_in(scene) for name in (it.section, *it.needs)}
    return [it for it in SYSTEMS if it.section in sections]
