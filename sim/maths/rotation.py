"""Rotations as quaternions and as matrices, and rigid transforms."""

from typing import Generic, NamedTuple

from sim.jit import Real, inline, sqrt, subroutine, value_type
from sim.maths.trigonometry import atan2, sin_cos
from sim.maths.vector import ZERO, Vec3, absolute, cross, dot, length, taking_sequences, times, unit


@value_type
class Quat(NamedTuple):
    """A rotation. ``q @ v`` rotates a vector, and ``p * q`` is ``q`` followed by ``p``."""

    x: float
    y: float
    z: float
    w: float

    @taking_sequences
    def __matmul__(self, v: Vec3) -> Vec3:
        axis = Vec3(self.x, self.y, self.z)
        twice = cross(axis, v) * 2.0
        return v + twice * self.w + cross(axis, twice)

    def __mul__(self, other: "Quat") -> "Quat":  # type: ignore[override]
        x, y, z, w = other
        a, b = Vec3(self.x, self.y, self.z), Vec3(x, y, z)
        x, y, z = b * self.w + a * w + cross(a, b)
        return Quat(x, y, z, self.w * w - dot(a, b))

    # A tuple's own would repeat it.
    def __rmul__(self, other: object) -> "Quat":
        if not isinstance(other, tuple | list):
            raise TypeError("a rotation cannot be scaled")
        return Quat(*other) * self


NO_TURN = Quat(0.0, 0.0, 0.0, 1.0)


@inline
def quat(parts: tuple[float, float, float, float]) -> Quat:
    """Return a parameter's plain tuple as a rotation."""
    return Quat(parts[0], parts[1], parts[2], parts[3])


@inline
def conjugate(q: Quat) -> Quat:
    """Return the opposite rotation."""
    return Quat(-q.x, -q.y, -q.z, q.w)


@inline
def normalised(q: Quat) -> Quat:
    """Return the quaternion at unit length."""
    scale = 1.0 / sqrt(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w)
    return Quat(q.x * scale, q.y * scale, q.z * scale, q.w * scale)


@inline
def turn_about(axis: tuple[float, float, float], angle: float) -> Quat:
    """Return the right-handed rotation about a unit axis, through an angle in radians."""
    if angle == 0.0:
        return NO_TURN
    sine, cosine = sin_cos(0.5 * angle)
    x, y, z = axis
    return Quat(x * sine, y * sine, z * sine, cosine)


@subroutine
def turned(q: Quat, turn: Vec3) -> Quat:
    """Return ``q`` followed by a rotation about ``turn`` through its length in radians."""
    angle = length(turn)
    return normalised(turn_about(turn * (1.0 / angle), angle) * q) if angle > 0.0 else q


@subroutine
def turn_between(start: Quat, end: Quat) -> Vec3:
    """Return the shortest turn for which ``turned(start, turn)`` is ``end``."""
    x, y, z, w = end * conjugate(start)
    axis = Vec3(x, y, z) * (-1.0 if w < 0.0 else 1.0)
    return unit(axis) * (2.0 * atan2(length(axis), abs(w)))


@value_type
class Mat3(NamedTuple):
    """A rotation as the images of the three axes. ``m @ v`` is cheaper than ``q @ v``."""

    x: Vec3
    y: Vec3
    z: Vec3

    def __matmul__(self, v: Vec3) -> Vec3:
        return self.x * v.x + self.y * v.y + self.z * v.z


@inline
def axes_of(q: Quat) -> Mat3:
    """Return the matrix of a unit quaternion."""
    x, y, z = q.x * 2.0, q.y * 2.0, q.z * 2.0
    return Mat3(
        Vec3(1.0 - y * q.y - z * q.z, x * q.y + z * q.w, x * q.z - y * q.w),
        Vec3(x * q.y - z * q.w, 1.0 - x * q.x - z * q.z, y * q.z + x * q.w),
        Vec3(x * q.z + y * q.w, y * q.z - x * q.w, 1.0 - x * q.x - y * q.y),
    )


@subroutine
def rotation_of(axes: Mat3) -> Quat:
    """Return the quaternion of a rotation matrix."""
    x, y, z = axes
    # Each row is the quaternion times four times one of its parts. The longest is the surest.
    rows = (
        Quat(1.0 + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y),
        Quat(x.y + y.x, 1.0 - x.x + y.y - z.z, y.z + z.y, z.x - x.z),
        Quat(z.x + x.z, y.z + z.y, 1.0 - x.x - y.y + z.z, x.y - y.x),
        Quat(y.z - z.y, z.x - x.z, x.y - y.x, 1.0 + x.x + y.y + z.z),
    )
    best, longest = rows[3], rows[3].w
    for row, size in ((rows[0], rows[0].x), (rows[1], rows[1].y), (rows[2], rows[2].z)):
        if size > longest:
            best, longest = row, size
    return normalised(best)


@inline
def along(axes: Mat3, v: Vec3) -> Vec3:
    """Return the components of ``v`` along the axes, which undoes ``axes @ v``."""
    return Vec3(dot(axes.x, v), dot(axes.y, v), dot(axes.z, v))


@inline
def column(axes: Mat3, axis: int) -> Vec3:
    """Return the image of axis 0, 1 or 2."""
    return axes.x if axis == 0 else axes.y if axis == 1 else axes.z


@inline
def unsigned(axes: Mat3) -> Mat3:
    """Drop every sign. The result maps a box's half extents to those of its bounds."""
    return Mat3(absolute(axes.x), absolute(axes.y), absolute(axes.z))


@value_type
class Symmetric(NamedTuple, Generic[Real]):
    """A symmetric matrix, such as an inertia tensor."""

    diagonal: Vec3[Real]
    mixed: Vec3[Real]  # yz, zx, xy

    def __matmul__(self, v: Vec3[Real]) -> Vec3[Real]:  # type: ignore[misc]
        yz, zx, xy = self.mixed
        mixed = Vec3(xy * v.y + zx * v.z, xy * v.x + yz * v.z, zx * v.x + yz * v.y)
        return times(self.diagonal, v) + mixed


@inline
def tensor_along(axes: Mat3, principal: Vec3) -> Symmetric:
    """Return the tensor that has these principal values along these axes."""
    x, y, z = axes.x * principal.x, axes.y * principal.y, axes.z * principal.z
    diagonal = times(x, axes.x) + times(y, axes.y) + times(z, axes.z)
    yz = x.y * axes.x.z + y.y * axes.y.z + z.y * axes.z.z
    zx = x.z * axes.x.x + y.z * axes.y.x + z.z * axes.z.x
    xy = x.x * axes.x.y + y.x * axes.y.y + z.x * axes.z.y
    return Symmetric(diagonal, Vec3(yz, zx, xy))


@value_type
class Transform(NamedTuple):
    """A frame within another. ``t @ point`` maps a point outward, and ``t * u`` composes."""

    position: Vec3
    rotation: Quat

    def __matmul__(self, point: Vec3) -> Vec3:
        return self.position + self.rotation @ point

    def __mul__(self, inner: "Transform") -> "Transform":  # type: ignore[override]
        return Transform(
            self.position + self.rotation @ inner.position, self.rotation * inner.rotation
        )


IDENTITY = Transform(ZERO, NO_TURN)


@inline
def to_local(frame: Transform, point: Vec3) -> Vec3:
    """Map a point into a frame, which undoes ``frame @ point``."""
    return conjugate(frame.rotation) @ (point - frame.position)


@inline
def relative(frame: Transform, other: Transform) -> Transform:
    """Return ``other`` as seen from ``frame``."""
    return Transform(to_local(frame, other.position), conjugate(frame.rotation) * other.rotation)
