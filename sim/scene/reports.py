"""What a Scene tells its user: the state of its actors, its contacts, and where rays hit."""

from typing import Annotated

from sim.collision.queries import cast_ray
from sim.geometry.rays import Ray
from sim.jit import Record, Table, kernel, push, resize
from sim.maths.rotation import Quat
from sim.maths.vector import Vec3
from sim.parameters.channels import channels_of
from sim.parameters.declare import about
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


class ContactReport(Record):
    """One row of ``Scene.read_contacts``."""

    first: Annotated[int, about("", "The id of one actor, which is dynamic.")]
    second: Annotated[int, about("", "The id of the other.")]
    position: Annotated[Vec3, about("m", "Where they touch.")]
    normal: Annotated[Vec3, about("", "The direction in which the first is pushed.")]
    separation: Annotated[float, about("m", "The gap; negative for an overlap.")]
    force: Annotated[float, about("N", "The mean force along the normal in the last step.")]


ACTOR_CHANNELS = channels_of(ActorReport)
CONTACT_CHANNELS = channels_of(ContactReport)


class Reports(Record):
    """Where the kernels below leave their results."""

    actors: Table[ActorReport]
    contacts: Table[ContactReport]
    ray: Ray
    hit_actor: int
    hit_distance: float
    hit_normal: Vec3


@kernel
def report_actors(world: World, reports: Reports) -> None:
    """List every actor, in the order of its row."""
    resize(reports.actors, len(world.bodies))
    count = 0
    for row in range(1, len(world.bodies)):
        body, report = world.bodies[row], reports.actors[count]
        if body.id:
            report.id, report.awake = body.id, body.slot != 0
            report.position, report.rotation = body.pose * body.actor_frame
            report.velocity, report.spin = body.velocity, body.spin
            count += 1
    resize(reports.actors, count)


@kernel
def report_contacts(world: World, reports: Reports) -> None:
    """List the points at which an awake body was pushed in the last step."""
    resize(reports.contacts, 0)
    for row in range(1, len(world.pairs)):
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
def report_ray(world: World, reports: Reports, reach: float) -> None:
    """Cast ``reports.ray``. A miss has an actor of 0."""
    shape, reports.hit_distance, reports.hit_normal = cast_ray(world, reports.ray, reach, True, 0)
    reports.hit_actor = world.bodies[world.shapes[shape].body].id
