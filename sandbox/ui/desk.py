"""``Desk``: what the panels share."""

from imgui_bundle import imgui

from sandbox.documents.preferences import Preferences
from sandbox.render.camera import Camera
from sandbox.render.overlays import OVERLAYS
from sandbox.render.stage import Stage
from sandbox.timeline.frame import Frame
from sandbox.timeline.source import Source
from sandbox.timeline.traces import Traces
from sandbox.ui.gui import Gui
from sandbox.ui.overlay_choices import OverlayChoices
from sim.vehicle import VehicleParams


class Desk:
    """The source, the moment on show, and the user's choices of view."""

    def __init__(self, gui: Gui, source: Source, preferences: Preferences) -> None:
        self.gui, self.source, self.preferences = gui, source, preferences
        self.player = source.cast.vehicles[0] if source.cast.vehicles else None
        self.camera = Camera(source.document.camera, self.player)
        self.traces = Traces(source)
        self.stage = Stage(source.document, source.cast, source)
        self.overlays = [it for it in OVERLAYS if it.needs(self.stage)]
        self.overlay_choices = OverlayChoices(preferences)
        self.overlays_on = self.overlay_choices.on
        self.selected = 0  # The id of an actor or a vehicle, or 0 for none.
        self.show_keys = True
        self.quitting = self.wants_palette = False
        self.wanted_panels: list[str] = []  # To be opened, by title.
        self.survives_errors = False  # A window does; a picture or a test must not.
        self.moment, self.elapsed = source.moment(0.0), 0.0
        # Where each named widget was last drawn, so that a test can aim the mouse.
        self.spots: dict[str, tuple[float, float, float, float]] = {}

    def advance(self, elapsed: float) -> None:
        """Choose the moment for the next picture."""
        self.moment, self.elapsed = self.source.moment(elapsed), elapsed
        self.traces.end_at(self.frame.step)

    @property
    def frame(self) -> Frame:
        """The frame on show."""
        return self.moment.frame

    @property
    def params(self) -> VehicleParams:
        """The parameters of the user's vehicle in that frame."""
        assert self.player
        return self.frame.tuning.params_of(self.player)

    def mark(self, name: str, point: imgui.ImVec2 | None = None) -> None:
        """Note the place of the last widget, or of a point."""
        low, high = (
            (point, point) if point else (imgui.get_item_rect_min(), imgui.get_item_rect_max())
        )
        self.spots[name] = low.x, low.y, high.x, high.y
