import math
import re

import numpy as np
import pytest

import sim
from sandbox import load_vehicle
from sandbox.documents.scene_file import load_scene
from sim.parameters.validation import changed, validated
from tests.places import SAMPLES

COUPE = load_vehicle("coupe").params


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("wheels.2.radius", -1, "wheels.2.radius: -1 is outside 0.0001 to 10000 m"),
        ("engine.peak_torque", math.nan, "engine.peak_torque: nan is outside 0 to 1e+15 N m"),
        (
            "chassis.inertia",
            [1, math.inf, 1],
            "chassis.inertia.1: inf is outside 1e-12 to 1e+15 kg m²",
        ),
        ("substeps", 2.5, "substeps: expected a whole number, got a number"),
        ("engine.peak_torqe", 1, "engine: unknown key 'peak_torqe'; did you mean 'peak_torque'?"),
        ("engine", {"inerta": 1}, "engine: unknown key 'inerta'; did you mean 'inertia'?"),
        ("drive", "Direkt", "drive: unknown value 'Direkt'; did you mean 'direct'?"),
        ("chassis", {"mass": 1}, "chassis.inertia: is missing"),
        ("wheels.4.radius", 1, "wheels: has 4 items, numbered from 0, and no item '4'"),
        ("substeps.x", 1, "substeps: is a single value, and has no part 'x'"),
        ("brake.wheels", [1, 1], "brake.wheels has 2 numbers for 4 wheels"),
        ("axles", [[0, 1], [1, 3]], "axles must name different wheels below 4"),
        ("anti_roll_bars.0.wheels", [0, 9], "an anti-roll bar must name different wheels below 4"),
        (
            "engine.torque_curve",
            [[1, 1], [0, 1]],
            "engine: the points of torque_curve must be in rising",
        ),
        ("wheels.0.suspension.direction", [0, 0, 0], "direction must have a length of 1"),
        (
            "wheels.0.suspension.toe",
            [[i, 0] for i in range(9)],
            "toe: expected a list of length <= 8",
        ),
    ],
)
def test_a_refusal_names_the_field_and_the_cause(path, value, message):
    with pytest.raises(sim.ParameterError) as refusal:
        changed(COUPE, path, value)
    assert message in str(refusal.value)


def test_a_star_reaches_every_item_and_nothing_else_changes():
    softer = changed(COUPE, "wheels.*.suspension.damping", 1000)
    assert [wheel.suspension.damping for wheel in softer.wheels] == [1000.0] * 4
    assert (
        changed(softer, "wheels.*.suspension.damping", COUPE.wheels[0].suspension.damping) == COUPE
    )


def test_numpy_values_are_taken_as_plain_ones():
    box = validated(sim.Box(np.array([1, 2, 3], np.float32)), sim.Box)
    assert box.half_extents == (1.0, 2.0, 3.0)
    assert type(box.half_extents[0]) is float


def test_an_unknown_geometry_lists_the_known():
    with pytest.raises(
        sim.ParameterError, match=r"geometry\.type: unknown value 'torus'.*box, sphere"
    ):
        validated({"geometry": {"type": "torus"}}, sim.Shape)


@pytest.mark.parametrize("spell", [str.upper, str.title])
def test_a_word_in_another_letter_case_gives_the_same_scene(spell):
    def hash_with(spell):
        scene = sim.Scene(sim.Settings(solver=sim.Solver(spell("pgs"))))
        material = sim.Material(friction_combine=spell("minimum"))
        scene.add(
            sim.ActorSpec((sim.Shape(sim.Plane(), material=material),), motion=spell("static"))
        )
        ball = scene.add_dynamic(sim.Sphere(1), position=(0, 1, 0))
        ball.change("shapes.0.geometry", {"type": spell("box"), "half_extents": (1, 1, 1)})
        ball.change("motion", spell("kinematic"))
        scene.configure("timing.substep", 0.01)
        scene.configure("timing.mode", spell("fixed"))
        assert len(scene.query(sim.Query((0, 5, 0), hits=spell("all")))) == 2
        return scene.state_hash(), ball.spec

    assert hash_with(spell) == hash_with(str)
    assert changed(COUPE, "drive", spell("direct")) == changed(COUPE, "drive", "direct")


@pytest.mark.parametrize("spell", [str.upper, str.title])
@pytest.mark.parametrize(
    ("name", "load"),
    [("scene_v1", load_scene), ("machinery_v1", load_scene), ("vehicle_v1", load_vehicle)],
)
def test_a_word_in_another_letter_case_gives_the_same_file(tmp_path, name, load, spell):
    def respelt(path):
        words = r'\b(format|type|motion|look|gear|drive|mode|hits|query|pull_away) = ("[\w-]+")'
        return re.sub(words, lambda it: f"{it[1]} = {spell(it[2])}", path.read_text())

    for path in SAMPLES.glob("*.toml"):
        (tmp_path / path.name).write_text(respelt(path))
        assert respelt(path) != path.read_text()
    assert load(tmp_path / f"{name}.toml") == load(SAMPLES / f"{name}.toml")


def test_a_mistake_beside_a_word_in_another_letter_case_is_still_named():
    with pytest.raises(sim.ParameterError, match=r"geometry\.radius: -1 is outside"):
        validated({"geometry": {"type": "Sphere", "radius": -1}}, sim.Shape)


def test_free_text_keeps_its_letter_case():
    shape = validated({"geometry": {"type": "Custom", "name": "Box"}}, sim.Shape)
    assert shape.geometry == sim.Custom("Box")


@pytest.mark.parametrize("text", ["a - at `$[3]", "a - at `$.solver.type.x.y"])
def test_a_key_that_looks_like_a_place_is_refused_like_any_other(text):
    with pytest.raises(sim.ParameterError):
        validated({text: 1}, sim.Settings)
