"""Minutes of random driving never make energy, beyond the work that the drive has done."""

import numpy as np
import pytest

import sim
from sandbox import load_vehicle
from sandbox.documents.cast import ride_height
from sandbox.documents.files import ASSETS
from tests.helpers import DT, G
from tests.sim.vehicle.garage import energy, flat_scene, greatest_rise, set_down, tuned

BUNDLED = sorted(path.stem for path in (ASSETS / "vehicles").glob("*.toml"))
MINUTES, STEPS_A_LOOK = 3, 6


def hills(rng):
    """Return a bowl with swells of up to about 15 degrees, and the height of its middle."""
    x, z = np.meshgrid(*[np.linspace(-500, 500, 251)] * 2, indexing="ij")
    heights = 2e-4 * (x * x + z * z) + 1e-2 * np.maximum(np.hypot(x, z) - 300, 0) ** 2
    for _ in range(5):
        a, b = rng.uniform(-0.2, 0.2, 2)
        heights += 0.4 * (1 - np.cos(a * x + b * z))
    scene = sim.Scene()
    scene.add_static(sim.cook_heightfield(heights, (4.0, 4.0)))
    return scene


def random_controls(rng):
    def pedal(chance):
        return float(rng.choice([rng.random(), 1.0])) if rng.random() < chance else 0.0

    return {
        "throttle": pedal(0.7),
        "brake": pedal(0.2),
        "handbrake": pedal(0.1),
        "clutch": pedal(0.1),
        "steer": rng.uniform(-1, 1) * rng.random(),
        "gear": "auto" if rng.random() < 0.6 else int(rng.integers(-1, 4)),
        "thrust_0": rng.choice([1, 1, rng.uniform(-1, 1)]),
        "thrust_1": rng.choice([1, 1, rng.uniform(-1, 1)]),
    }


def drive_at_random(scene, params, rng):
    """Yield, for each stretch between two resets, the energy less the work at each look."""
    height = ride_height(params, G) + 0.3
    car, surplus, top_speed = set_down(scene, params, (0, height, 0)), [], 0.0
    for look in range(MINUTES * 3600 // STEPS_A_LOOK):
        if look % 10 == 0:
            car.drive(**random_controls(rng))
        scene.step(DT, STEPS_A_LOOK)
        state = car.read()
        surplus.append(energy(car, params) - state["drive_work"])
        top_speed = max(top_speed, abs(state["speed"]))
        if look % 300 == 299:  # It may be on its roof by now.
            wheels = car.read_wheels()
            assert all(np.isfinite(wheels[name]).all() for name in wheels.dtype.names)
            yield np.array(surplus), top_speed
            car.restart(sim.vehicle.Start((0, height, 0), velocity=(0, 0, rng.uniform(0, 20))))
            surplus = []


@pytest.mark.parametrize("ground", [hills, lambda _: flat_scene()], ids=["hills", "flat"])
@pytest.mark.parametrize("name", BUNDLED)
def test_no_energy_comes_from_nowhere(name, ground):
    rng, params = np.random.default_rng(len(name)), load_vehicle(name).params
    for surplus, top_speed in drive_at_random(ground(rng), params, rng):  # noqa: B007
        assert greatest_rise(surplus) < params.chassis.mass * G * 0.01  # A lift of a centimetre.
    assert top_speed > 5


@pytest.mark.parametrize("name", BUNDLED)
def test_the_physx_behaviour_stays_finite_too(name):
    rng = np.random.default_rng(1)
    params = tuned(load_vehicle(name).params, {"behaviour": "physx"})
    for surplus, _ in drive_at_random(flat_scene(), params, rng):
        assert np.isfinite(surplus).all()
