"""Fluids are tuned, profiled, recorded, rewound and varied like everything else."""

import random

import numpy as np

from sandbox.timeline.live import Live
from sandbox.timeline.past import history
from sandbox.timeline.profile import profiled_step
from sandbox.timeline.recorder import Recorder
from sandbox.timeline.recording import Recording
from sandbox.timeline.run import Run
from sandbox.timeline.verify import first_difference
from sim import RemoveActor
from sim.fluid import AddParticles, Block, Pour, RestartMember, TuneMember
from tests.sandbox.fluid.basins import basin, tally
from tests.sandbox.timeline import drives
from tests.sandbox.timeline.test_history import take_over
from tests.sandbox.timeline.test_what_if import variant_of
from tests.sandbox.ui.hands import hands_on
from tests.sandbox.ui.test_tuning import enter

STEPS = 80


def contents(frame):
    return *drives.contents(frame), {name: it.tobytes() for name, it in frame.extras.items()}


def meddled_with(live):
    """Return the frame of each step of a run with every kind of edit."""
    water, fountain = (it.id for it in live.cast.members)
    edits = {
        10: TuneMember(water, "viscosity", 0.2),
        20: Pour(water, Block(position=(0, 1.5, 0), half_extents=(0.2, 0.2, 0.2))),
        30: AddParticles(fountain, ((0, 2, 0),)),
        40: TuneMember(water, "spacing", 0.125),
        50: RestartMember(fountain),
        60: RemoveActor(live.cast.actors[1].id),
    }
    frames = [live.latest]
    for step in range(STEPS):
        if step in edits:
            live.submit(edits[step])
        frames += drives.drive(live, 1)
    assert [tally(frames[it])["particles"] for it in (15, 25)] == [400, 464]
    assert tally(frames[45])["particles"] <= 8 * 3 * 8
    return frames


def test_a_recording_shows_and_repeats_the_run(tmp_path):
    live = Live(run := Run(basin()), Recorder(path := tmp_path / "basin.mcap", run))
    frames = meddled_with(live)
    live.close()
    recording = Recording(path)
    for seen in frames:
        stored = recording.frame(seen.step)
        assert (stored.tuning, stored.extras.keys()) == (seen.tuning, seen.extras.keys())
        for name, table in seen.extras.items():
            assert np.array_equal(stored.table(name).view(float), table.view(float).astype("f4"))
    assert first_difference(recording) is None


def test_a_frame_that_was_not_kept_comes_again(monkeypatch):
    monkeypatch.setattr(history, "FRAME_BYTES", 200_000)
    monkeypatch.setattr(history, "CHECKPOINT_SECONDS", 0.25)
    frames = meddled_with(live := Live(Run(basin())))
    assert not live.history.frames.get(35)
    for step in random.Random(0).sample(range(STEPS), 20):
        assert contents(live.frame(step)) == contents(frames[step]), step


def test_taking_over_goes_on_from_that_moment_with_its_tuning():
    meddled_with(live := Live(Run(basin())))
    take_over(live, 15)
    live.paused = False
    fresh = Run(basin())
    fresh.advance(10)
    fresh.scene.apply(TuneMember(fresh.cast.members[0].id, "viscosity", 0.2))
    fresh.advance(34), fresh.frame(), fresh.advance()  # A frame has the events since the last.
    assert contents(drives.drive(live, 30)[-1]) == contents(fresh.frame())


def test_a_variant_is_a_fresh_run_with_its_change():
    live, fresh = Live(Run(basin())), Run(basin())
    original = drives.drive(live, 90)[-1]
    _, variant = variant_of(
        live, 20, 90, edit := TuneMember(live.cast.members[0].id, "density", 3e3)
    )
    fresh.advance(20), fresh.scene.apply(edit), fresh.advance(70)
    varied = variant.history.frame(90)
    assert contents(varied) == contents(fresh.frame())
    assert varied.actors["position"][1, 1] > original.actors["position"][1, 1] + 0.03


def test_a_reset_brings_back_the_blocks():
    live = Live(Run(basin()))
    first = live.latest.table("particles")
    drives.drive(live, 40)
    live.paused = True
    live.reset(everything=True)
    live.tick()
    assert live.latest.table("particles").tobytes() == first.tobytes()


def test_the_profiler_has_their_stages():
    stages = {"renew_particles", "gather_packets", "move_particles", "push_bodies"}
    _, profile = profiled_step(Run(basin()))
    assert all(profile.seconds[it] > 0 for it in stages)


def test_the_panel_tunes_undoes_and_restarts():
    with hands_on(live := Live(Run(basin())), (1280, 1000)) as hands:
        water = live.cast.members[0]
        hands.open("Fluid")
        enter(hands, f"member #{water.id}:spacing", "0.2")
        assert tally(live.latest)["particles"] <= 5 * 2 * 5
        hands.press("z", ctrl=True)
        assert live.latest.tuning.member_params(water).spacing == 0.1
        hands.wait(20)
        hands.click(f"restart member {water.id}")
        assert tally(live.latest)["time"] < 0.1
