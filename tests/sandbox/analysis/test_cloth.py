"""What the doctor says of cloth is so, and its fixes end it."""

import numpy as np
import pytest
from msgspec.structs import replace

import sim
from sandbox.analysis.doctor.fixes import assignments_of
from sandbox.analysis.drive.findings import drive_findings
from sandbox.documents.cast import cast_of
from sandbox.documents.cloth import ClothEntry, ClothPin
from sandbox.documents.overrides import overridden
from sandbox.documents.scene_file import SceneDocument, load_scene
from sandbox.timeline.live import Live
from sandbox.timeline.run import Run
from sim.cloth import Rectangle, cloth_of
from tests.sandbox.analysis.test_doctor import scene_findings
from tests.sandbox.timeline.drives import drive
from tests.sim.cloth import fabrics as f


def hung(**entry):
    strip = {
        "geometry": Rectangle((f.WIDTH, f.LENGTH), (5, 33)),
        "position": (0, -1, 0),
        "pins": (ClothPin(low=(-9, 1, -9)),),
        "damping": 30,
        "sleep_speed": 0,
    }
    return SceneDocument(cloths=(ClothEntry(**strip | entry),))


def in_substeps(substep):
    return replace(hung(), settings=sim.Settings(timing=sim.Timing("fixed", substep)))


def mended(scene, kind):
    (finding,) = (it for it in scene_findings(scene) if it.kind == kind)
    for assignment in assignments_of(finding.fix, scene, cast_of(scene)):
        scene = overridden(scene, assignment)
    assert kind not in [it.kind for it in scene_findings(scene)]
    return scene


def softness(document, steps=(1 / 60,) * 90):
    """Return the stretch after each of the last steps, as a share of what it should be."""
    scene = Run(document).scene
    strip = cloth_of(scene, 1)
    stretches = [(scene.step(dt), f.stretch_of(strip))[1] for dt in steps]
    return np.array(stretches[-30:]) / f.own_weight_stretch(strip.params)


def test_a_cloth_with_too_few_substeps_is_soft_until_it_is_mended():
    scene = hung(stretch=2000, max_rate=700)
    assert softness(scene).min() > 1.5
    assert softness(mended(scene, "cloth_too_stiff")) == pytest.approx(1, abs=0.05)


def test_such_a_cloth_trembles_with_variable_steps_until_they_are_fixed():
    scene, steps = (
        hung(stretch=2000, max_rate=700),
        np.random.default_rng(0).uniform(0.004, 0.02, 150),
    )
    assert np.ptp(softness(scene, steps)) > 0.1
    assert np.ptp(softness(mended(scene, "cloth_variable_steps"), steps)) < 0.01


def test_substeps_that_do_not_fit_make_it_judder_until_they_do():
    def unevenness(scene):
        run = Run(overridden(overridden(scene, "cloths.0.pins=[]"), "cloths.0.wind.skin_drag=3"))
        run.advance(120)
        heights = [
            (run.advance(), run.frame().table("cloth_points")["position"][0, 1])[1]
            for _ in range(9)
        ]
        return np.diff(heights).min() / np.diff(heights).max()

    assert unevenness(in_substeps(0.01)) > 1.9
    assert unevenness(mended(in_substeps(0.01), "cloth_variable_steps")) < 1.01


def test_an_uneven_mesh_is_softer_than_an_even_one():
    even, uneven = (softness(hung(geometry=f.graded_strip(it, 48)))[-1] for it in (1, 30))
    assert even < 1.05 < 1.15 < uneven


def test_a_crate_that_bounces_in_a_hammock_gains_nothing_from_nowhere():
    drive(live := Live(Run(load_scene("drape"))), 90)
    assert max(live.frame(it).actors["velocity"][-1, 1] for it in range(90)) > 1.5
    assert drive_findings(live) == []


def test_a_hammock_bears_the_weight_of_its_crate():
    run = Run(overridden(load_scene("drape"), "cloths.1.sleep_speed=0"))
    run.advance(400)
    loads = run.frame().table("cloth_loads")
    (load,) = loads[loads["cloth"] == run.cast.members[1].id]
    assert load["force"] == pytest.approx([0, 8 * 9.81, 0], abs=1)
