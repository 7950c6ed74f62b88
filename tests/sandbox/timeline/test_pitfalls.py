"""What users report of other engines' recordings. Run as a module, it restores some frames."""

import dataclasses
import os
import sys
from collections import defaultdict
from contextlib import closing
from pathlib import Path

import numpy as np
from PIL import Image

import sim
from sandbox.documents.scene_file import load_scene
from sandbox.timeline.chunk_file import ChunkFile
from sandbox.timeline.recorder import Recorder, RecordingWriter
from sandbox.timeline.recording import Recording
from sandbox.timeline.run import Run
from sim.vehicle import Commands, Drive, Tune
from tests.helpers import python
from tests.places import SAMPLES


def count_matches_after_restoring(recording, starts):
    edits, last = defaultdict(list), recording.steps[-1]
    for step, edit in recording.edits():
        edits[step].append(edit)
    hashes = [recording.frame(step).state_hash for step in recording.steps]

    def play(scene):
        while scene.steps < last:
            for edit in edits[scene.steps]:
                scene.apply(edit)
            scene.step(1 / recording.document.rate)
            yield scene.state_hash() == hashes[scene.steps]

    scene = Run(recording.document, scripted=False).scene
    snapshots = [scene.snapshot() for _ in play(scene) if scene.steps in starts]
    matches = 0
    for snapshot in snapshots:
        (scene := sim.Scene()).restore(snapshot)
        matches += sum(play(scene))
    return matches


def test_after_restoring_any_frame_in_a_new_process_every_later_hash_matches(tmp_path):
    run, gears = Run(load_scene(SAMPLES / "scene_v1.toml")), set()
    car = run.cast.vehicles[0].id
    edits = {
        600: Tune(car, "engine.peak_torque", 420),
        1200: sim.Configure("solver.type", "pgs"),
        1800: sim.ApplyImpulse(5, (900, 900, 0)),
        2400: Drive(car, Commands(brake=1.0)),
        2800: Drive(car, Commands(throttle=0.8, steer=-0.3)),
    }
    with closing(Recorder(tmp_path / "minute.mcap", run, waits=True)) as recorder:
        for step in range(3600):
            if step in edits:
                run.scene.apply(edits[step])
            run.advance()
            recorder.add_frame(frame := run.frame())
            gears.add(frame.vehicles["gear"][0])
    starts = np.random.default_rng(19).choice(range(1, 3600), 20, replace=False)
    done = python("-m", __name__, recorder.path, *starts)
    assert {1, 2} <= gears
    assert done.stdout.strip() == str((3600 - starts).sum()), done.stderr


def test_half_an_hour_on_a_heightfield_is_read_only_where_it_is_wanted(tmp_path, monkeypatch):
    """The benchmark of recordings times this. Here ten seconds of frames are used over again."""
    run, path, last = Run(load_scene("hills")), tmp_path / "long.mcap", 30 * 60 * 60
    frames = [(run.advance(), run.frame())[1] for _ in range(600)]
    with closing(RecordingWriter(path, run.document)) as writer:
        for step in range(last + 1):
            writer.add_frame(dataclasses.replace(frames[step % 600], step=step))
    assert path.stat().st_size < 100e6

    unpacked, messages = [], ChunkFile.messages
    monkeypatch.setattr(ChunkFile, "messages", lambda *it: unpacked.append(1) or messages(*it))
    for complete in (True, False):
        unpacked.clear()
        recording = Recording(path)
        assert (recording.complete, bool(recording.notices)) == (complete, not complete)
        share = recording.steps[-1] / last
        assert share == 1 if complete else 0.4 < share < 0.6
        for step in np.random.default_rng(21).choice(recording.steps, 20).tolist():
            assert recording.frame(step).state_hash == frames[step % 600].state_hash
        assert len(unpacked) <= 3 + 20  # The scene, the tuning and the last frame, then one a seek.
        picture = tmp_path / f"{complete}.png"
        done = python("-m", "sandbox", "shot", path, "--size", "640x360", "-o", picture)
        assert (done.returncode, "incomplete" in done.stderr) == (0, not complete), done.stderr
        assert np.array(Image.open(picture)).std() > 20
        del recording
        os.truncate(path, path.stat().st_size // 2)


if __name__ == "__main__":
    print(count_matches_after_restoring(Recording(Path(sys.argv[1])), set(map(int, sys.argv[2:]))))
