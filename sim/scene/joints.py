"""Writes joints into the world's tables, and takes them out again."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import numpy.typing as npt

from sim.collision.filtering import next_joint
from sim.jit import Table, call_with_room
from sim.maths.rotation import Mat3, Transform, relative, rotation_of
from sim.maths.vector import Vec3, cross, flattened, perpendicular, unit
from sim.parameters.paths import ParameterError
from sim.scene import kernels
from sim.scene.core import Core, UnknownIdError
from sim.scene.joint_specs import Freedom, Freedoms, JointSpec, Spring
from sim.state.joints import JointState


def joint_row(core: Core, joint: int) -> int:
    """Return the row of ``world.joints`` that holds a joint."""
    if joint not in core.joint_rows:
        raise UnknownIdError(f"joint {joint} is not in the scene; it may have been removed")
    return core.joint_rows[joint]


def joints_of(core: Core, body: int) -> Iterator[JointState]:
    """Yield the joints of a row of bodies."""
    row = core.world.bodies[body].first_joint
    while row:
        yield core.world.joints[row]
        row = next_joint(core.world.joints[row], body)


def add_joint(core: Core, spec: JointSpec) -> int:
    """Create a joint and return its id."""
    world, ends = (
        core.world,
        (core.row_of(spec.first) if spec.first else 0, core.row_of(spec.second)),
    )
    if ends[0] == ends[1]:
        raise ParameterError("second", "an actor cannot be joined to itself")
    x = unit(Vec3(*spec.axis))
    y = unit(flattened(Vec3(*spec.normal), x)) if spec.normal else perpendicular(x)
    rotation, row = rotation_of(Mat3(x, y, cross(x, y))), world.joints.add()
    joint = world.joints[row]
    joint.id, (joint.bodies[0], joint.bodies[1]), joint.first_rule = (
        core.new_id(),
        ends,
        len(world.rules),
    )
    joint.frame_a = relative(world.bodies[ends[0]].pose, Transform(Vec3(*spec.anchor), rotation))
    joint.frame_b = relative(
        world.bodies[ends[1]].pose, Transform(Vec3(*spec.second_anchor or spec.anchor), rotation)
    )
    core.joint_rows[joint.id] = row
    kernels.link_joints(world, row)
    rebuild_joint(core, joint.id, spec)
    return joint.id


def rebuild_joint(core: Core, number: int, spec: JointSpec) -> None:
    """Give a joint the rules and options of ``spec``. A rule that stays keeps its force."""
    world, joint, freedoms = (
        core.world,
        core.world.joints[joint_row(core, number)],
        spec.kind.freedoms(),
    )
    old = [world.rules[joint.first_rule + k] for k in range(joint.rule_count)]
    forces, rules = {(rule.measure, rule.role): rule.force for rule in old}, _rules_of(freedoms)
    if len(rules) != len(old):
        world.spare_rule_count += len(old)
        joint.first_rule, joint.rule_count = world.rules.add(len(rules)), len(rules)
    for row, fields in enumerate(rules, joint.first_rule):
        for name, value in (
            fields | {"force": forces.get((fields["measure"], fields["role"]), 0.0)}
        ).items():
            setattr(world.rules[row], name, value)
    joint.lock_count = sum(freedom.locked for freedom in freedoms.values())
    joint.free_axes = Vec3(
        *(float(not freedoms.get(axis, Freedom("free")).locked) for axis in ("x", "y", "z"))
    )
    joint.break_force, joint.break_torque = spec.break_force, spec.break_torque
    joint.collide, joint.projects = (
        spec.collide or isinstance(spec.kind, Spring),
        spec.projection is not None,
    )
    if spec.projection:
        joint.projection_distance, joint.projection_angle = (
            spec.projection.distance,
            spec.projection.angle,
        )
    core.specs[number] = spec
    _rouse(core, joint.bodies[0], joint.bodies[1])
    _close_gaps(core)


def remove_joint(core: Core, number: int) -> None:
    """Remove a joint."""
    world, row = core.world, joint_row(core, number)
    first, second = world.joints[row].bodies.array.tolist()
    world.spare_rule_count += world.joints[row].rule_count
    kernels.unlink_joint(world, row)
    del core.joint_rows[number], core.specs[number]
    _rouse(core, first, second)
    _close_gaps(core)


def _rouse(core: Core, first: int, second: int) -> None:
    for row in (first, second):
        call_with_room(kernels.wake_bodies, core.world, row, row + 1)
    call_with_room(
        kernels.refilter,
        core.world,
        second if core.world.bodies[second].motion == "dynamic" else first,
    )


def _close_gaps(core: Core) -> None:
    """Drop the spare rows once they are the majority, so that each costs a constant time.

    They are not used again, as projection relies on joints staying in the order of their making.
    """
    world = core.world
    few_joints = 2 * len(core.joint_rows) < len(world.joints) - 1
    if not few_joints and 2 * world.spare_rule_count <= len(world.rules):
        return
    _keep_rows(world.joints, np.array([0, *core.joint_rows.values()]))
    joints = world.joints.array
    counts = joints["rule_count"]
    starts = np.cumsum(counts) - counts
    _keep_rows(
        world.rules, np.repeat(joints["first_rule"] - starts, counts) + np.arange(counts.sum())
    )
    joints["first_rule"], world.spare_rule_count = starts, 0
    kernels.link_joints(world, 1)
    core.index_joints()


def _keep_rows(table: Table[Any], rows: npt.NDArray[Any]) -> None:
    """Copy bytes, not fields, as the state's hash reads the padding too."""
    table.assign(np.frombuffer(table.bytes, np.uint8).reshape(-1, table.item.size)[rows].tobytes())


def _rules_of(freedoms: Freedoms) -> list[dict[str, Any]]:
    """Return the fields of each rule: the locks, then the drives, then the limits."""
    locks, drives, limits = [], [], []
    for measure, freedom in freedoms.items():
        limit, drive = freedom.limit, freedom.drive
        rule = dict.fromkeys(("level", "speed", "stiffness", "damping", "max_force"), 0.0)
        shared: dict[str, Any] = rule | {
            "measure": measure,
            "middle": (limit.low + limit.high) / 2 if limit else 0.0,
        }
        if freedom.locked:
            locks.append(shared | {"role": "lock"})
        if drive:
            spring = {
                "stiffness": drive.stiffness,
                "damping": drive.damping,
                "max_force": drive.max_force,
            }
            drives.append(
                shared | spring | {"role": "drive", "level": drive.target, "speed": drive.speed}
            )
        if limit:
            shared |= {"stiffness": limit.stiffness, "damping": limit.damping}
            if limit.low > 0.0 or measure not in ("cone", "distance"):  # Those are never negative.
                limits.append(shared | {"role": "least", "level": limit.low})
            limits.append(shared | {"role": "most", "level": limit.high})
    return locks + drives + limits
