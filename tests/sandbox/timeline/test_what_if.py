"""Variants, against fresh runs that were never rewound."""

import numpy as np
import pytest

import sim
from sandbox.documents.overrides import overridden
from sandbox.documents.scene_file import load_scene
from sandbox.timeline.live import Live
from sandbox.timeline.past.errands import finish
from sandbox.timeline.recorder import Recorder
from sandbox.timeline.recording import Recording
from sandbox.timeline.replay import Replay
from sandbox.timeline.run import Run
from sandbox.timeline.what_if.board import WhatIf
from sandbox.timeline.what_if.changes import changes_of, step_rate, timing_for
from sandbox.timeline.what_if.figures import figures_of
from sandbox.timeline.what_if.ghosts import RecordingGhost
from sim.parameters.validation import plain
from sim.vehicle import Drive, Tune
from tests.display import wait_for
from tests.sandbox.timeline.drives import OPEN_GROUND, contents, drive, eventful_drive

SOFT = "wheels.*.suspension.stiffness", 9000.0


def scripted(name, steps):
    live = Live(Run(load_scene(name) if isinstance(name, str) else name))
    return live, [live.latest, *drive(live, steps)]


def variant_of(source, first, last, *edits):
    source.marked, what_if = range(first, last + 1), WhatIf(source)
    variant = what_if.begin()
    for edit in edits:
        variant.submit(edit)
    what_if.keep_up()
    assert not variant.problem
    return what_if, variant


def figures(what_if):
    tracks = [what_if.track, *(it.track for it in what_if.ghosts)]
    return {it.name.partition(" for")[0]: it.values for it in figures_of(tracks)}


@pytest.mark.parametrize("name", ["playground", "platforms", "machines"])
def test_with_no_change_it_is_the_original_bit_for_bit(name):
    live = Live(Run(load_scene(name)))
    frames = eventful_drive(live, 300, seed=4)
    what_if, variant = variant_of(live, 47, 290)
    for step in range(47, 291):
        assert contents(variant.history.frame(step)) == contents(frames[step])
    assert figures(what_if)["First differs"] == [None, None]


@pytest.mark.parametrize(
    "change",
    [
        lambda car: Tune(car, *SOFT),
        lambda car: Tune(car, "chassis.mass", 2500.0),
        lambda _: sim.Configure("solver.type", "pgs"),
        lambda _: sim.Configure("timing", plain(timing_for(60, 4))),
        lambda _: sim.Configure("timing", plain(timing_for(60, 0.5))),
    ],
)
def test_with_a_change_it_is_a_fresh_run_with_that_change(change):
    live, frames = scripted("playground", 400)
    edit, fresh = change(live.player.id), Run(live.document)
    fresh.advance(100), fresh.scene.apply(edit)
    wanted = [fresh.frame()] + [(fresh.advance(), fresh.frame())[1] for _ in range(300)]
    what_if, variant = variant_of(live, 100, 400, edit)
    assert [variant.history.frame(it.step).state_hash for it in wanted] == [
        it.state_hash for it in wanted
    ]
    assert wanted[-1].state_hash != frames[-1].state_hash
    finish(variant.preview(what_if.original))  # The quick track comes from a tape, not from frames.
    assert variant.track.path.tolist() == [it.vehicles["position"][0].tolist() for it in wanted]
    assert variant.track.wheels["load"].tolist() == [it.wheels["load"].tolist() for it in wanted]


@pytest.mark.parametrize("factor", [0.5, 2.0, 4.0])
def test_another_step_size_is_a_scene_of_that_rate_with_the_same_inputs(factor):
    live = Live(Run(OPEN_GROUND))
    drive(live, 60, "forward"), drive(live, 60, "forward", "left")
    timing = timing_for(60, factor)
    _, variant = variant_of(live, 0, 120, sim.Configure("timing", plain(timing)))
    other = Run(overridden(OPEN_GROUND, f"rate={60 * factor}"), scripted=False)
    for entry in live.entries(0, 120):
        other.advance(int(entry.step * factor) - other.scene.steps)
        other.scene.apply(entry.edit)
    other.advance(int(120 * factor) - other.scene.steps)
    assert variant.track.path[-1] == pytest.approx(other.frame().vehicles["position"][0], abs=1e-9)
    assert step_rate(timing, 60) == pytest.approx(60 * factor)


def test_a_change_outlasts_the_originals_own_edit_of_it_and_a_refused_one_is_left_out():
    live = Live(Run(OPEN_GROUND))
    drive(live, 30, "forward")
    car = live.player.id
    live.submit(Tune(car, "engine.peak_torque", 100.0)), live.submit(Tune(car, "chassis.mass", 999))
    drive(live, 30, "forward")
    what_if, variant = variant_of(live, 10, 60, Tune(car, "engine.peak_torque", 500.0))
    refused = variant.submit(Tune(car, "engine.peak_torque", -1.0))
    what_if.keep_up()
    params = variant.history.frame(60).tuning.vehicles[car]
    assert (params.engine.peak_torque, params.chassis.mass) == (500, 999)
    assert "engine.peak_torque" in str(refused.exception())


def test_the_table_agrees_with_the_frames():
    live, frames = scripted("jump", 420)
    what_if, variant = variant_of(live, 0, 420, Tune(live.player.id, *SOFT))
    table, own = figures(what_if), [variant.history.frame(it) for it in range(421)]
    for column, run in enumerate((frames, own)):
        places = np.array([it.vehicles["position"][0] for it in run])
        speeds = [it.vehicles["speed"][0] for it in run]
        distance = np.linalg.norm(np.diff(places, axis=0), axis=1).sum()
        assert table["Distance"][column] == pytest.approx(distance, rel=0.01)
        assert table["Top speed"][column] == pytest.approx(3.6 * max(speeds))
    assert table["Bottom-outs"][1] > table["Bottom-outs"][0]
    assert max(table["Time"]) == pytest.approx(7.0)
    assert table["First differs"][1] == pytest.approx(1 / 60)
    (line, *_) = changes_of(live.cast, what_if.track.tuning, variant.tuning)
    assert line.startswith("suspension.stiffness: ")
    assert " to 9000, wheels 0 1" in line


def test_the_driver_keeps_to_the_line_that_the_same_steering_would_leave():
    live = Live(Run(OPEN_GROUND))
    for keys in ["forward"], ["forward"], ["left"], ["forward"], ["right"], ["forward"]:
        drive(live, 45 if keys[0] != "forward" else 100, *keys)
    weak = Tune(live.player.id, "steering.max_angle", 0.3)
    what_if, variant = variant_of(live, 60, live.steps[-1], weak)
    open_loop = figures(what_if)["Furthest apart"][1]
    variant.follow_line(True), what_if.keep_up()
    assert open_loop > 8.0
    assert figures(what_if)["Furthest apart"][1] < 2.0
    what_if.adopt(variant), live.tick(None)
    assert drive(live, 20, "backward")[-1].vehicles["brake"][0] == 1.0


def test_an_adopted_variant_is_the_run_and_the_original_is_its_ghost(tmp_path):
    live, frames = scripted("playground", 300)
    what_if, variant = variant_of(live, 150, 250, Tune(live.player.id, *SOFT))
    end = variant.history.frame(250)
    what_if.adopt(variant), live.tick(None), what_if.keep_up()
    assert (contents(live.latest), live.editable) == (contents(end), True)
    assert contents(live.frame(20)) == contents(frames[20])
    assert [it.name for it in what_if.ghosts] == ["First drive"]
    assert figures(what_if)["First differs"][1] == pytest.approx(151 / 60)


def test_the_solver_makes_no_difference_to_a_cruise_and_one_to_a_stack():
    live = Live(Run(OPEN_GROUND))
    drive(live, 300, "forward")
    what_if, _ = variant_of(live, 60, 300, sim.Configure("solver.type", "pgs"))
    assert figures(what_if)["Furthest apart"][1] < 1e-6
    live, _ = scripted("pyramid", 30)
    what_if, _ = variant_of(live, 10, 30, sim.Configure("solver.type", "pgs"))
    table = figures(what_if)
    assert table["First differs"][1] == pytest.approx(11 / 60)
    assert table["Deepest overlap"][0] != table["Deepest overlap"][1]


def test_in_the_background_it_ends_on_the_last_value_of_a_drag():
    live, _ = scripted("playground", 200)
    live.errands.start()
    live.seek(100)
    what_if, car = WhatIf(live), live.player.id
    for torque in range(300, 400, 5):
        what_if.target.submit(Tune(car, "engine.peak_torque", float(torque)))
        what_if.keep_up()
    (variant,), fresh = what_if.variants, Run(live.document)
    fresh.scene.apply(Tune(car, "engine.peak_torque", 395.0)), fresh.advance(200)

    def is_done():
        what_if.keep_up()
        return variant.track and variant.track.poses and not what_if.is_busy(variant)

    wait_for(is_done, "the variant")
    live.close()
    assert variant.history.frame(200).state_hash == fresh.frame().state_hash


def recorded(path, steps, *edits):
    run = Run(load_scene("playground"))
    live = Live(run, Recorder(path, run))
    for edit in edits:
        live.submit(edit(live.player.id))
    frames = drive(live, steps)
    live.close()
    return Replay(Recording(path)), frames


def test_a_recording_has_variants_and_another_recording_as_its_ghost(tmp_path):
    replay, frames = recorded(tmp_path / "a.mcap", 200)
    other, softer = recorded(tmp_path / "b.mcap", 150, lambda car: Tune(car, *SOFT))
    what_if, variant = variant_of(replay, 90, 200)
    assert contents(variant.history.frame(200)) == contents(frames[-1])
    what_if.add(ghost := RecordingGhost(other)), what_if.keep_up()
    assert figures(what_if)["First differs"] == [None, None, 1.5]
    replay.seek(120)
    assert ghost.moment(replay.moment(0.0), 60).frame.state_hash == softer[119].state_hash
    replay.seek(170)
    assert ghost.moment(replay.moment(0.0), 60) is None


def test_a_recording_whose_hashes_differ_goes_on_from_its_frames_and_says_so(tmp_path):
    run, path = Run(OPEN_GROUND), tmp_path / "a.mcap"
    run.scene.apply(Drive(run.cast.vehicles[0].id, sim.vehicle.Commands(steer=0.3, throttle=1.0)))
    run.scene.apply(sim.SetVelocity(run.cast.vehicles[0].id, (0, 0, 9), (0, 0, 0)))  # Not recorded.
    live = Live(run, Recorder(path, run))
    drive(live, 240, "forward", "left")
    live.close()
    replay = Replay(Recording(path))
    what_if, _ = variant_of(replay, 120, 240)
    assert "another hash" in replay.notices.pop()
    assert figures(what_if)["Furthest apart"][1] < 0.1
