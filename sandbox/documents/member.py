"""``Member``: the entry of a scene file for a cloth or the like."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any, Protocol, Self

from msgspec.structs import asdict

from sim.parameters.paths import ParameterError, join
from sim.scene.members import AddMember


class Member(Protocol):
    """It extends its system's parameters, so a path means the same in a file and in an edit.

    It knows actors and vehicles by the names that joints use.
    """

    @property
    def name(self) -> str:
        """What the window calls it."""

    def making(self, id_of: Callable[[str], int]) -> AddMember:
        """Return the edit that makes it, or raise ParameterError."""

    def renamed(self, name_of: Callable[[str], str | None]) -> Self:
        """Return it with other names for its actors, and without what needs one that has none."""

    @classmethod
    def describing(cls, making: Any, name_of: Callable[[int], str]) -> Self:
        """Return the entry for one that a script has made."""


@contextlib.contextmanager
def within(*path: object) -> Iterator[None]:
    """Have the path of any refusal in a block begin with some keys."""
    try:
        yield
    except ParameterError as error:
        raise ParameterError(join(*path, error.path), error.reason) from None


class Unattached:
    """The rest of a ``Member`` that names no actor."""

    __slots__ = ()

    def renamed(self, name_of: Callable[[str], str | None]) -> Self:
        return self

    @classmethod
    def describing(cls, making: Any, name_of: Callable[[int], str]) -> Self:
        return cls(**asdict(making.params))
