"""What systems such as cloth share: members with ids and parameters, and the edits to any of them.

A member is no actor, but its id is from the same run.
"""

from collections.abc import Mapping
from typing import Any, ClassVar, Generic, TypeVar

import numpy.typing as npt
from msgspec.structs import replace

from sim.parameters.channels import Channel
from sim.parameters.declare import Params
from sim.parameters.paths import ParameterError
from sim.parameters.validation import changed
from sim.scene.core import Core, System, UnknownIdError
from sim.scene.edits import Change, Edit
from sim.scene.handles import _Handle
from sim.scene.scene import Scene


class MemberParams(Params, frozen=True, kw_only=True):
    """Base class of all that can be tuned of a member."""


class AddMember(Edit, frozen=True):
    """Base class of the edits that create a member. Each ends in ``MemberSystem.add``."""

    params: MemberParams


class MemberSystem(System):
    """Each hook must do all that can fail before it changes anything."""

    TABLES: ClassVar[Mapping[str, tuple[Channel, ...]]]  # The channels of ``readings``.

    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self.members: dict[int, Any] = {}  # By id: the edit that made it, as it is now tuned.

    @staticmethod
    def require_buildable(making: Any) -> None:
        """Raise the ParameterError that ``build`` would in any scene, while a file is known."""

    def add(self, making: AddMember) -> int:
        """Create a member, and return its id."""
        self.build(self.core.world.last_id + 1, making)
        self.members[member := self.core.new_id()] = making
        return member

    def build(self, member: int, making: Any) -> None:
        """Write the rows of a new member."""
        raise NotImplementedError

    def retune(self, member: int, params: Any) -> None:
        """Give a member other parameters."""
        raise NotImplementedError

    def restart(self, member: int) -> None:
        """Put a member back as it was made, with its tuning."""
        raise NotImplementedError

    def remove(self, member: int) -> None:
        """Drop a member's rows."""
        raise NotImplementedError

    def readings(self) -> dict[str, npt.NDArray[Any]]:
        """Return a copy of each of ``TABLES``, with float64 in every column."""
        raise NotImplementedError

    def saved(self) -> Any:
        return tuple(self.members.items())

    def restored(self, saved: Any) -> None:
        self.members = dict(saved)


Owner = TypeVar("Owner", bound=MemberSystem)
Tuned = TypeVar("Tuned", bound=MemberParams)


def require_room(system: MemberSystem, most: int, plural: str) -> None:
    """Refuse one member too many."""
    if len(system.members) >= most:
        raise ParameterError("", f"a scene holds at most {most:,} {plural}")


def other_system(systems: Mapping[type[System], System], cls: type[Owner]) -> Owner:
    """Return one of the systems that ``connect`` is given."""
    system = systems[cls]
    assert isinstance(system, cls)
    return system


def system_with(core: Core, cls: type[Owner], member: int, noun: str) -> Owner:
    """Return the system of a class that has a member, without plugging it in if there is none."""
    if cls not in core.systems or member not in core.system(cls).members:
        raise UnknownIdError(f"{noun} {member} is not in the scene; it may have been removed")
    return core.system(cls)


def _systems(core: Core) -> list[MemberSystem]:
    return [it for it in core.systems.values() if isinstance(it, MemberSystem)]


def system_of(core: Core, member: int) -> MemberSystem:
    """Return the system that has a member."""
    for system in _systems(core):
        if member in system.members:
            return system
    raise UnknownIdError(f"no cloth or the like has id {member}; it may have been removed")


class TuneMember(Change, frozen=True):
    """Change one of the parameters of a cloth or the like, or with an empty path all of them."""

    def apply(self, core: Core) -> None:
        system = system_of(core, self.id)
        making = system.members[self.id]
        params = changed(making.params, self.path, self.value)
        system.retune(self.id, params)
        system.members[self.id] = replace(making, params=params)


class RestartMember(Edit, frozen=True):
    """Put a cloth or the like back as it was made. Its tuning stays."""

    id: int

    def apply(self, core: Core) -> None:
        system_of(core, self.id).restart(self.id)


class RemoveMember(Edit, frozen=True):
    """Remove a cloth or the like."""

    id: int

    def apply(self, core: Core) -> None:
        system = system_of(core, self.id)
        system.remove(self.id)
        del system.members[self.id], core.births[self.id]


class MemberHandle(_Handle, Generic[Tuned]):
    """What can be done with a member of any system."""

    __slots__ = ()

    @property
    def params(self) -> Tuned:
        """Its parameters as they now stand."""
        with self._gate as core:
            params: Tuned = system_of(core, self.id).members[self.id].params
            return params

    def change(self, path: str, value: Any) -> None:
        """Change a parameter, as in ``change("mask", 1)``."""
        self._gate.apply(TuneMember(self.id, path, value))

    def restart(self) -> None:
        """Put it back as it was made. Its tuning stays."""
        self._gate.apply(RestartMember(self.id))

    def remove(self) -> None:
        """Remove it from the scene."""
        self._gate.apply(RemoveMember(self.id))


def makings_in(scene: Scene) -> dict[int, AddMember]:
    """Return, by id, the edit that made each member, with its present parameters."""
    with scene._gate as core:
        return {number: it for system in _systems(core) for number, it in system.members.items()}


def member_tables(scene: Scene) -> dict[str, npt.NDArray[Any]]:
    """Return the readings of every such system that is plugged in."""
    with scene._gate as core:
        return {name: it for system in _systems(core) for name, it in system.readings().items()}
