"""The overlays of wheels. Each takes a sketch, the wheels and the user's scale."""

import numpy as np

from sandbox.render.arrays import Floats, cross, lengths, unit
from sandbox.render.corners import CLEARANCE, Corners
from sandbox.render.palette import GREEN, GREY, ORANGE, PURPLE, SKY_BLUE, VERMILLION, WHITE, YELLOW
from sandbox.render.sketch import Sketch

SLIP_SECONDS = 0.25  # An arrow of slip is as long as the tread slides in this time.
WIDEST_TURN = 150.0  # m. The centre of a wider one is not drawn.


def tire_forces(sketch: Sketch, wheels: Corners, scale: float) -> None:
    """Draw each tire's force where it acts."""
    on, forces = wheels.touching, wheels.readings["tire_force"] * wheels.force_scale * scale
    sketch.arrows(wheels.tire_point[on], forces[on], SKY_BLUE, wheels.size[on])


def friction_circles(sketch: Sketch, wheels: Corners, scale: float) -> None:
    """Draw the most force that each tire can give."""
    on, radii = wheels.touching, wheels.readings["grip"] * wheels.force_scale[:, 0] * scale
    sketch.circles(wheels.tire_point[on], wheels.readings["road_normal"][on], radii[on], WHITE)


def suspension_forces(sketch: Sketch, wheels: Corners, scale: float) -> None:
    """Draw each spring's force where it acts."""
    on, forces = wheels.touching, wheels.readings["spring_force"] * wheels.force_scale * scale
    sketch.arrows(wheels.spring_point[on], forces[on], GREEN, wheels.size[on])


def _hit_or_miss(wheels: Corners) -> Floats:
    return np.where(wheels.readings["road_found"][:, None] > 0.0, YELLOW, VERMILLION)


def suspension_rays(sketch: Sketch, wheels: Corners, scale: float) -> None:
    """Draw each look for the road, from the top of the wheel at full compression."""
    starts, colours = wheels.top - wheels.down * wheels.radius, _hit_or_miss(wheels)
    ends = starts + wheels.down * wheels.readings["road_distance"][:, None]
    sketch.lines(starts, ends, colours, 2.5 * scale)
    sketch.dots(starts, colours, 0.035 * scale * wheels.size)


def suspension_sweeps(sketch: Sketch, wheels: Corners, scale: float) -> None:
    """Draw each swept wheel where it began and where it stopped, and mark each query's hit."""
    swept, readings = wheels.sweeps, wheels.readings
    stops = wheels.top + wheels.down * (readings["road_distance"][:, None] - 2.0 * wheels.radius)
    axles, radii, colours = wheels.axle[swept], wheels.radius[swept, 0], _hit_or_miss(wheels)[swept]
    sketch.circles(wheels.top[swept], axles, radii, WHITE, scale)
    for side in (-wheels.half_width, wheels.half_width):
        sketch.circles((stops + wheels.axle * side)[swept], axles, radii, colours, 2.0 * scale)
    found = readings["road_found"] > 0.0
    sketch.dots(readings["road_point"][found], YELLOW, 0.04 * scale * wheels.size[found])


def jounce(sketch: Sketch, wheels: Corners, scale: float) -> None:
    """Draw a gauge beside each wheel, along the path of its centre."""
    top = wheels.top + wheels.outward * (wheels.half_width + 0.16 * wheels.size)
    bottom = top + wheels.down * wheels.travel
    bottomed_out = wheels.jounce >= wheels.travel * 0.999
    sketch.lines(bottom, top, GREY, 11.0 * scale)
    colours = np.where(bottomed_out, VERMILLION, ORANGE)
    sketch.lines(bottom, bottom - wheels.down * wheels.jounce, colours, 7.0 * scale)
    if np.count_nonzero(stopped := bottomed_out[:, 0]):  # So that colour is not the only sign.
        sketch.dots(top[stopped], VERMILLION, 0.08 * scale * wheels.size[stopped])


def tire_contacts(sketch: Sketch, wheels: Corners, scale: float) -> None:
    """Mark where each tire touches."""
    on = wheels.touching
    sketch.pins(wheels.patch[on], wheels.readings["road_normal"][on], wheels.size[on] * scale)


def slip(sketch: Sketch, wheels: Corners, scale: float) -> None:
    """Draw where each tire points, where it goes, and how fast its tread slides."""
    on = wheels.touching
    readings, size = wheels.readings[on], wheels.size[on]
    normals = readings["road_normal"]
    points, ahead = wheels.patch[on] + normals * CLEARANCE, unit(cross(wheels.axle[on], normals))
    travel = ahead * readings["longitudinal_speed"][:, None]
    travel += cross(normals, ahead) * readings["lateral_speed"][:, None]
    sliding = travel - ahead * readings["spin"][:, None] * wheels.radius[on]
    reach = 1.2 * scale * size
    sketch.lines(points, points + ahead * reach, WHITE, 2.0)
    sketch.lines(points, points + travel / np.maximum(lengths(travel), 0.5) * reach, ORANGE, 2.0)
    sketch.arrows(points, sliding * SLIP_SECONDS * scale, VERMILLION, size)


def ackermann(sketch: Sketch, wheels: Corners, scale: float) -> None:
    """Extend the axles to where they come nearest to meeting, and mark the true turn centre."""
    if not len(wheels.owners):
        return
    ids, firsts, which = np.unique(wheels.owners, return_index=True, return_inverse=True)
    actors = wheels.moment.frame.actors[wheels.moment.frame.rows(ids)]
    counts, points = np.bincount(which)[:, None], wheels.patch + wheels.up * CLEARANCE
    middles, roofs = np.add.reduceat(points, firsts) / counts, wheels.up[firsts]
    # A chassis that rolls by a degree would put a far centre under the road.
    roads = np.add.reduceat(wheels.readings["road_normal"], firsts)
    ups = unit(roads + 1e-6 * roofs)
    ahead = unit(cross(wheels.axle, ups[which]))
    across = cross(ups[which], ahead)

    # Least squares: the point, level with the tires, that is least ahead of or behind each.
    outer = ahead[:, :, None] * ahead[:, None]
    matrices = np.add.reduceat(outer, firsts) + ups[:, :, None] * ups[:, None] + 1e-12 * np.eye(3)
    pulls = np.add.reduceat(outer @ (points - middles[which])[:, :, None], firsts)
    centres = middles + np.linalg.solve(matrices, pulls)[..., 0]
    offsets = centres - middles
    meet = (lengths(offsets)[:, 0] < WIDEST_TURN) & (np.linalg.det(matrices) > 1e-4)
    reach = ((centres[which] - points) * across).sum(1, keepdims=True) * 1.1
    stubs = wheels.outward * wheels.size
    ends = points + np.where(meet[which, None], across * reach, stubs)
    sketch.lines(points, ends, SKY_BLUE, 1.6 * scale)
    sketch.dots(centres[meet], SKY_BLUE, 0.15 * scale)

    yaw_rates = (actors["spin"] * ups).sum(1, keepdims=True)
    sideways = cross(ups, actors["velocity"])
    turning = ((lengths(sideways) < WIDEST_TURN * abs(yaw_rates)) & (abs(yaw_rates) > 0.01))[:, 0]
    hubs = wheels.moment.of(ids, "position")
    hubs -= ups * ((hubs - middles) * ups).sum(1, keepdims=True)
    arms = sideways[turning] / yaw_rates[turning]
    pivots = hubs[turning] + arms
    sketch.dots(pivots, PURPLE, 0.15 * scale)
    sketch.circles(pivots, ups[turning], lengths(arms)[:, 0], PURPLE, 1.6 * scale, pieces=160)
