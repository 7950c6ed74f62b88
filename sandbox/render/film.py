"""The 3D view of a source, picture after picture, with no window and no panels."""

import math

from PIL import Image

from sandbox.documents.scene_file import CameraSetup
from sandbox.errors import InputError
from sandbox.render.camera import Camera
from sandbox.render.gl import headless_context
from sandbox.render.overlays import OVERLAYS, sketch_overlays
from sandbox.render.renderer import Renderer
from sandbox.render.stage import Stage
from sandbox.render.terrain import Terrain
from sandbox.timeline.frame import Moment
from sandbox.timeline.source import Source


class Film:
    """It has the overlays that a new window starts with."""

    def __init__(self, source: Source, camera: CameraSetup, size: tuple[int, int]) -> None:
        self._source, self._size, self._context = source, size, headless_context()
        if max(size) > (largest := self._context.info["GL_MAX_RENDERBUFFER_SIZE"]):
            raise InputError(f"--size: this OpenGL draws no more than {largest} pixels a side")
        self._renderer = Renderer(self._context, source.document, source.cast)
        self._camera = Camera(camera, source.player, Terrain(source.cast))
        self._stage = Stage(source.document, source.cast, source)
        self._overlays = [it for it in OVERLAYS if it.starts_on and it.needs(self._stage)]

    def picture(self, place: float, elapsed: float) -> Image.Image:
        """Draw a place that may lie between two steps, ``elapsed`` seconds after the last one."""
        source, step = self._source, math.ceil(place - 1e-9)
        moment = Moment(source.frame(step - 1), source.frame(step), min(1.0 - (step - place), 1.0))
        viewpoint = self._camera.follow(moment, elapsed)
        sketch = sketch_overlays(
            self._overlays, moment, self._stage, source.player, focus=viewpoint.focus
        )
        scale = max(1.0, self._size[1] / 1080)
        texture = self._renderer.draw(moment, viewpoint, sketch, self._size, scale)
        layout = "RGBX" if texture.components == 4 else "RGB"
        return Image.frombytes("RGB", self._size, texture.read(), "raw", layout, 0, -1)

    def close(self) -> None:
        """Give up the OpenGL context."""
        self._context.release()
