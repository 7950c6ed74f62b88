"""Joints, routes, probes and cooked geometry in scene files, and the scenes that show them."""

import json

import numpy as np
import pytest

from sandbox import InputError
from sandbox.documents.overrides import overridden
from sandbox.documents.scene_file import load_scene
from sandbox.timeline.recording import Recording
from sandbox.timeline.run import Run
from sim.scene.results import events_in
from tests.helpers import python
from tests.places import SAMPLES

SAMPLE = SAMPLES / "machinery_v1.toml"
PLUGIN = """
import sim
from sim.jit import kernel
from sim.maths.vector import unit


@kernel
def pearl(support: sim.Support) -> None:
    support.point = unit(support.direction) * support.parameters[0]


sim.register("pearl", pearl)
"""


def places_of(run, name):
    rows = [actor.id - 1 for actor in run.cast.actors if actor.prop.name == name]
    return run.frame().actors["position"][rows]


def test_the_samples_of_format_1_open_whole():
    run, recording = Run(load_scene(SAMPLE)), Recording(SAMPLES / "machinery_v1.mcap")
    run.advance(30)
    assert recording.document == run.document
    for frame in run.frame(), recording.frame(30):
        assert frame.hits["distance"] == pytest.approx([8.4], abs=1e-4)  # The lift rises at 1 m/s.
        assert frame.actors["position"][3] == pytest.approx((0.9, 1.0, 0), abs=0.02)
        assert len(frame.joints) == len(frame.actors) - 4
        assert frame.joints["gap"].max() < 0.02


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"link.2"', '"link.3"', "joints.0.first"),
        ("rider.head", "rider.haed", "did you mean 'rider.head'"),
        ('"kinematic"', '"static"', "kinematic"),
        ("time = 4", "time = 1", "must rise"),
        ("[0, 0.5, 0], [0, 0, 0.5]]", "[1, 0, 0], [2, 0, 0]]", "actors.2.shapes.0.geometry"),
        ("[[0, 1, 2]]", "[[0, 1, 7]]", "actors.0.shapes.1.geometry.triangles"),
        ("[[0, 1, 2]]", '"many"', "actors.0.shapes.1.geometry.triangles"),
        ("[0, 0.5, 0], [0, 0, 0]]", "[0, 0.5], [0, 0, 0]]", "geometry.heights"),
        ("[[0, 1], [0, 0]]", "[[0, 2], [0, 0]]", "geometry.face_materials"),
        ("geometry.spacing", "geometry.spaceing", "did you mean 'spacing'"),
        ('name = "cone", p', 'name = "os.system", p', "registered kernel 'os.system'"),
        ("direction = [0, -1, 0]", "direction = [0, 0, 0]", "probes.0"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_names_its_field_and_its_cause(tmp_path, old, new, message):
    (tmp_path / "bad.toml").write_text(SAMPLE.read_text().replace(old, new))
    with pytest.raises(InputError) as refusal:
        Run(load_scene(tmp_path / "bad.toml"))
    assert message in str(refusal.value)


def test_a_plugin_registers_a_geometry_that_a_scene_names(tmp_path):
    (tmp_path / "pearls.py").write_text(PLUGIN)
    (tmp_path / "pearl.toml").write_text(
        SAMPLE.read_text().replace('name = "cone", p', 'name = "pearl", p')
    )
    command = ("-m", "sandbox", "run", "pearl.toml", "--seconds", 0.5, "--json", "--csv", "out.csv")
    assert "registered kernel 'pearl'" in python(*command, cwd=tmp_path).stderr
    done = python(*command, "--plugin", "pearls.py", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["steps"] == 30
    names, *_, last = (line.split(",") for line in (tmp_path / "out.csv").read_text().splitlines())
    assert float(last[names.index("actor4.cone.position.y [m]")]) == pytest.approx(0.9, abs=0.01)


def test_tgs_passes_the_three_trials_that_pgs_fails():
    passed = {}
    for solver in ("tgs", "pgs"):
        run, gap = Run(overridden(load_scene("solvers"), f"solver.type={solver}")), 0.0
        for _ in range(60):
            run.advance(10)
            gap = max(gap, run.frame().joints["gap"].max())
        column, heavy = (places_of(run, name)[-1, 1] for name in ("column", "heavy box"))
        passed[solver] = [column > 18.5, heavy > 1.6, gap < 0.1]
    assert passed == {"tgs": [True] * 3, "pgs": [False] * 3}


def test_no_bullet_passes_the_wall():
    run = Run(load_scene("bullets"))
    for _ in range(45):
        run.advance()
        x, y, z = run.frame().actors["position"].T
        assert not ((x > 0.01) & (y < 4) & (abs(z) < 3.5)).any()
    assert places_of(run, "ball")[:, 0].min() > -3


def test_ragdolls_come_down_the_stairs_in_one_piece():
    run = Run(load_scene("ragdolls"))
    for _ in range(30):
        run.advance(10)
        assert run.frame().joints["gap"].max() < 0.03
    heights = run.frame().actors["position"][15:, 1]
    assert heights.min() > 0
    assert np.median(heights) < 1


def test_the_lift_carries_its_cargo_into_the_trigger_and_the_anvil_breaks_the_shelf():
    run, kinds = Run(load_scene("machines")), set()
    start = places_of(run, "cargo")
    for _ in range(240):
        run.advance()
        kinds |= {event.kind for event in events_in(run.frame().events)}
    assert places_of(run, "cargo") == pytest.approx(start + np.array([0, 4, 0]), abs=0.03)
    assert kinds >= {"trigger_enter", "joint_break", "contact_begin"}
