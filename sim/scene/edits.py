"""Every change to a scene is an edit, and an edit is data that names objects by their ids.

The same edits at the same steps give the same bits, so recordings are made of them.
"""

from typing import Annotated, Any

from msgspec.structs import replace

from sim.jit import call_with_room
from sim.maths.rotation import IDENTITY, axes_of, tensor_along
from sim.maths.vector import Vec3, cross
from sim.parameters.declare import ORIGIN, Params, Rotation, Vector, about, require_unit_length
from sim.parameters.paths import ParameterError
from sim.parameters.validation import changed
from sim.scene import actors, joints, kernels
from sim.scene.core import Core
from sim.scene.joint_specs import JointSpec
from sim.scene.specs import ActorSpec
from sim.state.bodies import Body


class Edit(Params, frozen=True, tag=True, tag_field="edit"):
    """Base class of edits. One that raises has changed nothing."""

    def apply(self, core: Core) -> int | None:
        """Make the change, and return the id of what it created, if anything."""
        raise NotImplementedError


def _moving_body(core: Core, actor: int) -> Body:
    body = core.world.bodies[core.row_of(actor)]
    if body.motion != "dynamic":
        raise ParameterError(
            "actor", f"actor {actor} is {body.motion}, and only a dynamic one takes this"
        )
    actors.wake_actor(core, actor)
    return body


class AddActor(Edit, frozen=True):
    """Create an actor. Ids count up from 1."""

    spec: ActorSpec

    def apply(self, core: Core) -> int:
        return actors.add_actor(core, self.spec)


class RemoveActor(Edit, frozen=True):
    """Remove an actor with its joints. If it is a vehicle's chassis, the vehicle goes too."""

    actor: int

    def apply(self, core: Core) -> None:
        actors.remove_actor(core, self.actor)


class SetPose(Edit, frozen=True):
    """Put an actor's frame somewhere. Its velocity stays."""

    actor: int
    position: Annotated[Vector, about("m", "The origin of its frame.")]
    rotation: Rotation

    def __post_init__(self) -> None:
        require_unit_length("rotation", self.rotation)

    def apply(self, core: Core) -> None:
        actors.place_actor(core, self.actor, actors.transform(self.position, self.rotation))


class SetVelocity(Edit, frozen=True):
    """Set a dynamic actor's velocity and spin."""

    actor: int
    velocity: Annotated[Vector, about("m/s", "That of its centre of mass.")]
    spin: Annotated[Vector, about("rad/s", "Its angular velocity, in the world.")]

    def apply(self, core: Core) -> None:
        body = _moving_body(core, self.actor)
        body.velocity, body.spin = Vec3(*self.velocity), Vec3(*self.spin)


class SetMomentum(Edit, frozen=True):
    """Set a dynamic actor's momentum, and its angular momentum about its centre of mass."""

    actor: int
    linear: Annotated[Vector, about("N s", "In the world.")]
    angular: Annotated[Vector, about("N m s", "In the world.")]

    def apply(self, core: Core) -> None:
        body = _moving_body(core, self.actor)
        body.velocity, body.spin = (
            Vec3(*self.linear) * body.inverse_mass,
            _spin_of(body, Vec3(*self.angular)),
        )


class SetTarget(Edit, frozen=True):
    """Have a kinematic actor move to a pose during the next step, pushing what is in its way."""

    actor: int
    position: Annotated[Vector, about("m", "The origin of its frame.")]
    rotation: Rotation

    def __post_init__(self) -> None:
        require_unit_length("rotation", self.rotation)

    def apply(self, core: Core) -> None:
        row = core.row_of(self.actor)
        body = core.world.bodies[row]
        if body.motion != "kinematic":
            raise ParameterError(
                "actor", f"actor {self.actor} is {body.motion}; only a kinematic one has a target"
            )
        actors.disturb(core, self.actor)
        body.target, body.has_target = actors.transform(self.position, self.rotation), True
        body.target_is_late = False
        call_with_room(kernels.set_awake, core.world, row, True)


class _Push(Edit, frozen=True):
    actor: int
    linear: Vector = ORIGIN
    point: Annotated[Vector, about("m", "Where it acts; by default the centre of mass.")] | None = (
        None
    )
    angular: Vector = ORIGIN
    local: Annotated[bool, about("", "Whether all three are in the actor's frame.")] = False

    def _about_centre(self, body: Body) -> tuple[Vec3, Vec3]:
        frame = body.pose * body.actor_frame if self.local else IDENTITY
        linear, angular = frame.rotation @ Vec3(*self.linear), frame.rotation @ Vec3(*self.angular)
        if self.point is not None:
            angular += cross(frame @ Vec3(*self.point) - body.pose.position, linear)
        return linear, angular


class ApplyImpulse(_Push, frozen=True):
    """Strike a dynamic actor: ``linear`` is in N s, and ``angular`` in N m s."""

    def apply(self, core: Core) -> None:
        body = _moving_body(core, self.actor)
        linear, angular = self._about_centre(body)
        body.velocity += linear * body.inverse_mass
        body.spin += _spin_of(body, angular)


class ApplyForce(_Push, frozen=True):
    """Push a dynamic actor throughout the next step: ``linear`` is in N, and ``angular`` in N m."""

    def apply(self, core: Core) -> None:
        body = _moving_body(core, self.actor)
        linear, angular = self._about_centre(body)
        body.force += linear
        body.torque += angular


def _spin_of(body: Body, momentum: Vec3) -> Vec3:
    return tensor_along(axes_of(body.pose.rotation), body.inverse_inertia) @ momentum


class AddJoint(Edit, frozen=True):
    """Join two actors as they now stand."""

    spec: JointSpec

    def apply(self, core: Core) -> int:
        return joints.add_joint(core, self.spec)


class RemoveJoint(Edit, frozen=True):
    """Remove a joint."""

    joint: int

    def apply(self, core: Core) -> None:
        joints.remove_joint(core, self.joint)
        del core.births[self.joint]


class MendJoint(Edit, frozen=True):
    """Make a broken joint whole again."""

    joint: int

    def apply(self, core: Core) -> None:
        core.world.joints[joints.joint_row(core, self.joint)].broken = False
        spec = core.spec_of(self.joint)
        assert isinstance(spec, JointSpec)
        joints.rebuild_joint(core, self.joint, spec)


class Change(Edit, frozen=True):
    """Change part of an actor's or a joint's spec, such as ``motion`` or ``kind.drive.speed``."""

    id: int
    path: str
    value: Any

    def apply(self, core: Core) -> None:
        if self.path.partition(".")[0] in AT_CREATION:
            raise ParameterError(
                self.path, "this holds only at creation, and cannot be changed here"
            )
        if any(system.owns(self.id) for system in core.systems.values()):
            raise ParameterError(
                self.path, f"actor {self.id} is a vehicle's chassis; tune the vehicle"
            )
        spec = core.spec_of(self.id)
        if isinstance(spec, ActorSpec) and self.path == "motion" and self.value != spec.motion:
            spec = replace(spec, velocity=ORIGIN, spin=ORIGIN)  # Only a dynamic spec has them.
        spec = changed(spec, self.path, self.value)
        if isinstance(spec, JointSpec):
            joints.rebuild_joint(core, self.id, spec)
        else:
            actors.rebuild_actor(core, self.id, spec)


AT_CREATION = (
    "",
    "position",
    "rotation",
    "velocity",
    "spin",
    "first",
    "second",
    "anchor",
    "second_anchor",
    "axis",
    "normal",
)


class Configure(Edit, frozen=True):
    """Change one of the scene's settings, such as ``solver.type``. Every actor wakes."""

    path: str
    value: Any

    def apply(self, core: Core) -> None:
        world = core.world
        core.configure(changed(core.settings, self.path, self.value))
        call_with_room(kernels.wake_bodies, world, 1, len(world.bodies))
