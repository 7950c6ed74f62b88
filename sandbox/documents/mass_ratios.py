"""Notices for a scene in which a light actor bears more than the solver's iterations can hold."""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
import numpy.typing as npt
from msgspec.structs import asdict, replace

from sandbox.documents.cast import Cast, cast_of
from sandbox.documents.scene_file import SceneDocument
from sim import ActorSpec, ParameterError, Shape, Solver, Spring, geometry_bounds
from sim.maths.vector import length, vec3
from sim.scene.specs import mass_of

Floats: TypeAlias = npt.NDArray[np.float64]
Rows: TypeAlias = npt.NDArray[np.int64]
Bond: TypeAlias = Literal["rests on", "is jointed to"]

LARGE_RATIO = 10.0
MOST_SAG = 0.01  # As a share of the light actor's size.
_REMEDY_MARGIN = 4.0  # The sags in a stack or a chain add up.
_MOST_ITERATIONS = 255
# From this ratio on, a stack under TGS creeps unless it has these velocity iterations.
_CREEPING_RATIO, _STEADYING_ITERATIONS = 99.5, 2
_RESTING_GAP = 0.25  # As a share of the light actor's height.
_MOST_IN_CELL = 64  # More than fit side by side. It bounds the work where actors coincide.
_CELL_HASH = np.array([73_856_093, 19_349_663_007, 83_492_791_000_003])


class _Boxes(NamedTuple):
    """Bounds along the world's axes."""

    low: Floats
    high: Floats


class _Actors(NamedTuple):
    """A row for each id, with a mass of NaN if it is not a dynamic actor's. The last axis is up."""

    mass: Floats
    gravity_scale: Floats
    group: Rows
    mask: Rows
    boxes: _Boxes


def advice_on_masses(scene: SceneDocument) -> Iterator[str]:
    """Yield the worst pair that rests and the worst that is jointed, if they will sag."""
    try:
        masses = [_mass(it) for it in scene.actors if it.motion == "dynamic"]
        if not scene.ragdolls and max(masses, default=0) < LARGE_RATIO * min(masses, default=1):
            return
        cast = cast_of(scene)
        actors = _actors_of(cast, scene)
    except ParameterError:
        return  # Building the scene refuses it, and says where the mistake is.
    extents = actors.boxes.high - actors.boxes.low
    yield from _advice(scene, cast, actors, "rests on", _resting(actors), extents[:, 2])
    yield from _advice(scene, cast, actors, "is jointed to", _jointed(cast, actors), extents.max(1))


def _sag(solver: str, iterations: int, bond: Bond) -> float:
    """Return how far a light actor yields, in units of ratio * gravity * step^2. It is a fit."""
    if solver == "tgs":
        return (1.5 if bond == "rests on" else 1.0) / iterations**2
    # The joints of PGS give a little however well they converge.
    return 3.25 / (iterations * math.sqrt(iterations)) + (0.0 if bond == "rests on" else 0.016)


def _step_of(scene: SceneDocument) -> float:
    timing, step = scene.settings.timing, 1.0 / scene.rate
    if timing.mode == "fixed":
        return timing.substep
    return step / min(math.ceil(step / timing.substep), timing.max_substeps)


def _advice(
    scene: SceneDocument, cast: Cast, actors: _Actors, bond: Bond, pairs: Rows, sizes: Floats
) -> Iterator[str]:
    lights, heavies = pairs[:, sizes[pairs[0]] > 0.0]
    if not len(lights):
        return
    solver, ratios = scene.settings.solver, actors.mass[heavies] / actors.mass[lights]
    fall = length(vec3(scene.settings.gravity)) * _step_of(scene) ** 2
    strains = ratios * actors.gravity_scale[heavies] * fall / sizes[lights]
    worst = strains.argmax()
    bearable = MOST_SAG / max(strains[worst], 1e-30)
    creeps = (
        bond == "rests on"
        and fall > 0.0
        and ratios.max() >= _CREEPING_RATIO
        and solver.velocity_iterations < _STEADYING_ITERATIONS
    )
    if _sag(solver.type, solver.position_iterations, bond) > bearable:
        cure = _stiff_enough(solver, bond, bearable / _REMEDY_MARGIN)
    elif creeps and solver.type == "tgs":
        worst, cure = ratios.argmax(), solver
    else:
        return
    if cure and creeps and cure.type == "tgs":
        cure = replace(cure, velocity_iterations=_STEADYING_ITERATIONS)
    yield (
        f"{_described(cast, actors, heavies[worst])} {bond} "
        f"{_described(cast, actors, lights[worst])}: a mass ratio of {ratios[worst]:,.0f}:1 "
        f"is too much for {solver.type.upper()} with {solver.position_iterations} position and "
        f"{solver.velocity_iterations} velocity iterations; bring the masses closer, or "
        + (f"use {_options(solver, cure)}" if cure else "raise the rate as well as the iterations")
    )


def _stiff_enough(solver: Solver, bond: Bond, bearable: float) -> Solver | None:
    # Under PGS a long chain with a heavy end flies apart at any number of iterations.
    for choice in (solver.type, "tgs") if bond == "rests on" else ("tgs",):
        for iterations in range(1, _MOST_ITERATIONS + 1):
            if _sag(choice, iterations, bond) <= bearable:
                most = max(iterations, solver.position_iterations)
                return replace(solver, type=choice, position_iterations=most)
    return None


def _options(solver: Solver, cure: Solver) -> str:
    return " ".join(
        f"--set solver.{name}={value}"
        for name, value in asdict(cure).items()
        if value != getattr(solver, name)
    )


def _described(cast: Cast, actors: _Actors, actor: int) -> str:
    """Name an actor as a joint would, or else by its id."""
    name = cast.actors[actor - 1].prop.name
    namesakes = [it.id for it in cast.actors if it.prop.name == name]
    if name and len(namesakes) > 1:
        name += f".{namesakes.index(actor)}"
    return f"{repr(name) if name else f'actor {actor}'} ({actors.mass[actor]:g} kg)"


def _mass(spec: ActorSpec) -> float:
    return spec.mass or _mass_of_shapes(spec.shapes, spec.density)


@lru_cache(1024)
def _mass_of_shapes(shapes: tuple[Shape, ...], density: float | None) -> float:
    return mass_of(ActorSpec(shapes, density=density)).mass


@lru_cache(1024)
def _solid_part(shapes: tuple[Shape, ...]) -> tuple[float, ...]:
    """Return the groups, the mask, and the centre and half size in the actor's frame."""
    solid, group, mask = [it for it in shapes if not it.trigger], 0, 0
    if not solid:
        return (0.0,) * 8
    for shape in solid:
        group, mask = group | shape.group, mask | shape.mask
    bounds = np.array([geometry_bounds(it.geometry, it.position, it.rotation) for it in solid])
    low, high = bounds[:, 0].min(0), bounds[:, 1].max(0)
    return group, mask, *(high + low) / 2, *(high - low) / 2


def _actors_of(cast: Cast, scene: SceneDocument) -> _Actors:
    dynamic = [it for it in cast.actors if it.spec.motion == "dynamic"]
    by_prop = {  # Copies differ only in their positions.
        key: (_mass(spec), spec.gravity_scale, *_solid_part(spec.shapes), *spec.rotation)
        for key, spec in {id(it.prop): it.spec for it in dynamic}.items()
    }
    table = np.zeros((len(cast.actors) + 1, 17))
    table[:, 0] = np.nan
    table[[it.id for it in dynamic]] = [
        (*by_prop[id(it.prop)], *it.spec.position) for it in dynamic
    ]
    mass, gravity_scale, group, mask = table[:, :4].T
    centre, half, rotation, position = np.split(table[:, 4:], [3, 6, 10], axis=1)

    twice = 2.0 * np.cross(rotation[:, None, :3], np.eye(3))
    axes = np.eye(3) + rotation[:, None, 3:] * twice + np.cross(rotation[:, None, :3], twice)
    centre = position + np.einsum("ni,nij->nj", centre, axes)
    half = np.einsum("ni,nij->nj", half, abs(axes))
    gravity = np.array(scene.settings.gravity)
    order = np.argsort(abs(gravity))
    centre, half = centre[:, order] * (-1.0 if gravity[order[2]] > 0.0 else 1.0), half[:, order]
    boxes = _Boxes(centre - half, centre + half)
    return _Actors(mass, gravity_scale, group.astype(np.int64), mask.astype(np.int64), boxes)


def _jointed(cast: Cast, actors: _Actors) -> Rows:
    """Return the light ids, then the heavy. One that is merely carried bears no load."""
    ends = np.array(
        [(it.first, it.second) for it in cast.joints if not isinstance(it.kind, Spring)], np.int64
    ).reshape(-1, 2)
    ends = ends[(ends < len(actors.mass)).all(1)]  # A vehicle stands on its own wheels.
    light, heavy = pairs = np.concatenate([ends, ends[:, ::-1]]).T
    passes_it_on = np.bincount(light, minlength=len(actors.mass))[light] > 1
    stands_under = actors.boxes.low[light, 2] < actors.boxes.low[heavy, 2]
    large = actors.mass[heavy] >= LARGE_RATIO * actors.mass[light]
    return np.asarray(pairs[:, large & (passes_it_on | stands_under)])


def _resting(actors: _Actors) -> Rows:
    """Return the light ids, then the heavy, where the bottom of one is at the top of the other."""
    mass, (low, high) = actors.mass, actors.boxes
    lights = np.flatnonzero(LARGE_RATIO * mass <= np.nanmax(mass))
    heavies = np.flatnonzero(mass >= LARGE_RATIO * np.nanmin(mass))
    lights, heavies = lights[np.argsort(mass[lights])], heavies[np.argsort(-mass[heavies])]
    inset = 0.01 * (high - low)[lights]  # Neighbours that only share an edge do not count.
    tops, bottoms = (
        _Boxes(low[lights] + inset, high[lights] - inset),
        _Boxes(low[heavies], high[heavies]),
    )
    gap = _RESTING_GAP * (high - low)[lights, 2]
    tops.low[:, 2], tops.high[:, 2] = high[lights, 2] - gap, high[lights, 2] + gap
    bottoms.high[:, 2] = bottoms.low[:, 2]
    found = [np.zeros((2, 0), np.int64)]
    for under, over in _overlaps(tops, bottoms):
        light, heavy = lights[under], heavies[over]
        kept = (
            (mass[heavy] >= LARGE_RATIO * mass[light])
            & (actors.group[light] & actors.mask[heavy] != 0)
            & (actors.group[heavy] & actors.mask[light] != 0)
        )
        found.append(np.stack([light[kept], heavy[kept]]))
    return np.concatenate(found, axis=1)


def _overlaps(first: _Boxes, second: _Boxes) -> Iterator[tuple[Rows, Rows]]:
    """Yield rows of each that overlap. A pair meets on a grid that suits its larger box."""
    first_levels, second_levels = (np.frexp((it.high - it.low).max(1))[1] for it in (first, second))
    for level in {*first_levels.tolist(), *second_levels.tolist()}:
        cell = 2.0**level
        yield from _meetings(first, first_levels == level, second, second_levels <= level, cell)
        for b, a in _meetings(second, second_levels == level, first, first_levels < level, cell):
            yield a, b


def _meetings(
    large: _Boxes,
    chosen_large: npt.NDArray[np.bool_],
    small: _Boxes,
    chosen_small: npt.NDArray[np.bool_],
    cell: float,
) -> Iterator[tuple[Rows, Rows]]:
    """Yield overlapping rows of each. In a crowded cell, the earliest large ones take part."""
    if not (chosen_large.any() and chosen_small.any()):
        return
    keys, owners = _cells(large, np.flatnonzero(chosen_large), cell)
    order = np.lexsort((owners, keys))
    keys, owners = keys[order], owners[order]
    wanted, seekers = _cells(small, np.flatnonzero(chosen_small), cell)
    places, ends = np.searchsorted(keys, wanted), np.searchsorted(keys, wanted, "right")
    for _ in range(_MOST_IN_CELL):
        left = places < ends
        if not left.any():
            return
        places, ends, seekers = places[left], ends[left], seekers[left]
        a, b = owners[places], seekers
        meet = ((large.low[a] <= small.high[b]) & (small.low[b] <= large.high[a])).all(1)
        yield a[meet], b[meet]
        places += 1


def _cells(boxes: _Boxes, rows: Rows, cell: float) -> tuple[Rows, Rows]:
    """Return a key and a row for each cell that some boxes, none larger than a cell, reach."""
    low, high = (np.floor(it[rows] / cell).astype(np.int64) for it in boxes)
    keys, owners = [], []
    for corner in product((0, 1), repeat=3):
        reached = (low + corner <= high).all(1)
        keys.append((low[reached] + corner) @ _CELL_HASH)
        owners.append(rows[reached])
    return np.concatenate(keys), np.concatenate(owners)
