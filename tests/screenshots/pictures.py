"""The pictures that are compared with their references. ``make docs`` draws those anew."""

import re
from pathlib import Path

import numpy as np

from sandbox.documents.files import SCENES, bundled_names
from sandbox.documents.overrides import overridden
from sandbox.documents.preferences import Preferences
from sandbox.documents.scene_file import load_scene
from sandbox.render.overlays import OVERLAYS, Style
from sandbox.timeline.live import Live
from sandbox.timeline.run import Run
from sandbox.ui.headless import Headless
from sandbox.ui.overlay_choices import SECTION, KeptOverlays

FOLDER = Path(__file__).parent
SIZE = 1280, 720
# Drivers shade and filter a little differently, so only strong differences count.
STRONG, MOST_PIXELS = 48, 25

PICTURES = {  # The scene, the time, and overrides.
    "cornering": ("playground", 8.2, "camera.yaw=215", "camera.distance=6.2"),
    "start": ("playground", 0.5),
    **{name: (name, load_scene(name).preview_time) for name in bundled_names(SCENES)},
}
del PICTURES["playground"]  # The first two are of it.


_CORNERING = ("playground", 8.2, "camera.yaw=215", "camera.distance=5.5")
_MACHINES = ("machines", 2.6, "camera.distance=15")
_PADDLE = ("machines", 2.6, "camera.distance=8", "camera.target=[3, 1.8, -1]")
_CARGO = ("machines", 1.0, "camera.distance=5", "camera.target=[-6, 1.2, 0]")
OVERLAY_SIZE = 960, 540  # Of the window. Only its view is kept.
OVERLAY_PICTURES = {  # Each has one overlay alone, for all, most through see-through bodies.
    "Tire forces": _CORNERING,
    "Friction circles": _CORNERING,
    "Suspension forces": _CORNERING,
    "Suspension rays": _CORNERING,
    "Jounce": _CORNERING,
    "Suspension sweeps": ("kerbs", 4.3, "camera.yaw=70", "camera.distance=6"),
    "Slip": ("split_friction", 7.4, "camera.yaw=80", "camera.pitch=40", "camera.distance=20"),
    "Ackermann": ("playground", 8.2, "camera.pitch=70", "camera.distance=45"),
    "Skid marks": ("split_friction", 8.5, "camera.yaw=150", "camera.distance=30"),
    "Contacts": _CARGO,
    "Impulses": _CARGO,
    "Depths": ("solvers", 1.0),
    "Sleep and islands": ("machines", 1.6, "camera.distance=15"),
    "Colliders": _CORNERING,
    "Bounds": _MACHINES,
    "Broad phase": _MACHINES,
    "Mesh BVH": ("terrain", 1.0, "camera.distance=90", "camera.pitch=35"),
    "Velocities": ("machines", 2.6, "camera.distance=5", "camera.target=[0, 0.6, 3]"),
    "Actor frames": _PADDLE,
    "Shape frames": _CORNERING,
    "Mass frames": _CORNERING,
    "Joints": _PADDLE,
    "Joint limits": ("ragdolls", 0.1, "camera.distance=5", "camera.target=[0, 4.8, -0.5]"),
    "Triggers": _MACHINES,
    "Probes": _MACHINES,
    "Driving lines": (
        "skid_pad",
        3.0,
        "vehicles.0.script=[]",
        "vehicles.0.position=[0, 0, 0]",
        "vehicles.0.driver={points=[[0,0,0],[15,0,15],[30,0,0],[15,0,-15]],closed=true,speeds=[8]}",
        "camera.distance=25",
        "camera.pitch=35",
    ),
    "Particle speeds": ("dam_break", 1.2),
    "Particle densities": ("dam_break", 1.2),
    "Packets": ("dam_break", 1.2),
    "Emitters and drains": ("floating_crates", 1.0),
    "Fluid forces": ("floating_crates", 3.0),
    "Character touches": ("walkabout", 1.5, "camera.yaw=80", "camera.distance=5"),
    "Obstacles": ("walkabout", 1.9),
    "Path graph": ("doorway", 7.2, "camera.distance=18"),
    "Bot paths": ("doorway", 7.2),
    "Server's state": ("derby", 5.2),
    "Synchronised bodies": ("derby", 4.6, "networks.0.scheme=authority"),
}


def overlay_path(name):
    return FOLDER / f"overlay_{re.sub(r'[^a-z]+', '_', name.lower())}.png"


def overlay_pictures(name):
    """Return the view with one overlay, and with none."""
    preferences, on = Preferences(), {it.name: it.name == name for it in OVERLAYS}
    preferences.set(
        SECTION,
        KeptOverlays(on, {name: Style("all")}, name not in ("Sleep and islands", "Skid marks")),
    )
    with Headless(source_of(*OVERLAY_PICTURES[name]), OVERLAY_SIZE, preferences) as screen:
        desk, views = screen.app.desk, []
        desk.source.tick(None)  # No step, but a frame with what the overlay asks for.
        for desk.overlays_on[name] in (True, False):
            desk.show_keys = False
            screen.draw()
            views.append(screen.image().crop(desk.spots["viewport"]))
    return views


def source_of(scene, seconds, *overrides):
    document = load_scene(scene)
    for assignment in overrides:
        document = overridden(document, assignment)
    live = Live(Run(document))
    for _ in range(round(seconds * document.rate)):
        live.tick()
    return live


def strong_differences(a, b):
    return int((abs(np.asarray(a, int) - np.asarray(b, int)).max(-1) > STRONG).sum())
