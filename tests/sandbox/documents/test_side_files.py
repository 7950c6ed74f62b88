"""The files that glTF and OBJ models name, and what glTF says of its data."""

import json
import tracemalloc

import numpy as np
import pytest
from PIL import Image

from sandbox import InputError
from sandbox.documents.axes import Axes
from sandbox.documents.mesh_files import read_mesh_parts
from sandbox.documents.mesh_parts import MAX_MESH_BYTES
from tests.sandbox.documents.test_every_reader import POINTER
from tests.sandbox.documents.test_mesh_files import CORNERS, OBJ

ACCESSOR = {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}
ZEROS = {"componentType": 5126, "type": "VEC3"}
PRIMITIVE = {"attributes": {"POSITION": 0}}
RED = b"# Caf\xe9\r\nnewmtl red\r\nKd 1 0 0\r\n"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "model" / "data").mkdir(parents=True)
    for name in "outside.bin", "model/a.bin", "model/data/my café.bin", "model/100%25.bin":
        (tmp_path / name).write_bytes(CORNERS.tobytes())
    return tmp_path / "model"


def gltf_in(folder, uri="a.bin", report=None, **changes):
    gltf = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [PRIMITIVE]}],
        "accessors": [ACCESSOR],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"uri": uri, "byteLength": 36}],
    }
    (folder / "a.gltf").write_text(json.dumps(gltf | changes))
    return read_mesh_parts(folder / "a.gltf", Axes(), report=report)[0]


@pytest.mark.parametrize(
    "uri", ["data/my%20caf%C3%A9.bin", "./data\\my café.bin", "C:\\Art\\a.bin", "100%25.bin"]
)
def test_a_buffer_is_found_however_its_name_is_written(folder, uri):
    assert gltf_in(folder, uri).vertices.tolist() == CORNERS.tolist()


@pytest.mark.parametrize(
    ("uri", "message"),
    [
        *((it, "not in the model's folder") for it in ("../outside.bin", "%2E%2E/outside.bin")),
        *((it, "not in the model's folder") for it in ("link.bin", "lost.bin", "data", "a%00")),
        ("pointer.bin", "'pointer.bin': this is a Git LFS pointer"),
        ("short.bin", "cut short, at 5 of 36 bytes"),
        ("huge.bin", "past the limit of 512 MB"),
    ],
)
def test_a_buffer_that_cannot_serve_is_named(folder, uri, message):
    (folder / "link.bin").symlink_to(folder.parent / "outside.bin")
    (folder / "pointer.bin").write_text(POINTER)
    (folder / "short.bin").write_bytes(bytes(5))
    with (folder / "huge.bin").open("wb") as file:
        file.truncate(MAX_MESH_BYTES)
    with pytest.raises(InputError, match=rf"a\.gltf: its file .*{message}"):
        gltf_in(folder, uri)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"accessors": [ACCESSOR | {"count": 4}]}, "accessors.0.count: 4 do not fit"),
        ({"accessors": [ACCESSOR | {"count": -1}]}, r"accessors\[0\].count"),
        ({"accessors": [ACCESSOR | {"bufferView": 1}]}, "accessors.0.bufferView: it is 1"),
        ({"accessors": [ZEROS | {"count": 60_000_000}]}, "accessors: .* limit of 512 MB"),
        ({"bufferViews": [{"buffer": 0, "byteLength": 99}]}, "bufferViews.0: it ends past"),
        (
            {
                "accessors": [ZEROS | {"count": 3_000_000}],
                "meshes": [{"primitives": [PRIMITIVE] * 9}],
            },
            "limit of 8,000,000 triangles",
        ),
    ],
)
def test_counts_are_checked_before_room_is_made(folder, changes, message):
    gltf_in(folder)  # Importing trimesh takes room too.
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=message):
            gltf_in(folder, **changes)
        assert tracemalloc.get_traced_memory()[1] < 2**20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(("uri", "colour"), [("my%20paint.png", 200), ("../paint.png", 255)])
def test_a_texture_is_read_or_else_reported(folder, uri, colour):
    for path in folder / "my paint.png", folder.parent / "paint.png":
        Image.new("RGB", (2, 2), (200,) * 3).save(path)
    part = gltf_in(
        folder,
        report=(report := []),
        accessors=[ACCESSOR, ACCESSOR | {"type": "VEC2"}],
        meshes=[{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]}],
        materials=[{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        textures=[{"source": 0}],
        images=[{"uri": uri}],
    )
    assert np.all(part.colours == colour) and (uri in "".join(report)) == (colour == 255)


@pytest.mark.parametrize(
    ("library", "remark"),
    [
        ("my%20red.mtl", ""),
        ("D:\\Art\\my red.mtl", ""),
        ("empty.mtl data/red.mtl", ""),
        ("../outside.mtl", "not in the model's folder"),
        ("pointer.mtl", "Git LFS pointer"),
    ],
)
def test_an_objs_materials_are_read_or_else_reported(folder, library, remark):
    for name in "my red.mtl", "data/red.mtl", "../outside.mtl":
        (folder / name).write_bytes(RED)
    (folder / "empty.mtl").touch()
    (folder / "pointer.mtl").write_text(POINTER)
    (folder / "a.obj").write_text(f"mtllib {library}\nusemtl red\n{OBJ}")
    (part,) = read_mesh_parts(folder / "a.obj", Axes(), report=(report := []))
    if remark:
        assert part.colours is None and remark in report[0]
    else:
        assert part.colours.tolist() == [[255, 0, 0]] and not report
