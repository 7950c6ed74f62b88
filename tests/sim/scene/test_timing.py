import math

import numpy as np
import pytest

import sim
from sandbox import load_vehicle
from sim.vehicle import Start, add_vehicle
from tests.helpers import DT, FREE, UNIT_BOX, G, scene_with_ground

SINGLE = 1e-4  # The solver sums velocities in single precision.


def falling(mode, substep, max_substeps=8):
    scene = sim.Scene(sim.Settings(timing=sim.Timing(mode, substep, max_substeps)))
    return scene, scene.add_dynamic(UNIT_BOX, mass=2, options=FREE)


def test_fixed_substeps_carry_the_remainder_over():
    scene, box = falling("fixed", 0.01)
    given = 0.0
    for step, dt in enumerate(np.random.default_rng(0).uniform(0.001, 0.035, 200), 1):
        scene.step(dt)
        given += dt
        assert scene.time == pytest.approx(math.floor(given / 0.01) * 0.01)
        assert scene.steps == step and box.velocity.y == pytest.approx(-G * scene.time, SINGLE)


@pytest.mark.parametrize("parts", [1, 2, 3, 7])
def test_rounding_never_loses_or_gains_a_fixed_substep(parts):
    scene, _ = falling("fixed", DT)
    for whole in range(1, 200):
        scene.step(DT / parts, parts)
        assert scene.time == pytest.approx(whole * DT)


def test_fixed_substeps_give_the_same_bits_at_any_frame_rate():
    ends = []
    for rate in (20, 60, 144):
        scene, box = falling("fixed", 1 / 120)
        scene.add_static(sim.Plane(), position=(0, -2, 0))
        box.set_velocity((1, 0, 0), (3, 2, 1))
        scene.step(1 / rate, rate)
        ends.append(scene.read_actors().tobytes())
    assert len(set(ends)) == 1


def test_time_beyond_the_cap_is_dropped_and_not_caught_up_later():
    scene, _ = falling("fixed", 0.01, max_substeps=3)
    scene.step(0.507)
    assert scene.time == pytest.approx(0.03)
    scene.step(0.004)
    assert scene.time == pytest.approx(0.04)


def test_a_snapshot_holds_the_remainder():
    (scene, _), other = falling("fixed", 0.01), sim.Scene()
    scene.step(0.007)
    other.restore(scene.snapshot())
    other.simulate(0.004)
    other.fetch_results()
    assert other.time == pytest.approx(0.01) and other.steps == 2


@pytest.mark.parametrize(("dt", "substeps"), [(0.004, 1), (0.01, 1), (0.025, 3), (0.07, 7), (1, 8)])
def test_a_variable_step_is_equal_substeps_that_use_all_its_time(dt, substeps):
    (scene, box), (plain, twin) = falling("variable", 0.01), falling("variable", 1)
    scene.step(dt, 2)
    plain.step(dt / substeps, 2 * substeps)
    assert scene.steps == 2 and scene.time == pytest.approx(2 * dt)
    assert box.position == twin.position


@pytest.mark.parametrize("mode", ["fixed", "variable"])
@pytest.mark.parametrize("dt", [0.003, 0.01, 0.035])
def test_a_force_given_at_every_step_acts_steadily(mode, dt):
    scene, box = falling(mode, 0.01)
    for _ in range(20):
        box.apply_force((6, 0, 0))
        box.apply_torque((0, 1, 0))
        scene.step(dt)
    pushed = scene.time
    scene.step(0.05)
    assert box.momentum.x == pytest.approx(6 * pushed, SINGLE)
    assert box.angular_momentum.y == pytest.approx(pushed, SINGLE)


def test_a_target_is_shared_among_the_substeps_and_waits_for_one():
    scene, _ = falling("fixed", 0.01)
    lift = scene.add_kinematic(UNIT_BOX, position=(5, 0, 0))
    lift.move_to((5, 1, 0))
    scene.step(0.004)
    assert lift.position.y == 0
    scene.step(0.04)
    assert lift.position.y == 1 and lift.velocity.y == pytest.approx(25)


def test_a_vehicle_drives_through_substeps_as_through_steps():
    ends = []
    for substeps in (1, 3):
        scene = scene_with_ground()
        scene.configure("timing.substep", DT)
        add_vehicle(scene, load_vehicle("coupe").params, Start((0, 0.5, 0))).drive(throttle=1)
        scene.step(DT * substeps, 90 // substeps)
        ends.append(scene.read_actors()["position"])
    assert ends[1] == pytest.approx(ends[0])
