import base64
import json
import struct

import numpy as np
import pytest
import trimesh
from PIL import Image
from scipy.spatial.transform import Rotation

from sandbox.documents.axes import Axes
from sandbox.documents.mesh_files import read_mesh, read_mesh_parts, usual_axes
from sandbox.errors import InputError

CORNERS = np.array([(0, 0, 0), (0, 0, 2), (1, 0, 0)], "<f4")  # It faces up.
OBJ = "v 0 0 0\nv 0 0 2\nv 1 0 0\nf 1 2 3\n"
STL = b"solid".ljust(80) + struct.pack("<I3f", 1, 0, 1, 0) + CORNERS.tobytes() + bytes(2)
TEXT_STL = (
    "solid a\nfacet normal 0 1 0\nouter loop\n"
    "vertex 0 0 0\nvertex 0 0 2\nvertex 1 0 0\nendloop\nendfacet\nendsolid a\n"
)


def triangles_in(folder, contents, axes=None):
    (path := folder / "mesh").write_bytes(
        contents if type(contents) is bytes else contents.encode()
    )
    return np.concatenate(
        [it.vertices[it.triangles] for it in read_mesh_parts(path, axes or Axes())]
    )


@pytest.mark.parametrize(
    "contents",
    [
        OBJ,
        "\ufeff" + OBJ.replace("\n", " # Yes\r\n  ").replace(" 0", "\t0"),
        STL,
        TEXT_STL,
        OBJ.upper().replace("2\n", "2,0\n"),
        TEXT_STL.upper(),
    ],
)
def test_a_file_is_known_by_its_content(tmp_path, contents):
    assert triangles_in(tmp_path, contents).tolist() == [CORNERS.tolist()]
    assert len(read_mesh(tmp_path / "mesh", Axes()).triangles) == 12


def test_other_axes_keep_a_triangle_facing_up(tmp_path):
    unreal = "v 0 0 50\nv 200 0 50\nv 0 100 50\nf 1 2 3\n"
    ((a, b, c),) = triangles_in(tmp_path, unreal, Axes("+x", "+z", True, 100))
    assert sorted(map(tuple, (a, b, c))) == [(-1, 0.5, 0), (0, 0.5, 0), (0, 0.5, 2)]
    assert np.cross(b - a, c - a)[1] > 0


def test_nodes_place_each_use_of_a_mesh(tmp_path):
    data = "data:application/octet-stream;base64," + base64.b64encode(CORNERS.tobytes()).decode()
    quarter_turn = [0, 0.5**0.5, 0, 0.5**0.5]
    gltf = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0, 2]}],
        "nodes": [
            {"translation": [10, 0, 0], "rotation": quarter_turn, "children": [1]},
            {"mesh": 0, "scale": [3, 3, 3]},
            {"mesh": 0},
        ],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"uri": data, "byteLength": 36}],
    }
    found = sorted(triangles_in(tmp_path, json.dumps(gltf)).round(6).tolist())
    assert found == [CORNERS.tolist(), [[10, 0, 0], [16, 0, 0], [10, 0, -3]]]
    assert usual_axes(tmp_path / "mesh", Axes(scale=100)) == Axes()


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ("v 0 0 0\n", "no triangles"),
        (OBJ.replace("2\n", "nan\n"), "three finite numbers"),
        (OBJ.replace("f 1", "f 9"), "line 4: a face names a vertex that the file lacks"),
        (TEXT_STL[:-20], "cut short"),
        (TEXT_STL.replace("vertex 1 0 0\n", ""), "line 6: a facet must have 3 vertices"),
        (STL[:-6] + struct.pack("<fH", np.nan, 0), "triangle 1: a vertex must be three finite"),
        ('{"asset": {"version": "3.0"}}', "it is glTF 3"),
        (b"glTF\x02\0\0\0", "cannot be read as GLB"),
        ("Hello", "not an OBJ, STL or glTF"),
    ],
)
def test_a_bad_mesh_is_refused(tmp_path, contents, message):
    with pytest.raises(InputError, match=message):
        triangles_in(tmp_path, contents)


def test_any_polygon_is_covered_exactly_and_keeps_its_facing(tmp_path):
    random = np.random.default_rng(3)
    for count in random.integers(4, 14, 60):
        turns = (np.arange(count) + random.uniform(0, 0.8, count)) * 2 * np.pi / count
        x, y = random.uniform(0.2, 3, count) * (np.cos(turns), np.sin(turns))
        area, turn = (x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2, Rotation.random(None, random)
        lines = [f"v {a} {b} {c}" for a, b, c in turn.apply(np.c_[x, y, 0 * x])]
        lines.append("f " + " ".join(f"{i - count}/1/1" for i in range(count)))
        a, b, c = triangles_in(tmp_path, "\n".join(lines)).swapaxes(0, 1)
        areas = np.cross(b - a, c - a) @ turn.apply((0, 0, 1)) / 2
        assert areas.min() > -1e-12 and areas.sum() == pytest.approx(area)


def test_materials_and_textures_give_colours(tmp_path):
    (tmp_path / "a b.mtl").write_text("newmtl red\nKd 1 0 0\n")
    (tmp_path / "a.obj").write_text(f"mtllib a b.mtl\nmtllib lost.mtl\n{OBJ}usemtl red\nf 3 2 1")
    plain, red = read_mesh_parts(tmp_path / "a.obj", Axes())
    assert (plain.colours, red.material, red.colours.tolist()) == (None, "red", [[255, 0, 0]])

    picture = Image.fromarray(np.array([[(0, 200, 0)], [(0, 0, 90)]], "u1"))
    material = trimesh.visual.material.PBRMaterial(baseColorTexture=picture)
    visual = trimesh.visual.TextureVisuals([(0.5, 0.8)] * 3 + [(0.5, 0.2)] * 3, material)
    faces = [(0, 1, 2), (3, 4, 5)]
    mesh = trimesh.Trimesh([*CORNERS, *(CORNERS + 1)], faces, visual=visual, process=False)
    mesh.export(tmp_path / "a.glb")
    assert read_mesh_parts(tmp_path / "a.glb", Axes())[0].colours.tolist() == [
        [0, 200, 0],
        [0, 0, 90],
    ]


def test_a_long_text_is_read_in_batches(tmp_path, monkeypatch):
    monkeypatch.setattr("sandbox.documents.obj_files._BATCH", 700)
    mesh = trimesh.creation.icosphere(1)
    lines = mesh.export(file_type="stl_ascii").splitlines()
    assert triangles_in(tmp_path, "\n".join(lines)) == pytest.approx(mesh.triangles)
    assert lines.pop(283).startswith("vertex")
    with pytest.raises(InputError, match="line 286: a facet must have 3 vertices, not 2"):
        triangles_in(tmp_path, "\n".join(lines))
