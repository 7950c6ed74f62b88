"""``Actor``: a handle to one actor of a Scene."""

from dataclasses import dataclass, field
from math import inf

from sim.maths.rotation import Quat, Transform
from sim.maths.vector import Vec3
from sim.parameters.declare import Rotation, Vector
from sim.scene.core import Core
from sim.scene.edits import ApplyImpulse, RemoveActor, SetPose, SetVelocity
from sim.scene.gate import Gate
from sim.state.bodies import Body


@dataclass(frozen=True)
class Actor:
    """Reads an actor, and changes it through edits. Once the actor is removed, every use raises."""

    _gate: Gate = field(repr=False)
    id: int

    def _body(self, core: Core) -> Body:
        return core.world.bodies[core.row_of(self.id)]

    def _pose(self) -> Transform:
        with self._gate as core:
            body = self._body(core)
            return body.pose * body.actor_frame

    @property
    def position(self) -> Vec3:
        """The origin of the actor's frame."""
        return self._pose().position

    @property
    def rotation(self) -> Quat:
        """The rotation of the actor's frame."""
        return self._pose().rotation

    @property
    def velocity(self) -> Vec3:
        """The velocity of its centre of mass."""
        with self._gate as core:
            return self._body(core).velocity

    @property
    def spin(self) -> Vec3:
        """Its angular velocity, in the world."""
        with self._gate as core:
            return self._body(core).spin

    @property
    def mass(self) -> float:
        """Its mass, which is infinite if it is static."""
        with self._gate as core:
            inverse_mass = self._body(core).inverse_mass
        return 1.0 / inverse_mass if inverse_mass else inf

    @property
    def awake(self) -> bool:
        """Whether it is being simulated."""
        with self._gate as core:
            return self._body(core).slot != 0

    def set_pose(self, position: Vector, rotation: Rotation | None = None) -> None:
        """Put the actor somewhere, by default with the rotation that it has."""
        self._gate.apply(
            SetPose(self.id, position, self.rotation if rotation is None else rotation)
        )

    def set_velocity(self, velocity: Vector, spin: Vector | None = None) -> None:
        """Set its velocity and, if given, its spin."""
        self._gate.apply(SetVelocity(self.id, velocity, self.spin if spin is None else spin))

    def apply_impulse(self, impulse: Vector, point: Vector | None = None) -> None:
        """Strike it at a point of the world, or by default at its centre of mass."""
        self._gate.apply(ApplyImpulse(self.id, impulse, point))

    def remove(self) -> None:
        """Take it out of the scene."""
        self._gate.apply(RemoveActor(self.id))
