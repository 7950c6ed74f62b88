"""A seeded storm of edits and steps. As a program it prints the hash that it ends with."""

import sys

import numpy as np

import sim
from sandbox import load_vehicle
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


def begin():
    scene = scene_with_ground()
    add_vehicle(scene, COUPE, Start((0, 0.5, -5))).drive(throttle=1)
    return scene


def disturb(scene, seed):
    """Make one edit and take a few steps. Both depend on nothing but the seed and the state."""
    rng = np.random.default_rng(seed)
    rotation = rng.integers(1, 9, 4).astype(float)
    rotation /= np.sqrt(sum(rotation * rotation))
    place, actors = rng.uniform((-2, 0.5, -3), (2, 3, 3)), scene.read_actors()
    cars = sim.vehicle.read_vehicles(scene)[0]["id"].astype(int).tolist()
    choice, target = rng.integers(12), scene.actor(int(rng.choice(actors["id"])))
    if choice < 5:
        shapes = [
            sim.Shape(random_geometry(rng), (0.4 * k, 0, 0)) for k in range(rng.integers(1, 3))
        ]
        add = scene.add_static if choice == 0 else scene.add_dynamic
        add(*shapes, position=place, rotation=rotation)
    elif choice == 5 and target.id > 2:
        target.remove()
    elif choice == 6 and target.id > 1:
        target.set_pose(place, rotation)
    elif choice == 7:
        scene.configure("solver.type", str(rng.choice(["tgs", "pgs"])))
    elif choice == 8:
        add_vehicle(scene, COUPE, Start(place * (3, 1, 3)))
    elif choice == 9:
        scene.apply(Tune(int(rng.choice(cars)), *TUNINGS[rng.integers(len(TUNINGS))]))
    else:
        scene.apply(
            Drive(int(rng.choice(cars)), Commands(throttle=rng.uniform(), steer=rng.uniform(-1, 1)))
        )
    scene.step(DT, int(rng.integers(1, 5)))


def hash_after(rounds):
    scene = begin()
    for seed in range(rounds):
        disturb(scene, seed)
    return scene.state_hash()


if __name__ == "__main__":
    sim.precompile()
    print(hash_after(int(sys.argv[1])))
