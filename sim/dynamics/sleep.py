"""Puts an island of touching bodies to sleep once all of them have come to rest."""

from sim.collision.events import add_event
from sim.collision.waking import follow_waking
from sim.jit import Int32, Table, inline, kernel, maximum, minimum, reserve, resize
from sim.maths.rotation import conjugate
from sim.maths.vector import ZERO, Vec3, dot, times
from sim.state.bodies import Body
from sim.state.solver import Motion
from sim.state.world import World


@kernel
def put_to_sleep(world: World) -> None:
    """Count down each body's time awake, and drop the islands in which all time has run out."""
    slots = len(world.awake)
    resize(world.islands, slots)
    resize(world.restless, slots)
    reserve(world.events, len(world.events) + 2 * slots)
    any_drowsy = False
    for slot in range(1, slots):
        body = world.bodies[world.awake[slot]]
        if body.motion == "dynamic":
            _count_down(body, world.solver.travels[slot], world.dt, world.settings.wake_time)
            if not body.was_awake:
                add_event(world, world.awake[slot], 0).kind, body.was_awake = "wake", True
        any_drowsy |= body.wake_counter == 0.0
    if not any_drowsy:
        return

    _find_islands(world)
    kept = 1
    for slot in range(1, slots):
        row = world.awake[slot]
        body = world.bodies[row]
        if world.restless[_island_of(world.islands, slot)]:
            world.awake[kept], body.slot = row, kept
            kept += 1
        else:
            if body.was_awake:
                add_event(world, row, 0).kind = "sleep"
            body.slot, body.was_awake = 0, False
            body.velocity = body.spin = body.recent_velocity = body.recent_spin = ZERO
            follow_waking(world, row)
    resize(world.awake, kept)


@inline
def _count_down(body: Body, travel: Motion, dt: float, wake_time: float) -> None:
    """Apply PhysX's rule, which sums recent velocities, so jitter cancels and creep adds up."""
    if body.wake_counter < maximum(0.5 * wake_time, dt + 1e-7):
        body.recent_velocity += travel.linear * (1.0 / dt)
        body.recent_spin += conjugate(body.pose.rotation) @ travel.angular * (1.0 / dt)
        x, y, z = body.inverse_inertia
        gyration = Vec3(body.inverse_mass / x, body.inverse_mass / y, body.inverse_mass / z)
        turning = dot(body.recent_spin, times(gyration, body.recent_spin))
        energy = 0.5 * (dot(body.recent_velocity, body.recent_velocity) + turning)
        threshold = body.options.sleep_threshold
        if energy >= threshold:
            body.recent_velocity = body.recent_spin = ZERO
            liveliness = minimum(energy / threshold, 2.0) if threshold > 0.0 else 2.0
            body.wake_counter = 0.5 * wake_time * liveliness
            return
    body.wake_counter = maximum(body.wake_counter - dt, 0.0)


@inline
def _island_of(islands: Table[Int32], slot: int) -> int:
    while islands[slot] != slot:
        islands[slot] = islands[islands[slot]]  # Halving the path keeps the trees flat.
        slot = islands[slot]
    return slot


@inline
def _join(world: World, first: int, second: int) -> None:
    if world.bodies[first].motion == "dynamic" and world.bodies[second].motion == "dynamic":
        a = _island_of(world.islands, world.bodies[first].slot)
        b = _island_of(world.islands, world.bodies[second].slot)
        world.islands[max(a, b)] = min(a, b)


@inline
def _find_islands(world: World) -> None:
    """Join the dynamic bodies that touch, are jointed or share a row."""
    islands = world.islands
    for slot in range(len(islands)):
        islands[slot], world.restless[slot] = slot, False
    for i in range(len(world.touching)):
        pair = world.pairs[world.touching[i]]
        _join(world, pair.bodies[0], pair.bodies[1])
    for i in range(len(world.awake_joints)):
        joint = world.joints[world.awake_joints[i]]
        _join(world, joint.bodies[0], joint.bodies[1])
    for i in range(len(world.body_rows)):
        _join(world, world.body_rows[i].body, world.body_rows[i].other)
    for slot in range(1, len(islands)):
        if world.bodies[world.awake[slot]].wake_counter > 0.0:
            world.restless[_island_of(islands, slot)] = True
