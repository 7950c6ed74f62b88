"""Where a vehicle's wheels and boxes are, in the terms that a body is fitted by."""

from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from sandbox.documents.cast import chassis_axes, resting_centre
from sandbox.render.arrays import Floats, rotate
from sim.maths.rotation import conjugate
from sim.vehicle import VehicleParams
from sim.vehicle.parameters.layout import as_driven

ARCH = 1.15  # An arch's radius, in those of its wheel.
_STANDARD_GRAVITY = 9.81
_CAR_DIAGONAL = 4.7


class Block(NamedTuple):
    """A box that reaches equally far to each side."""

    half: float
    floor: float
    roof: float
    back: float
    front: float

    @property
    def height(self) -> float:
        """From floor to roof."""
        return self.roof - self.floor

    @property
    def length(self) -> float:
        """From back to front."""
        return self.front - self.back

    def y(self, *shares: float) -> Floats:
        """Return heights, from 0 at the floor to 1 at the roof."""
        return np.array([self.floor + self.height * it for it in shares])

    def z(self, *shares: float) -> Floats:
        """Return places, from 0 at the back to 1 at the front."""
        return np.array([self.back + self.length * it for it in shares])


class Layout:
    """A vehicle stood upright at rest. Its x is measured from ``middle``."""

    def __init__(self, params: VehicleParams) -> None:
        upright, wheels = np.array(conjugate(chassis_axes(params.chassis))), params.wheels
        resting = [resting_centre(params, it, _STANDARD_GRAVITY) for it in as_driven(params).wheels]
        self.hubs = rotate(upright, np.array(resting))
        self.radii, self.half_widths = np.array([(it.radius, it.half_width) for it in wheels]).T
        self.radius = float(self.radii.max())
        raised = [np.add(it.suspension.attachment, it.suspension.wheel_offset) for it in wheels]
        # The heights of the arches' centres, at which they clear wheels on their bump stops.
        self.arches = np.maximum(
            rotate(upright, np.array(raised))[:, 1] - 0.1 * self.radii, self.hubs[:, 1]
        )
        self.arch_top = float((self.arches + ARCH * self.radii).max())

        self.upright = upright
        self.boxes = np.array([(it.position, it.half_extents) for it in params.chassis.boxes])
        self.boxes = self.boxes.reshape(-1, 2, 3)
        centres = rotate(upright, self.boxes[:, 0])
        halves = abs(self.boxes[:, 1]) @ abs(rotate(upright, np.eye(3)))
        if not len(centres):
            centres = 0.5 * (self.hubs.min(0) + self.hubs.max(0))[None] + (0, 0.6 * self.radius, 0)
            halves = 0.5 * np.ptp(self.hubs, axis=0)[None] + self.radius * np.array([0.3, 1, 1.7])
        lows, highs = centres - halves, centres + halves
        self.middle = 0.5 * float(lows[:, 0].min() + highs[:, 0].max())
        for points in (self.hubs, lows, highs):
            points[:, 0] -= self.middle
        # The largest comes first.
        self.blocks = [_around(lows[[i]], highs[[i]]) for i in np.argsort(-halves.prod(1))]
        self.whole = _around(lows, highs)

        self.outboard = abs(self.hubs[:, 0]) > 1.5 * self.half_widths  # Not on the centre line.
        inner = (abs(self.hubs[:, 0]) - self.half_widths)[self.outboard]
        # Half the room between the wheels.
        self.between = float(inner.min() if len(inner) else self.whole.half)
        self.outside = float((abs(self.hubs[:, 0]) + self.half_widths).max())
        self.ground = float((self.hubs[:, 1] - self.radii).min())

    @property
    def size(self) -> float:
        """How large it is beside an ordinary car, to two figures."""
        whole = self.covering(1.0)
        extent = 2.0 * max(whole.half, self.outside), whole.roof - self.ground, whole.length
        return float(f"{np.linalg.norm(extent) / _CAR_DIAGONAL:.2g}")

    def covering(self, overhang: float) -> Block:
        """Return the boxes' bounds, made to reach some radii beyond the first and last hubs."""
        along, reach = self.hubs[:, 2], overhang * self.radii
        return self.whole._replace(
            back=min(self.whole.back, (along - reach).min()),
            front=max(self.whole.front, (along + reach).max()),
        )

    def topmost(self) -> Block | None:
        """Return the box that stands on the others, if there is one: a cabin, turret or driver."""
        top = max(self.blocks, key=lambda it: it.roof)
        return top if any(it.roof < top.y(0.6)[0] for it in self.blocks) else None

    def with_arches(self, places: npt.ArrayLike) -> Floats:
        """Return places along a body, together with those between them that outline its arches."""
        places = np.asarray(places)
        rims = self.hubs[:, 2:] + ARCH * self.radii[:, None] * np.cos(np.linspace(0, np.pi, 11))
        every = np.concatenate([places, rims.ravel()]).clip(places.min(), places.max())
        return np.asarray(np.unique(every.round(4)))

    def sill(self, z: Floats, floor: npt.ArrayLike) -> Floats:
        """Return the lower edge of a body's side, which rises over each wheel."""
        room = (ARCH * self.radii) ** 2 - (z[:, None] - self.hubs[:, 2]) ** 2
        over = np.where(room > 0.02 * self.radii**2, self.arches + np.sqrt(abs(room)), -np.inf)
        return np.asarray(np.maximum(floor, over.max(1)))

    def widest_gap(self) -> tuple[float, float]:
        """Return the longest stretch between two arches. It is backwards if they all overlap."""
        along = np.sort(self.hubs[:, 2])
        first = int(np.diff(along, append=along[-1]).argmax())
        reach = ARCH * self.radius
        return along[first] + reach, along[min(first + 1, len(along) - 1)] - reach


def _around(lows: Floats, highs: Floats) -> Block:
    low, high = lows.min(0), highs.max(0)
    return Block(max(-low[0], high[0]), low[1], high[1], low[2], high[2])
