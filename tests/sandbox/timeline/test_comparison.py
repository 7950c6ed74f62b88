import dataclasses
import itertools
from contextlib import closing

import numpy as np
import pytest
from msgspec.structs import replace

import sim
from sandbox.documents.scene_file import Prop, SceneDocument, load_scene
from sandbox.timeline.comparison import Change, compare
from sandbox.timeline.recorder import RecordingWriter
from sandbox.timeline.recording import Recording
from sandbox.timeline.run import Run
from sim.scene.taps import observe_edits
from sim.vehicle import Commands, Drive, Tune
from tests.places import SAMPLES

SAMPLE, BALL, CAR = load_scene(SAMPLES / "scene_v1.toml"), 5, 15
GROUND = Prop(shapes=(sim.Shape(sim.Plane()),), motion="static")


@pytest.fixture
def recorded(tmp_path):
    numbers = itertools.count()

    def record(document=SAMPLE, steps=range(91), edits=(), retouch=lambda frame: frame):
        path, run = tmp_path / f"{next(numbers)}.mcap", Run(document)
        with closing(RecordingWriter(path, document)) as writer:
            observe_edits(run.scene, writer.add_edit)
            for step in range(steps.stop):
                run.advance(step - run.scene.steps)
                if step in steps:
                    writer.add_frame(retouch(run.frame()))
                if step in edits:
                    run.scene.apply(edits[step])
        return Recording(path)

    return record


def test_a_push_is_found_at_its_step_and_a_tolerance_puts_that_off(recorded):
    plain, pushed = (
        recorded(),
        recorded(edits={10: sim.SetVelocity(BALL, (0.6, -1.635, 0), (0, 0, 0))}),
    )
    assert compare(plain, recorded()).same
    found = compare(plain, pushed)
    gap = found.parting.gaps[0]
    assert (found.same, found.parting.step, found.scene, found.first_input) == (False, 11, [], None)
    assert gap[:3] == ("actor 'ball' (id 5)", "position.x", "m")
    assert (gap.a, gap.b) == (7, pytest.approx(7.01))
    assert found.first_edit.seconds == pytest.approx(10 / 60)
    assert found.first_edit.changes[0].b.startswith("SetVelocity(actor=5")
    assert compare(plain, pushed, 0.105, ["actors.position"]).parting.step == 21  # 1 cm a step.
    assert compare(plain, pushed, only=["wheels"]).same


def test_it_names_the_scene_s_parameters_the_tuning_and_the_first_input(recorded):
    heavier = replace(SAMPLE, settings=replace(SAMPLE.settings, gravity=(0, -12, 0)))
    assert compare(recorded(), recorded(heavier)).scene == [
        Change("settings.gravity", "[0, -9.81, 0]", "[0, -12, 0]")
    ]
    tuned = [recorded(edits={20: Tune(CAR, "engine.peak_torque", it)}) for it in (200, 300)]
    found = compare(*tuned)
    assert found.tuning == [Change("vehicles.0.engine.peak_torque", "200", "300")]
    assert (found.parting.step, "Sample car" in found.parting.gaps[0].object) == (21, True)

    again, other = Commands(throttle=0.5), Commands(throttle=0.75)
    sent = [recorded(edits={12: Drive(CAR, it)}) for it in (again, other)]
    assert compare(recorded(), sent[0]).first_input is None
    found = compare(*sent)
    assert found.first_input == (
        0.2,
        [Change("vehicle 'Sample car' (id 15): throttle", "0.5", "0.75")],
    )
    assert (found.parting.step, found.parting.gaps[0].field) == (13, "throttle")


def test_other_lengths_and_starts_are_compared_where_they_overlap(recorded):
    early, late = recorded(steps=range(61)), recorded(steps=range(30, 91))
    found = compare(early, late)
    assert (found.instants, found.parting, found.first_input) == (31, None, None)
    assert (found.spans, found.same) == (((0, 1), (0.5, 1.5)), False)
    apart = compare(recorded(steps=range(10)), late)
    assert (apart.instants, apart.same) == (0, False)


@pytest.mark.parametrize("rate", [120, 100, 59.94, 25])
def test_other_rates_are_compared_at_the_same_times(recorded, rate):
    def glide(rate, speed):
        ball = Prop(shapes=(sim.Shape(sim.Sphere(0.5)),), velocity=(speed, 0, 0))
        settings = sim.Settings(gravity=(0, 0, 0))
        scene = SceneDocument(rate=rate, settings=settings, actors=(ball,))
        return recorded(scene, range(round(rate) + 1))

    assert compare(glide(60, 3), glide(rate, 3), 1e-5).same
    parting = compare(glide(60, 3), glide(rate, 4), 0.5, ["position"]).parting
    assert 0.5 <= parting.seconds < 0.62
    assert parting.step_of_b == pytest.approx(parting.step * rate / 60, abs=1.3)


def test_other_casts_are_paired_by_name(recorded):
    post = Prop(
        name="post", shapes=(sim.Shape(sim.Sphere(1)),), motion="static", position=(99, 0, 0)
    )
    more = replace(SAMPLE, actors=(post, *SAMPLE.actors))
    tune = {20: Tune(CAR, "engine.peak_torque", 200)}
    plain, other = recorded(edits=tune), recorded(more, edits={20: replace(tune[20], vehicle=16)})
    found = compare(plain, other, 1e-3, ["vehicles", "wheels", "actors"])
    assert (found.parting, found.first_input, found.first_edit, found.tuning) == (
        None,
        None,
        None,
        [],
    )
    assert (found.only_in_b, found.same) == (["actor 'post' (id 1)"], False)
    assert found.scene == [Change("actors.0", "nothing", "a table (post)")]
    assert compare(other, plain, 1e-3).only_in_a == ["actor 'post' (id 1)"]
    empty = compare(plain, recorded(SceneDocument()))
    assert (len(empty.only_in_a), empty.parting) == (15, None)


def test_an_actor_that_only_one_has_by_then_is_a_difference(recorded):
    added = sim.AddActor(sim.ActorSpec(shapes=(sim.Shape(sim.Sphere(1)),), position=(0, 50, 0)))
    parting = compare(recorded(), recorded(edits={30: added}), 1e9).parting
    assert (parting.step, parting.gaps) == (31, [("object 16", "exists", "", 0, 1)])


def test_a_negated_quaternion_is_no_difference_but_a_nan_or_a_hash_is(recorded):
    def with_actors(channel, factor):
        def retouch(frame):
            actors = frame.actors.copy()
            actors[channel] *= factor if frame.step >= 40 else 1
            return dataclasses.replace(frame, actors=actors)

        return recorded(retouch=retouch)

    plain, spoilt = recorded(), with_actors("spin", np.nan)
    assert compare(plain, with_actors("rotation", -1)).same and compare(spoilt, spoilt).same
    assert compare(plain, spoilt, 1e9).parting.step == 40
    rehashed = recorded(
        retouch=lambda it: dataclasses.replace(it, state_hash="0") if it.step > 6 else it
    )
    assert (compare(plain, rehashed).hashes_part, compare(plain, rehashed, 1e-9).same) == (7, True)


def under_each_solver(recorded, scene, steps, **solver):
    settings = (sim.Settings(solver=sim.Solver(it, **solver)) for it in ("tgs", "pgs"))
    return [recorded(replace(scene, settings=it), steps) for it in settings]


def test_the_solver_makes_no_difference_to_a_cruise(recorded):
    """Springs and tires act outside it. It gets only bump stops, and tires that stick."""
    cruise = replace(SAMPLE, actors=(GROUND,))
    found = compare(*under_each_solver(recorded, cruise, range(301)), 1e-3, ["position", "speed"])
    assert found.same and found.scene == [Change("settings.solver.type", "'tgs'", "'pgs'")]


def test_the_solver_makes_a_difference_to_a_stack_of_light_and_heavy_boxes(recorded):
    shapes = (sim.Shape(sim.Box((0.2, 0.2, 0.2))),)
    boxes = [
        Prop(name="box", shapes=shapes, position=(0, 0.2 + 0.4 * i, 0), mass=(0.1, 10)[i % 2])
        for i in range(5)
    ]
    stack = SceneDocument(rate=100, actors=(GROUND, *boxes))
    both = under_each_solver(
        recorded, stack, range(51), position_iterations=40, velocity_iterations=10
    )
    parting = compare(*both, 1e-6, ["separation"]).parting
    depths = [[it.frame(step).contacts["separation"] for step in it.steps] for it in both]
    first = next(
        i for i, (a, b) in enumerate(zip(*depths, strict=True)) if (abs(a - b) > 1e-6).any()
    )
    gap = parting.gaps[0]
    assert (parting.step, gap.field, "actor 'box'" in gap.object) == (first, "separation", True)
    assert gap.a in depths[0][first] and gap.b in depths[1][first]
