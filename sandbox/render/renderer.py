"""Draws a moment into a texture: shadows, solids, sky, then the overlays."""

import math
from functools import cached_property

import moderngl
import numpy as np

from sandbox.documents.cast import Cast
from sandbox.documents.scene_file import SceneDocument
from sandbox.render import gl
from sandbox.render.arrays import Floats, unit
from sandbox.render.camera import Viewpoint, look_at, perspective
from sandbox.render.ghosts import GhostLayer
from sandbox.render.layers import layers_for
from sandbox.render.markings import markings_mesh
from sandbox.render.meshes import COLOUR, OWNER, SURFACE, Surface, instances
from sandbox.render.pins import Pins
from sandbox.render.quality import SHADOW_TEXELS, Quality
from sandbox.render.scenery import Scenery
from sandbox.render.sketch import Sketch, marker_meshes, stain_mesh
from sandbox.timeline.frame import Frame, Moment

SUN = unit(np.array([0.55, 0.62, -0.42]))
_FROM_SUN = look_at(SUN, np.zeros(3))
HIDDEN_OPACITY = 0.7  # Of an overlay where something is in front of it.
_WHERE_LOW = moderngl.DST_ALPHA, moderngl.ONE_MINUS_DST_ALPHA, moderngl.ZERO, moderngl.ONE
_EVERYTHING, _STATIC, _MOVING, _GLASS = 0.0, -1.0, 1.0, 2.0  # The layers of ``mesh.vert``.
_LINE = {"start": 3, "end": 3, "line_colour": 3, "width": 1}


class Renderer:
    """Holds all that one scene needs on the card."""

    def __init__(self, context: moderngl.Context, document: SceneDocument, cast: Cast) -> None:
        self._context, self._scenery = context, Scenery(cast)
        self.see_through = False  # Whether all that can move is drawn like glass.
        self.quality = Quality()
        self._view = context.buffer(reserve=4 * (3 * 16 + 3 * 4), dynamic=True)
        self._solid = gl.program(context, "mesh.vert", "solid.frag")
        self._shadow = gl.program(context, "mesh.vert", "shadow.frag", "SHADOW_PASS")
        self._marker = gl.program(context, "mesh.vert", "marker.frag")
        self._line = gl.program(context, "line.vert", "line.frag")
        self._sky = context.vertex_array(gl.program(context, "sky.vert", "sky.frag"), [])

        self._models = gl.Models(context)
        self._layers = layers_for(context, cast)
        self._ghosts = GhostLayer(context)
        self._markers = {name: gl.Model(context, mesh) for name, mesh in marker_meshes().items()}
        self._pins = Pins(self._line, self._marker, self._markers["dot"])
        self._paint = None
        if document.markings:
            self._paint = gl.Model(context, markings_mesh(document.markings))
            self._paint.place(instances((0.0, 0.0, 0.0), surface=Surface.GROUND))
        self._line_rows = context.buffer(reserve=4, dynamic=True)
        self._lines = context.vertex_array(
            self._line, [gl.binding(self._line, self._line_rows, _LINE, "/i")]
        )

        self._largest = context.info["GL_MAX_TEXTURE_SIZE"]
        self._make_shadow_map(SHADOW_TEXELS["off"])
        self._target, self._shown_size = gl.Target(context, (1, 1), 0), (1, 1)

    def _make_shadow_map(self, texels: int) -> None:
        self._shadow_map = self._context.depth_texture((texels, texels))
        self._shadow_map.compare_func = "<="
        self._shadow_map.filter = moderngl.LINEAR, moderngl.LINEAR
        self._shadow_target = self._context.framebuffer(depth_attachment=self._shadow_map)

    def _fit_targets(self, size: tuple[int, int]) -> None:
        quality, self._shown_size = self.quality, size
        share = min(quality.render_scale, self._largest / max(size))
        size = max(int(size[0] * share), 1), max(int(size[1] * share), 1)
        if (size, quality.antialiasing) != (self._target.size, self._target.samples):
            self._target.release()
            self._target = gl.Target(self._context, size, quality.antialiasing)
        if (texels := min(SHADOW_TEXELS[quality.shadows], self._largest)) != self._shadow_map.width:
            self._shadow_target.release()
            self._shadow_map.release()
            self._make_shadow_map(texels)

    def draw(
        self,
        moment: Moment,
        viewpoint: Viewpoint,
        sketch: Sketch,
        size: tuple[int, int],
        scale: float,
    ) -> moderngl.Texture:
        """Return the picture. ``scale`` is the number of pixels to a point."""
        self._fit_targets(size)
        self._set_view(viewpoint, self._target.size, scale * self._target.size[1] / size[1])
        placed = self._scenery.instances_at(moment)
        self._models.load(self._scenery.meshes)
        for name, model in self._models.items():
            model.place(_repainted(placed[name], sketch, moment.frame) if name in placed else None)
        for layer in self._layers:
            layer.heed(sketch)
            layer.place(moment)
        self._solid["selected"] = sketch.selected or -1
        markers = sketch.marker_instances()
        self._context.enable_only(moderngl.DEPTH_TEST | moderngl.CULL_FACE)
        self._context.depth_func = "<="
        self._draw_shadows()
        self._draw_solids()
        self._draw_films(markers.get("stain"))
        for layer in self._layers:
            layer.draw_over(self._target)
        self._draw_glass([it for it, rows in placed.items() if Surface.GLASS in rows[:, SURFACE]])
        self._ghosts.draw(sketch.ghosts, moment.frame, self._target.multisampled)
        self._draw_sketch(sketch, markers)
        self._context.copy_framebuffer(self._target.resolved, self._target.multisampled)
        return self._target.texture

    def pick(self, right: float, down: float) -> int:
        """Return the id of the actor at a place in the last picture, in pixels, or 0 for none."""
        shader, target = self._picker
        width, height = self._shown_size
        shader["aim"] = 2.0 * right / width - 1.0, 1.0 - 2.0 * down / height
        self._view.bind_to_uniform_block(0)
        self._context.enable_only(moderngl.DEPTH_TEST | moderngl.CULL_FACE)
        self._context.depth_func = "<="
        target.use()
        target.clear()
        for model in self._models.values():
            model.draw(shader)
        return int(np.frombuffer(target.read(components=1, dtype="f4"), np.float32)[0])

    @cached_property
    def _picker(self) -> tuple[moderngl.Program, moderngl.Framebuffer]:
        context = self._context
        pixel = context.renderbuffer((1, 1), 1, dtype="f4"), context.depth_renderbuffer((1, 1))
        return gl.program(context, "mesh.vert", "pick.frag", "PICK_PASS"), context.framebuffer(
            *pixel
        )

    @cached_property
    def _stains(self) -> tuple[moderngl.Program, gl.Model]:
        shader = gl.program(self._context, "mesh.vert", "stain.frag")
        return shader, gl.Model(self._context, stain_mesh())

    def _set_view(self, viewpoint: Viewpoint, size: tuple[int, int], scale: float) -> None:
        eye, focus = viewpoint
        distance = math.dist(eye.tolist(), focus.tolist())
        to_clip = perspective(size[0] / size[1], 0.04 * distance, 10_000.0) @ look_at(eye, focus)
        reach, texels = max(30.0, 1.2 * distance), self._shadow_map.width / 2
        to_shadow = _shadow_matrix(viewpoint, max(0.7 * reach - distance, 0.0), reach, texels)
        matrices = to_clip.T, np.linalg.inv(to_clip).T, to_shadow.T
        vectors = (
            (*eye.tolist(), 520.0 + 8.0 * distance),
            (*SUN.tolist(), reach / texels),
            (*size, scale, 0.0),
        )
        self._view.write(np.concatenate([*matrices, vectors], dtype=np.float32).tobytes())
        self._view.bind_to_uniform_block(0)

    def _draw_shadows(self) -> None:
        self._shadow_target.use()
        self._shadow_target.clear()
        if self.quality.shadows == "off":
            return
        self._shadow["layer"] = _STATIC if self.see_through else _EVERYTHING
        for name, model in self._models.items():
            if name != "plane":
                model.draw(self._shadow)
        for layer in self._layers:
            layer.draw(self._shadow)

    def _draw_solids(self) -> None:
        target = self._target.multisampled
        target.use()
        target.clear()
        self._shadow_map.use(0)
        self._solid["layer"] = _STATIC if self.see_through else _EVERYTHING
        for layer in self._layers:
            layer.draw(self._solid)
        for model in reversed(self._models.values()):  # The ground last, as most of it is hidden.
            model.draw(self._solid)
        self._sky.render(vertices=3)

    def _draw_films(self, stains: Floats | None) -> None:
        """Draw what hides nothing: road paint and skid marks."""
        context = self._context
        self._write_depth(False)
        if self._paint:
            # Depth cannot tell paint from a thin sheet far away. But whatever is in front of
            # y = 0 is also above it, and the solids have left that in the picture's alpha.
            context.enable_only(moderngl.BLEND | moderngl.CULL_FACE)
            context.blend_func = _WHERE_LOW  # type: ignore[assignment]
            self._paint.draw(self._solid)
        context.enable_only(moderngl.BLEND | moderngl.CULL_FACE | moderngl.DEPTH_TEST)
        context.blend_func = gl.BLEND  # type: ignore[assignment]
        if stains is not None:
            shader, model = self._stains
            model.place(stains)
            model.draw(shader)

    def _draw_glass(self, models: list[str]) -> None:
        """Draw see-through bodies, and the glass in some models."""
        self._write_depth(False)
        self._context.enable_only(moderngl.BLEND | moderngl.CULL_FACE | moderngl.DEPTH_TEST)
        self._context.blend_func = gl.BLEND  # type: ignore[assignment]
        if self.see_through:
            self._solid["layer"] = _MOVING
            for model in self._models.values():
                model.draw(self._solid)
        self._solid["layer"] = _GLASS
        for name in models:
            self._models[name].draw(self._solid)

    def _write_depth(self, enabled: bool) -> None:
        self._target.multisampled.depth_mask = enabled
        self._target.multisampled.use()

    def _draw_sketch(self, sketch: Sketch, placed: dict[str, Floats]) -> None:
        """Draw it faintly where it is hidden, then fully where it is not."""
        context, lines = self._context, sketch.line_rows()
        gl.refill(self._line_rows, lines)
        self._pins.place(sketch.pin_rows())
        for name, model in self._markers.items():
            model.place(placed.get(name))
        for hidden in (True, False):
            context.depth_func = ">" if hidden else "<="
            for shader in (self._line, self._marker):
                shader["opacity"] = HIDDEN_OPACITY if hidden else 1.0
            self._write_depth(False)
            context.enable_only(moderngl.DEPTH_TEST | moderngl.BLEND)
            if count := len(lines) - hidden * sketch.trail_count:
                self._lines.render(moderngl.TRIANGLE_STRIP, vertices=4, instances=count)
            self._pins.draw_lines()
            self._write_depth(not hidden)
            context.enable(moderngl.CULL_FACE)
            for model in self._markers.values():
                model.draw(self._marker)
            self._pins.draw_dots()


def _shadow_matrix(viewpoint: Viewpoint, beyond: float, reach: float, texels: float) -> Floats:
    """Return the sun's view of all within reach of a point, on the level beyond the focus."""
    (eye_x, _, eye_z), (x, y, z) = viewpoint.eye.tolist(), viewpoint.focus.tolist()
    share = beyond / max(math.hypot(x - eye_x, z - eye_z), 1e-12)
    centre = x + (x - eye_x) * share, y, z + (z - eye_z) * share
    matrix = _FROM_SUN * ((1 / reach,), (1 / reach,), (-0.4 / reach,), (1.0,))
    matrix[:3, 3] -= matrix[:3, :3] @ centre
    matrix[:2, 3] = np.rint(matrix[:2, 3] * texels) / texels  # Or else the edges would crawl.
    return matrix


def _repainted(rows: Floats, sketch: Sketch, frame: Frame) -> Floats:
    if sketch.painted:
        chosen, colours = sketch.painted
        actors = frame.rows(abs(rows[:, OWNER]))
        mine = chosen[actors]
        rows[mine, COLOUR], rows[mine, SURFACE] = 0.8 * colours[actors[mine]] ** 2.4, Surface.FLAT
    return rows
