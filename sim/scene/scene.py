"""``Scene``: the engine's front door."""

from concurrent.futures import Future
from numbers import Integral, Real
from typing import Any

import numpy.typing as npt

from sim.geometry.shapes import Geometry, Shape
from sim.jit import call_with_room
from sim.jit.crew import MAX_THREADS
from sim.parameters.channels import read_channels
from sim.parameters.declare import LARGEST, ORIGIN, Vector
from sim.parameters.paths import ParameterError
from sim.parameters.validation import validated
from sim.scene import reports
from sim.scene.copies import varied
from sim.scene.core import Core, Snapshot
from sim.scene.edits import AddActor, AddJoint, Configure, Edit
from sim.scene.gate import Gate
from sim.scene.handles import Actor, Joint, id_in
from sim.scene.joint_specs import JointKind, JointSpec
from sim.scene.joints import joint_row
from sim.scene.queries import Hit, Query, hits_of, query_of, run_rays
from sim.scene.results import Results
from sim.scene.specs import ActorSpec
from sim.state.settings import Material, Settings

SHORTEST_STEP, LONGEST_STEP = 1e-6, 1.0
_MOST_STEPS = 2**40
_WHOLE, _NUMBER = (int, Integral), (float, Real)  # The first of each is quick to check.


class Scene:
    """A world of actors that advances in steps.

    Between ``simulate`` and ``fetch_results`` only ``submit`` may be used; all else raises
    ``SceneBusyError``. Values that are out of range raise ``ParameterError`` and change nothing.
    """

    __slots__ = ("__weakref__", "_gate")

    def __init__(self, settings: Settings | None = None, *, threads: int = 1) -> None:
        self._gate = Gate(Core(validated(settings or Settings(), Settings)))
        self.threads = threads

    # Stepping

    def step(self, dt: float, count: int = 1) -> Results:
        """Take ``count`` steps of ``dt`` seconds on this thread, then make the buffered edits."""
        if not (isinstance(count, _WHOLE) and 0 <= count <= _MOST_STEPS):
            raise ParameterError("count", f"{count!r} is not a possible number of steps")
        return self._gate.step(_checked_step(dt), int(count))

    def simulate(self, dt: float) -> None:
        """Start a step of ``dt`` seconds on a worker thread, and return at once."""
        self._gate.start_step(_checked_step(dt))

    def fetch_results(self, block: bool = True) -> Results | None:
        """Wait for the step, make the buffered edits, and return what happened.

        With ``block=False``, return None at once if the step is still running.
        """
        return self._gate.finish_step(block)

    @property
    def threads(self) -> int:
        """How many threads share a step. No result depends on it, and no snapshot holds it."""
        with self._gate as core:
            return core.helpers.threads

    @threads.setter
    def threads(self, count: int) -> None:
        if not (isinstance(count, Integral) and 1 <= int(count) <= MAX_THREADS):
            raise ParameterError(
                "threads", f"{count!r} is not a whole number from 1 to {MAX_THREADS}"
            )
        with self._gate as core:
            core.helpers.hire(int(count))

    @property
    def steps(self) -> int:
        """How many steps have been taken."""
        with self._gate as core:
            return core.world.steps

    @property
    def time(self) -> float:
        """The sum of those steps, in seconds."""
        with self._gate as core:
            return core.world.time

    # Editing

    def apply(self, edit: Edit) -> int | None:
        """Make an edit now, and return the id of what it created, if anything."""
        return self._gate.apply(edit)

    def submit(self, edit: Edit) -> Future[int | None]:
        """Buffer an edit, at any time and from any thread, until results are next fetched.

        The future then holds what ``apply`` would have returned or raised.
        """
        return self._gate.submit(edit)

    def flush_edits(self) -> None:
        """Make the buffered edits now, without waiting for a step."""
        self._gate.flush()

    def add(self, spec: ActorSpec) -> Actor:
        """Create an actor."""
        actor = self.apply(AddActor(spec))
        assert actor is not None
        return Actor(self._gate, actor)

    def add_many(
        self,
        spec: ActorSpec,
        positions: npt.ArrayLike,
        *,
        rotations: npt.ArrayLike | None = None,
        velocities: npt.ArrayLike | None = None,
        spins: npt.ArrayLike | None = None,
    ) -> list[Actor]:
        """Create a copy of an actor for each row of the arrays, or if one is refused, none."""
        if not isinstance(spec, ActorSpec):
            raise ParameterError("spec", f"expected an ActorSpec, not a {type(spec).__name__}")
        arrays = {"rotations": rotations, "velocities": velocities, "spins": spins}
        specs = varied(validated(spec, ActorSpec), {"positions": positions, **arrays})
        return [Actor(self._gate, actor) for actor in self._gate.add_all(specs)]

    def add_static(
        self, *shapes: Geometry | Shape, material: Material | None = None, **spec: Any
    ) -> Actor:
        """Create an actor that cannot move. The keywords are those of ``ActorSpec``."""
        return self.add(_spec_of("static", shapes, material, spec))

    def add_dynamic(
        self, *shapes: Geometry | Shape, material: Material | None = None, **spec: Any
    ) -> Actor:
        """Create an actor that moves. ``material`` is for the bare geometries among ``shapes``."""
        return self.add(_spec_of("dynamic", shapes, material, spec))

    def add_kinematic(
        self, *shapes: Geometry | Shape, material: Material | None = None, **spec: Any
    ) -> Actor:
        """Create an actor that ``Actor.move_to`` moves, and nothing can push."""
        return self.add(_spec_of("kinematic", shapes, material, spec))

    def add_joint(
        self, kind: JointKind, first: Actor | None, second: Actor, anchor: Vector, **spec: Any
    ) -> Joint:
        """Join two actors, or the world and one, at a point. The keywords are ``JointSpec``'s."""
        ends = {
            "first": 0 if first is None else id_in(self._gate, first, "first"),
            "second": id_in(self._gate, second, "second"),
        }
        joint = self.apply(
            AddJoint(validated({"kind": kind, "anchor": anchor, **ends, **spec}, JointSpec))
        )
        assert joint is not None
        return Joint(self._gate, joint)

    @property
    def settings(self) -> Settings:
        """Gravity, the solver and the contact tolerances."""
        with self._gate as core:
            return core.settings

    def configure(self, path: str, value: Any) -> None:
        """Change one setting, as in ``configure("solver.type", "pgs")``."""
        self.apply(Configure(path, value))

    # Reading

    def actor(self, actor: int) -> Actor:
        """Return the handle of the actor that has an id."""
        with self._gate as core:
            core.row_of(actor)
        return Actor(self._gate, actor)

    def read_actors(self) -> npt.NDArray[Any]:
        """Return each ``id``, ``position``, ``rotation``, ``velocity``, ``spin`` and more."""
        with self._gate as core:
            call_with_room(reports.report_actors, core.world, core.reports)
            return read_channels(core.reports.actors, reports.ActorReport)

    def read_contacts(self) -> npt.NDArray[Any]:
        """Return the points at which awake actors pushed on others in the last step."""
        with self._gate as core:
            call_with_room(reports.report_contacts, core.world, core.reports)
            return read_channels(core.reports.contacts, reports.ContactReport)

    def joint(self, joint: int) -> Joint:
        """Return the handle of the joint that has an id."""
        with self._gate as core:
            joint_row(core, joint)
        return Joint(self._gate, joint)

    def read_joints(self) -> npt.NDArray[Any]:
        """Return the anchors, the load and more of every joint."""
        with self._gate as core:
            call_with_room(
                reports.report_joints, core.world, core.reports, 1, len(core.world.joints)
            )
            return read_channels(core.reports.joints, reports.JointReport)

    # Asking. The keywords of each are those of ``Query``.

    def query(self, query: Query) -> list[Hit]:
        """Return a query's hits, nearest first. A shape that it starts in is hit at 0."""
        return hits_of(self._gate, validated(query, Query))

    def raycast(
        self, origin: Vector, direction: Vector, reach: float = LARGEST, **query: Any
    ) -> Hit | None:
        """Return the first thing that a ray meets."""
        return self.sweep(None, origin, direction, reach, **query)

    def sweep(
        self,
        geometry: Geometry | None,
        origin: Vector,
        direction: Vector,
        reach: float = LARGEST,
        **query: Any,
    ) -> Hit | None:
        """Return the first thing that a moving convex geometry meets."""
        asked = query_of(
            self._gate, query, geometry=geometry, origin=origin, direction=direction, reach=reach
        )
        if asked.hits == "all":
            raise ParameterError("hits", "this method gives one hit; for all, use scene.query()")
        return next(iter(hits_of(self._gate, asked)), None)

    def overlap(self, geometry: Geometry, origin: Vector, **query: Any) -> list[Hit]:
        """Return every shape that a convex geometry overlaps."""
        still = {"geometry": geometry, "origin": origin, "reach": 0, "direction": (0, -1, 0)}
        return hits_of(self._gate, query_of(self._gate, {"hits": "all"} | query, **still))

    def raycast_many(
        self,
        origins: npt.ArrayLike,
        directions: npt.ArrayLike,
        reach: float = LARGEST,
        **query: Any,
    ) -> npt.NDArray[Any]:
        """Cast rows of rays in one call. A miss has ``actor`` 0 and an infinite ``distance``."""
        asked = query_of(self._gate, query, reach=reach, origin=ORIGIN, direction=(0, -1, 0))
        with self._gate as core:
            return run_rays(core, origins, directions, asked)

    # State

    def snapshot(self) -> Snapshot:
        """Copy the whole state."""
        with self._gate as core:
            return core.snapshot()

    def restore(self, snapshot: Snapshot) -> None:
        """Go back, or across, to a snapshot of any scene. If that fails, nothing has changed."""
        if not isinstance(snapshot, Snapshot):
            raise TypeError(f"expected a snapshot, not {type(snapshot).__name__}")
        with self._gate as core:
            core.restore(snapshot)

    def state_hash(self) -> str:
        """Return a hash of the whole state. Scenes with equal hashes have equal futures."""
        with self._gate as core:
            return core.digest()


def _checked_step(dt: float) -> float:
    if not isinstance(dt, _NUMBER):
        raise ParameterError("dt", f"expected a number, not {dt!r}")
    if not SHORTEST_STEP <= dt <= LONGEST_STEP:
        raise ParameterError("dt", f"{dt} is outside {SHORTEST_STEP:g} to {LONGEST_STEP:g} s")
    return float(dt)


def _spec_of(
    motion: str,
    shapes: tuple[Geometry | Shape, ...],
    material: Material | None,
    spec: dict[str, Any],
) -> ActorSpec:
    for name in spec.keys() & {"motion", "shapes"}:
        raise ParameterError(name, f"add_{motion}() sets it; to give it, add an ActorSpec")
    if material is not None and all(isinstance(it, Shape) for it in shapes):
        raise ParameterError("material", "it is for bare geometries; give a Shape its own")
    surface = Material() if material is None else material
    placed = [it if isinstance(it, Shape) else Shape(it, material=surface) for it in shapes]
    return validated({"shapes": placed, "motion": motion, **spec}, ActorSpec)
