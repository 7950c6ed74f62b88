from collections import Counter

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured

import sim
from sim.jit.tables import tables_in
from tests.helpers import DT, python
from tests.sim.scene import chaos


def hashes_of(scene, seeds):
    return [(chaos.disturb(scene, seed), scene.state_hash())[1] for seed in seeds]


def test_a_storm_of_edits_leaves_everything_finite_and_above_the_ground():
    scene = chaos.begin()
    hashes = hashes_of(scene, range(400))
    actors = scene.read_actors()
    assert len(set(hashes)) == 400
    assert np.isfinite(structured_to_unstructured(actors)).all()
    assert actors["position"][:, 1].min() > -0.5


def test_a_storm_ends_each_contact_and_trigger_that_it_begins():
    scene, lasting = chaos.begin(), Counter()
    events = [event for seed in range(200) for event in chaos.disturb(scene, seed).events]
    scene.configure("timing", sim.Timing())
    for number in scene.read_actors()["id"]:
        scene.actor(int(number)).remove()
    for event in events + scene.step(DT).events:
        kind, first, second = event.kind, event.first, event.second
        if kind.startswith(("contact", "trigger")):
            pair = kind.partition("_")[0], first, second
            lasting[pair] += 1 if kind.endswith(("begin", "enter")) else -1
            assert lasting[pair] >= 0
    assert {pair[0] for pair in lasting} == {"contact", "trigger"} and not any(lasting.values())


def test_capacity_never_changes_a_result():
    tight, ample = chaos.begin(), chaos.begin()
    with ample._gate as core:
        for root in (core.world, *(system.root for system in core.systems.values())):
            for table in tables_in(root):
                table.make_room(2000)
    assert hashes_of(tight, range(150)) == hashes_of(ample, range(150))


def test_a_snapshot_holds_all_that_the_future_depends_on():
    scene, saved = chaos.begin(), []
    hashes = []
    for seed in range(120):
        saved.append(scene.snapshot())
        hashes += hashes_of(scene, [seed])
    for start in (0, 37, 80, 111):
        for target in (scene, sim.Scene()):  # One has a past, and the other has nothing.
            target.restore(saved[start])
            assert hashes_of(target, range(start, 120)) == hashes[start:]


def test_restoring_takes_away_a_system_that_came_later():
    scene, empty = chaos.begin(), sim.Scene()
    scene.restore(empty.snapshot())
    assert scene.state_hash() == empty.state_hash()


def test_reading_changes_nothing():
    scene = chaos.begin()
    (*_, last) = hashes_of(scene, range(40))
    scene.read_contacts(), scene.raycast((0, 9, 0), (0, -1, 0)), scene.snapshot()
    assert scene.state_hash() == last


def test_code_for_the_plainest_processor_with_bounds_checks_gives_the_same_bits():
    done = python("-m", chaos.__name__, 300, NUMBA_CPU_NAME="generic", NUMBA_BOUNDSCHECK="1")
    assert done.stdout.strip() == chaos.hash_after(300), done.stderr


def test_plain_python_gives_the_same_bits():
    done = python("-m", chaos.__name__, 14, NUMBA_DISABLE_JIT="1")
    assert done.stdout.strip() == chaos.hash_after(14), done.stderr
