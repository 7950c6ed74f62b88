"""Recordings that were killed, cut, damaged or written to a bad disk."""

import errno
import io
import struct
import subprocess
import sys
import threading
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import zstandard
from mcap.reader import make_reader
from mcap.writer import Writer

from sandbox import InputError
from sandbox.documents.scene_file import load_scene
from sandbox.timeline import recording as reading
from sandbox.timeline import spool
from sandbox.timeline.chunk_file import MAGIC
from sandbox.timeline.recorder import Recorder
from sandbox.timeline.recording import Recording
from sandbox.timeline.run import Run
from sandbox.timeline.verify import first_difference
from tests.places import ROOT, SAMPLES

SCENE, STEPS = SAMPLES / "scene_v1.toml", 300


def drive(run, recorder, steps):
    hashes = []
    for _ in range(steps):
        run.advance()
        recorder.add_frame(frame := run.frame())
        hashes.append(frame.state_hash)
    return hashes


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    """Return a file's contents, its hashes, and its chunks as the stock reader finds them."""
    path, run = tmp_path_factory.mktemp("whole") / "whole.mcap", Run(load_scene(SCENE))
    recorder = Recorder(path, run, waits=True)
    hashes = [run.scene.state_hash(), *drive(run, recorder, STEPS)]
    recorder.close()
    contents = path.read_bytes()
    return contents, hashes, make_reader(io.BytesIO(contents)).get_summary().chunk_indexes


def end_of(chunk):
    return chunk.chunk_start_offset + chunk.chunk_length + chunk.message_index_length + 13


def all_hashes(recording):
    return [recording.frame(step).state_hash for step in recording.steps]


@pytest.mark.parametrize("padded", [False, True], ids=["cut", "zeros"])
def test_a_file_cut_anywhere_plays_to_its_last_whole_chunk(whole, tmp_path, padded):
    contents, hashes, chunks = whole
    rng, cut = np.random.default_rng(2), tmp_path / "cut.mcap"
    sizes = [0, 5, 8, 40, *rng.integers(end_of(chunks[-1]), size=40), len(contents) - 1]
    sizes += [*rng.integers(len(contents), size=10), end_of(chunks[3]), end_of(chunks[3]) - 4]
    for size in sizes:
        cut.write_bytes(contents[:size] + bytes(len(contents) + 9 - size) * padded)
        times = [it.message_end_time for it in chunks[1:] if end_of(it) <= size]
        if not times:
            with pytest.raises(InputError, match=r"cut\.mcap"):
                Recording(cut)
            continue
        recording = Recording(cut)
        assert all_hashes(recording) == hashes[: round(times[-1] * 60e-9) + 1]
        assert not recording.complete and "incomplete" in recording.notices[0]
    assert np.diff([it.message_end_time for it in chunks]).max() <= 1e9


def test_a_flipped_bit_anywhere_is_refused_at_once(whole, tmp_path):
    contents, _, chunks = whole
    rng, bad = np.random.default_rng(3), tmp_path / "bad.mcap"
    places = [*range(120), *rng.integers(len(contents) - 8, size=100)]
    places += range(end_of(chunks[2]) - 20, end_of(chunks[2]) + 60)
    for place in [*places, *range(len(contents) - 40, len(contents) - 8)]:
        flipped = bytearray(contents)
        flipped[place] ^= 1 << rng.integers(8)
        bad.write_bytes(flipped)
        with pytest.raises(InputError, match=r"bad\.mcap"):
            Recording(bad)


def test_damage_far_into_a_huge_file_is_found_when_it_is_reached(whole, tmp_path, monkeypatch):
    contents, hashes, chunks = whole
    monkeypatch.setattr(reading, "CHECKED_BYTES", 1000)
    flipped, bad = bytearray(contents), tmp_path / "bad.mcap"
    flipped[chunks[3].chunk_start_offset + 500] ^= 1
    bad.write_bytes(flipped)
    assert Recording(bad).frame(5).state_hash == hashes[5]
    for read in (lambda: all_hashes(Recording(bad)), lambda: Recording(bad, thorough=True)):
        with pytest.raises(InputError, match="damaged"):
            read()


def foreign_mcap():
    writer = Writer(file := io.BytesIO())
    writer.start()
    writer.add_message(writer.register_channel("/frames", "json", 0), 0, b"{}", 0)
    writer.finish()
    return file.getvalue()


def test_foreign_and_absurd_files_are_refused_in_little_memory(whole, tmp_path):
    head = whole[0][: whole[2][0].chunk_start_offset]
    bomb = spool.Spool(tmp_path / "bomb", {"version": "1", "engine": ""}, [], 60)
    with pytest.MonkeyPatch.context() as patch:
        claim = bytes.fromhex("28b52ffde0") + struct.pack("<Q", 2**40)
        patch.setattr(zstandard, "compress", lambda _: claim)
        for channel in range(1, 7):
            bomb.add(spool.Message(channel, 0, 0, b""))
        bomb.close()
    files = [
        (b"", "empty"),
        (b"\x89PNG\r\n\x1a\n" + bytes(99), "not a recording"),
        (foreign_mcap(), "not a Jounce recording"),
        (MAGIC + struct.pack("<BQ", 1, 2**62), "damaged"),
        (head + struct.pack("<BQ", 6, 2**40) + MAGIC, "damaged"),
        (head + struct.pack("<BQ", 9, 0) * 10**6 + MAGIC, "damaged"),
        ((tmp_path / "bomb").read_bytes(), "a size that Jounce does not write"),
    ]
    for contents, reason in files:
        (tmp_path / "odd.mcap").write_bytes(contents)
        tracemalloc.start()
        with pytest.raises(InputError, match=reason):
            Recording(tmp_path / "odd.mcap")
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 32 * 2**20
    with pytest.raises(InputError, match="not a recording"):
        Recording(tmp_path)


def wait_for_step(path, step):
    """The limit is only so that a failure ends."""
    for _ in range(1200):
        try:
            if Recording(path).steps[-1] >= step:
                return
        except InputError:
            pass
        time.sleep(0.05)
    pytest.fail(f"step {step} was never written")


def test_a_killed_run_leaves_a_recording_that_plays_and_verifies(tmp_path):
    path = tmp_path / "killed.mcap"
    command = [sys.executable, "-m", "sandbox", "run", SCENE, "--seconds", "9000", "--record", path]
    with subprocess.Popen(command, cwd=ROOT) as process:
        try:
            wait_for_step(path, 200)
        finally:
            process.kill()
    recording = Recording(path)
    assert (recording.complete, recording.steps[-1] >= 200) == (False, True)
    assert first_difference(recording) is None


def test_the_last_frames_and_edits_reach_the_disk_during_a_pause(tmp_path):
    run = Run(load_scene(SCENE))
    recorder = Recorder(path := tmp_path / "paused.mcap", run)
    hashes = drive(run, recorder, 3)
    wait_for_step(path, 3)
    assert all_hashes(Recording(path))[1:] == hashes
    recorder.close()


class Disk(io.FileIO):
    """It holds so many bytes, and writes only while it is ``ready``."""

    room = 2**40

    def __init__(self, path):
        super().__init__(path, "w")
        self.ready = threading.Event()
        self.ready.set()

    def write(self, contents):
        assert self.ready.wait(60)
        if super().write(contents[: max(self.room - self.tell(), 0)]) < len(contents):
            raise OSError(errno.ENOSPC, "No space left on device")
        return len(contents)


@pytest.fixture
def on_a_disk(tmp_path, monkeypatch):
    disk, run = Disk(path := tmp_path / "run.mcap"), Run(load_scene(SCENE))
    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", lambda *_: disk)
        recorder = Recorder(path, run)
    yield disk, run, recorder
    disk.ready.set()


def test_a_full_disk_is_reported_once_and_what_fitted_plays(on_a_disk, whole):
    disk, run, recorder = on_a_disk
    disk.room = disk.tell() + 100_000
    with pytest.raises(InputError, match=r"run\.mcap: No space left"):
        drive(run, recorder, STEPS)
        recorder.close()
    drive(run, recorder, 5)
    recorder.close()
    recording = Recording(recorder.path)
    assert (recording.complete, 48 <= recording.steps[-1] < STEPS) == (False, True)
    assert all_hashes(recording) == whole[1][: len(recording.steps)]


def test_steps_go_on_while_the_disk_hangs_and_nothing_is_lost(on_a_disk, whole):
    disk, run, recorder = on_a_disk
    disk.ready.clear()
    drive(run, recorder, STEPS)
    assert Recording(recorder.path).steps == range(1)
    disk.ready.set()
    recorder.close()
    recording = Recording(recorder.path)
    assert (recording.complete, all_hashes(recording)) == (True, whole[1])


def test_beyond_its_bound_the_queue_stops_the_recording_but_is_still_written(
    on_a_disk, whole, monkeypatch
):
    disk, run, recorder = on_a_disk
    monkeypatch.setattr(spool, "QUEUE_BYTES", 2**18)
    disk.ready.clear()
    with pytest.raises(InputError, match=r"too slow, and fell 0\.25 MB behind"):
        drive(run, recorder, STEPS)
    disk.ready.set()
    recorder.close()
    recording = Recording(recorder.path)
    assert not recording.complete and 0 < run.scene.steps - recording.steps[-1] <= 60
    assert all_hashes(recording) == whole[1][: len(recording.steps)]


def test_a_writer_that_may_wait_outlasts_the_bound(tmp_path, whole, monkeypatch):
    monkeypatch.setattr(spool, "QUEUE_BYTES", -1)
    run = Run(load_scene(SCENE))
    recorder = Recorder(tmp_path / "run.mcap", run, waits=True)
    drive(run, recorder, STEPS)
    recorder.close()
    assert all_hashes(Recording(recorder.path)) == whole[1]
