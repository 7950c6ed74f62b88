"""One finding, with its evidence, its links and its fix."""

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from sandbox.analysis.doctor.finding import Finding, Fix
from sandbox.analysis.doctor.wording import evidence_of, sentence_of, values_of
from sandbox.render.palette import ORANGE, SKY_BLUE, VERMILLION
from sandbox.timeline.amendment import SCENE
from sandbox.timeline.live import Live
from sandbox.ui import remedies
from sandbox.ui.desk import Desk
from sandbox.ui.gui import opaque
from sandbox.ui.widgets import explain, note, wrapped

LOOKS = {
    "error": (icons.ICON_FA_CIRCLE_XMARK, VERMILLION),
    "warning": (icons.ICON_FA_TRIANGLE_EXCLAMATION, ORANGE),
    "note": (icons.ICON_FA_CIRCLE_INFO, SKY_BLUE),
}


def draw_finding(desk: Desk, key: str, finding: Finding, subject: str = "") -> None:
    """Show it. Its spots are ``key`` followed by frame, parameter, preview or apply."""
    icon, colour = LOOKS[finding.severity]
    owner, fix = finding.owner, finding.fix
    imgui.push_id(key)
    imgui.text_colored(opaque(colour), icon)
    explain(f"{finding.severity.capitalize()}: {finding.kind}")
    imgui.same_line(1.8 * imgui.get_font_size())
    imgui.begin_group()
    wrapped(sentence_of(finding, subject))
    if finding.evidence:
        note(evidence_of(finding))
    has_frame = finding.step is not None and finding.step in desk.source.steps
    if finding.step is not None and has_frame:
        time = finding.step / desk.source.document.rate
        if _link(desk, f"{key} frame", f"At {time:.2f} s", "Go to that frame."):
            remedies.show_frame(desk, finding.step, owner)
    if finding.parameter and _exists(desk, owner):
        if has_frame:
            imgui.same_line()
        if _link(desk, f"{key} parameter", finding.parameter, "Go to this parameter."):
            remedies.show_parameter(desk, owner, finding.parameter)
    if fix and _exists(desk, fix.owner):
        if _button(desk, f"{key} preview", "Preview", "Simulate the drive again with it.", fix):
            remedies.preview(desk, fix, finding.step if has_frame else None)
        _draw_apply(desk, f"{key} apply", fix)
    imgui.end_group()
    imgui.pop_id()
    imgui.separator()


def draw_preview(desk: Desk) -> None:
    """While a fix is previewed, offer to apply it or to discard it."""
    if not (desk.previewed and desk.previewed[0] in desk.what_if.ghosts):
        return
    fix = desk.previewed[1]
    if _button(desk, "preview discard", "Discard", "Take its ghost away.", fix):
        remedies.discard(desk)
    _draw_apply(desk, "preview apply", fix, "Previewing: ")
    imgui.separator()


def choose_exportable(desk: Desk, key: str) -> None:
    """Offer to leave out the fixes that an export would lose."""
    if desk.player:
        desk.exportable = imgui.checkbox("Exportable fixes only", desk.exportable)[1]
        explain("Offer only changes to what PhysX's JSON holds.")
        desk.mark(f"{key} exportable")


def _draw_apply(desk: Desk, name: str, fix: Fix, lead: str = "") -> None:
    imgui.same_line()
    if isinstance(desk.source, Live):
        if _button(desk, name, "Apply", "Change it from now on. Undo takes it back.", fix):
            remedies.apply(desk, fix)
        imgui.same_line()
    wrapped(lead + fix.label)


def _exists(desk: Desk, owner: int) -> bool:
    stage = desk.stage
    return owner == SCENE or stage.has(owner) or bool(stage.joint(owner) or stage.member(owner))


def _link(desk: Desk, name: str, label: str, meaning: str) -> bool:
    clicked = imgui.text_link(label)
    explain(meaning)
    desk.mark(name)
    return clicked


def _button(desk: Desk, name: str, label: str, meaning: str, fix: Fix) -> bool:
    clicked = imgui.small_button(label)
    if imgui.is_item_hovered():
        explain("\n".join([meaning, *values_of(fix)]))
    desk.mark(name)
    return clicked
