"""``Model``: the triangles of a body that was imported, to be drawn in place of a style."""

from typing import Annotated

import numpy as np

from sim.parameters.declare import LARGEST, Params, about

MAX_MODEL_TRIANGLES = 1_000_000


class Model(Params, frozen=True):
    """An imported body, around the centre of mass. A file gives only ``file``, which holds it."""

    vertices: Annotated[bytes, about("m", "Rows of left, up and forward.")]
    triangles: Annotated[bytes, about("", "Rows of three vertex numbers, from 0.")]
    colours: Annotated[bytes, about("", "Each triangle's red, green and blue.")]

    def __post_init__(self) -> None:
        faces, count = len(self.triangles) // 12, len(self.vertices) // 24
        sizes = len(self.vertices), len(self.triangles), len(self.colours)
        if sizes != (24 * count, 12 * faces, 3 * faces) or not 0 < faces <= MAX_MODEL_TRIANGLES:
            raise ValueError(f"it must have 1 to {MAX_MODEL_TRIANGLES:,} coloured triangles")
        if np.frombuffer(self.triangles, "<u4").max() >= count:
            raise ValueError("a triangle names a vertex that it lacks")
        if not np.all(abs(np.frombuffer(self.vertices)) <= LARGEST):
            raise ValueError("each vertex must be three finite numbers")
