"""Fluids in scene files, and the bundled scenes."""

import numpy as np
import pytest

from sandbox import InputError
from sandbox.cli.prepare import prepare_project
from sandbox.documents.changes import Roster
from sandbox.documents.describing import described
from sandbox.documents.recasting import recast_document
from sandbox.documents.scene_file import load_scene
from sandbox.documents.toml_writing import write_document
from sandbox.timeline.live import Live
from sandbox.timeline.run import Run
from sim import RemoveActor, Scene
from sim.scene.members import member_tables
from tests.places import ROOT
from tests.sandbox.fluid.basins import basin, tally
from tests.sim.fluid.test_state import busy
from tests.test_docs import blocks_of

HEADER = 'format = "jounce-scene"\nversion = 1\n'


def frame_at(scene, seconds):
    run = Run(load_scene(scene) if isinstance(scene, str) else scene)
    run.advance(round(seconds * 60))
    return run.frame()


def test_a_written_scene_reads_back_and_runs_alike(tmp_path):
    write_document(path := tmp_path / "basin.toml", scene := basin("settings.gravity=[0, -9, 0]"))
    assert load_scene(path) == scene
    assert frame_at(load_scene(path), 0.3).state_hash == frame_at(scene, 0.3).state_hash


def test_a_scripts_fluids_are_described_as_they_were_made():
    busy(scene := Scene())
    run = Run(described(scene, "Mine", 60)[0])
    run.advance(20), scene.step(1 / 60, 20)
    wanted = member_tables(scene)["particles"]["position"]
    assert run.frame().table("particles")["position"] == pytest.approx(wanted)


def test_a_scene_that_is_saved_without_a_carrier_leaves_its_emitter_idle():
    live = Live(Run(basin()))
    live.submit(RemoveActor(live.cast.actors[1].id))
    live.tick()
    saved = recast_document(live.document, Roster(live.cast, live.latest.tuning.changes), {})
    assert (
        tally(frame_at(saved, 0.2), 1)["emitted"] == 0 < tally(frame_at(basin(), 0.2), 1)["emitted"]
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("viscocity = 1", "fluids.0.*did you mean 'viscosity'"),
        ("spacing = nan", "fluids.0.spacing"),
        ('carriers = ["boat"]', "fluids.0.carriers.0.*'boat'; there is none"),
        ("emitters = [{ carrier = 0 }]", "fluids.0.emitters.0.carrier: the fluid lists 0 carriers"),
        ("blocks = [{ half_extents = [50, 50, 50] }]", "fluids.0.*the limit is 1,000,000"),
        ("priority = true\nreserve = 0", "fluids.0.*needs a reserve"),
    ],
)
def test_a_bad_entry_is_refused_by_file_and_field(text, message, tmp_path):
    (path := tmp_path / "bad.toml").write_text(f"{HEADER}[[fluids]]\n{text}\n")
    with pytest.raises(InputError, match=f"bad.toml.*{message}"):
        prepare_project(str(path), None, None, None)


def test_the_manuals_scene_pours_and_drains(tmp_path):
    (text,) = blocks_of(ROOT / "docs" / "fluids.md", "toml")
    (path := tmp_path / "example.toml").write_text(text)
    seen = tally(frame_at(load_scene(path), 2))
    assert seen["emitted"] > 100 and seen["drained"] > 100 and seen["particles"] > 100


def test_the_dam_breaks_once_its_gate_lifts():
    before, after = (frame_at("dam_break", it) for it in (0.3, 2))
    assert before.table("particles")["position"][:, 0].max() < -1.9
    assert after.table("particles")["position"][:, 0].max() > 3.3


def test_the_crates_float_in_the_order_of_their_densities():
    light, half, heavy, _, stone = frame_at("floating_crates", 5).actors["position"][-5:, 1]
    assert light > half > heavy > 0.5 and stone < 0.35


def test_the_ford_holds_the_car_back_but_lets_it_through():
    run, pushes = Run(load_scene("ford")), []
    for _ in range(90):
        run.advance(5)
        pushes.append(run.frame().table("fluid_loads")["force"][:, 2].sum())
    frame = run.frame()
    assert min(pushes) < -2000 and frame.vehicles["position"][0, 2] > 27
    assert tally(frame)["drained"] < 0.1 * tally(frame)["particles"]
    assert tally(frame, 1)["emitted"] > 1000


def test_wheels_spray_only_where_the_road_is_wet():
    dry, wet = (frame_at("wheel_spray", it) for it in (1, 4.5))
    assert dry.table("fluids")["particles"].tolist() == [0, 0]
    assert tally(wet)["particles"] > 1000 and tally(wet, 1)["particles"] == 0
    assert np.median(wet.table("particles")["position"][:, 2]) < wet.vehicles["position"][0, 2]
