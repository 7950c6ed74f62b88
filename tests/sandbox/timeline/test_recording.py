import dataclasses
import json
import re
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import get_args

import jsonschema
import numpy as np
import pytest
from mcap.reader import NonSeekingReader, make_reader

import sim
from sandbox import InputError
from sandbox.documents.scene_file import Prop, SceneDocument, load_scene
from sandbox.documents.systems import SYSTEMS
from sandbox.timeline import handwork, recording_format, scripts, stored_values
from sandbox.timeline.frame import TABLES, Tuning
from sandbox.timeline.live import Live
from sandbox.timeline.recorder import Recorder, RecordingWriter
from sandbox.timeline.recording import Recording
from sandbox.timeline.recording_format import AnyEdit
from sandbox.timeline.replay import Replay
from sandbox.timeline.run import Run
from sandbox.timeline.verify import first_difference, likely_cause
from sim.parameters.channels import Channel, reading_dtype
from sim.parameters.validation import plain
from sim.scene.taps import observe_edits
from sim.vehicle import Tune
from tests.places import ROOT, SAMPLES
from tests.test_docs import blocks_of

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


def test_the_stock_reader_finds_every_message_by_the_index_and_each_fits_its_schema(recorded):
    with recorded[0].open("rb") as file:
        reader = make_reader(file, validate_crcs=True)
        summary, messages = reader.get_summary(), list(reader.iter_messages())
        second = list(reader.iter_messages("/frames", starting_at=10**9, ending_before=2 * 10**9))
        file.seek(0)
        assert len(list(NonSeekingReader(file, validate_crcs=True).iter_messages())) == len(
            messages
        )
    topics = Counter(channel.topic for _, channel, _ in messages)
    assert (topics["/frames"], topics["/scene"], len(second)) == (STEPS + 1, 1, 60)
    assert topics["/inputs"] > 50 and topics["/tuning"] == 3
    assert summary.statistics.message_count == len(messages) and len(summary.chunk_indexes) > 4
    validators = {
        it.id: jsonschema.Draft202012Validator(json.loads(it.data))
        for it in summary.schemas.values()
        if it.encoding == "jsonschema"
    }
    for schema, channel, message in messages:
        if channel.topic != "/frames":
            validators[schema.id].validate(json.loads(message.data))
    first_edit = next(message for _, channel, message in messages if channel.topic == "/edits")
    assert json.loads(first_edit.data) == {
        "edit": "Tune",
        "vehicle": 15,
        "path": "engine.peak_torque",
        "value": 500,
    }
    assert first_edit.log_time == round(40e9 / 60)


def test_the_example_in_the_docs_reads_channels_with_only_stock_libraries(recorded, monkeypatch):
    path, live = recorded
    monkeypatch.chdir(path.parent)
    (example,), names = blocks_of(ROOT / "docs" / "recordings.md", "python"), {}
    assert not re.search(r"(from|import) (sim|sandbox)", example)
    exec(example, names)
    frames = [live.frame(step) for step in range(STEPS + 1)]
    assert names["times"] == pytest.approx(np.arange(STEPS + 1) / 60)
    assert names["speeds"] == [np.float32(it.vehicles["speed"][0]) for it in frames]
    assert names["loads"] == [np.float32(it.wheels["load"][2]) for it in frames]


def test_frames_may_begin_long_after_the_edits_and_show_those_of_their_own_step(tmp_path):
    run, edits, frames = Run(load_scene(SAMPLES / "scene_v1.toml")), [], []
    observe_edits(run.scene, lambda *made: edits.append(made))
    for step in range(1, 151):
        run.advance()
        if step % 40 == 0:
            run.scene.apply(sim.ApplyImpulse(5, (9, 0, 0)))
        frames.append(run.frame())
    with closing(RecordingWriter(tmp_path / "late.mcap", run.document)) as writer:
        for made in edits:
            writer.add_edit(*made)
        for frame in frames[99:]:
            writer.add_frame(
                dataclasses.replace(frame, state_hash="") if frame.step % 7 == 0 else frame
            )
        for bookmark in (140, "Zoë"), (110, "first"), (120, "gone"), (120, ""):
            writer.add_bookmark(*bookmark)
        with pytest.raises(ValueError, match="in the place of frame 151"):
            writer.add_frame(frames[0])
    recording = Recording(tmp_path / "late.mcap")
    assert (recording.steps, list(recording.edits())) == (range(100, 151), edits)
    assert list(recording.bookmarks.items()) == [(110, "first"), (140, "Zoë")]
    assert (recording.frame(105).state_hash, first_difference(recording)) == ("", None)
    with pytest.raises(IndexError):
        recording.frame(99)


def test_threads_read_it_at_once(recorded, monkeypatch):
    monkeypatch.setattr("sandbox.timeline.recording._OPEN_CHUNKS", 1)
    recording, steps = Recording(recorded[0]), np.random.default_rng(4).integers(STEPS, size=800)
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda step: recording.frame(step).state_hash, steps.tolist()))
    assert found == [recorded[1].frame(step).state_hash for step in steps]


def test_a_mesh_is_stored_once_and_compressed_however_often_it_is_used(tmp_path):
    heights = np.round(np.random.default_rng(5).random((300, 300)), 2)
    shapes = (sim.Shape(sim.cook_heightfield(heights, (1.0, 1.0))),)
    sizes = []
    for copies in (0, 3):
        run = Run(SceneDocument(actors=(Prop(shapes=shapes, motion="static"),) * copies))
        with closing(Recorder(tmp_path / "mesh.mcap", run)):
            for _ in range(copies):
                run.scene.apply(
                    added := sim.AddActor(sim.ActorSpec(shapes=shapes, motion="static"))
                )
        sizes.append((tmp_path / "mesh.mcap").stat().st_size)
    recording = Recording(tmp_path / "mesh.mcap")
    assert (recording.document, list(recording.edits())) == (run.document, [(0, added)] * 3)
    assert sizes[1] - sizes[0] < heights.nbytes / 3


def test_it_plays_in_a_release_with_other_channels_and_tables(recorded, tmp_path, monkeypatch):
    first, *middle, _ = TABLES["wheels"]
    wheels = (Channel("wear", 3, "m", "Gone since."), *middle, first)
    tables = {"ghosts": wheels, **TABLES, "wheels": wheels}
    del tables["contacts"]
    seen = recorded[1].frame(100)
    rows = np.full(4, 7.0, reading_dtype(wheels))
    for it in [first, *middle]:
        rows[it.name] = seen.wheels[it.name]
    with monkeypatch.context() as patch:
        patch.setattr("sandbox.timeline.recorder.tables_with", lambda _: tables)
        with closing(RecordingWriter(tmp_path / "old.mcap", recorded[1].document)) as writer:
            writer.add_frame(dataclasses.replace(seen, wheels=rows, extras={"ghosts": rows}))
    frame = Recording(tmp_path / "old.mcap").frame(100)
    assert frame.wheels.dtype == seen.wheels.dtype and not len(frame.contacts)
    for it in [first, *middle]:
        assert np.array_equal(frame.wheels[it.name], seen.wheels[it.name].astype("f4"))
    lacking = TABLES["wheels"][-1].name
    assert seen.wheels[lacking].any() and not frame.wheels[lacking].any()
    assert np.array_equal(frame.actors["position"], seen.actors["position"].astype("f4"))


def test_it_plays_in_a_release_with_other_parameters_and_edits(tmp_path, monkeypatch):
    def as_another_release_has_it(value):
        data = json.loads(json.dumps(plain(value)))
        if "settings" in data:
            data["settings"]["solver"] |= {"type": "xpbd", "warmth": 1}
            del data["settings"]["gravity"]
        for actor in data.get("actors", ()):
            actor["shapes"][0]["gloss"] = 1
        for params in data["vehicles"].values() if isinstance(value, Tuning) else ():
            params["engine"]["turbo"] = 2
        return data | {"edit": "Teleport"} if isinstance(value, sim.Configure) else data

    with monkeypatch.context() as patch:
        patch.setattr(stored_values, "plain", as_another_release_has_it)
        patch.setattr(recording_format, "engine_version", lambda: "9.9")
        live = record(tmp_path / "other.mcap")
    recording = Recording(tmp_path / "other.mcap")
    assert recording.document == live.document
    assert recording.frame(50).tuning == live.frame(50).tuning
    assert recording.ignored_parameters == [
        "actors.*.shapes.*.gloss",
        "settings.solver.type",
        "settings.solver.warmth",
        "vehicles.*.engine.turbo",
    ]
    assert "gloss" in recording.notices[0] and "engine 9.9" in likely_cause(recording)
    with pytest.raises(InputError, match=r"cannot read an edit at step 60.* 9\.9 .*Teleport"):
        first_difference(recording)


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
    assert len(list(recording.edits())) == 31


def test_a_replay_plays_in_real_time_between_frames_and_stops_at_its_end(recorded):
    replay = Replay(Recording(recorded[0]))
    moment = replay.moment(100.25 / 60)
    assert (moment.before.step, moment.frame.step, moment.share) == (100, 101, pytest.approx(0.25))
    start, end = (frame.vehicles["position"][0] for frame in (moment.before, moment.frame))
    assert moment.blend("vehicles", "position")[0] == pytest.approx(0.75 * start + 0.25 * end)
    assert (replay.moment(60.0).frame.step, replay.paused) == (STEPS, True)
    replay.toggle_pause()
    assert replay.moment(0.0).frame.step == 0


def test_a_recording_can_hold_every_public_edit():
    packages = (
        sim,
        sim.vehicle,
        *(sys.modules[it.making.__module__.rpartition(".")[0]] for it in SYSTEMS),
    )
    public = [getattr(module, name) for module in packages for name in module.__all__]
    public += [*vars(handwork).values(), *vars(scripts).values()]
    edits = {it for it in public if isinstance(it, type) and issubclass(it, sim.Edit)}
    assert edits - {sim.Edit} == set(get_args(AnyEdit))


def test_the_manual_names_every_kind_of_edit_as_it_is_stored():
    """A class that is renamed must keep its tag, or older files would not be simulated again."""
    table = (ROOT / "docs" / "recordings.md").read_text().partition("### Edits")[2]
    named = {it for row in table.split("\n| ") for it in re.findall(r"`([A-Z]\w+)`", row)}
    assert {it.__struct_config__.tag for it in get_args(AnyEdit)} == named | {"Drive"}
