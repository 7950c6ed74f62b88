"""Draws whatever the user is to answer or wait for, over everything else."""

from imgui_bundle import imgui

from sandbox.ui.chooser import Chooser
from sandbox.ui.desk import Desk
from sandbox.ui.gui import ACCENT, opaque
from sandbox.ui.prompts import Question
from sandbox.ui.widgets import answer_row, wrapped

PATIENCE = 0.3  # s; a shorter wait is not worth a dialog.
_TITLE = "dialog"


class Dialogs:
    """One popup holds each in turn."""

    def __init__(self) -> None:
        self._chooser: Chooser | None = None
        self._shown: object = None
        self._waited = 0.0

    @property
    def is_open(self) -> bool:
        """Whether the popup is still to be closed."""
        return self._shown is not None

    def draw(self, desk: Desk) -> None:
        """Show the first question, or else the chooser, or else what is being waited for."""
        files, prompts = desk.files, desk.prompts
        self._waited = self._waited + desk.elapsed if files.job else 0.0
        job = files.job if self._waited > PATIENCE else None
        question = prompts.questions[0] if prompts.questions else None
        shown = question or prompts.request or job
        if not shown:
            self._shown = None
            if imgui.is_popup_open(_TITLE):
                imgui.internal.close_popup_to_level(0, True)
            return
        if not imgui.is_popup_open(_TITLE):
            imgui.open_popup(_TITLE)
        screen, em = imgui.get_main_viewport(), imgui.get_font_size()
        is_large = _is_report(question) if question else shown is prompts.request
        width, height = (48 * em, 36 * em) if is_large else (30 * em, 0.0)
        size = min(width, 0.94 * screen.size.x), min(height, 0.9 * screen.size.y)
        imgui.set_next_window_size(imgui.ImVec2(*size))
        imgui.set_next_window_pos(screen.get_center(), 0, imgui.ImVec2(0.5, 0.5))
        flags = imgui.WindowFlags_.no_decoration.value | imgui.WindowFlags_.no_saved_settings.value
        imgui.push_style_var(imgui.StyleVar_.window_padding.value, imgui.ImVec2(em, 0.8 * em))
        imgui.push_style_var(imgui.StyleVar_.window_rounding.value, 0.4 * em)
        visible = imgui.begin_popup_modal(_TITLE, None, flags)[0]
        imgui.pop_style_var(2)
        if not visible:
            self._shown = None
            return
        fresh, self._shown = shown is not self._shown, shown
        imgui.push_style_color(imgui.Col_.text.value, opaque(ACCENT))
        wrapped(shown.title)
        imgui.pop_style_color()
        imgui.spacing()
        if question:
            _draw_question(desk, question, fresh)
        elif request := prompts.request:
            if not self._chooser or self._chooser.request is not request:
                self._chooser = Chooser(desk.files, request)
            self._chooser.draw(desk, fresh)
        elif job:
            imgui.progress_bar(-imgui.get_time(), imgui.ImVec2(-1, 0.4 * em), "")
            # A second Enter, meant for the dialog before, must not cancel.
            if answer_row(desk, ["Cancel"], False) or imgui.is_key_pressed(imgui.Key.escape, False):
                files.cancel_job()
        imgui.end_popup()


def _is_report(question: Question) -> bool:
    return question.text.count("\n") > 5


def _draw_question(desk: Desk, question: Question, fresh: bool) -> None:
    if _is_report(question):  # It scrolls, and leaves room for the answers.
        room = imgui.get_frame_height_with_spacing() + 0.7 * imgui.get_font_size()
        imgui.begin_child("report", imgui.ImVec2(0, -room))
        wrapped(question.text)
        imgui.end_child()
    else:
        wrapped(question.text)
    if question.body:
        desk.prompts.attempt(question.body)
    # The key that brought a question must not also answer it.
    if answer := answer_row(desk, list(question.answers), by_keys=not fresh):
        desk.prompts.questions.popleft()
        desk.prompts.attempt(question.answers[answer])
