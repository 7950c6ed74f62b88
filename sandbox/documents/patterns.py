"""Patterns that repeat an actor or a vehicle. Offsets are in the frame of what is repeated."""

import math
from itertools import product
from typing import Annotated, TypeAlias

import msgspec

from sim import Quat, Vec3, turn_about
from sim.maths.trigonometry import sin_cos
from sim.maths.vector import X_AXIS, Y_AXIS, Z_AXIS
from sim.parameters.declare import Finite, Params, Size, Vector, about

Count: TypeAlias = Annotated[int, msgspec.Meta(ge=1, le=100_000)]


class Grid(Params, frozen=True, tag="grid"):
    """Copies on a lattice that starts at the position. The first count runs fastest."""

    counts: Annotated[tuple[Count, Count, Count], about("", "How many along x, y and z.")]
    spacing: Annotated[Vector, about("m", "The distance between them along x, y and z.")]

    def __len__(self) -> int:
        return math.prod(self.counts)

    def offsets(self) -> list[Vec3]:
        """Return where the copies are."""
        dx, dy, dz = self.spacing
        cells = product(*(range(count) for count in reversed(self.counts)))
        return [Vec3(x * dx, y * dy, z * dz) for z, y, x in cells]


class Line(Params, frozen=True, tag="line"):
    """Copies in a row that starts at the position."""

    count: Annotated[Count, about("", "How many.")]
    spacing: Annotated[Vector, about("m", "From each to the next.")]

    def __len__(self) -> int:
        return self.count

    def offsets(self) -> list[Vec3]:
        """Return where the copies are."""
        return [Vec3(*self.spacing) * float(i) for i in range(self.count)]


class Pyramid(Params, frozen=True, tag="pyramid"):
    """A triangular wall along x. The position is the middle of its lowest row."""

    rows: Annotated[Count, about("", "How many rows, and how many in the lowest.")]
    spacing: Annotated[tuple[Finite, Finite], about("m", "Between neighbours, and between rows.")]

    def __len__(self) -> int:
        return self.rows * (self.rows + 1) // 2

    def offsets(self) -> list[Vec3]:
        """Return where the copies are."""
        across, up = self.spacing
        return [
            Vec3(across * (i - (self.rows - 1 - row) / 2), up * row, 0.0)
            for row in range(self.rows)
            for i in range(self.rows - row)
        ]


class Ring(Params, frozen=True, tag="ring"):
    """Copies on a level circle around the position."""

    count: Annotated[Count, about("", "How many.")]
    radius: Annotated[Size, about("m", "The circle's radius.")]

    def __len__(self) -> int:
        return self.count

    def offsets(self) -> list[Vec3]:
        """Return where the copies are."""
        turns = [sin_cos(math.tau * i / self.count) for i in range(self.count)]
        return [Vec3(sine, 0.0, cosine) * self.radius for sine, cosine in turns]


Pattern: TypeAlias = Annotated[Line | Grid | Pyramid | Ring, about("", "Repeats it.")]


def copies(pattern: Pattern | None) -> int:
    """Return how many there are of something that may be repeated."""
    return 1 if pattern is None else len(pattern)


def offsets_of(pattern: Pattern | None) -> list[Vec3]:
    """Return where the copies are of something that may be repeated."""
    return [Vec3(0.0, 0.0, 0.0)] if pattern is None else pattern.offsets()


def turn_of(angles: Vector) -> Quat:
    """Return the rotation about z, then x, then y, by angles in degrees."""
    x, y, z = (math.radians(angle) for angle in angles)
    return turn_about(Y_AXIS, y) * turn_about(X_AXIS, x) * turn_about(Z_AXIS, z)
