"""Every channel of the selection in the frame on show, and its description."""

import numpy as np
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
from sandbox.ui.wheel_names import wheel_names
from sandbox.ui.widgets import note


def inspector_panel(desk: Desk) -> None:
    """Show the selection in sections. One that is closed costs nothing."""
    actor, stage, frame = desk.selected, desk.stage, desk.frame
    if not actor:
        note("Click on something in the view, or in the Outliner.")
        return
    vehicle = stage.vehicle(actor)
    imgui.push_style_color(imgui.Col_.text.value, opaque(ACCENT))
    imgui.text_unformatted(stage.names[actor - 1])
    imgui.pop_style_color()
    imgui.same_line()
    note("vehicle" if vehicle else str(stage.motions[actor - 1]))

    if _section(desk, "Actor", starts_open=True):
        _draw_row(desk, "actor", "actors", actor - 1)
    if vehicle and _section(desk, "Vehicle"):
        _draw_row(desk, "vehicle", "vehicles", actor - len(stage.actors) - 1)
    if vehicle and _section(desk, "Wheels", len(vehicle.params.wheels)):
        _draw_wheels(desk, vehicle)
    joints = np.flatnonzero((stage.joint_ends == actor).any(1)).tolist()
    if joints and _section(desk, "Joints", len(joints)):
        _draw_joints(desk, joints)
    touching = (frame.contacts["first"] == actor) | (frame.contacts["second"] == actor)
    if _section(desk, "Contacts", int(touching.sum())):
        _draw_contacts(desk, np.flatnonzero(touching).tolist())
    if stage.motions[actor - 1] == "dynamic" and _section(desk, "Mass"):
        _draw_mass(desk)
    if _section(desk, "Description"):
        note("As it is tuned in this frame." if vehicle else "As the scene begins.")
        described = frame.tuning.params_of(vehicle) if vehicle else stage.actors[actor - 1].spec
        draw_params(desk, "description", described)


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
    return desk.stage.names[other - 1] if other else "the world"


def _draw_wheels(desk: Desk, vehicle: PlacedVehicle) -> None:
    for number, name in enumerate(wheel_names(desk.frame.tuning.params_of(vehicle))):
        if branch(desk, key := f"wheel{number}", name):
            _draw_row(desk, key, "wheels", vehicle.wheels.start + number)
            imgui.tree_pop()


def _draw_joints(desk: Desk, rows: list[int]) -> None:
    for row in rows[:MOST_ITEMS]:
        spec, key = desk.stage.joints[row], f"joint{row}"
        kind = str(spec.kind.__struct_config__.tag).replace("_", "-").capitalize()
        state = ", broken" if desk.frame.joints["broken"][row] else ""
        if branch(desk, key, f"{kind} to {_other(desk, spec.first, spec.second)}{state}"):
            _draw_row(desk, key, "joints", row)
            if branch(desk, f"{key}.description", "Description"):
                draw_params(desk, f"{key}.description", spec)
                imgui.tree_pop()
            imgui.tree_pop()
    note_the_rest(len(rows))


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
