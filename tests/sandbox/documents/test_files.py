import json

import numpy as np
import pytest

from sandbox import InputError, import_physx, load_vehicle
from sandbox.documents.cast import cast_of, ride_height
from sandbox.documents.files import ASSETS, SCENES, bundled_names, replacing
from sandbox.documents.overrides import overridden
from sandbox.documents.scene_file import load_scene
from sandbox.timeline.run import Run
from tests.places import HATCHBACK, OWN_CASES, SAMPLES, SHARED_CASES, needs_shared

SCENE = SAMPLES / "scene_v1.toml"


@pytest.fixture
def altered(tmp_path):
    """Copy the sample scene and its vehicle with some text replaced, and load them."""

    def load(old="", new="", encoding="utf-8"):
        for name in ("scene_v1.toml", "vehicle_v1.toml"):
            text = (SAMPLES / name).read_text()
            (tmp_path / name).write_bytes(text.replace(old, new).encode(encoding))
        return load_scene(tmp_path / "scene_v1.toml")

    return load


def test_the_samples_of_format_1_open_whole():
    scene = load_scene(SCENE)
    actors, (car,), *_ = cast_of(scene)
    assert (len(actors), car.id, car.entrant.document.name) == (14, 15, "Sample car")
    assert actors[3].spec.position == pytest.approx((6, 1.2, 9))
    assert [wheel.half_width for wheel in car.params.wheels] == [0.12, 0.12, 0.135, 0.135]
    assert [wheel.tire.rest_load for wheel in car.params.wheels] == [3311] * 4


def test_the_sample_rig_of_format_1_opens_whole_and_tows(altered, tmp_path):
    (tmp_path / "rig_v1.toml").write_text((SAMPLES / "rig_v1.toml").read_text())
    run = Run(altered('"vehicle_v1.toml"', '"rig_v1.toml"'))
    rig, trailer = run.cast.vehicles
    assert (rig.params.components["abs"].slip, len(rig.params.components)) == (0.2, 5)
    assert rig.params.sequence[4].components[2].substeps == 2
    assert trailer.entrant.document.name == "Sample car"
    run.advance(180)
    assert run.frame().wheels["enabled"].tolist() == [1, 1, 1, 0, 1, 1, 1, 1]
    assert run.frame().vehicles["speed"].min() > 0.1


@pytest.mark.parametrize("name", bundled_names(SCENES))
def test_every_bundled_scene_runs(name):
    run = Run(load_scene(name))
    run.advance(30)
    assert abs(run.frame().actors.view(float)).max() < 1e5


@pytest.mark.parametrize("name", bundled_names(ASSETS / "vehicles"))
def test_every_bundled_vehicle_starts_at_rest_on_its_wheels(name):
    scene = overridden(overridden(load_scene(SCENE), f"vehicle={name}"), "vehicles.0.script=[]")
    run = Run(scene)
    run.advance(60)
    for channel in ("position", "rotation"):
        start = np.array([getattr(it.start, channel) for it in run.cast.vehicles])
        assert run.frame().vehicles[channel] == pytest.approx(start, abs=1e-3)


def test_the_playgrounds_script_clears_the_slalom_and_hits_the_crates():
    run = Run(load_scene("playground"))
    before = run.frame().actors["position"]
    run.advance(13 * 60)
    moved = abs(run.frame().actors["position"] - before).max(1) > 0.3
    assert {actor.prop.name for actor in run.cast.actors if moved[actor.id - 1]} == {"first wall"}


def test_windows_line_ends_and_a_byte_order_mark_change_nothing(altered):
    assert altered("\n", "\r\n", "utf-8-sig") == load_scene(SCENE)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("version = 1", "version = 2", "scene_v1.toml: version: 2 is newer than 1"),
        ("version = 1", "", "scene_v1.toml: version: the file must give one"),
        ("jounce-scene", "jounce-vehicle", 'must say format = "jounce-scene"'),
        ("radius = 0.5", "radius = nan", "actors.2.shapes.0.geometry.radius: nan is outside"),
        ("heading", "haeding", "vehicles.0: unknown key 'haeding'; did you mean 'heading'?"),
        ('"sphere"', '"Spere"', "did you mean 'sphere'?"),
        ("mass = 1350", "mass = -1", "vehicle_v1.toml: chassis.mass: -1 is outside"),
        ("vehicle_v1.toml", "gone.toml", "gone.toml: No such file"),
        ("rows = 2", "rows = 90000", "the limit is 200,000"),
        ("time = 0,", "time = 3,", "goes back in time"),
        ('"#3f8fd6"', '"blue"', "actors.2.colour: "),
        ("rate = 60", "rate = = 60", "not valid TOML"),
        ("rate = 60", "rate = " + "[" * 5000, "nested too deeply"),
        ("rate = 60", "rate = 1979-05-27", "rate: expected a number"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_names_the_file_the_field_and_the_cause(altered, old, new, message):
    with pytest.raises(InputError) as refusal:
        altered(old, new)
    assert message in str(refusal.value)


def test_other_encodings_unknown_names_and_huge_files_are_refused(altered, tmp_path):
    with pytest.raises(InputError, match="save it as UTF-8"):
        altered(encoding="utf-16")
    with pytest.raises(InputError, match="did you mean 'playground'"):
        load_scene("playgrund")
    with (tmp_path / "huge.toml").open("wb") as file:
        file.truncate(2**30)
    with pytest.raises(InputError, match="limit of 32 MB"):
        load_vehicle(tmp_path / "huge.toml")


def test_overrides_reach_the_settings_the_vehicle_and_the_scene():
    scene = load_scene(SCENE)
    for assignment in (
        "solver.type=pgs",
        "gravity=[0,-1.62,0]",
        "wheels[1].radius = 0.4",
        "vehicle.substeps=5",
        "rate=120",
    ):
        scene = overridden(scene, assignment)
    car = scene.vehicles[0].document
    assert (scene.settings.solver.type, scene.settings.gravity[1], scene.rate) == (
        "pgs",
        -1.62,
        120,
    )
    assert (car.wheels[0].radius, car.wheels[1].radius, car.substeps) == (0.33, 0.4, 5)


def test_a_failed_save_leaves_the_old_file(tmp_path):
    (path := tmp_path / "kept.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as partial:
        partial.write_text("half")
        raise KeyboardInterrupt
    assert [(it.name, it.read_text()) for it in tmp_path.iterdir()] == [("kept.csv", "old")]


def test_physx_files_import_in_either_order_and_say_what_was_assumed():
    car = import_physx(*HATCHBACK)
    assert car == import_physx(*reversed(HATCHBACK))
    assert (car.name, car.chassis.mass, car.gearbox.reverse, len(car.gearbox.forward)) == (
        "hatchback",
        1200,
        (3.4,),
        5,
    )
    for topic in ("substeps: 3", "multi_wheel", "estimated from the wheels and the inertia"):
        assert topic in " ".join(car.assumptions)


@pytest.mark.parametrize("name", ["hatchback", "sports", "tank", "truck"])
def test_an_estimated_chassis_covers_the_wheels_and_clears_the_ground(name):
    car = import_physx(
        *(OWN_CASES / "vehicles" / f"{name}_{part}.json" for part in ("Base", "EngineDrive"))
    )
    (box,) = car.chassis.boxes
    for wheel in car.wheels:
        _, height, ahead = wheel.suspension.attachment
        assert abs(ahead - box.position[2]) + wheel.radius < box.half_extents[2]
        assert height - wheel.radius < box.position[1] - box.half_extents[1]
    assert ride_height(car, 9.81) > 0.3


@needs_shared
def test_the_estimated_chassis_of_nvidias_car_is_near_its_true_one():
    car = import_physx(
        *(SHARED_CASES / "vehicles" / f"stock_{part}.json" for part in ("Base", "EngineDrive"))
    )
    truth = json.loads((SHARED_CASES / "step_steer" / "case.json").read_text())["body"][
        "chassis_box"
    ]
    assert car.chassis.boxes[0].half_extents == pytest.approx(truth["half_extents"], rel=0.2)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda base: base["WheelParams"].pop(), "WheelParams: has no entry for wheel 3"),
        (
            lambda base: base["TireForceParams"][1].pop("RestLoad"),
            "TireForceParams.1.RestLoad: is missing",
        ),
        (
            lambda base: base["RigidBodyParams"].update(Mass="heavy"),
            "RigidBodyParams.Mass: expected a number",
        ),
        (lambda base: base["Frame"].update(VrtAxis=4), "forward and up must be at right angles"),
        (lambda base: base.clear(), "no PhysX vehicle file"),
    ],
)
def test_a_broken_physx_file_is_explained(tmp_path, change, message):
    base = json.loads(HATCHBACK[0].read_text())
    change(base)
    (tmp_path / "Base.json").write_text(json.dumps(base))
    with pytest.raises(InputError, match=r"Base\.json") as refusal:
        import_physx(tmp_path / "Base.json", HATCHBACK[1])
    assert message in str(refusal.value)


def test_half_a_physx_vehicle_is_refused():
    with pytest.raises(InputError, match="1 base and 0 drivetrain"):
        import_physx(HATCHBACK[0])


@pytest.mark.parametrize(
    ("solver", "iterations"), [("tgs", 4), ("pgs", 4), ("pgs", 8), ("pgs", 20)]
)
def test_the_playgrounds_crates_stand_and_fall_asleep(solver, iterations):
    scene = overridden(load_scene("playground"), "vehicles.0.script=[]")
    run = Run(overridden(scene, f"solver={{type='{solver}', position_iterations={iterations}}}"))
    start = run.frame().actors["position"]
    run.advance(300)
    assert run.frame().actors["position"] == pytest.approx(start, abs=0.02)
    assert not run.frame().actors["awake"].any()
