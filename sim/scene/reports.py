"""What a Scene tells its user: the state of its actors, its contacts and its joints."""

from typing import Annotated

from sim.jit import Int32, Record, Table, kernel, push, reserve, resize
from sim.maths.rotation import Quat, relative
from sim.maths.trigonometry import atan2, without_whole_turns
from sim.maths.vector import Vec3, length, times
from sim.parameters.channels import channels_of
from sim.parameters.declare import about
from sim.scene.census import island_of, link_islands
from sim.state.contacts import MAX_POINTS
from sim.state.world import World


class ActorReport(Record):
    """One row of ``Scene.read_actors``."""

    id: Annotated[int, about("", "The actor's id.")]
    position: Annotated[Vec3, about("m", "The origin of its frame.")]
    rotation: Annotated[Quat, about("", "The rotation of its frame.")]
    velocity: Annotated[Vec3, about("m/s", "The velocity of its centre of mass.")]
    spin: Annotated[Vec3, about("rad/s", "Its angular velocity.")]
    awake: Annotated[bool, about("", "Whether it is being simulated.")]
    island: Annotated[
        int,
        about("", "The id of one actor of its island; 0 unless it is awake and dynamic."),
    ]


class ContactReport(Record):
    """One row of ``Scene.read_contacts``."""

    first: Annotated[int, about("", "The id of one actor, which is dynamic.")]
    second: Annotated[int, about("", "The id of the other.")]
    position: Annotated[Vec3, about("m", "Where they touch.")]
    normal: Annotated[Vec3, about("", "The direction in which the first is pushed.")]
    separation: Annotated[float, about("m", "The gap; negative for an overlap.")]
    force: Annotated[float, about("N", "The mean force along the normal in the last step.")]


class JointReport(Record):
    """One row of ``Scene.read_joints``."""

    id: Annotated[int, about("", "The joint's id.")]
    first_anchor: Annotated[Vec3, about("m", "The origin of its frame on the first actor.")]
    second_anchor: Annotated[Vec3, about("m", "Likewise on the second.")]
    rotation: Annotated[Quat, about("", "The rotation of the first frame.")]
    twist: Annotated[float, about("rad", "The second frame's turn about the joint's axis.")]
    slide: Annotated[float, about("m", "Its place along that axis.")]
    gap: Annotated[float, about("m", "How far its anchors have parted along the locked axes.")]
    force: Annotated[Vec3, about("N", "On the second actor.")]
    torque: Annotated[Vec3, about("N m", "On the second actor, about its anchor.")]
    broken: Annotated[bool, about("", "Whether it has broken.")]


ACTOR_CHANNELS = channels_of(ActorReport)
CONTACT_CHANNELS = channels_of(ContactReport)
JOINT_CHANNELS = channels_of(JointReport)


class Reports(Record):
    """Where the kernels below leave their results."""

    actors: Table[ActorReport]
    contacts: Table[ContactReport]
    joints: Table[JointReport]
    links: Table[Int32]  # Of islands.


@kernel
def report_actors(world: World, reports: Reports) -> None:
    """List every actor, in the order of its row."""
    resize(reports.actors, len(world.bodies))
    link_islands(world, reports.links)
    count = 0
    for row in range(1, len(world.bodies)):
        body, report = world.bodies[row], reports.actors[count]
        if body.id:
            report.id, report.awake = body.id, body.slot != 0
            report.position, report.rotation = body.pose * body.actor_frame
            report.velocity, report.spin = body.velocity, body.spin
            report.island = world.bodies[island_of(world, reports.links, row)].id
            count += 1
    resize(reports.actors, count)


@kernel
def report_contacts(world: World, reports: Reports) -> None:
    """List the points at which an awake body was pushed in the last step."""
    resize(reports.contacts, 0)
    for i in range(len(world.pushes)):
        total = world.pushes[i]
        a, b = world.bodies[total.bodies[0]], world.bodies[total.bodies[1]]
        if a.slot and a.id == total.ids[0] and b.id == total.ids[1]:
            report = reports.contacts[push(reports.contacts)]
            report.first, report.second = a.id, b.id
            report.position, report.normal = total.position, -total.normal
            report.separation, report.force = total.separation, total.mean_force
    for row in range(1, 0 if len(world.pushes) else len(world.pairs)):
        pair = world.pairs[row]
        a, b = world.bodies[pair.bodies[0]], world.bodies[pair.bodies[1]]
        for k in range(pair.point_count if a.slot else 0):
            point = world.points[row * MAX_POINTS + k]
            if point.mean_force > 0.0:
                report = reports.contacts[push(reports.contacts)]
                report.first, report.second = a.id, b.id
                report.position, report.normal = (
                    a.pose.position + point.arm,
                    -world.patches[row].normal,
                )
                report.separation, report.force = point.separation, point.mean_force


@kernel
def report_joints(world: World, reports: Reports, first: int, end: int) -> None:
    """List the joints in a range of rows."""
    reserve(reports.joints, end - first)
    resize(reports.joints, 0)
    for row in range(first, end):
        if not world.joints[row].id:
            continue
        joint, report = world.joints[row], reports.joints[push(reports.joints)]
        a = world.bodies[joint.bodies[0]].pose * joint.frame_a
        b = world.bodies[joint.bodies[1]].pose * joint.frame_b
        position, rotation = relative(a, b)
        report.id, report.broken = joint.id, joint.broken
        report.first_anchor, report.rotation = a
        report.second_anchor, report.slide = b.position, position.x
        report.twist = without_whole_turns(2.0 * atan2(rotation.x, rotation.w))
        report.gap = length(position - times(position, joint.free_axes))
        report.force, report.torque = joint.force, joint.torque
