import math
import threading

import pytest

import sim
from sim.scene.taps import observe_edits
from tests.helpers import DT, UNIT_BOX, scene_with_ground


@pytest.fixture
def scene():
    scene = scene_with_ground()
    scene.add_dynamic(UNIT_BOX, position=(0, 3, 0), spin=(1, 2, 3))
    return scene


def hold_the_step(scene):
    """Make the worker wait for the event before it steps."""
    with scene._gate as core:
        release, run = threading.Event(), core.pipeline.run
        core.pipeline.run = lambda *count: release.wait() and run(*count)
    return release


def test_simulate_and_fetch_equal_step_and_so_does_a_run_of_steps(scene):
    start, hashes = scene.snapshot(), set()
    for advance in (
        lambda: [scene.step(DT) for _ in range(80)],
        lambda: scene.step(DT, 80),
        lambda: [(scene.simulate(DT), scene.fetch_results()) for _ in range(80)],
    ):
        scene.restore(start)
        advance()
        hashes.add(scene.state_hash())
        assert (scene.steps, scene.time) == (80, pytest.approx(80 * DT))
    assert len(hashes) == 1


def test_simulate_returns_before_the_step_is_done_and_can_be_polled(scene):
    release = hold_the_step(scene)
    scene.simulate(DT)
    assert scene.fetch_results(block=False) is None
    release.set()
    assert scene.fetch_results().events == []
    assert scene.steps == 1


def test_the_scene_is_closed_until_results_are_fetched(scene):
    box, saved = scene.actor(2), scene.snapshot()
    scene.simulate(DT)
    for use in (
        lambda: scene.add_dynamic(UNIT_BOX),
        box.remove,
        lambda: box.position,
        lambda: scene.restore(saved),
        lambda: scene.step(DT),
        lambda: scene.simulate(DT),
        lambda: scene.configure("solver.type", "pgs"),
        lambda: scene.raycast((0, 9, 0), (0, -1, 0)),
        scene.flush_edits,
    ):
        with pytest.raises(sim.SceneBusyError, match="fetch_results"):
            use()
    scene.fetch_results()
    assert (scene.steps, len(scene.read_actors())) == (1, 2)
    with pytest.raises(RuntimeError, match="simulate"):
        scene.fetch_results()


def test_buffered_edits_wait_for_the_results_and_one_failure_spares_the_rest(scene):
    release = hold_the_step(scene)
    scene.simulate(DT)
    added = scene.submit(sim.AddActor(sim.ActorSpec((sim.Shape(UNIT_BOX),), position=(9, 9, 9))))
    failed = scene.submit(sim.RemoveActor(77))
    scene.submit(sim.SetVelocity(2, (1, 0, 0), (0, 0, 0)))
    scene.submit(sim.ApplyImpulse(2, (0, 0, 2000)))
    assert not scene.fetch_results(block=False)
    assert not added.done()
    release.set()
    scene.fetch_results()
    assert scene.actor(added.result()).position == (9, 9, 9)
    assert isinstance(failed.exception(), sim.UnknownIdError)
    assert scene.actor(2).velocity == (1, 0, 2)


def test_edits_from_many_threads_all_arrive_in_each_threads_order(scene):
    seen = []
    observe_edits(scene, lambda _, edit: seen.append(edit.linear))

    def submit_all(sender):
        for order in range(300):
            scene.submit(sim.ApplyImpulse(2, (sender, order, 0)))

    threads = [threading.Thread(target=submit_all, args=(sender,)) for sender in range(4)]
    for thread in threads:
        thread.start()
    while any(thread.is_alive() for thread in threads):
        scene.simulate(DT)
        scene.fetch_results()
    scene.step(DT)
    for sender in range(4):
        assert [order for who, order, _ in seen if who == sender] == list(range(300))


@pytest.mark.parametrize(
    "misuse",
    [
        lambda scene: scene.step(math.nan),
        lambda scene: scene.step(0.0),
        lambda scene: scene.step(DT, -1),
        lambda scene: scene.simulate(-DT),
        lambda scene: scene.add_dynamic(sim.Sphere(0.0)),
        lambda scene: scene.add_dynamic(sim.Plane()),
        lambda scene: scene.add_dynamic(),
        lambda scene: scene.add_dynamic(UNIT_BOX, mass=-1),
        lambda scene: scene.add_dynamic(UNIT_BOX, postion=(0, 1, 0)),
        lambda scene: scene.add_dynamic(UNIT_BOX, position=(0, math.inf, 0)),
        lambda scene: scene.add_dynamic(UNIT_BOX, rotation=(0, 0, 0, 0)),
        lambda scene: scene.add_dynamic("box"),
        lambda scene: scene.actor(1).set_velocity((1, 0, 0)),
        lambda scene: scene.actor(2).set_pose((0, 1)),
        lambda scene: scene.submit(sim.ApplyImpulse(2, (math.nan, 0, 0))),
        lambda scene: scene.configure("solver.position_iterations", 0),
        lambda scene: scene.raycast((0, 0, 0), (0, 0, 0)),
    ],
)
def test_bad_values_are_refused_and_change_nothing(scene, misuse):
    before = scene.state_hash()
    with pytest.raises(sim.ParameterError):
        misuse(scene)
    assert scene.state_hash() == before
    scene.step(DT)


def test_a_handle_to_a_removed_actor_raises_even_when_its_row_is_used_again(scene):
    box = scene.actor(2)
    box.remove()
    assert scene.add_dynamic(UNIT_BOX).id == 3
    with pytest.raises(sim.UnknownIdError, match="removed"):
        _ = box.position


def test_an_actor_keeps_its_own_frame_apart_from_its_centre_of_mass():
    scene = sim.Scene(sim.Settings(gravity=(0, 0, 0)))
    actor = scene.add_dynamic(
        sim.Shape(sim.Sphere(1), position=(2, 0, 0)), position=(0, 5, 0), mass=10
    )
    assert (actor.position, actor.mass) == ((0, 5, 0), pytest.approx(10))
    actor.apply_impulse((0, 0, 8), point=(3, 5, 0))
    assert (*actor.velocity, *actor.spin) == pytest.approx((0, 0, 0.8, 0, -2, 0))
