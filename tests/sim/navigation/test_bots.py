import numpy as np
import pytest
from msgspec.structs import replace

import sim
from sim.navigation import BotParams, GraphParams, add_bot, add_graph
from tests.sim.character.grounds import DT, add_block
from tests.sim.navigation.yards import YARD, add_crate, add_panel, yard

ACROSS = BotParams(position=(0, 0, -8), goals=((0, 0, 8),))


def follow(scene, bot, seconds):
    """Return the x at which it crossed the wall, and all that it did."""
    crossing, activities = None, []
    for _ in range(int(seconds * 60)):
        scene.step(DT)
        if crossing is None and bot.position.z > 0:
            crossing = bot.position.x
        if bot.activity not in activities[-1:]:
            activities.append(bot.activity)
    return crossing, activities


def test_it_plans_again_when_a_crate_closes_its_doorway():
    scene = yard(0, 7)
    add_graph(scene, YARD)
    bot = add_bot(scene, ACROSS)
    scene.step(DT, 30)
    assert abs(bot.path[:, 0]).max() == 0
    add_crate(scene, 0)
    crossing, activities = follow(scene, bot, 10)
    assert crossing == pytest.approx(7, abs=0.7)
    assert activities == ["walking", "arrived"]


def test_it_reports_being_cut_off_and_goes_on_once_it_can():
    scene = yard(0)
    add_graph(scene, YARD)
    crate, bot = add_crate(scene, 0), add_bot(scene, ACROSS)
    assert follow(scene, bot, 5) == (None, ["walking", "cut_off"])
    assert bot.read()["plans"] == 2
    crate.remove()
    assert follow(scene, bot, 7)[1][-1] == "arrived"


@pytest.mark.parametrize("doors", [(0,), (0, 7)])
def test_it_does_not_stick_at_a_body_that_never_sleeps(doors):
    scene = yard(*doors)
    add_graph(scene, YARD)
    add_crate(scene, 0).change("options.sleep_threshold", 0)
    _, activities = follow(scene, add_bot(scene, ACROSS), 25)
    assert ("arrived" if 7 in doors else "cut_off") in activities


@pytest.mark.parametrize(("cost", "breaks"), [(2.0, True), (3.0, False)])
def test_it_breaks_a_wall_only_when_that_saves_enough(cost, breaks):
    """The far door adds 14 (sqrt(2) - 1) = 5.8 m, and the panel closes two edges."""
    scene = yard(0, 7)
    panel, joint = add_panel(scene, 0)
    scene.step(DT, 60)
    graph = add_graph(scene, replace(YARD, break_cost=cost), {panel: 2.0})
    bot = add_bot(scene, ACROSS)
    crossing, activities = follow(scene, bot, 12)
    assert crossing == pytest.approx(0 if breaks else 7, abs=0.7)
    assert activities[-1] == "arrived"
    assert ("attacking" in activities) == breaks == joint.broken
    assert (panel.position.y < 0.5) == breaks
    panel.set_pose((0, 1.2, 0), (0, 0, 0, 1))
    scene.step(DT, 120)
    graph.restart()
    assert [panel.id] in graph.blockers().values()


def test_a_trigger_orders_an_attack_that_takes_the_strength_over_the_power():
    scene = yard(0, 7)
    panel, joint = add_panel(scene, 7)
    zone = scene.add_static(sim.Shape(sim.Box((1, 1, 0.5)), trigger=True), position=(0, 1, -4))
    add_graph(scene, YARD, {panel: 3.0}, [(zone, panel)])
    bot, attacks, events = add_bot(scene, replace(ACROSS, power=2.0)), 0, []
    for _ in range(600):
        events += [it.kind for it in scene.step(DT).events]
        attacks += bot.read()["target"] == panel.id
    assert attacks == pytest.approx(90, abs=1)
    assert joint.broken and "joint_break" in events and bot.activity == "arrived"


def test_small_bodies_neither_block_it_nor_are_touched():
    scene = yard(0)
    cans = [
        scene.add_dynamic(sim.Box((0.15, 0.15, 0.15)), position=(x, y, 0))
        for x in (-0.6, 0, 0.6)
        for y in (0.15, 0.45, 0.75)
    ]
    scene.step(DT, 60)
    graph, before = add_graph(scene, YARD), [it.position for it in cans]
    assert not graph.blockers()
    assert follow(scene, add_bot(scene, ACROSS), 5.4) == (0, ["walking", "arrived"])
    assert [it.position for it in cans] == before


def test_one_that_is_outside_the_graph_walks_back_to_it():
    scene = yard(0)
    add_graph(scene, YARD)
    bot = add_bot(scene, replace(ACROSS, position=(25, 0, -30)))
    assert follow(scene, bot, 20)[1] == ["walking", "arrived"]


def test_a_crowd_patrols_through_one_doorway_both_ways():
    scene = yard(0)
    add_graph(scene, YARD)
    ends = [((x, 0, z), (-x, 0, -z)) for x in (-6, -2, 0, 4) for z in (-7, 7)]
    bots = [add_bot(scene, BotParams(position=a, goals=(b, a), patrols=True)) for a, b in ends]
    scene.step(DT, 3600)
    assert min(it.read()["reached"] for it in bots) >= 5


def test_it_follows_a_way_longer_than_it_keeps_up_stairs():
    scene = sim.Scene()
    scene.add_static(sim.Plane())
    for i in range(6):
        add_block(scene, (200 + i * 0.4, 0, -9), (400, 0.25 * (i + 1), 9))
    add_graph(scene, GraphParams(low=(0, -1, -1), high=(300, 5, 1)))
    bot = add_bot(scene, BotParams(goals=((299, 1.5, 0),)))
    scene.step(DT, 6100)
    assert bot.activity == "arrived"
    assert np.linalg.norm(np.subtract(bot.position, (299, 1.5, 0))) < 0.75


def test_a_snapshot_has_the_same_future_in_another_scene():
    scene = yard(0, 7)
    panel, _ = add_panel(scene, 0)
    add_crate(scene, 7, 1)
    add_graph(scene, YARD, {panel: 1.0})
    bot = add_bot(scene, ACROSS)
    scene.step(DT, 15)
    other = sim.Scene()
    other.restore(scene.snapshot())
    scene.step(DT, 500)
    for _ in range(500):
        other.step(DT)
    assert bot.activity == "arrived"
    assert scene.state_hash() == other.state_hash()
