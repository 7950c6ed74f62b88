"""A cast that changes while a scene runs, and the edits of the user's hands."""

import math
import random

import numpy as np
import pytest
from msgspec.structs import replace

import sim
from sandbox.documents.changes import UNCHANGED, Roster, dressed
from sandbox.documents.machinery import Figure
from sandbox.documents.scene_file import Entrant, Prop, SceneDocument, load_scene
from sandbox.render.meshes import OWNER
from sandbox.render.overlays import OVERLAYS, Style, sketch_overlays
from sandbox.render.scenery import Scenery
from sandbox.render.stage import Stage
from sandbox.timeline.following import fits
from sandbox.timeline.frame import Moment
from sandbox.timeline.handwork import GRIP, GRIP_RATE, Bearing, Bring, Discard, LetGo, Pull, Put
from sandbox.timeline.live import Live
from sandbox.timeline.recorder import Recorder
from sandbox.timeline.recording import Recording
from sandbox.timeline.run import Run
from sandbox.timeline.series import SeriesReader
from sandbox.timeline.sounding import Sounder
from sandbox.timeline.verify import first_difference
from sim.scene.taps import spec_of
from sim.vehicle import AddVehicle, Tune
from tests.sandbox.render.test_bodies import GROUND

BALL, BOX = (sim.Shape(sim.Sphere(0.3)),), (sim.Shape(sim.Box((0.5, 0.25, 0.4))),)
UNTURNED = 0.0, 0.0, 0.0, 1.0


def still(frame):
    return Moment(frame, frame, 1.0)


def random_edit(rng, roster):
    actor = rng.choice(roster.actors[1:])
    place = rng.uniform(-5, 5), rng.uniform(2, 6), rng.uniform(-5, 5)
    moving = [it.id for it in roster.actors if it.spec.motion == "dynamic"]
    joint = rng.choice(roster.joint_ids.tolist() or [0])
    return rng.choice(
        [
            sim.AddActor(sim.ActorSpec(BALL, position=place)),
            Bring(Prop(BOX, position=place, colour="#102030"), roster.next_id + 3),
            sim.RemoveActor(actor.id),
            sim.AddJoint(sim.JointSpec(sim.Spring(1.0, 50.0), place, second=rng.choice(moving))),
            sim.RemoveJoint(joint),
            sim.Change(joint, "break_force", 1e7),
            sim.Change(actor.id, "shapes", BALL),
            sim.Change(actor.id, "motion", rng.choice(["static", "dynamic", "kinematic"])),
            Put(((actor.id, Bearing((place, UNTURNED))),)),
            Pull(rng.choice(moving), (0.1, 0.0, 0.0), place),
            LetGo(),
        ]
    )


@pytest.mark.parametrize("seed", [1, 2])
def test_any_edits_show_in_every_frame_and_replay_exactly(seed, tmp_path):
    run, rng = Run(load_scene("machines")), random.Random(seed)
    live, truths = Live(run, Recorder(path := tmp_path / "run.mcap", run)), {}
    for step in range(1, 91):
        live.submit(random_edit(rng, Roster(run.cast, run.frame().tuning.changes)))
        if step == 70:
            live.reset(True)
        live.tick()
        ids = [*run.scene.read_actors()["id"].tolist(), *run.scene.read_joints()["id"].tolist()]
        truths[step] = {it: spec_of(run.scene, it) for it in ids if it != GRIP}
    live.close()
    assert not live.failure
    recording, scenery = Recording(path), Scenery(run.cast)
    assert first_difference(recording) is None
    styles = {it.name: Style("all") for it in OVERLAYS}
    for step in rng.sample(sorted(truths), 25):
        source = rng.choice([live, recording])
        moment = Moment(source.frame(step - 1), frame := source.frame(step), 0.5)
        stage = Stage(run.document, run.cast, changes=frame.tuning.changes)
        assert fits(frame, Roster(run.cast, frame.tuning.changes))
        shown = {it.id: it.spec for it in stage.actors}
        assert (
            shown | dict(zip(stage.joint_ids.tolist(), stage.joints, strict=True)) == truths[step]
        )
        usable = [it for it in OVERLAYS if it.needs(stage)]
        sketch_overlays(usable, moment, stage, None, stage.actors[-1].id, styles)
        balls = scenery.instances_at(still(frame)).get("ball", np.zeros((0, 15)))
        drawn = {abs(it[OWNER]): it[:3] for it in balls}
        assert drawn.keys() <= shown.keys()
        for actor in (it for it, spec in shown.items() if spec.shapes == BALL):
            (row,) = frame.actors[frame.actors["id"] == actor]
            assert drawn[actor] == pytest.approx(row["position"], abs=1e-4)


@pytest.mark.parametrize(("scene", "geometry"), [("terrain", None), ("ragdolls", sim.Sphere(0.4))])
def test_a_frame_is_sounded_as_its_scene_is(scene, geometry):
    run, sounder, rng = Run(load_scene(scene)), Sounder(), np.random.default_rng(1)
    roster, wheeled = Roster(run.cast), [it.id for it in run.cast.vehicles]
    struck = set()
    for _ in range(60):
        run.advance(2)
        frame = run.frame()
        aim = rng.choice(frame.actors)["position"] + rng.normal(0, 0.2, 3)
        way = rng.normal(0, 1, 3) * (1, 0.1, 1) - (0, 0.5, 0)
        way /= np.linalg.norm(way)
        truth = run.scene.sweep(geometry, aim - 30 * way, way)
        found = sounder.cast(roster, frame, aim - 30 * way, way, geometry)
        assert bool(found) == bool(truth)
        if truth and truth.actor.id not in wheeled and truth.distance:
            assert (found.actor, found.material) == (truth.actor.id, truth.material)
            assert found.distance == pytest.approx(truth.distance, abs=1e-3)
            struck.add(found.actor)
    assert len(struck) > 5


def test_each_level_of_the_broad_phase_holds_every_body():
    (run := Run(load_scene("ragdolls"))).advance(40)
    moving = [it.id for it in run.cast.actors if it.spec.motion == "dynamic"]
    for run.tree_level, count in ((0, 1), (1, 2), (60, len(moving))):
        frame = run.frame()
        nodes, centres = frame.trees[1], frame.actors["position"][frame.rows(moving), None]
        assert len(nodes) == count
        assert ((nodes[:, 0] <= centres) & (centres <= nodes[:, 1])).all(2).any(1).all()


def test_an_island_has_the_car_that_stands_on_a_body():
    raft = Prop((sim.Shape(sim.Box((3, 0.2, 4))),), position=(0, 0.2, 0), mass=3000.0)
    car = Entrant(load_scene("playground").vehicles[0].vehicle, (0, 0.4, 0))
    apart = Prop(BALL, position=(20, 9, 0))
    (run := Run(SceneDocument(actors=(GROUND, raft, apart), vehicles=(car,)))).advance(10)
    assert run.frame().actors["island"].tolist() == [0, 2, 3, 2]


def test_a_moment_blends_each_actor_with_itself():
    falling = [Prop(BALL, position=(x, 9, 0)) for x in (0, 10, 20)]
    run = Run(SceneDocument(actors=tuple(falling)))
    before = run.frame()
    run.scene.apply(sim.RemoveActor(1))
    run.scene.apply(sim.AddActor(sim.ActorSpec(BALL, position=(30, 9, 0))))
    run.advance()
    assert Moment(before, run.frame(), 0.5).of([2, 3, 4], "position")[:, 0].tolist() == [10, 20, 30]


def test_the_series_of_a_removed_actor_stop_and_its_neighbours_go_on():
    named = [Prop(BALL, position=(x, 9, 0), name=name) for x, name in ((1, "a"), (5, "b"))]
    run = Run(SceneDocument(actors=tuple(named)))
    reader = SeriesReader(run.cast, [])
    run.scene.apply(sim.RemoveActor(1))
    values = dict(zip((it[:2] for it in reader.series), reader.read(run.frame()), strict=True))
    assert math.isnan(values["actor1.a", "position.x"])
    assert values["actor2.b", "position.x"] == 5


def test_a_reset_keeps_what_was_built_and_clears_what_was_thrown():
    wall = Prop(BOX, motion="static", position=(5, 0, 0))
    run = Run(SceneDocument(actors=(GROUND, Prop(BALL, position=(0, 3, 0)), wall)))
    for edit in (
        Bring(Prop(BOX, position=(0, 2, 4)), 4),
        Bring(Prop(BALL, position=(0, 2, 8), velocity=(9, 0, 0)), 5),
        sim.RemoveActor(2),
        sim.SetPose(3, (7, 0, 0), UNTURNED),
        sim.SetPose(4, (1, 2, 4), UNTURNED),
        sim.Change(4, "motion", "static"),
        sim.Change(4, "motion", "dynamic"),
        Pull(4, (0, 0, 0), (0, 5, 0)),
    ):
        run.scene.apply(edit)
    run.advance(30)
    run.reset()
    run.scene.apply(Discard(5))
    frame = run.frame()
    assert frame.actors["id"].tolist() == [1, 3, 4]
    assert frame.actors["position"][1:].tolist() == [[7, 0, 0], [0, 2, 4]]
    assert frame.tuning.places == {3: ((7, 0, 0), UNTURNED)}
    assert not len(frame.joints)


def test_what_is_brought_back_has_its_ids_and_the_frames_of_its_joints():
    (run := Run(SceneDocument(actors=(GROUND,), ragdolls=(Figure(position=(0, 1, 0)),)))).advance(
        50
    )
    roster, before = Roster(run.cast), run.frame()
    limb = max(roster.actors, key=lambda it: len(roster.joints_of(it.id)))
    now = before.actors[before.rows(limb.id)]
    run.scene.apply(sim.RemoveActor(limb.id))
    ties = tuple((it, roster.tie(it), False) for it in roster.joints_of(limb.id))
    bearing = Bearing((now["position"], now["rotation"].tolist()))
    run.scene.apply(Bring(dressed(limb.spec, limb.prop), limb.id, bearing, ties))
    after = run.frame()
    assert after.tuning.changes == UNCHANGED
    for channel in ("id", "first_anchor", "second_anchor", "twist"):
        assert after.joints[channel] == pytest.approx(before.joints[channel], abs=1e-9)
    with pytest.raises(sim.ParameterError, match="not free"):
        run.scene.apply(Bring(Prop(BALL), limb.id))
    assert run.scene.add(sim.ActorSpec(BALL)).id == roster.next_id


def test_a_vehicle_is_neither_added_nor_removed():
    live = Live(Run(load_scene("playground")))
    for edit in (sim.RemoveActor(live.player.id), AddVehicle(live.player.params)):
        assert live.submit(edit) is None
        assert "vehicle cannot be added or deleted" in live.notices.pop()


def test_a_tuned_chassis_is_drawn_in_its_new_shape():
    run = Run(load_scene("playground"))
    car, scenery = run.cast.vehicles[0], Scenery(run.cast)

    def body():
        scenery.instances_at(still(run.frame()))
        return scenery.meshes[f"body {car.id}"]

    first = body()
    run.scene.apply(Tune(car.id, "chassis.mass", 1700.0))
    assert body() is first
    longest = max(it.half_extents[2] for it in car.params.chassis.boxes)
    boxes = [
        replace(it, half_extents=(*it.half_extents[:2], longest + 1))
        for it in car.params.chassis.boxes
    ]
    run.scene.apply(Tune(car.id, "chassis.boxes", boxes))
    assert np.ptp(body()[:, 2]) - np.ptp(first[:, 2]) == pytest.approx(2.0, abs=0.4)


@pytest.mark.parametrize("solver", ["tgs", "pgs"])
@pytest.mark.parametrize("rate", [20, 60, 500])
@pytest.mark.parametrize("mass", [1e-4, 1.0, 1e6])
def test_a_pull_settles_with_the_same_sag_at_any_mass_and_rate(mass, rate, solver):
    run = Run(SceneDocument(rate=rate, actors=(Prop(BOX, mass=mass),)))
    run.scene.configure("solver.type", solver)
    run.scene.apply(Pull(1, (0.5, -0.25, 0.4), (3.0, 2.0, 1.0)))
    run.advance(5 * rate)
    frame = run.frame()
    hanging = 3.0, 2.0 - 9.81 / GRIP_RATE**2, 1.0
    assert frame.joints["second_anchor"][0] == pytest.approx(hanging, abs=0.01)
    assert np.linalg.norm(frame.actors["spin"][0]) < 0.2


def test_a_ragdoll_is_lifted_by_its_lightest_limb():
    run = Run(SceneDocument(actors=(GROUND,), ragdolls=(Figure(position=(0, 0.1, 0)),)))
    lightest = min(run.cast.actors[1:], key=lambda it: run.scene.actor(it.id).mass)
    run.scene.apply(Pull(lightest.id, (0, 0, 0), (1.0, 4.0, 0.0)))
    run.advance(300)
    frame = run.frame()
    assert frame.joints["second_anchor"][-1] == pytest.approx((1.0, 3.95, 0.0), abs=0.15)
    assert frame.joints["gap"].max() < 0.03
