"""Where a kinematic actor's route has it at some time."""

import bisect

from sandbox.documents.cast import PlacedActor
from sandbox.documents.machinery import Route, Waypoint
from sandbox.documents.patterns import turn_of
from sim import Quat, SetTarget, Vec3


def target_at(actor: PlacedActor, route: Route, time: float) -> SetTarget:
    """Return the edit that takes an actor to its place."""
    stops = Waypoint(0.0), *route.waypoints
    time = time % stops[-1].time if route.loop else min(time, stops[-1].time)
    after = max(bisect.bisect_left(stops, time, key=lambda stop: stop.time), 1)
    start, end = stops[after - 1], stops[after]
    share = (time - start.time) / (end.time - start.time)
    share = share * share * (3.0 - 2.0 * share) if route.ease else share
    offset = Vec3(*start.offset) * (1.0 - share) + Vec3(*end.offset) * share
    angles = Vec3(*start.angles) * (1.0 - share) + Vec3(*end.angles) * share
    return SetTarget(
        actor.id, Vec3(*actor.spec.position) + offset, turn_of(angles) * Quat(*actor.spec.rotation)
    )
