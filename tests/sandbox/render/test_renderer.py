"""Road paint, picking, the glow of the selection and see-through bodies."""

import contextlib

import numpy as np
import pytest

import sim
from sandbox.documents.scene_file import Prop, SceneDocument, Strip
from sandbox.render.camera import FIELD_OF_VIEW, Viewpoint, look_at
from sandbox.render.gl import headless_context
from sandbox.render.renderer import Renderer
from sandbox.render.sketch import Sketch
from sandbox.timeline.run import Run
from tests.helpers import random_rotation
from tests.sandbox.render.test_bodies import GROUND
from tests.sandbox.render.test_colliders import moment_of

SIZE = 200, 120


@contextlib.contextmanager
def renderer_of(run, eye, focus=(0.0, 0.0, 0.0)):
    context = headless_context()
    renderer = Renderer(context, run.document, run.cast)
    viewpoint = Viewpoint(np.array(eye, float), np.array(focus, float))

    def picture(sketch=None):
        texture = renderer.draw(moment_of(run), viewpoint, sketch or Sketch(), SIZE, 1.0)
        return np.frombuffer(texture.read(), np.uint8).reshape(*SIZE[::-1], 4)[::-1, :, :3] * 1.0

    try:
        yield renderer, picture
        assert context.error == "GL_NO_ERROR"
    finally:
        context.release()


def slab(top, half=20.0, **more):
    shape = sim.Shape(sim.Box((half, 0.5, half)))
    return Prop((shape,), motion="static", position=(0, top - 0.5, 0), **more)


@pytest.mark.parametrize("eye", [(0, 2, -8), (0, 30, -150)])
@pytest.mark.parametrize("ground", [GROUND, slab(0.0, 300.0)])
@pytest.mark.parametrize(("top", "painted"), [(-0.2, True), (0.0, True), (0.005, False)])
def test_paint_covers_the_ground_but_not_the_thinnest_sheet_on_it(eye, ground, top, painted):
    paint = Strip((0, -100), (0, 100), 100.0, "#ff0000")
    scene = SceneDocument(actors=(ground, slab(top, colour="#0000ff")), markings=(paint,))
    with renderer_of(Run(scene), eye) as (_, picture):
        middle = picture()[59:62, 95:105]
    assert ((middle[..., 0] > middle[..., 2]) == painted).all()


def test_what_is_picked_is_what_the_engines_ray_meets():
    rng, eye = np.random.default_rng(0), np.array([3.0, 5.0, -9.0])
    shapes = (sim.Shape(sim.Box((0.3, 0.6, 0.9))),)
    places = rng.uniform(-3, 3, (30, 3)).tolist()
    boxes = [Prop(shapes, position=tuple(it), rotation=random_rotation(rng)) for it in places]
    run, pixels = Run(SceneDocument(actors=(*boxes, slab(0, 4.0)))), rng.uniform(0, SIZE, (200, 2))
    offsets = (pixels - np.divide(SIZE, 2)) * (1, -1) * np.tan(FIELD_OF_VIEW / 2) / (SIZE[1] / 2)
    ways = np.column_stack([offsets, -np.ones(len(pixels))]) @ look_at(eye, np.zeros(3))[:3, :3]
    ways /= np.linalg.norm(ways, axis=1, keepdims=True)
    met = run.scene.raycast_many(np.tile(eye, (len(ways), 1)), ways)["actor"].tolist()
    assert len(set(met)) > 10
    with renderer_of(run, eye) as (renderer, picture):
        before = picture()
        assert [renderer.pick(*it) for it in pixels] == met
        assert (picture() == before).all()


def test_only_the_selection_glows_and_only_what_moves_is_seen_through():
    box = Prop((sim.Shape(sim.Box((1, 1, 1))),), position=(0, 1, 0), colour="#0000ff")
    run = Run(SceneDocument(actors=(slab(0.0, colour="#00ff00"), box)))
    with renderer_of(run, (0, 5, -8), (0, 1, 0)) as (renderer, picture):
        plain, sketch = picture(), Sketch()
        sketch.selected = 2
        glowing = picture(sketch)
        renderer.see_through = True
        glassy = picture()
    assert glowing[60, 100, 0] > plain[60, 100, 0] + 30
    assert glassy[60, 100, 1] > plain[60, 100, 1] + 60
    assert (glowing[110, :20] == plain[110, :20]).all()
    assert (glassy[110, :20] == plain[110, :20]).all()
