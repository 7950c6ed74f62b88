"""Looking back, taking over, and saving what has happened."""

import random
import subprocess
import sys

import numpy as np
import pytest
from msgspec.structs import replace

from sandbox.documents.scene_file import load_scene
from sandbox.timeline.live import Live
from sandbox.timeline.past import edit_log, history
from sandbox.timeline.past.edit_log import EditLog, Entry
from sandbox.timeline.past.errands import Errands, Urgency, finish
from sandbox.timeline.recorder import Recorder
from sandbox.timeline.recording import Recording
from sandbox.timeline.replay import Replay
from sandbox.timeline.run import Run
from sandbox.timeline.traces import Traces
from sandbox.timeline.verify import first_difference
from sandbox.timeline.what_if.board import WhatIf
from sim.vehicle import Commands, Drive, Tune
from tests.display import wait_for
from tests.sandbox.timeline.drives import OPEN_GROUND, contents, drive, eventful_drive


@pytest.fixture
def forgetful(monkeypatch):
    """Budgets that hold a few frames and a few checkpoints."""
    monkeypatch.setattr(history, "FRAME_BYTES", 200_000)
    monkeypatch.setattr(history, "CHECKPOINT_BYTES", 1_000_000)
    monkeypatch.setattr(history, "CHECKPOINT_SECONDS", 0.25)
    monkeypatch.setattr(edit_log, "BLOCK", 64)


def take_over(live, step):
    WhatIf(live).take_over(step)
    live.tick(None)


@pytest.mark.parametrize("name", ["playground", "platforms", "machines", "terrain"])
def test_a_frame_that_was_not_kept_comes_again_with_the_same_bits(name, forgetful):
    live = Live(Run(load_scene(name)))
    frames = eventful_drive(live, 400)
    assert not live.history.frames.get(300)
    for step in [*random.Random(1).sample(range(400), 25), *range(40, 30, -1), 0]:
        assert contents(live.frame(step)) == contents(frames[step]), step


def test_memory_stays_within_its_budget_and_checkpoints_stay_spread(forgetful):
    live = Live(Run(OPEN_GROUND))
    drive(live, 1200, "forward", "left")
    assert live.history.frames.size <= history.FRAME_BYTES
    marks = live.history.checkpoints.until(1200)
    assert 3 <= len(marks) < 10
    assert live.history.checkpoints.size <= max(
        history.CHECKPOINT_BYTES, 3 * marks[-1].checkpoint.size
    )
    assert np.diff([it.step for it in marks]).max() <= 2.2 * 1200 / (len(marks) - 1)


def test_a_log_gives_what_a_list_would(forgetful):
    chance, entries, log = random.Random(2), [], EditLog()
    for step in range(300):
        for late in sorted(chance.choices([False, True], k=chance.randrange(4))):
            edits = Drive(1, Commands(steer=chance.random())), Tune(1, "a", chance.random())
            entries.append(Entry(step, late, chance.choice(edits)))
    log.extend(entries)
    for step in range(0, 300, 7):
        wanted = [it for it in entries if it.step < step or (it.step == step and not it.late)]
        skipped = chance.randrange(len(wanted) + 1)
        assert list(log.since(skipped, step)) == wanted[skipped:]
        assert (log.count_by(step), list(log.cut(step).since(0, 999))) == (len(wanted), wanted)


def test_in_the_background_nothing_waits_and_plots_fill_in(forgetful):
    live = Live(Run(OPEN_GROUND))
    frames = drive(live, 300, "forward")
    live.errands.start()
    live.moment(0.0), live.seek(120)
    assert live.moment(0.0).frame.step == 300
    assert live.status == "Simulating that moment again"
    traces, speeds = Traces(live), [it.vehicles["speed"][0] for it in frames]

    def is_drawn():
        traces.show(step := live.moment(0.0).frame.step, live.player)
        return step == 120 and traces.of_vehicle("speed").tolist() == speeds

    wait_for(is_drawn, "the past")
    live.close()


def test_the_past_plays_loops_and_pauses_at_the_present():
    live = Live(Run(OPEN_GROUND))
    drive(live, 100, "forward")
    live.seek(70), live.toggle_pause()
    shown = [(live.tick(), live.moment(0.2).frame.step)[1] for _ in range(4)]
    assert (shown, live.paused, live.editable) == ([82, 94, 100, 100], True, True)
    live.marked = range(20, 51)
    live.toggle_loop()
    assert [live.moment(0.2).frame.step for _ in range(5)] == [32, 44, 20, 32, 44]


@pytest.mark.parametrize("name", ["playground", "platforms"])
def test_taking_over_is_the_same_as_having_driven_so_and_the_old_future_stays(name, forgetful):
    live, straight = Live(Run(load_scene(name))), Live(Run(load_scene(name)))
    for it in live, straight:
        drive(it, 30)
        it.reset(everything=True)  # The routes then no longer go by the step.
    old = drive(live, 200)
    take_over(live, 130)
    assert (live.steps[-1], live.paused, "driving key" in live.status) == (130, True, True)
    drive(straight, 100)
    straight._take_controls()
    new, wanted = drive(live, 60, "forward", "left"), drive(straight, 60, "forward", "left")
    assert contents(new[-1]) == contents(wanted[-1])
    assert new[-1].state_hash != old[159].state_hash

    (branch,) = live.branches
    assert contents(branch.frame(190)) == contents(old[159])
    WhatIf(live).go_to(branch), live.tick(None)
    assert (contents(live.latest), len(live.branches)) == (contents(old[-1]), 1)
    assert contents(live.branches[0].frame(190)) == contents(new[-1])


def test_taking_over_ends_only_the_players_script():
    document = load_scene("playground")
    first = document.vehicles[0]
    other = type(first)(first.vehicle, (40.0, 0.0, 0.0), script=first.script)
    document = replace(document, vehicles=(first, other))
    live, untouched = Live(Run(document)), Live(Run(document))
    drive(live, 200)
    take_over(live, 50)
    cars, wanted = drive(live, 200, "backward")[-1].vehicles, drive(untouched, 250)[-1].vehicles
    assert cars["throttle"][1] == wanted["throttle"][1] != 0.0
    assert cars["speed"][0] < 0.0 < wanted["speed"][0]


def test_what_is_saved_plays_and_is_simulated_again_from_its_scene(
    tmp_path, forgetful, monkeypatch
):
    monkeypatch.setattr(history, "SECONDS", 3.0)
    live, path = Live(Run(load_scene("terrain"))), tmp_path / "saved.mcap"
    eventful_drive(live, 200)
    take_over(live, 150)
    frames = eventful_drive(live, 400, seed=3)
    live.bookmark(300, "The spin"), live.bookmark(10, "Too early")
    live.save_past(path, live.steps)
    recording = Recording(path)
    assert (recording.steps, recording.bookmarks) == (range(220, 401), {300: "The spin"})
    assert [recording.frame(it).state_hash for it in recording.steps] == [
        frames[it].state_hash for it in recording.steps
    ]
    assert first_difference(recording) is None


def test_a_save_that_fails_says_so_and_leaves_no_file(tmp_path):
    live = Live(Run(OPEN_GROUND))
    drive(live, 5)
    live.save_past(tmp_path / "missing" / "saved.mcap", live.steps)
    assert "saved.mcap: No such file" in live.notices.pop()
    assert not list(tmp_path.iterdir())


def test_a_file_that_is_being_written_goes_on_in_another_after_taking_over(tmp_path):
    run = Run(OPEN_GROUND)
    live = Live(run, Recorder(tmp_path / "run.mcap", run))
    drive(live, 60, "forward")
    take_over(live, 30)
    drive(live, 20, "backward")
    live.close()
    first, second = (Recording(tmp_path / it) for it in ("run.mcap", "run-2.mcap"))
    assert (first.steps, second.steps) == (range(61), range(30, 51))
    assert (first_difference(first), first_difference(second)) == (None, None)


RESTORING = """
import random, sys
from pathlib import Path
from sandbox.timeline.past.errands import finish
from sandbox.timeline.recording import Recording
from sandbox.timeline.replay import Replay
from sandbox.timeline.run import Run

recording = Recording(Path(sys.argv[1]))
replay, run, checked = Replay(recording), Run(recording.document, scripted=False), 0
for step in random.Random(19).sample(recording.steps, 20):
    history = finish(replay.fork(step))
    run.restore(finish(history.checkpoint_at(step)))
    edits = list(replay.entries(step, recording.steps[-1]))[::-1]
    for later in range(step + 1, recording.steps.stop):
        while edits and edits[-1].step < later:
            run.scene.apply(edits.pop().edit)
        run.advance()
        assert run.scene.state_hash() == recording.frame(later).state_hash, (step, later)
        checked += 1
assert not replay.notices, replay.notices
print(checked)
"""


def test_any_frame_of_a_long_recording_is_restored_whole_in_a_new_process(tmp_path):
    run, path = Run(load_scene("skid_pad")), tmp_path / "run.mcap"
    live = Live(run, Recorder(path, run, waits=True))
    gears = {it.vehicles["gear"][0] for it in eventful_drive(live, 3600, seed=5).values()}
    live.close()
    assert len(gears) > 2
    done = subprocess.run([sys.executable, "-c", RESTORING, path], capture_output=True, text=True)
    assert (done.stderr, int(done.stdout or 0) > 20_000) == ("", True)


def test_a_recording_is_taken_over_as_a_live_run_with_its_past(tmp_path):
    run, path = Run(OPEN_GROUND), tmp_path / "run.mcap"
    live = Live(run, Recorder(path, run))
    frames = drive(live, 120, "forward", "left")
    live.close()
    replay = Replay(Recording(path))
    WhatIf(replay).take_over(80)
    again = replay.successor
    assert (contents(again.latest), contents(again.frame(20))) == (
        contents(frames[79]),
        contents(frames[19]),
    )
    assert drive(again, 90, "backward")[-1].vehicles["speed"][0] < 0.0


def test_errands_do_the_most_urgent_and_only_the_latest_of_a_kind():
    done, told = [], []

    def job(name):
        yield
        done.append(name)
        if name == "bad":
            raise ZeroDivisionError("no")

    errands = Errands(told.append)
    errands.started = True
    for key, urgency, name in (1, 2, "stale"), (2, 3, "owed"), (1, 2, "new"), (3, 0, "bad"):
        errands.want(key, Urgency(urgency), job(name))
    errands.start()
    wait_for(lambda: len(done) == 3, "the errands")
    errands.close()
    assert (done, "ZeroDivisionError: no" in told[0]) == (["bad", "new", "owed"], True)
    assert finish(job("at once")) is None
