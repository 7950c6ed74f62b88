"""What overlays know of a scene besides its frames, and how each is asked to look at it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property, wraps
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeAlias, TypeVar

import numpy as np
import numpy.typing as npt
from msgspec.structs import replace

from sandbox.documents.cast import Cast, PlacedActor
from sandbox.documents.changes import UNCHANGED, Changes, Roster
from sandbox.documents.scene_file import SceneDocument
from sandbox.render.arrays import Floats, rotate, unit
from sandbox.render.shape_meshes import outline_lines
from sandbox.timeline.frame import Tuning
from sandbox.timeline.source import Source
from sim import (
    ActorSpec,
    Box,
    Heightfield,
    MassProperties,
    Plane,
    Shape,
    TriangleMesh,
    geometry_bounds,
)
from sim.parameters.declare import ORIGIN, UNROTATED
from sim.scene.specs import mass_of
from sim.vehicle import VehicleParams

Rows: TypeAlias = npt.NDArray[np.intp]
Others = ParamSpec("Others")
Result = TypeVar("Result")


class Lens(NamedTuple):
    """What one overlay is drawn for, how large, and from where it is seen."""

    only: int | None = None  # An actor's id; 0 for nothing, and None for all.
    scale: float = 1.0
    focus: Floats = np.zeros(3)
    level: int = 0  # Of a tree, from its root.

    def takes(self, *ids: npt.NDArray[np.generic]) -> npt.NDArray[np.bool_]:
        """Tell which rows count, given columns of the ids that each concerns."""
        if not self.only:
            return np.full(len(ids[0]), self.only is None)
        return np.asarray(np.any([column == self.only for column in ids], 0))

    def nearest(self, rows: Rows, points: Floats, most: int) -> Rows:
        """Return no more than some of the rows of ``points``: those nearest to the focus."""
        if len(rows) <= most:
            return rows
        offsets = points[rows] - self.focus
        return np.sort(rows[np.argpartition((offsets * offsets).sum(1), most)[:most]])


class Build:
    """The shapes and mass that some actors have in common."""

    def __init__(self, spec: ActorSpec) -> None:
        self.spec = spec

    @cached_property
    def mass(self) -> MassProperties | None:
        """Its mass properties, if it is dynamic."""
        return mass_of(self.spec) if self.spec.motion == "dynamic" else None

    @cached_property
    def extent(self) -> Floats:
        """The low and high corners of its shapes, in its frame. Planes are left out."""
        shapes = [it for it in self.spec.shapes if not isinstance(it.geometry, Plane)]
        points = np.concatenate([_reach_of(it) for it in shapes] or [np.zeros((1, 2, 3))])
        return np.array([points.min((0, 1)), points.max((0, 1))])


def _reach_of(shape: Shape) -> Floats:
    """Return pairs of points that span a shape. A level has too many edges to look at."""
    if not isinstance(shape.geometry, TriangleMesh | Heightfield):
        return lines_of(shape)
    return np.array([geometry_bounds(shape.geometry, shape.position, shape.rotation)])


class Stage(Roster):
    """Each part is found once, when it is first wanted. Other changes need another stage."""

    def __init__(
        self,
        document: SceneDocument,
        cast: Cast,
        history: Source | None = None,
        changes: Changes = UNCHANGED,
    ) -> None:
        super().__init__(cast, changes)
        self.history = history  # For what is drawn from earlier frames.
        self.probes, self.rate, self.settings = document.probes, document.rate, document.settings
        self._gates = document.circuit.gates if document.circuit else ()
        self.has_joints = bool(len(self.joint_ids))
        self.derived: dict[object, tuple[object, Any]] = {}
        self._chassis: tuple[object, list[Build], Rows] | None = None

    @cached_property
    def triggers(self) -> list[tuple[int, Shape]]:
        """Each trigger, with the id of its actor. A circuit's gates would only hide the road."""
        return [
            (actor.id, shape)
            for actors in self.copies
            for shape in actors[0].spec.shapes
            if shape.trigger and actors[0].prop.name not in self._gates
            for actor in actors
        ]

    def is_ground(self, actor: int) -> bool:
        """Tell whether an id is of something that is drawn as the ground."""
        if not (placed := self.actor(actor)):
            return False
        prop = placed.prop
        return prop.look == "ground" or any(isinstance(it.geometry, Plane) for it in prop.shapes)

    @cached_property
    def names(self) -> dict[int, str]:
        """By id, with those that are gone. Copies count from 0, as a scene's joints name them."""
        names = {it.id: it.prop.name or "actor" for it in self.cast.actors}
        names |= {
            it.id: it.entrant.name or it.entrant.document.name or "vehicle" for it in self.vehicles
        }
        counts, seen = Counter(names.values()), Counter[str]()
        for actor, name in names.items():
            if counts[name] > 1:
                names[actor] = f"{name}.{seen[name]}"
                seen[name] += 1
        return {
            actor: it.name or f"actor {actor}" for actor, it in self.changes.actors.items()
        } | names

    @cached_property
    def vehicle_rows(self) -> Rows:
        """Those among the actors."""
        return np.asarray(self.rows([it.id for it in self.vehicles]))

    @cached_property
    def motions(self) -> npt.NDArray[np.str_]:
        """By row: static, kinematic or dynamic."""
        motions = np.full(len(self.ids), "dynamic", "U9")
        for actors, rows in zip(self.copies, self.rows_of_copies, strict=True):
            motions[rows] = actors[0].spec.motion
        return motions

    @cached_property
    def copies(self) -> list[list[PlacedActor]]:
        """The actors of each prop."""
        copies: defaultdict[int, list[PlacedActor]] = defaultdict(list)
        for actor in self.actors:
            copies[id(actor.prop)].append(actor)
        return list(copies.values())

    @cached_property
    def rows_of_copies(self) -> list[Rows]:
        """Likewise, their rows."""
        return [self.rows([it.id for it in actors]) for actors in self.copies]

    @cached_property
    def _actor_builds(self) -> tuple[list[Build], Rows]:
        numbers: dict[ActorSpec, int] = {}
        by_row = np.zeros(len(self.ids), np.intp)
        for actors, rows in zip(self.copies, self.rows_of_copies, strict=True):
            unplaced = replace(actors[0].spec, position=ORIGIN, rotation=UNROTATED)
            by_row[rows] = numbers.setdefault(unplaced, len(numbers))
        return [Build(spec) for spec in numbers], by_row

    def builds(self, tuning: Tuning, rows: Rows) -> Iterator[tuple[Build, Rows]]:
        """Yield each build among some rows, with those that have it. A vehicle's is its chassis."""
        if not self._chassis or self._chassis[0] is not tuning.vehicles:
            builds, by_row = self._actor_builds
            builds, numbers, more = list(builds), dict[int, int](), []
            for params in map(tuning.params_of, self.vehicles):
                if id(params) not in numbers:
                    numbers[id(params)] = len(builds)
                    builds.append(_chassis_build(params))
                more.append(numbers[id(params)])
            by_row = by_row.copy()
            by_row[self.vehicle_rows] = more
            self._chassis = tuning.vehicles, builds, by_row
        _, builds, by_row = self._chassis
        for number in set(by_row[rows].tolist()):
            yield builds[number], rows[by_row[rows] == number]

    def build_of(self, tuning: Tuning, actor: int) -> Build:
        """Return the build of one actor or vehicle."""
        return next(self.builds(tuning, self.rows([actor])))[0]


def kept_with_stage(
    derive: Callable[Concatenate[Stage, Others], Result],
) -> Callable[Concatenate[Stage, Others], Result]:
    """Keep a function's latest result for each stage, and no longer than the stage."""

    @wraps(derive)
    def kept(stage: Stage, /, *others: Others.args, **named: Others.kwargs) -> Result:
        if derive not in stage.derived or stage.derived[derive][0] != (others, named):
            stage.derived[derive] = (others, named), derive(stage, *others, **named)
        result: Result = stage.derived[derive][1]
        return result

    return kept


def _chassis_build(params: VehicleParams) -> Build:
    chassis = params.chassis
    shapes = tuple(
        Shape(Box(it.half_extents), position=it.position, material=chassis.material)
        for it in chassis.boxes
    )
    return Build(ActorSpec(shapes, mass=chassis.mass, inertia=chassis.inertia))


def lines_of(shape: Shape) -> Floats:
    """Return the outline of a shape in its actor's frame."""
    turned = rotate(unit(np.array(shape.rotation)), outline_lines(shape.geometry))
    return np.asarray(turned + shape.position)
