"""The script of each driving scene does what the scene is about."""

import numpy as np
import pytest

from sandbox.documents.overrides import overridden
from sandbox.documents.scene_file import load_scene
from sandbox.timeline.run import Run
from tests.garage import G, heading, tilt

SAMPLES = 10  # In each second.
COURSES = "skid_pad", "slalom", "split_friction", "slopes", "kerbs", "jump", "hills", "platforms"


class Played:
    """A scene's channels by sample, as its script runs to a standstill."""

    def __init__(self, name, seconds):
        self.run, frames = Run(load_scene(name)), []
        for _ in range(seconds * SAMPLES):
            frames.append(self.run.frame())
            self.run.advance(60 // SAMPLES)
        self.actors, self.vehicles, self.wheels = (
            np.stack([getattr(it, table) for it in frames])
            for table in ("actors", "vehicles", "wheels")
        )
        self.car = self.vehicles[:, 0]
        self.x, self.y, self.z = self.car["position"].T
        assert abs(self.vehicles["velocity"][-1]).max() < 0.05
        assert tilt(self.vehicles).max() < 25

    def named(self, name):
        return self.actors[:, [it.id - 1 for it in self.run.cast.actors if it.prop.name == name]]

    def is_untouched(self, name):
        return np.ptp(self.named(name)["position"], axis=0).max() < 0.02


def test_on_the_skid_pad_it_holds_the_circle_to_its_limit_and_then_runs_wide():
    played = Played("skid_pad", 23)
    radius, held = np.hypot(played.x - 30, played.z), slice(13 * SAMPLES)
    assert radius[held] == pytest.approx(30, abs=1.5)
    assert played.car["speed"][held].max() ** 2 / 30 > 0.7 * G
    assert (radius[17 * SAMPLES] > 35, played.is_untouched("cones")) == (True, True)


def test_the_slalom_is_taken_on_alternate_sides_and_its_cones_stand():
    played = Played("slalom", 16)
    sides = np.interp(played.named("cones")["position"][0, :, 2], played.z, played.x)
    assert np.sign(sides).tolist() == [1, -1, 1, -1, 1, -1, 1]
    assert (played.is_untouched("cones"), played.z[-1] > 132) == (True, True)


def test_on_split_friction_the_car_with_abs_stops_straight_and_the_other_spins():
    played = Played("split_friction", 14)
    assert played.wheels["road_friction"][7 * SAMPLES, :4] == pytest.approx([1, 0.15, 1, 0.15])
    with_abs, without = abs(heading(played.vehicles)).max(0)
    assert (with_abs < 8, abs(played.x).max() < 1.5, without > 90) == (True, True, True)


def test_on_the_slopes_the_rig_holds_on_ten_degrees_and_then_goes_over():
    played = Played("slopes", 36)
    held = played.vehicles[9 * SAMPLES + 5 : 11 * SAMPLES]
    assert tilt(held) == pytest.approx(10, abs=1)
    assert np.ptp(held["position"], axis=0).max() < 0.01
    assert np.diff(played.z).min() > -0.02
    assert played.vehicles["position"][-1, 1, 2] > 100


def test_the_tank_crosses_every_kerb_and_the_washboard_and_turns_about():
    played = Played("kerbs", 25)
    crossed = set(played.wheels["road_actor"].flat)
    assert {it.id for it in played.run.cast.actors if "high" in it.prop.name} <= crossed
    pivot = slice(20 * SAMPLES, None)
    assert np.ptp(heading(played.car[pivot])) == pytest.approx(180, abs=35)
    assert np.ptp(played.car["position"][pivot], axis=0).max() < 0.3


def test_the_jump_clears_the_crates_and_lands_upright():
    played = Played("jump", 14)
    flying = ~played.wheels["on_ground"].any(1)
    assert np.ptp(played.z[flying]) > 10
    assert (played.is_untouched("crates"), tilt(played.car)[-1] < 2) == (True, True)
    assert abs(heading(played.car)).max() < 5


def test_the_offroader_reaches_the_summit_with_its_own_grip_on_each_surface():
    played = Played("hills", 18)
    frictions = set(played.wheels["road_friction"][played.wheels["on_ground"] > 0].round(2))
    assert frictions == {0.95, 1.0, 0.55, 0.9}  # Its own for grass, dirt and mud; and the rock's.
    assert played.y[-1] > 11


def test_the_seesaw_tips_and_comes_back_and_the_ferry_carries_the_car():
    played = Played("platforms", 37)
    tips = np.degrees(2 * np.arcsin(played.named("seesaw")["rotation"][:, 0, 0]))
    assert (tips[0], tips.max(), tips[-1]) == pytest.approx((-7, 7.5, -7), abs=1)
    crossing = slice(18 * SAMPLES, 26 * SAMPLES + 1)
    assert np.ptp(played.z[crossing]) == pytest.approx(20, abs=0.05)
    assert (played.z[-1] > 115, played.y[-1] < 0.6) == (True, True)


@pytest.mark.parametrize("name", COURSES)
def test_the_longest_vehicle_has_room_to_start(name):
    run = Run(overridden(overridden(load_scene(name), "vehicle=truck"), "vehicles.0.script=[]"))
    start = run.frame().vehicles["position"][:2]
    run.advance(60)
    assert run.frame().vehicles["position"][:2] == pytest.approx(start, abs=0.06)
