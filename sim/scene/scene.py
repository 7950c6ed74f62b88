"""``Scene``: the engine's front door."""

import operator
from concurrent.futures import Future
from typing import Annotated, Any, NamedTuple

import numpy.typing as npt

from sim.geometry.rays import Ray
from sim.geometry.shapes import Geometry, Shape
from sim.jit import call_with_room
from sim.maths.vector import ZERO, Vec3, unit
from sim.parameters.channels import read_channels
from sim.parameters.declare import LARGEST, Params, Vector, about, quantity
from sim.parameters.paths import ParameterError
from sim.parameters.validation import validated
from sim.scene import reports
from sim.scene.core import Core, Snapshot
from sim.scene.edits import AddActor, Configure, Edit
from sim.scene.gate import EditObserver, Gate
from sim.scene.handles import Actor
from sim.scene.specs import ActorSpec
from sim.state.settings import Material, Settings

SHORTEST_STEP, LONGEST_STEP = 1e-6, 1.0
_MOST_STEPS = 2**40


class RayHit(NamedTuple):
    """Where a ray first meets a shape."""

    actor: Actor
    distance: float
    position: Vec3
    normal: Vec3


class _RayQuery(Params, frozen=True):
    origin: Annotated[Vector, about("m", "Where the ray starts.")]
    direction: Vector
    reach: Annotated[float, quantity("m", "How far it goes.")]


class Scene:
    """A world of actors that advances in steps.

    Between ``simulate`` and ``fetch_results`` only ``submit`` may be used; all else raises
    ``SceneBusyError``. Values that are out of range raise ``ParameterError`` and change nothing.
    """

    def __init__(self, settings: Settings | None = None) -> None:
        self._gate = Gate(Core(validated(settings or Settings(), Settings)))
        self._reports = reports.Reports()

    # Stepping

    def step(self, dt: float, count: int = 1) -> None:
        """Take ``count`` steps of ``dt`` seconds on this thread, then make the buffered edits."""
        if not 0 <= operator.index(count) <= _MOST_STEPS:
            raise ParameterError("count", f"{count} is not a possible number of steps")
        self._gate.step(_checked_step(dt), count)

    def simulate(self, dt: float) -> None:
        """Start a step of ``dt`` seconds on a worker thread, and return at once."""
        self._gate.start_step(_checked_step(dt))

    def fetch_results(self, block: bool = True) -> bool:
        """Wait for the step, then make the buffered edits.

        With ``block=False``, return False at once if the step is still running.
        """
        return self._gate.finish_step(block)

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

    def observe_edits(self, observer: EditObserver) -> None:
        """Have ``observer(steps, edit)`` called after each edit that is made."""
        self._gate.observers.append(observer)

    def add(self, spec: ActorSpec) -> Actor:
        """Create an actor."""
        actor = self.apply(AddActor(spec))
        assert actor is not None
        return Actor(self._gate, actor)

    def add_static(
        self, *shapes: Geometry | Shape, material: Material | None = None, **spec: Any
    ) -> Actor:
        """Create an actor that cannot move. The keywords are those of ``ActorSpec``."""
        return self.add(_spec_of(shapes, material, motion="static", **spec))

    def add_dynamic(
        self, *shapes: Geometry | Shape, material: Material | None = None, **spec: Any
    ) -> Actor:
        """Create an actor that moves. ``material`` is for the bare geometries among ``shapes``."""
        return self.add(_spec_of(shapes, material, motion="dynamic", **spec))

    @property
    def settings(self) -> Settings:
        """Gravity, the solver and the contact tolerances."""
        with self._gate as core:
            return core.world.settings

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
        """Return each ``id``, ``position``, ``rotation``, ``velocity``, ``spin`` and ``awake``."""
        with self._gate as core:
            call_with_room(reports.report_actors, core.world, self._reports)
            return read_channels(self._reports.actors, reports.ActorReport)

    def read_contacts(self) -> npt.NDArray[Any]:
        """Return the points at which awake actors pushed on others in the last step."""
        with self._gate as core:
            call_with_room(reports.report_contacts, core.world, self._reports)
            return read_channels(self._reports.contacts, reports.ContactReport)

    def raycast(self, origin: Vector, direction: Vector, reach: float = LARGEST) -> RayHit | None:
        """Return the nearest hit within ``reach``. A ray that starts in a shape hits it at 0."""
        query = validated(_RayQuery(origin, direction, reach), _RayQuery)
        ray, found = Ray(Vec3(*query.origin), unit(Vec3(*query.direction))), self._reports
        if ray.direction == ZERO:
            raise ParameterError("direction", "a ray needs a direction other than zero")
        with self._gate as core:
            found.ray = ray
            reports.report_ray(core.world, found, query.reach)
            if not found.hit_actor:
                return None
            position = ray.origin + ray.direction * found.hit_distance
            return RayHit(
                self.actor(found.hit_actor), found.hit_distance, position, found.hit_normal
            )

    # State

    def snapshot(self) -> Snapshot:
        """Copy the whole state."""
        with self._gate as core:
            return core.snapshot()

    def restore(self, snapshot: Snapshot) -> None:
        """Go back, or across, to a snapshot of this or any other scene."""
        if not isinstance(snapshot, Snapshot):
            raise TypeError(f"expected a snapshot, not {type(snapshot).__name__}")
        with self._gate as core:
            core.restore(snapshot)

    def state_hash(self) -> str:
        """Return a hash of the whole state. Scenes with equal hashes have equal futures."""
        with self._gate as core:
            return core.state.digest()


def _checked_step(dt: float) -> float:
    if not SHORTEST_STEP <= dt <= LONGEST_STEP:
        raise ParameterError("dt", f"{dt} is outside {SHORTEST_STEP:g} to {LONGEST_STEP:g} s")
    return dt


def _spec_of(
    shapes: tuple[Geometry | Shape, ...], material: Material | None, **spec: Any
) -> ActorSpec:
    surface = material or Material()
    placed = [it if isinstance(it, Shape) else Shape(it, material=surface) for it in shapes]
    return validated({"shapes": placed, **spec}, ActorSpec)
