import json
from typing import get_args

import numpy as np
import pytest
from mcap.reader import make_reader

import sim
from sandbox import InputError
from sandbox.documents.scene_file import load_scene
from sandbox.timeline import handwork, recording_format
from sandbox.timeline.frame import TABLES
from sandbox.timeline.live import Live
from sandbox.timeline.recorder import Recorder
from sandbox.timeline.recording import Recording
from sandbox.timeline.recording_format import AnyEdit
from sandbox.timeline.replay import Replay
from sandbox.timeline.run import Run
from sandbox.timeline.verify import first_difference
from sim.vehicle import Tune
from tests.places import SAMPLES

STEPS = 200


def record(path, meddle=lambda run: None):
    """Record a script, then keys, with edits of several kinds on the way."""
    run = Run(load_scene(SAMPLES / "scene_v1.toml"))
    live = Live(run, Recorder(path, run))
    events = {
        40: lambda: live.submit(Tune(live.cast.vehicles[0].id, "engine.peak_torque", 500)),
        60: lambda: live.submit(sim.Configure("solver.type", "pgs")),
        90: lambda: live.hold({"forward", "left"}),
        130: lambda: meddle(run),
        150: lambda: live.reset(everything=True),
    }
    for step in range(STEPS):
        events.get(step, lambda: None)()
        live.tick()
    live.close()
    return live


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    path = tmp_path_factory.mktemp("recorded") / "drive.mcap"
    return path, record(path)


def test_replayed_frames_are_the_live_ones(recorded):
    path, live = recorded
    recording = Recording(path)
    assert (recording.steps, recording.complete, recording.document) == (
        range(STEPS + 1),
        True,
        live.document,
    )
    for step in np.random.default_rng(1).permutation(STEPS + 1).tolist():
        stored, seen = recording.frame(step), live.frame(step)
        assert (stored.step, stored.state_hash, stored.tuning) == (
            step,
            seen.state_hash,
            seen.tuning,
        )
        for name in TABLES:
            assert np.array_equal(
                getattr(stored, name).view(float), getattr(seen, name).view(float).astype("f4")
            )


def test_it_verifies(recorded):
    assert first_difference(Recording(recorded[0])) is None


def test_an_edit_that_arrives_during_a_step_verifies(tmp_path):
    def submit_during_the_next_step(run):
        advance = run.advance
        run.advance = lambda: (run.scene.submit(sim.ApplyImpulse(5, (9, 0, 0))), advance())

    record(tmp_path / "raced.mcap", submit_during_the_next_step)
    assert first_difference(Recording(tmp_path / "raced.mcap")) is None


def test_a_change_that_was_not_recorded_is_found_at_its_step(tmp_path):
    def nudge_in_secret(run):
        with run.scene._gate as core:
            sim.ApplyImpulse(5, (1e-3, 0, 0)).apply(core)

    record(tmp_path / "meddled.mcap", nudge_in_secret)
    assert first_difference(Recording(tmp_path / "meddled.mcap")).step == 131


def test_the_stock_reader_finds_inputs_edits_and_frames(recorded):
    with recorded[0].open("rb") as file:
        messages = [
            (channel.topic, message) for _, channel, message in make_reader(file).iter_messages()
        ]
    assert sum(topic == "/frames" for topic, _ in messages) == STEPS + 1
    assert sum(topic == "/inputs" for topic, _ in messages) > 50
    first_edit = next(message for topic, message in messages if topic == "/edits")
    assert json.loads(first_edit.data) == {
        "edit": "Tune",
        "vehicle": 15,
        "path": "engine.peak_torque",
        "value": 500,
    }
    assert first_edit.log_time == round(40e9 / 60)


def test_a_file_cut_anywhere_plays_its_whole_chunks_or_is_refused(recorded, tmp_path):
    contents, cut, lengths = recorded[0].read_bytes(), tmp_path / "cut.mcap", set()
    for size in [0, 5, *np.random.default_rng(2).integers(len(contents) - 10, size=40).tolist()]:
        cut.write_bytes(contents[:size])
        try:
            recording = Recording(cut)
        except InputError:
            assert size < len(contents) / 4
            continue
        last = recording.steps[-1]
        assert not recording.complete
        assert recording.frame(last).state_hash == recorded[1].frame(last).state_hash
        lengths.add(last)
    assert lengths >= {0, 60, 120}


def test_damage_anywhere_is_reported_and_never_played(recorded, tmp_path):
    contents, refused = recorded[0].read_bytes(), 0
    for place in np.random.default_rng(3).integers(len(contents) - 20, size=40).tolist():
        (tmp_path / "bad.mcap").write_bytes(contents[:place] + b"\xff" * 8 + contents[place + 8 :])
        try:
            recording = Recording(tmp_path / "bad.mcap")
            assert all(
                recording.frame(it).state_hash == recorded[1].frame(it).state_hash
                for it in recording.steps
            )
        except InputError as error:
            assert "bad.mcap" in str(error)
            refused += 1
    assert refused > 20


def test_a_newer_format_and_a_foreign_file_are_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(recording_format, "VERSION", 2)
        record(tmp_path / "newer.mcap")
    with pytest.raises(InputError, match="version 2 is newer"):
        Recording(tmp_path / "newer.mcap")
    with pytest.raises(InputError, match="not a recording"):
        Recording(SAMPLES / "scene_v1.toml")


def test_the_sample_of_format_1_opens_whole():
    recording = Recording(SAMPLES / "recording_v1.mcap")
    frame = recording.frame(60)
    assert (recording.steps, recording.complete, recording.document.name) == (
        range(61),
        True,
        "Sample",
    )
    assert frame.vehicles["speed"][0] == pytest.approx(2.8886, abs=1e-4)
    assert frame.wheels["load"].sum() == pytest.approx(1350 * 9.81, rel=0.05)
    assert sum(isinstance(event, sim.Edit) for _, event in recording.events()) == 31


def test_a_replay_plays_in_real_time_between_frames_and_stops_at_its_end(recorded):
    replay = Replay(Recording(recorded[0]))
    moment = replay.moment(100.25 / 60)
    assert (moment.before.step, moment.frame.step, moment.share) == (100, 101, pytest.approx(0.25))
    start, end = (frame.vehicles["position"][0] for frame in moment[:2])
    assert moment.blend("vehicles", "position")[0] == pytest.approx(0.75 * start + 0.25 * end)
    assert (replay.moment(60.0).frame.step, replay.paused) == (STEPS, True)
    replay.toggle_pause()
    assert replay.moment(0.0).frame.step == 0


def test_a_recording_can_hold_every_public_edit():
    public = [getattr(module, name) for module in (sim, sim.vehicle) for name in module.__all__]
    public += vars(handwork).values()
    edits = {it for it in public if isinstance(it, type) and issubclass(it, sim.Edit)}
    assert edits - {sim.Edit} == set(get_args(AnyEdit))
