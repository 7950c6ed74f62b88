"""Raises the events of contacts and triggers."""

from sim.jit import inline, kernel, maximum, minimum, push, subroutine
from sim.maths.vector import ZERO, Vec3, cross, dot
from sim.state.contacts import MAX_POINTS, Pair
from sim.state.events import EventRow
from sim.state.world import World


@inline
def add_event(world: World, first: int, second: int) -> EventRow:
    """Return a new event about two rows of bodies, for the caller to give its kind."""
    event = world.events[push(world.events)]
    event.first, event.second = world.bodies[first].id, world.bodies[second].id
    event.first_shape = event.second_shape = -1
    return event


@inline
def _add_pair_event(world: World, pair: Pair, first: int) -> EventRow:
    event = add_event(world, pair.bodies[first], pair.bodies[1 - first])
    event.first_shape = world.shapes[pair.shapes[first]].index
    event.second_shape = world.shapes[pair.shapes[1 - first]].index
    return event


@inline
def add_trigger_event(world: World, pair: Pair) -> EventRow:
    """Return a new event about a pair with a trigger, whose actor is always the second."""
    return _add_pair_event(world, pair, 1 if world.shapes[pair.shapes[0]].trigger else 0)


@subroutine
def tell_parting(world: World, pair: Pair) -> None:
    """End whatever has been told to have begun between two shapes."""
    if pair.touched:
        if world.shapes[pair.shapes[0]].trigger or world.shapes[pair.shapes[1]].trigger:
            add_trigger_event(world, pair).kind = "trigger_exit"
        else:
            _add_pair_event(world, pair, 0).kind = "contact_end"
        pair.touched = False


@kernel
def tell_new_contacts(world: World) -> None:
    """Report the pairs that have pushed on each other for the first time since they came close."""
    for i in range(len(world.reporting)):
        row = world.reporting[i]
        pair = world.pairs[row]
        if pair.touched:
            continue
        strongest, most, impulse = 0, 0.0, ZERO
        while row:
            for place in range(row * MAX_POINTS, row * MAX_POINTS + world.pairs[row].point_count):
                force = world.points[place].mean_force
                impulse -= world.patches[row].normal * (force * world.dt)
                if force > most:
                    strongest, most = place, force
            row = world.pairs[row].next_patch
        if strongest:
            event = _add_pair_event(world, pair, 0)
            event.kind, event.impulse, pair.touched = "contact_begin", impulse, True
            event.position = _meeting_place(world, pair, strongest)


@inline
def _meeting_place(world: World, pair: Pair, place: int) -> Vec3:
    """Return where a point closed its gap. The bodies are still as they began the substep."""
    a, b = world.bodies[pair.bodies[0]], world.bodies[pair.bodies[1]]
    patch, arm = world.patches[place // MAX_POINTS], world.points[place].arm
    # Turning counts only along the normal, as a ball's spin does not move its point of contact.
    velocity = a.velocity + patch.normal * dot(cross(a.spin, arm), patch.normal)
    closing = dot(velocity - b.velocity - cross(b.spin, arm + patch.offset), patch.normal)
    gap = maximum(world.first_separations[place], 0.0)
    delay = minimum(gap / closing, world.dt) if closing > 0.0 else 0.0
    return a.pose.position + arm + velocity * delay


@kernel
def date_events(world: World) -> None:
    """Give the new events their step. It ends a substep, as the count rises halfway through."""
    row = len(world.events) - 1
    while row >= 0 and not world.events[row].step:
        world.events[row].step = world.steps + (1 if world.substeps_done else 0)
        row -= 1
