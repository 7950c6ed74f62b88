"""The panels, for vehicles that are not a car on four wheels."""

import pytest
from msgspec.structs import replace

from sandbox.documents.vehicle_file import load_vehicle
from sandbox.render.corners import newtons_per_metre
from sandbox.render.overlays import OVERLAYS, sketch_overlays
from sandbox.timeline.live import Live
from sandbox.ui.wheel_names import wheel_colour, wheel_names
from sim.vehicle import Tune
from tests.sandbox.render.test_bodies import BUNDLED, GROUND, run_of
from tests.sandbox.ui.hands import hands_on


def test_every_wheel_has_a_name_and_a_colour_of_its_own():
    trike, truck = load_vehicle("trike"), load_vehicle("truck")
    assert wheel_names(trike) == ["FR", "FL", "R"]
    assert wheel_names(replace(trike, axles=((1,), (2,)))) == ["Wheel 0", "FL", "R"]
    assert len(set(wheel_names(replace(truck, axles=((0, 1), (2, 3, 4, 5)))))) == 6
    assert len({wheel_colour(wheel) for wheel in range(20)}) == 20


@pytest.mark.parametrize("name", BUNDLED)
def test_the_arrow_of_a_wheels_load_is_about_as_tall_as_the_wheel(name):
    vehicle = (run := run_of(load_vehicle(name))).cast.vehicles[0]
    params = run.document.vehicles[0].document
    arrow = 9.81 * params.chassis.mass / len(params.wheels) / newtons_per_metre(vehicle)
    assert 0.7 < arrow / (2 * params.wheels[0].radius) < 1.8


@pytest.mark.parametrize("name", ["trike", "tank", "kart"])
def test_the_panels_and_overlays_outlast_the_loss_of_wheels(name):
    live = Live(run_of(load_vehicle(name), GROUND))
    rays = [it for it in OVERLAYS if it.name == "Suspension rays"]
    with hands_on(live, (960, 540)) as hands:
        desk = hands.desk
        desk.overlays_on.update(dict.fromkeys(desk.overlays_on, True))
        last = len(desk.params.axles) - 1
        hands.click(f"toe.axle={last}")
        assert desk.spots[f"toe.axle={last}"][2] <= 960
        for axles in ([[1], [2]], []):
            live.submit(Tune(desk.player.id, "axles", axles))
            hands.wait(3)
            sketch = sketch_overlays(rays, desk.moment, desk.stage, desk.player)
            assert len(sketch.line_rows()) == len(axles)
