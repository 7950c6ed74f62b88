"""Every change to a scene is an edit, and an edit is data that names objects by their ids.

The same edits at the same steps give the same bits, so recordings are made of them.
"""

from typing import Annotated, Any

from sim.jit import call_with_room
from sim.maths.rotation import axes_of, tensor_along
from sim.maths.vector import Vec3, cross
from sim.parameters.declare import Params, Rotation, Vector, about, require_unit_length
from sim.parameters.paths import ParameterError
from sim.parameters.validation import changed
from sim.scene import actors, kernels
from sim.scene.core import Core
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
        raise ParameterError("actor", f"actor {actor} is static, and cannot be set moving")
    actors.wake_actor(core, actor)
    return body


class AddActor(Edit, frozen=True):
    """Create an actor. Ids count up from 1."""

    spec: ActorSpec

    def apply(self, core: Core) -> int:
        return actors.add_actor(core, self.spec)


class RemoveActor(Edit, frozen=True):
    """Remove an actor. If it is a vehicle's chassis, the vehicle goes too."""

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


class ApplyImpulse(Edit, frozen=True):
    """Strike a dynamic actor at a point of the world, or by default at its centre of mass."""

    actor: int
    impulse: Annotated[Vector, about("N s", "The impulse, in the world.")]
    point: Annotated[Vector, about("m", "Where it acts.")] | None = None

    def apply(self, core: Core) -> None:
        body, impulse = _moving_body(core, self.actor), Vec3(*self.impulse)
        body.velocity += impulse * body.inverse_mass
        if self.point is not None:
            inverse_inertia = tensor_along(axes_of(body.pose.rotation), body.inverse_inertia)
            body.spin += inverse_inertia @ cross(Vec3(*self.point) - body.pose.position, impulse)


class Configure(Edit, frozen=True):
    """Change one of the scene's settings, such as ``solver.type``. Every actor wakes."""

    path: str
    value: Any

    def apply(self, core: Core) -> None:
        world = core.world
        world.settings = changed(world.settings, self.path, self.value)
        call_with_room(kernels.wake_bodies, world, 1, len(world.bodies))
