"""Draws the ghosts of other runs, and their paths."""

from collections.abc import Sequence
from functools import cached_property

import moderngl
import numpy as np
import numpy.typing as npt

from sandbox.render import gl
from sandbox.render.arrays import Rgb, lengths
from sandbox.render.meshes import OWNER
from sandbox.render.palette import GHOST_COLOURS, SKY_BLUE
from sandbox.render.scenery import Scenery
from sandbox.render.sketch import Apparition, Sketch
from sandbox.timeline.frame import Frame, Moment
from sandbox.timeline.what_if.board import WhatIf
from sandbox.timeline.what_if.track import Track

APART = 0.005  # m, and radians. What is nearer to the original than this is not drawn again.
_PATH_RATE = 15.0  # Points of a path in each second.
_FASTEST = 200.0  # m/s; anything faster was put there.


def sketch_ghosts(sketch: Sketch, what_if: WhatIf, moment: Moment) -> None:
    """Add the ghosts that are shown, their paths, and the original's."""
    shown = [it for it in what_if.ghosts if it.shown]
    for ghost in shown:
        colour = GHOST_COLOURS[ghost.number]
        if ghost.track:
            _sketch_path(sketch, ghost.track, colour)
        if own := ghost.moment(moment, what_if.source.document.rate):
            sketch.ghosts.append(Apparition(ghost, ghost.cast, own, colour))
    if shown and what_if.track:
        _sketch_path(sketch, what_if.track, SKY_BLUE)


def _sketch_path(sketch: Sketch, track: Track, colour: Rgb) -> None:
    if track.train:
        stride = max(round(track.rate / _PATH_RATE), 1)
        points = track.ground_path[::stride]
        driven = lengths(points[1:] - points[:-1])[:, 0] < _FASTEST / track.rate * (1 + stride) / 2
        sketch.trails(points[:-1][driven], points[1:][driven], colour, 2.5)


class GhostLayer:
    """Each ghost has its own scenery, as its vehicles may have other shapes."""

    def __init__(self, context: moderngl.Context) -> None:
        self._context = context
        self._kept: dict[object, tuple[Scenery, gl.Models]] = {}

    @cached_property
    def _shader(self) -> moderngl.Program:
        return gl.program(self._context, "mesh.vert", "ghost.frag")

    def draw(
        self, ghosts: Sequence[Apparition], shown: Frame, target: moderngl.Framebuffer
    ) -> None:
        """Blend each over the solids. Its depth is drawn first, so only its nearest side shows."""
        for owner in self._kept.keys() - {it.owner for it in ghosts}:
            self._kept.pop(owner)[1].load({})
        for ghost in ghosts:
            models = self._placed(ghost, shown)
            self._shader["glass"] = ghost.colour
            for is_colour in False, True:
                target.depth_mask, target.color_mask = not is_colour, (is_colour,) * 4
                target.use()
                for model in models.values():
                    model.draw(self._shader)

    def _placed(self, ghost: Apparition, shown: Frame) -> gl.Models:
        if ghost.owner not in self._kept:
            scenery = Scenery(ghost.cast, with_static=False)
            self._kept[ghost.owner] = scenery, gl.Models(self._context)
        scenery, models = self._kept[ghost.owner]
        placed, apart = scenery.instances_at(ghost.moment), _apart(ghost.moment.frame, shown)
        models.load({name: mesh for name, mesh in scenery.meshes.items() if name in placed})
        for name, model in models.items():
            model.place(placed[name][apart[ghost.moment.frame.rows(placed[name][:, OWNER])]])
        return models


def _apart(ghost: Frame, shown: Frame) -> npt.NDArray[np.bool_]:
    """Tell for each of a ghost's actors whether the one of its id on show is elsewhere."""
    own = ghost.actors
    if not len(shown.actors):
        return np.ones(len(own), bool)
    other = shown.actors.take(shown.rows(own["id"]), mode="clip")
    moved = lengths(own["position"] - other["position"])[:, 0] > APART
    turned = abs((own["rotation"] * other["rotation"]).sum(1)) < np.cos(APART / 2)
    return np.asarray(moved | turned | (own["id"] != other["id"]))
