"""``Sketch``: the lines, arrows and dots that the overlays put on one picture."""

import math
from collections import defaultdict
from functools import cache
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from sandbox.documents.cast import Cast
from sandbox.render import meshes
from sandbox.render.arrays import Floats, Rgb, compose, from_up, lengths, rotate, unit
from sandbox.timeline.frame import Moment

SHAFT_RADIUS, HEAD_RADIUS, HEAD_LENGTH = 0.02, 0.062, 0.18
STAIN_LIFT = 0.004


@cache
def _circle(pieces: int) -> Floats:
    turns = np.linspace(0.0, math.tau, pieces + 1)
    return np.stack([np.cos(turns), 0.0 * turns, np.sin(turns)], -1)


def marker_meshes() -> dict[str, Floats]:
    """Return the meshes that a sketch refers to."""
    return {
        "shaft": meshes.lathe([(0.0, 0.0), (1.0, 0.0), (1.0, 1.0)], sides=10),
        "head": meshes.lathe([(0.0, 0.0), (1.0, 0.0), (0.0, 1.0)], sides=14),
        "dot": meshes.sphere(sides=8),
    }


def stain_mesh() -> Floats:
    """Return the top of a box."""
    box = meshes.box()
    return np.asarray(box[box[:, 4] > 0.5])


class Apparition(NamedTuple):
    """A moment of another run, to be drawn in one colour wherever it differs."""

    owner: object
    cast: Cast
    moment: Moment
    colour: Rgb


class Sketch:
    """Every method takes arrays, with a row for each thing to draw."""

    def __init__(self) -> None:
        self._lines: list[Floats] = [np.zeros((0, 10), np.float32)]
        self._trails: list[Floats] = []
        self._markers: defaultdict[str, list[Floats]] = defaultdict(list)
        self.painted: tuple[npt.NDArray[np.bool_], Floats] | None = None
        self.selected = 0  # The id of the actor that glows.
        self.ghosts: list[Apparition] = []

    def lines(self, starts: Floats, ends: Floats, colours: npt.ArrayLike, width: float) -> None:
        """Add lines whose width is in points of the screen."""
        rows = np.empty((len(starts), 10), np.float32)
        rows[:, :3], rows[:, 3:6], rows[:, 6:9], rows[:, 9] = starts, ends, colours, width
        self._lines.append(rows)

    def trails(self, starts: Floats, ends: Floats, colour: Rgb, width: float) -> None:
        """Add lines that, unlike the others, do not show through what is in front of them."""
        self.lines(starts, ends, colour, width)
        self._trails.append(self._lines.pop())

    def outlines(
        self, positions: Floats, rotations: Floats, lines: Floats, colour: Rgb, width: float
    ) -> None:
        """Add a copy of some pairs of points at each pose."""
        points = lines.reshape(-1, 3) @ rotate(rotations[:, None], np.eye(3)) + positions[:, None]
        pairs = points.reshape(-1, 2, 3)
        self.lines(pairs[:, 0], pairs[:, 1], colour, width)

    def circles(
        self,
        centres: Floats,
        normals: Floats,
        radii: Floats,
        colours: npt.ArrayLike,
        width: float = 1.3,
        pieces: int = 40,
    ) -> None:
        """Add circles, of one colour or with one each."""
        if not len(centres):
            return
        rims = _circle(pieces) * radii[:, None, None]
        rims = centres[:, None] + rotate(from_up(normals)[:, None], rims)
        colours = np.repeat(colours, pieces, 0) if np.ndim(colours) > 1 else colours
        self.lines(rims[:, :-1].reshape(-1, 3), rims[:, 1:].reshape(-1, 3), colours, width)

    def dots(self, positions: Floats, colours: npt.ArrayLike, radii: Floats | float) -> None:
        """Add small balls."""
        self._markers["dot"].append(meshes.instances(positions, scales=radii, colours=colours))

    def stains(
        self, starts: Floats, ends: Floats, normals: Floats, half_widths: Floats, darkness: Floats
    ) -> None:
        """Add dark strips that lie on a surface. Unlike the rest, they can be hidden."""
        along, flat = ends - starts, from_up(normals)
        x, _, z = rotate(flat * (-1, -1, -1, 1), along).T
        half_turns, zeros = 0.5 * np.arctan2(x, z), np.zeros(len(starts))
        turns = compose(flat, np.stack([zeros, np.sin(half_turns), zeros, np.cos(half_turns)], 1))
        sizes = np.stack([half_widths, zeros + STAIN_LIFT, 0.5 * lengths(along)[:, 0] + 1e-6], 1)
        rows = meshes.instances(starts + 0.5 * along, turns, sizes)
        rows[:, meshes.SURFACE] = darkness
        self._markers["stain"].append(rows)

    def paint(self, chosen: npt.NDArray[np.bool_], colours: Floats) -> None:
        """Have some actors drawn in flat colours. Both arrays are by row."""
        self.painted = chosen, colours

    def arrows(
        self, starts: Floats, vectors: Floats, colour: Rgb, boldness: Floats | float = 1.0
    ) -> None:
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
        """Return every line, as start, end, colour and width. The trails come last."""
        return np.concatenate(self._lines + self._trails)

    @property
    def trail_count(self) -> int:
        """How many of those are trails."""
        return sum(map(len, self._trails))

    def marker_instances(self) -> dict[str, Floats]:
        """Return every instance of a marker, by mesh."""
        return {mesh: np.concatenate(rows) for mesh, rows in self._markers.items()}
