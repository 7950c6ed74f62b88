"""Goes between one vector and the eight on lanes."""

from sim.jit import WIDTH, Lanes, bits_of, inline, minimum, sqrt, where, with_lane
from sim.maths.rotation import Mat3
from sim.maths.vector import Vec3, dot

_ALL = 2**WIDTH - 1


@inline
def wide(v: Vec3) -> Vec3[Lanes]:
    """Return a vector in every lane."""
    return Vec3(Lanes(v.x), Lanes(v.y), Lanes(v.z))


@inline
def vector_in(vectors: Vec3[Lanes], lane: int) -> Vec3:
    """Return one of them."""
    return Vec3(vectors.x[lane], vectors.y[lane], vectors.z[lane])


@inline
def with_vector(vectors: Vec3[Lanes], lane: int, v: Vec3) -> Vec3[Lanes]:
    """Return the same vectors but for one."""
    x, y, z = vectors
    return Vec3(with_lane(x, lane, v.x), with_lane(y, lane, v.y), with_lane(z, lane, v.z))


@inline
def total(values: Lanes) -> float:
    """Return the sum of the lanes."""
    low = (values[0] + values[1]) + (values[2] + values[3])
    return low + ((values[4] + values[5]) + (values[6] + values[7]))


@inline
def resultant(vectors: Vec3[Lanes]) -> Vec3:
    """Return their sum."""
    return Vec3(total(vectors.x), total(vectors.y), total(vectors.z))


@inline
def turned_out(axes: Mat3, v: Vec3[Lanes]) -> Vec3[Lanes]:
    """Return ``axes @ v`` for each."""
    return wide(axes.x) * v.x + wide(axes.y) * v.y + wide(axes.z) * v.z


@inline
def turned_in(axes: Mat3, v: Vec3[Lanes]) -> Vec3[Lanes]:
    """Undo ``turned_out``."""
    return Vec3(dot(wide(axes.x), v), dot(wide(axes.y), v), dot(wide(axes.z), v))


@inline
def limited(velocity: Vec3[Lanes], limit: float) -> Vec3[Lanes]:
    """Hold points to a speed. One whose speed is no number stops."""
    square = dot(velocity, velocity)
    if bits_of(square < limit * limit) == _ALL:
        return velocity
    (x, y, z), sound = velocity * minimum(Lanes(limit) / sqrt(square), 1.0), square < 1e36
    return Vec3(where(sound, x, 0.0), where(sound, y, 0.0), where(sound, z, 0.0))
