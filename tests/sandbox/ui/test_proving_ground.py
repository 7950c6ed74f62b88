"""The proving ground's panel: measuring, comparing tunes, watching and the report."""

import pytest

from sandbox import load_vehicle
from sandbox.analysis.proving.catalogue import MANOEUVRES
from sandbox.analysis.proving.measuring import measure
from sandbox.timeline.live import Live
from sandbox.timeline.replay import Replay
from sandbox.ui import proving
from tests.sandbox.ui.test_files import answer, enter, question, settle, tune, until, window, yard
from tests.sim.vehicle.garage import tuned

__all__ = ["yard"]


@pytest.fixture(autouse=True)
def only_acceleration(monkeypatch):
    monkeypatch.setattr(proving, "MANOEUVRES", {"acceleration": MANOEUVRES["acceleration"]})


def measured(hands):
    ground = proving.proving_of(hands.desk.files)
    hands.click("Measure")
    until(hands, lambda: not ground.waiting)
    return ground.sheets


def test_two_tunes_are_compared_watched_and_reported(yard):
    with window() as hands:
        hands.open("Proving ground")
        measured(hands)
        tune(hands, "engine.peak_torque", 200.0)
        first, second = measured(hands)
        assert first.figures == measure(load_vehicle("saloon"), ["acceleration"])
        assert second.figures["time_to_100"] > 1.3 * first.figures["time_to_100"]

        hands.click("watch acceleration 0")
        answer(hands, "Discard")
        assert isinstance(hands.desk.source, Replay)
        assert hands.desk.player.params.engine.peak_torque == 340
        hands.click("Back to the scene")
        settle(hands)
        assert isinstance(hands.desk.source, Live) and hands.desk.files.title == "Yard *"
        assert hands.desk.player.params.engine.peak_torque == 200

        hands.click("Save a report")
        enter(hands, str(yard / "both.html"))
        assert "Saloon, Saloon 2" in (yard / "both.html").read_text(encoding="utf-8")
        hands.click("Clear")
        assert not proving.proving_of(hands.desk.files).sheets


def test_a_failure_is_told_and_ends_the_measuring(yard, monkeypatch):
    monkeypatch.setattr(proving, "run_manoeuvre", lambda *_: 1 / 0)
    with window() as hands:
        hands.open("Proving ground")
        assert not measured(hands)[0].outcomes
        assert question(hands).startswith("Measuring failed: ZeroDivisionError")


def test_a_vehicle_is_measured_under_its_games_gravity_as_by_the_command(yard, monkeypatch):
    lunar = tuned(load_vehicle("saloon"), {"game.gravity": 1.62})
    monkeypatch.setattr(proving, "seated", lambda _: [lunar])
    with window() as hands:
        hands.open("Proving ground")
        assert measured(hands)[0].figures == measure(lunar, ["acceleration"])
