"""Draws a moment into a texture: shadows, solids, sky, then the overlays."""

import moderngl
import numpy as np

from sandbox.documents.cast import Cast
from sandbox.documents.scene_file import SceneDocument
from sandbox.render import gl
from sandbox.render.arrays import lengths, unit
from sandbox.render.camera import Viewpoint, look_at, perspective
from sandbox.render.markings import markings_mesh
from sandbox.render.meshes import Surface, instances
from sandbox.render.scenery import Scenery
from sandbox.render.sketch import Sketch, marker_meshes
from sandbox.timeline.frame import Moment

SUN = unit(np.array([0.55, 0.62, -0.42]))
SHADOW_TEXELS = 2048
HIDDEN_OPACITY = 0.7  # Of an overlay where something is in front of it.
# Alpha stays 1, or the panel behind would show through the picture.
_BLEND = moderngl.SRC_ALPHA, moderngl.ONE_MINUS_SRC_ALPHA, moderngl.ZERO, moderngl.ONE
_LINE = {"start": 3, "end": 3, "line_colour": 3, "width": 1}


class Renderer:
    """Holds all that one scene needs on the card."""

    def __init__(self, context: moderngl.Context, document: SceneDocument, cast: Cast) -> None:
        self._context, self._scenery = context, Scenery(cast)
        self._view = context.buffer(reserve=4 * (3 * 16 + 3 * 4), dynamic=True)
        self._solid = gl.program(context, "mesh.vert", "solid.frag")
        self._shadow = gl.program(context, "mesh.vert", "shadow.frag", "SHADOW_PASS")
        self._marker = gl.program(context, "mesh.vert", "marker.frag")
        self._line = gl.program(context, "line.vert", "line.frag")
        self._sky = context.vertex_array(gl.program(context, "sky.vert", "sky.frag"), [])

        self._models = {
            name: gl.Model(context, mesh, self._solid, self._shadow)
            for name, mesh in self._scenery.meshes.items()
        }
        self._markers = {
            name: gl.Model(context, mesh, self._marker) for name, mesh in marker_meshes().items()
        }
        self._paint = None
        if document.markings:
            self._paint = gl.Model(context, markings_mesh(document.markings), self._solid)
            self._paint.place(instances((0.0, 0.0, 0.0), surface=Surface.GROUND))
        self._line_rows = context.buffer(reserve=4, dynamic=True)
        self._lines = context.vertex_array(
            self._line, [gl.binding(self._line, self._line_rows, _LINE, "/i")]
        )

        self._shadow_map = context.depth_texture((SHADOW_TEXELS, SHADOW_TEXELS))
        self._shadow_map.compare_func, self._shadow_map.filter = (
            "<=",
            (moderngl.LINEAR, moderngl.LINEAR),
        )
        self._shadow_target = context.framebuffer(depth_attachment=self._shadow_map)
        self._target = gl.Target(context, (1, 1))

    def draw(
        self,
        moment: Moment,
        viewpoint: Viewpoint,
        sketch: Sketch,
        size: tuple[int, int],
        scale: float,
    ) -> moderngl.Texture:
        """Return the picture. ``scale`` is the number of pixels to a point."""
        if size != self._target.size:
            self._target.release()
            self._target = gl.Target(self._context, size)
        self._set_view(viewpoint, size, scale)
        placed = self._scenery.instances_at(moment)
        for name, model in self._models.items():
            model.place(placed.get(name))
        self._context.enable_only(moderngl.DEPTH_TEST | moderngl.CULL_FACE)
        self._context.depth_func = "<="
        self._draw_shadows()
        self._draw_solids()
        self._draw_sketch(sketch)
        self._context.copy_framebuffer(self._target.resolved, self._target.multisampled)
        return self._target.texture

    def _set_view(self, viewpoint: Viewpoint, size: tuple[int, int], scale: float) -> None:
        eye, focus = viewpoint
        distance = lengths(focus - eye).item()
        to_clip = perspective(size[0] / size[1], 0.04 * distance, 10_000.0) @ look_at(eye, focus)
        reach = max(30.0, 1.2 * distance)  # Of the shadows, around a point beyond the focus.
        centre = focus + unit((focus - eye) * (1.0, 0.0, 1.0)) * max(0.7 * reach - distance, 0.0)
        to_shadow = np.diag([1 / reach, 1 / reach, -0.4 / reach, 1.0]) @ look_at(
            centre + SUN, centre
        )
        texels = SHADOW_TEXELS / 2  # Moving by whole ones keeps the edges from crawling.
        to_shadow[:2, 3] = np.round(to_shadow[:2, 3] * texels) / texels
        matrices = [matrix.T.ravel() for matrix in (to_clip, np.linalg.inv(to_clip), to_shadow)]
        vectors = (*eye, 520.0 + 8.0 * distance, *SUN, reach / texels, *size, scale, 0.0)
        self._view.write(np.concatenate([*matrices, vectors], dtype=np.float32))
        self._view.bind_to_uniform_block(0)

    def _draw_shadows(self) -> None:
        self._shadow_target.use()
        self._shadow_target.clear()
        for name, model in self._models.items():
            if name != "plane":
                model.draw(self._shadow)

    def _draw_solids(self) -> None:
        context, target = self._context, self._target.multisampled
        target.use()
        target.clear()
        self._shadow_map.use(0)
        for model in reversed(self._models.values()):  # The ground last, as most of it is hidden.
            model.draw(self._solid)
        self._sky.render(vertices=3)
        if self._paint:
            context.polygon_offset = -2.0, -16.0
            self._write_depth(False)
            self._paint.draw(self._solid)
            self._write_depth(True)
            context.polygon_offset = 0.0, 0.0

    def _write_depth(self, enabled: bool) -> None:
        self._target.multisampled.depth_mask = enabled
        self._target.multisampled.use()

    def _draw_sketch(self, sketch: Sketch) -> None:
        """Draw it faintly where it is hidden, then fully where it is not."""
        context, lines, placed = self._context, sketch.line_rows(), sketch.marker_instances()
        gl.refill(self._line_rows, lines)
        for name, model in self._markers.items():
            model.place(placed.get(name))
        context.blend_func = _BLEND  # type: ignore[assignment]
        for hidden in (True, False):
            context.depth_func = ">" if hidden else "<="
            for shader in (self._line, self._marker):
                shader["opacity"] = HIDDEN_OPACITY if hidden else 1.0
            self._write_depth(False)
            context.enable_only(moderngl.DEPTH_TEST | moderngl.BLEND)
            if len(lines):
                self._lines.render(moderngl.TRIANGLE_STRIP, vertices=4, instances=len(lines))
            self._write_depth(not hidden)
            context.enable(moderngl.CULL_FACE)
            for model in self._markers.values():
                model.draw(self._marker)
