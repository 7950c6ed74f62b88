"""The edits that the user's hands make. Like any others, they are recorded and replay exactly."""

import contextlib
from collections.abc import Iterator

from sandbox.documents.changes import Pose, Tie
from sandbox.documents.scene_file import Prop
from sandbox.documents.toml_files import as_base
from sim import ActorSpec, AddActor, Edit, JointSpec, Motor, ParameterError, RemoveActor, Vec3
from sim.maths.rotation import IDENTITY, relative
from sim.maths.vector import dot
from sim.parameters.declare import ORIGIN, Params, Vector, require_unit_length
from sim.scene import actors, joints
from sim.scene.core import Core
from sim.scene.joint_specs import HUGE, Freedom, Freedoms, SixDegree, Spherical

GRIP = 2**24 - 1  # The id of the joint that pulls: the last, and exact in single precision.
GRIP_RATE = 14.0  # rad/s, so what hangs from it sags by 5 cm. It is critically damped.
GRIP_ACCELERATION = 150.0  # m/s² along each axis, so that it pulls nothing through a wall.
GRIP_SPIN_DECAY = 8.0  # 1/s


@contextlib.contextmanager
def _giving_id(core: Core, number: int) -> Iterator[None]:
    world, last = core.world, core.world.last_id
    world.last_id = number - 1
    try:
        yield
    finally:
        world.last_id = last if number == GRIP else max(last, world.last_id)


class Bearing(Params, frozen=True):
    """Where an actor is, and how it moves."""

    pose: Pose
    velocity: Vector = ORIGIN
    spin: Vector = ORIGIN

    def __post_init__(self) -> None:
        require_unit_length("pose", self.pose[1])

    def give(self, core: Core, actor: int) -> None:
        """Make it an actor's."""
        actors.place_actor(core, actor, actors.transform(*self.pose))
        body = core.world.bodies[core.row_of(actor)]
        if body.motion == "dynamic":
            actors.wake_actor(core, actor)
            body.velocity, body.spin = Vec3(*self.velocity), Vec3(*self.spin)


class Bring(AddActor, frozen=True):
    """Create an actor with a look and a chosen id, or bring back one that was removed.

    As it has its old id, and so have its joints, the edits that undo others still find them.
    """

    spec: Prop
    id: int
    bearing: Bearing | None = None  # If it is no longer where it began.
    ties: tuple[tuple[int, Tie, bool], ...] = ()  # Each with its id, and whether it is broken.

    def apply(self, core: Core) -> int:
        for number in (self.id, *(it[0] for it in self.ties)):
            if number in core.specs or not 0 < number < GRIP:
                raise ParameterError("id", f"{number} is not free")
        with _giving_id(core, self.id):
            actors.add_actor(core, as_base(self.spec, ActorSpec))
        if self.bearing:
            self.bearing.give(core, self.id)
        for number, tie, broken in self.ties:
            if all(it in core.rows for it in (tie.spec.first, tie.spec.second) if it):
                _retie(core, number, tie)
                core.world.joints[core.joint_rows[number]].broken = broken
        return self.id


def _retie(core: Core, number: int, tie: Tie) -> None:
    """Add a joint with the frames that it would get if its actors stood as they once did."""
    with _giving_id(core, number):
        joints.add_joint(core, tie.spec)
    joint = core.world.joints[core.joint_rows[number]]
    for row, name, pose in zip(joint.bodies.array, ("frame_a", "frame_b"), tie.poses, strict=True):
        body = core.world.bodies[int(row)]
        then = actors.transform(*pose) * relative(body.actor_frame, IDENTITY)
        setattr(joint, name, relative(then, body.pose * getattr(joint, name)))


class Discard(RemoveActor, frozen=True):
    """Remove an actor, unless it has gone already."""

    def apply(self, core: Core) -> None:
        if self.actor in core.rows:
            actors.remove_actor(core, self.actor)


class Put(Edit, frozen=True):
    """Set some actors' poses and motion at once, so that the joints between them are not yanked."""

    bearings: tuple[tuple[int, Bearing], ...]

    def apply(self, core: Core) -> None:
        for actor, _ in self.bearings:
            core.row_of(actor)
        for actor, bearing in self.bearings:
            bearing.give(core, actor)


class _Hold(SixDegree, frozen=True, tag="hold"):
    """A spring along each axis, and a ball's dampers, which unlike swings hold at any angle."""

    turning: Motor = Motor()

    def freedoms(self) -> Freedoms:
        return Spherical(drive=self.turning).freedoms() | {"x": self.x, "y": self.y, "z": self.z}


class Pull(Edit, frozen=True):
    """Draw a point of a dynamic actor, given in its frame, towards a target until ``LetGo``.

    The spring is a joint, so it acts in every step however rarely the target moves, and the solver
    keeps it stable. It is sized to the mass of all that is joined to the actor.
    """

    actor: int
    point: Vector
    target: Vector

    def apply(self, core: Core) -> None:
        world, row = core.world, core.row_of(self.actor)
        if (motion := world.bodies[row].motion) != "dynamic":
            raise ParameterError("actor", f"actor {self.actor} is {motion}, and cannot be pulled")
        point = world.bodies[row].actor_frame @ Vec3(*self.point)
        if getattr(core.specs.get(GRIP), "second", 0) != self.actor:
            LetGo().apply(core)
            with _giving_id(core, GRIP):
                joints.add_joint(
                    core,
                    JointSpec(_hold_for(core, row, point), ORIGIN, second=self.actor, collide=True),
                )
        joint = world.joints[core.joint_rows[GRIP]]
        joint.frame_a = joint.frame_a._replace(position=Vec3(*self.target))
        joint.frame_b = joint.frame_b._replace(position=point)
        actors.wake_actor(core, self.actor)


def _hold_for(core: Core, row: int, point: Vec3) -> _Hold:
    bodies, joined, waiting = core.world.bodies, {row}, [row]
    while waiting:
        for joint in joints.joints_of(core, waiting.pop()):
            for end in () if joint.broken else joint.bodies.array.tolist():
                if end not in joined and bodies[end].motion == "dynamic":
                    joined.add(end)
                    waiting.append(end)
    mass = sum(1.0 / bodies[it].inverse_mass for it in sorted(joined))
    stiffness, damping, most = (
        min(mass * it, HUGE) for it in (GRIP_RATE**2, 2.0 * GRIP_RATE, GRIP_ACCELERATION)
    )
    spring = Freedom(drive=Motor(stiffness, damping, max_force=most))
    moment = 1.0 / min(bodies[row].inverse_inertia) + dot(point, point) / bodies[row].inverse_mass
    turning = Motor(damping=min(GRIP_SPIN_DECAY * moment, HUGE))
    return _Hold(spring, spring, spring, turning=turning)


class LetGo(Edit, frozen=True):
    """End a pull, if there is one."""

    def apply(self, core: Core) -> None:
        if GRIP in core.joint_rows:
            joints.remove_joint(core, GRIP)
            del core.births[GRIP]
