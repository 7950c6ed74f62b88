"""Fluids in the picture, and their overlays."""

import numpy as np
import pytest

from sandbox.render import fluid_overlays
from sandbox.render.palette import GREEN, VERMILLION, WHITE
from sandbox.timeline.run import Run
from tests.sandbox.analysis import mishaps as m
from tests.sandbox.fluid.basins import WATER, basin
from tests.sandbox.render.test_overlays import arrows, lines, near, sketch_of
from tests.sandbox.render.test_renderer import renderer_of

RED = {"colour": "#ff0000", "clarity": 0.01}
CUBE = {"blocks": [{"position": [0, 1, 0]}], "gravity_scale": 0}


def run_of(scene, steps=0):
    run = Run(scene)
    run.advance(steps)
    return run


def picture_of(scene, overlay=None):
    with renderer_of(run := run_of(scene, 1), (0, 1, -4), (0, 1, 0)) as (_, picture):
        return picture(overlay and sketch_of(overlay, run))


def redness(picture):
    return picture[..., 0] > picture[..., 2] + 60


def test_a_liquid_covers_what_a_solid_of_its_size_would():
    solid = redness(picture_of(m.scene(actors=[m.box("", [0.5] * 3, [0, 1, 0], colour="#ff0000")])))
    liquid = redness(picture_of(m.scene(fluids=[CUBE | RED])))
    assert solid.sum() > 1000 and (solid ^ liquid).sum() < 0.2 * solid.sum()


@pytest.mark.parametrize("kind", ["liquid", "spray"])
@pytest.mark.parametrize(("look", "shows"), [("plain", False), ("glass", True)])
def test_a_wall_hides_a_fluid_unless_it_is_of_glass(kind, look, shows):
    wall = m.box("", [2, 2, 0.05], [0, 1, -0.56], look=look)
    picture = picture_of(m.scene(actors=[wall], fluids=[CUBE | RED | {"kind": kind}]))
    assert redness(picture).any() == shows


def test_what_is_behind_shows_through_as_far_as_it_is_clear():
    wall = m.box("", [2, 2, 0.05], [0, 1, 2], colour="#ff0000")
    scenes = (m.scene(actors=[wall], fluids=[CUBE | {"clarity": it}]) for it in (0.05, 20))
    assert [redness(picture_of(it))[55:65, 95:105].mean() for it in scenes] == [0, 1]


def test_particles_take_the_colours_of_their_speeds():
    def scene(speed):
        block = {"position": [0, 1, 0], "velocity": [0, 0, speed]}
        return m.scene(fluids=[CUBE | {"blocks": [block]}])

    assert not redness(picture_of(scene(0), "Particle speeds")).any()
    assert redness(picture_of(scene(5), "Particle speeds")).sum() > 500
    assert sketch_of("Particle speeds", run_of(scene(2.5))).particle_colours == near([WHITE] * 1000)


def test_densities_are_warmer_deep_down_than_at_the_surface():
    run = run_of(basin("fluids.0.sound_speed=12", "actors.1.position.0=5", fluids=[WATER]), 90)
    colours = sketch_of("Particle densities", run).particle_colours
    heights, warmth = run.frame().table("particles")["position"][:, 1], colours @ (1, 0, -1)
    assert warmth[heights < 0.1].mean() > 0.3 > warmth[heights > 0.3].mean()


def test_a_packet_is_outlined_with_a_level_as_high_as_it_is_full():
    block = {"position": [0.5, 0.15, 0.5], "half_extents": [0.5, 0.15, 0.5]}
    scene = m.scene(fluids=[{"kernel_radius": 2, "packet_size": 5, "blocks": [block]}])
    starts, ends = lines(sketch_of("Packets", run_of(scene)))
    assert len(starts) == 12 + 4
    assert abs(np.concatenate([starts, ends])[:12] - 0.5) == near(np.full((12, 3), 0.5), 0.02)
    assert starts[12:, 1] == near([0.3] * 4, 0.01)


def test_only_the_nearest_packets_are_drawn(monkeypatch):
    monkeypatch.setattr(fluid_overlays, "MOST_PACKETS", 5)
    starts, _ = lines(sketch_of("Packets", run_of(basin("fluids.0.packet_size=1"))))
    assert len(starts) == 5 * 16 and abs(starts).max() < 0.5


def test_an_emitter_is_shown_on_its_carrier_and_a_drain_as_its_box():
    drain = "fluids.0.drains=[{position=[5, 1, 0], half_extents=[1, 0.5, 2]}]"
    sketch = sketch_of("Emitters and drains", run_of(basin(drain, "actors.1.angles=[0, 0, 90]")))
    starts, ways = arrows(sketch, GREEN)
    assert starts == near([(-0.3, 0.6, 0)]) and ways == near([(-0.5, 0, 0)])
    corners, _ = lines(sketch, VERMILLION)
    assert abs(corners - (5, 1, 0)) == near([(1, 0.5, 2)] * 12)


def test_the_force_on_a_floating_crate_is_an_arrow_of_a_metre():
    run = run_of(basin("actors.1.options.sleep_threshold=0", fluids=[WATER]), 240)
    starts, ways = arrows(sketch_of("Fluid forces", run))
    assert starts == near(run.frame().actors["position"][1:2]) and ways == near([(0, 1, 0)], 0.15)
