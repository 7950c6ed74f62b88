"""Emitters, drains, lifetimes and the cap."""

import math

import numpy as np
import pytest

from sim import Scene, Settings, Sphere, turn_about
from sim.fluid import Block, Drain, Emitter, FluidParams, Zone, add_fluid
from tests.sim.fluid.tanks import SPACING, STEP, positions


def space():
    return Scene(Settings(gravity=(0, 0, 0)))


def jet(scene, *emitters, kind="spray", on=(), **params):
    return add_fluid(scene, FluidParams(kind=kind, emitters=emitters, mask=0, **params), on)


@pytest.mark.parametrize("rate", [30, 60, 240])
def test_an_emitter_makes_an_even_stream_at_any_step(rate):
    scene = space()
    fluid = jet(scene, Emitter(rate=100, radius=0, direction=(2, 0, 0), speed=4))
    scene.step(1 / rate, rate)
    assert fluid.read()["emitted"] == 100
    assert np.diff(positions(fluid)[:, 0]) == pytest.approx(np.full(99, -0.04), abs=1e-5)


def test_spray_fills_its_nozzle_and_its_scatter_evenly():
    scene = space()
    plain, scattered = (
        jet(scene, Emitter(rate=6e5, radius=1, speed=0, scatter=it)) for it in (0, 2)
    )
    scene.step(STEP)
    velocities = scattered.read_particles()["velocity"]
    assert positions(plain).var(0) == pytest.approx((1 / 4, 0, 1 / 4), abs=0.01)
    assert np.cov(velocities.T) == pytest.approx(np.eye(3) * 2**2 / 5, abs=0.03)
    assert abs(velocities.mean(0)).max() < 0.03


def test_a_nozzle_passes_only_the_liquid_that_fits_and_does_not_burst():
    scene = space()
    fluid = jet(scene, Emitter(rate=1e6, radius=0.3, speed=2), kind="liquid")
    scene.step(STEP, 60)
    assert 0.75 < fluid.read()["particles"] * SPACING**3 / (math.pi * 0.3**2 * 2) < 1
    assert abs(fluid.read_particles()["velocity"] - (0, -2, 0)).mean() < 0.1


def test_an_emitter_rides_on_its_actor_until_that_goes():
    scene = space()
    turned = turn_about((0, 1, 0), math.pi / 2)
    ball = scene.add_dynamic(Sphere(0.1), position=(0, 5, 0), rotation=turned, velocity=(2, 0, 0))
    mouth = {"position": (1, 0, 0), "direction": (1, 0, 0), "radius": 0}
    fluid = jet(scene, Emitter(carrier=0, rate=0, per_metre=30, inherit=0.5, **mouth), on=[ball])
    scene.step(STEP, 60)
    assert fluid.read()["particles"] == 60
    assert fluid.read_particles()[-1]["velocity"] == pytest.approx((1, 0, -3))
    assert positions(fluid)[-1] == pytest.approx((2, 5, -1), abs=0.06)
    ball.remove()
    scene.add_dynamic(Sphere(0.1), velocity=(2, 0, 0))  # It takes the same row.
    fluid.change("emitters.0.rate", 100.0)
    scene.step(STEP, 10)
    assert fluid.read()["particles"] == 60


def test_an_emitter_works_only_when_enabled_and_within_its_zone():
    scene = space()
    ball = scene.add_dynamic(Sphere(0.1), velocity=(6, 0, 0))
    zone = Zone(position=(3.05, 0, 0), half_extents=(1, 1, 1))
    fluid = jet(scene, Emitter(carrier=0, rate=60, within=zone), Emitter(enabled=False), on=[ball])
    scene.step(STEP, 60)
    assert fluid.read()["emitted"] == 20


def test_particles_last_for_their_lifetime():
    scene = space()
    fluid = jet(scene, Emitter(rate=120, lifetime=0.5))
    scene.step(STEP, 90)
    assert (fluid.read()["particles"], fluid.read()["expired"]) == (60, 120)
    assert fluid.read_particles()["age"].max() == pytest.approx(0.5)


def test_a_drain_takes_what_is_in_it_and_may_ride_too():
    scene = space()
    ball = scene.add_dynamic(Sphere(0.1), position=(-2, 0, 0), velocity=(4, 0, 0))
    drains = (
        Drain(position=(0, 0.5, 0), half_extents=(1, 0.1, 1)),
        Drain(carrier=0, half_extents=(0.1, 0.1, 0.2)),
    )
    fluid = jet(scene, blocks=(Block(),), drains=drains, on=[ball])
    scene.step(STEP)
    assert fluid.read()["drained"] == 100
    scene.step(STEP, 60)
    assert (fluid.read()["drained"], fluid.read()["particles"]) == (180, 820)


def test_at_the_cap_emitters_share_what_room_there_is():
    scene = space()
    ways = [Emitter(rate=600, direction=(x, 0, 0), lifetime=0.5) for x in (1, -1)]
    fluid = jet(scene, *ways, max_particles=110)
    scene.step(STEP, 20)
    assert (fluid.read()["particles"], fluid.read()["refused"]) == (110, 290)
    assert (positions(fluid)[:, 0] > 0).sum() == 55


def test_in_priority_mode_the_oldest_make_room():
    scene = space()
    emitter = Emitter(rate=100 / STEP)
    before = jet(scene, Emitter(rate=60))
    fluid = jet(scene, emitter, max_particles=1100, reserve=100, priority=True)
    after = jet(scene, Emitter(rate=60))
    scene.step(STEP, 30)
    tally = fluid.read()
    assert (tally["particles"], tally["refused"], tally["evicted"]) == (1000, 0, 2000)
    assert fluid.read_particles()["age"] == pytest.approx(
        np.repeat(np.arange(10, 0, -1), 100) * STEP
    )
    assert (before.read_particles() == after.read_particles()).all()
    fluid.change("reserve", 40)
    scene.step(STEP, 5)
    assert (fluid.read()["particles"], fluid.read()["refused"]) == (1060, 4 * 60)


def test_a_block_fills_from_the_bottom_up_to_the_cap_which_may_be_lowered():
    scene = space()
    fluid = jet(scene, blocks=(Block(),), max_particles=300)
    assert fluid.read()["refused"] == 700 and positions(fluid)[:, 1].max() < -0.2
    fluid.change("max_particles", 100)
    scene.step(STEP)
    assert fluid.read()["particles"] == 100
