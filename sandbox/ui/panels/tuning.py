"""Every parameter of the user's vehicle, and every setting of the scene."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from sandbox.analysis.figures.ride import Ride, rates_for, rides_of
from sandbox.documents.cast import PlacedVehicle
from sandbox.timeline.amendment import SCENE
from sandbox.ui.arranging import fitting, optional_components, removal
from sandbox.ui.desk import Desk
from sandbox.ui.gui import ACCENT, TEXT, opaque
from sandbox.ui.offers import inertia_offer
from sandbox.ui.parameter_tree import ParameterTree, Search
from sandbox.ui.wheel_scope import choose_wheels, reset_wheels, tune_wheels, wheels_in_scope
from sandbox.ui.widgets import complain, explain, icon_button, label_of, note
from sim.parameters.declare import Params
from sim.parameters.validation import changed
from sim.vehicle import VehicleParams
from sim.vehicle.parameters.sequence import REGISTERED, names_in


class TuningPanel:
    """A search box, over the wheels, the vehicle, its components and the scene."""

    def __init__(self, _: Desk) -> None:
        self._text, self._only_changed, self._search = "", False, Search()
        self._wheel, self._ride = ParameterTree("tuning", "wheels"), ParameterTree("ride", "wheels")
        self._vehicle = ParameterTree("tuning", hidden=("wheels", "components", "sequence"))
        self._settings = ParameterTree("settings")
        self._components: dict[str, ParameterTree] = {}
        self._rides_from: tuple[VehicleParams, ...] = ()
        self._rides: list[dict[int, Ride]] = []  # Now, and as loaded.
        self._found_any = False

    def __call__(self, desk: Desk) -> None:
        self._draw_tools(desk)
        imgui.begin_child("rows")
        imgui.push_style_var_y(imgui.StyleVar_.cell_padding.value, desk.gui.scale)
        self._found_any, tuner = False, desk.tuner
        if player := desk.player:
            params = tuner.params(player.id)
            self._draw_wheels(desk, player, params)
            found = self._vehicle.show(params, player.params, self._search)
            if found and self._section(desk, "Vehicle", self._vehicle.changed, starts_open=True):
                change = partial(tuner.change, player.id)
                offers = inertia_offer(params, player.params)
                self._vehicle.draw(desk, change, tuner.refusals(player.id), offers=offers)
            self._draw_components(desk, player, params)
        found = self._settings.show(tuner.settings, desk.source.document.settings, self._search)
        if found and self._section(desk, "Scene", self._settings.changed, not player):
            self._settings.draw(desk, partial(tuner.change, SCENE), tuner.refusals(SCENE))
        if not self._found_any:
            note("No parameter matches.")
        imgui.pop_style_var()
        imgui.end_child()

    def _draw_tools(self, desk: Desk) -> None:
        tuner = desk.tuner
        if wanted := desk.wanted_searches.pop("Tuning", ""):
            self._text, self._only_changed = wanted, False
        for verb, icon, can, steps, run in (
            ("Undo", icons.ICON_FA_REPLY, tuner.can_undo, tuner.done, tuner.undo),
            ("Redo", icons.ICON_FA_SHARE, tuner.can_redo, tuner.undone, tuner.redo),
        ):
            imgui.begin_disabled(not can)
            if icon_button(icon, f"{verb} the change to {steps[-1].place}" if can else "", TEXT):
                run()
            imgui.end_disabled()
            desk.mark(verb.lower())
            imgui.same_line()
        imgui.set_next_item_width(-6.2 * imgui.get_font_size())
        hint = f"{icons.ICON_FA_MAGNIFYING_GLASS}  Search"
        self._text = imgui.input_text_with_hint("##search", hint, self._text)[1]
        desk.mark("tuning search")
        imgui.same_line()
        self._only_changed = imgui.checkbox("Changed", self._only_changed)[1]
        explain("Show only what differs from the values that were loaded.")
        desk.mark("tuning changed")
        self._search = Search(tuple(self._text.lower().split()), self._only_changed)

    def _section(self, desk: Desk, title: str, is_changed: bool, starts_open: bool = False) -> bool:
        self._found_any = True
        flags = imgui.TreeNodeFlags_.default_open.value if starts_open or self._search else 0
        imgui.push_style_color(imgui.Col_.text.value, opaque(ACCENT if is_changed else TEXT))
        is_open = imgui.collapsing_header(f"{title}##{bool(self._search)}", flags)
        imgui.pop_style_color()
        desk.mark(f"tuning {title}")
        return is_open

    def _draw_wheels(self, desk: Desk, player: PlacedVehicle, params: VehicleParams) -> None:
        wheels, loaded = wheels_in_scope(desk, params), player.params
        first, *others = ((params.wheels[i], loaded.wheels[i]) for i in wheels)
        found = self._wheel.show(*first, self._search, others)
        if self._rides_from != (params, loaded):
            self._rides_from, self._rides = (params, loaded), [rides_of(params), rides_of(loaded)]
        now, before = self._rides
        sprung = [i for i in wheels if i in now]
        rides = [(now[i], before.get(i, now[i])) for i in sprung]
        has_ride = bool(rides) and self._ride.show(*rides[0], self._search, rides[1:])
        is_changed = params.wheels != loaded.wheels
        # A change to a wheel that is out of scope must still be within reach.
        if not (found or has_ride or (is_changed and self._search == Search((), True))):
            return
        if not self._section(desk, "Wheels", is_changed, starts_open=True):
            return
        choose_wheels(desk, params, "tuning wheels")
        refusals = desk.tuner.refusals(player.id)
        if has_ride:
            change = partial(self._set_ride, desk, sprung)
            self._ride.draw(desk, change, refusals, lambda path: change(path, None))
        self._wheel.draw(
            desk,
            lambda path, value: tune_wheels(desk, wheels, _within(path), value),
            refusals,
            lambda path: reset_wheels(desk, wheels, _within(path)),
        )

    def _set_ride(self, desk: Desk, wheels: Sequence[int], path: str, value: float | None) -> None:
        """Set one half of each wheel's ride, or with None reset it, and keep the other half."""
        assert desk.player
        (now, before), name = self._rides, _within(path)
        values: dict[str, float] = {}
        for i in wheels:
            own = getattr(before.get(i, now[i]), name) if value is None else value
            values |= rates_for(self._rides_from[0], i, changed(now[i], name, own))
        desk.tuner.change_all(desk.player.id, path, values)

    def _draw_components(self, desk: Desk, player: PlacedVehicle, params: VehicleParams) -> None:
        loaded, search, rows = player.params, self._search, []
        fitted, was_fitted = ({*it.components, *names_in(it.sequence)} for it in (params, loaded))
        for name in optional_components():
            if name not in self._components:
                self._components[name] = ParameterTree("tuning", f"components.{name}")
            swapped = (name in fitted) != (name in was_fitted)
            now, before = (_parameters_of(it, name) for it in (params, loaded))
            has_rows = name in fitted and self._components[name].show(now, before, search)
            text = f"components.{name} {label_of(name)} {now.__doc__}".lower()
            named = all(it in text for it in search.words) and (swapped or not search.only_changed)
            if has_rows or named:
                rows.append((name, swapped, has_rows))
        is_changed = fitted != was_fitted or params.components != loaded.components
        if not (rows and self._section(desk, "Components", is_changed)):
            return
        refusals = desk.tuner.refusals(player.id)
        for name, swapped, has_rows in rows:
            imgui.push_id(name)
            self._draw_fitting(desk, params, name, name in fitted, swapped)
            if reason := refusals.get(f"components.{name}"):
                complain(reason)
            if has_rows:
                change = partial(_tune_component, desk, params, name)
                self._components[name].draw(desk, change, refusals)
            imgui.pop_id()

    def _draw_fitting(
        self, desk: Desk, params: VehicleParams, name: str, is_fitted: bool, swapped: bool
    ) -> None:
        assert desk.player
        imgui.push_style_color(imgui.Col_.text.value, opaque(ACCENT if swapped else TEXT))
        clicked = imgui.checkbox(label_of(name), is_fitted)[0]
        imgui.pop_style_color()
        desk.mark(f"fit {name}")
        known = REGISTERED[name]
        explain(((known.parameters or known.update).__doc__ or "").partition("\n")[0])
        if clicked:
            values = (removal if is_fitted else fitting)(params, name)
            desk.tuner.change_all(desk.player.id, f"components.{name}", values)


def _within(path: str) -> str:
    return path.removeprefix("wheels.")


def _parameters_of(params: VehicleParams, name: str) -> Params:
    """Return a component's parameters. One that only the sequence names has its defaults."""
    given, kind = params.components.get(name), REGISTERED[name].parameters or Params
    if isinstance(given, Params):
        return given
    try:
        return kind()
    except TypeError:  # Some have no default.
        return Params()


def _tune_component(desk: Desk, params: VehicleParams, name: str, path: str, value: Any) -> None:
    assert desk.player
    whole = f"components.{name}"
    values = {whole: _parameters_of(params, name), path: value}
    desk.tuner.change_all(desk.player.id, path, values)
