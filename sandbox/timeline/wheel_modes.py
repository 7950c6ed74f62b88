"""What a wheel is doing, and how its damper is being used, from its channels."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import numpy.typing as npt

Floats: TypeAlias = npt.NDArray[np.float64]

MODES = ("Air", "Rolling", "Sliding", "Held")
AIR, ROLLING, SLIDING, HELD = range(len(MODES))
SLIDING_SHARE = 0.95  # Of the grip.
SLIDING_SLIP = 0.3  # Past its peak, a tire may give less than that share.
HELD_SPEED = 0.2  # m/s
KNEE = 0.05  # m/s; slower damper movements come from the body, and faster ones from the road.


def modes_of(channel: Callable[[str], Floats]) -> npt.NDArray[np.int_]:
    """Return an index of ``MODES`` for each of the values that ``channel`` gives by name."""
    force = np.hypot(channel("longitudinal_force"), channel("lateral_force"))
    slip = np.hypot(channel("longitudinal_slip"), channel("slip_angle"))
    speed = np.hypot(channel("longitudinal_speed"), channel("lateral_speed"))
    grip = channel("grip")
    sliding = ((force >= SLIDING_SHARE * grip) & (grip > 0.0)) | (slip > SLIDING_SLIP)
    held = ((channel("hold") > 0.5) | (channel("sticks_lengthwise") != 0.0)) & (speed < HELD_SPEED)
    in_air = channel("on_ground") * channel("enabled") == 0.0
    return np.select([in_air, held, sliding], [AIR, HELD, SLIDING], ROLLING)


def runs_of(modes: npt.NDArray[np.int_]) -> list[tuple[int, int, int]]:
    """Return the first sample, the one after the last, and the mode of each unbroken stretch."""
    starts = np.flatnonzero(np.diff(modes, prepend=-1)).tolist()
    return list(zip(starts, [*starts[1:], len(modes)], modes[starts].tolist(), strict=False))


def histogram_of(speeds: Floats, width: float, bins_a_side: int) -> Floats:
    """Return the percentage of samples in each bin. The middle is at 0; the ends are open."""
    places = np.clip(np.rint(speeds[np.isfinite(speeds)] / width), -bins_a_side, bins_a_side)
    counts = np.bincount(places.astype(int) + bins_a_side, minlength=2 * bins_a_side + 1)
    return 100.0 * counts / max(len(places), 1)


def damper_shares(speeds: Floats) -> list[float]:
    """Return the percentages of fast rebound, slow rebound, slow bump and fast bump."""
    bands = speeds < -KNEE, (speeds >= -KNEE) & (speeds < 0), (speeds > 0) & (speeds <= KNEE)
    return [100.0 * int(it.sum()) / max(len(speeds), 1) for it in (*bands, speeds > KNEE)]
