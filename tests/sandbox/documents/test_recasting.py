"""Saving a scene whose actors and joints were added, changed, moved and removed as it ran."""

import random

import numpy as np
import pytest
from msgspec.structs import replace

import sim
from sandbox.documents.changes import Roster
from sandbox.documents.files import SCENES
from sandbox.documents.project import open_project
from sandbox.documents.saving import Save
from sandbox.documents.scene_file import Prop, load_scene
from sandbox.timeline.in_force import InForce
from sandbox.timeline.live import Live
from sandbox.timeline.run import Run
from sim.parameters.validation import validated
from sim.scene.taps import joint_frames, spec_of
from tests.sandbox.documents.test_saving import difference

BALL = sim.ActorSpec((sim.Shape(sim.Sphere(0.3)),), position=(3.0, 9.0, 1.0))


def saved(project, run, path):
    scene = InForce(Live(run)).scene(run.frame().tuning)
    Save(project, scene).add_scene(path).write()
    assert load_scene(path) == scene
    return Run(load_scene(path))


def census(run):
    """Describe all in the engine itself, with no ids and in no order."""
    scene, actors, joints = run.scene, {0: "world"}, []
    for row in scene.read_actors():
        spec = replace(spec_of(scene, int(row["id"])), position=(0, 0, 0), rotation=(0, 0, 0, 1))
        pose = np.round([*row["position"], *abs(row["rotation"])], 4) + 0.0
        actors[row["id"]] = f"{validated(spec, sim.ActorSpec)} {pose}"
    for joint in scene.read_joints()["id"].tolist():
        spec, frames = spec_of(scene, joint), joint_frames(scene, joint)
        anchors = np.round([it.position for it in frames], 3) + 0.0
        options = validated(spec, sim.JointSpec)
        ends = f"{actors[spec.first]} {actors[spec.second]}"
        joints.append(f"{options.kind} {spec.break_force:g} {anchors} {ends}")
    return sorted(actors.values()), sorted(joints)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", ["machines", "solvers", "ragdolls", "platforms", "slopes"])
def test_what_is_saved_begins_as_the_edited_scene_does(name, seed, tmp_path):
    chance, project = random.Random(seed), open_project(name)
    run = Run(project.clean)
    scene = run.scene
    for _ in range(8):
        roster = Roster(run.cast, run.frame().tuning.changes)
        actor, joint = chance.choice(roster.actors), chance.choice([0, *roster.joint_ids.tolist()])
        kind = chance.randrange(6)
        if kind == 0:
            scene.apply(sim.RemoveActor(actor.id))
        elif kind == 1:
            scene.apply(sim.Change(actor.id, "shapes.0.material.restitution", chance.random()))
        elif kind == 2 and actor.spec.motion == "static":
            scene.apply(sim.SetPose(actor.id, (1, -2, chance.random()), (0, 0.6, 0, 0.8)))
        elif kind == 3 and joint:
            scene.apply(sim.Change(joint, "break_force", 1e5 * chance.random()))
        elif kind == 4 and joint and not roster.vehicle(roster.joint(joint).second):
            scene.apply(sim.RemoveJoint(joint))
        else:
            ball = scene.add(replace(BALL, position=(3.0, 9.0, chance.random())))
            other = scene.actor(chance.choice(roster.ids.tolist()))
            scene.add_joint(sim.Spherical(), other, ball, (3, 8, 1))
    assert census(saved(project, run, tmp_path / "scene.toml")) == census(run)


def test_a_deleted_copy_is_one_line_and_what_was_thrown_is_not_saved(tmp_path):
    project = open_project("playground")
    run = Run(project.clean)
    cones = [it.id for it in run.cast.actors if it.prop.name == "slalom cones"]
    run.scene.apply(sim.RemoveActor(cones[2]))
    run.scene.add(replace(BALL, velocity=(0.0, 0.0, 9.0)))
    run.advance(30)
    saved(project, run, path := tmp_path / "scene.toml")
    assert difference((SCENES / "playground.toml").read_text(), path.read_text()) == [
        "+ left_out = [2]"
    ]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [({}, "needs a repeat"), ({"repeat": {"type": "ring", "count": 3, "radius": 1}}, "0 to 2")],
)
def test_left_out_must_name_copies(fields, cause):
    with pytest.raises(sim.ParameterError, match=cause):
        validated({"motion": "static", "left_out": [3]} | fields, Prop)
