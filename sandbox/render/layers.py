"""``Layer``: how one of the ``SYSTEMS`` is drawn."""

import pkgutil

import moderngl

from sandbox.documents.cast import Cast, PlacedMember
from sandbox.render import gl
from sandbox.render.sketch import Sketch
from sandbox.timeline.frame import Moment


class Layer:
    """Its passes run in this order, with the view's uniforms and the shadow map bound."""

    def __init__(self, context: moderngl.Context, members: list[PlacedMember]) -> None:
        self.context, self.members = context, members

    def heed(self, sketch: Sketch) -> None:
        """Take what the overlays ask of the next picture."""

    def place(self, moment: Moment) -> None:
        """Put on the card what the next picture shows."""

    def draw(self, shader: moderngl.Program) -> None:
        """Draw what is opaque with a program of ``mesh.vert``: for shadows, and then lit."""

    def draw_over(self, target: gl.Target) -> None:
        """Draw what needs the solids and the sky behind it. Leave the target in use."""


def layers_for(context: moderngl.Context, cast: Cast) -> list[Layer]:
    """Return one for each system that has members."""
    return [
        pkgutil.resolve_name(system.layer)(context, [m for m in cast.members if m.system is system])
        for system in dict.fromkeys(it.system for it in cast.members if it.system.layer)
    ]
