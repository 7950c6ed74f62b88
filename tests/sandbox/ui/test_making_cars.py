"""The form for a new car, and dropping old parameters on the window."""

import json
import tomllib

import pytest

from sandbox import load_vehicle, migrate, new_vehicle
from tests.sandbox.documents.old_cars import SAMPLE
from tests.sandbox.ui.test_files import drop, from_menu, question, settle, window, yard

__all__ = ["yard"]


def driven(hands):
    return hands.desk.player.entrant.document


def test_the_form_makes_the_car_that_the_command_would(yard):
    with window() as hands:
        hands.wait()
        from_menu(hands, "New car")
        hands.wait(3)
        hands.click("mass", across=0.2)
        hands.click("tire")
        hands.press("a", ctrl=True)
        hands.type("wide")
        hands.click("Drive this car")
        settle(hands)
        assert driven(hands) == load_vehicle("car.toml")

        hands.click("tire")
        hands.press("a", ctrl=True)
        hands.type("225/45R17")
        hands.click("drive=rear")
        hands.click("Drive this car")
        settle(hands)
        mass = driven(hands).chassis.mass
        assert mass == pytest.approx(1200, abs=100)
        assert driven(hands).wheels[0].radius == new_vehicle(tire="225/45R17").wheels[0].radius
        assert driven(hands).differential.torque_ratios == (0, 0, 0.5, 0.5)

        hands.click("drive=all")  # The form outlasts the change of car, with its figures.
        hands.click("Drive this car")
        settle(hands)
        assert driven(hands).chassis.mass == mass and all(driven(hands).differential.torque_ratios)


def test_old_parameters_are_migrated_when_dropped(yard):
    dump = tomllib.loads(SAMPLE.read_text())
    del dump["format"], dump["version"], dump["name"]
    (yard / "dump.json").write_text(json.dumps(dump))
    (yard / "bad.json").write_text(json.dumps(dump | {"chasis": 1}))
    with window() as hands:
        drop(hands, SAMPLE)
        assert driven(hands) == migrate(SAMPLE).vehicle
        drop(hands, yard / "dump.json")
        assert driven(hands).name == "dump"
        drop(hands, yard / "bad.json")
        assert "did you mean 'chassis'" in question(hands) and driven(hands).name == "dump"
