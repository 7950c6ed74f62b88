"""The pictures of the manual, each made by working the window. ``make docs`` draws them anew."""

import contextlib

from sandbox.documents.preferences import Preferences
from sandbox.render.overlays import OVERLAYS, Style
from sandbox.ui.overlay_choices import SECTION, KeptOverlays
from tests.places import ROOT
from tests.sandbox.ui.hands import hands_on
from tests.screenshots.pictures import source_of

FOLDER = ROOT / "docs" / "pictures"
SIZE = 1600, 900
CORNERING = ("playground", 8.2, "camera.yaw=212", "camera.distance=6.8", "camera.pitch=12")


@contextlib.contextmanager
def paused(picture, size, overlays=None, see_through=False):
    source, preferences = source_of(*picture), Preferences()
    source.toggle_pause()
    if overlays:
        on = {it.name: it.name in overlays for it in OVERLAYS}
        styles = dict.fromkeys(overlays, Style("all"))
        preferences.set(SECTION, KeptOverlays(on, styles, see_through))
    with hands_on(source, size, preferences) as hands:
        hands.desk.show_keys = False
        yield hands


def picture_of(hands):
    hands.io.add_mouse_pos_event(-1, -1)  # So that there is no tooltip.
    hands.wait(3)
    return hands.screen.image()


def driving(size):
    with hands_on(source_of(*CORNERING), size) as hands:
        return hands.screen.image()


def forces(size):
    picture = ("playground", 8.2, "camera.yaw=235", "camera.distance=6.2", "camera.pitch=24")
    shown = (
        "Tire forces",
        "Friction circles",
        "Suspension forces",
        "Jounce",
        "Slip",
        "Mass frames",
    )
    with paused(picture, size, shown, see_through=True) as hands:
        hands.click("more Wheels")
        return picture_of(hands)


def tuning(size):
    with paused(CORNERING, size) as hands:
        hands.open("Tuning")
        hands.click("ride:wheels.spring_frequency"), hands.type("1.9"), hands.press("enter")
        return picture_of(hands)


def gearing(size):
    with paused(CORNERING, size) as hands:
        hands.open("Tuning"), hands.open("Gearing")
        return picture_of(hands)


def inspecting(size):
    picture = ("machines", 2.6, "camera.distance=9", "camera.target=[-5, 3, 0]")
    with paused(picture, size, ("Contacts", "Joints", "Triggers")) as hands:
        hands.open("Outliner"), hands.open("Inspector")
        moving = (it for it in hands.desk.stage.actors if it.spec.motion == "dynamic")
        hands.desk.selected = next(it.id for it in moving if it.prop.name)
        hands.press("t")
        return picture_of(hands)


def telemetry(size):
    with paused(("playground", 11.0), size) as hands:
        hands.open("Worksheet")
        hands.desk.source.seek(490)
        return picture_of(hands)


def what_if(size):
    picture = ("playground", 11.0, "camera.yaw=28", "camera.distance=12", "camera.pitch=24")
    with paused(picture, size, ("Tire forces", "Skid marks")) as hands:
        desk, car = hands.desk, hands.desk.player.id
        desk.source.marked = range(150, 661)
        desk.source.seek(500)
        hands.click("what if")
        desk.tuner.change(car, "engine.peak_torque", 385.0), hands.wait()
        hands.click("what if.variant")
        hands.click("tuning search"), hands.type("lateral stiffness"), hands.press("enter")
        hands.click("tuning wheels=axle 1")
        hands.click("tuning:wheels.tire.lateral_stiffness")
        hands.type("30000"), hands.press("enter")
        return picture_of(hands)


def opening(size):
    with paused(("hills", 3.0), size) as hands:
        hands.press("o", ctrl=True)
        return picture_of(hands)


PICTURES = (driving, forces, tuning, gearing, inspecting, telemetry, what_if, opening)


def path_of(picture):
    return FOLDER / f"{picture.__name__.replace('_', '-')}.webp"
