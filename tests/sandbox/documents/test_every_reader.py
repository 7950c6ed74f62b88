"""One standard for every reader: a file as people save it, and each way that it can be wrong."""

import base64
import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import pytest
from msgspec.structs import replace

from sandbox import InputError, import_physx, load_vehicle, migrate
from sandbox.documents.axes import Axes
from sandbox.documents.files import MAX_TEXT_BYTES, VEHICLES
from sandbox.documents.inputs_csv import read_inputs
from sandbox.documents.json_text import MAX_JSON_BYTES
from sandbox.documents.log_csv import MAX_LOG_BYTES, read_log
from sandbox.documents.mesh_files import read_mesh_parts
from sandbox.documents.mesh_parts import MAX_MESH_BYTES
from sandbox.documents.parts.dyno import MAX_CURVE_BYTES, Choice, Sheet
from sandbox.documents.parts.tir_file import MAX_TIR_BYTES, read_tir
from sandbox.documents.preferences import Preferences
from sandbox.documents.project import open_project
from sandbox.documents.recovery import Keepsake
from sandbox.documents.scene_file import load_scene
from sandbox.documents.toml_writing import revised_text
from sandbox.documents.worlds.centre_line import read_centre_line
from sandbox.documents.worlds.height_files import MAX_HEIGHTMAP_BYTES, read_heightmap
from sandbox.documents.worlds.world import Choices
from sandbox.timeline.recording import Recording
from sandbox.ui.display import Display
from sim.parameters.validation import changed
from tests.places import HATCHBACK, SAMPLES
from tests.sandbox.documents.old_cars import old_car
from tests.sandbox.documents.test_mesh_files import CORNERS, OBJ, TEXT_STL
from tests.worlds import circle, track_text

POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a21\nsize 12345\n"
COUPE = (VEHICLES / "coupe.toml").read_text()
SCENE = """format = "jounce-scene"
version = 1
rate = 60.5
[[actors]]
motion = "static"
shapes = [{ geometry = { type = "hull", points = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1.5]] } }]
[[vehicles]]
vehicle = "truck"
"""
LOG = "time,px,py,pz,qx,qy,qz,qw,throttle\n0,0,0.5,0,0,0,0,1,0.25\n0.5,0,0.5,1.75,0,0,0,1,1\n"
GLTF = {
    "asset": {"version": "2.0"},
    "scenes": [{"nodes": [0]}],
    "nodes": [{"mesh": 0, "translation": [0, 1.5, 0]}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}],
    "buffers": [{"uri": f"data:;base64,{base64.b64encode(CORNERS).decode()}", "byteLength": 36}],
}


class Reader(NamedTuple):
    suffix: str
    text: str
    read: Callable
    limit: int
    faults: list  # Of (text to replace, its replacement, what the message must hold).


def vehicle_of(path):
    return replace(load_vehicle(path), name="", colour="#000000")  # Text keeps its case.


def log_of(path):
    log = read_log(path)
    return log.times.tolist(), {name: it.tolist() for name, it in log.columns.items()}


def curve_of(path):
    curve = Sheet(path).curve(Choice())
    return curve.speeds.tolist(), curve.torques.tolist()


def mesh_of(path):
    return [it.vertices[it.triangles].tolist() for it in read_mesh_parts(path, Axes())]


def line_of(path):
    line = read_centre_line(path, Choices(load_vehicle("kart")), [])
    return line.points.tolist(), line.widths.tolist(), line.closed


def migrated_of(path):
    return replace(migrate(path).vehicle, name="")


def display_of(path):
    preferences = Preferences(path)
    display = preferences.get("display", Display)
    if preferences.problems:
        raise InputError(preferences.problems[0])
    return display


def toml_faults(line):
    key = line.split()[0]
    return [
        ("version = 1", "version = 2", "version: 2 is newer than 1"),
        (
            "format",
            "My first try\nformat",
            "a title or a note needs a #",
        ),
        (line, f"{key} = 60,5", "write decimals with a point"),
        (line, f"{key} = nan", f"{key}: nan is outside"),
        (line, f"{key}x = 1", f"did you mean '{key}'"),
        (line, f"{line}\n{key.upper()} = 2", f"{key}: is given twice"),
        (line, f"{key} = {'[' * 40}{']' * 40}", "limit of 32 levels"),
        (line, f"{key} = {'[' * 9999}{']' * 9999}", "limit of 32 levels"),
        (line, f"{'a.' * 99_999}a = 1", "limit of 32 levels"),
    ]


READERS = {
    "scene": Reader(
        ".toml", SCENE, lambda path: open_project(path).clean, MAX_TEXT_BYTES,
        [
            *toml_faults("rate = 60.5"),
            ("60.5", "0", "rate: 0 is outside 1 to 10000 Hz"),
            ("1.5]]", "nan]]", "actors.0.shapes.0.geometry"),
            ("static", "statik", "did you mean 'static'"),
        ],
    ),
    "vehicle": Reader(
        ".toml", COUPE, vehicle_of, MAX_TEXT_BYTES,
        [
            *toml_faults("mass = 1350"),
            ("radius = 0.33", "radius = -1", "radius: -1 is outside 0.0001 to 10000 m"),
            ("0.62, down", "nan, down", "components.aerodynamics.drag_area: nan is outside"),
        ],
    ),
    "inputs": Reader(
        ".csv", "time,throttle,gear\n0,0.8,auto\n2.5,0.25,2\n", read_inputs, MAX_TEXT_BYTES,
        [
            ("throttle", "throtle", "did you mean 'throttle'"),
            ("0.8", "NaN", "line 2: throttle: nan is outside 0 to 1"),
            ("2.5", "-1", "line 3: time: -1.0 is outside 0 to"),
        ],
    ),
    "log": Reader(
        ".csv", LOG, log_of, MAX_LOG_BYTES,
        [
            ("qw", "qww", "did you mean qw"),
            ("1.75", "NaN", "line 3: pz: it is NaN"),
            ("0.25", "25", "line 2: throttle: 25 is outside 0 to 1"),
        ],
    ),
    "dyno": Reader(
        ".csv", (SAMPLES / "dyno.csv").read_text(), curve_of, MAX_CURVE_BYTES,
        [
            ("148.5", "NaN", "line 4: Torque (lb-ft): it is NaN"),
            ("1000", "-1000", "'RPM': -1000 is outside 0 to 200,000 rpm"),
            ("6500,146.04,118\n", "6500,146.04,118\n" * 100_000, "limit of 100,000 rows"),
        ],
    ),
    "lut": Reader(
        ".lut", "0|50\n3000|120.5\n6000|99\n", curve_of, MAX_CURVE_BYTES,
        [("120.5", "nan", "line 2: column 2: it is nan")],
    ),
    "tire": Reader(
        ".tir", (SAMPLES / "tire.tir").read_text(), lambda path: read_tir(path)[1:], MAX_TIR_BYTES,
        [
            ("= 61", "= 70", "FITTYP: 70 is newer than 62"),
            ("= 3.0", "= 4.0", "FILE_VERSION: 4 is newer than 3"),
            ("= 1.15", "= NaN", "line 31: PDX1: it is NaN"),
            ("= 4000", "= 0", "FNOMIN: 0 is outside 1 to 1e+07 N"),
            ("FNOMIN", "FNOMN", "FNOMIN is missing; is FNOMN on line 22 meant"),
        ],
    ),
    "obj": Reader(
        ".obj", OBJ.replace("0 2", "0 2.5"), mesh_of, MAX_MESH_BYTES,
        [
            ("2.5", "nan", "line 2: a vertex must be three finite numbers"),
            ("f 1", "f 7", "line 4: a face names a vertex that the file lacks"),
        ],
    ),
    "stl": Reader(
        ".stl", TEXT_STL.replace("0 2", "0 2.5"), mesh_of, MAX_MESH_BYTES,
        [("2.5", "nan", "line 5: a vertex must be three finite"), ("endsolid", "", "cut short")],
    ),
    "gltf": Reader(
        ".gltf", json.dumps(GLTF, indent=1), mesh_of, MAX_MESH_BYTES,
        [
            ("2.0", "3.0", "it is glTF 3"),
            ("1.5", "NaN", "its transform must be finite"),
            ("1.5", "[" * 99_999, "nested too deeply"),
            ('"count": 3', '"count": 9', "accessors.0.count: 9 do not fit"),
        ],
    ),
    "heightmap": Reader(
        ".pgm", "P2\n2 2\n255\n0 10\n20 255\n", lambda path: read_heightmap(path).pixels.tolist(),
        MAX_HEIGHTMAP_BYTES,
        [("10", "nan", "damaged"), ("2 2", "9000 2", "limit of 8,193 pixels")],
    ),
    "centre line": Reader(
        ".csv", track_text(circle(count=12)), line_of, MAX_TEXT_BYTES,
        [
            ("4.0000", "NaN", "line 2: right width: it is NaN"),
            ("4.0000", "400", "must make 2 to 200 m"),
            ("x,y", "lat,lon", "in latitude and longitude"),
            ("\n", "\n" + "0,0,4,4\n" * 200_000, "limit of 200,000 rows"),
        ],
    ),
    "physx": Reader(
        ".json", HATCHBACK[0].read_text(), lambda path: import_physx(path, HATCHBACK[1]),
        MAX_JSON_BYTES,
        [
            ("1200.0", "NaN", "RigidBodyParams.Mass: nan is not a number"),
            ('"Mass"', '"Masss"', "is 'Masss' meant"),
            ('"Mass"', '"MASS"', "Keys are exact, in letter case too"),
            ("1200.0", "1200,0", "not valid JSON"),
            ("1200.0", "[" * 99_999, "limit of 32"),
        ],
    ),
    "old toml": Reader(
        ".toml", (SAMPLES / "physx4_v1.toml").read_text(), migrated_of, MAX_TEXT_BYTES,
        [
            ("version = 1", "version = 2", "version: 2 is newer than 1"),
            ("mMass = 1600", "mMass = nan", "chassis.mMass: nan is outside"),
            ("mPeakTorque", "mPeakTorqe", "did you mean 'mPeakTorque'"),
            ("3.9", "3,9", "write decimals with a point"),
        ],
    ),
    "old json": Reader(
        ".json", json.dumps(old_car(), indent=1), migrated_of, MAX_JSON_BYTES,
        [
            ("35000", "NaN", "mSpringStrength: nan is outside"),
            ("mRadius", "mRadus", "did you mean 'mRadius'"),
            ("35000", "[" * 99_999, "limit of 32"),
        ],
    ),
    "preferences": Reader(
        ".json", json.dumps({"version": 1, "display": {"interface_scale": 1.5}}, indent=1),
        display_of, MAX_TEXT_BYTES,
        [
            ('"version": 1', '"version": 2', "version: this Jounce reads only 1"),
            ("1.5", "NaN", "display.interface_scale: nan is outside"),
            ("_scale", "_skale", "did you mean 'interface_scale'"),
            ("1.5", "[" * 99_999, "nested too deeply"),
        ],
    ),
}  # fmt: skip

EVERY, TABLES = tuple(READERS), ("inputs", "log", "dyno", "centre line")
TYPED = tuple(it for it in EVERY if it != "heightmap")  # A picture begins as its format says.
FREE_FORM = *TABLES, "lut", "tire", "obj", "stl"
ANY_CASE = *FREE_FORM, "scene", "vehicle", "old json"
HABITS = {  # And the readers that take each in their stride.
    "a byte order mark": (lambda text: "\ufeff" + text, TYPED),
    "CRLF": (lambda text: text.replace("\n", "\r\n"), EVERY),
    "blank rows": (lambda text: "\n" + text.replace("\n", "\n\n"), TYPED),
    "no last line end": (str.rstrip, EVERY),
    "capitals": (lambda text: re.sub("TRUE", "true", text.upper()), ANY_CASE),
    "lower case": (str.lower, (*ANY_CASE, "preferences", "old toml")),
    "decimal commas": (lambda text: text.replace(",", ";").replace(".", ","), FREE_FORM),
    "rows of commas": (lambda text: text.replace("\n", "\n,,\n"), TABLES),
    "a title": (lambda text: "Tuesday, second try\n" + text, FREE_FORM),
}  # fmt: skip


@pytest.fixture
def saved(tmp_path):
    def save(suffix, text):
        (path := tmp_path / f"mine{suffix}").write_bytes(text.encode())
        return path

    return save


def refusal(read, path):
    with pytest.raises(InputError, match=re.escape(path.name)) as error:
        read(path)
    return str(error.value)


@pytest.mark.parametrize(("habit", "name"), [(it, name) for it in HABITS for name in HABITS[it][1]])
def test_a_file_as_people_save_it_reads_like_the_clean_one(saved, habit, name):
    suffix, text, read, *_ = READERS[name]
    assert read(saved(suffix, text)) == read(saved(suffix, HABITS[habit][0](text)))


@pytest.mark.parametrize(
    ("name", "number"), [(name, i) for name, it in READERS.items() for i in range(len(it.faults))]
)
def test_a_fault_is_named(saved, name, number):
    suffix, text, read, _, faults = READERS[name]
    old, new, message = faults[number]
    assert message in refusal(read, saved(suffix, text.replace(old, new, 1)))


@pytest.mark.parametrize("name", READERS)
def test_a_pointer_an_empty_file_and_a_huge_one_are_refused(saved, name):
    suffix, text, read, limit, _ = READERS[name]
    assert "Git LFS pointer" in refusal(read, saved(suffix, POINTER))
    refusal(read, saved(suffix, ""))
    with (path := saved(suffix, text)).open("ab") as file:
        file.truncate(limit + 1)
    assert f"limit of {limit >> 20} MB" in refusal(read, path)


@pytest.mark.parametrize(("mark", "group"), [".,", ",."])
def test_a_logs_thousands_are_not_taken_for_fractions(saved, mark, group):
    text = LOG.replace(",", ";").replace(".", mark).replace(f"1{mark}75", f"1{group}200")
    assert log_of(saved(".csv", text))[1]["pz"] == [0, 1200]


def test_a_recordings_pointer_and_a_newer_windows_unsaved_changes_are_refused(saved):
    assert "Git LFS pointer" in refusal(Recording, saved(".mcap", POINTER))
    keepsake = Keepsake(saved(".json", '{"version": 2}'))
    assert "2 is newer than 1" in refusal(lambda _: keepsake.read(), keepsake.path)
    keepsake.discard()


def test_saving_keeps_the_letter_case_of_keys(saved):
    text = SCENE.replace("rate", "Rate").replace("actors", "ACTORS").replace("motion", "Motion")
    scene = load_scene(saved(".toml", text.partition("[[vehicles]]")[0]))
    scene = changed(changed(scene, "rate", 90), "actors.0.motion", "kinematic")
    revised = revised_text(text.partition("[[vehicles]]")[0], scene)
    assert 'Rate = 90\n[[ACTORS]]\nMotion = "kinematic"' in revised
    assert load_scene(saved(".toml", revised)) == scene


ROWS = {  # Of the manual's table of limits, by some words in each.
    "scene or a vehicle": ("scene", "vehicle"), "input table": ("inputs",), "game's log": ("log",),
    "engine's curve": ("dyno", "lut"), ".tir": ("tire",), "mesh": ("obj", "stl", "gltf"),
    "heightmap": ("heightmap",), "centre line": ("centre line",), "PhysX 5": ("physx",),
    "as TOML": ("old toml",), "as JSON": ("old json",), "Preferences": ("preferences",),
}  # fmt: skip


@pytest.mark.parametrize("name", READERS)
def test_every_limit_is_in_the_manual(name):
    page = Path(SAMPLES.parent.parent, "docs", "files.md").read_text(encoding="utf-8")
    (words,) = (it for it in ROWS if name in ROWS[it])
    row = rf"^\|[^|]*{re.escape(words)}[^|]*\| {READERS[name].limit >> 20} MB"
    assert re.search(row, page, re.MULTILINE)
