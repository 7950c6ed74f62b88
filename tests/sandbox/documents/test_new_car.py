"""Cars from spec sheets, all over their ranges, are judged by driving them."""

import numpy as np
import pytest

from sandbox import export_physx, new_vehicle
from sandbox.documents.new_car.design import choices_for, vehicle_for
from sandbox.documents.new_car.spec import Spec, require_proportion, tire_size
from sandbox.render.bodies.layout import Layout
from sim import ParameterError
from sim.parameters.declare import declaration_of
from sim.parameters.paths import fields_of
from sim.vehicle import vehicle_of
from tests.garage import KMH, RATE, Drives, G, axis_of, distance, drift, heading, tilt
from tests.physx_rules import check_folder

SEEDS = range(16)
TIRES = "135/80R12", "145/70R10", "205/55R16", "335/25R20", "265/70R17", "315/70R17", "355/50R24"


def random_spec(seed):
    """Half of all the figures are at one end of their range."""
    random = np.random.default_rng(seed)

    def within(low, high):
        return float(np.clip(low + (high - low) * random.uniform(-0.5, 1.5), low, high))

    while True:
        names = "mass", "front_weight", "wheelbase", "track", "sport"
        figures = {it: within(*declaration_of(fields_of(Spec)[it]).limits) for it in names}
        spec = Spec(
            **figures,
            power=float(np.clip(np.exp(within(2.71, 6.68)) * figures["mass"] / 1e3, 15, 1200)),
            tire=str(random.choice(TIRES)),
            drive=("front", "rear", "all")[seed % 3],
            body=str(random.choice(["auto", "hatchback", "saloon", "coupe", "offroader"])),
        )
        try:
            require_proportion(spec)
        except ParameterError:
            continue
        return spec


class Tried(Drives):
    """With the controls held as they are, and no driver to catch a slide."""

    def __init__(self, spec):
        super().__init__(vehicle_for(spec))
        self.car = vehicle_of(self.scene, self.player.id)

    def apply(self, seconds, until=lambda car: False, **commands):
        self.car.drive(**dict.fromkeys(("throttle", "brake", "steer"), 0.0) | commands)
        cars, wheels = [], []
        while len(cars) < seconds * RATE and not (cars and until(cars[-1])):
            self.scene.step(1 / RATE)
            cars.append(self.car.read())
            wheels.append(self.car.read_wheels())
        return np.stack(cars), np.stack(wheels)


def chatter(series):
    """Return the most steps in a row that each reverse a change of more than 0.02."""
    changes = np.diff(series, axis=0)
    flips = (changes[1:] * changes[:-1] < 0) & (abs(changes[1:]) > 0.02)
    run = most = np.zeros(series.shape[1:], int)
    for row in flips:
        run = (run + 1) * row
        most = np.maximum(most, run)
    return most.max()


@pytest.mark.parametrize("seed", SEEDS)
def test_it_rests_level_with_the_figures_that_were_asked_for(seed):
    spec = random_spec(seed)
    tried = Tried(spec)
    tried.car.tune("chassis.options.sleep_threshold", 0)
    cars, wheels = tried.apply(2, brake=1)
    loads, params = wheels["load"][-1], tried.car.params
    assert loads.sum() == pytest.approx(spec.mass * G, rel=2e-3)
    assert 100 * loads[:2].sum() / loads.sum() == pytest.approx(spec.front_weight, abs=0.1)
    assert tilt(cars).max() < 0.05 and np.ptp(cars["position"], axis=0).max() < 2e-3
    hubs = np.array([it.suspension.attachment for it in params.wheels])
    assert np.ptp(hubs, axis=0)[[0, 2]] == pytest.approx((spec.track, spec.wheelbase), abs=1e-3)
    assert params.wheels[0].radius == pytest.approx(tire_size(spec.tire).radius, abs=1e-4)


@pytest.mark.parametrize("seed", SEEDS)
def test_it_pulls_away_and_stops_straight_without_chatter(seed):
    spec = random_spec(seed)
    tried = Tried(spec)
    cars, wheels = tried.apply(30, lambda car: car["speed"] > 70 * KMH, throttle=1)
    speed = cars["speed"][-1]
    # What the power alone, or a quarter of g, would take; and time for the shifts.
    least = max(0.5 * spec.mass * speed**2 / (1e3 * spec.power), speed / (0.25 * G))
    assert speed > 70 * KMH and len(cars) / RATE < 2 * least + 1
    gears = cars["gear"][cars["gear"] > 0]
    assert (np.diff(gears) >= 0).all()
    driven = {"front": [1, 1, 0, 0], "rear": [0, 0, 1, 1], "all": [1, 1, 1, 1]}[spec.drive]
    assert (wheels["drive_torque"].mean(0) > 0).tolist() == driven

    stop, braked = tried.apply(6, lambda car: car["speed"] < 0.3, brake=1)
    assert speed**2 / (2 * distance(stop[:, None])) > 0.7 * G
    both = np.concatenate([wheels, braked])
    assert both["load"].min() > 0 and abs(heading(stop)).max() < 1
    assert chatter(both["longitudinal_force"] / (spec.mass * G / 4)) < 8
    rest, _ = tried.apply(3, brake=1)
    assert np.linalg.norm(rest["velocity"][-1]) < 0.01


@pytest.mark.parametrize("seed", SEEDS)
def test_it_corners_and_swerves_without_rolling_or_spinning(seed):
    spec = random_spec(seed)
    tried = Tried(spec)
    tried.reach(60 * KMH)
    circle = tried.circle(60 * KMH, 4)[:, 0]
    assert circle["lateral_acceleration"][-RATE:].mean() > 0.55 * G and drift(circle).max() < 10

    tried = Tried(spec)
    tried.apply(40, lambda car: car["speed"] > 80 * KMH, throttle=1)
    runs = [tried.apply(1, steer=it) for it in (0.3, -0.3, 1)] + [tried.apply(2)]
    cars, wheels = (np.concatenate(it) for it in zip(*runs, strict=True))
    assert tilt(cars).max() < 9 and drift(cars).max() < 25
    assert (wheels["load"] > 0).sum(1).min() >= 3
    assert abs(cars["angular_velocity"][-1, 1]) < 0.02
    assert chatter(wheels["lateral_force"] / (spec.mass * G / 4)) < 8


@pytest.mark.parametrize("seed", SEEDS)
def test_its_body_covers_the_wheels_and_clears_the_road_on_the_bump_stops(seed):
    car = vehicle_for(random_spec(seed))
    layout = Layout(car.params)
    assert layout.whole.half == pytest.approx(layout.outside, abs=1e-3)
    assert layout.covering(1.5) == layout.whole
    assert layout.arch_top < layout.whole.y(0.7)[0]
    bump = car.wheels[0].suspension.attachment[1] - layout.hubs[0, 1]
    assert layout.whole.floor - bump > layout.ground + 0.03


@pytest.mark.parametrize("seed", SEEDS[:4])
def test_it_has_its_power_and_nears_the_top_speed_that_it_is_given(seed):
    spec = random_spec(seed)
    tried, works = Tried(spec), []
    tried.car.drive(throttle=1.0)
    for _ in range(4 * 300):
        tried.scene.step(1 / RATE, count=RATE // 4)
        works.append(tried.car.read()["drive_work"])
    share = 4 * np.diff(works).max() / (1e3 * spec.power)
    assert share < 1.03 and (
        share > 0.95 or spec.power > 0.3 * spec.mass
    )  # Or else tires limit it.
    told = float(choices_for(spec)["Top speed"].split()[1])
    assert tried.car.read()["speed"] / KMH == pytest.approx(told, rel=0.1)


@pytest.mark.parametrize("seed", SEEDS[:6])
def test_physx_accepts_it(seed, tmp_path):
    export_physx(vehicle_for(random_spec(seed)), tmp_path)
    check_folder(tmp_path)


def test_sport_rolls_less_and_grips_more_than_comfort():
    figures = []
    for sport in 0, 1:
        drives = Drives(new_vehicle(sport=sport))
        drives.reach(60 * KMH)
        last = drives.circle(60 * KMH, 4)[-RATE:, 0]
        figures.append((abs(axis_of(last, 0)[:, 1]).mean(), last["lateral_acceleration"].mean()))
    (soft_roll, soft_grip), (firm_roll, firm_grip) = figures
    assert firm_roll < 0.7 * soft_roll and firm_grip > 1.15 * soft_grip


@pytest.mark.parametrize("code", ["205/55R16", "205/55 r16 91V", "P205/55ZR16", "205/55-16"])
def test_a_tire_is_read_as_it_is_marked(code):
    assert tire_size(code) == pytest.approx((0.205, 0.11275, 0.31595))


@pytest.mark.parametrize(
    ("figures", "message"),
    [
        ({"front_weight": 0.55}, "front_weight: 0.55 is outside 35 to 68 %"),
        ({"mass": float("nan")}, "mass: nan is outside 400 to 4500 kg"),
        ({"wheel_base": 2.5}, "did you mean 'wheelbase'"),
        ({"tire": "big"}, "tire: write it as on the tire"),
        ({"tire": "205/55R46"}, "a rim of 46 is outside 10 to 24 inches"),
        ({"tire": "315/70R17", "wheelbase": 2}, "wheelbase: tires of 315/70R17 need at least 2.27"),
        ({"track": 2, "wheelbase": 2}, "wheelbase: a track of 2 m needs at least 2.5"),
        ({"mass": 500, "power": 900}, "power: 900 is outside 7.5 to 400 kW"),
    ],
)
def test_figures_that_make_no_car_are_refused(figures, message):
    with pytest.raises(ParameterError, match=message):
        new_vehicle(**figures)
