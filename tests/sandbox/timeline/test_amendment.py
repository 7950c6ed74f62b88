"""Changes made through the panels' tuner, while the original was itself being tuned."""

import random

import pytest

from sandbox.documents.vehicle_file import load_vehicle
from sandbox.timeline.amendment import Amendment
from sandbox.timeline.live import Live
from sandbox.timeline.run import Run
from sandbox.timeline.what_if.board import WhatIf
from sandbox.ui.tuner import Tuner
from sim.parameters.validation import changed
from sim.vehicle import Tune
from tests.sandbox.timeline.drives import OPEN_GROUND, contents, drive

STIFFER = {f"wheels.{i}.suspension.stiffness": 45_000.0 for i in range(4)}


def tuned_midway(path, value, at_first=None):
    live = Live(Run(OPEN_GROUND))
    drive(live, 10)
    if at_first:
        live.submit(Tune(live.player.id, *at_first))
    drive(live, 50)
    Tuner(live, live.latest).change(live.player.id, path, value)
    drive(live, 60)
    return live


def looking_back(live, step):
    live.seek(step)
    live.marked, what_if = range(10, 121), WhatIf(live)
    return what_if, what_if.target, Tuner(what_if.target, live.frame(step))


@pytest.mark.parametrize("step", [30, 100])
def test_a_change_to_all_wheels_leaves_the_originals_other_changes_in_their_time(step):
    damping = "wheels.*.suspension.damping", 1234.0
    what_if, variant, tuner = looking_back(live := tuned_midway(*damping), step)
    tuner.change_all(live.player.id, "springs", STIFFER)
    what_if.keep_up()
    fresh = tuned_midway(*damping, ("wheels.*.suspension.stiffness", 45_000.0))
    for at in 20, 70, 120:
        assert contents(variant.history.frame(at)) == contents(fresh.frame(at))


@pytest.mark.parametrize("step", [30, 100])
def test_a_change_that_is_undone_leaves_the_original_bit_for_bit(step):
    what_if, variant, tuner = looking_back(live := tuned_midway("engine.peak_torque", 100.0), step)
    for torque in 450.0, 500.0:
        tuner.change(live.player.id, "engine.peak_torque", torque)
        what_if.keep_up()
    assert variant.history.frame(120).state_hash != live.latest.state_hash
    tuner.undo(), what_if.keep_up()
    assert not variant.changes
    assert contents(variant.history.frame(120)) == contents(live.latest)


def test_putting_a_number_back_asks_what_if_it_had_never_been_changed():
    what_if, variant, tuner = looking_back(live := tuned_midway("engine.peak_torque", 100.0), 100)
    first = live.player.params.engine.peak_torque
    tuner.change(live.player.id, "engine.peak_torque", first)
    what_if.keep_up()
    untouched = tuned_midway("engine.peak_torque", first)
    assert variant.track.path[-1] == pytest.approx(untouched.latest.vehicles["position"][0])


@pytest.mark.parametrize("seed", range(5))
def test_any_run_of_changes_is_one_amendment_that_can_be_taken_back(seed):
    chance, first = random.Random(seed), load_vehicle("coupe").params
    choices = {
        "wheels.*.radius": (0.3, 0.35),
        "wheels.1.radius": (0.3, 0.31),
        "gearbox.forward": ([3.0, 2.0, 1.5, 1.2, 1.0, 0.8], [4.0, 2.0, 1.5, 1.2, 1.0, 0.7]),
        "components.abs": (None, {}, {"slip": 0.2}),
        "chassis.mass": (first.chassis.mass, 1500.0),
    }
    params, whole = first, Amendment(1, {})
    for path in chance.choices(list(choices), k=12):
        before, params = params, changed(params, path, chance.choice(choices[path]))
        whole = whole.then(Amendment.between(1, before, params))
        assert (whole.made_to(first), whole.undone.made_to(params)) == (params, first)
