"""Draws a sketch's pins. One short row serves as both a line and a dot."""

import moderngl
import numpy as np

from sandbox.render import gl
from sandbox.render.arrays import NO_TURN, Floats
from sandbox.render.palette import PURPLE

WIDTH = 1.6


class Pins:
    """What all pins share is bound at the rate ``/r``, which is once for a whole draw."""

    def __init__(self, line: moderngl.Program, marker: moderngl.Program, dot: gl.Model) -> None:
        context = line.ctx
        self._rows, self._count = context.buffer(reserve=4, dynamic=True), 0
        ink = context.buffer(np.array([*PURPLE, WIDTH], np.float32))
        paint = context.buffer(np.array([*NO_TURN, *PURPLE, 0.0, 0.0], np.float32))
        self._lines = context.vertex_array(
            line,
            [
                gl.binding(line, self._rows, {"start": 3, "end": 3, "scale": 3}, "/i"),
                gl.binding(line, ink, {"line_colour": 3, "width": 1}, "/r"),
            ],
        )
        self._dots = dot.array_for(
            marker,
            gl.binding(marker, self._rows, {"position": 3, "end": 3, "scale": 3}, "/i"),
            gl.binding(marker, paint, {"rotation": 4, "tint": 4, "owner": 1}, "/r"),
        )

    def place(self, rows: Floats) -> None:
        """Set the pins, as ``Sketch.pin_rows`` lays them out."""
        self._count = len(rows)
        gl.refill(self._rows, rows)

    def draw_lines(self) -> None:
        """Draw the line of each."""
        if self._count:
            self._lines.render(moderngl.TRIANGLE_STRIP, vertices=4, instances=self._count)

    def draw_dots(self) -> None:
        """Draw the dot of each."""
        if self._count:
            self._dots.render(instances=self._count)
