"""Every channel of the selection in the frame on show, and its parameters to tune."""

from functools import partial
from typing import Any

import numpy as np
from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from sandbox.documents.cast import PlacedVehicle
from sandbox.timeline.frame import TABLES
from sandbox.ui.desk import Desk
from sandbox.ui.fact_sheet import (
    MOST_ITEMS,
    Fact,
    branch,
    draw_facts,
    draw_params,
    note_the_rest,
    readings_of,
    text_of,
)
from sandbox.ui.gui import ACCENT, opaque
from sandbox.ui.handiwork import place, placing_of
from sandbox.ui.offers import inertia_offer
from sandbox.ui.parameter_tree import ParameterTree, Search
from sandbox.ui.wheel_names import wheel_names
from sandbox.ui.widgets import explain, note
from sim.scene.edits import AT_CREATION

WATER = 1000.0  # kg/m³, which is the density of what states none.
_TUNED_ELSEWHERE = ("components", "sequence")
_WORKED_OUT = ("density", "mass", "inertia", "centre_of_mass")


class InspectorPanel:
    """Shows the selection in sections. One that is closed costs nothing."""

    def __init__(self, _: Desk) -> None:
        self._text, self._only_changed, self._search = "", False, Search()
        self._trees: dict[int, ParameterTree] = {}  # For the selection and its joints.
        self._placings = ParameterTree("pose", hidden=("velocity", "spin")), ParameterTree("pose")

    def __call__(self, desk: Desk) -> None:
        actor, stage = desk.selected, desk.stage
        if not stage.has(actor):
            note("Click on something in the view, or in the Outliner.")
            return
        if actor not in self._trees:
            hidden = _TUNED_ELSEWHERE if stage.vehicle(actor) else AT_CREATION
            self._trees = {actor: ParameterTree("body", hidden=hidden)}
        imgui.push_style_color(imgui.Col_.text.value, opaque(ACCENT))
        imgui.text_unformatted(stage.names[actor])
        imgui.pop_style_color()
        imgui.same_line()
        note("vehicle" if stage.vehicle(actor) else str(stage.motions[stage.rows(actor)]))
        self._draw_search(desk)
        imgui.begin_child("sections")
        imgui.push_style_var_y(imgui.StyleVar_.cell_padding.value, desk.gui.scale)
        if self._search:
            self._draw_matches(desk)
        else:
            self._draw_sections(desk)
        imgui.pop_style_var()
        imgui.end_child()

    def _draw_search(self, desk: Desk) -> None:
        if wanted := desk.wanted_searches.pop("Inspector", ""):
            self._text, self._only_changed = wanted, False
        imgui.set_next_item_width(-6.2 * imgui.get_font_size())
        hint = f"{icons.ICON_FA_MAGNIFYING_GLASS}  Search its parameters"
        self._text = imgui.input_text_with_hint("##search", hint, self._text)[1]
        desk.mark("inspector search")
        imgui.same_line()
        self._only_changed = imgui.checkbox("Changed", self._only_changed)[1]
        explain("Show only what differs from the values that were loaded.")
        desk.mark("inspector changed")
        self._search = Search(tuple(self._text.lower().split()), self._only_changed)

    def _draw_matches(self, desk: Desk) -> None:
        owners = desk.selected, *desk.stage.joints_of(desk.selected)[:MOST_ITEMS]
        found = [it for it in owners if self._show(desk, it)]
        for owner in found:
            if owner != desk.selected:
                imgui.separator()
                note(_joint_title(desk, owner))
            self._draw_tree(desk, owner)
        if not found:
            note("No parameter matches.")

    def _draw_sections(self, desk: Desk) -> None:
        actor, stage, frame = desk.selected, desk.stage, desk.frame
        vehicle, row = stage.vehicle(actor), stage.rows(actor)
        if _section(desk, "Actor", starts_open=True):
            _draw_row(desk, "actor", "actors", row)
        if vehicle and _section(desk, "Vehicle"):
            _draw_row(desk, "vehicle", "vehicles", frame.rows(actor, "vehicles"))
        if vehicle and _section(desk, "Wheels", len(vehicle.params.wheels)):
            _draw_wheels(desk, vehicle)
        joints = stage.joints_of(actor)
        if joints and _section(desk, "Joints", len(joints)):
            self._draw_joints(desk, joints)
        touching = (frame.contacts["first"] == actor) | (frame.contacts["second"] == actor)
        if _section(desk, "Contacts", int(touching.sum())):
            _draw_contacts(desk, np.flatnonzero(touching).tolist())
        if stage.motions[row] == "dynamic" and _section(desk, "Mass"):
            _draw_mass(desk)
        if _section(desk, "Description"):
            note("As it is tuned in this frame." if vehicle else "As tuned, and where it began.")
            placed = stage.actor(actor)
            described = frame.tuning.params_of(vehicle) if vehicle else placed and placed.spec
            draw_params(desk, "description", described)
        if _section(desk, "Pose and motion"):
            tree = self._placings[bool(stage.motions[row] == "dynamic")]
            tree.show(placing_of(desk, actor))
            imgui.push_id(actor)
            tree.draw(desk, partial(place, desk, actor))
            imgui.pop_id()
        if _section(desk, "Parameters"):
            self._show(desk, actor)
            self._draw_tree(desk, actor)

    def _draw_joints(self, desk: Desk, joints: list[int]) -> None:
        for joint in joints[:MOST_ITEMS]:
            row = desk.frame.rows(joint, "joints")
            if branch(desk, key := f"joint{row}", _joint_title(desk, joint)):
                _draw_row(desk, key, "joints", row)
                if branch(desk, f"{key}.description", "Description"):
                    draw_params(desk, f"{key}.description", desk.stage.joint(joint))
                    imgui.tree_pop()
                self._show(desk, joint)
                self._draw_tree(desk, joint)
                imgui.tree_pop()
        note_the_rest(len(joints))

    def _show(self, desk: Desk, owner: int) -> bool:
        if owner not in self._trees:
            self._trees[owner] = ParameterTree(f"joint #{owner}", hidden=AT_CREATION)
        if vehicle := desk.stage.vehicle(owner):
            return self._trees[owner].show(desk.tuner.params(owner), vehicle.params, self._search)
        spec = desk.tuner.spec(owner)
        loaded = desk.stage.loaded(owner) or desk.tuner.firsts.setdefault(owner, spec)
        return self._trees[owner].show(spec, loaded, self._search)

    def _draw_tree(self, desk: Desk, owner: int) -> None:
        imgui.push_id(owner)  # What is half typed must not go to the next selection.
        tree, refusals = self._trees[owner], desk.tuner.refusals(owner)
        tree.draw(
            desk, partial(_change, desk, owner), refusals, offers=inertia_offer(*tree.version)
        )
        imgui.pop_id()


def _change(desk: Desk, owner: int, path: str, value: Any) -> None:
    """Have a mass property that is ticked begin as it was worked out, so that nothing jumps."""
    placed = desk.stage.actor(owner)
    if placed and path in _WORKED_OUT and getattr(placed.spec, path) is None and value is not None:
        value = WATER if path == "density" else value
        if path != "density" and (found := desk.stage.build_of(desk.frame.tuning, owner).mass):
            value = found.frame.position if path == "centre_of_mass" else getattr(found, path)
    desk.tuner.change(owner, path, value)


def _section(desk: Desk, title: str, count: int | None = None, starts_open: bool = False) -> bool:
    label = title if count is None else f"{title} ({count:,})"
    flags = imgui.TreeNodeFlags_.default_open.value * starts_open
    is_open = imgui.collapsing_header(f"{label}###{title}", flags)
    desk.mark(f"inspect {title}")
    return is_open


def _draw_row(desk: Desk, key: str, table: str, row: int) -> None:
    draw_facts(desk, key, readings_of(TABLES[table], getattr(desk.frame, table)[row]))


def _other(desk: Desk, first: int, second: int) -> str:
    other = second if first == desk.selected else first
    return desk.stage.names.get(other, f"actor {other}") if other else "the world"


def _draw_wheels(desk: Desk, vehicle: PlacedVehicle) -> None:
    for number, name in enumerate(wheel_names(desk.frame.tuning.params_of(vehicle))):
        if branch(desk, key := f"wheel{number}", name):
            _draw_row(desk, key, "wheels", vehicle.wheels.start + number)
            imgui.tree_pop()


def _joint_title(desk: Desk, joint: int) -> str:
    spec = desk.stage.tie(joint).spec
    kind = str(spec.kind.__struct_config__.tag).replace("_", "-").capitalize()
    state = ", broken" if desk.frame.joints["broken"][desk.frame.rows(joint, "joints")] else ""
    return f"{kind} to {_other(desk, spec.first, spec.second)}{state}"


def _draw_contacts(desk: Desk, rows: list[int]) -> None:
    if not rows:
        note("No awake actor pushes on it, nor it on any. Tires are listed with their wheels.")
    for number, row in enumerate(rows[:MOST_ITEMS]):
        contact, key = desk.frame.contacts[row], f"contact{number}"
        other = _other(desk, int(contact["first"]), int(contact["second"]))
        if branch(desk, key, f"{other}, {text_of(round(float(contact['force']), 3))} N"):
            _draw_row(desk, key, "contacts", row)
            imgui.tree_pop()
    note_the_rest(len(rows))


def _draw_mass(desk: Desk) -> None:
    found = desk.stage.build_of(desk.frame.tuning, desk.selected).mass
    assert found
    centre, axes = (tuple(round(it, 6) + 0.0 for it in part) for part in found.frame)
    facts = (
        Fact("mass", found.mass, "kg", "Its whole mass."),
        Fact("inertia", found.inertia, "kg m²", "Its principal moments."),
        Fact("centre_of_mass", centre, "m", "In its own frame."),
        Fact("principal_axes", axes, "", "Their rotation, in its own frame."),
    )
    draw_facts(desk, "mass", facts)
