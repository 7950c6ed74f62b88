"""Writing scenes and vehicles: what is read back, and what is left of the text."""

import difflib
import shutil
import tomllib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from sandbox import InputError
from sandbox.cli.prepare import prepare_project
from sandbox.documents.cast import cast_of
from sandbox.documents.files import SCENES, VEHICLES, bundled_names
from sandbox.documents.merging import merged
from sandbox.documents.project import open_project
from sandbox.documents.saving import Save
from sandbox.documents.scene_file import load_scene
from sandbox.documents.seats import seated, with_seated
from sandbox.documents.toml_writing import document_text, revised_text, write_document
from sandbox.documents.vehicle_file import load_vehicle, vehicle_from
from sim import ConvexHull, ParameterError
from sim.parameters.validation import changed, plain

HEADER = 'format = "jounce-scene"\nversion = 1\n'


def text_of(name):
    return (VEHICLES / f"{name}.toml").read_text()


def parsed(text):
    data = tomllib.loads(text.removeprefix("\ufeff"))
    return vehicle_from({key: it for key, it in data.items() if key not in ("format", "version")})


def difference(before, after):
    lines = difflib.ndiff(before.splitlines(), after.splitlines())
    return [line for line in lines if line[0] in "+-"]


def comments(text):
    return [line.partition("# ")[2] for line in text.splitlines() if "# " in line]


def leaves(data, path=""):
    if isinstance(data, dict | list | tuple):
        yield path[:-1], data
        for key, value in data.items() if isinstance(data, dict) else enumerate(data):
            yield from leaves(value, f"{path}{key}.")
    else:
        yield path[:-1], data


@pytest.mark.parametrize("name", bundled_names(VEHICLES))
def test_a_vehicle_written_afresh_reads_back(name, tmp_path):
    vehicle = load_vehicle(name)
    write_document(tmp_path / "car.toml", vehicle)
    assert load_vehicle(tmp_path / "car.toml") == vehicle
    assert "every_wheel" in document_text(vehicle)


def test_a_document_replaces_a_file_only_by_force(tmp_path):
    (path := tmp_path / "car.toml").write_text("mine")
    with pytest.raises(InputError, match="force=True"):
        write_document(path, load_vehicle("kart"))
    assert path.read_text() == "mine"
    write_document(path, load_vehicle("kart"), force=True)
    assert load_vehicle(path) == load_vehicle("kart")


@pytest.mark.parametrize("name", bundled_names(SCENES))
def test_a_scene_written_afresh_reads_back(name, tmp_path):
    def normal(scene):  # Cooking a hull again may list its points in another order.
        return [
            sorted(np.frombuffer(value).reshape(-1, 3).tolist())
            if path.endswith("geometry.points")
            else value
            for path, value in leaves(plain(scene))
            if not isinstance(value, dict | list | tuple)
        ]

    assert ConvexHull.__struct_fields__ == ("points",)
    scene = load_scene(name)
    write_document(tmp_path / "scene.toml", scene)
    assert normal(load_scene(tmp_path / "scene.toml")) == normal(scene)


@settings(max_examples=150)
@given(
    st.sampled_from(bundled_names(VEHICLES)), st.randoms(use_true_random=True), st.integers(1, 30)
)
def test_any_tuning_reads_back_exactly_and_spares_the_comments(name, random, edits):
    text = text_of(name)
    vehicle = parsed(text)
    for _ in range(edits):
        path, value = random.choice(list(leaves(plain(vehicle)))[1:])
        if isinstance(value, bool):
            value = not value
        elif isinstance(value, float):
            value = random.choice([value * random.uniform(0.9, 1.1), random.random(), 0.0])
        elif isinstance(value, list | tuple) and path != "wheels":
            value = random.choice([value[:-1], value[1:], [*value, *value[-1:]], [], [[0, 0.1]]])
        elif path == "components":
            value = random.choice([{}, value | {"abs": {}}, dict(list(value.items())[1:])])
        elif value is None:
            value = random.random()
        else:
            value = None
        if path.startswith("wheels.") and random.random() < 0.5:
            path = ".".join(["wheels", "*", *path.split(".")[2:]])
        try:
            vehicle = changed(vehicle, path, value)
        except ParameterError:
            continue
    saved = revised_text(text, vehicle)
    assert parsed(saved) == vehicle
    assert comments(saved)[0] == comments(text)[0]
    assert [it for it in comments(text) if it.startswith(("Front", "Rear"))] == [
        it for it in comments(saved) if it.startswith(("Front", "Rear"))
    ]


@pytest.mark.parametrize(
    ("path", "value", "lines"),
    [
        ("chassis.mass", 12500.0, ["- mass = 13000", "+ mass = 12500"]),
        ("wheels.*.radius", 0.5, ["- radius = 0.52", "+ radius = 0.5"]),
        ("wheels.3.radius", 0.5, ["+ radius = 0.5"]),
        ("wheels.2.suspension.travel", 0.3, ["+ suspension.travel = 0.3"]),
        ("gearbox.reverse", [7.0, 3.5], ["- reverse = [7.0]", "+ reverse = [7.0, 3.5]"]),
        ("components.abs", None, ["- abs = {}"]),
        (
            "axles",
            [[0, 1], [2, 3], [5, 4]],
            [
                "- axles = [[0, 1], [2, 3], [4, 5]]  # Right wheel first.",
                "+ axles = [[0, 1], [2, 3], [5, 4]]  # Right wheel first.",
            ],
        ),
    ],
)
def test_only_what_changed_is_written(path, value, lines):
    text = text_of("truck")
    assert difference(text, revised_text(text, changed(parsed(text), path, value))) == lines


def test_a_byte_order_mark_and_line_ends_stay():
    text = "\ufeff" + text_of("saloon").replace("\n", "\r\n")
    saved = revised_text(text, changed(parsed(text), "chassis.mass", 1000))
    assert saved == text.replace("mass = 1200", "mass = 1000")


@pytest.fixture
def yard(tmp_path):
    """A scene with the user's own car, and two rows of bundled vehicles."""
    shutil.copy(VEHICLES / "saloon.toml", tmp_path / "mine.toml")
    (tmp_path / "yard.toml").write_text(
        f"# My yard.\n{HEADER}\n"
        '[[vehicles]]\nvehicle = "./mine.toml"  # Mine.\n\n'
        '[[vehicles]]\nvehicle = "truck"\nposition = [9, 0, 0]\n\n'
        '[[vehicles]]\nvehicle = "Kart"\nheading = 30\n'
        'repeat = { type = "grid", counts = [3, 1, 1], spacing = [4, 0, 0] }\n'
    )
    return tmp_path / "yard.toml"


def tuned(scene, seat, path, value):
    return with_seated(scene, {seat: changed(seated(scene)[seat], path, value)})


def saved(project, scene, path):
    save = Save(project, scene).add_scene(path)
    after = save.write()
    assert load_scene(path) == scene
    assert after == open_project(path)
    return sorted(it.name for it in save.texts)


def test_a_tuned_vehicle_goes_to_its_own_file_and_no_other_is_touched(yard):
    project = open_project(yard)
    assert saved(project, tuned(project.clean, 0, "chassis.mass", 999), yard) == ["mine.toml"]


def test_a_bundled_trailer_and_its_truck_go_to_new_files(yard):
    project, before = open_project(yard), text_of("trailer")
    scene = tuned(project.clean, 1, "trailer.vehicle.chassis.mass", 4000)
    assert saved(project, scene, yard) == ["trailer-2.toml", "truck-2.toml", "yard.toml"]
    assert text_of("trailer") == before
    assert comments((yard.parent / "trailer-2.toml").read_text()) == comments(before)


def test_one_tuned_copy_gets_an_entrant_of_its_own_where_it_stood(yard):
    project = open_project(yard)
    scene = tuned(project.clean, 3, "engine.peak_torque", 20)
    assert saved(project, scene, yard) == ["kart-2.toml", "yard.toml"]
    before, after = (cast_of(it).vehicles for it in (project.clean, load_scene(yard)))
    assert np.allclose([it.start.position for it in before], [it.start.position for it in after])
    assert [it.params.engine.peak_torque == 20 for it in after[3:]] == [False, True, False]
    assert comments(yard.read_text()) == ["My yard.", "Mine."]


def test_save_as_elsewhere_still_finds_the_vehicles(yard):
    (folder := yard.parent / "deeper").mkdir()
    project = open_project(yard)
    assert saved(project, project.clean, folder / "copy.toml") == ["copy.toml"]
    assert difference(yard.read_text(), (folder / "copy.toml").read_text()) == [
        '- vehicle = "./mine.toml"  # Mine.',
        '+ vehicle = "../mine.toml"  # Mine.',
    ]


@pytest.mark.parametrize("name", ["playground", "terrain", "slopes", "split_friction"])
def test_the_command_lines_values_are_saved(name, yard):
    sets = ["solver.type=pgs", "chassis.mass=1111", "rate=120", "actors.0.colour=#123456"]
    project = prepare_project(name, [str(yard.parent / "mine.toml")], None, sets)
    assert saved(project, project.clean, yard.parent / "new.toml") == ["mine.toml", "new.toml"]
    bundled = (SCENES / f"{name}.toml").read_text()
    assert comments((yard.parent / "new.toml").read_text()) == comments(bundled)


def test_bundled_files_and_each_others_files_are_refused(yard):
    project = open_project(yard)
    with pytest.raises(InputError, match="Jounce's own"):
        Save(project, project.clean).add_scene(SCENES / "unwritten.toml").write()
    with pytest.raises(InputError, match="a vehicle of the scene"):
        Save(project, project.clean).add_scene(yard.parent / "mine.toml")
    with pytest.raises(InputError, match="the scene or a trailer"):
        Save(project, project.clean).add_vehicle(0, yard)


def test_changes_to_different_fields_merge_and_to_the_same_one_clash(yard):
    base = load_scene(yard)
    mine = tuned(tuned(base, 3, "chassis.mass", 150), 0, "chassis.mass", 999)
    theirs = replace(tuned(base, 0, "wheels.1.radius", 0.3), rate=90.0)
    both = replace(tuned(mine, 0, "wheels.1.radius", 0.3), rate=90.0)
    assert merged(base, mine, theirs) == (both, [])
    assert merged(base, mine, tuned(theirs, 0, "chassis.mass", 800)) == (
        tuned(both, 0, "chassis.mass", 800),
        ["vehicles.0.vehicle.chassis.mass"],
    )
