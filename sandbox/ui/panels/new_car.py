"""The form that turns a spec sheet into a car. It is kept between starts."""

from typing import Any

from imgui_bundle import imgui

from sandbox.documents.new_car.design import choices_for, vehicle_for
from sandbox.documents.new_car.spec import Spec
from sandbox.render.arrays import rgb
from sandbox.ui.desk import Desk
from sandbox.ui.widgets import complain, edit_fields, label_of, note
from sim import ParameterError
from sim.parameters.validation import changed

SECTION = "new_car"


class NewCarPanel:
    """Shows what follows from the figures as they are changed."""

    def __init__(self, desk: Desk) -> None:
        self._preferences = desk.preferences
        self._refusals: dict[str, str] = {}  # Of values that the spec never took.
        self._judge()

    @property
    def _spec(self) -> Spec:
        return self._preferences.get(SECTION, Spec)

    def _change(self, path: str, value: Any) -> None:
        try:
            self._preferences.set(SECTION, changed(self._spec, path, value))
            self._refusals = {}
        except ParameterError as error:
            self._refusals = {path: error.reason}
        self._judge()

    def _judge(self) -> None:
        try:
            self._choices, self._problem = choices_for(self._spec), ""
        except ParameterError as error:
            self._choices, self._problem = {}, f"{label_of(error.path)}: {error.reason}"

    def __call__(self, desk: Desk) -> None:
        """Show the form, and put its car in the user's place when they ask."""
        imgui.begin_disabled(bool(self._problem))
        if imgui.button("Drive this car", imgui.ImVec2(-1, 0)):
            desk.files.drive(vehicle_for(self._spec))
        imgui.end_disabled()
        desk.mark("Drive this car")
        note("File > Save the vehicle keeps it. Ctrl+click a slider to type.")
        imgui.begin_child(
            "figures", imgui.ImVec2(0, -7.4 * imgui.get_text_line_height_with_spacing())
        )
        self._draw_words(desk)
        edit_fields(desk, self._spec, "", self._change, self._refusals)
        imgui.end_child()
        imgui.separator()
        if self._problem:
            complain(self._problem)
        for what, chosen in self._choices.items():
            note(f"{what}: {chosen}")

    def _draw_words(self, desk: Desk) -> None:
        for name in "name", "tire":
            imgui.set_next_item_width(7 * imgui.get_font_size())
            edited, text = imgui.input_text(label_of(name), getattr(self._spec, name))
            desk.mark(name)
            if edited:
                self._change(name, text)
            imgui.same_line()
        flags = imgui.ColorEditFlags_.no_inputs.value
        edited, paint = imgui.color_edit3("Colour", list(rgb(self._spec.colour)), flags)
        if edited:
            self._change("colour", "#" + bytes(round(255 * it) for it in paint).hex())
