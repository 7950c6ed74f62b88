"""Dropping an engine's curve or a tire on the window."""

from pathlib import Path

import pytest

from tests.places import SAMPLES
from tests.sandbox.ui.test_files import answer, drop, question, window


def test_a_clear_curve_is_fitted_at_once_as_one_edit():
    with window("skid_pad") as hands:
        before, source = hands.desk.params, hands.desk.source
        drop(hands, SAMPLES / "dyno.csv")
        assert not question(hands) and hands.desk.source is source and hands.desk.files.unsaved
        assert hands.desk.params.engine.peak_torque == pytest.approx(216.93, abs=0.01)
        hands.press("z", ctrl=True)
        hands.wait()
        assert hands.desk.params == before


def test_an_unclear_curve_is_asked_about(tmp_path):
    path = Path(tmp_path, "bare.csv")
    path.write_text((SAMPLES / "dyno.csv").read_text().partition("\n")[2])
    with window("skid_pad") as hands:
        before = hands.desk.params
        drop(hands, path)
        assert "no header to say which of its 3 columns" in question(hands)
        answer(hands, "Cancel")
        assert hands.desk.params == before
        drop(hands, path)
        answer(hands, "Fit")  # Its guess.
        assert hands.desk.params.engine.peak_torque == pytest.approx(216.93, abs=0.01)
        drop(hands, path)
        for name in ("Torque or power", "Torque or power=2", "curve unit=Nm"):
            hands.click(name)
        answer(hands, "Fit")
        assert hands.desk.params.engine.peak_torque == 155.37


def test_a_heading_with_a_factor_offers_both_of_its_meanings(tmp_path):
    (path := tmp_path / "a.csv").write_text("rpm,Nm x10\n1000,1500\n6000,2500\n")
    with window("skid_pad") as hands:
        drop(hands, path)
        hands.click("curve unit=0.1 Nm")
        answer(hands, "Fit")
        assert hands.desk.params.engine.peak_torque == 250


def test_a_tire_goes_on_the_chosen_axle_in_the_chosen_model():
    with window("skid_pad") as hands:
        before = hands.desk.params
        drop(hands, SAMPLES / "tire.tir")
        answer(hands, "Fit")
        assert "magic_formula" in hands.desk.params.components
        hands.press("z", ctrl=True)
        hands.wait()
        assert hands.desk.params == before
        drop(hands, SAMPLES / "tire.tir")
        hands.click("tire model=physx")
        hands.click("tire axle=0")
        answer(hands, "Fit")
        after = hands.desk.params
        assert after.components == before.components
        assert after.wheels[2:] == before.wheels[2:] and after.wheels[0] != before.wheels[0]


def test_a_part_needs_a_vehicle():
    with window("ragdolls") as hands:
        drop(hands, SAMPLES / "dyno.csv")
        assert "has no vehicle for dyno.csv" in question(hands)
