"""Handles to the actors and joints of a Scene. Once its object is removed, every use raises."""

from math import inf
from typing import Any

from sim.geometry.mass import MassProperties
from sim.jit import call_with_room
from sim.maths.rotation import IDENTITY, Quat, Transform, along, axes_of, relative
from sim.maths.vector import ZERO, Vec3, times
from sim.parameters.channels import read_channels
from sim.parameters.declare import ORIGIN, Rotation, Vector, require_unit_length
from sim.parameters.paths import ParameterError
from sim.scene import edits, reports
from sim.scene.core import UnknownIdError
from sim.scene.gate import Gate
from sim.scene.joint_specs import JointSpec
from sim.scene.joints import joint_row
from sim.scene.specs import ActorSpec


class _Handle:
    """Reads an object, and changes it through edits. Handles to one object are equal."""

    __slots__ = ("__weakref__", "_birth", "_id", "_scene_gate")

    def __init__(self, gate: Gate, number: int) -> None:
        self._scene_gate, self._id, self._birth = gate, int(number), gate.birth_of(number)

    @property
    def id(self) -> int:
        """The number by which edits, events and arrays name it."""
        return self._id

    @property
    def _gate(self) -> Gate:
        if self._scene_gate.birth_of(self._id) not in (self._birth, None):
            raise UnknownIdError(f"{self!r} was removed by a restore, and its id is now another's")
        return self._scene_gate

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, _Handle)
            and self._scene_gate is other._scene_gate
            and (self._id, self._birth) == (other._id, other._birth)
        )

    def __hash__(self) -> int:
        return hash(self.id)

    def __repr__(self) -> str:
        return f"{type(self).__name__}(id={self.id})"

    def change(self, path: str, value: Any) -> None:
        """Change part of its spec, as in ``change("motion", "kinematic")``."""
        self._gate.apply(edits.Change(self.id, path, value))

    def _spec(self) -> Any:
        with self._gate as core:
            return core.spec_of(self.id)


class Actor(_Handle):
    """One actor. Vectors are in the world, unless a method is told that they are local."""

    __slots__ = ()

    def _read(self, *fields: str) -> list[Any]:
        with self._gate as core:
            body = core.world.bodies[core.row_of(self.id)]
            return [getattr(body, field) for field in fields]

    def _pose(self) -> Transform:
        frames: list[Transform] = self._read("pose", "actor_frame")
        pose, actor_frame = frames
        return pose * actor_frame

    def _rotation_or_own(self, rotation: Rotation | None) -> Rotation:
        if rotation is None:
            return self.rotation
        try:
            require_unit_length("it", rotation)
        except (ValueError, TypeError) as error:
            raise ParameterError("rotation", str(error)) from None
        return rotation

    @property
    def spec(self) -> ActorSpec:
        """Its description. The pose and the velocities in it are those that it began with."""
        spec: ActorSpec = self._spec()
        return spec

    @property
    def position(self) -> Vec3:
        """The origin of its frame."""
        return self._pose().position

    @property
    def rotation(self) -> Quat:
        """The rotation of its frame."""
        return self._pose().rotation

    @property
    def velocity(self) -> Vec3:
        """The velocity of its centre of mass."""
        return Vec3(*self._read("velocity")[0])

    @property
    def spin(self) -> Vec3:
        """Its angular velocity."""
        return Vec3(*self._read("spin")[0])

    @property
    def mass_properties(self) -> MassProperties:
        """Its mass, principal inertia and mass frame. The first two are infinite unless dynamic."""
        inverse_mass, inverse_inertia, actor_frame = self._read(
            "inverse_mass", "inverse_inertia", "actor_frame"
        )
        mass, *inertia = (1.0 / it if it else inf for it in (inverse_mass, *inverse_inertia))
        return MassProperties(mass, Vec3(*inertia), relative(actor_frame, IDENTITY))

    @property
    def mass(self) -> float:
        """Its mass."""
        return self.mass_properties.mass

    @property
    def momentum(self) -> Vec3:
        """Its mass times its velocity; zero unless it is dynamic."""
        return self.velocity * self.mass if self.mass < inf else ZERO

    @property
    def angular_momentum(self) -> Vec3:
        """About its centre of mass; zero unless it is dynamic."""
        if self.mass == inf:
            return ZERO
        axes = axes_of(self._read("pose")[0].rotation)
        return axes @ times(along(axes, self.spin), self.mass_properties.inertia)

    @property
    def awake(self) -> bool:
        """Whether it is being simulated."""
        return bool(self._read("slot")[0])

    def set_pose(self, position: Vector, rotation: Rotation | None = None) -> None:
        """Put it somewhere, by default with the rotation that it has."""
        self._gate.apply(edits.SetPose(self.id, position, self._rotation_or_own(rotation)))

    def move_to(self, position: Vector, rotation: Rotation | None = None) -> None:
        """Have a kinematic actor travel to a pose during the next step."""
        self._gate.apply(edits.SetTarget(self.id, position, self._rotation_or_own(rotation)))

    def set_velocity(self, velocity: Vector, spin: Vector | None = None) -> None:
        """Set its velocity and, if given, its spin."""
        self._gate.apply(edits.SetVelocity(self.id, velocity, self.spin if spin is None else spin))

    def set_momentum(self, linear: Vector, angular: Vector | None = None) -> None:
        """Set its momentum and, if given, its angular momentum."""
        self._gate.apply(
            edits.SetMomentum(
                self.id, linear, self.angular_momentum if angular is None else angular
            )
        )

    def apply_force(self, force: Vector, point: Vector | None = None, local: bool = False) -> None:
        """Push it throughout the next step, at a point or at its centre of mass."""
        self._gate.apply(edits.ApplyForce(self.id, force, point, ORIGIN, local))

    def apply_torque(self, torque: Vector, local: bool = False) -> None:
        """Twist it throughout the next step."""
        self._gate.apply(edits.ApplyForce(self.id, angular=torque, local=local))

    def apply_impulse(
        self, impulse: Vector, point: Vector | None = None, local: bool = False
    ) -> None:
        """Strike it, at a point or at its centre of mass."""
        self._gate.apply(edits.ApplyImpulse(self.id, impulse, point, ORIGIN, local))

    def apply_angular_impulse(self, impulse: Vector, local: bool = False) -> None:
        """Add to its angular momentum."""
        self._gate.apply(edits.ApplyImpulse(self.id, angular=impulse, local=local))

    def remove(self) -> None:
        """Take it out of the scene, with its joints."""
        self._gate.apply(edits.RemoveActor(self.id))


class Joint(_Handle):
    """One joint."""

    __slots__ = ()

    @property
    def spec(self) -> JointSpec:
        """Its description."""
        spec: JointSpec = self._spec()
        return spec

    def read(self) -> Any:
        """Return its channels by name, as in ``read()["twist"]``."""
        with self._gate as core:
            row = joint_row(core, self.id)
            call_with_room(reports.report_joints, core.world, core.reports, row, row + 1)
            return read_channels(core.reports.joints, reports.JointReport)[0]

    @property
    def broken(self) -> bool:
        """Whether it has broken, and so no longer acts."""
        return bool(self.read()["broken"])

    def mend(self) -> None:
        """Make it whole again. It pulls its actors back from wherever they now are."""
        self._gate.apply(edits.MendJoint(self.id))

    def remove(self) -> None:
        """Take it out of the scene."""
        self._gate.apply(edits.RemoveJoint(self.id))


def id_in(gate: Gate, actor: object, path: str) -> int:
    """Return the id of what must be the handle of one of a scene's actors."""
    if not isinstance(actor, Actor):
        raise ParameterError(path, f"expected an Actor, not {actor!r}; scene.actor(id) gives one")
    if actor._gate is not gate:
        raise ParameterError(path, "the actor must be in this scene")
    return actor.id
