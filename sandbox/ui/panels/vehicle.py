"""The user's vehicle: its main figures, and what an import had to assume."""

from imgui_bundle import imgui

from sandbox.ui.desk import Desk
from sandbox.ui.widgets import note
from sim.vehicle.parameters.layout import enabled_wheels


def vehicle_panel(desk: Desk) -> None:
    """Show the vehicle as it now stands."""
    assert desk.player
    document, params = desk.player.entrant.document, desk.params
    imgui.text_unformatted(document.name)
    note(f"{params.chassis.mass:,.0f} kg on {len(enabled_wheels(params))} wheels")
    note(f"{params.substeps} substeps at {desk.source.document.rate:g} Hz")
    if document.assumptions:
        imgui.separator_text("Assumed on import")
        for assumption in document.assumptions:
            note(assumption)
            imgui.spacing()
