"""A vehicle's sequence: which components run, in what order, and how often."""

from collections.abc import Callable, Iterator, Mapping
from typing import Annotated, Any, Literal, NamedTuple, NoReturn, TypeAlias

import msgspec

from sim.jit import Record
from sim.jit.kernels import Kernel
from sim.jit.layout import is_subclass, layout_of
from sim.parameters.declare import Params, about, quantity
from sim.parameters.paths import ParameterError, join, unknown_name
from sim.parameters.validation import validated

MAX_ENTRIES = 64  # Of a whole sequence, in which a group counts twice.
MAX_DEPTH = 4
MAX_SUBSTEPS = 1000  # Of one group.
MAX_REPEATS = 10_000  # Of one component in a step.

Place: TypeAlias = Literal["before", "after", "instead_of"]


class Group(Params, frozen=True):
    """Components that run several times over, each time for an equal share of the group's time."""

    components: Annotated[
        "tuple[str | Group, ...]", about("", "Names and groups, in order.", most=MAX_ENTRIES)
    ]
    substeps: Annotated[
        int, quantity("", "How many times; 0 takes the vehicle's counts.", 0, MAX_SUBSTEPS, (0, 40))
    ] = 0
    slow_substeps: Annotated[
        int,
        quantity("", "Up to the vehicle's slow_speed; 0 is the same.", 0, MAX_SUBSTEPS, (0, 40)),
    ] = 0


Entries: TypeAlias = tuple[str | Group, ...]

STANDARD_SEQUENCE: Entries = (
    "select_gear",
    "respond_to_commands",
    "share_torque",
    "find_road",
    Group(
        (
            "follow_edges",
            "compress_suspension",
            "measure_slip",
            "find_tire_forces",
            "spin_drivetrain",
            "move_chassis",
        )
    ),
    "roll_wheels",
)


class Registration(NamedTuple):
    """What is known of a component by its name."""

    update: Kernel
    parameters: type[Params] | None
    memory: type[Record] | None
    place: tuple[Place, str] | None


REGISTERED: dict[str, Registration] = {}


def register_component(
    name: str,
    update: Callable[..., None],
    *,
    before: str = "",
    after: str = "",
    instead_of: str = "",
) -> None:
    """Let vehicles name a ``@kernel`` that takes a ``Car``, then its parameters, then its memory.

    Either of the last two may be left out. A keyword says where it goes in a sequence that does
    not name it.
    """
    if not isinstance(update, Kernel):
        raise TypeError(f"component {name!r} must be a @kernel")
    # A user's may take the name of one of ours, so that shipping another breaks no program.
    taken = REGISTERED[name].update if name in REGISTERED else update
    if taken is not update and not taken.name.startswith("sim."):
        raise ParameterError("name", f"another component is already registered as {name!r}")
    keywords: dict[Place, str] = {"before": before, "after": after, "instead_of": instead_of}
    places = [(place, anchor) for place, anchor in keywords.items() if anchor]
    if len(places) > 1:
        raise TypeError("give only one of before, after and instead_of")
    rest = list(update.parameters[1:])
    parameters = rest.pop(0) if rest and is_subclass(rest[0], Params) else None
    memory = rest.pop(0) if rest and is_subclass(rest[0], Record) else None
    if rest or [it.__name__ for it in update.parameters[:1]] != ["Car"]:
        raise TypeError(
            f"component {name!r} must take a Car, then any Params class, then any Record class"
        )
    for layout in (layout_of(it) for it in (parameters, memory) if it):
        if layout.holds_tables or layout.alignment > 8:
            raise TypeError(f"the records of component {name!r} cannot hold tables or lanes")
    REGISTERED[name] = Registration(update, parameters, memory, places[0] if places else None)


def registration_of(name: str, path: str) -> Registration:
    """Return a component, or refuse its name."""
    if name not in REGISTERED:
        reason = unknown_name(name, REGISTERED, "component")
        raise ParameterError(path, f"{reason} (register your own first, as with --plugin)")
    return REGISTERED[name]


class Fittings(dict[str, Any]):
    """The parameters of components by name. Those of an unknown one stay plain data."""

    def __init__(self, given: Mapping[str, Any]) -> None:
        if not isinstance(given, Mapping):
            raise ParameterError("components", "expected a table of parameters by name")
        super().__init__(
            (name, checked_parameters(name, values) if name in REGISTERED else values)
            for name, values in sorted(given.items())
            if values is not None
        )

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return Fittings, (dict(self),)

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError('parameters cannot be changed in place; use tune("components.NAME", ...)')

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse


def checked_parameters(name: str, values: Any) -> Params:
    """Return plain data as the parameters of a registered component."""
    try:
        return validated(values, REGISTERED[name].parameters or Params)
    except ParameterError as error:
        raise ParameterError(join("components", name, error.path), error.reason) from None


def names_in(entries: Entries, depth: int = 0) -> Iterator[str]:
    """Yield the components of a sequence in order."""
    if depth > MAX_DEPTH:
        raise ParameterError("sequence", f"groups can be nested only {MAX_DEPTH} deep")
    for entry in entries:
        yield from [entry] if isinstance(entry, str) else names_in(entry.components, depth + 1)


def with_components_placed(entries: Entries, fitted: Mapping[str, Any]) -> Entries:
    """Return a sequence with each fitted component that it does not name in its usual place."""
    for name in names_in(entries):
        registration_of(name, "sequence")
    present = set(names_in(entries))
    waiting = {it: registration_of(it, "components").place for it in fitted if it not in present}
    while waiting:
        # By name, so that the order of keys means nothing. Replacing takes a place, so is last.
        ready = [
            (it[0] == "instead_of", name, it)
            for name, it in waiting.items()
            if it and it[1] in present
        ]
        if not ready:
            name, place = min(waiting.items())
            if place and place[1] not in REGISTERED:
                reason = (
                    f"it was registered beside an {unknown_name(place[1], REGISTERED, 'component')}"
                )
                raise ParameterError(join("components", name), reason)
            reason = f"goes by {place[1]!r}, which the sequence lacks" if place else "has no place"
            raise ParameterError(join("components", name), f"it {reason}; name it in sequence")
        _, name, place = min(ready)
        entries = _placed(entries, name, *place)
        present = set(names_in(entries))
        del waiting[name]
    return entries


def _placed(entries: Entries, name: str, place: Place, anchor: str) -> Entries:
    run = {"before": (name, anchor), "after": (anchor, name), "instead_of": (name,)}[place]
    placed: list[str | Group] = []
    for entry in entries:
        if isinstance(entry, Group):
            inner = _placed(entry.components, name, place, anchor)
            entry = msgspec.structs.replace(entry, components=inner)
        placed += run if entry == anchor else [entry]
    return tuple(placed)
