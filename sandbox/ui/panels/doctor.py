"""What the doctor makes of the parameters, and the figures that follow from them."""

from collections import Counter
from itertools import groupby

from imgui_bundle import imgui
from msgspec.structs import replace

from sandbox.analysis.doctor.examination import Examination, figures_for, in_order
from sandbox.analysis.doctor.finding import Finding
from sandbox.analysis.doctor.wording import cells_of
from sandbox.analysis.figures.sheet import MEANINGS, Figure, caveats_on
from sandbox.documents.cast import train_of
from sandbox.ui.desk import Desk
from sandbox.ui.finding_card import choose_exportable, draw_finding, draw_preview
from sandbox.ui.remedies import show_parameter
from sandbox.ui.wheel_names import axle_names, wheel_names
from sandbox.ui.widgets import explain, note
from sim.vehicle import VehicleParams

MOST_SHOWN = 50
_ACROSS = 4  # Values in a row.


class DoctorPanel:
    """Examines again after each edit, for as long as it is on show."""

    def __init__(self, desk: Desk) -> None:
        self._of_vehicles: tuple[object, list[Finding]] = None, []  # After what they were for.
        self._of_scene: tuple[object, list[Finding]] = None, []
        self._sheets: list[tuple[int, str, VehicleParams, list[Figure]]] = []

    def __call__(self, desk: Desk) -> None:
        examination = self._examine(desk)
        findings = in_order(self._of_vehicles[1] + self._of_scene[1])
        draw_preview(desk)
        imgui.begin_child("sections")
        if _section(desk, "Findings", _tally(findings)):
            choose_exportable(desk, "doctor")
            if not findings:
                note("It finds nothing amiss in the parameters.")
            seen = Counter[str]()
            for it in findings[:MOST_SHOWN]:
                key = f"doctor {it.kind}" + f" {seen[it.kind]}" * bool(seen[it.kind])
                draw_finding(desk, key, it, examination.subject_of(it))
                seen[it.kind] += 1
            if len(findings) > MOST_SHOWN:
                note(f"And {len(findings) - MOST_SHOWN} more, which jounce doctor lists.")
        for i, (owner, name, params, figures) in enumerate(self._sheets):
            if _section(desk, f"Figures {i}", "Figures of the trailer" if i else "Figures"):
                imgui.push_id(i)
                note(name)
                _draw_figures(desk, owner, params, figures)
                for caveat in caveats_on(params):
                    note(caveat)
                imgui.pop_id()
        imgui.end_child()

    def _examine(self, desk: Desk) -> Examination:
        """Go by the tuner, which has the edits that are on their way, and a variant's."""
        source, tuner, tuning = desk.source, desk.tuner, desk.tuner.tuning
        train = train_of(source.cast, desk.player) if desk.player else []
        tuned = {it.id: now for it in train if (now := tuner.params(it.id)) is not it.params}
        tuning = replace(tuning, settings=tuner.settings, vehicles=tuning.vehicles | tuned)
        examination = Examination(source.document, source.cast, tuning, desk.exportable)
        question = tuning.settings, tuning.changes, desk.exportable
        if question != self._of_scene[0]:
            self._of_scene = question, [*examination.on_scene()]
        if (
            wider := (question, tuning.vehicles, desk.player and desk.player.id)
        ) != self._of_vehicles[0]:
            self._of_vehicles = wider, [*examination.on_vehicles()]
            self._sheets = [
                (it.placed.id, it.placed.entrant.document.name, it.params, figures_for(it))
                for it in (examination.patients_of(train) if train else ())
            ]
        return examination


def _tally(findings: list[Finding]) -> str:
    counts = Counter(it.severity for it in findings).items()
    return (
        ", ".join(f"{count} {name}{'s' * (count > 1)}" for name, count in counts) or "No findings"
    )


def _section(desk: Desk, name: str, label: str) -> bool:
    is_open = imgui.collapsing_header(f"{label}###{name}", imgui.TreeNodeFlags_.default_open.value)
    desk.mark(f"doctor {name}")
    return is_open


def _draw_figures(desk: Desk, owner: int, params: VehicleParams, figures: list[Figure]) -> None:
    gears = [f"Gear {i + 1}" for i in range(len(params.gearbox.forward))]
    headings = {"wheel": wheel_names(params), "axle": axle_names(params), "gear": gears, "": [""]}
    if not imgui.begin_table("figures", 1 + _ACROSS):
        return
    imgui.table_setup_column("", imgui.TableColumnFlags_.width_fixed.value)
    for _ in range(_ACROSS):
        imgui.table_setup_column("", imgui.TableColumnFlags_.width_stretch.value, 1.0)
    for by, group in groupby(figures, lambda it: it.by):
        rows = [(it, *cells_of(it)) for it in group]
        for first in range(0, len(headings[by]), _ACROSS):
            imgui.table_next_row()
            for i, heading in enumerate(headings[by][first : first + _ACROSS]):
                imgui.table_set_column_index(1 + i)
                imgui.text_disabled(heading)
            for figure, title, cells in (it for it in rows if {*it[2]} != {"-"}):
                imgui.table_next_row()
                imgui.table_next_column()
                if imgui.selectable(f"{title}##{first}", False)[0]:
                    show_parameter(desk, owner, figure.parameter)
                explain(f"{MEANINGS[figure.name]}\nClick for {figure.parameter}")
                desk.mark(f"figure {owner} {figure.name}")
                for cell in cells[first : first + _ACROSS]:
                    imgui.table_next_column()
                    imgui.text_unformatted(cell)
    imgui.end_table()
