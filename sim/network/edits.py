"""The edits by which the network changes a scene, so that a recording holds all that it did."""

from typing import Annotated, Literal

from sim.network.params import NetworkParams
from sim.parameters.declare import (
    ORIGIN,
    UNROTATED,
    Params,
    Rotation,
    Vector,
    about,
    quantity,
    require_unit_length,
)
from sim.scene.core import Core
from sim.scene.edits import Edit
from sim.scene.members import AddMember, require_room, system_with

Manner = Literal["by", "to", "to_rest", "towards"]


class Shift(Params, frozen=True, array_like=True):
    """A correction to a body's mass frame and motion. Its contacts go on.

    It is ``by`` the four, or ``to`` them; or ``to_rest`` at the pose; or, for a kinematic body,
    ``towards`` the pose in the next step.
    """

    actor: int
    manner: Manner
    position: Vector
    rotation: Rotation = UNROTATED
    velocity: Vector = ORIGIN
    spin: Vector = ORIGIN

    def __post_init__(self) -> None:
        require_unit_length("rotation", self.rotation)


class Correct(Edit, frozen=True):
    """Shift some bodies."""

    shifts: tuple[Shift, ...]

    def apply(self, core: Core) -> None:
        from sim.network.shifting import make_shifts

        make_shifts(core, self.shifts)


class Report(Params, frozen=True, array_like=True):
    """How a client is doing."""

    error: Annotated[
        float, quantity("m", "The greatest left to mend, of the last update.", 0, 1e12)
    ] = 0.0
    car_error: Annotated[float, quantity("m", "That of its own car.", 0, 1e12)] = 0.0
    snaps: Annotated[int, about("", "How many bodies it has corrected at once, in all.")] = 0
    car_snaps: Annotated[int, about("", "How many of those were its own car.")] = 0
    bandwidth: Annotated[float, quantity("kbit/s", "What came in the last second.")] = 0.0
    updates: Annotated[int, about("1/s", "How many states of bodies that held.")] = 0
    lag: Annotated[float, quantity("s", "How far it runs ahead of what it hears.")] = 0.0
    claims: Annotated[int, about("", "How many bodies it has authority over.")] = 0
    overruled: Annotated[int, about("", "How many claims the server has refused, in all.")] = 0


class Sighting(Params, frozen=True, array_like=True):
    """Where the server had a body's mass frame."""

    actor: int
    position: Vector
    rotation: Rotation


class AddNetwork(AddMember, frozen=True):
    """Create a place for a client's reports, for frames to hold."""

    params: NetworkParams = NetworkParams()

    def apply(self, core: Core) -> int:
        from sim.network.system import NetworkSystem

        require_room(system := core.system(NetworkSystem), 1, "network")
        return system.add(self)


class NoteNetwork(Edit, frozen=True):
    """Put a client's report there, with what it has just heard and what it claims."""

    network: int
    report: Report
    sightings: tuple[Sighting, ...] = ()
    claimed: tuple[int, ...] = ()

    def apply(self, core: Core) -> None:
        from sim.network.system import NetworkSystem

        system_with(core, NetworkSystem, self.network, "network").note(self)
