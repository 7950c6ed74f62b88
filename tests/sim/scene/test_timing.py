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


@pytest.mark.parametrize(("substep", "rate"), [(1 / 100, 60), (1 / 60, 144), (1 / 50, 60)])
def test_a_steady_platform_carries_its_load_at_any_frame_rate(substep, rate):
    scene = sim.Scene(sim.Settings(timing=sim.Timing("fixed", substep)))
    platform = scene.add_kinematic(sim.Box((5, 0.1, 5)))
    load = scene.add_dynamic(sim.Box((0.2, 0.2, 0.2)), position=(0, 0.3, 0))
    for frame in range(1, 2 * rate):
        platform.move_to((2 * frame / rate, 0, 0))
        scene.step(1 / rate)
        assert platform.position.x == pytest.approx(2 * scene.time)
    assert platform.position.x - load.position.x == pytest.approx(2**2 / (2 * 0.5 * G), rel=0.03)


def test_a_target_that_lies_in_the_carried_time_is_reached_in_the_next_step():
    scene, _ = falling("fixed", 0.01)
    lift = scene.add_kinematic(UNIT_BOX, position=(5, 0, 0))
    lift.move_to((5, 1, 0))
    scene.step(0.025)
    assert lift.position.y == pytest.approx(0.8)
    scene.step(0.012)
    assert lift.position.y == 1


@pytest.mark.parametrize("mode", ["fixed", "variable"])
@pytest.mark.parametrize("substeps", [1, 4, 8])
@pytest.mark.parametrize("restitution", [0, 1])
def test_reported_forces_are_means_over_all_substeps(mode, substeps, restitution):
    scene, surface = (
        scene_with_ground(restitution=restitution),
        sim.Material(0, 0, restitution=restitution),
    )
    scene.configure("timing", sim.Timing(mode, DT / substeps))
    ball = scene.add_dynamic(sim.Sphere(0.5), mass=1, position=(0, 0.5, 0), material=surface)
    hung = scene.add_dynamic(sim.Sphere(0.5), mass=1, position=(5, 5, 0))
    weld = scene.add_joint(sim.Fixed(), None, hung, hung.position)
    scene.step(DT, 5)
    for body in (ball, hung):
        body.set_velocity((0, -40, 0))
    scene.step(DT)
    (contact,) = scene.read_contacts()
    assert contact["force"] == pytest.approx((ball.velocity.y + 40) / DT + G, rel=1e-3)
    assert contact["position"] == pytest.approx((0, 0, 0), abs=0.01)
    assert weld.read()["force"][1] == pytest.approx((hung.velocity.y + 40) / DT + G, rel=1e-3)

    other = sim.Scene()
    other.restore(scene.snapshot())
    assert other.read_contacts().tobytes() == scene.read_contacts().tobytes()
    ball.remove()
    assert not len(scene.read_contacts())


def breaks(timing, dt, impulse):
    scene = sim.Scene(sim.Settings(gravity=(0, 0, 0), timing=timing))
    ball = scene.add_dynamic(sim.Sphere(0.5), mass=1)
    weld = scene.add_joint(sim.Fixed(), None, ball, (0, 0, 0), break_force=10 / DT)
    ball.apply_impulse((0, impulse, 0))
    scene.step(dt, 3)
    return weld.broken


@pytest.mark.parametrize("parts", [1, 4, 8])
def test_breaking_depends_on_neither_a_variable_substep_nor_a_fixed_timings_step(parts):
    for impulse in (8, 12):
        assert breaks(sim.Timing("variable", DT / parts), DT, impulse) == (impulse > 10)
        assert breaks(sim.Timing("fixed", DT), DT * parts, impulse) == (impulse > 10)
