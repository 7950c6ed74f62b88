"""Finds which actors rest on which, as a scene begins."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple, TypeAlias

import numpy as np
import numpy.typing as npt

from sandbox.analysis.vectors import rotated
from sandbox.documents.cast import PlacedActor
from sim import ActorSpec, Shape, geometry_bounds
from sim.parameters.declare import Vector
from sim.scene.specs import mass_of

Floats: TypeAlias = npt.NDArray[np.float64]
Rows: TypeAlias = npt.NDArray[np.int64]

_RESTING_GAP = 0.25  # As a share of the lower actor's height.
_MOST_IN_CELL = 64  # More than fit side by side. It bounds the work where actors coincide.
_CELL_HASH = np.array([73_856_093, 19_349_663_007, 83_492_791_000_003])


class _Boxes(NamedTuple):
    """Bounds along the world's axes."""

    low: Floats
    high: Floats


class Bodies(NamedTuple):
    """A row for each id, with a mass of NaN if it is not a dynamic actor's. The last axis is up."""

    mass: Floats
    gravity_scale: Floats
    group: Rows
    mask: Rows
    boxes: _Boxes


def whole_mass(spec: ActorSpec) -> float:
    """Return a dynamic actor's mass."""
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


def bodies_of(dynamic: Sequence[PlacedActor], pull: Vector) -> Bodies:
    """Return the table of some dynamic actors, which are in the order of ids, under a gravity."""
    by_prop = {  # Copies differ only in their positions.
        key: (whole_mass(spec), spec.gravity_scale, *_solid_part(spec.shapes), *spec.rotation)
        for key, spec in {id(it.prop): it.spec for it in dynamic}.items()
    }
    table = np.zeros((dynamic[-1].id + 1, 17))
    table[:, 0] = np.nan
    table[[it.id for it in dynamic]] = [
        (*by_prop[id(it.prop)], *it.spec.position) for it in dynamic
    ]
    mass, gravity_scale, group, mask = table[:, :4].T
    centre, half, rotation, position = np.split(table[:, 4:], [3, 6, 10], axis=1)

    axes = rotated(rotation[:, None], np.eye(3))
    centre = position + np.einsum("ni,nij->nj", centre, axes)
    half = np.einsum("ni,nij->nj", half, abs(axes))
    gravity = np.array(pull)
    order = np.argsort(abs(gravity))
    centre, half = centre[:, order] * (-1.0 if gravity[order[2]] > 0.0 else 1.0), half[:, order]
    boxes = _Boxes(centre - half, centre + half)
    return Bodies(mass, gravity_scale, group.astype(np.int64), mask.astype(np.int64), boxes)


def resting(actors: Bodies, ratio: float) -> Rows:
    """Return the lower ids, then the upper, where one bears another of ``ratio`` times its mass."""
    mass, (low, high) = actors.mass, actors.boxes
    lights = np.flatnonzero(ratio * mass <= np.nanmax(mass))
    heavies = np.flatnonzero(mass >= ratio * np.nanmin(mass))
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
            (mass[heavy] >= ratio * mass[light])
            & (low[heavy, 2] > low[light, 2])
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
