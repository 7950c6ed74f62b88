"""The order in which the user's vehicle runs its components, and how often."""

from functools import partial

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui
from msgspec.structs import replace

from sandbox.ui.arranging import Line, entries_of, grouped, lines_of, moved, ungrouped
from sandbox.ui.desk import Desk
from sandbox.ui.gui import ACCENT, opaque
from sandbox.ui.parameter_tree import ParameterTree
from sandbox.ui.widgets import complain, explain, icon_button, label_of, note
from sim.parameters.paths import ParameterError, fields_of
from sim.vehicle import Group, VehicleParams, running_order
from sim.vehicle.parameters.sequence import REGISTERED

_COUNTS = ("substeps", "slow_substeps", "slow_speed")


class SequencePanel:
    """An edit writes the whole running order, fitted components included, as the sequence."""

    def __init__(self, _: Desk) -> None:
        self._counts = ParameterTree("counts", hidden=fields_of(VehicleParams).keys() - _COUNTS)
        self._groups: dict[int, ParameterTree] = {}

    def __call__(self, desk: Desk) -> None:
        assert desk.player
        owner, loaded, tuner = desk.player.id, desk.player.params, desk.tuner
        params, refusals = tuner.params(owner), tuner.refusals(owner)
        self._counts.show(params, loaded)
        self._counts.draw(desk, partial(tuner.change, owner), refusals)
        imgui.separator_text("In each step")
        try:
            lines = list(lines_of(running_order(params)))
        except ParameterError as error:  # A recording may name a component that is not loaded.
            note(str(error))
            return
        for i, line in enumerate(lines):
            imgui.push_id(i)
            if isinstance(line, str):
                self._draw_component(desk, lines, i, line)
            elif line is not None:
                self._draw_group(desk, lines, i, line)
            else:
                imgui.unindent(imgui.get_frame_height())
                imgui.separator()
            if reason := refusals.get(f"sequence.{i}"):
                complain(reason)
            imgui.pop_id()
        if params.sequence != loaded.sequence:
            if imgui.button("Reset the order"):
                tuner.change(owner, "sequence", loaded.sequence)
            desk.mark("sequence reset")
            if reason := refusals.get("sequence"):
                complain(reason)
        note("The Tuning panel fits and removes components.")

    def _draw_component(self, desk: Desk, lines: list[Line], i: int, name: str) -> None:
        for by, word, icon in (
            (-1, "earlier", icons.ICON_FA_ARROW_UP),
            (1, "later", icons.ICON_FA_ARROW_DOWN),
        ):
            imgui.begin_disabled(not 0 <= i + by < len(lines))
            if icon_button(icon, f"Run it {word}. It passes into and out of groups."):
                _arrange(desk, f"sequence.{i}", moved(lines, i, by))
            imgui.end_disabled()
            desk.mark(f"sequence {name} {word}")
            imgui.same_line()
        if icon_button(icons.ICON_FA_OBJECT_GROUP, "Put it in a group, with its own substeps."):
            _arrange(desk, f"sequence.{i}", grouped(lines, i))
        desk.mark(f"sequence {name} group")
        imgui.same_line()
        imgui.text_unformatted(label_of(name))
        explain((REGISTERED[name].update.__doc__ or "").partition("\n")[0])

    def _draw_group(self, desk: Desk, lines: list[Line], i: int, group: Group) -> None:
        assert desk.player
        imgui.separator()
        if icon_button(icons.ICON_FA_OBJECT_UNGROUP, "Remove the group, and keep its entries."):
            _arrange(desk, f"sequence.{i}", ungrouped(lines, i))
        desk.mark(f"sequence {i} ungroup")
        imgui.same_line()
        count = group.substeps or desk.tuner.params(desk.player.id).substeps
        imgui.text_colored(opaque(ACCENT), f"A group, run {count} time{'s' * (count != 1)}")
        imgui.indent(imgui.get_frame_height())

        def change(path: str, value: int) -> None:
            counted = replace(group, **{path.rpartition(".")[2]: value})
            _arrange(desk, path, [*lines[:i], counted, *lines[i + 1 :]])

        if i not in self._groups:
            self._groups[i] = ParameterTree("counts", f"sequence.{i}", hidden=("components",))
        self._groups[i].show(group)
        self._groups[i].draw(desk, change, desk.tuner.refusals(desk.player.id))


def _arrange(desk: Desk, place: str, lines: list[Line]) -> None:
    assert desk.player
    desk.tuner.change_all(desk.player.id, place, {"sequence": entries_of(lines)})
