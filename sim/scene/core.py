"""A world, the systems plugged into it, and the step that runs them. Edits act on this."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from sim.collision.broad_phase import find_pairs, follow_bodies
from sim.collision.narrow_phase import update_contacts
from sim.collision.pairs import append_pair_row
from sim.dynamics.batches import build_batches
from sim.dynamics.bodies import load_bodies, move_bodies
from sim.dynamics.contact_setup import prepare_contacts, store_contacts
from sim.dynamics.sleep import put_to_sleep
from sim.dynamics.solve import solve
from sim.jit import Pipeline, Record, Stage, State, call_with_room
from sim.state.settings import Settings
from sim.state.world import World

RIGID_BODY_STAGES: tuple[Stage, ...] = (
    find_pairs,
    update_contacts,
    load_bodies,
    build_batches,
    prepare_contacts,
    solve,
    store_contacts,
    move_bodies,
    follow_bodies,
    put_to_sleep,
)


class UnknownActorError(LookupError):
    """An id or a handle names nothing in the scene."""


class System:
    """Something that owns records and adds stages to the step, as the vehicles do."""

    root: Record  # All its state. Snapshots and hashes include it.
    stages_before: Sequence[Stage] = ()  # These run ahead of the rigid bodies' stages.
    stages_after: Sequence[Stage] = ()

    def __init__(self, core: "Core") -> None:
        self.core = core

    def forget_actor(self, actor: int) -> None:
        """Drop whatever belongs to an actor that is about to be removed."""

    def restored(self) -> None:
        """Rebuild whatever Python derives from ``root``, which a snapshot has just replaced."""


SystemType = TypeVar("SystemType", bound=System)


@dataclass(frozen=True)
class Snapshot:
    """The whole state of a scene. It can be restored into any scene, any number of times."""

    steps: int
    _systems: tuple[type[System], ...] = field(repr=False)
    _contents: tuple[bytes, ...] = field(repr=False)


class Core:
    """The state behind a Scene, with no checks and no locks."""

    def __init__(self, settings: Settings) -> None:
        self.world = world = World()
        world.settings = settings
        for table in (world.bodies, world.awake, world.shapes):
            table.add()
        world.fixed_tree.nodes.add()
        world.moving_tree.nodes.add()
        call_with_room(append_pair_row, world)
        self.rows: dict[int, int] = {}  # By actor id.
        self._plug_in({})

    def _plug_in(self, systems: dict[type[System], System]) -> None:
        before = [stage for system in systems.values() for stage in system.stages_before]
        after = [stage for system in systems.values() for stage in system.stages_after]
        self.pipeline = Pipeline(self.world, [*before, *RIGID_BODY_STAGES, *after])
        self.state = State(self.world, *(system.root for system in systems.values()))
        self.systems = systems

    def system(self, cls: type[SystemType]) -> SystemType:
        """Return the system of a class, which is plugged in on first use."""
        if cls not in self.systems:
            self._plug_in(self.systems | {cls: cls(self)})
        system = self.systems[cls]
        assert isinstance(system, cls)
        return system

    def row_of(self, actor: int) -> int:
        """Return the row of ``world.bodies`` that holds an actor."""
        if actor not in self.rows:
            raise UnknownActorError(f"actor {actor} is not in the scene; it may have been removed")
        return self.rows[actor]

    def snapshot(self) -> Snapshot:
        """Copy all state."""
        return Snapshot(self.world.steps, tuple(self.systems), self.state.save())

    def restore(self, snapshot: Snapshot) -> None:
        """Replace all state."""
        if snapshot._systems != tuple(self.systems):
            self._plug_in({cls: self.systems.get(cls) or cls(self) for cls in snapshot._systems})
        self.state.load(snapshot._contents)
        ids = self.world.bodies.array["id"].tolist()
        self.rows = {actor: row for row, actor in enumerate(ids) if actor}
        for system in self.systems.values():
            system.restored()
