"""What must, and must not, come along when a run goes over to another history."""

from pathlib import Path

import pytest

from sandbox import InputError
from sandbox.documents.scene_file import load_scene
from sandbox.timeline.handwork import GRIP, Bearing, LetGo, Pull, Put
from sandbox.timeline.live import Live
from sandbox.timeline.recorder import Recorder
from sandbox.timeline.recording import Recording
from sandbox.timeline.run import Run
from sandbox.timeline.what_if.board import WhatIf
from sim.vehicle import Tune
from tests.display import wait_for
from tests.sandbox.timeline.drives import OPEN_GROUND, contents, drive


def test_taking_over_in_the_middle_of_a_drag_lets_go():
    live = Live(Run(OPEN_GROUND))
    live.submit(Pull(live.player.id, (0, 0, 0), (300, 4, 0))), drive(live, 60)
    live.submit(LetGo()), drive(live, 10)
    WhatIf(live).take_over(50), live.tick(None)
    frames = drive(live, 120, "forward")
    assert GRIP not in live.latest.joints["id"] and live.latest.vehicles["position"][0, 1] < 1
    live.history.forget_frames()
    assert contents(live.frame(frames[60].step)) == contents(frames[60])


def test_taking_over_a_variant_has_its_numbers_and_its_place():
    live = Live(Run(OPEN_GROUND))
    drive(live, 120, "forward")
    live.marked, what_if = range(10, 121), WhatIf(live)
    variant = what_if.begin()
    variant.submit(Tune(live.player.id, "engine.peak_torque", 150.0)), what_if.keep_up()
    wanted = contents(variant.history.frame(80))
    what_if.take_over(80), live.tick(None)
    assert contents(live.latest) == wanted
    drive(live, 20, "forward")
    assert live.stretch == range(10, 81)  # It does not grow, so no variant begins at every step.


def test_the_file_being_recorded_cannot_be_saved_over(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    live = Live(run := Run(OPEN_GROUND), Recorder(tmp_path / "drive.mcap", run))
    drive(live, 10)
    with pytest.raises(InputError, match="being recorded"):
        live.save_past(Path("drive.mcap"), live.steps)
    drive(live, 10), live.close()
    assert Recording(tmp_path / "drive.mcap").steps == range(21)


def test_a_reset_after_a_failure_keeps_static_actors_where_they_were_put():
    live = Live(Run(load_scene("playground")))
    wall = [it for it in live.cast.actors if it.spec.motion == "static"][1]
    live.submit(Put(((wall.id, Bearing(((5.0, 1.0, 5.0), (0.0, 0.0, 0.0, 1.0)))),)))
    places = drive(live, 5)[-1].tuning.places
    live.failure = "Something"
    live.reset(everything=True), live.tick(), live.tick()
    assert (live.latest.step, live.latest.tuning.places, len(places)) == (2, places, 1)


def test_the_worker_outlives_a_failure_that_simulating_again_repeats(monkeypatch, capsys):
    live = Live(Run(OPEN_GROUND))
    drive(live, 130, "forward")
    live.submit(Tune(live.player.id, "engine.peak_torque", 150.0)), drive(live, 10, "forward")

    def fail(*_):
        raise MemoryError

    with monkeypatch.context() as patch:
        patch.setattr(Run, "advance", fail), patch.setattr(Run, "play", fail)
        live.start()
        wait_for(lambda: live.latest.step == 120 and live.latest.tuning.vehicles, "the edit")
    assert "MemoryError" in live.status
    live.toggle_pause()
    wait_for(lambda: live.latest.step > 125, "more steps")
    live.close()
    assert live.latest.tuning.params_of(live.player).engine.peak_torque == 150
