"""Cloth in scene files, runs, recordings and the past."""

import numpy as np
import pytest

import sim
from sandbox.documents.describing import described
from sandbox.documents.overrides import overridden
from sandbox.documents.scene_file import load_scene
from sandbox.timeline.handwork import Discard
from sandbox.timeline.in_force import InForce, edits_between
from sandbox.timeline.live import Live
from sandbox.timeline.parting import first_parting
from sandbox.timeline.past import history
from sandbox.timeline.profile import profiled_step
from sandbox.timeline.recorder import Recorder
from sandbox.timeline.recording import Recording
from sandbox.timeline.run import Run
from sandbox.timeline.verify import first_difference
from sandbox.timeline.what_if.changes import changes_of
from sim.cloth import MovePoint, TuneMember, cloth_of
from tests.helpers import python
from tests.sandbox.timeline.drives import contents, drive, eventful_drive
from tests.sandbox.timeline.test_what_if import scripted, variant_of
from tests.sim.cloth import fabrics as f

BANNER = overridden(load_scene("banner"), "vehicles.0.position=[0, 0, 16]")  # It tears within 2 s.


def after(name, seconds):
    run = Run(load_scene(name))
    cloths = [cloth_of(run.scene, it.id) for it in run.cast.members]
    before = cloths[0].positions
    run.advance(round(60 * seconds))
    return run, before, *cloths


def test_the_flag_streams_behind_its_car():
    run, _, flag = after("flag", 4.5)
    car, points = run.frame().vehicles[0], flag.positions
    assert car["speed"] > 8 and flag.read()["strain"] < 0.3
    assert np.ptp(points[:, 2]) > 1.2 and abs(points - car["position"]).max() < 4.2


def test_the_car_goes_through_the_banner():
    run, _, banner = after("banner", 6)
    assert run.frame().vehicles["position"][0, 2] > 35 and banner.read()["splits"] > 20
    assert banner.masses.sum() == pytest.approx(6 * 2.4 * banner.params.density)


def test_all_comes_to_rest_on_the_crates_and_in_the_hammock():
    run, _, sheet, hammock = after("drape", 15)
    assert not (sheet.read()["awake"] or hammock.read()["awake"])
    assert sheet.positions[:, 1].max() > 1.3 and run.frame().actors["position"][-1, 1] > 0.9


def test_the_barrel_keeps_its_dent():
    _, before, barrel = after("barrel", 8)
    assert not barrel.read()["awake"] and np.ptp(barrel.positions[:, 1]) > 0.55
    assert 0.6 < barrel.read()["volume"] / (np.pi * 0.3**2 * np.ptp(before[:, 1])) < 0.95


def record(path, stretch):
    live = Live(run := Run(BANNER), Recorder(path, run))
    banner = run.cast.members[0].id
    drive(live, 10), live.submit(TuneMember(banner, "stretch", stretch))
    drive(live, 10), live.submit(MovePoint(banner, 30, (0, 0.3, 20.1)))
    drive(live, 130), live.reset(everything=True), drive(live, 5), live.close()
    return live, Recording(path)


def test_a_recording_has_every_point_and_tear_and_verifies(tmp_path):
    live, recording = record(tmp_path / "a.mcap", 3000.0)
    for step in 0, 12, 150, 155:
        stored, seen = recording.frame(step), live.frame(step)
        assert stored.tuning == seen.tuning and bool(len(seen.table("cloth_corners"))) == (
            step == 150
        )
        for name in "cloths", "cloth_points", "cloth_corners", "cloth_loads":
            assert np.array_equal(
                stored.table(name).view(float), seen.table(name).view(float).astype("f4")
            )
    assert first_difference(recording) is None
    parting = first_parting(recording, record(tmp_path / "b.mcap", 2000.0)[1], 1e-6)
    assert parting.seconds == pytest.approx(11 / 60, abs=0.02)


def test_a_frame_that_was_not_kept_comes_again_with_the_same_bits(monkeypatch):
    monkeypatch.setattr(history, "FRAME_BYTES", 200_000)
    live = Live(Run(BANNER))
    frames = [live.latest, *drive(live, 150)]
    assert not live.history.frames.get(120) and len(frames[140].table("cloth_corners"))
    for step in 140, 20, 120, 0:
        assert contents(live.frame(step)) == contents(frames[step])


def test_a_what_if_with_no_change_is_the_original():
    frames = eventful_drive(live := Live(Run(load_scene("flag"))), 90, seed=4)
    _, variant = variant_of(live, 17, 80)
    assert contents(variant.history.frame(80)) == contents(frames[80])


def test_a_what_if_with_a_change_is_a_fresh_run_with_it():
    live, frames = scripted(BANNER, 150)
    edit, fresh = TuneMember(live.cast.members[0].id, "tear_strain", 0.0), Run(BANNER)
    fresh.advance(30), fresh.scene.apply(edit), fresh.advance(120)
    last = variant_of(live, 30, 150, edit)[1].history.frame(150)
    assert last.state_hash == fresh.frame().state_hash
    assert last.table("cloths")["splits"] == 0 < frames[150].table("cloths")["splits"]
    (change,) = changes_of(live.cast, frames[150].tuning, last.tuning)
    assert change.startswith("banner: ") and "tear" in change


def test_the_scene_in_force_has_the_tuning_and_no_pin_on_what_is_gone():
    live = Live(Run(loaded := load_scene("flag")))
    tuned = overridden(loaded, "cloths.0.wind.gusts=0.9")
    (edit,) = edits_between(live, loaded, tuned)
    live.submit(edit), live.tick()
    assert InForce(live).scene(live.latest.tuning) == tuned
    assert edits_between(live, tuned, overridden(tuned, "cloths.0.position=[0, 9, 0]")) is None
    live.submit(Discard(2)), live.tick()
    assert InForce(live).scene(live.latest.tuning).cloths[0].pins == ()


def test_a_scripts_cloth_is_described_as_it_was_made():
    scene = sim.Scene()
    weight = scene.add_dynamic(sim.Sphere(0.1), position=(0, -2.2, 0), mass=1)
    strip = f.strip(scene, pins=[f.below(-1, weight.id)])
    run = Run(described(scene, "Mine", 60)[0])
    run.advance(30), scene.step(1 / 60, 30)
    assert run.frame().table("cloth_points")["position"] == pytest.approx(strip.positions)


def test_the_profiler_has_its_stages():
    seconds = profiled_step(Run(BANNER))[1].seconds
    assert seconds["solve_cloth"] > 0 < seconds["find_cloth_contacts"]


WITHOUT_CLOTH = """
import sys
from sandbox.documents.scene_file import load_scene
from sandbox.timeline.live import Live
from sandbox.timeline.run import Run
from sandbox.ui.headless import Headless
with Headless(live := Live(Run(load_scene("machines"))), (320, 240)) as screen:
    live.tick(), screen.draw()
print(*sorted(it for it in sys.modules if "cloth" in it))
"""


def test_a_scene_without_cloth_imports_only_what_declares_it():
    declarations = "sim.cloth", "sim.cloth.edits", "sim.cloth.handles", "sim.cloth.parameters"
    assert python("-c", WITHOUT_CLOTH).stdout.split() == ["sandbox.documents.cloth", *declarations]
