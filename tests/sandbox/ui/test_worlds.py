"""Worlds and bodies that are dropped on the window."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from sandbox.documents.scene_file import load_scene
from tests import worlds
from tests.sandbox.ui.test_files import answer, drop, question, window, yard  # noqa: F401


def test_each_kind_of_world_opens_with_the_users_car(yard):  # noqa: F811
    Path("ring.csv").write_text(worlds.track_text(worlds.circle()))
    Image.fromarray((worlds.hills(65) * 255).astype("u1")).save("hills.png")
    worlds.hilly_mesh(40, 1.0).export("mesh.stl")
    with window() as hands:
        for name in "hills.png", "mesh.stl", "ring.csv":
            drop(hands, Path(name))
            if name != "ring.csv":
                answer(hands, "Import")
            files = hands.desk.files
            assert (files.title, question(hands)) == (Path(name).stem, "")
            assert files.scene.vehicles[0].document.name == "Saloon"
            assert hands.desk.frame.wheels["load"].min() > 0
        files.saver.save()
        files.prompts.request.then(yard / "ring.toml")
        assert load_scene("ring.toml") == files.scene
        assert 'vehicle = "car.toml"' in Path("ring.toml").read_text()


def test_a_gltf_file_is_a_body_or_a_world_as_the_user_says(yard):  # noqa: F811
    worlds.van().export("van.glb")
    worlds.yard().export("lot.glb")
    with window() as hands:
        drop(hands, Path("van.glb"))
        answer(hands, "A vehicle's body")
        assert hands.desk.files.title == "Yard *"
        drop(hands, Path("lot.glb"))
        answer(hands, "A world")
        answer(hands, "Import")
        answer(hands, "Save")
        assert hands.desk.files.title == "lot" and hands.desk.player.entrant.document.model
        assert load_scene("yard.toml").vehicles[0].document.model


def enter(hands, name, text):
    hands.click(name, across=0.1)
    hands.press("a", ctrl=True)
    hands.type(text)


def ground_of(hands):
    return hands.desk.files.scene.actors[0].shapes[0].geometry


def test_a_mesh_is_imported_with_the_chosen_unit_and_up_axis(yard):  # noqa: F811
    worlds.slab((3000, 2000, 1500), (0, 0, 0)).export("block.obj")
    with window() as hands:
        drop(hands, Path("block.obj"))
        assert "Import block.obj: A mesh of 12 triangles" in question(hands)
        answer(hands, "Cancel")
        assert hands.desk.files.title == "Yard"
        for typed, size in ("", (30, 15, 20)), ("50", (60, 30, 40)):
            drop(hands, Path("block.obj"))
            hands.click("up=+z")
            hands.click("unit=cm")
            if typed:
                enter(hands, "Units in a metre", typed)
            answer(hands, "Import")
            vertices = np.frombuffer(ground_of(hands).vertices).reshape(-1, 3)
            assert np.ptp(vertices, axis=0) == pytest.approx(size)


def test_a_heightmap_is_imported_with_the_chosen_width_and_height(yard):  # noqa: F811
    Image.fromarray((worlds.hills(33) * 255).astype("u1")).save("hills.png")
    with window() as hands:
        for height, top in ("", 16), ("7.5", 7.5):
            drop(hands, Path("hills.png"))
            if height:
                enter(hands, "Height", height)
            enter(hands, "Width", "320")
            answer(hands, "Import")
            assert ground_of(hands).spacing == (10, 10)
            assert np.frombuffer(ground_of(hands).heights).max() == pytest.approx(top)
