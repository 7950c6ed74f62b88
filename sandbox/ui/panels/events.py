"""The latest events, up to the frame on show."""

from imgui_bundle import imgui

from sandbox.ui.desk import Desk
from sandbox.ui.widgets import label_of, note
from sim.scene.results import Event, events_in

SECONDS = 5.0
MOST_LINES = 30


class EventsPanel:
    """It keeps the events of each step that it has seen, as their frames may not be kept."""

    def __init__(self, desk: Desk) -> None:
        self._epoch, self._seen = desk.source.epoch, dict[int, list[Event]]()

    def __call__(self, desk: Desk) -> None:
        source, rate = desk.source, desk.source.document.rate
        steps = range(
            max(desk.frame.step - round(SECONDS * rate) + 1, source.steps[0]), desk.frame.step + 1
        )
        seen = self._seen if self._epoch == source.epoch else {}
        self._epoch, self._seen = source.epoch, {it: seen[it] for it in steps if it in seen}
        lines = 0
        for step in reversed(steps):
            if step not in self._seen and (frame := source.ready(step)):
                self._seen[step] = events_in(frame.events[-MOST_LINES:])
            for event in reversed(self._seen.get(step, ())):
                imgui.text_unformatted(f"{step / rate:.2f} s  {label_of(event.kind)}")
                note(", ".join(_name_of(desk, it) for it in (event.first, event.second) if it))
                if (lines := lines + 1) == MOST_LINES:
                    return
        if not lines:
            note(f"Nothing has happened in the last {SECONDS:g} s.")


def _name_of(desk: Desk, actor: int) -> str:
    if desk.stage.vehicle(actor):
        return f"vehicle {actor}"
    name = placed.prop.name if (placed := desk.stage.actor(actor)) else ""
    return f"{name or 'actor'} {actor}".replace(f"{actor} {actor}", str(actor))
