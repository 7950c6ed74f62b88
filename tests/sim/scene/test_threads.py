import gc
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import sim
from sandbox import load_vehicle
from sim.vehicle import Start, add_vehicle
from tests.helpers import DT

SOLIDS = (
    sim.Box((0.4, 0.4, 0.4)),
    sim.Sphere(0.45),
    sim.Capsule(0.25, 0.2),
    sim.Cylinder(0.4, 0.3),
    sim.Custom("cone", (0.4, 0.3)),
)


def crowd(threads, solver="tgs"):
    """Enough bodies for four regions, on rough ground, with all that a step treats apart."""
    rng = np.random.default_rng(3)
    scene = sim.Scene(sim.Settings(solver=sim.Solver(solver, 6)), threads=threads)
    scene.add_static(sim.cook_heightfield(rng.uniform(-0.2, 0, (15, 15)), (4, 4)))
    paddle = scene.add_kinematic(sim.Box((8, 1, 0.2)), position=(0, 1, -14))
    scene.add_static(sim.Shape(sim.Box((3, 1, 3)), trigger=True))
    places = np.mgrid[-12:13, :4, -10:10].reshape(3, -1).T * 0.95 + (0, 0.6, 0)
    kinds = rng.choice(len(SOLIDS), len(places), p=(0.4, 0.3, 0.24, 0.03, 0.03))
    for kind, solid in enumerate(SOLIDS):
        shape = sim.Shape(
            solid, material=sim.Material(restitution=0.3 * (kind == 1)), report_contacts=kind == 2
        )
        chosen = places[kinds == kind]
        actors = scene.add_many(
            sim.ActorSpec((shape,)), chosen, spins=rng.normal(size=chosen.shape)
        )
        scene.add_joint(sim.Spherical(), actors[0], actors[1], actors[1].position)
    for n in range(40):
        name = ("coupe", "offroader")[n % 2]
        start = Start((2.5 * (n % 20) - 24, 1.0, (-22, 14)[n // 20]))
        add_vehicle(scene, load_vehicle(name).params, start).drive(throttle=1, steer=n / 80)
    return scene, paddle


def story_of(threads, solver="tgs"):
    (scene, paddle), story = crowd(threads, solver), []
    for step in range(40):
        paddle.move_to((0, 1, -14 + 0.15 * step))
        story.append((scene.step(DT).events, scene.state_hash()))
    with scene._gate as core:
        assert core.world.solver.regions == 4
    return story


@pytest.mark.parametrize("solver", ["tgs", "pgs"])
def test_any_number_of_threads_gives_the_same_bits_and_events(solver):
    alone = story_of(1, solver)
    assert {"contact_begin", "trigger_enter"} <= {it.kind for events, _ in alone for it in events}
    with ThreadPoolExecutor(2) as pool:  # The two scenes also run at once.
        assert list(pool.map(story_of, (2, 5), (solver, solver))) == [alone, alone]


def test_a_snapshot_of_a_crowd_goes_on_alike_with_other_threads():
    first, second = crowd(2)[0], sim.Scene(threads=3)
    first.step(DT, 21)
    second.restore(first.snapshot())
    first.threads = 1
    first.step(DT, 15), second.step(DT, 15)
    assert (first.state_hash(), second.threads) == (second.state_hash(), 3)


def paving(threads, jointed):
    """Three layers of bricks, each lying on four, which outgrow the cache and have no joints."""
    scene = sim.Scene(threads=threads)
    scene.add_static(sim.Plane())
    brick = sim.ActorSpec((sim.Shape(sim.Box((0.45, 0.25, 0.45))),))
    for layer in range(3):
        places = np.mgrid[: 39 - layer, :1, : 39 - layer].reshape(3, -1).T
        scene.add_many(brick, places + np.array([0.5 * layer, 0.26 + 0.51 * layer, 0.5 * layer]))
    loner = scene.add_dynamic(sim.Sphere(0.5), position=(-9, 0.5, 0))
    if jointed:  # One joint sends the whole scene through the solver's general loop.
        scene.add_joint(sim.Spherical(), None, loner, loner.position)
    scene.step(DT, 20)
    return scene


def test_a_crowd_of_contacts_alone_rests_as_any_other_with_the_same_bits_on_any_threads():
    alone, shared, general = paving(1, False), paving(3, False), paving(1, True)
    assert alone.state_hash() == shared.state_hash()
    both = alone.read_actors()[1:-1], general.read_actors()[1:-1]
    assert not np.array_equal(both[0]["position"], both[1]["position"])
    for bricks in both:
        error = abs((bricks["position"] + (0.25, 0, 0.25)) % 0.5 - 0.25)  # From where it was laid.
        assert bricks["awake"].all() and abs(bricks["velocity"]).max() < 0.005
        assert error[:, 1].max() < 0.001 and error.max() < 0.003


def test_threads_share_an_array_of_rays():
    scene, origins = crowd(1)[0], np.random.default_rng(1).uniform((-15, 5, -15), 15, (5000, 3))
    alone = scene.raycast_many(origins, (0.1, -1, 0))
    scene.threads = 3
    assert scene.raycast_many(origins, (0.1, -1, 0)).tobytes() == alone.tobytes()
    for row in range(0, 5000, 100):
        assert scene.raycast(origins[row], (0.1, -1, 0)).distance == alone["distance"][row]


def test_a_direction_too_short_to_measure_is_refused():
    scene = sim.Scene()
    scene.add_static(sim.Sphere(0.4))
    assert scene.raycast_many((0, 5, 0), (0, -1e-150, 0))["distance"] == pytest.approx([4.6])
    for cast in scene.raycast, scene.raycast_many:
        with pytest.raises(sim.ParameterError, match="cannot be zero"):
            cast((0, 5, 0), (0, -3e-162, 0))


@pytest.mark.parametrize("count", [0, 33, 1.5, "2", None])
def test_an_impossible_count_is_refused(count):
    with pytest.raises(sim.ParameterError, match="threads"):
        sim.Scene(threads=count)


def test_the_threads_end_with_their_scene():
    before, scene = set(threading.enumerate()), sim.Scene(threads=3)
    scene.step(DT)
    started = set(threading.enumerate()) - before
    del scene
    gc.collect()
    for thread in started:
        thread.join(60)
    assert started and not any(thread.is_alive() for thread in started)
