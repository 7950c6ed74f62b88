"""The latest events, up to the frame on show."""

from imgui_bundle import imgui

from sandbox.ui.desk import Desk
from sandbox.ui.widgets import label_of, note
from sim.scene.results import events_in

SECONDS = 5.0
MOST_LINES = 30


def events_panel(desk: Desk) -> None:
    """List them, newest first."""
    source, lines, rate = desk.source, 0, desk.source.document.rate
    for step in range(
        desk.frame.step, max(desk.frame.step - round(SECONDS * rate), source.steps[0] - 1), -1
    ):
        for event in reversed(events_in(source.frame(step).events[-MOST_LINES:])):
            imgui.text_unformatted(f"{step / rate:.2f} s  {label_of(event.kind)}")
            note(", ".join(_name_of(desk, actor) for actor in (event.first, event.second) if actor))
            if (lines := lines + 1) == MOST_LINES:
                return
    if not lines:
        note(f"Nothing has happened in the last {SECONDS:g} s.")


def _name_of(desk: Desk, actor: int) -> str:
    if desk.stage.vehicle(actor):
        return f"vehicle {actor}"
    name = placed.prop.name if (placed := desk.stage.actor(actor)) else ""
    return f"{name or 'actor'} {actor}".replace(f"{actor} {actor}", str(actor))
