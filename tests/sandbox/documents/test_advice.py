import pytest
from sandbox.documents.advice import advice_on

from sandbox import load_vehicle
from sandbox.documents.files import ASSETS, bundled_names
from sandbox.documents.scene_file import Entrant
from tests.sim.vehicle.garage import tuned

STIFF = {"wheels.2.suspension.damping": 40_000}


def advice(name, tuning):
    return list(advice_on(Entrant(tuned(load_vehicle(name), tuning)), 20.0))


@pytest.mark.parametrize(
    ("tuning", "expected"),
    [
        ({"wheels.*.radius": 35}, "wheels.0.radius is 35 m"),
        ({"wheels.1.suspension.travel": 5}, "wheels.1.suspension.travel is 5 m"),
        (STIFF | {"behaviour": "physx"}, "wheels.2.suspension.damping is too stiff"),
        ({"differential.torque_ratios": []}, "no wheel is driven"),
    ],
)
def test_a_likely_mistake_is_named_once(tuning, expected):
    (notice,) = advice("hatchback", tuning)
    assert expected in notice


@pytest.mark.parametrize("name", sorted({*bundled_names(ASSETS / "vehicles")} - {"trailer"}))
def test_a_sound_vehicle_gets_none(name):
    assert advice(name, STIFF | {"differential.speed_ratios": []}) == []
