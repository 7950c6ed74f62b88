import base64
import json
import struct

import numpy as np
import pytest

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
    [OBJ, "\ufeff" + OBJ.replace("\n", " # Yes\r\n  ").replace(" 0", "\t0"), STL, TEXT_STL],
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
        (OBJ.replace("f 1", "f 9"), "cannot be read as OBJ|lacks"),
        (b"glTF\x02\0\0\0", "cannot be read as GLB"),
        ("Hello", "not an OBJ, STL or glTF"),
    ],
)
def test_a_bad_mesh_is_refused(tmp_path, contents, message):
    with pytest.raises(InputError, match=message):
        triangles_in(tmp_path, contents)
