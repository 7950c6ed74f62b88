"""A seeded storm of edits and steps. As a program it prints the hash that it ends with."""

import sys

import numpy as np

import sim
from sandbox import load_vehicle
from sim.geometry.shapes import SURFACES
from sim.vehicle import Drive, Start, Tune, add_vehicle
from sim.vehicle.commands import Commands
from tests.helpers import DT, random_geometry, scene_with_ground

COUPE = load_vehicle("coupe").params
TUNINGS = (
    ("suspension_model.query", "sweep"),
    ("suspension_model.surfaces", "all"),
    ("chassis.mass", 1100),
    ("differential.type", "four_wheel"),
    ("clutch.accuracy", "estimate"),
    ("gearbox.forward", [3.0]),
    ("chassis.boxes.0.half_extents", [0.8, 0.3, 1.9]),
    ("substeps", 5),
)
SETTINGS = (
    ("solver.type", "tgs"),
    ("solver.type", "pgs"),
    ("timing", sim.Timing()),
    ("timing", sim.Timing("fixed", 0.012)),
)
CONE = sim.Custom("cone", (0.4, 0.3))
MOTIONS = "dynamic", "kinematic", "static"
RANGE, MOTOR = sim.Limit(-0.4, 0.4), sim.Motor(500, 50, speed=1, max_force=2e3)
JOINTS = (
    sim.Fixed(),
    sim.Spherical(sim.Limit(0, 0.6), RANGE),
    sim.Revolute(drive=MOTOR),
    sim.Prismatic(RANGE, MOTOR),
    sim.Distance(sim.Limit(0, 0.5)),
    sim.Spring(0.3, 2e3, 100),
    sim.SixDegree(y=sim.Freedom(limit=sim.Limit(-0.2, 0.2, 1e4, 100)), twist=sim.Freedom("free")),
)


def begin():
    scene = scene_with_ground()
    add_vehicle(scene, COUPE, Start((0, 0.5, -5))).drive(throttle=1)
    return scene


def _pick(rng, choices):
    return choices[rng.integers(len(choices))]


def _place(rng):
    return rng.uniform((-2, 0.5, -3), (2, 3, 3))


def _rotation(rng):
    parts = rng.integers(1, 9, 4).astype(float)
    return parts / np.sqrt(sum(parts * parts))


def _cars(scene):
    return sim.vehicle.read_vehicles(scene)[0]["id"].astype(int).tolist()


def _actors(scene):
    return [scene.actor(int(number)) for number in scene.read_actors()["id"]]


def _props(scene, *motions):
    """Return the actors other than the ground and the cars."""
    spared = [1, *_cars(scene)]
    return [
        actor
        for actor in _actors(scene)
        if actor.id not in spared and actor.spec.motion in (motions or MOTIONS)
    ]


def _solid(rng):
    sizes = rng.uniform(0.15, 0.6, 2).tolist()
    hull = sim.cook_convex_hull(rng.uniform(-0.5, 0.5, (10, 3)))
    simple = random_geometry(rng)
    return _pick(rng, (simple, simple, hull, sim.Cylinder(*sizes), CONE))


def add_solids(scene, rng):
    shapes = [
        sim.Shape(
            _solid(rng),
            position=(0.4 * k, 0, 0),
            trigger=k == 2,
            report_contacts=bool(rng.integers(2)),
            group=_pick(rng, (1, 1, 2)),
            mask=_pick(rng, (1, 3, 3)),
        )
        for k in range(rng.integers(1, 4))
    ]
    options = sim.BodyOptions(gyroscopic=rng.uniform() < 0.3, ccd=sim.Ccd(rng.uniform() < 0.3))
    add = _pick(rng, (scene.add_static, scene.add_kinematic, *[scene.add_dynamic] * 5))
    add(*shapes, position=_place(rng), rotation=_rotation(rng), options=options)


def add_surface(scene, rng):
    materials = sim.Material(0.1, 0.1), sim.Material(restitution=0.5)
    if rng.integers(2):
        heights = rng.uniform(-0.3, 0.3, (4, 4))
        surface = sim.cook_heightfield(heights, (0.6, 0.6), materials, rng.integers(2, size=9))
    else:
        fan = [(0, k, k + 1) for k in range(1, 5)]
        surface = sim.cook_triangle_mesh(rng.uniform(-0.8, 0.8, (6, 3)), fan)
    _pick(rng, (scene.add_static, scene.add_kinematic))(surface, position=_place(rng))


def remove(scene, rng):
    if actors := [actor for actor in _actors(scene) if actor.id > 2]:
        _pick(rng, actors).remove()


def teleport(scene, rng):
    _pick(rng, [it for it in _actors(scene) if it.id > 1]).set_pose(_place(rng), _rotation(rng))


def move_kinematics(scene, rng):
    for actor in _props(scene, "kinematic"):
        actor.move_to(actor.position + sim.Vec3(*(_place(rng) - actor.position).tolist()) * 0.03)


def change_actor(scene, rng):
    if props := _props(scene):
        actor = _pick(rng, props)
        if isinstance(actor.spec.shapes[0].geometry, SURFACES):
            actor.change("motion", _pick(rng, MOTIONS[1:]))
        else:
            changes = [("motion", motion) for motion in MOTIONS]
            actor.change(*_pick(rng, [*changes, ("shapes.0.geometry", _solid(rng)), ("mass", 80)]))


def add_joint(scene, rng):
    if props := _props(scene):
        second = _pick(rng, props)
        first = _pick(rng, [None, *(actor for actor in props if actor != second)])
        scene.add_joint(
            _pick(rng, JOINTS),
            first,
            second,
            second.position,
            axis=_rotation(rng)[:3],
            collide=bool(rng.integers(2)),
            break_force=_pick(rng, (2e3, 1e5)),
            projection=_pick(rng, (None, None, sim.Projection())),
        )


def change_joint(scene, rng):
    if numbers := scene.read_joints()["id"].astype(int).tolist():
        number = _pick(rng, numbers)
        change = sim.Change(number, "kind", _pick(rng, JOINTS))
        scene.apply(_pick(rng, (change, sim.RemoveJoint(number), sim.MendJoint(number))))


def ask(scene, rng):
    """See that queries find every shape once, and strike what they meet to get it into the hash."""
    found = scene.overlap(sim.Sphere(1e4), (0, 0, 0), triggers=True)
    shapes = [(actor.id, k) for actor in _actors(scene) for k in range(len(actor.spec.shapes))]
    assert sorted((hit.actor.id, hit.shape) for hit in found) == sorted(shapes)
    origin = _place(rng) * 3
    query = sim.Query(
        origin, _place(rng) - origin, reach=20, geometry=_pick(rng, (None, _solid(rng))), hits="all"
    )
    for hit in scene.query(query):
        if hit.actor.spec.motion == "dynamic":
            hit.actor.apply_impulse(hit.normal * -hit.actor.mass, hit.position)


def configure(scene, rng):
    scene.configure(*_pick(rng, SETTINGS))


def add_car(scene, rng):
    add_vehicle(scene, COUPE, Start(_place(rng) * (3, 1, 3)))


def tune(scene, rng):
    scene.apply(Tune(_pick(rng, _cars(scene)), *_pick(rng, TUNINGS)))


def drive(scene, rng):
    commands = Commands(throttle=rng.uniform(), steer=rng.uniform(-1, 1))
    scene.apply(Drive(_pick(rng, _cars(scene)), commands))


EDITS = (
    *(add_solids, add_solids, add_solids, add_solids, add_solids, add_surface, remove, remove),
    *(teleport, move_kinematics, change_actor, change_actor, add_joint, add_joint, change_joint),
    *(ask, configure, add_car, tune, drive),
)


def disturb(scene, seed):
    """Make one edit and take a few steps. Both depend on nothing but the seed and the state."""
    rng = np.random.default_rng(seed)
    _pick(rng, EDITS)(scene, rng)
    return scene.step(DT, int(rng.integers(1, 5)))


def hash_after(rounds):
    scene = begin()
    for seed in range(rounds):
        disturb(scene, seed)
    return scene.state_hash()


if __name__ == "__main__":
    sim.precompile()
    print(hash_after(int(sys.argv[1])))
