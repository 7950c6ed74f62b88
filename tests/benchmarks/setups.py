"""What every engine is given. Units are SI with y up; there is no damping and no sleep."""

import math
from dataclasses import dataclass, field

import numpy as np
from msgspec.structs import replace

import sim
from sandbox.documents.cast import cast_of
from sandbox.documents.scene_file import load_scene

DT, GRAVITY = 1 / 60, 9.81
RESTLESS = sim.BodyOptions(angular_damping=0.0, sleep_threshold=0.0)
UNIT_BOX = sim.Box((0.5, 0.5, 0.5))


@dataclass
class Setup:
    actors: list  # ActorSpecs with one shape each.
    joints: list = field(default_factory=list)  # Spherical: (parent, child, pivot in the world).
    gravity: float = GRAVITY
    collides: bool = True
    ccd: bool = False
    cars: list = field(default_factory=list)  # PlacedVehicles, numbered after the actors.
    mesh: tuple | None = None  # Static vertices and triangles.


def actor(geometry, position, *, restitution=0.0, **spec):
    shape = sim.Shape(geometry, material=sim.Material(restitution=restitution))
    return sim.ActorSpec((shape,), position=tuple(position), options=RESTLESS, **spec)


def fixed(geometry, position, **spec):
    return actor(geometry, position, motion="static", **spec)


def ground(**spec):
    return fixed(sim.Box((50.0, 1.0, 50.0)), (0.0, -1.0, 0.0), **spec)


def bundled(name):
    cast = cast_of(load_scene(name))
    return Setup([placed.spec for placed in cast.actors], cars=cast.vehicles)


def about_z(angle):
    return (0.0, 0.0, math.sin(angle / 2), math.cos(angle / 2))


def pile(across=10):
    """Twenty layers of ``across`` by ``across`` bodies over a bin."""
    half, middle = 0.75 * across + 0.5, (across - 1) / 2
    actors = [ground()]
    for side in (-half - 1, half + 1):
        actors.append(fixed(sim.Box((1.0, 20.0, half + 2)), (side, 20.0, 0.0)))
        actors.append(fixed(sim.Box((half + 2, 20.0, 1.0)), (0.0, 20.0, side)))
    kinds = UNIT_BOX, sim.Sphere(0.5), sim.Capsule(0.3, 0.35)
    for n in range(20 * across**2):
        x = 1.5 * (n % across - middle) + 0.2 * math.sin(1.7 * n)
        z = 1.5 * (n // across % across - middle) + 0.2 * math.cos(2.3 * n)
        actors.append(actor(kinds[n % 3], (x, 1.0 + 1.5 * (n // across**2), z)))
    return Setup(actors)


def traffic(count):
    """The car of the bundled scene, any number of times, on ground to match."""
    car, across = bundled("traffic").cars[0], math.ceil(math.sqrt(count))
    places = (
        (12.0 * (n % across), car.start.position[1], 12.0 * (n // across)) for n in range(count)
    )
    cars = [car._replace(start=replace(car.start, position=place)) for place in places]
    return Setup([fixed(sim.Box((5000.0, 1.0, 5000.0)), (0.0, -1.0, 0.0))], cars=cars)


def chains(depths, angle, end_mass=None):
    """Chains of twenty 0.5 m links from fixed pivots, ``angle`` away from straight down."""
    setup = Setup([], collides=False)
    along = np.array([math.sin(angle), -math.cos(angle), 0.0])

    def attach(spec, pivot):
        setup.joints.append((len(setup.actors) - 1, len(setup.actors), tuple(pivot)))
        setup.actors.append(spec)

    for depth in depths:
        root = np.array([0.0, 12.0, depth])
        setup.actors.append(fixed(sim.Sphere(0.05), root))
        for k in range(20):
            link = actor(
                sim.Capsule(0.05, 0.2), root + along * (0.5 * k + 0.25), rotation=about_z(angle)
            )
            attach(link, root + along * 0.5 * k)
        if end_mass:
            density = end_mass / (4 / 3 * math.pi * 0.25**3)
            attach(
                actor(sim.Sphere(0.25), root + along * 10.25, density=density), root + along * 10
            )
    return setup


def terrain_height(x, z):
    return 4 * np.sin(0.1 * x) * np.cos(0.13 * z)


def terrain():
    x, z = np.mgrid[-128:129, -128:129].reshape(2, -1)
    vertices = np.column_stack([x, terrain_height(x, z), z]).astype(np.float32)
    a = np.flatnonzero((x < 128) & (z < 128))
    triangles = np.column_stack([a, a + 1, a + 257, a + 257, a + 1, a + 258])
    return Setup([], mesh=(vertices, triangles.reshape(-1, 3).astype(np.uint32)))


def terrain_rays():
    n = np.arange(100_000)
    u, v = (0.5 + n * 0.7548776662466927) % 1, (0.5 + n * 0.5698402909980532) % 1
    origins = np.column_stack([200 * u - 100, np.full(len(n), 20), 200 * v - 100])
    slant = np.column_stack([np.sin(1.7 * n), -np.ones(len(n)), np.cos(2.3 * n)])
    directions = slant / np.linalg.norm(slant, axis=1, keepdims=True)
    return origins.astype(np.float32), directions.astype(np.float32)
