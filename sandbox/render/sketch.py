"""``Sketch``: the lines, arrows and dots that the overlays put on one picture."""

import math
from collections import defaultdict
from functools import cache
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from sandbox.documents.cast import Cast
from sandbox.render import meshes
from sandbox.render.arrays import UP, Floats, Rgb, axes_of, compose, from_up, lengths, rotate
from sandbox.timeline.frame import Moment

SHAFT_RADIUS, HEAD_RADIUS, HEAD_LENGTH = 0.02, 0.062, 0.18
PIN_RADIUS, PIN_LENGTH = 0.045, 0.35
_SHAFT, _HEAD = (
    np.array([SHAFT_RADIUS, 0.0, SHAFT_RADIUS]),
    np.array([HEAD_RADIUS, HEAD_LENGTH, HEAD_RADIUS]),
)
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
        self._arrows: list[Floats] = []
        self._pins: list[Floats] = []
        self._markers: defaultdict[str, list[Floats]] = defaultdict(list)
        self.painted: tuple[npt.NDArray[np.bool_], Floats] | None = None
        self.particle_colours: Floats | None = None  # If so, fluids are drawn as balls.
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
        points = lines.reshape(-1, 3) @ axes_of(rotations) + positions[:, None]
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
        axes = axes_of(from_up(normals)) * radii[:, None, None]
        rims, colours = centres[:, None] + _circle(pieces) @ axes, np.asarray(colours)
        colours = colours.repeat(pieces, 0) if colours.ndim > 1 else colours
        self.lines(rims[:, :-1].reshape(-1, 3), rims[:, 1:].reshape(-1, 3), colours, width)

    def dots(self, positions: Floats, colours: npt.ArrayLike, radii: Floats | float) -> None:
        """Add small balls."""
        self._markers["dot"].append(meshes.instances(positions, scales=radii, colours=colours))

    def pins(self, points: Floats, directions: Floats, sizes: Floats | float) -> None:
        """Add dots with a line from each, all in one style. A crowd of them costs little."""
        if len(points):
            rows = np.empty((9, len(points)), np.float32).T  # Whole columns are filled fastest.
            rows[:, :3], rows[:, 3:6], rows[:, 6:] = points, directions, PIN_RADIUS * sizes
            rows[:, 3:6] *= PIN_LENGTH * sizes
            rows[:, 3:6] += rows[:, :3]
            self._pins.append(rows)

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
        rows = np.empty((len(starts), 10))
        rows[:, :3], rows[:, 3:6], rows[:, 6:9], rows[:, 9:] = starts, vectors, colour, boldness
        self._arrows.append(rows)

    def line_rows(self) -> Floats:
        """Return every line, as start, end, colour and width. The trails come last."""
        return np.concatenate(self._lines + self._trails)

    @property
    def trail_count(self) -> int:
        """How many of those are trails."""
        return sum(map(len, self._trails))

    def pin_rows(self) -> Floats:
        """Return every pin, as start, end and the scale of its dot."""
        rows = np.empty((sum(map(len, self._pins)), 9), np.float32)
        return np.concatenate(self._pins, out=rows) if self._pins else rows

    def marker_instances(self) -> dict[str, Floats]:
        """Return every instance of a marker, by mesh."""
        placed = {mesh: np.concatenate(rows) for mesh, rows in self._markers.items()}
        return placed | _shafts_and_heads(np.concatenate(self._arrows)) if self._arrows else placed


def _shafts_and_heads(arrows: Floats) -> dict[str, Floats]:
    starts, vectors, colours, boldness = (
        arrows[:, :3],
        arrows[:, 3:6],
        arrows[:, 6:9],
        arrows[:, 9:],
    )
    reach = lengths(vectors)
    directions = vectors / np.maximum(reach, 1e-12)
    size = np.minimum(np.maximum(reach / (1.5 * HEAD_LENGTH), 1e-6), boldness)
    shaft = np.maximum(reach - HEAD_LENGTH * size, 1e-6)
    shafts = meshes.instances(starts, from_up(directions), size * _SHAFT + shaft * UP, colours)
    heads = shafts.copy()
    heads[:, meshes.POSITION], heads[:, meshes.SCALE] = starts + directions * shaft, size * _HEAD
    return {"shaft": shafts, "head": heads}
