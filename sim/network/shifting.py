"""Moves bodies a little, or far, without ending their contacts."""

from collections.abc import Sequence
from typing import get_args

from msgspec.structs import astuple

from sim.collision.proxies import fit_leaf, follow_body
from sim.collision.waking import leave_awake, set_moving, wake
from sim.jit import Record, Table, call_with_room, kernel, push, reserve
from sim.maths.rotation import Quat, Transform, normalised
from sim.maths.vector import ZERO, Vec3
from sim.network.edits import Manner, Shift
from sim.parameters.paths import ParameterError
from sim.scene.actors import disturb
from sim.scene.core import Core
from sim.state.world import World

_MANNERS = get_args(Manner)


class _Row(Record):
    body: int
    manner: Manner
    position: Vec3
    rotation: Quat
    velocity: Vec3
    spin: Vec3


class _Rows(Record):
    rows: Table[_Row]


@kernel
def _first_refused(world: World, shifts: _Rows) -> int:
    for i in range(len(shifts.rows)):
        body = world.bodies[shifts.rows[i].body]
        if body.motion == "static" or (
            body.motion == "dynamic" and shifts.rows[i].manner == "towards"
        ):
            return body.id
    return 0


@kernel
def _shift(world: World, shifts: _Rows) -> None:
    reserve(world.awake, len(world.bodies))
    reserve(world.moved, len(world.moved) + 2 * len(world.shapes))
    for i in range(len(shifts.rows)):
        shift = shifts.rows[i]
        body, pose = world.bodies[shift.body], Transform(shift.position, normalised(shift.rotation))
        if shift.manner == "towards":
            body.target, body.has_target, body.target_is_late = pose, True, False
            set_moving(world, shift.body)
            continue
        if shift.manner == "by":
            position = body.pose.position + pose.position
            body.pose = Transform(position, normalised(pose.rotation * body.pose.rotation))
            body.velocity, body.spin = body.velocity + shift.velocity, body.spin + shift.spin
        else:
            body.pose, body.velocity, body.spin = pose, shift.velocity, shift.spin
        if shift.manner == "to_rest":
            body.velocity = body.spin = body.recent_velocity = body.recent_spin = ZERO
            body.wake_counter, body.was_awake, body.has_target = 0.0, False, False
            leave_awake(world, shift.body)
        else:
            wake(world, shift.body)
        row = body.first_shape
        while row:
            follow_body(world.shapes[row], body)
            fit_leaf(world, row, 0.0, ZERO)
            if shift.manner != "by":
                world.moved[push(world.moved)] = row
            row = world.shapes[row].next_shape


def make_shifts(core: Core, shifts: Sequence[Shift]) -> None:
    """Make checked shifts, or raise and make none. Of several for one body, the last counts."""
    if not shifts:
        return
    table, last = _Rows(), {it.actor: it for it in shifts}
    table.rows.add(len(last))
    rows, bodies = table.rows.array, [*map(core.row_of, last)]
    _, manners, *numbers = zip(*map(astuple, last.values()), strict=True)
    rows["body"], rows["manner"] = bodies, [*map(_MANNERS.index, manners)]
    rows["position"], rows["rotation"], rows["velocity"], rows["spin"] = numbers
    if refused := _first_refused(core.world, table):
        raise ParameterError("shifts", f"actor {refused} cannot be moved in that manner")
    for it in last.values():
        if it.manner in (
            "to_rest",
            "towards",
        ):  # Others wake, which the systems see for themselves.
            disturb(core, it.actor)
    call_with_room(_shift, core.world, table)
