"""Draws characters and bots, each with a visor to show the way that it faces."""

from typing import Any

import moderngl
import numpy as np

from sandbox.documents.cast import PlacedMember
from sandbox.render import gl, meshes
from sandbox.render.arrays import UP, Floats, albedo, compose, lengths, rotate
from sandbox.render.layers import Layer
from sandbox.timeline.frame import Moment

_VISOR = 0.02, 0.025, 0.03


def centres_of(moment: Moment) -> Floats:
    """Return the centre of each of a frame's characters, between its two frames."""
    old, new = moment.before.table("characters"), moment.frame.table("characters")
    feet = new["position"]
    if len(old) == len(new):
        stayed = (old["present"] * new["velocity"].any(1))[:, None]  # Or else it was put there.
        feet = feet + (old["position"] - feet) * (1.0 - moment.share) * stayed
    return np.asarray(feet + rotate(new["rotation"], UP) * new["lift"][:, None])


class CharacterLayer(Layer):
    """A capsule is a tube between two balls."""

    def __init__(self, context: moderngl.Context, members: list[PlacedMember]) -> None:
        super().__init__(context, members)
        entries: list[Any] = [it.entry for it in members]
        self._ids = np.array([it.id for it in members])
        self._colours = np.array([albedo(it.colour) for it in entries])
        tube = meshes.lathe([(1.0, -1.0), (1.0, 1.0)], meshes.SATIN)
        self._models = [gl.Model(context, it) for it in (meshes.sphere(), tube, meshes.box())]

    def place(self, moment: Moment) -> None:
        rows = moment.frame.table("characters")
        if not len(rows):
            return
        shown = np.isin(rows["id"], self._ids) & (rows["present"] > 0.0)
        centres, rows = centres_of(moment)[shown], rows[shown]
        colours = self._colours[self._ids.searchsorted(rows["id"])]
        turns, halves, boxed = rows["rotation"], rows["half_extents"], rows["boxed"] > 0.0
        radii, ups = halves[:, :1], rotate(turns, UP)
        trunks = (halves[:, 1:2] - radii).clip(1e-4)
        ends = [
            meshes.instances(centres + ups * trunks * it, turns, radii, colours) for it in (1, -1)
        ]
        tubes = meshes.instances(centres, turns, np.hstack([radii, trunks, radii]), colours)
        boxes = meshes.instances(centres, turns, halves, colours)

        x, _, z = (ahead := rotate(turns * (-1, -1, -1, 1), rows["facing"])).T
        half_turns, zeros = 0.5 * np.arctan2(x, z), np.zeros(len(rows))
        facings = compose(
            turns, np.column_stack([zeros, np.sin(half_turns), zeros, np.cos(half_turns)])
        )
        out = np.where(
            boxed[:, None], lengths(ahead) / abs(ahead).max(1, initial=1e-9)[:, None], 1.0
        )
        eyes = centres + ups * trunks + rows["facing"] * radii * (out - 0.3)
        visors = meshes.instances(eyes, facings, radii * (0.6, 0.2, 0.35), _VISOR)
        balls, tube, box = self._models
        balls.place(np.concatenate([it[~boxed] for it in ends]))
        tube.place(tubes[~boxed])
        box.place(np.concatenate([boxes[boxed], visors]))

    def draw(self, shader: moderngl.Program) -> None:
        for model in self._models:
            model.draw(shader)
