"""Keeps what is slow to derive from a cooked geometry for as long as an equal one exists."""

from collections.abc import Callable, Hashable
from functools import cached_property, wraps
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from sim.parameters.declare import Params


class _Store(dict[Callable[..., Any], Any]):
    """Results by function. A plain dict cannot be referred to weakly."""


_stores: WeakValueDictionary[Hashable, _Store] = WeakValueDictionary()


class Cooked(Params, frozen=True, dict=True):
    """Checking copies a geometry, so all that have one form share a store from their creation."""

    def _form(self) -> Hashable:
        raise NotImplementedError

    @cached_property
    def _store(self) -> _Store:
        return _stores.setdefault(self._form(), _Store())

    def __post_init__(self) -> None:
        _ = self._store


Source = TypeVar("Source", bound=Cooked)
Result = TypeVar("Result")


def kept_with_geometry(derive: Callable[[Source], Result]) -> Callable[[Source], Result]:
    """Have a function of a geometry's form do its work once."""

    @wraps(derive)
    def kept(geometry: Source) -> Result:
        if derive not in geometry._store:
            geometry._store[derive] = derive(geometry)
        result: Result = geometry._store[derive]
        return result

    return kept
