"""Vectors: immutable values that live in registers inside a kernel."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Generic, NamedTuple, TypeVar, cast

from sim.jit import Real, inline, maximum, minimum, sqrt, value_type

Operator = TypeVar("Operator", bound=Callable[..., Any])


def taking_sequences(exact: Operator) -> Operator:
    """Let Python give an operator any three numbers for its vector. Kernels get ``exact``."""

    @wraps(exact)
    def lenient(self: Any, other: Any) -> Any:
        if type(other) is not Vec3:
            if type(self) is Vec3 and getattr(other, "ndim", 1) > 1:
                return NotImplemented  # Numpy then takes it to each row.
            x, y, z = map(float, other)
            other = Vec3(x, y, z)
        return exact(self, other)

    return cast("Operator", lenient)


@value_type
class Vec3(NamedTuple, Generic[Real]):
    """A vector, or with ``Lanes`` components eight vectors. A kernel scales on the right."""

    x: Real
    y: Real
    z: Real

    # Mypy objects to replacing tuple's + and *, and misreads self here. It checks all callers.
    @taking_sequences
    def __add__(self, other: "Vec3[Real]") -> "Vec3[Real]":  # type: ignore[override]
        return Vec3(self.x + other.x, self.y + other.y, self.z + other.z)

    @taking_sequences
    def __sub__(self, other: "Vec3[Real]") -> "Vec3[Real]":
        return Vec3(self.x - other.x, self.y - other.y, self.z - other.z)

    def __mul__(self, scale: Real) -> "Vec3[Real]":  # type: ignore[misc, override]
        return Vec3(self.x * scale, self.y * scale, self.z * scale)

    def __truediv__(self, scale: Real) -> "Vec3[Real]":  # type: ignore[misc]
        return Vec3(self.x / scale, self.y / scale, self.z / scale)

    @taking_sequences
    def __rsub__(self, other: "Vec3[Real]") -> "Vec3[Real]":
        return other - self

    # Without these, a tuple's own operators would join and repeat.
    def __radd__(self, other: "Vec3[Real]") -> "Vec3[Real]":  # type: ignore[misc]
        return self.__add__(other)

    def __rmul__(self, scale: Real) -> "Vec3[Real]":  # type: ignore[misc, override]
        return self.__mul__(scale)

    def __neg__(self) -> "Vec3[Real]":  # type: ignore[misc]
        return Vec3(-self.x, -self.y, -self.z)


ZERO = Vec3(0.0, 0.0, 0.0)
X_AXIS, Y_AXIS, Z_AXIS = Vec3(1.0, 0.0, 0.0), Vec3(0.0, 1.0, 0.0), Vec3(0.0, 0.0, 1.0)


@inline
def vec3(parts: tuple[float, float, float]) -> Vec3:
    """Return a parameter's plain tuple as a vector."""
    return Vec3(parts[0], parts[1], parts[2])


@inline
def splat(value: Real) -> Vec3[Real]:
    """Return a vector with three equal components."""
    return Vec3(value, value, value)


@inline
def dot(a: tuple[Real, Real, Real], b: tuple[Real, Real, Real]) -> Real:
    """Return the scalar product."""
    (ax, ay, az), (bx, by, bz) = a, b
    return ax * bx + ay * by + az * bz


@inline
def cross(a: tuple[Real, Real, Real], b: tuple[Real, Real, Real]) -> Vec3[Real]:
    """Return the vector product."""
    (ax, ay, az), (bx, by, bz) = a, b
    return Vec3(ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx)


@inline
def times(a: Vec3[Real], b: Vec3[Real]) -> Vec3[Real]:
    """Multiply component by component."""
    return Vec3(a.x * b.x, a.y * b.y, a.z * b.z)


@inline
def length(v: tuple[Real, Real, Real]) -> Real:
    """Return the Euclidean length."""
    return sqrt(dot(v, v))


@inline
def unit(v: tuple[float, float, float]) -> Vec3:
    """Return the direction of a vector. A zero vector stays zero."""
    size = length(v)
    return vec3(v) * (1.0 / size) if size > 0.0 else ZERO


@inline
def capped(v: Vec3, limit: float) -> Vec3:
    """Return the vector, shortened if it is longer than ``limit``."""
    return v * (limit / length(v)) if dot(v, v) > limit * limit else v


@inline
def flattened(v: Vec3[Real], normal: Vec3[Real]) -> Vec3[Real]:
    """Return the part of ``v`` that is perpendicular to a unit vector."""
    return v - normal * dot(v, normal)


@inline
def perpendicular(direction: Vec3) -> Vec3:
    """Return some unit vector at right angles to a unit vector."""
    return unit(cross(direction, X_AXIS if abs(direction.x) < 0.7 else Y_AXIS))


@inline
def absolute(v: Vec3) -> Vec3:
    """Drop the sign of each component."""
    return Vec3(abs(v.x), abs(v.y), abs(v.z))


@inline
def lower(a: Vec3, b: Vec3) -> Vec3:
    """Return the lesser of each component."""
    return Vec3(minimum(a.x, b.x), minimum(a.y, b.y), minimum(a.z, b.z))


@inline
def upper(a: Vec3, b: Vec3) -> Vec3:
    """Return the greater of each component."""
    return Vec3(maximum(a.x, b.x), maximum(a.y, b.y), maximum(a.z, b.z))


@inline
def component(v: Vec3, axis: int) -> float:
    """Return x, y or z for axis 0, 1 or 2."""
    return v.x if axis == 0 else v.y if axis == 1 else v.z


@inline
def basis(axis: int) -> Vec3:
    """Return the unit vector along axis 0, 1 or 2."""
    return X_AXIS if axis == 0 else Y_AXIS if axis == 1 else Z_AXIS


@inline
def greatest_axis(v: Vec3) -> int:
    """Return the axis of the greatest component, the first if there is a tie."""
    return 0 if v.x >= maximum(v.y, v.z) else 1 if v.y >= v.z else 2
