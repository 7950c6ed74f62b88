"""A car's pressed shell: one skin through sections, whose quads are painted as panels and glass."""

from typing import NamedTuple, TypeAlias

import numpy as np
import numpy.typing as npt

from sandbox.render.arrays import Floats
from sandbox.render.bodies.layout import Block, Layout
from sandbox.render.bodies.paints import GLASS, HEADLIGHT, IVORY, TAIL_LIGHT, TRIM
from sandbox.render.meshes import Paint, loft

Stretch: TypeAlias = tuple[float, float]
_NOWHERE = (0.0, 0.0)


class Profile(NamedTuple):
    """A side view and a plan.

    Places run from 0 at the tail to 1 at the nose, heights from 0 at the floor to 1 at the roof,
    and widths are shares of the widest.
    """

    sections: tuple[tuple[float, float, float, float, float], ...]  # Place, floor, belt, top, width
    screens: tuple[Stretch, ...]
    side_windows: tuple[Stretch, ...]
    tumblehome: float  # How much narrower the roof is.
    top_lights: Stretch = _NOWHERE  # Headlights that lie on the bonnet.
    side_lights: Stretch = _NOWHERE  # Those that wrap round the nose.
    striped: bool = False


class Section(NamedTuple):
    """The shell's measures at some places."""

    z: Floats
    floor: Floats
    belt: Floats
    top: Floats
    half: Floats


class Shell:
    """A profile stretched over a vehicle's boxes, and at least far enough to cover its wheels."""

    def __init__(self, layout: Layout, profile: Profile) -> None:
        self._layout, self._profile = layout, profile
        whole, heights, radii = layout.covering(1.7), layout.hubs[:, 1], layout.radii
        self.block: Block = whole._replace(
            half=max(whole.half, (abs(layout.hubs[:, 0]) + 0.8 * layout.half_widths).max()),
            floor=min(whole.floor, (heights - 0.4 * radii).min()),
            roof=max(whole.roof, (heights + 2.9 * radii).max()),
        )

    def at(self, places: npt.ArrayLike) -> Section:
        """Read the profile with its corners rounded off, apart from those at the ends."""
        at, block = np.asarray(places), self.block
        known, *columns = np.array(self._profile.sections).T
        spread = np.minimum(0.03, np.minimum(at, 1.0 - at))
        near = at + np.multiply.outer((-1, -0.5, 0, 0.5, 1), spread)
        *heights, width = (np.interp(near, known, it).mean(0) for it in columns)
        floor, belt, top = (block.floor + block.height * it for it in heights)
        return Section(block.back + block.length * at, floor, belt, top, block.half * width)

    def mesh(self, paint: Paint) -> Floats:
        """Return the skin."""
        layout, profile, block = self._layout, self._profile, self.block
        marked = (*profile.screens, *profile.side_windows, profile.top_lights, profile.side_lights)
        edges = block.z(*(it[0] for it in profile.sections), *np.ravel(marked))
        places = ((layout.with_arches(edges) - block.back) / block.length).clip(0.0, 1.0)
        z, floor, belt, top, width = self.at(places)
        sill = layout.sill(z, floor)
        # A wing swells gently over an arch that would break through it.
        swell = sill + 0.06 * block.height - 0.12 * (z[:, None] - z) ** 2 / layout.radius
        belt = np.maximum(belt, swell.max(1))
        top = np.maximum(top, belt + 0.02 * block.height)
        cabin, flank = top - belt, belt - sill
        roof = width * (0.80 - profile.tumblehome * cabin / block.height)
        well = np.minimum(0.6 * width, 0.9 * layout.between)
        half_ring = [  # From under the floor, round the left side, to the middle of the roof.
            (well, floor),
            (well, sill),
            (0.97 * width, sill),
            (0.99 * width, sill + 0.14 * flank),
            (width, sill + 0.5 * flank),
            (0.985 * width, sill + 0.8 * flank),
            (0.93 * width, belt),
            (0.90 * width, belt + 0.08 * cabin),
            (roof + 0.03 * width, top - 0.17 * cabin),
            (roof - 0.06 * width, top - 0.06 * cabin),
            (0.45 * width, top - 0.01 * cabin),
            (0.22 * width, top + 0.008 * width),
            (0.04 * width, top + 0.012 * width),
        ]
        left = np.stack([np.stack([x, y, z], -1) for x, y in half_ring], 1)
        rings = np.concatenate([left * (-1, 1, 1), left[:, ::-1]], 1)
        tail, nose = (rings[end] * (0, 1, 1) for end in (0, -1))
        livery = self._livery(places, len(half_ring), paint)
        return loft(np.concatenate([[tail], rings, [nose]]), livery)

    def _livery(self, places: Floats, half_count: int, paint: Paint) -> Floats:
        """Paint each quad, by its place along the car and its band up the side."""
        profile = self._profile
        place = np.concatenate([[-1.0], 0.5 * (places[:-1] + places[1:]), [2.0]])[:, None]
        quad = np.arange(2 * half_count)
        band = np.minimum(quad, 2 * half_count - 2 - quad)[None, :]

        def within(*stretches: Stretch) -> npt.NDArray[np.bool_]:
            return np.asarray(np.any([(a < place) & (place < b) for a, b in stretches], 0))

        sporty, windows = profile.striped, profile.side_windows
        paints = np.full((len(place), len(quad), 4), paint)
        for mask, finish in (
            ((band == 11) & within((0.0, 1.0)) & sporty, IVORY),
            ((band >= 9) & within(*profile.screens), GLASS),
            ((band == 7) & within((windows[0][0], windows[-1][1])) & (not sporty), TRIM),
            ((band == 7) & within(*windows), GLASS),
            (np.isin(band, (7, 8, 9)) & within(profile.top_lights), HEADLIGHT),
            ((band == 5) & within(profile.side_lights), HEADLIGHT),
            ((band == 5) & within((-2.0 * sporty, profile.sections[2][0])), TAIL_LIGHT),
            ((band <= 2) | (band <= 3) & ~within((profile.sections[1][0], 1.0)), TRIM),
            ((band <= 4) & (place > 1.0) & sporty, TRIM),
        ):
            paints[mask] = finish
        return paints
