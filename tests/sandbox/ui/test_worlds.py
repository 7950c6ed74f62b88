"""Worlds and bodies that are dropped on the window."""

from pathlib import Path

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
        answer(hands, "Save")
        assert hands.desk.files.title == "lot" and hands.desk.player.entrant.document.model
        assert load_scene("yard.toml").vehicles[0].document.model
