"""Adds many copies of one actor in a call, with the same bits as adding them one by one."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from msgspec.structs import asdict

from sim.collision.proxies import tree_of
from sim.geometry.cooking import Floats, as_rows, checked_array
from sim.jit import Int32, Record, Table, call_with_room, inline, kernel, push, reserve, resize
from sim.maths.rotation import IDENTITY, Quat, Transform, normalised
from sim.maths.vector import ZERO, Vec3
from sim.parameters.paths import ParameterError
from sim.scene.actors import add_actor
from sim.scene.core import Core
from sim.scene.kernels import attach
from sim.scene.specs import ActorSpec, mass_of
from sim.state.world import World

MOST_COPIES = 10**6
# By the name of an array: the field of a spec that its rows give.
COLUMNS = {
    "positions": "position",
    "rotations": "rotation",
    "velocities": "velocity",
    "spins": "spin",
}


class _Copy(Record):
    position: Vec3
    rotation: Quat
    velocity: Vec3
    spin: Vec3


class _Copying(Record):
    original: int  # Its row of the bodies.
    shape_count: int
    mass_frame: Transform
    copies: Table[_Copy]
    rows: Table[Int32]  # Of those that have been made.


def varied(spec: ActorSpec, arrays: Mapping[str, Any]) -> list[ActorSpec]:
    """Return a checked spec for each row of some arrays, which are named as in ``COLUMNS``."""
    count = len(_rows("positions", arrays["positions"], 3))
    columns = {}
    for name, values in arrays.items():
        if values is not None:
            rows = _rows(name, values, len(getattr(spec, COLUMNS[name])))
            if len(rows) not in (1, count):
                raise ParameterError(name, f"there are {len(rows)} for {count} positions")
            columns[name] = np.broadcast_to(rows, (count, rows.shape[1])).T.tolist()
    names = [COLUMNS[name] for name in columns]
    fields, specs = asdict(spec), []
    try:
        for row in zip(*(zip(*parts, strict=True) for parts in columns.values()), strict=True):
            fields.update(zip(names, row, strict=True))
            specs.append(ActorSpec(**fields))
    except ValueError as error:
        raise ParameterError("", f"row {len(specs)}: {error}") from None
    return specs


def _rows(name: str, values: Any, width: int) -> Floats:
    return checked_array(name, as_rows(name, values, MOST_COPIES), width)


def add_copies(core: Core, specs: list[ActorSpec]) -> range:
    """Create actors that differ only in their pose and motion, and return their ids."""
    first, others, copying = add_actor(core, specs[0]), specs[1:], _Copying()
    copying.original, copying.shape_count = core.rows[first], len(specs[0].shapes)
    copying.mass_frame = mass_of(specs[0]).frame if specs[0].motion == "dynamic" else IDENTITY
    rows: list[Any] = [(*it.position, *it.rotation, *it.velocity, *it.spin) for it in others]
    copying.copies.assign(np.array(rows, float).tobytes())
    call_with_room(_make_copies, core.world, copying)
    core.shelf.share([shape.geometry for shape in specs[0].shapes], len(others))
    ids = core.new_ids(len(others))
    core.rows.update(zip(ids, copying.rows.array.tolist(), strict=True))
    core.specs.update(zip(ids, others, strict=True))
    return range(first, ids.stop)


@inline
def _take_row(table: Table[Any], spares: Table[Int32]) -> int:
    if not len(spares):
        return push(table)
    row = spares[len(spares) - 1]
    resize(spares, len(spares) - 1)
    return row


@kernel
def _make_copies(world: World, copying: _Copying) -> None:
    count, original = len(copying.copies), world.bodies[copying.original]
    shapes = count * copying.shape_count
    reserve(copying.rows, count)
    reserve(world.bodies, len(world.bodies) + count)
    reserve(world.awake, len(world.bodies) + count)
    reserve(world.shapes, len(world.shapes) + shapes)
    reserve(world.moved, len(world.moved) + shapes)
    reserve(world.planes, len(world.planes) + shapes)
    nodes = tree_of(world, original).nodes
    reserve(nodes, len(nodes) + 2 * shapes)
    for i in range(count):
        copy, row = copying.copies[i], _take_row(world.bodies, world.spare_bodies)
        copying.rows[push(copying.rows)] = row
        world.bodies[row] = original
        body = world.bodies[row]
        body.id, body.slot, body.first_shape = world.last_id + i + 1, 0, 0
        body.pose = Transform(copy.position, normalised(copy.rotation)) * copying.mass_frame
        if body.motion == "dynamic":
            body.velocity, body.spin = copy.velocity, copy.spin
        for index in range(copying.shape_count - 1, -1, -1):
            _copy_shape(world, original.first_shape, index, row)
        attach(world, row)


@inline
def _copy_shape(world: World, source: int, index: int, body: int) -> None:
    for _ in range(index):
        source = world.shapes[source].next_shape
    row = _take_row(world.shapes, world.spare_shapes)
    world.shapes[row] = world.shapes[source]
    shape = world.shapes[row]
    shape.body, shape.next_shape = body, world.bodies[body].first_shape
    shape.leaf, shape.mileage, shape.pose = 0, 0.0, Transform(ZERO, Quat(0.0, 0.0, 0.0, 0.0))
    world.bodies[body].first_shape = row
