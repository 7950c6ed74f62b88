"""The truck and its trailer."""

import numpy as np

from sandbox.render.arrays import Floats
from sandbox.render.bodies.body import Body
from sandbox.render.bodies.fittings import axles, mudguards
from sandbox.render.bodies.layout import Block, Layout
from sandbox.render.bodies.paints import (
    ALLOY,
    AMBER,
    GLASS,
    HEADLIGHT,
    IRON,
    IVORY,
    TAIL_LIGHT,
    TRIM,
    WOOD,
    shaded,
)
from sandbox.render.bodies.solids import both_sides, hoop, hull, pipe, rod, slab, stack
from sandbox.render.meshes import Paint

_BLUE: Paint = (0.02, 0.12, 0.36, 0.4)
_ORANGE: Paint = (0.55, 0.09, 0.012, 0.4)
_BOARDS, _RAIL = shaded(ALLOY, 0.55, 0.2), shaded(ALLOY, 0.3)


def truck(layout: Layout, paint: Paint) -> Body:
    """Return a flat-fronted cab, a loaded bed with drop sides, and a hitch behind the frame."""
    whole, radius = layout.covering(1.3), layout.radius
    u = max(whole.half, 0.9 * layout.outside)  # Details are measured in this.
    deck = layout.arch_top + 0.12 * radius
    wide = [it for it in layout.blocks if it.half > 0.7 * whole.half] or layout.blocks
    cab, bed = max(wide, key=lambda it: it.front), min(wide, key=lambda it: it.back)
    if cab.length > 0.5 * whole.length:  # One box stands for both.
        cab = whole._replace(half=u, back=whole.front - min(1.6 * u, 0.35 * whole.length))
        bed = whole._replace(half=u, roof=whole.y(0.7)[0])
    cab = cab._replace(floor=min(cab.floor, deck - radius), roof=max(cab.roof, deck + 1.2 * u))
    bed = Block(bed.half, deck, max(bed.roof, deck + 0.4 * u), whole.back, cab.back - 0.16 * u)
    frame = Block(0.6 * layout.between, min(whole.floor, deck - 0.3 * u), deck, bed.back, cab.front)

    hitch, pin = frame.floor + 0.04 * u, frame.back - 0.24 * u
    parts = [
        *_cab(layout, cab, deck, paint),
        *_bed(bed, paint),
        *_underside(layout, frame, bed.half),
        slab(0.09 * u, (hitch - 0.1 * u, hitch - 0.05 * u), (pin - 0.08 * u, frame.back), IRON),
        slab(0.12 * u, (hitch - 0.1 * u, hitch + 0.16 * u), (pin + 0.14 * u, frame.back), IRON),
        rod((0.0, hitch - 0.06 * u, pin), (0.0, hitch + 0.12 * u, pin), 0.035 * u, ALLOY),
    ]
    back, front = layout.widest_gap()
    if front - back > 0.6 * u:
        back, front = back + 0.2 * (front - back), front - 0.2 * (front - back)
        x, y = 0.72 * u, deck - 0.36 * u
        parts.append(rod((x, y, back), (x, y, front), 0.24 * u, ALLOY, 16))
        for z in np.interp((0.2, 0.8), (0, 1), (back, front)):
            parts.append(rod((x, y, z - 0.02 * u), (x, y, z + 0.02 * u), 0.25 * u, TRIM, 16))
        parts.append(
            slab((-0.95 * u, -frame.half), (y - 0.2 * u, y + 0.2 * u), (back, front), IRON)
        )
    return Body(parts, "steel", axles(layout, 0.17 * radius))


def trailer(layout: Layout, paint: Paint) -> Body:
    """Return a box with doors behind, and a drawbar that ends in an eye."""
    van, radius = layout.blocks[0], layout.radius
    u, deck = van.half, max(van.floor, layout.arch_top + 0.12 * radius)
    van = van._replace(floor=deck, roof=max(van.roof, deck + 0.5 * u))
    bar = max(layout.blocks, key=lambda it: it.front)
    if bar.front <= van.front:
        eye_y, eye_z = deck - 0.4 * u, van.front + 0.6 * u
    else:
        eye_y, eye_z = bar.floor - 0.025 * u, bar.front + 0.08 * u
    frame = Block(0.6 * layout.between, deck - 0.3 * u, deck, van.back, van.front)

    y, z, edge, skin = van.y, van.z, 0.05 * u, (u - 0.02 * u, 1.005 * u)
    bands = (-0.005, 0.06), (0.965, 1.005)
    rail, door = (u - edge, 1.012 * u), (van.back - 0.02 * u, van.back + edge)
    side = [slab(rail, y(*it), z(-0.002, 1.002), _RAIL) for it in bands]
    side += [slab(rail, y(0.0, 1.0), z(*it), _RAIL) for it in ((-0.003, 0.014), (0.986, 1.003))]
    side += [slab(skin, y(0.22, 0.36), z(0.0, 1.0), _ORANGE)]
    side += [slab(skin, y(0.39, 0.43), z(0.0, 1.0), _BLUE)]
    for at in np.linspace(0.1, 0.9, 5):
        side.append(slab((u, 1.003 * u), y(0.0, 1.0), z(at, at + 0.003), shaded(paint, 0.6)))
        side.append(slab((u, 1.02 * u), y(0.015, 0.045), z(at - 0.01, at + 0.01), AMBER))
    side += [slab((0.8 * u, u), y(it, it + 0.03), door, IRON) for it in (0.15, 0.48, 0.81)]
    side += [
        rod((0.2 * u, deck, door[0]), (0.2 * u, van.roof, door[0]), 0.016 * u, _BOARDS),
        slab((0.2 * u, 0.45 * u), y(0.25, 0.27), door, IRON),
        pipe(
            [
                (frame.half, frame.y(0.4)[0], z(0.9)[0]),
                (0.8 * frame.half, eye_y + 0.08 * u, van.front),
                (0.02 * u, eye_y + 0.05 * u, eye_z - 0.35 * u),
            ],
            0.055 * u,
            IRON,
        ),
    ]
    parts = [
        slab(u, y(0.0, 1.0), z(0.0, 1.0), paint),
        slab(0.008 * u, y(0.02, 0.98), (van.back - 0.005 * u, van.back), TRIM),
        both_sides(*side),
        *(slab(u, y(*it), z(-0.002, 0.01), _RAIL) for it in bands),
        *(slab(u, y(*it), z(0.99, 1.002), _RAIL) for it in bands),
        *_underside(layout, frame, u),
        rod((0, eye_y + 0.05 * u, eye_z - 0.45 * u), (0, eye_y, eye_z - 0.07 * u), 0.045 * u, IRON),
        hoop((0.0, eye_y, eye_z), (0, 1, 0), 0.07 * u, 0.028 * u, ALLOY),
    ]
    return Body(parts, "steel", axles(layout, 0.17 * radius))


def _underside(layout: Layout, frame: Block, u: float) -> list[Floats]:
    """Return the frame, the mudguards, and the lights behind."""
    y, back = (frame.roof - 0.25 * u, frame.roof - 0.09 * u), frame.back
    lens, face = (y[0] + 0.03 * u, y[1] - 0.03 * u), (back - 0.012 * u, back)
    return [
        slab(frame.half, frame.y(0.0, 1.0), frame.z(0.002, 0.99), TRIM),
        slab(0.97 * u, y, (back, back + 0.06 * u), IRON),
        slab(0.2 * u, lens, face, IVORY),
        both_sides(
            slab((0.58 * u, 0.82 * u), lens, face, TAIL_LIGHT),
            slab((0.84 * u, 0.94 * u), lens, face, AMBER),
        ),
        *mudguards(layout, 0.9 * layout.between, 1.01 * max(layout.outside, u), TRIM),
    ]


def _cab(layout: Layout, cab: Block, deck: float, paint: Paint) -> list[Floats]:
    u, back, front = cab.half, cab.back, cab.front - 0.04 * cab.half
    upper = cab._replace(floor=deck)
    y, low = upper.y, cab._replace(roof=deck).y
    levels = [
        (y(share)[0], half * u, back + tuck * u, front - rake * u)
        for share, half, tuck, rake in (
            (0.0, 1.0, 0.0, 0.0),
            (0.42, 1.0, 0.0, 0.0),
            (0.82, 0.96, 0.0, 0.1),
            (0.94, 0.94, 0.01, 0.15),
            (1.0, 0.82, 0.08, 0.32),
        )
    ]
    z = layout.with_arches((back, front - 0.1 * u, front))
    half = np.interp(z, (front - 0.1 * u, front), (u, 0.92 * u))
    face, door, mirror = (front - 0.05 * u, front + 0.01 * u), cab.z(0.36)[0], front - 0.2 * u
    side = [
        stack(  # The panel behind the door.
            [(it[0], it[1] + 0.004 * u, back - 0.004 * u, door) for it in levels[1:3]],
            paint,
            0.12 * u,
        ),
        slab((0.55 * u, 0.88 * u), low(0.5, 0.8), face, HEADLIGHT),
        slab((0.68 * u, 0.86 * u), y(0.03, 0.08), face, AMBER),
        slab((0.9 * u, 1.01 * u), y(0.3, 0.325), (door + 0.08 * u, door + 0.24 * u), TRIM),
        slab((0.9 * u, 1.004 * u), y(0.13, 0.2), (back + 0.12 * u, front - 0.12 * u), IVORY),
        slab((1.05 * u, 1.18 * u), y(0.48, 0.74), (mirror - 0.03 * u, mirror + 0.03 * u), TRIM),
        rod((0.94 * u, y(0.78)[0], mirror), (1.12 * u, y(0.73)[0], mirror), 0.012 * u, TRIM),
        rod((0.97 * u, y(0.42)[0], mirror), (1.12 * u, y(0.49)[0], mirror), 0.012 * u, TRIM),
        slab((0.4 * u, 0.55 * u), y(0.95, 1.0), (front - 0.3 * u, front - 0.2 * u), AMBER),
    ]
    stack_x, stack_z = -0.78 * u, back - 0.08 * u
    exhaust = [(stack_x, it, stack_z) for it in y(0.0, 1.0)]
    exhaust.append((stack_x, y(1.06)[0], stack_z - 0.1 * u))
    slats = [
        slab(0.54 * u, y(it, it + 0.018), (front, front + 0.02 * u), ALLOY)
        for it in (0.06, 0.15, 0.24)
    ]
    return [
        stack(levels, paint, 0.12 * u, (1, GLASS)),
        hull(z, half, layout.sill(z, cab.floor), deck, IRON, (0.002 * u, 0.02 * u)),
        both_sides(*side),
        slab(0.6 * u, y(0.0, 0.33), face, TRIM),
        slab(0.97 * u, low(0.0, 0.36), (front - 0.1 * u, cab.front), _BOARDS),
        slab(0.2 * u, low(0.09, 0.27), (front, cab.front + 0.005 * u), IVORY),
        slab(0.86 * u, y(0.82, 0.85), (front - 0.15 * u, front + 0.02 * u), TRIM),
        pipe(exhaust, 0.055 * u, ALLOY),
        *slats,
    ]


def _bed(bed: Block, paint: Paint) -> list[Floats]:
    u, y, z, wall = bed.half, bed.y, bed.z, 0.05 * bed.half
    side = [slab((u - wall, 0.985 * u), y(0.1, 0.72), z(0.001, 0.999), _BOARDS)]
    side += [
        slab((u - 1.2 * wall, u), y(it, it + 0.06), z(0.0, 1.0), _BOARDS) for it in (0.39, 0.69)
    ]
    for at in np.linspace(bed.back - 0.1 * wall, bed.front - 1.4 * wall, 5):
        side.append(slab((u - 1.4 * wall, 1.01 * u), y(0.0, 0.77), (at, at + 1.5 * wall), paint))
    parts = [
        both_sides(*side),
        slab(u, y(0.0, 0.1), z(0.0, 1.0), paint),
        slab(u - wall, y(0.1, 0.12), z(0.005, 0.995), shaded(WOOD, 0.45)),
        slab(u - wall, y(0.1, 0.74), (bed.back + 0.2 * wall, bed.back + wall), _BOARDS),
        slab(u - wall, y(0.1, 1.1), (bed.front - wall, bed.front - 0.2 * wall), _BOARDS),
    ]
    for i, start in enumerate((0.7, 0.42)):
        along, top = z(start, start + 0.24), 1.0 - 0.06 * i
        parts.append(slab(0.82 * u, y(0.12, top), along, shaded(WOOD, 1.0 + 0.25 * i)))
        for at in z(start + 0.05, start + 0.18):
            parts.append(slab(0.83 * u, y(0.12, top + 0.006), (at, at + 0.05 * u), _BLUE))
    floor, lid = y(0.12, 0.95)
    barrel = min(0.25 * u, 0.065 * bed.length)
    for at in z(0.12, 0.27):
        for x in (-0.56 * u, 0.0, 0.56 * u):
            parts.append(rod((x, floor, at), (x, lid, at), barrel, _BLUE, 16))
            parts.append(rod((x, lid, at), (x, lid + 0.004 * u, at), 0.86 * barrel, IRON, 16))
    return parts
