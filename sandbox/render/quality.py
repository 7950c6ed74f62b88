"""What the picture may cost."""

from typing import Annotated, Literal

from sim.parameters.declare import Params, about, quantity

SHADOW_TEXELS = {"off": 2, "low": 1024, "medium": 2048, "high": 4096}


class Quality(Params, frozen=True):
    """The user's choices for the 3D view."""

    shadows: Annotated[
        Literal["off", "low", "medium", "high"], about("", "How sharp the sun's shadows are.")
    ] = "medium"
    antialiasing: Annotated[Literal[0, 2, 4, 8], about("", "Samples in each pixel.")] = 4
    render_scale: Annotated[
        float, quantity("", "Pixels drawn, along each side, for one of the view.", 0.25, 2)
    ] = 1.0
