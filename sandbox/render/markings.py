"""The mesh of a scene's road paint."""

import math
from collections.abc import Sequence

import numpy as np

from sandbox.documents.scene_file import Circle, Strip
from sandbox.render.arrays import UP, Floats, albedo, cross, unit

_CIRCLE_PIECES = 128


def markings_mesh(markings: Sequence[Strip | Circle]) -> Floats:
    """Return flat triangles on y = 0, in the order in which they are to be painted."""
    meshes = [np.zeros((0, 10))]
    for marking in markings:
        quads = _strip(marking) if isinstance(marking, Strip) else _circle(marking)
        points = quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
        finish = np.broadcast_to((*UP, *albedo(marking.colour), 0.0), (len(points), 7))
        meshes.append(np.concatenate([points, finish], 1))
    return np.concatenate(meshes)


def _on_ground(point: tuple[float, float]) -> Floats:
    return np.array([point[0], 0.0, point[1]])


def _strip(strip: Strip) -> Floats:
    start, end = _on_ground(strip.start), _on_ground(strip.end)
    left = unit(cross(UP, end - start)) * (0.5 * strip.width)
    stops = np.linspace(start, end, 2 * strip.dashes)
    near, far = stops[::2], stops[1::2]
    return np.stack([near - left, far - left, far + left, near + left], 1)


def _circle(circle: Circle) -> Floats:
    angles = np.linspace(0.0, math.tau, _CIRCLE_PIECES + 1)
    outward = np.stack([np.sin(angles), 0.0 * angles, np.cos(angles)], -1)
    inner, outer = (
        _on_ground(circle.centre) + outward * max(circle.radius + side * circle.width, 0.0)
        for side in (-0.5, 0.5)
    )
    return np.stack([inner[:-1], outer[:-1], outer[1:], inner[1:]], 1)
