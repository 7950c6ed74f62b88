"""Measures taken from poses and velocities alone, so that all engines share one ruler."""

import math

import numpy as np

import sim

POSITION, ROTATION, VELOCITY, SPIN = slice(0, 3), slice(3, 7), slice(7, 10), slice(10, 13)


def rotate(rotations, vectors):
    rotations, vectors = np.asarray(rotations), np.asarray(vectors)
    twice = 2 * np.cross(rotations[..., :3], vectors)
    return vectors + rotations[..., 3:] * twice + np.cross(rotations[..., :3], twice)


def unrotate(rotations, vectors):
    return rotate(np.multiply(rotations, (-1, -1, -1, 1)), vectors)


def to_local(spec, point):
    return tuple(unrotate(spec.rotation, np.subtract(point, spec.position)).tolist())


def core_and_radius(geometry):
    """Every shape is a box, which may be flat or a point, swept by a radius."""
    if isinstance(geometry, sim.Box):
        return geometry.half_extents, 0.0
    return (0.0, getattr(geometry, "half_length", 0.0), 0.0), geometry.radius


def mass_and_inertia(spec):
    half, radius = core_and_radius(spec.shapes[0].geometry)
    if not radius:
        mass, squares = (spec.density or 1000.0) * 8 * math.prod(half), np.square(half)
        return mass, mass / 3 * (squares.sum() - squares)
    tube = (spec.density or 1000.0) * math.pi * radius**2 * 2 * half[1]
    ends = (spec.density or 1000.0) * math.pi * radius**3 * 4 / 3
    across = tube * (radius**2 / 4 + half[1] ** 2 / 3)
    across += ends * (0.4 * radius**2 + half[1] ** 2 + 0.75 * half[1] * radius)
    return tube + ends, np.array([across, (tube / 2 + 0.4 * ends) * radius**2, across])


def kinetic_energy(specs, state):
    masses, inertias = map(np.array, zip(*map(mass_and_inertia, specs), strict=True))
    spins = unrotate(state[:, ROTATION], state[:, SPIN])
    return 0.5 * (masses @ np.square(state[:, VELOCITY]).sum(1) + (inertias * spins**2).sum())


def gaps_between(specs, state, first, second):
    """Return the signed distance of each pair; for two boxes, along their best separating axis."""
    halves, radii = map(
        np.array, zip(*(core_and_radius(it.shapes[0].geometry) for it in specs), strict=True)
    )
    centres = state[:, POSITION]
    axes = np.stack([rotate(state[:, ROTATION], axis) for axis in np.eye(3)], axis=1)
    swap = radii[first] > 0  # Afterwards the second is a box only if both are.
    first, second = np.where(swap, second, first), np.where(swap, first, second)
    boxes, gaps = radii[second] == 0, np.zeros(len(first))

    a, b = first[boxes], second[boxes]
    edges = np.cross(axes[a][:, :, None], axes[b][:, None]).reshape(-1, 9, 3)
    tests = np.concatenate([axes[a], axes[b], edges], axis=1)
    apart = abs(np.einsum("ntk,nk->nt", tests, centres[a] - centres[b]))
    for box in (a, b):
        apart -= (abs(np.einsum("ntk,nak->nta", tests, axes[box])) * halves[box][:, None]).sum(2)
    sizes = np.linalg.norm(tests, axis=2)
    gaps[boxes] = np.where(sizes > 1e-4, apart / np.maximum(sizes, 1e-4), -np.inf).max(1)

    a, b = first[~boxes], second[~boxes]

    def distance(along):
        points = centres[b] + (along * halves[b, 1])[:, None] * axes[b, 1]
        outside = abs(np.einsum("nak,nk->na", axes[a], points - centres[a])) - halves[a]
        return np.linalg.norm(np.maximum(outside, 0), axis=1) + np.minimum(outside.max(1), 0)

    low, high = -np.ones(len(a)), np.ones(len(a))
    for _ in range(40):  # The distance is convex along the second's core.
        left, right = (2 * low + high) / 3, (low + 2 * high) / 3
        falls = distance(left) > distance(right)
        low, high = np.where(falls, left, low), np.where(falls, high, right)
    gaps[~boxes] = distance(low) - radii[a] - radii[b]
    return gaps


def penetrations(specs, state):
    """Return the depth of every overlapping pair."""
    cores = [core_and_radius(spec.shapes[0].geometry) for spec in specs]
    reach = np.array([math.hypot(*half) + radius for half, radius in cores])
    moving = np.array([spec.motion == "dynamic" for spec in specs])
    centres = state[:, POSITION]
    near = np.linalg.norm(centres[:, None] - centres, axis=2) < reach[:, None] + reach
    gaps = gaps_between(specs, state, *np.nonzero(np.triu(near & (moving[:, None] | moving), 1)))
    return -gaps[gaps < 0]


def joint_gauge(setup, joints):
    """Return a function of an engine that gives the distance between each joint's two anchors."""
    rows = [row for parent, child, _ in joints for row in (parent, child)]
    anchors = np.array(
        [to_local(setup.actors[row], joint[2]) for joint in joints for row in joint[:2]]
    )

    def gaps(engine):
        state = engine.state(rows)
        points = state[:, POSITION] + rotate(state[:, ROTATION], anchors)
        return np.linalg.norm(points[::2] - points[1::2], axis=1)

    return gaps
