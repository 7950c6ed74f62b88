"""Parts that several styles have."""

import numpy as np

from sandbox.render.arrays import Floats
from sandbox.render.bodies.body import Arm
from sandbox.render.bodies.layout import ARCH, Layout
from sandbox.render.bodies.paints import GLASS, HEADLIGHT, IVORY, TRIM, shaded
from sandbox.render.bodies.solids import Numbers, arch, ball, both_sides, hoop, pipe, placed, rod
from sandbox.render.meshes import Paint, sphere


def lamp(centre: Numbers, radius: float, housing: Paint) -> Floats:
    """Return a round headlamp."""
    ahead, at = np.array([0.0, 0.0, radius]), np.array(centre)
    bowl = rod(at - 0.9 * ahead, at, radius, housing, 16)
    return np.concatenate([bowl, ball(at, radius * np.array([0.84, 0.84, 0.3]), HEADLIGHT)])


def axles(layout: Layout, radius: float) -> list[Arm]:
    """Return a shaft from the centre line to each wheel."""
    return [Arm(hub * (0, 1, 1), i, radius) for i, hub in enumerate(layout.hubs)]


def mudguards(layout: Layout, inner: float, outer: float, paint: Paint) -> list[Floats]:
    """Return a strip over each outboard wheel's arch, between two distances from the middle."""
    parts = []
    for i in np.flatnonzero(layout.outboard):
        (x, _, z), radius = layout.hubs[i], ARCH * layout.radii[i]
        span = sorted(np.sign(x) * np.array([inner, outer]))
        radii = 0.985 * radius, 1.12 * radius
        # It ends where it meets a neighbour's.
        gaps = (layout.hubs[:, 2] - z) / (2.0 * radii[0])
        meets = np.degrees(np.arccos(gaps[(abs(gaps) > 0.1) & (abs(gaps) < 1.1)].clip(-1, 1)))
        degrees = meets[meets < 90].max(initial=-8), meets[meets > 90].min(initial=188)
        parts.append(arch(span, layout.arches[i], z, radii, degrees, paint))
    return parts


def driver(hip: Numbers, height: float, suit: Paint, helmet: Paint, reach: float = 0.0) -> Floats:
    """Return a seated figure at a steering wheel. Its legs, if they show, go ``reach`` ahead."""
    glove, ahead = shaded(IVORY, 0.9, 0.0), reach / height
    arm = [(0.1, 0.6, -0.1), (0.2, 0.58, -0.08), (0.26, 0.42, 0.16), (0.17, 0.47, 0.43)]
    limbs = [pipe(arm, 0.055, suit), ball((0.17, 0.47, 0.45), 0.058, glove)]
    if reach:
        knee, ankle = (0.19, 0.27, 0.52 * ahead), (0.15, 0.07, ahead)
        limbs.append(pipe([(0.1, 0.08, 0.0), knee, ankle], 0.075, suit))
        limbs.append(ball((0.15, 0.13, ahead + 0.02), (0.06, 0.13, 0.07), TRIM))
    head, hub = sphere(sides=20), (0.0, 0.45, 0.46)
    _, y, z = head[:, :3].reshape(-1, 6, 3).mean(1).repeat(6, 0).T
    head[:, 6:] = helmet
    head[abs(y - 0.62) < 0.15, 6:] = (*suit[:3], 0.8)
    head[(abs(y) < 0.31) & (z > 0.3), 6:] = GLASS
    parts = [
        both_sides(*limbs),
        ball((0.0, 0.2, -0.02), (0.19, 0.24, 0.15), suit),
        ball((0.0, 0.45, -0.07), (0.215, 0.25, 0.145), suit),
        placed(head, (0.0, 0.835, -0.04), (0.15, 0.165, 0.175)),
        hoop(hub, (0.0, 0.6, -0.8), 0.17, 0.02, TRIM),
        rod((-0.17, *hub[1:]), (0.17, *hub[1:]), 0.022, TRIM),
        rod(hub, (0.0, 0.05, 0.95), 0.016, TRIM),
    ]
    return placed(np.concatenate(parts), hip, height)
