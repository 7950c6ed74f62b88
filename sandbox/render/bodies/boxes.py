"""The plain style."""

from sandbox.render.bodies.body import Body
from sandbox.render.bodies.layout import Layout
from sandbox.render.bodies.solids import ball, placed
from sandbox.render.meshes import Paint, box


def boxes(layout: Layout, paint: Paint) -> Body:
    """Return the very boxes that collide, or a ball at the centre of mass if there are none."""
    origin = -layout.middle, 0.0, 0.0
    solids = (box(centre, half, paint) for centre, half in layout.boxes)
    parts = [placed(it, origin, rotation=layout.upright) for it in solids]
    return Body(parts or [ball(origin, 0.4 * layout.radius, paint)], "alloy")
