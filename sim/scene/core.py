"""A world, the systems plugged into it, and the step that runs them. Edits act on this."""

import math
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from sim.collision.broad_phase import find_pairs, follow_bodies
from sim.collision.events import date_events, tell_new_contacts
from sim.collision.narrow_phase import update_contacts
from sim.collision.pairs import take_pair_row
from sim.dynamics.ball_batches import batch_joints, store_joints
from sim.dynamics.batches import build_batches
from sim.dynamics.bodies import aim_kinematics, load_bodies, move_bodies
from sim.dynamics.ccd import clip_fast_moves
from sim.dynamics.contact_setup import prepare_contacts, store_contacts
from sim.dynamics.joint_failure import check_joints
from sim.dynamics.pushes import tally_pushes
from sim.dynamics.regions import sort_bodies
from sim.dynamics.sleep import put_to_sleep
from sim.dynamics.solve import solve
from sim.geometry.shapes import Geometry
from sim.jit import Pipeline, Record, Stage, State, Table, call_with_room
from sim.jit.crew import Helpers
from sim.jit.sources import source_digest
from sim.maths.rotation import IDENTITY
from sim.parameters.paths import ParameterError
from sim.scene.asking import Asking
from sim.scene.joint_specs import JointSpec
from sim.scene.reports import Reports
from sim.scene.shelf import Shelf
from sim.scene.specs import ActorSpec
from sim.state.settings import Settings
from sim.state.world import World

RIGID_BODY_STAGES: tuple[Stage, ...] = (
    sort_bodies,
    find_pairs,
    update_contacts,
    load_bodies,
    build_batches,
    prepare_contacts,
    batch_joints,
    solve,
    store_contacts,
    store_joints,
    tell_new_contacts,
    clip_fast_moves,
    tally_pushes,
    move_bodies,
    check_joints,
    follow_bodies,
    put_to_sleep,
)


class UnknownIdError(LookupError):
    """An id or a handle names nothing in the scene."""


class System:
    """Something that owns records and adds stages to the step, as the vehicles do."""

    root: Record | None = None  # All its state, unless another's holds that. Snapshots include it.
    stages_first: Sequence[Stage] = ()  # These run ahead of every system's other stages.
    stages_before: Sequence[Stage] = ()  # These run ahead of the rigid bodies' stages.
    stages_after: Sequence[Stage] = ()

    def __init__(self, core: "Core") -> None:
        self.core = core

    def connect(self, systems: "dict[type[System], System]") -> None:
        """Find the others that it builds on, before its stages are read."""

    def forget_actor(self, actor: int) -> None:
        """Drop whatever belongs to an actor that is about to be removed."""

    def disturb(self, actor: int) -> None:
        """Wake whatever leans on an actor that is about to move, change or go."""

    def owns(self, actor: int) -> bool:
        """Tell whether an actor's shapes and mass are this system's to change."""
        return False

    def saved(self) -> Any:
        """Return, as an immutable value, what a snapshot needs besides ``root``."""

    def resolved(self, saved: Any) -> Any:
        """Do all of restoring that can fail, change nothing, and return what ``restored`` takes."""
        return saved

    def restored(self, saved: Any) -> None:
        """Rebuild whatever is derived from that and from ``root``, which has just been replaced."""


SystemType = TypeVar("SystemType", bound=System)


@dataclass(frozen=True)
class Snapshot:
    """The whole state of a scene. It can be restored into any scene, any number of times.

    It is a copy of memory, so only the version of the engine that took it can restore it.
    """

    steps: int
    _engine: tuple[bytes | None, ...] = field(repr=False)
    _births: dict[int, bytes] = field(repr=False)
    _systems: tuple[type[System], ...] = field(repr=False)
    _saved: tuple[Any, ...] = field(repr=False)
    _contents: tuple[bytes, ...] = field(repr=False)
    _specs: dict[int, ActorSpec | JointSpec] = field(repr=False)
    _geometries: dict[int, Geometry] = field(repr=False)


class Core:
    """The state behind a Scene, with no checks and no locks."""

    def __init__(self, settings: Settings) -> None:
        self.world = world = World()
        self.configure(settings)
        for table in (world.bodies, world.awake, world.shapes, world.joints):
            table.add()
        world.bodies[0].pose = world.bodies[0].actor_frame = IDENTITY
        world.fixed_tree.nodes.add()
        world.moving_tree.nodes.add()
        call_with_room(take_pair_row, world)
        self.rows: dict[int, int] = {}  # By actor id.
        self.joint_rows: dict[int, int] = {}
        self.specs: dict[int, ActorSpec | JointSpec] = {}  # Actors and joints share one run of ids.
        # An id is given again after a restore, so handles know their object by this. No step does.
        self.births: dict[int, bytes] = {}
        self.reports, self.asking = Reports(), Asking()
        self.shelf = Shelf(world)
        self.helpers = Helpers(world.crew)
        self._plug_in({})

    def configure(self, settings: Settings) -> None:
        """Set the settings. Python keeps its own copy, as it reads them at every step."""
        self.world.settings = self.settings = settings
        # The step that the world is ready for, and its substeps unless they are fixed.
        self._divided, self._substeps = 0.0, 0

    def _plug_in(self, systems: dict[type[System], System]) -> None:
        for system in systems.values():
            system.connect(systems)
        first = [stage for system in systems.values() for stage in system.stages_first]
        before = [stage for system in systems.values() for stage in system.stages_before]
        after = [stage for system in systems.values() for stage in system.stages_after]
        stages = [aim_kinematics, *first, *before, *RIGID_BODY_STAGES, *after, date_events]
        self.pipeline = Pipeline(self.world, stages)
        self.state = State(self.world, *(it.root for it in systems.values() if it.root is not None))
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
            raise UnknownIdError(f"actor {actor} is not in the scene; it may have been removed")
        return self.rows[actor]

    def spec_of(self, number: int) -> ActorSpec | JointSpec:
        """Return the description of an actor or a joint."""
        if number not in self.specs:
            raise UnknownIdError(f"nothing in the scene has id {number}; it may have been removed")
        return self.specs[number]

    def step(self, dt: float, count: int) -> None:
        """Take steps, each divided as the scene's timing says."""
        self.helpers.begin()
        try:
            if dt != self._divided:
                self._divide(dt)
            if self._substeps:
                self.pipeline.run(count * self._substeps)
            else:
                self._take_fixed_substeps(dt, count)
        except BaseException:
            self.world.substeps_done = 0
            raise
        finally:
            self.helpers.end()

    def _divide(self, dt: float) -> None:
        timing, self._divided, self._substeps = self.settings.timing, dt, 0
        if timing.mode == "variable":
            self._substeps = max(1, min(math.ceil(dt / timing.substep - 1e-9), timing.max_substeps))
            self.world.substeps, self.world.dt = self._substeps, dt / self._substeps

    def _take_fixed_substeps(self, dt: float, count: int) -> None:
        world, timing = self.world, self.settings.timing
        for _ in range(count):
            due = math.floor((world.carried_time + dt) / timing.substep + 1e-9)
            world.carried_time += dt - due * timing.substep
            world.substeps, world.dt = min(due, timing.max_substeps), timing.substep
            self.pipeline.run(world.substeps)
            if not due:  # Its forces end with it, or those given at every step would pile up.
                world.steps += 1
                world.bodies.array["force"] = world.bodies.array["torque"] = 0.0
                world.bodies.array["target_is_late"] = world.bodies.array["has_target"]

    def new_id(self) -> int:
        """Return an id that nothing has had."""
        return self.new_ids(1).start

    def new_ids(self, count: int) -> range:
        """Return a run of such ids."""
        first = self.world.last_id + 1
        self.world.last_id += count
        self.births.update(dict.fromkeys(range(first, first + count), os.urandom(8)))
        return range(first, first + count)

    def index_joints(self) -> None:
        """Bring ``joint_rows`` up to date."""
        self.joint_rows = _rows_by_id(self.world.joints)

    def digest(self) -> str:
        """Return a hash of all state."""
        if self.shelf.is_empty:
            return self.state.digest()
        with self.shelf.rows_hidden():
            return self.state.digest()

    def snapshot(self) -> Snapshot:
        """Copy all state."""
        return Snapshot(
            self.world.steps,
            _engine_of(self.systems),
            dict(self.births),
            tuple(self.systems),
            tuple(system.saved() for system in self.systems.values()),
            self.state.save(),
            dict(self.specs),
            self.shelf.geometries,
        )

    def restore(self, snapshot: Snapshot) -> None:
        """Replace all state, or raise and change nothing."""
        if getattr(snapshot, "_engine", None) != _engine_of(snapshot._systems):
            raise ParameterError("snapshot", "it was taken by another version of the engine")
        systems = {cls: self.systems.get(cls) or cls(self) for cls in snapshot._systems}
        resolved = [
            system.resolved(saved)
            for system, saved in zip(systems.values(), snapshot._saved, strict=True)
        ]
        self.shelf.stock(snapshot._geometries)
        if snapshot._systems != tuple(self.systems):
            self._plug_in(systems)

        self.state.load(snapshot._contents)
        self.settings, self.births = self.world.settings, dict(snapshot._births)
        self._divided = 0.0
        self.shelf.restore(snapshot._geometries)
        self.specs, self.rows = dict(snapshot._specs), _rows_by_id(self.world.bodies)
        self.index_joints()
        for system, saved in zip(systems.values(), resolved, strict=True):
            system.restored(saved)


def _engine_of(systems: Iterable[type[System]]) -> tuple[bytes | None, ...]:
    """Return digests of the source that lays the state out."""
    return tuple(source_digest(cls.__module__) for cls in (Core, *systems))


def _rows_by_id(table: Table[Any]) -> dict[int, int]:
    return {number: row for row, number in enumerate(table.array["id"].tolist()) if number}
