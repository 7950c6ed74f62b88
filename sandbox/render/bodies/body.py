"""``Body``: what a style makes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sandbox.render.arrays import Floats
from sandbox.render.bodies.wheels import WheelStyle


class Arm(NamedTuple):
    """A rod from a point of the body to the inside of a wheel, wherever that goes."""

    anchor: Floats
    wheel: int
    radius: float


class Track(NamedTuple):
    """A belt under some wheels, and round an idler at each end."""

    wheels: list[int]  # From the back.
    hubs: Floats  # At rest: the rear idler's, the wheels', and the front idler's.
    radii: Floats  # Likewise.
    half_width: float


class Body(NamedTuple):
    """The meshes that are fixed to the chassis, and the parts that follow the wheels."""

    parts: Sequence[Floats]
    wheel: WheelStyle
    arms: Sequence[Arm] = ()
    tracks: Sequence[Track] = ()
    winged: Sequence[int] = ()  # The wheels that carry a wing.
    wing: Floats | None = None  # For a wheel of radius 1 and half width 1.

    def moved(self, offset: Floats) -> "Body":
        """Return it in another place, with its parts as one mesh."""
        mesh = np.concatenate(self.parts)
        mesh[:, :3] += offset
        return self._replace(
            parts=[mesh],
            arms=[it._replace(anchor=it.anchor + offset) for it in self.arms],
            tracks=[it._replace(hubs=it.hubs + offset) for it in self.tracks],
        )
