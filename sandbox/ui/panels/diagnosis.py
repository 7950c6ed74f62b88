"""What happened in the drive: the force budget, the events, and the artefact test."""

from imgui_bundle import imgui

from sandbox.analysis.doctor.examination import Examination
from sandbox.analysis.doctor.finding import Finding
from sandbox.analysis.drive.budget import UNEXPLAINED, Budget, parameter_of
from sandbox.render.palette import GREEN, GREY, ORANGE
from sandbox.ui.desk import Desk
from sandbox.ui.finding_card import LOOKS, choose_exportable, draw_finding, draw_preview
from sandbox.ui.gui import opaque, packed
from sandbox.ui.remedies import show_parameter
from sandbox.ui.widgets import explain, label_of, note, wrapped

_LEAST_SHOWN = 0.002  # Of the greatest force.


def diagnosis_panel(desk: Desk) -> None:
    """Show the budget of the moment, then every event. The chosen one is shown in full."""
    diagnosis, opened = desk.diagnosis, imgui.TreeNodeFlags_.default_open.value
    diagnosis.keep_up(is_on_show=True)
    draw_preview(desk)
    imgui.begin_child("sections")
    findings = diagnosis.findings
    if imgui.collapsing_header(f"Events ({len(findings)})###events", opened):
        _draw_events(desk, findings)
    if desk.player and imgui.collapsing_header("Force budget", opened):
        if budget := diagnosis.budget(desk.player):
            _draw_budget(desk, budget)
        else:
            note("It needs two frames that Jounce simulated.")
    imgui.end_child()


def _draw_events(desk: Desk, findings: list[Finding]) -> None:
    diagnosis, rate = desk.diagnosis, desk.source.document.rate
    if omission := diagnosis.omission:
        note(omission)
        desk.mark("events omitted")
    if diagnosis.backlog > 2 * rate:
        note(f"{diagnosis.backlog / rate:.0f} s are yet to be examined.")
    elif not (findings or omission):
        note("Nothing has gone amiss.")
    if not findings:
        return
    height = min(len(findings), 6.5) * imgui.get_text_line_height_with_spacing()
    imgui.begin_child("events", imgui.ImVec2(0, height))
    for i, it in reversed([*enumerate(findings)]):
        icon, colour = LOOKS[it.severity]
        imgui.text_colored(opaque(colour), icon)
        imgui.same_line(1.8 * imgui.get_font_size())
        label = f"{(it.step or 0) / rate:.2f} s  {label_of(it.kind)}##{i}"
        if imgui.selectable(label, diagnosis.is_chosen(it))[0]:
            diagnosis.show(it)
        explain(it.message)
        desk.mark(f"event {it.kind}")
    imgui.end_child()
    imgui.separator()
    _draw_chosen(desk, next(filter(diagnosis.is_chosen, findings), findings[-1]))


def _draw_chosen(desk: Desk, finding: Finding) -> None:
    diagnosis = desk.diagnosis
    verdict = diagnosis.verdict(finding)
    judge = Examination(desk.source.document, desk.source.cast, desk.frame.tuning, desk.exportable)
    draw_finding(desk, "event", judge.restricted(verdict.added_to(finding) if verdict else finding))
    if diagnosis.is_testing(finding):
        note("Simulating it again in other ways...")
    elif not verdict:
        if imgui.button("Physics or artefact?"):
            diagnosis.test(finding)
        explain("Simulate it again at a quarter of the step, and with the other solver.")
        desk.mark("artefact test")
    choose_exportable(desk, "event")


def _draw_budget(desk: Desk, budget: Budget) -> None:
    rate, steps = desk.source.document.rate, budget.steps
    wrapped(budget.message)
    note(
        f"From {(steps[0] - 1) / rate:.2f} to {steps[-1] / rate:.2f} s. Mark a stretch for another."
    )
    forces = budget.shares | {UNEXPLAINED: budget.unexplained}
    greatest, total = max(1.0, *map(abs, forces.values())), budget.mass * budget.acceleration
    if not imgui.begin_table("budget", 3):
        return
    fixed, em = imgui.TableColumnFlags_.width_fixed.value, imgui.get_font_size()
    imgui.table_setup_column("", fixed, 11 * em)
    imgui.table_setup_column("", fixed, 5 * em)
    imgui.table_setup_column("", imgui.TableColumnFlags_.width_stretch.value)
    for name, force in (*forces.items(), ("mass times acceleration", total)):
        if name in budget.shares and abs(force) < _LEAST_SHOWN * greatest:
            continue
        imgui.table_next_column()
        path = parameter_of(name)
        if imgui.selectable(label_of(name.removeprefix("the ")), False)[0] and path:
            show_parameter(desk, budget.vehicle, path)
        explain(path and f"Click for {path}")
        desk.mark(f"share {name}")
        imgui.table_next_column()
        imgui.text_unformatted(f"{round(force):+,} N")
        imgui.table_next_column()
        colour = GREY if name not in budget.shares else GREEN if force > 0.0 else ORANGE
        _draw_bar(max(-1.0, min(force / greatest, 1.0)), packed(colour))
    imgui.end_table()


def _draw_bar(share: float, colour: int) -> None:
    corner, half = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x / 2
    left, right = sorted((corner.x + half, corner.x + half * (1.0 + share)))
    top, bottom = corner.y + 2, corner.y + imgui.get_font_size() - 2
    canvas = imgui.get_window_draw_list()
    canvas.add_rect_filled(imgui.ImVec2(left, top), imgui.ImVec2(right + 1, bottom), colour)
