"""Profiles a scene's scripted run, which takes the same steps every time."""

from collections.abc import Callable
from typing import Any

from sandbox.errors import InputError
from sandbox.timeline.live import Live
from sandbox.timeline.profile import Tally


def bench(
    live: Live, steps: int, draw: Callable[[], dict[str, float]] | None = None
) -> dict[str, Any]:
    """Return a summary. After each step ``draw`` draws, and returns the seconds of each part."""
    stepping, drawing = Tally(), Tally()
    most: dict[str, int] = {}
    for step in range(steps):
        live.profiling = True
        live.tick()
        if live.failure:
            raise InputError(f"{live.document.name}: {live.failure}")
        if step == 1:  # The first pays for whatever Python sets up on first use.
            stepping, drawing = Tally(), Tally()
        profile = live.profiles[-1]
        stepping.add(profile.seconds)
        most = {name: max(count, most.get(name, 0)) for name, count in profile.counts.items()}
        if draw:
            drawing.add(draw())
    rate, last = live.document.rate, live.profiles[-1].counts
    return {
        "scene": live.document.name,
        "steps": steps,
        "seconds": steps / rate,
        "state_hash": live.frame(live.steps[-1]).state_hash,
        "real_time_factor": 1e3 / rate / stepping.total.mean,
        "counts": {name: {"last": last[name], "most": most[name]} for name in most},
        "step": _costs(stepping),
        "picture": _costs(drawing) if draw else None,
    }


def _costs(tally: Tally) -> dict[str, dict[str, float]]:
    costs = tally.parts | {"total": tally.total}
    return {name: {"mean_ms": it.mean, "worst_ms": it.worst} for name, it in costs.items()}
