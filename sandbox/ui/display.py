"""The user's choices of size and quality."""

from typing import Annotated

from sandbox.render.quality import Quality
from sim.parameters.declare import quantity

SECTION = "display"


class Display(Quality, frozen=True):
    """Those for the view, and the size of all else."""

    interface_scale: Annotated[
        float, quantity("", "The size of text and panels, on top of the screen's own.", 0.5, 3)
    ] = 1.0
