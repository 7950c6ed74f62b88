"""Moves bodies into and out of the list of those that are awake."""

from sim.collision.pairs import next_pair, renew_liveliness
from sim.jit import inline, maximum, push, resize, subroutine
from sim.state.world import World


@inline
def join_awake(world: World, row: int) -> None:
    """Have a dynamic body simulated. Unless it then moves, it does not keep its island awake."""
    if world.bodies[row].motion == "dynamic":
        set_moving(world, row)


@inline
def wake(world: World, row: int) -> None:
    """Wake a dynamic body for at least the scene's wake time."""
    join_awake(world, row)
    body = world.bodies[row]
    if body.motion == "dynamic":
        body.wake_counter = maximum(body.wake_counter, world.settings.wake_time)


@inline
def set_moving(world: World, row: int) -> None:
    """Give a body a slot in the solver."""
    body = world.bodies[row]
    if body.slot == 0:
        body.slot = push(world.awake)
        world.awake[body.slot] = row
        follow_waking(world, row)


@inline
def leave_awake(world: World, row: int) -> None:
    """Stop simulating a body. The last awake body takes its slot."""
    slot, last = world.bodies[row].slot, world.awake[len(world.awake) - 1]
    if slot:
        world.awake[slot], world.bodies[last].slot = last, slot
        world.bodies[row].slot = 0
        resize(world.awake, len(world.awake) - 1)
        follow_waking(world, row)


@subroutine
def follow_waking(world: World, row: int) -> None:
    """Tell the pairs of a body that it has just got a slot, or lost it."""
    shape = world.bodies[row].first_shape if world.bodies[row].motion == "dynamic" else 0
    while shape:
        pair = world.shapes[shape].first_pair
        while pair:
            renew_liveliness(world, pair)
            pair = next_pair(world.pairs[pair], shape)
        shape = world.shapes[shape].next_shape
