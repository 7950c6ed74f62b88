"""How two surfaces make one patch."""

from sim.jit import inline, maximum, minimum
from sim.maths.vector import Vec3
from sim.state.bodies import Collider
from sim.state.contacts import Pair, Patch, Touches
from sim.state.settings import Combine, Material
from sim.state.world import World


@inline
def material_of(world: World, shape: Collider, face_material: int) -> Material:
    """Return a face's material if it has one, and otherwise its shape's."""
    return world.library.materials[face_material] if face_material else shape.material


@inline
def _combined(a: float, b: float, way_a: Combine, way_b: Combine) -> float:
    if way_a == "maximum" or way_b == "maximum":
        return maximum(a, b)
    if way_a == "multiply" or way_b == "multiply":
        return a * b
    return minimum(a, b) if way_a == "minimum" or way_b == "minimum" else 0.5 * (a + b)


@inline
def patch_of(world: World, pair: Pair, touches: Touches, offset: Vec3) -> Patch:
    """Return what the points of a test share. Static friction is never less than dynamic."""
    a = world.shapes[pair.shapes[0]].material
    b = material_of(world, world.shapes[pair.shapes[1]], touches.material)
    dynamic = _combined(
        a.dynamic_friction, b.dynamic_friction, a.friction_combine, b.friction_combine
    )
    static = _combined(a.static_friction, b.static_friction, a.friction_combine, b.friction_combine)
    restitution = _combined(
        a.restitution, b.restitution, a.restitution_combine, b.restitution_combine
    )
    # The old form gave each of a patch's two anchors the whole normal force.
    anchors = (
        1.0
        if a.improved_patch_friction or b.improved_patch_friction
        else float(min(touches.count, 2))
    )
    return Patch(
        touches.normal,
        offset,
        float(touches.count),
        restitution,
        maximum(static, dynamic) * anchors,
        dynamic * anchors,
    )
