"""``Desk``: what the panels share."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, cast
from weakref import WeakKeyDictionary, proxy

from imgui_bundle import imgui

from sandbox.documents.cast import PlacedVehicle, row_of
from sandbox.documents.preferences import Preferences
from sandbox.render.camera import Camera
from sandbox.render.overlays import OVERLAYS, TREES
from sandbox.render.stage import Stage
from sandbox.render.terrain import Terrain
from sandbox.timeline.frame import Frame
from sandbox.timeline.on_foot import walking_in
from sandbox.timeline.profile import Stopwatch
from sandbox.timeline.traces import Traces
from sandbox.timeline.what_if.board import WhatIf
from sandbox.timeline.what_if.ghosts import RecordingGhost
from sandbox.timeline.what_if.variant import Variant
from sandbox.ui.controls import Controls
from sandbox.ui.diagnosis import Diagnosis
from sandbox.ui.display import SECTION, Display
from sandbox.ui.files import Files
from sandbox.ui.gui import Gui
from sandbox.ui.overlay_choices import OverlayChoices
from sandbox.ui.tuner import Tuner
from sim.vehicle import VehicleParams

if TYPE_CHECKING:
    from sandbox.analysis.doctor.finding import Fix
    from sandbox.timeline.replay import Replay


class Desk:
    """The source, the moment on show, and the user's choices of view."""

    def __init__(self, gui: Gui, files: Files, preferences: Preferences) -> None:
        source = files.source
        self.gui, self.source, self.preferences = gui, source, preferences
        self.files, self.prompts = files, files.prompts
        self.controls = Controls(source, preferences)
        self.camera = Camera(source.document.camera, self.player)
        self.camera.walker = source.walker
        self.traces = Traces(source)
        self.overlay_choices = OverlayChoices(preferences)
        self.overlays_on = self.overlay_choices.on
        self.selected = 0  # The id of an actor or a vehicle, or 0 for none.
        self.tool = "Select"  # The name of one of ``tools.kit.TOOLS``.
        self.show_keys = True
        self.wants_palette = False
        self.wanted_panels: list[str] = []  # To be opened, by title.
        self.wanted_searches: dict[str, str] = {}  # By the title of the panel that is to search.
        self.exportable = False  # Whether a fix may change only what PhysX's JSON holds.
        self.previewed: tuple[Variant, Fix] | None = None
        self.toggled_panels: list[str] = []
        self.survives_errors = False  # A window does; a picture or a test must not.
        self.moment, self.elapsed = source.moment(0.0), 0.0
        self._set_stage()
        self.what_if = files.asides.what_if = WhatIf(source)
        self.diagnosis = Diagnosis(source)
        self.tuner = self._live_tuner = Tuner(source, self.frame)  # It may be a variant's.
        self._variant_tuners = WeakKeyDictionary[Variant, Tuner]()
        self._epoch = source.epoch
        # Where each named widget was last drawn, so that a test can aim the mouse.
        self.spots: dict[str, tuple[float, float, float, float]] = {}
        self.stopwatch = Stopwatch()

    def successor(self, same_scene: bool) -> "Desk":
        """Return the desk for the source that the files have gone over to."""
        desk = Desk(self.gui, self.files, self.preferences)
        desk.show_keys, desk.survives_errors = self.show_keys, self.survives_errors
        desk.exportable = self.exportable
        if same_scene and desk.source.document.camera == self.source.document.camera:
            desk.camera.look_as(self.camera)
        if desk.source is self.source.successor:
            desk.what_if.add(RecordingGhost(cast("Replay", self.source)))
        return desk

    @property
    def display(self) -> Display:
        """The user's choices of size and quality."""
        return self.preferences.get(SECTION, Display)

    def advance(self, elapsed: float) -> None:
        """Choose the moment for the next picture."""
        self.moment, self.elapsed = self.source.moment(elapsed), elapsed
        if self.frame.tuning is not self._staged:
            self._follow_cast()
        self.traces.show(self.frame.step, self.player)
        self.source.view_yaw = self.camera.yaw
        self.controls.on_foot = walking_in(self.frame, self.source.walker) is not None
        self.source.profiling = self.stopwatch.running
        choices = self.overlay_choices
        self.source.tree_level = choices.styles[TREES].level if choices.on[TREES] else None
        held = imgui.is_mouse_down(0) or imgui.get_io().want_text_input
        self.what_if.keep_up()
        self.diagnosis.keep_up()
        self.choose_tuner(dragging=held and not imgui.is_mouse_clicked(0))

    def choose_tuner(self, dragging: bool = False) -> None:
        """Have edits go to the present or to a variant."""
        frame, scope, variant = self.frame, self.tuner.scope, self.what_if.target
        if self._epoch != self.source.epoch:  # What it could undo is of another history.
            self._epoch, self._live_tuner = self.source.epoch, Tuner(self.source, frame)
        if variant and variant not in self._variant_tuners:
            self._variant_tuners[variant] = Tuner(proxy(variant), frame)
        self.tuner = self._variant_tuners[variant] if variant else self._live_tuner
        self.tuner.scope = scope
        tuned = replace(frame, tuning=variant.tuning) if variant and variant.tuning else frame
        self.tuner.advance(tuned, dragging)

    @property
    def status(self) -> str:
        """A few words on what is happening, for the top of the view."""
        chosen = self.what_if.chosen
        return f"What if: edits go to {chosen.name}" if chosen else self.source.status

    def _set_stage(self) -> None:
        source, self._staged = self.source, self.frame.tuning
        self.stage = Stage(source.document, source.cast, source, self._staged.changes)
        self.overlays = [it for it in OVERLAYS if it.needs(self.stage)]
        self.camera.terrain = Terrain(self.stage, self._staged.places)
        if not self.stage.has(self.selected):
            self.selected = 0

    def _follow_cast(self) -> None:
        before, self._staged = self._staged, self.frame.tuning
        if self._staged.changes != before.changes:
            self._set_stage()
        elif self._staged.places != before.places:
            self.camera.terrain = Terrain(self.stage, self._staged.places)

    @property
    def frame(self) -> Frame:
        """The frame on show."""
        return self.moment.frame

    @property
    def player(self) -> PlacedVehicle | None:
        """The user's vehicle. It can change between pictures."""
        return self.source.player

    def choose_player(self, vehicle: PlacedVehicle) -> None:
        """Have the controls, the camera and the panels go over to another vehicle."""
        self.source.choose_player(vehicle)
        self.camera.watch(vehicle)
        self.traces.show(self.frame.step, vehicle)

    @property
    def car(self) -> Any:
        """The channels of the user's vehicle in the frame on show."""
        assert self.player
        return self.frame.vehicles[row_of(self.source.cast, self.player)]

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
