"""The force budget adds up, and each share is what a closed form gives."""

import math
import random

import pytest

from sandbox.analysis.drive.watch import budget_over
from sandbox.timeline.past.errands import finish
from tests.places import needs_shared
from tests.sandbox.analysis import mishaps as m
from tests.sandbox.analysis.mishaps import vehicle


def budget(live, first, last):
    return finish(budget_over(live, live.player, range(first, last + 1)))


def mass_times_acceleration(live, first, last):
    speeds = [math.hypot(*live.frame(it).vehicles["velocity"][0]) for it in (first, last)]
    return live.player.params.chassis.mass * (speeds[1] - speeds[0]) * 60 / (last - first)


@pytest.mark.parametrize(
    ("car", "largest"),
    [
        (["hatchback"], "air drag"),
        (["hatchback", "engine.damping_engaged=2"], "engine damping"),
        (["hatchback", "engine.damping_engaged=2", "behaviour=physx"], "engine damping"),
        pytest.param(["stock"], "engine damping", marks=needs_shared),
        pytest.param(["stock", "behaviour=corrected"], "engine damping", marks=needs_shared),
    ],
)
def test_after_a_lift_off_at_90_the_shares_add_up_and_the_largest_is_named(car, largest):
    live = m.lifted_off(vehicle(*car))
    found = budget(live, 60, 120)
    total = mass_times_acceleration(live, 60, 120)
    assert sum(found.shares.values()) == pytest.approx(total, rel=0.01)
    assert "of this slowing" in found.message
    assert found.message.endswith(f"is {largest}.")


def test_each_share_agrees_with_its_closed_form():
    script = [{"time": 0, "brake": 0.1, "gear": 5}]
    live = m.drive(m.scene(vehicle(), script, slope=4), 2, (0, 0, 25), gear=5, engine_speed=258)
    shares, speed = budget(live, 90, 120).shares, live.frame(105).vehicles["speed"][0]
    weight, gearing = 1180 * 9.81, 0.82 * 3.9 / 0.31
    expected = {
        "the slope": weight * math.sin(math.radians(4)),
        "air drag": 0.5 * 1.225 * 0.68 * speed**2,
        "rolling resistance": 0.012 * weight * math.cos(math.radians(4)),
        "braking": 0.1 * 1600 * 2.8 / 0.31,
        "engine damping": 0.06 * gearing**2 * speed,
    }
    assert {name: -shares[name] for name in expected} == pytest.approx(expected, rel=0.02)


@pytest.mark.parametrize("name", ["hatchback", "coupe", "saloon", "offroader", "kart", "truck"])
def test_the_shares_add_up_in_any_drive(name):
    rng = random.Random(name)
    script = [
        {"time": 0, "throttle": rng.uniform(0.3, 0.6), "ramp": 0.5},
        {"time": 4, "throttle": 0, "brake": rng.uniform(0.1, 0.2), "steer": 0.05, "ramp": 0.3},
    ]
    live = m.drive(m.scene(vehicle(name), script, slope=rng.uniform(-2, 0)), 5.5)
    for first, last in (60, 180), (270, 330):
        total = mass_times_acceleration(live, first, last)
        assert sum(budget(live, first, last).shares.values()) == pytest.approx(total, rel=0.01)


def test_what_frames_do_not_hold_is_not_passed_off_as_something_else():
    assert "unexplained, and likely scraping" in budget(m.cornered(), 180, 240).message


def test_a_standing_car_has_no_share_to_name():
    assert budget(m.drive(m.scene(vehicle()), 3), 150, 180).message.startswith("Nothing")
