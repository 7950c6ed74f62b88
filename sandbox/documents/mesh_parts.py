"""What the readers of mesh files give."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
import numpy.typing as npt

from sandbox.documents.axes import Numbers
from sandbox.documents.polygons import Indices

MAX_MESH_BYTES = 512 * 2**20

Progress: TypeAlias = Callable[[str, float], None]  # What is being done, and the share that is.


def unwatched(doing: str, share: float) -> None:
    """Show no progress."""


class MeshPart(NamedTuple):
    """The triangles of one material in one node or object, in their place in the world."""

    name: str  # With those of the nodes above it, as "car/wheels/front".
    vertices: Numbers
    triangles: Indices
    material: str = ""
    colours: npt.NDArray[np.uint8] | None = None  # Rows of sRGB: one, or one for each triangle.


def joined(parts: Sequence[MeshPart]) -> tuple[Numbers, Indices]:
    """Return the vertices and the triangles of some parts, in order."""
    firsts = np.cumsum([0, *(len(it.vertices) for it in parts[:-1])])
    return (
        np.concatenate([it.vertices for it in parts]),
        np.concatenate([it.triangles + at for it, at in zip(parts, firsts, strict=True)]),
    )


def srgb(linear: npt.ArrayLike) -> npt.NDArray[np.uint8]:
    """Return linear colours, from 0 to 1, as a screen shows them."""
    shown = np.nan_to_num(np.asarray(linear, float)).clip(0.0, 1.0) ** (1.0 / 2.2)
    return np.asarray(np.rint(255.0 * shown), np.uint8)
