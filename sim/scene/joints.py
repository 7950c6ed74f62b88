"""Writes joints into the world's tables, and takes them out again."""

from collections.abc import Iterator
from typing import Any

from sim.collision.filtering import next_joint
from sim.jit import call_with_room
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
        _drop_rules(core, joint)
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


def remove_joint(core: Core, number: int) -> None:
    """Remove a joint."""
    world, row = core.world, joint_row(core, number)
    first, second = world.joints[row].bodies.array.tolist()
    _drop_rules(core, world.joints[row])
    world.joints.delete(row)
    kernels.link_joints(world, 1)
    core.index_joints()
    del core.specs[number]
    _rouse(core, first, second)


def _rouse(core: Core, first: int, second: int) -> None:
    for row in (first, second):
        call_with_room(kernels.wake_bodies, core.world, row, row + 1)
    call_with_room(
        kernels.refilter,
        core.world,
        second if core.world.bodies[second].motion == "dynamic" else first,
    )


def _drop_rules(core: Core, joint: JointState) -> None:
    first, count = joint.first_rule, joint.rule_count
    if count:
        core.world.rules.delete(first, count)
        starts = core.world.joints.array["first_rule"]
        starts[starts > first] -= count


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
