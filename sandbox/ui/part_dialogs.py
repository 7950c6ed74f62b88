"""Fits a dropped engine curve or tire to the user's vehicle, as one edit that can be undone."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from imgui_bundle import imgui, implot

from sandbox.documents.parts.dyno import AmbiguousError, Choice, Sheet
from sandbox.documents.parts.engine_fit import engine_refit
from sandbox.documents.parts.headings import RPM, UNITS
from sandbox.documents.parts.refit import Refit
from sandbox.errors import InputError
from sandbox.render.palette import SKY_BLUE
from sandbox.timeline.openers import Part
from sandbox.ui.charts import Axis, begin_chart, draw_line
from sandbox.ui.desk import Desk
from sandbox.ui.gui import ACCENT, TEXT
from sandbox.ui.widgets import choice_row, complain, named_choice, note, wrapped

if TYPE_CHECKING:
    from sandbox.documents.parts.tire_fit import Model
    from sandbox.documents.parts.tires import TireFitting


def offer(desk: Desk, part: Part) -> None:
    """Fit a curve that is clear at once, and otherwise ask first."""
    if not (desk.source.editable or desk.what_if.target):
        raise InputError("A recording cannot be changed. Take over from it first, with Enter")
    if not isinstance(sheet := part.contents, Sheet):
        _TireDialog(desk, sheet).ask()
        return
    try:
        _fit(desk, sheet.path, _engine_refit(desk, sheet, Choice()))
    except AmbiguousError as doubt:
        _CurveDialog(desk, sheet, doubt).ask()


def _engine_refit(desk: Desk, sheet: Sheet, choice: Choice) -> Refit:
    assert desk.player
    vehicle, name = desk.tuner.params(desk.player.id), desk.player.entrant.document.name
    return engine_refit(sheet.curve(choice), vehicle, name)


def _fit(desk: Desk, path: Path, refit: Refit) -> None:
    assert desk.player
    owner, place = desk.player.id, str(path)
    desk.tuner.change_all(owner, place, refit.values)
    if reason := desk.tuner.refusals(owner).get(place):
        raise InputError(f"{path}: {reason}")
    desk.files.remember(path)
    desk.source.notices.extend([*refit.report[:2], f"Fitted {path.name}. Undo takes it off"])


class _CurveDialog:
    """Shows the curve that each choice of columns and unit would give."""

    def __init__(self, desk: Desk, sheet: Sheet, doubt: AmbiguousError) -> None:
        self._desk, self._sheet, self._reason = desk, sheet, doubt.reason
        guess = doubt.guess
        while None in guess:  # Each guess may settle one doubt, and leave the next.
            try:
                guess = sheet.curve(guess).choice
            except AmbiguousError as further:
                guess = further.guess
            except InputError:  # The dialog shows it.
                guess = Choice(
                    guess.speed or 0, 1 if guess.torque is None else guess.torque, UNITS[0]
                )
        self._choose(guess)

    def ask(self) -> None:
        desk, sheet = self._desk, self._sheet
        answers = {
            "Fit": lambda: _fit(desk, sheet.path, _engine_refit(desk, sheet, self._choice)),
            "Cancel": None,
        }
        text = f"{self._reason[0].upper()}{self._reason[1:]}."
        desk.prompts.ask(f"How is {sheet.path.name} to be read?", text, answers, self._draw)

    def _choose(self, choice: Choice) -> None:
        self._choice, self._problem = choice, ""
        try:
            self._refit = _engine_refit(self._desk, self._sheet, choice)
        except InputError as error:
            self._problem = str(error).removeprefix(f"{self._sheet.path}: ")

    def _draw(self) -> None:
        desk, (speed, torque, unit), titles = self._desk, self._choice, self._sheet.titles
        assert speed is not None and torque is not None and unit
        speed = _pick(desk, "Engine speed", titles, speed)
        torque = _pick(desk, "Torque or power", titles, torque)
        units = {it.name: it for it in (*self._sheet.units_for(torque), unit)}
        unit = units[choice_row(desk, "curve unit", {it: it for it in units}, unit.name)]
        if (speed, torque, unit) != self._choice:
            self._choose(Choice(speed, torque, unit))
        if self._problem:
            complain(self._problem)
            return
        values = self._refit.values
        top, peak = values["engine.max_speed"] / RPM, values["engine.peak_torque"]
        speeds, torques = (np.array(values["engine.torque_curve"]) * (top, peak)).T
        axes = Axis("rpm", 0.0, top), Axis("N m", 0.0, 1.15 * peak)
        if begin_chart("curve", *axes, 11 * imgui.get_font_size()):
            draw_line(speeds, torques, ACCENT)
            implot.end_plot()
        wrapped(self._refit.report[0])


def _pick(desk: Desk, name: str, titles: Sequence[str], chosen: int) -> int:
    """Choose among texts that are a user's."""
    imgui.set_next_item_width(-8 * imgui.get_font_size())
    if not imgui.begin_combo(name, titles[chosen].replace("##", "# #")):
        desk.mark(name)
        return chosen
    for place, title in enumerate(titles):
        imgui.push_id(place)
        if named_choice(title, place == chosen, imgui.get_content_region_avail().x):
            chosen = place
        desk.mark(f"{name}={place + 1}")
        imgui.pop_id()
    imgui.end_combo()
    return chosen


class _TireDialog:
    """Shows both models over the file's curves, and their errors."""

    def __init__(self, desk: Desk, fitting: "TireFitting") -> None:
        self._desk, self._fitting, self._axle = desk, fitting, "all"
        self._model: Model = "magic_formula"

    def ask(self) -> None:
        desk, path = self._desk, self._fitting.measured.path
        answers = {
            "Fit": lambda: _fit(desk, path, self._fitting.refit(self._model)),
            "Cancel": None,
        }
        text = "Choose the model that is to follow it, and its wheels."
        desk.prompts.ask(f"Fit {path.name}", text, answers, self._draw)

    def _draw(self) -> None:
        from sandbox.documents.parts.tires import MODEL_NAMES, TireFitting

        desk, fitting = self._desk, self._fitting
        models = {str(it): it for it in MODEL_NAMES}
        labels = {key: MODEL_NAMES[it] for key, it in models.items()}
        self._model = models[choice_row(desk, "tire model", labels, self._model)]
        count = len(fitting.vehicle.axles)
        names = ["Front", "Rear"] if count == 2 else [f"Axle {it}" for it in range(count)]
        axles = {"all": "All wheels"} | {str(i): it for i, it in enumerate(names)}
        if (axle := choice_row(desk, "tire axle", axles, self._axle)) != self._axle:
            chosen = [] if axle == "all" else [int(axle)]
            self._axle, self._fitting = axle, TireFitting(fitting.measured, fitting.vehicle, chosen)
        self._draw_curves()
        note("The file is white. Errors are shares of the peak force, RMS (and worst).")
        rows = self._fitting.error_rows()
        if imgui.begin_table("errors", len(rows[0]), imgui.TableFlags_.sizing_stretch_prop.value):
            for row in rows:
                for cell in row:
                    imgui.table_next_column()
                    imgui.text_unformatted(cell)
            imgui.end_table()
        for line in self._fitting.notes(self._model):
            note(line)

    def _draw_curves(self) -> None:
        from sandbox.documents.parts.tire_fit import ANGLES, SLIPS

        fit = next(iter(self._fitting.fits[self._model].values()))
        force = Axis("kN", 0.0, 1.15e-3 * fit.measured[0].max())
        for way, (label, xs) in enumerate(
            (("lengthwise slip", SLIPS), ("° of slip", np.degrees(ANGLES)))
        ):
            if begin_chart(label, Axis(label, 0.0, xs[-1]), force, 8 * imgui.get_font_size()):
                draw_line(xs, fit.measured[0, way] / 1000, TEXT, weight=1.5)
                draw_line(xs, fit.forces[0, way] / 1000, SKY_BLUE)
                implot.end_plot()
