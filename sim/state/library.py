"""The data of hulls, meshes and custom shapes. No step changes it."""

from typing import Literal

from sim.jit import Array, Int32, Lanes, Record, Table
from sim.maths.vector import Vec3
from sim.state.settings import Material


class Vertex(Record):
    """A corner of a hull or of a mesh."""

    position: Vec3
    first_neighbour: Int32  # In a mesh, the vertices that share an edge with it.
    neighbour_count: Int32


class Face(Record):
    """A flat side of a hull. Its corners are neighbouring rows, anticlockwise from outside."""

    normal: Vec3
    first: Int32
    count: Int32


class Triangle(Record):
    """A face of a mesh. Edge k runs from corner k to the next."""

    corners: Array[Int32, Literal[3]]
    wings: Array[Int32, Literal[3]]  # The far corner of the triangle across each edge, or -1.
    material: Int32  # 0 for the shape's own.


class BvhNode(Record):
    """Up to eight children in a fixed hierarchy, whose first row is its root."""

    planes: Array[Lanes, Literal[6]]  # Their low x, y and z, then their high ones.
    children: Array[Int32, Literal[8]]  # The row of a node, the complement of an item, or 0.


class Support(Record):
    """The argument of a custom geometry's kernel, which sets ``point``.

    That is the shape's furthest point in ``direction``, a vector of any length in its own frame.
    """

    parameters: Array[float, Literal[8]]
    direction: Vec3
    point: Vec3
    code: int


class Library(Record):
    """Shapes of equal geometry share their rows."""

    vertices: Table[Vertex]
    neighbours: Table[Int32]
    faces: Table[Face]
    triangles: Table[Triangle]
    nodes: Table[BvhNode]
    materials: Table[Material]  # Row 0 is never used.
    supports: Table[Support]
