"""What stages remember to save time must never outlast its inputs."""

import math

import pytest

from sim.vehicle.kit import Car, kernel, register_component
from tests.helpers import DT
from tests.sim.vehicle.garage import flat_scene, plain_car, set_down


@kernel
def straighten(car: Car) -> None:
    for i in range(len(car.wheels)):
        car.wheels[i].slip_angle *= 0.5


register_component("straighten", straighten, after="measure_slip")


def test_a_wheel_follows_new_geometry_while_its_steer_stands_still():
    scene = flat_scene()
    car = set_down(scene)
    scene.step(DT, 2)
    x = car.read_wheels()["centre"][0, 0]
    car.tune("wheels.0.suspension.wheel_offset", (-0.1, 0, 0))
    scene.step(DT)
    assert car.read_wheels()["centre"][0, 0] == pytest.approx(x - 0.1)


def test_the_tire_takes_a_slip_angle_that_a_component_has_changed():
    scene = flat_scene()
    tuning = {"behaviour": "physx", "substeps": 1, "components.straighten": {}}
    car = set_down(scene, plain_car(tuning), velocity=(0.002, 0, 0))
    scene.step(DT)
    wheel = car.read_wheels()[0]
    assert wheel["slip_angle"] == pytest.approx(0.5 * math.atan(0.002), rel=1e-3)
    linear = -wheel["cornering_stiffness"] * wheel["slip_angle"]
    assert wheel["lateral_force"] == pytest.approx(linear, rel=0.02)
