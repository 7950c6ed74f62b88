"""Edits, snapshots and determinism."""

import random

import numpy as np
import pytest

from sim import Box, ParameterError, Scene, UnknownIdError
from sim.fluid import AddFluid, Block, Drain, Emitter, FluidParams, add_fluid, fluid_of
from sim.fluid.system import FluidSystem
from sim.jit.tables import tables_in
from sim.scene import taps
from tests.helpers import python
from tests.sim.fluid.tanks import STEP, add_tank, positions, water


def busy(scene):
    add_tank(scene, 2.0, 1.0)
    crate = scene.add_dynamic(Box((0.2, 0.2, 0.2)), position=(1.3, 0.3, 0.5), density=400)
    tap = Emitter(position=(1.5, 1.5, 0.5), scatter=0.2, lifetime=0.4)
    liquid = add_fluid(
        scene, water(0.8, 1.0, 1.0, emitters=(tap,), drains=(Drain(position=(2.3, 0, 0)),))
    )
    fountain = Emitter(carrier=0, position=(0, 0.3, 0), direction=(0, 1, 0), scatter=1)
    spray = FluidParams(kind="spray", emitters=(fountain,), priority=True, max_particles=150)
    return liquid, add_fluid(scene, spray, [crate]), crate


def hashes(scene, steps=30):
    found = []
    for _ in range(steps):
        scene.step(STEP)
        found.append(scene.state_hash())
    return found


def test_threads_and_room_change_no_bit():
    scenes = Scene(), Scene(threads=3), Scene()
    for scene in scenes:
        busy(scene)
    with scenes[2]._gate as core:
        for table in tables_in(core.system(FluidSystem).root):
            table.make_room(2000)
    first, *others = map(hashes, scenes)
    assert others == [first, first] and len(set(first)) == len(first)


def test_a_snapshot_has_the_same_future_in_any_scene():
    scene, other = Scene(), Scene()
    liquid, spray, _ = busy(scene)
    scene.step(STEP, 25)
    snapshot, packets, future = scene.snapshot(), liquid.read_packets(), hashes(scene)
    liquid.change("viscosity", 1.0)
    spray.remove()
    for target in scene, other:
        target.restore(snapshot)
        assert (fluid_of(target, liquid.id).read_packets() == packets).all()
        assert fluid_of(target, liquid.id).params.viscosity == FluidParams().viscosity
        assert hashes(target) == future


def test_the_edits_that_were_made_make_the_same_scene_again():
    scene, again, log = Scene(), Scene(), []
    taps.observe_edits(scene, lambda *edit: log.append(edit))
    liquid, spray, crate = busy(scene)
    for change in (
        lambda: liquid.pour(Block(position=(1.5, 2, 0.5), half_extents=(0.2, 0.2, 0.2))),
        lambda: spray.add_particles(np.array([(1, 1, 0.5)]), lifetime=1),
        crate.remove,
        lambda: liquid.change("kind", "spray"),
        liquid.restart,
        liquid.remove,
    ):
        scene.step(STEP, 8)
        change()
    for steps, edit in log:
        again.step(STEP, steps - again.steps)
        again.apply(edit)
    assert hashes(again, 3) == hashes(scene, 3)


def test_removing_a_fluid_leaves_the_others_their_particles():
    scene = Scene()
    liquid, spray, _ = busy(scene)
    scene.step(STEP, 10)
    before = spray.read_particles()
    liquid.remove()
    assert (spray.read_particles() == before).all() and len(spray.read_packets())
    with pytest.raises(UnknownIdError, match="may have been removed"):
        liquid.read()


def test_tuning_keeps_the_particles_unless_their_spacing_changes():
    scene = Scene()
    liquid, _, _ = busy(scene)
    scene.step(STEP, 10)
    before = positions(liquid)
    liquid.change("kernel_radius", 2.5)
    assert (positions(liquid) == before).all()
    liquid.change("spacing", 0.2)
    assert liquid.read()["particles"] == 4 * 5 * 5


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("spacing", 0.001, "0.001 m, the blocks would hold 800,000,000 particles"),
        ("emitters.0.carrier", 0, "emitters.0.carrier: the fluid lists 0 carriers"),
        ("emitters.0.direction", (0, 0, 0), "direction must not be zero"),
        ("viscosity", float("nan"), "viscosity: nan is outside"),
        ("viscocity", 1, "did you mean 'viscosity'"),
        ("emitters", [Emitter()] * 17, "length <= 16"),
    ],
)
def test_a_refused_change_says_why_and_changes_nothing(path, value, message):
    scene = Scene()
    liquid, _, _ = busy(scene)
    before = scene.state_hash()
    with pytest.raises(ParameterError, match=message):
        liquid.change(path, value)
    assert scene.state_hash() == before


EXTREMES = {
    "kind": ("liquid", "spray"),
    "density": (1e-6, 1e6),
    "kernel_radius": (1.8, 3),
    "viscosity": (0, 1e6),
    "sound_speed": (0.01, 1e6),
    "max_substeps": (1, 20),
    "motion_limit": (0.1, 32),
    "collision_distance": (0.05, 0.5),
    "friction": (0, 100),
    "restitution": (0, 1),
    "drag": (0, 1e4),
    "gravity_scale": (-1e3, 0, 1e3),
    "packet_size": (1, 1024),
    "max_particles": (1, 900),
    "emitters.0.speed": (0, 1e4),
    "emitters.0.scatter": (0, 1e4),
    "emitters.0.rate": (0, 1e8),
    "emitters.0.radius": (0, 1e3),
}


@pytest.mark.parametrize("seed", range(12))
def test_any_tuning_that_is_allowed_leaves_all_finite(seed):
    chance, scene = random.Random(seed), Scene()
    liquid, _, crate = busy(scene)
    liquid.change("max_particles", 900)
    for path in chance.choices(list(EXTREMES), k=14):
        liquid.change(path, chance.choice(EXTREMES[path]))
        scene.step(chance.choice([1e-4, STEP, 0.2]), 2)
        assert np.isfinite(positions(liquid)).all() and np.isfinite(crate.position).all(), path


def test_a_refused_fluid_leaves_no_trace():
    scene = Scene()
    before = scene.state_hash()
    with pytest.raises(UnknownIdError, match="actor 5 is not in the scene"):
        scene.apply(AddFluid(carriers=(5,)))
    with pytest.raises(UnknownIdError, match="fluid 1 is not in the scene"):
        fluid_of(scene, 1)
    assert scene.state_hash() == before
    for _ in range(16):
        add_fluid(scene, FluidParams())
    with pytest.raises(ParameterError, match="at most 16"):
        add_fluid(scene, FluidParams())


def test_a_scene_without_fluids_imports_neither_their_engine_nor_their_drawing():
    program = (
        "import sys; from sandbox.ui.headless import Headless\n"
        "from sandbox.documents.scene_file import load_scene\n"
        "from sandbox.timeline.live import Live; from sandbox.timeline.run import Run\n"
        "for name in 'playground', 'wheel_spray':\n"
        "    with Headless(Live(Run(load_scene(name))), (320, 240)) as it: it.image()\n"
        "    print({'sim.fluid.state', 'sandbox.render.fluid'} & {*sys.modules} != set())"
    )
    done = python("-c", program)
    assert done.stdout.split() == ["False", "True"], done.stderr
