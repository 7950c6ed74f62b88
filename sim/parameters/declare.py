"""A field is declared once, with its unit, its range and its meaning.

Validation, the kernel's layout, sliders, tooltips, ``--set`` paths and the reference all derive
from the declaration of a parameter. On a field of a record, the same note makes a channel.
"""

from collections.abc import Callable, Sequence
from functools import wraps
from itertools import pairwise
from typing import Annotated, Any, NamedTuple, TypeAlias

import msgspec

from sim.jit.layout import MAX_WORD, split_notes
from sim.parameters.paths import ParameterError

LARGEST = 1e9  # Every number has bounds, which also refuses NaN and infinity.


class Params(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Base class of immutable parameters. They are checked when they reach a Scene."""

    def __init_subclass__(cls) -> None:
        if check := vars(cls).get("__post_init__"):
            cls.__post_init__ = _refusing(check)  # type: ignore[attr-defined]


def _refusing(check: Callable[[Any], None]) -> Callable[[Any], None]:
    """Have a class's own check raise ParameterError. A constructor has not checked the types."""

    @wraps(check)
    def checked(params: Any) -> None:
        try:
            check(params)
        except ParameterError:
            raise
        except ValueError as error:
            raise ParameterError("", str(error)) from None
        except (TypeError, AttributeError) as error:
            reason = f"a field of {type(params).__name__} has the wrong type ({error})"
            raise ParameterError("", reason) from error

    return checked


def about(unit: str, meaning: str, *, most: int | None = None, least: int | None = None) -> Any:
    """Describe a field that has no range of its own. A list holds ``least`` to ``most`` items."""
    extra = {"unit": unit}
    return msgspec.Meta(description=meaning, min_length=least, max_length=most, extra=extra)


def quantity(
    unit: str,
    meaning: str,
    low: float = 0,
    high: float = LARGEST,
    slider: tuple[float, float] | None = None,
    *,
    endless: bool = False,
) -> Any:
    """Describe a number. ``slider`` is the part of its range that is commonly useful.

    If it is ``endless``, infinity may be given, and stands for ``high``.
    """
    if high == LARGEST and unit in ("N m", "N m s", "kg m²"):
        high *= 1e6  # They must also fit where lengths are in millimetres.
    extra = {"unit": unit, "slider": slider or (low, high), "endless": endless}
    return msgspec.Meta(description=meaning, ge=low, le=high, extra=extra)


Finite: TypeAlias = Annotated[float, msgspec.Meta(ge=-LARGEST, le=LARGEST)]
Size: TypeAlias = Annotated[float, msgspec.Meta(ge=1e-4, le=1e6)]
Vector: TypeAlias = tuple[Finite, Finite, Finite]
Moment: TypeAlias = Annotated[float, msgspec.Meta(ge=1e-12, le=1e15)]
Inertia: TypeAlias = tuple[Moment, Moment, Moment]
Rotation: TypeAlias = tuple[Finite, Finite, Finite, Finite]  # A quaternion: x, y, z, w.
Curve: TypeAlias = tuple[tuple[Finite, Finite], ...]
Word: TypeAlias = Annotated[
    str,
    msgspec.Meta(
        pattern=rf"^[A-Za-z0-9_ -]{{0,{MAX_WORD}}}\Z",
        extra={"form": f"a name of up to {MAX_WORD} plain letters, digits, spaces, - or _"},
    ),
]

ORIGIN: Vector = (0.0, 0.0, 0.0)
UNROTATED: Rotation = (0.0, 0.0, 0.0, 1.0)


class Declaration(NamedTuple):
    """What the annotation of one field says."""

    hint: Any  # Without its notes.
    unit: str = ""
    meaning: str = ""
    limits: tuple[float, float] | None = None
    slider: tuple[float, float] | None = None
    most: int | None = None
    form: str = ""  # What a text must look like, in words.
    endless: bool = False


def declaration_of(annotation: Any) -> Declaration:
    """Gather the notes of an annotation."""
    hint, notes = split_notes(annotation)
    found = Declaration(hint)
    for note in notes:
        if isinstance(note, msgspec.Meta):
            if note.ge is not None and note.le is not None:
                found = found._replace(limits=(note.ge, note.le))
            if note.description:
                found = found._replace(meaning=note.description, most=note.max_length)
            found = found._replace(**(note.extra or {}))
    return found


def require_unit_length(name: str, parts: Sequence[float]) -> None:
    """Refuse a direction or a quaternion whose length is not 1, give or take rounding."""
    if not abs(sum(part * part for part in parts) - 1.0) <= 2e-3:
        raise ValueError(f"{name} must have a length of 1, but is {list(parts)}")


def require_rising(name: str, points: Sequence[Sequence[float]]) -> None:
    """Refuse a curve whose points are out of order."""
    if not all(before[0] < after[0] for before, after in pairwise(points)):
        raise ValueError(f"the points of {name} must be in rising order of their first number")
