"""Single steps, the speed of time, profiling, and a run that fails."""

import math
from types import SimpleNamespace

import numpy as np
import pytest

import sim
from sandbox.documents.scene_file import load_scene
from sandbox.timeline import live as live_module
from sandbox.timeline import pacer
from sandbox.timeline.live import Live
from sandbox.timeline.profile import Tally, pace_of
from sandbox.timeline.recorder import Recorder
from sandbox.timeline.recording import Recording
from sandbox.timeline.replay import Replay
from sandbox.timeline.run import Run
from sandbox.timeline.verify import first_difference
from sim.jit import Record
from sim.scene.core import System
from sim.state.world import World
from sim.vehicle import Tune
from tests.display import wait_for
from tests.places import SAMPLES

SCENE = load_scene(SAMPLES / "scene_v1.toml")
BALL = 5


def tick(live, times=1):
    for _ in range(times):
        live.tick()
    return live.moment(0.0).frame


def poison(run, actor):
    with run.scene._gate as core:
        core.world.bodies[core.row_of(actor)].velocity = sim.Vec3(math.nan, 0.0, 0.0)


def test_single_steps_are_those_of_an_unbroken_run_and_the_past_is_not_simulated_again():
    unbroken, live = Live(Run(SCENE)), Live(Run(SCENE))
    tick(unbroken, 40), tick(live, 37)
    live.step_on(37)  # It only pauses.
    assert tick(live, 3).step == 37
    live.seek(35)
    shown = []
    for _ in range(5):
        live.step_on(live.moment(0.0).frame.step)
        shown.append((tick(live, 2).step, live.steps[-1]))
    assert shown == [(36, 37), (37, 37), (38, 38), (39, 39), (40, 40)]
    assert live.frame(40).state_hash == unbroken.frame(40).state_hash


def work_for(live, seconds, monkeypatch, each_wait=lambda now: None):
    """Run the worker's loop here, on a clock that only its waiting moves."""
    clock = SimpleNamespace(now=0.0)

    def wait(span):
        clock.now += max(span, 1e-9)
        each_wait(clock.now)
        return clock.now > seconds

    monkeypatch.setattr(live_module, "time", SimpleNamespace(perf_counter=lambda: clock.now))
    monkeypatch.setattr(pacer, "time", live_module.time)
    monkeypatch.setattr(live._pacer, "_closing", SimpleNamespace(wait=wait))
    live._pacer._work()


@pytest.mark.parametrize("speed", [0.05, 1.0, 4.0])
def test_the_worker_keeps_to_its_speed_with_the_same_steps(speed, monkeypatch):
    live, plain, shown = Live(Run(SCENE)), Run(SCENE), []
    live.speed = speed

    def look(now):
        moment = live.moment(0.0)
        shown.append((moment.frame.step - 1 + moment.share) / 60 - now * speed)

    work_for(live, 1.99, monkeypatch, look)
    assert live.steps[-1] == math.ceil(1.99 * 60 * speed)
    assert np.ptp(shown[2:]) < 1e-6  # What is drawn moves evenly, at that speed.
    plain.advance(live.steps[-1])
    assert live.frame(live.steps[-1]).state_hash == plain.frame().state_hash


def test_in_slow_motion_an_edit_does_not_wait_for_the_step(monkeypatch):
    live = Live(Run(SCENE))
    live.speed = 0.02

    def edit(now):
        if 0.09 < now < 0.11:
            live.submit(sim.Configure("solver.type", "pgs"))

    work_for(live, 0.15, monkeypatch, edit)
    assert (live.steps[-1], live.frame(1).tuning.settings.solver.type) == (1, "pgs")


def test_a_pause_is_not_caught_up_on(monkeypatch):
    live = Live(Run(SCENE))
    work_for(live, 2.0, monkeypatch, lambda now: setattr(live, "paused", 0.5 < now < 1.5))
    assert live.steps[-1] == pytest.approx(60, abs=2)


def test_a_replay_plays_at_its_speed_which_has_limits():
    replay = Replay(Recording(SAMPLES / "recording_v1.mcap"))
    replay.change_speed(-2)
    assert replay.moment(1.0).frame.step == 15
    for notches, speed in (-99, 0.02), (99, 8.0), (0, 1.0):
        replay.change_speed(notches)
        assert replay.speed == speed


@pytest.mark.parametrize("name", ["playground", "machines"])
def test_profiling_changes_no_hash(name):
    plain, timed = Live(Run(load_scene(name))), Live(Run(load_scene(name)))
    for step in range(90):
        timed.profiling = step % 30 >= 10
        assert tick(timed).state_hash == tick(plain).state_hash
    assert (len(plain.profiles), len(timed.profiles)) == (0, 20)
    assert timed.profiles[-1].seconds["solve"] > 0
    assert timed.profiles[-1].counts["awake"] == timed.frame(90).actors["awake"].sum()


def test_a_tally_gives_means_and_worsts_and_the_pace_is_simulated_time_over_real():
    tally = Tally([{"a": 0.001, "b": 0.004}, {"a": 0.003}])
    assert (tally.parts, tally.total) == ({"a": (2, 3), "b": (2, 4)}, (4, 5))
    steps = [SimpleNamespace(ended=it / 30) for it in range(5)]
    assert (pace_of(steps, 60), pace_of(steps[:1], 60), pace_of([], 60)) == (0.5, None, None)


@pytest.mark.parametrize(
    ("scene", "actor", "named"),
    [
        (SCENE, BALL, "of actor 5 (ball) is not finite"),
        (SCENE, 15, "of vehicle 15 (Sample"),
        (load_scene("ragdolls"), -1, "more of the actors"),
    ],
)
def test_a_blow_up_pauses_names_its_object_and_a_reset_goes_on_with_the_edits(scene, actor, named):
    run, fresh = Run(scene), Live(Run(scene))
    live = Live(run)
    for it in live, fresh:
        it.submit(sim.Configure("solver.position_iterations", 5))
        it.submit(sim.Configure("solver.position_iterations", 6))
        it.submit(sim.AddActor(sim.ActorSpec((sim.Shape(sim.Sphere(1.0)),), position=(0, 90, 0))))
    before, sound = tick(live, 20), tick(live, 10)
    poison(run, actor if actor > 0 else len(live.cast.actors))
    assert tick(live, 3) is sound
    assert ("blew up at step 31" in live.status, named in live.status) == (True, True), live.status
    for it in live, fresh:
        it.submit(sim.Configure("solver.velocity_iterations", 3))
    frame = tick(live, 2)
    assert (frame.step, frame.tuning.settings.solver.velocity_iterations) == (30, 3)
    assert frame.actors["position"].tobytes() == sound.actors["position"].tobytes()
    live.reset(everything=False)
    fresh.toggle_manual(), fresh.toggle_manual()  # A reset also takes the controls.
    frame, expected = tick(live, 60), tick(fresh, 60)
    assert (frame.step, live.status, frame.tuning) == (60, "", expected.tuning)
    assert frame.actors.tobytes() == expected.actors.tobytes()
    assert live.branches[0].frame(20).state_hash == before.state_hash


def test_after_a_blow_up_the_run_can_go_on_from_the_last_sound_step():
    run, unharmed = Run(SCENE), Live(Run(SCENE))
    live = Live(run)
    tick(live, 30)
    poison(run, BALL)
    assert tick(live, 3).step == 30
    live.toggle_pause()
    assert tick(live, 20).state_hash == tick(unharmed, 50).state_hash


@sim.kernel
def refuse_pgs(world: World) -> None:
    if world.settings.solver.type == "pgs":
        raise ArithmeticError("no PGS here")


class Nothing(Record):
    unused: int


class Fussy(System):
    stages_after = (refuse_pgs,)

    def __init__(self, core):
        super().__init__(core)
        self.root = Nothing()


def test_the_worker_outlives_an_exception_in_mid_step_and_the_recording_is_whole(tmp_path, capsys):
    run, path = Run(SCENE), tmp_path / "run.mcap"
    with run.scene._gate as core:
        core.system(Fussy)
    live, car = Live(run, Recorder(path, run)), run.cast.vehicles[0]
    tick(live, 5)
    live.submit(Tune(car.id, "engine.peak_torque", 400))
    live.submit(sim.Configure("solver.type", "pgs"))
    live.start()
    wait_for(lambda: live.notices, "the failure")
    assert "failed after step 5, with ArithmeticError: no PGS here" in live.status
    live.submit(sim.Configure("solver.type", "tgs"))
    live.reset(everything=True)
    wait_for(lambda: live.steps[-1] > 10, "more steps")
    live.close()
    assert live.frame(10).tuning.params_of(car).engine.peak_torque == 400
    assert "Traceback" in capsys.readouterr().err
    assert (Recording(path).complete, Recording(path).steps[-1]) == (True, 5)


def test_the_recording_of_a_blow_up_holds_the_step_that_blew_up(tmp_path):
    run, path = Run(SCENE), tmp_path / "run.mcap"
    live = Live(run, Recorder(path, run))
    tick(live, 5)
    poison(run, BALL)
    tick(live, 2)
    assert live.notices.pop() == "The recording goes on in run-2.mcap"
    live.close()
    assert first_difference(Recording(tmp_path / "run-2.mcap")) is None
    assert first_difference(Recording(path)).step == 6  # The poison was no edit.
