"""The list of tools, and what each is told of the view."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from sandbox.render.arrays import Floats, unit
from sandbox.render.camera import FIELD_OF_VIEW, Viewpoint, look_at
from sandbox.render.sketch import Sketch
from sandbox.ui.desk import Desk

SELECT = "Select"


class Listing(NamedTuple):
    """A tool, as the strip and the menu show it."""

    name: str
    icon: str
    key: imgui.Key
    meaning: str
    code: str  # Its class, in this folder.
    edits: bool = True  # If so, it is of no use in a replay or while looking back.


TOOLS = (
    Listing(
        SELECT,
        icons.ICON_FA_ARROW_POINTER,
        imgui.Key.escape,
        "Click to select, and drag to look.",
        "kit:Tool",
        edits=False,
    ),
    Listing(
        "Drag",
        icons.ICON_FA_HAND,
        imgui.Key.g,
        "Drag a body or a vehicle on a spring. Scroll to push it away or draw it near.",
        "drag:Drag",
    ),
    Listing(
        "Move",
        icons.ICON_FA_UP_DOWN_LEFT_RIGHT,
        imgui.Key.t,
        "Move the selection by its arrows. Hold Ctrl to snap.",
        "gizmo:Move",
    ),
    Listing(
        "Turn",
        icons.ICON_FA_ROTATE,
        imgui.Key.y,
        "Turn the selection by its rings. Hold Ctrl to snap.",
        "gizmo:Turn",
    ),
    Listing(
        "Spawn", icons.ICON_FA_CUBE, imgui.Key.n, "Click to set a new body down.", "spawn:Spawn"
    ),
    Listing(
        "Throw",
        icons.ICON_FA_BASEBALL,
        imgui.Key.f,
        "Click to throw a new body from the camera.",
        "spawn:Throw",
    ),
    Listing(
        "Probe",
        icons.ICON_FA_CROSSHAIRS,
        imgui.Key.o,
        "Shows what is under the mouse.",
        "probe:Probe",
        edits=False,
    ),
)


class Pointer(NamedTuple):
    """The view in this picture, and what the left button is doing in it."""

    viewpoint: Viewpoint
    corner: imgui.ImVec2
    size: tuple[int, int]
    hovering: bool
    pressed: bool
    clicked: bool  # Let go, without having been dragged.
    pick: Callable[[], int]  # Returns the id of what is drawn under the mouse.

    @property
    def ahead(self) -> Floats:
        """The way that the camera looks."""
        return unit(self.viewpoint.focus - self.viewpoint.eye)

    @property
    def direction(self) -> Floats:
        """That of the ray from the eye through the mouse."""
        mouse, (width, height) = imgui.get_io().mouse_pos, self.size
        span = 2.0 * math.tan(FIELD_OF_VIEW / 2) / height
        right = (mouse.x + 0.5 - self.corner.x - width / 2) * span
        up = (self.corner.y + height / 2 - mouse.y - 0.5) * span
        return unit(np.array([right, up, -1.0]) @ look_at(*self.viewpoint)[:3, :3])


class Tool:
    """By itself, one that leaves the mouse to selecting and to the camera."""

    selects = True  # Whether a click does.
    card = 16.0  # Its width, in font heights.

    def __init__(self, desk: Desk) -> None:
        self.held = 0  # The id of what it has hold of. The camera then leaves the mouse alone.

    @property
    def wants_mouse(self) -> bool:
        """Whether a press must not go to the view."""
        return False

    def work(self, desk: Desk, pointer: Pointer, sketch: Sketch) -> None:
        """Act on the mouse, and add to the picture."""

    def write(self, desk: Desk, pointer: Pointer) -> None:
        """Draw over the finished picture."""

    def draw_options(self, desk: Desk) -> None:
        """Fill the card beside the strip."""

    def drop(self, desk: Desk) -> None:
        """Let go, as another tool is taken up."""
        self.held = 0
