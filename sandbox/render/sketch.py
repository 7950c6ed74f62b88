"""``Sketch``: the lines, arrows and dots that the overlays put on one picture."""

import math
from collections import defaultdict

import numpy as np
import numpy.typing as npt

from sandbox.render import meshes
from sandbox.render.arrays import Floats, Rgb, from_up, lengths, rotate, unit

SHAFT_RADIUS, HEAD_RADIUS, HEAD_LENGTH = 0.02, 0.062, 0.18
_TURNS = np.linspace(0.0, math.tau, 41)
_CIRCLE = np.stack([np.cos(_TURNS), 0.0 * _TURNS, np.sin(_TURNS)], -1)


def marker_meshes() -> dict[str, Floats]:
    """Return the meshes that a sketch refers to."""
    return {
        "shaft": meshes.lathe([(0.0, 0.0), (1.0, 0.0), (1.0, 1.0)], sides=10),
        "head": meshes.lathe([(0.0, 0.0), (1.0, 0.0), (0.0, 1.0)], sides=14),
        "dot": meshes.sphere(sides=8),
    }


class Sketch:
    """Every method takes arrays, with a row for each thing to draw."""

    def __init__(self) -> None:
        self._lines: list[Floats] = [np.zeros((0, 10), np.float32)]
        self._markers: defaultdict[str, list[Floats]] = defaultdict(list)

    def lines(self, starts: Floats, ends: Floats, colours: npt.ArrayLike, width: float) -> None:
        """Add lines whose width is in points of the screen."""
        rows = np.empty((len(starts), 10), np.float32)
        rows[:, :3], rows[:, 3:6], rows[:, 6:9], rows[:, 9] = starts, ends, colours, width
        self._lines.append(rows)

    def circles(self, centres: Floats, normals: Floats, radii: Floats, colour: Rgb) -> None:
        """Add thin circles."""
        rims = centres[:, None] + rotate(from_up(normals)[:, None], _CIRCLE * radii[:, None, None])
        self.lines(rims[:, :-1].reshape(-1, 3), rims[:, 1:].reshape(-1, 3), colour, 1.3)

    def dots(self, positions: Floats, colour: Rgb, radius: float) -> None:
        """Add small balls."""
        self._markers["dot"].append(meshes.instances(positions, scales=radius, colours=colour))

    def arrows(self, starts: Floats, vectors: Floats, colour: Rgb, boldness: float = 1.0) -> None:
        """Add arrows. One that is shorter than its head shrinks as a whole."""
        reach, directions = lengths(vectors), unit(vectors)
        size, turns = np.clip(reach / (1.5 * HEAD_LENGTH), 1e-6, boldness), from_up(directions)
        shaft = np.maximum(reach - HEAD_LENGTH * size, 1e-6)
        thickness = SHAFT_RADIUS * size
        shafts = meshes.instances(starts, turns, np.hstack([thickness, shaft, thickness]), colour)
        head = size * (HEAD_RADIUS, HEAD_LENGTH, HEAD_RADIUS)
        self._markers["shaft"].append(shafts)
        self._markers["head"].append(
            meshes.instances(starts + directions * shaft, turns, head, colour)
        )

    def line_rows(self) -> Floats:
        """Return every line, as start, end, colour and width."""
        return np.concatenate(self._lines)

    def marker_instances(self) -> dict[str, Floats]:
        """Return every instance of a marker, by mesh."""
        return {mesh: np.concatenate(rows) for mesh, rows in self._markers.items()}
