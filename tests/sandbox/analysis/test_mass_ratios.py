import itertools
import re

import numpy as np
import pytest
from msgspec.structs import replace

import sim
from sandbox.analysis.doctor.first_look import all_advice
from sandbox.cli.prepare import prepare_scene
from sandbox.documents.files import SCENES
from sandbox.documents.machinery import Link
from sandbox.documents.overrides import overridden
from sandbox.documents.patterns import Grid
from sandbox.documents.scene_file import Prop, SceneDocument, load_scene
from sandbox.timeline.run import Run
from tests.helpers import FREE, python

GROUND = Prop((sim.Shape(sim.Plane()),), motion="static")


def box(name, mass, position, half=(0.2, 0.2, 0.2), **more):
    shapes = (sim.Shape(sim.Box(half)),)
    return Prop(shapes, name=name, mass=mass, position=position, options=FREE, **more)


def stack(*masses):
    boxes = (box(f"box{k}", mass, (0, 0.2 + 0.4 * k, 0)) for k, mass in enumerate(masses))
    return SceneDocument(rate=100, actors=(GROUND, *boxes))


def chain(*masses):
    boxes = tuple(box(f"box{k}", mass, (0, -0.2 - 0.4 * k, 0)) for k, mass in enumerate(masses))
    names = ["", *(it.name for it in boxes)]
    links = tuple(
        Link(sim.Spherical(), (0, -0.4 * k, 0), first=first, second=second)
        for k, (first, second) in enumerate(itertools.pairwise(names))
    )
    return SceneDocument(actors=boxes, joints=links)


def changed(scene, *assignments):
    for assignment in assignments:
        scene = overridden(scene, assignment)
    return scene


def notices(scene, *assignments):
    return [it.partition(": ")[2] for it in all_advice(changed(scene, *assignments))]


def greatest_move(scene):
    run, most = Run(scene), 0.0
    start = run.frame().actors["position"]
    for _ in range(100):
        run.advance(6)
        most = max(most, abs(run.frame().actors["position"] - start).max())
    return most


@pytest.mark.parametrize("solver", ["tgs", "pgs"])
@pytest.mark.parametrize(
    ("scene", "words"),
    [
        (stack(0.1, 10, 0.1, 10, 0.1), r"'box\d' \(10 kg\) rests on 'box\d' \(0.1 kg\).* 100:1"),
        (chain(1, 1, 200), r"'box2' \(200 kg\) is jointed to 'box1' \(1 kg\).* 200:1"),
    ],
    ids=["stack", "chain"],
)
def test_what_sags_is_named_and_the_remedy_cures_it(scene, words, solver):
    scene = changed(scene, f"solver.type={solver}")
    (notice,) = notices(scene)
    assert re.match(words, notice)
    assert greatest_move(scene) > 0.02
    cured = changed(scene, *re.findall(r"--set (\S+)", notice))
    assert not notices(cured)
    assert greatest_move(cured) < 0.005


@pytest.mark.parametrize(
    "scene",
    [
        stack(10, 10, 10),
        stack(100, 0.1),
        chain(100, 100),
        changed(stack(0.1, 10, 0.1, 10), "solver={position_iterations=40, velocity_iterations=2}"),
        changed(stack(0.1, 10, 0.1, 10), "solver={type='pgs', position_iterations=40}"),
        changed(stack(0.2, 10), "timing.substep=0.002"),
        changed(stack(0.1, 10), "gravity=[0, 0, 0]"),
        SceneDocument(actors=(GROUND, box("a", 0.1, (0, 0.2, 0)), box("b", 99, (0.4, 0.2, 0)))),
        SceneDocument(),
    ],
)
def test_a_scene_that_stands_still_gets_no_notice(scene):
    assert not notices(scene)
    assert not scene.actors or greatest_move(scene) < 0.005


def test_a_stack_that_creeps_under_tgs_is_told_of_velocity_iterations():
    scene = changed(stack(0.1, 10, 0.1, 10, 0.1), "solver.position_iterations=24")
    (notice,) = notices(scene)
    assert notice.endswith("use --set solver.velocity_iterations=2")
    assert greatest_move(scene) > 0.005 > greatest_move(changed(scene, notice.split()[-1]))


def test_a_light_actor_that_a_joint_merely_carries_gets_no_notice():
    mast = Link(sim.Fixed(), (0, 0.4, 0), first="box0", second="box1")
    assert not notices(replace(stack(100, 0.1), joints=(mast,)))


def test_actors_that_pass_through_each_other_get_no_notice():
    ground, light, heavy = (scene := stack(0.1, 10)).actors
    ghost = replace(heavy, shapes=(replace(heavy.shapes[0], mask=2),))
    assert not notices(replace(scene, actors=(ground, light, ghost)))


@pytest.mark.parametrize("up", [(0, 0, 1), (-1, 0, 0)])
def test_down_is_where_gravity_pulls_and_turned_actors_count(up):
    plank = box("plank", 1, (0, 0, 0), (0.1, 2, 0.1), angles=(90, 0, 0) if up[2] else (0, 0, 90))
    scene = SceneDocument(actors=(plank, box("", 5000, tuple(2.2 * it for it in up))))
    assert not notices(scene)
    (notice,) = notices(scene, f"gravity={[-9.81 * it for it in up]}")
    assert notice.startswith("actor 2 (5000 kg) rests on 'plank' (1 kg)")


@pytest.mark.parametrize("seed", range(20))
def test_the_worst_pair_is_the_one_that_trying_every_pair_finds(seed):
    rng, count = np.random.default_rng(seed), 80
    half, place = 10 ** rng.uniform(-1.5, 0.3, (count, 3)), rng.uniform(-2, 2, (count, 3))
    mass = 10 ** rng.uniform(0, 4, count)
    strains = {
        (a, b): mass[b] / mass[a] / half[a, 1]
        for a, b in itertools.permutations(range(count), 2)
        if mass[b] >= 10 * mass[a]
        and abs(place[b, 1] - half[b, 1] - place[a, 1] - half[a, 1]) <= half[a, 1] / 2
        and (abs(place[a] - place[b]) <= 0.98 * half[a] + half[b])[::2].all()
    }
    boxes = tuple(
        box(f"b{k}", mass[k].item(), tuple(place[k].tolist()), tuple(half[k].tolist()))
        for k in range(count)
    )
    (notice,) = notices(SceneDocument(rate=10, actors=boxes))
    light, heavy = max(strains, key=strains.get)
    assert re.findall(r"'b(\d+)'", notice) == [str(heavy), str(light)]


def test_one_load_is_found_among_the_most_shapes_that_a_scene_can_have():
    floor = box("tile", 1, (0, 0.2, 0), repeat=Grid((400, 1, 250), (0.4, 0, 0.4)))
    aloft = box("far", 500, (0, 9, 0), repeat=Grid((399, 1, 250), (0.4, 0, 0.4)))
    (notice,) = notices(SceneDocument(actors=(floor, aloft, box("load", 300, (2.0, 0.6, 0.8)))))
    assert notice.startswith("'load' (300 kg) rests on 'tile.805' (1 kg)")


@pytest.mark.parametrize("name", sorted(it.stem for it in SCENES.glob("*.toml")))
def test_of_the_bundled_scenes_only_the_trial_of_solvers_gets_notices(name):
    assert bool(notices(load_scene(name))) == (name == "solvers")


def test_the_notice_follows_the_overrides(capsys):
    prepare_scene("solvers", None, None, ["solver={position_iterations=32, velocity_iterations=2}"])
    assert not capsys.readouterr().err


@pytest.mark.parametrize(
    "command",
    [("run", "--seconds", 0), ("shot", "-o", "out.png"), ("drive",)],
    ids=lambda it: it[0],
)
def test_each_command_prints_the_notice(command, tmp_path):
    done = python("-m", "sandbox", *command, "solvers", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert (
        "'heavy box' (30000 kg) rests on 'light box' (100 kg): a mass ratio of 300:1" in done.stderr
    )
