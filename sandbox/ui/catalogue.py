"""Every panel, and where it first goes."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from imgui_bundle import imgui

from sandbox.documents.systems import systems_in
from sandbox.ui.desk import Desk

Draw: TypeAlias = Callable[[Desk], None]

VIEW, COLUMN = "View", "Tuning"


class Panel(NamedTuple):
    """A panel takes a share from one side of an earlier one, or else is a tab beside it."""

    title: str
    code: str  # A function or a class in ``panels``, imported when the panel is first seen.
    beside: str = VIEW
    side: imgui.Dir = imgui.Dir.none
    share: float = 0.0
    points: float = 0.0  # A size to use instead of a share.
    has_tab: bool = True
    starts_open: bool = True
    floats: tuple[float, float] | None = None  # Its size in points, if it opens over the view.
    arguments: tuple[object, ...] = ()  # For a class, after the desk.
    needs_vehicle: bool = False
    gives_way: bool = False  # Whether a narrow window hides it while the tuning column is open.


def panels_for(desk: Desk) -> list[Panel]:
    """Return the panels that a scene has a use for."""
    left, right, down = imgui.Dir.left, imgui.Dir.right, imgui.Dir.down
    plotted = [("speed",), ("load",), ("slip_angle",)]
    if not desk.player:
        last = "widest_joint_gap" if desk.stage.has_joints else "awake_actors"
        plotted = [("fastest_actor",), ("deepest_overlap",), (last,)]
    plot, compliance = "plot:PlotPanel", "compliance:CompliancePanel"
    graphs = (
        Panel("Torque curve", "engine:EnginePanel", VIEW, right, 0.225),
        Panel("Toe", compliance, "Torque curve", down, 0.62, arguments=("toe",)),
        Panel("Camber", compliance, "Toe", down, 0.5, arguments=("camber",)),
    )
    panels = [
        Panel(VIEW, "viewport:ViewportPanel", has_tab=False),
        Panel("Timeline", "timeline:TimelinePanel", VIEW, down, points=38, has_tab=False),
        *(it._replace(needs_vehicle=True, gives_way=True) for it in graphs),
        Panel(COLUMN, "tuning:TuningPanel", VIEW, right, points=440, starts_open=False),
        Panel("Plot 1", plot, VIEW, down, 0.26, has_tab=False, arguments=plotted[0]),
        Panel("Plot 2", plot, "Plot 1", right, 0.667, has_tab=False, arguments=plotted[1]),
        Panel("Plot 3", plot, "Plot 2", right, 0.5, has_tab=False, arguments=plotted[2]),
        Panel("Overlays", "overlays:OverlaysPanel", VIEW, left, points=205),
        Panel("Solver", "solver:solver_panel", "Overlays", down, points=160),
        Panel("Events", "events:EventsPanel", "Overlays"),
        Panel("Vehicle", "vehicle:vehicle_panel", "Overlays", needs_vehicle=True),
        *DRIVING,
        *TUNING,
        *(
            Panel(it.title, it.panel, COLUMN, starts_open=it.starts_open, arguments=(it,))
            for it in systems_in(desk.source.document)
        ),
        *TELEMETRY,
        *INSPECTING,
        *TIME_TRAVEL,
        Panel("Doctor", "doctor:DoctorPanel", COLUMN, starts_open=False),
        Panel(
            "New car",
            "new_car:NewCarPanel",
            starts_open=False,
            floats=(420, 640),
            needs_vehicle=True,
        ),
        Panel(
            "Proving ground",
            "proving_ground:ProvingGroundPanel",
            starts_open=False,
            floats=(560, 700),
            needs_vehicle=True,
        ),
        Panel("Display", "display:display_panel", starts_open=False, floats=(340, 240)),
        Panel("Help", "help:help_panel", starts_open=False, floats=(460, 520)),
    ]
    return [panel for panel in panels if desk.player or not panel.needs_vehicle]


# The panels that are one click away.

DRIVING: tuple[Panel, ...] = (
    Panel("Controls", "controls:controls_panel", starts_open=False, floats=(600, 600)),
)


TUNING = tuple(
    Panel(title, code, COLUMN, starts_open=False, needs_vehicle=True)
    for title, code in (
        ("Curves", "curves:CurvesPanel"),
        ("Gearing", "gearing:GearingPanel"),
        ("Tires", "tires:TiresPanel"),
        ("Sequence", "sequence:SequencePanel"),
    )
)


TELEMETRY: tuple[Panel, ...] = (
    Panel("Worksheet", "worksheet:WorksheetPanel", starts_open=False, floats=(760, 620)),
    Panel(
        "Wheel modes",
        "worksheet:WheelModesPanel",
        starts_open=False,
        floats=(640, 200),
        needs_vehicle=True,
    ),
    Panel("G-G diagram", "scatter:GgPanel", "Torque curve", starts_open=False, needs_vehicle=True),
    Panel(
        "Tire slip", "scatter:slip_panel", starts_open=False, floats=(480, 400), needs_vehicle=True
    ),
    Panel(
        "Dampers", "dampers:dampers_panel", starts_open=False, floats=(600, 420), needs_vehicle=True
    ),
    Panel("Diagnosis", "diagnosis:diagnosis_panel", COLUMN, starts_open=False),
    Panel("Profiler", "profiler:ProfilerPanel", starts_open=False, floats=(600, 510)),
)


INSPECTING: tuple[Panel, ...] = (  # They share a column with tuning, or the view would be a slit.
    Panel("Outliner", "outliner:OutlinerPanel", COLUMN, imgui.Dir.up, 0.34, starts_open=False),
    Panel("Inspector", "inspector:InspectorPanel", COLUMN, starts_open=False),
)


TIME_TRAVEL: tuple[Panel, ...] = (
    Panel("What if", "what_if:WhatIfPanel", COLUMN, imgui.Dir.up, 0.5, starts_open=False),
    Panel("History", "history:history_panel", "What if", starts_open=False),
)
