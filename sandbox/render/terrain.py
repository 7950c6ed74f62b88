"""The heights of a scene's terrain, for a camera to stay above."""

import numpy as np

from sandbox.documents.cast import Cast
from sandbox.documents.changes import Pose, Roster
from sandbox.render.arrays import UP, Floats, compose, rotate, unit
from sim import Heightfield

_ALONG = (0.5, 0.75, 1.0)  # Where a line of sight is tried, from its focus to its eye.


class _Field:
    def __init__(self, geometry: Heightfield, position: Floats, rotation: Floats) -> None:
        self._heights = np.frombuffer(geometry.heights).reshape(-1, geometry.columns)
        self._spacing, self._position = geometry.spacing, position
        self._axes = rotate(rotation, np.eye(3))
        self.is_upright = bool(self._axes[1] @ UP > 0.5)

    def depth_of(self, point: Floats) -> float:
        """Return how far under the surface a point is, which is negative above or beside it."""
        x, y, z = (self._axes @ (point - self._position)).tolist()
        rows, columns = self._heights.shape
        u, v = x / self._spacing[0] + (rows - 1) / 2, z / self._spacing[1] + (columns - 1) / 2
        if not (0.0 <= u < rows - 1 and 0.0 <= v < columns - 1):
            return -np.inf
        i, k = int(u), int(v)
        (first, along_z), (along_x, last) = self._heights[i : i + 2, k : k + 2].tolist()
        u, v = u - i, v - k
        if u + v > 1.0:  # The cell's other triangle.
            first, u, v = last, 1.0 - v, 1.0 - u
        return float(first + (along_x - first) * u + (along_z - first) * v - y)


class Terrain:
    """The static heightfields of a cast."""

    def __init__(self, cast: Cast | Roster, places: dict[int, Pose] | None = None) -> None:
        fields = []
        for actor, _, spec in (it for it in cast.actors if it.spec.motion == "static"):
            for shape in spec.shapes:
                if isinstance(shape.geometry, Heightfield) and not shape.trigger:
                    origin, turned = (places or {}).get(actor, (spec.position, spec.rotation))
                    turn = unit(np.array(turned))
                    position = origin + rotate(turn, np.array(shape.position))
                    rotation = compose(turn, unit(np.array(shape.rotation)))
                    fields.append(_Field(shape.geometry, position, rotation))
        self._fields = [it for it in fields if it.is_upright]

    def lift(self, eye: Floats, focus: Floats, clearance: float) -> float:
        """Return how far an eye must rise to be clear of the ground, and to see over it."""
        lift = 0.0
        for field in self._fields:
            if field.depth_of(focus) < clearance:  # Otherwise it looks at something underneath.
                for share in _ALONG:
                    depth = field.depth_of(focus + (eye - focus) * share)
                    lift = max(lift, depth / share + clearance)
        return lift
