"""jounce import of meshes, heightmaps and models, and what becomes of the scenes."""

import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
import trimesh
from msgspec.structs import replace
from PIL import Image

from sandbox.documents.axes import Axes
from sandbox.documents.mesh_files import read_mesh_parts
from sandbox.documents.mesh_parts import joined
from sandbox.documents.project import open_project
from sandbox.documents.saving import Save
from sandbox.documents.scene_file import load_scene
from sandbox.documents.vehicle_file import load_vehicle
from sandbox.timeline.recording import Recording
from sandbox.timeline.run import Run
from tests import worlds
from tests.places import SAMPLES, SHARED_FILES, needs_shared_files


def imported(jounce, name, *options):
    status, out, err = jounce("import", name, "-o", "world.toml", "--force", *options)
    assert status == 0, err
    return Run(load_scene("world.toml")), out


def ground_at(run, x, z):
    return run.scene.raycast((x, 1000, z), (0, -1, 0), dynamic=False)


def assert_stands(run):
    start = run.frame().vehicles["position"][0]
    run.advance(180)
    frame = run.frame()
    assert np.linalg.norm(frame.vehicles["position"][0] - start) < 0.15
    assert frame.wheels["load"].min() > 0 and not len(frame.contacts)


def test_gltf_nodes_and_materials(jounce):
    worlds.yard().export("yard.glb")
    run, _ = imported(jounce, "yard.glb", "--friction", "GRASS=0,4")
    hits = [ground_at(run, x, 0) for x in (10, 30, -30, 0)]
    assert [it.position.y for it in hits] == pytest.approx([2, 2, 2, 6])
    assert [it.material.tire_friction for it in hits] == [1, 0.15, 0.4, 1]
    assert [it.material.surface for it in hits] == ["asphalt", "ice", "grass", "police_box"]
    x, y, z = run.document.vehicles[0].position
    assert y == 2 and (abs(x) > 6 or abs(z) > 7)  # Well clear of the hut.
    assert_stands(run)


@pytest.mark.parametrize("name", ["a.obj", "a.stl"])
def test_z_up_is_noticed_and_centimetres_are_scaled(jounce, name):
    floor, post = (
        worlds.slab((4000, 6000, 100), (0, 0, 50)),
        worlds.slab([200] * 3, (900, -2000, 200)),
    )
    (floor + post).export(name)
    run, out = imported(jounce, name, "--scale", 100)
    assert "+z up" in out and ground_at(run, 9, 20).position.y == pytest.approx(3)
    assert run.document.vehicles[0].position[1] == 1
    run, _ = imported(jounce, name, "--scale", 100, "--frame", "+x,+z,left-handed")
    assert ground_at(run, 20, 9).position.y == pytest.approx(3)


@pytest.mark.parametrize("vehicle", ["kart", "truck", "tank"])
def test_any_vehicle_stands_on_a_slope_far_from_the_origin(jounce, vehicle):
    corners = [
        (x + 5e5, 0.08 * z, z + 4e6) for x, z in ((-30, -30), (-30, 30), (30, 30), (30, -30))
    ]
    Path("hill.obj").write_text("".join("v {} {} {}\n".format(*it) for it in corners) + "f 1 2 3 4")
    run, out = imported(jounce, "hill.obj", "--vehicle", vehicle)
    assert "Moved by (-500000, " in out and "stands at" in out
    run.advance(180)
    assert abs(run.frame().vehicles["speed"][0]) < 0.05 and run.frame().wheels["load"].min() > 0


def test_more_materials_than_a_mesh_holds_keep_their_friction(jounce):
    names = [f"stone{i}" for i in range(299)] + ["ice"]
    tile = "usemtl {}\nv {x} 0 0\nv {x} 0 20\nv {end} 0 20\nv {end} 0 0\nf -4 -3 -2 -1\n"
    Path("a.obj").write_text("".join(tile.format(it, x=i, end=i + 1) for i, it in enumerate(names)))
    run, _ = imported(jounce, "a.obj")
    assert [ground_at(run, x, 5).material.tire_friction for x in (298.5, 299.5)] == [1, 0.15]


@pytest.mark.parametrize(
    ("name", "kind"),
    [("a.png", "u1"), ("a.png", "<u2"), ("a.pgm", "<u2"), ("a.tif", "<u2"),
     ("a.R16", "<u2"), ("a.raw", "u1")],
)  # fmt: skip
def test_a_heightmap_lies_as_it_is_seen_from_above(jounce, name, kind):
    white, pixels = np.iinfo(kind).max, np.zeros((41, 41), kind)
    pixels[1, 1], pixels[1, 39], pixels[39, 1] = white, white // 3, 1
    pixels.tofile(name) if name[2] in "rR" else Image.fromarray(pixels).save(name)
    run, _ = imported(jounce, name, "--width", 80, "--height", 9)
    ahead_left, ahead_right, behind_left = (38, 38), (-38, 38), (38, -38)
    heights = [ground_at(run, *it).position.y for it in (ahead_left, ahead_right, behind_left)]
    assert heights == pytest.approx([9, 3, 9 / white], abs=1e-9)
    assert_stands(run)


def test_a_large_heightmap_is_thinned_out(jounce, monkeypatch):
    monkeypatch.setattr("sandbox.documents.worlds.heightmap.MOST_SAMPLES", 33**2)
    Image.fromarray(np.tile(np.arange(129, dtype="u1"), (129, 1))).save("a.png")
    run, out = imported(jounce, "a.png", "--height", 25.5)
    assert "One pixel in 4" in out and ground_at(run, -30, 7).position.y == pytest.approx(9.4)


def test_a_scene_outlives_its_source_when_saved_recorded_and_replayed(jounce):
    worlds.hilly_mesh(60, 1.0).export("hills.obj")
    worlds.van().export("van.glb")
    assert jounce("import", "van.glb", "--into", "hatchback", "-o", "van.toml")[0] == 0
    scene = imported(jounce, "hills.obj", "--vehicle", "van.toml")[0].document
    assert Path("world.toml").stat().st_size < 1000
    assert jounce("run", "world.toml", "--seconds", 0.5, "--record", "a.mcap")[0] == 0

    level, car = scene.actors[0], scene.vehicles[0]
    (shape,) = level.shapes
    slippery = (replace(shape.geometry.materials[0], tire_friction=0.2),)
    shape = replace(shape, geometry=replace(shape.geometry, materials=slippery))
    edited = replace(
        scene,
        actors=(replace(level, shapes=(shape,)),),
        vehicles=(replace(car, vehicle=replace(car.document, colour="#000000")),),
    )
    Path("other").mkdir()
    project = Save(open_project("world.toml"), edited).add_scene(Path("other/a.toml")).write()
    Save(project, edited).add_vehicle(0, Path("other/b.toml")).write()
    assert load_scene("other/a.toml") == edited

    for path in (*Path().glob("*.npz"), *Path().glob("*.toml"), Path("hills.obj")):
        path.unlink()
    assert load_vehicle("other/b.toml") == edited.vehicles[0].document
    assert Recording(Path("a.mcap")).document == scene and jounce("verify", "a.mcap")[0] == 0


def test_arrays_are_written_as_numpy_2_0_writes_them(jounce, monkeypatch):
    def savez(file, **arrays):  # It has no options, and takes any keyword for an array.
        with zipfile.ZipFile(file, "w") as archive:
            for name, array in arrays.items():
                with archive.open(f"{name}.npy", "w") as member:
                    np.save(member, array)

    monkeypatch.setattr(np, "savez", savez)
    worlds.hilly_mesh(40, 1.0).export("hills.obj")
    assert ground_at(imported(jounce, "hills.obj")[0], 0, 0) and [*Path().glob("mesh-*.npz")]


def test_the_sample_opens_and_a_lost_or_damaged_file_of_arrays_is_named(jounce, tmp_path):
    shutil.copytree(SAMPLES / "world_v1", tmp_path, dirs_exist_ok=True)
    summary = json.loads(jounce("run", "world.toml", "--seconds", 25, "--json")[1])
    assert len(summary["vehicle"]["laps"]) == 1 and load_vehicle("van.toml").model
    (arrays,) = tmp_path.glob("mesh-*.npz")
    for contents, cause in (arrays.read_bytes()[:-99], "damaged"), (None, "No such file"):
        arrays.write_bytes(contents) if contents else arrays.unlink()
        status, _, err = jounce("run", "world.toml", "--seconds", 1)
        assert status and "actors.0.shapes.0.geometry.file" in err and cause in err


@pytest.mark.parametrize("turn", [0, 90])
def test_a_body_is_fitted_to_the_wheels_and_changes_no_physics(jounce, turn):
    van = worlds.van()
    van.apply_transform(trimesh.transformations.rotation_matrix(np.radians(turn), (0, 1, 0)))
    van.export("van.glb")
    assert jounce("import", "van.glb", "--into", "saloon", "-o", "van.toml")[0] == 0
    vehicle, saloon = load_vehicle("van.toml"), load_vehicle("saloon")
    assert replace(vehicle, model=None) == saloon
    axles = [it.suspension.attachment[2] for it in saloon.wheels]
    size, along = np.ptp(axles) / 250, np.frombuffer(vehicle.model.vertices)[2::3]
    assert along.max() == pytest.approx(max(axles) + 65 * size, abs=0.005)
    assert along.min() == pytest.approx(min(axles) - 75 * size, abs=0.005)
    assert len(np.unique(np.frombuffer(vehicle.model.colours, "V3"))) == 2  # Paint, glass, no tire.


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["yard.glb", "--friction", "gras=1"], "did you mean 'grass'"),
        (["yard.glb", "--friction", "ice=nan"], "from 0 to 100"),
        (["yard.glb", "--scale", "0"], "--scale: scale: 0.0 is outside"),
        (["yard.glb", "--height", "3"], "--height does not apply"),
        (["yard.glb", "colour.png"], "one file at a time"),
        (["colour.png"], "must be grey"),
        (["colour.png", "--width", "nan"], "--width: nan is outside 0.01 to"),
        (["nan.tif"], "row 1, column 1: it is nan"),
        (["cut.png"], "damaged"),
        (["cut.raw"], "no square"),
        (["wide.png"], "limit of 8,193 pixels"),
        (["pointer.png"], "Git LFS"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(jounce, arguments, message):
    worlds.yard().export("yard.glb")
    Image.new("RGB", (9, 9), "red").save("colour.png")
    Image.new("F", (9, 9), np.nan).save("nan.tif")
    Image.new("L", (9000, 2)).save("wide.png")
    Path("cut.png").write_bytes(Path("wide.png").read_bytes()[:60].replace(b"IDAT", b"junk"))
    Path("cut.raw").write_bytes(bytes(99))
    Path("pointer.png").write_text("version https://git-lfs.github.com/spec/v1\n")
    before = {*Path().iterdir()}
    status, _, err = jounce("import", *arguments, "-o", "world.toml")
    assert status and message in err and {*Path().iterdir()} == before


@needs_shared_files
def test_real_collision_meshes(jounce):
    stairs = trimesh.Trimesh(*joined(read_mesh_parts(SHARED_FILES / "stairs.obj", Axes())))
    treads, rises = np.array([0.533934] * 4 + [0.711912]), 0.5 + 0.375 * np.arange(5)
    side = treads @ rises
    assert stairs.area == pytest.approx(2 * side + 2 * 2 * (treads.sum() + 2), rel=1e-5)
    run, _ = imported(jounce, SHARED_FILES / "stairs.obj")
    heights = [ground_at(run, x, 0).position.y for x in (-1.2, -0.6, 0, 0.5, 1.1)]
    assert heights == pytest.approx(rises - 0.087425)
    assert_stands(run)
    run, out = imported(jounce, SHARED_FILES / "test_map01.obj")
    assert "40 by 40 m" in out and run.document.vehicles[0].position[1] == 0
    assert_stands(run)
