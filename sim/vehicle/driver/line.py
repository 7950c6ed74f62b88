"""``Line``: where a driver is to go, and how fast."""

from typing import Annotated, Any, TypeAlias

import numpy as np
import numpy.typing as npt

from sim.parameters.declare import LARGEST, Params, about, quantity
from sim.parameters.paths import ParameterError
from sim.parameters.validation import validated

MAX_POINTS = 1_000_000
Numbers: TypeAlias = npt.NDArray[np.float64]
_PointIndex: TypeAlias = Annotated[int, quantity("", "A point, from 0.", 0, MAX_POINTS)]
_Wait: TypeAlias = Annotated[float, quantity("s", "How long it stands there.", 0, 1e6)]


class Line(Params, frozen=True):
    """A smooth curve through points, for a centre of mass. Make one with ``line_through``."""

    points: Annotated[bytes, about("m, m/s", "Rows of x, y, z and a speed, negative in reverse.")]
    closed: Annotated[bool, about("", "Whether the last point leads to the first.")] = False
    stops: Annotated[
        tuple[tuple[_PointIndex, _Wait], ...],
        about("1, s", "The points at which it stands, and for how long.", most=MAX_POINTS),
    ] = ()
    gaps: Annotated[
        tuple[_PointIndex, ...],
        about("", "The points that it is put at, rather than drives to.", most=MAX_POINTS),
    ] = ()

    def __post_init__(self) -> None:
        if not isinstance(self.points, bytes):
            raise ValueError("a line holds packed numbers; make one with line_through()")
        count, left_over = divmod(len(self.points), 32)
        if left_over or not 1 <= count <= MAX_POINTS or not np.all(abs(self.rows) <= LARGEST):
            raise ValueError(f"points must be 1 to {MAX_POINTS:,} rows of 4 finite numbers")
        for name, named in ("stops", [it for it, _ in self.stops]), ("gaps", self.gaps):
            if max(named, default=0) >= count:
                raise ValueError(f"{name} names point {max(named)}, but the last is {count - 1}")

    def __repr__(self) -> str:
        return f"<{'closed' if self.closed else 'open'} Line of {len(self.rows):,} points>"

    @property
    def rows(self) -> Numbers:
        """Each point's x, y, z and speed, read-only."""
        return np.frombuffer(self.points).reshape(-1, 4)


def line_through(positions: npt.ArrayLike, speeds: npt.ArrayLike, **options: Any) -> Line:
    """Return a line, given one speed or one for each position. The keywords are ``Line``'s."""
    places = checked_positions(positions)
    rows = np.column_stack([places, checked_speeds(speeds, len(places))])
    return validated({"points": rows.tobytes(), **options}, Line)


def _finite(name: str, values: npt.ArrayLike) -> Numbers:
    try:
        numbers = np.asarray(values, np.float64)
    except (TypeError, ValueError):
        raise ParameterError(name, "expected an array of numbers") from None
    if len(wrong := np.argwhere(~(abs(np.atleast_1d(numbers)) <= LARGEST))):
        raise ParameterError(f"{name}.{wrong[0, 0]}", f"must be finite, and within ±{LARGEST:g}")
    return numbers


def checked_positions(positions: npt.ArrayLike) -> Numbers:
    """Return rows of x, y and z, or raise ParameterError."""
    places = _finite("positions", positions)
    if places.ndim != 2 or places.shape[1] != 3 or not len(places):
        raise ParameterError("positions", f"expected rows of x, y and z, not shape {places.shape}")
    return places


def checked_speeds(speeds: npt.ArrayLike, count: int) -> Numbers:
    """Return a speed for each of some points, or raise ParameterError."""
    numbers = _finite("speeds", speeds)
    if numbers.shape not in ((), (count,)):
        raise ParameterError("speeds", f"has {numbers.size} numbers for {count} positions")
    return np.broadcast_to(numbers, count)


def lengths_of(vectors: Numbers) -> Numbers:
    """Return the length of each row, with the same bits on every processor."""
    x, y, z = vectors.T
    return np.asarray(np.sqrt(x * x + y * y + z * z))
