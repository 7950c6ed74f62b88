"""Characters, bots and networks are recorded, rewound, varied and saved like everything else."""

import random

import numpy as np
import pytest

import sim
from sandbox.analysis.drive.findings import drive_findings
from sandbox.documents.overrides import overridden
from sandbox.documents.scene_file import load_scene
from sandbox.timeline.in_force import InForce
from sandbox.timeline.live import Live
from sandbox.timeline.past import history
from sandbox.timeline.recorder import Recorder
from sandbox.timeline.recording import Recording
from sandbox.timeline.run import Run
from sandbox.timeline.verify import first_difference
from sim import RemoveActor, SetPose
from sim.scene.members import TuneMember
from tests.sandbox.fluid.test_timeline import contents
from tests.sandbox.timeline.drives import drive
from tests.sandbox.timeline.test_history import take_over
from tests.sandbox.timeline.test_what_if import variant_of

SCENES = ["walkabout", "doorway", "derby"]


def played(live):
    frames = [live.latest, *drive(live, 330), *drive(live, 40, "forward", "left")]
    return frames + drive(live, 110, "handbrake")


def named(live, name):
    return next(it.id for it in live.cast.actors if it.prop.name == name)


@pytest.mark.parametrize("name", SCENES)
def test_a_recording_shows_and_repeats_the_run(name, tmp_path):
    live = Live(
        run := Run(load_scene(name)), Recorder(path := tmp_path / "a.mcap", run, waits=True)
    )
    frames = played(live)
    live.close()
    recording = Recording(path)
    for seen in frames[::20]:
        stored = recording.frame(seen.step)
        assert stored.extras.keys() == seen.extras.keys()
        for table, rows in seen.extras.items():
            assert np.array_equal(stored.table(table).view(float), rows.view(float).astype("f4"))
    assert first_difference(recording) is None


@pytest.mark.parametrize("name", SCENES)
def test_a_frame_that_was_not_kept_comes_again(name, monkeypatch):
    monkeypatch.setattr(history, "FRAME_BYTES", 200_000)
    frames = played(live := Live(Run(load_scene(name))))
    assert not live.history.frames.get(300)
    for step in random.Random(0).sample(range(480), 12):
        assert contents(live.frame(step)) == contents(frames[step]), step


@pytest.mark.parametrize("name", SCENES)
def test_it_goes_on_from_the_past_and_from_a_reset(name):
    frames = played(live := Live(Run(load_scene(name))))
    take_over(live, 200)
    assert contents(live.latest)[-1] == contents(frames[200])[-1]
    live.paused = False
    drive(live, 60)
    live.reset(everything=True)
    after = drive(live, 120)[-1]
    assert not live.failure and not any("could not" in it for it in live.notices)
    crates = [it.id for it in live.cast.actors if it.prop.name == "crate"]
    places = (it.actors["position"][it.rows(crates)] for it in (frames[0], after))
    assert abs(np.subtract(*places)).max() < 0.03


def test_the_doorway_is_blocked_and_the_bots_go_on_by_other_ways():
    live = Live(Run(load_scene("doorway")))
    frames = drive(live, 1200)
    feet = np.array([it.table("characters")["position"][1:] for it in frames])
    steps, bots = np.nonzero(np.diff(np.sign(feet[..., 2]), axis=0))
    doors = np.round(feet[steps, bots, 0] / 3.6)
    assert {*doors[steps < 300].tolist()} == {0} and {*doors[steps > 360].tolist()} == {-2, 3}
    assert not frames[-1].table("graph_breakables")["health"].any()


def test_a_variant_with_dearer_breaking_leaves_the_panel_whole():
    drive(live := Live(Run(load_scene("doorway"))), 560)
    graph = next(it.id for it in live.cast.members if it.system.section == "graphs")
    _, variant = variant_of(live, 200, 560, TuneMember(graph, "break_cost", 100.0))
    healths = (
        it.table("graph_breakables")["health"][0]
        for it in (live.latest, variant.history.frame(560))
    )
    assert [*healths] == [0, 1]


def test_a_deleted_breakable_leaves_the_saved_scene_with_its_order():
    live = Live(Run(load_scene("doorway")))
    live.submit(RemoveActor(named(live, "sign")))
    drive(live, 2)
    saved = InForce(live).scene(live.latest.tuning)
    assert [it.actor for it in saved.graphs[0].breakables] == ["panel"] and not saved.graphs[
        0
    ].orders
    Run(saved).advance(2)


def test_what_bots_break_gains_no_energy_from_nowhere():
    found = drive_findings(load_scene("doorway"), 10.0)
    assert not {"Panel", "Sign"} & {it.message.split()[0] for it in found}


def test_actors_that_are_added_in_a_rehearsal_are_synchronised():
    run = Run(load_scene("derby"))
    run.advance(10)
    spec = sim.ActorSpec((sim.Shape(sim.Sphere(0.5)),))
    added = {it.id for it in run.scene.add_many(spec, [(30, 2, 2 * i) for i in range(3)])}
    run.advance(90)
    frame = run.frame()
    assert added <= {*frame.table("server_bodies")["id"].tolist()}
    assert frame.actors["id"].max() == max(added)


def test_the_users_edits_reach_a_rehearsed_server_and_the_link_is_tuned_live():
    live = Live(Run(overridden(load_scene("derby"), "vehicles.*.script=[]")))
    ball, network = named(live, "ball"), live.cast.members[0].id
    drive(live, 60)
    live.submit(SetPose(ball, (20, 1, 0), (0, 0, 0, 1)))
    live.submit(RemoveActor(named(live, "crate") + 14))
    before = drive(live, 120)[-1]
    heard = before.table("server_bodies")
    assert heard["position"][heard["id"] == ball][0] == pytest.approx((20, 1, 0), abs=0.01)
    live.submit(TuneMember(network, "link.delay", 0.25))
    after = drive(live, 400)[-1]
    lags = [it.table("networks")["lag"][0] for it in (before, after)]
    assert lags[1] - lags[0] == pytest.approx(0.3, abs=0.1)
    assert after.table("networks")["snaps"][0] == 0
