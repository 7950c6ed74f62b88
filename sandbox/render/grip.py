"""The spring by which the user drags a body. It is read from the frame, so a replay has it too."""

import numpy as np

from sandbox.render.arrays import from_up, lengths, rotate, unit
from sandbox.render.palette import WHITE, YELLOW
from sandbox.render.sketch import Sketch
from sandbox.timeline.frame import Frame, Moment
from sandbox.timeline.handwork import GRIP

COILS = 9
RADIUS = 0.008  # As a share of its distance from the camera.
_ALONG = np.linspace(0.0, 1.0, 14 * COILS)
_SWELL, _TURNS = (
    np.clip(9.0 * np.minimum(_ALONG, 1.0 - _ALONG) - 0.4, 0, 1),
    _ALONG * COILS * 2 * np.pi,
)
_COIL = np.stack([_SWELL * np.cos(_TURNS), _ALONG, _SWELL * np.sin(_TURNS)], 1)


def has_grip(frame: Frame) -> bool:
    """Tell whether something is being dragged."""
    return bool(len(frame.joints)) and bool(frame.joints["id"][-1] == GRIP)


def draw_grip(sketch: Sketch, moment: Moment, eye: np.ndarray) -> None:
    """Draw a coil from the point that is held to where it is wanted."""
    held, wanted = (
        moment.blend("joints", "second_anchor", -1),
        moment.frame.joints["first_anchor"][-1],
    )
    radius, span = RADIUS * lengths(held - eye).item(), wanted - held
    coil = held + rotate(from_up(unit(span)), _COIL * (radius, lengths(span).item(), radius))
    sketch.lines(coil[:-1], coil[1:], YELLOW, 2.2)
    sketch.dots(np.array([held, wanted]), np.array([YELLOW, WHITE]), 0.7 * radius)
