"""Totals the contacts over the substeps of a step, in any of which they may begin or end."""

from sim.collision.manifolds import SIMILAR_NORMALS
from sim.jit import inline, kernel, push, reserve, resize
from sim.maths.vector import dot, length
from sim.state.contacts import MAX_POINTS, Push
from sim.state.world import World


@kernel
def tally_pushes(world: World) -> None:
    """Add this substep's share to each point that pushed. A whole step needs no tally."""
    if world.substeps_done == 0:
        world.pushes.count = 0
    if world.substeps == 1:
        return
    reserve(world.pushes, len(world.pushes) + MAX_POINTS * len(world.touching))
    resize(world.push_rows, len(world.points))
    for i in range(len(world.touching)):
        row = world.touching[i]
        body = world.bodies[world.pairs[row].bodies[0]]
        centre = body.pose.position + world.solver.travels[body.slot].linear
        for place in range(row * MAX_POINTS, row * MAX_POINTS + world.pairs[row].point_count):
            point = world.points[place]
            if point.mean_force > 0.0:
                total = _push_of(world, row, place)
                total.arm, total.position = point.arm, centre + point.arm
                total.normal, total.separation = world.patches[row].normal, point.separation
                total.mean_force += point.mean_force / world.substeps


@inline
def _push_of(world: World, row: int, place: int) -> Push:
    """Return a point's total so far, or a new one if it is no longer the same point."""
    pair, known = world.pairs[row], world.push_rows[place]
    if 0 <= known < len(world.pushes):
        total = world.pushes[known]
        if (
            total.place == place
            and total.bodies[0] == pair.bodies[0]
            and total.bodies[1] == pair.bodies[1]
            and dot(total.normal, world.patches[row].normal) > SIMILAR_NORMALS
            and length(total.arm - world.points[place].arm) < world.settings.contacts.tolerance
        ):
            return total
    world.push_rows[place] = push(world.pushes)
    total = world.pushes[world.push_rows[place]]
    total.place = place
    for end in range(2):
        total.bodies[end], total.ids[end] = pair.bodies[end], world.bodies[pair.bodies[end]].id
    return total
