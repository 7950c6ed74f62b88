"""Draws fluids: a liquid as a lit surface, spray as drops, and either as coloured balls.

The surface is made on the screen, after van der Laan, Green and Sainz (2009). The particles' balls
give a range and a thickness for each pixel; the range is smoothed, and its slope is the normal.
"""

import math

import moderngl
import numpy as np

from sandbox.documents.cast import PlacedMember
from sandbox.documents.fluid import FluidEntry
from sandbox.render import gl
from sandbox.render.arrays import Floats, albedo, albedos, lengths
from sandbox.render.fluid_overlays import with_rows
from sandbox.render.layers import Layer
from sandbox.render.sketch import Sketch
from sandbox.timeline.frame import Moment, Readings
from sim.fluid import FluidParams

_PARTICLE = {"centre": 3, "radius": 1, "streak": 3, "tint": 4}
_RADII = {"liquid": 0.8, "spray": 0.3, "balls": 0.45}  # In spacings.
_SHUTTER = 0.012  # s for which a drop is seen to move.
_BLURS = 2.6, 1.5, 0.55  # In radii. Each hides the gaps between the last one's taps.
_LONE, _COVERED = 0.35, 0.75  # The densities of a drop and of a surface, over that at rest.
_FROTH = 1.1, 1.45, 1.7
_FROTHING = 3.0  # The speed at which drops are white, as a Froude number of the spacing.


class _Particles:
    """Some particles on the card, each drawn as a square that faces the eye."""

    def __init__(self, context: moderngl.Context, *passes: str) -> None:
        self._rows, self.count = context.buffer(reserve=4, dynamic=True), 0
        shaders = {it: gl.program(context, "particle.vert", "particle.frag", it) for it in passes}
        self._arrays = {
            name: context.vertex_array(it, [gl.binding(it, self._rows, _PARTICLE, "/i")])
            for name, it in shaders.items()
        }

    def place(self, parts: list[Floats]) -> None:
        self.count = sum(map(len, parts))
        if self.count:
            gl.refill(self._rows, np.concatenate(parts))

    def draw(self, name: str) -> None:
        if self.count:
            self._arrays[name].render(moderngl.TRIANGLE_STRIP, vertices=4, instances=self.count)


class _Sheets:
    """The pictures from which a surface is made."""

    def __init__(self, context: moderngl.Context, size: tuple[int, int]) -> None:
        self.size, self.behind = size, context.texture(size, 4)
        self.ranges = [context.texture(size, 2, dtype="f4") for _ in range(2)]  # And a radius.
        self.bulk = context.texture(size, 4, dtype="f2")
        self._depth = context.depth_renderbuffer(size)
        self.behind.repeat_x = self.behind.repeat_y = False
        self.of_scene, self.of_bulk, *self.of_ranges = (
            context.framebuffer(it, self._depth) for it in (self.behind, self.bulk, *self.ranges)
        )

    def release(self) -> None:
        for target in (self.of_scene, self.of_bulk, *self.of_ranges):
            target.release()
        for texture in (self.behind, self.bulk, *self.ranges):
            texture.release()
        self._depth.release()


class FluidLayer(Layer):
    """Nothing of it casts a shadow."""

    def __init__(self, context: moderngl.Context, members: list[PlacedMember]) -> None:
        super().__init__(context, members)
        self._kinds = {
            "liquid": _Particles(context, "BULK_PASS", "RANGE_PASS"),
            "spray": _Particles(context, "DROP_PASS"),
            "balls": _Particles(context, "BALL_PASS"),
        }
        self._smoothing, self._surface = (
            context.vertex_array(gl.program(context, "sky.vert", it), [])
            for it in ("smoothing.frag", "liquid.frag")
        )
        self._sheets = _Sheets(context, (1, 1))
        self._colours: Floats | None = None

    def heed(self, sketch: Sketch) -> None:
        self._colours = sketch.particle_colours

    def place(self, moment: Moment) -> None:
        frame, parts = moment.frame, {kind: list[Floats]() for kind in self._kinds}
        particles, colours = frame.table("particles"), self._colours
        for member, params, rows in with_rows(frame, self.members):
            entry, own = member.entry, particles[rows]
            assert isinstance(entry, FluidEntry)
            kind = params.kind if colours is None else "balls"
            # A particle has no row in the frame before, so it goes back along its velocity.
            early = np.minimum((1.0 - moment.share) * _time_between(moment, member.id), own["age"])
            placed = np.empty((len(own), sum(_PARTICLE.values())), np.float32)
            placed[:, :3] = own["position"] - own["velocity"] * early[:, None]
            placed[:, 3] = _RADII[kind] * params.spacing
            placed[:, 4:7] = own["velocity"] * (_SHUTTER if kind == "spray" else 0.0)
            placed[:, 7:10] = albedo(entry.colour) if colours is None else albedos(colours[rows])
            placed[:, 10] = entry.clarity
            if kind == "liquid":
                _break_into_drops(placed, own, params)
            parts[kind].append(placed)
        for name, it in self._kinds.items():
            it.place(parts[name])

    def draw_over(self, target: gl.Target) -> None:
        context, picture = self.context, target.multisampled
        if self._kinds["liquid"].count:
            self._draw_liquid(target)
        picture.depth_mask = True
        picture.use()
        context.enable_only(moderngl.DEPTH_TEST)
        self._kinds["balls"].draw("BALL_PASS")
        picture.depth_mask = False
        picture.use()
        context.enable_only(moderngl.DEPTH_TEST | moderngl.BLEND)
        context.blend_func = gl.BLEND  # type: ignore[assignment]
        self._kinds["spray"].draw("DROP_PASS")

    def _draw_liquid(self, target: gl.Target) -> None:
        context, liquid = self.context, self._kinds["liquid"]
        if self._sheets.size != target.size:
            self._sheets.release()
            self._sheets = _Sheets(context, target.size)
        sheets = self._sheets
        context.copy_framebuffer(sheets.of_scene, target.multisampled)
        context.enable_only(moderngl.DEPTH_TEST | moderngl.BLEND)
        context.blend_func = moderngl.ONE, moderngl.ONE
        _begin(sheets.of_bulk, writes_depth=False)
        liquid.draw("BULK_PASS")
        context.enable_only(moderngl.DEPTH_TEST)
        _begin(sheets.of_ranges[0], writes_depth=True)
        liquid.draw("RANGE_PASS")

        context.enable_only(0)
        sheets.of_ranges[1].clear()
        for turn in range(2 * len(_BLURS)):
            sheets.of_ranges[1 - turn % 2].use()
            sheets.ranges[turn % 2].use(1)
            self._smoothing.program["ranges"] = 1
            self._smoothing.program["way"] = 1 - turn % 2, turn % 2
            self._smoothing.program["reach"] = _BLURS[turn // 2]
            self._smoothing.render(vertices=3)

        target.multisampled.use()
        textures = {"ranges": sheets.ranges[0], "bulk": sheets.bulk, "behind": sheets.behind}
        for unit, (name, texture) in enumerate(textures.items(), 1):
            texture.use(unit)
            self._surface.program[name] = unit
        context.enable_only(moderngl.BLEND)
        context.blend_func = gl.BLEND  # type: ignore[assignment]
        self._surface.render(vertices=3)


def _break_into_drops(placed: Floats, particles: Readings, params: FluidParams) -> None:
    """Shrink the particles that have few neighbours, and whiten those of them that are fast."""
    apart = np.interp(particles["density"] / params.density, (_LONE, _COVERED), (1.0, 0.0))
    rows = np.flatnonzero(apart)
    speeds = lengths(particles["velocity"][rows]) / math.sqrt(9.81 * params.spacing)
    froth = apart[rows, None] * np.minimum(speeds / _FROTHING, 1.0)
    placed[rows, 3] *= 1.0 - 0.45 * apart[rows]
    placed[rows, 7:10] += (_FROTH - placed[rows, 7:10]) * froth
    placed[rows, 10:] = 1.0 / (1.0 / placed[rows, 10:] + 0.5 * froth / params.spacing)


def _begin(sheet: moderngl.Framebuffer, writes_depth: bool) -> None:
    """Wipe a sheet's colour, and keep the depth of the scene."""
    sheet.depth_mask = False
    sheet.clear()
    sheet.depth_mask = writes_depth
    sheet.use()


def _time_between(moment: Moment, fluid: int) -> float:
    """Return the seconds from a moment's first frame to its second."""
    clocks = [it.table("fluids") for it in (moment.before, moment.frame)]
    times = [float(row["time"]) for it in clocks for row in it[it["id"] == fluid]]
    return max(times[-1] - times[0], 0.0)
