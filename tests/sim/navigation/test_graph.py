import math

import numpy as np
import pytest
from msgspec.structs import replace
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

import sim
from sim.maths.rotation import turn_about
from sim.navigation import BotParams, BotPhysique, GraphParams, add_bot, add_graph
from sim.network import Correct, Shift
from tests.sim.character.grounds import DT, add_block
from tests.sim.navigation.yards import YARD, add_crate, add_panel, yard


@pytest.mark.parametrize("as_mesh", [False, True])
def test_open_ground_has_a_whole_grid(as_mesh):
    scene = sim.Scene()
    scene.add_static(sim.cook_heightfield(np.zeros((31, 31))) if as_mesh else sim.Plane())
    graph = add_graph(scene, YARD)
    assert len(graph.nodes) == 21 * 21
    assert len(graph.read_edges()) == 2 * 21 * 20 + 2 * 20 * 20
    assert graph.find_path((-5, 0, 0), (5, 0, 3)).cost == pytest.approx(7 + 3 * math.sqrt(2))
    assert graph.find_path((0, 0, 0), (50, 0, 0)) is None


def test_it_has_floors_over_floors_and_takes_stairs_and_ramps_but_no_ledge():
    scene = sim.Scene()
    scene.add_static(sim.Plane())
    add_block(scene, (2, 2.2, -9), (9, 2.4, -5))
    for i in range(8):
        add_block(scene, (-2 + i / 2, 0, -9), (2, 0.3 * (i + 1), -5))
    add_block(scene, (2, 0, 4), (9, 0.5, 9))
    for x, angle in (-7, 0.6), (-3, 1.0):
        turn = turn_about((1, 0, 0), -angle)
        scene.add_static(sim.Box((1, 0.01, 4)), position=(x, 0, 3), rotation=turn)
    graph = add_graph(scene, YARD)
    path = graph.find_path((6, 0, -7), (6, 2.4, -7))
    assert path.points[[0, -1], 1] == pytest.approx((0, 2.4), abs=0.01)
    assert path.points[:, 0].min() <= -2
    assert graph.find_path((0, 0, 0), (6, 0.5, 6)) is None
    assert graph.find_path((0, 0, 0), (-7, 1.4, 5)).points[-1, 1] > 1.3
    assert graph.nodes[(graph.nodes[:, 0] == -3) & (graph.nodes[:, 2] == 4), 1].max(initial=0) < 1


def swept_by_brute_force(scene, graph, blockers):
    geometry, lift = graph.params.probe
    nodes, found = graph.nodes + np.array((0, lift, 0)), {}
    for row, (first, second, length, _) in enumerate(graph.read_edges().tolist()):
        way = (nodes[second] - nodes[first]) / length
        query = sim.Query(
            geometry=geometry, origin=nodes[first], direction=way, reach=length, hits="all"
        )
        if actors := {it.actor.id for it in scene.query(query)} & blockers:
            found[row] = sorted(actors)
    return found


@pytest.mark.parametrize("shape", ["capsule", "box"])
def test_blockers_and_paths_match_brute_force_after_random_sleeps_and_wakes(shape):
    random, scene = np.random.default_rng(4), yard(-4, 3)
    solids = [sim.Box((0.7, 0.5, 0.4)), sim.Box((0.2, 0.1, 0.1)), sim.Box((0.2, 0.9, 0.9))]

    def place():
        return random.uniform(-7, 7), random.uniform(1, 2), random.uniform(-7, 7)

    def drop(i):
        turn = turn_about((0, 1, 0), random.uniform(0, 3))
        body = scene.add_dynamic(solids[i % 3], position=place(), rotation=turn)
        small.add(body.id * (i % 3 == 1))
        return body

    small = set()
    bodies = [drop(i) for i in range(45)]
    params = GraphParams(low=(-7, -1, -7), high=(7, 2, 7), body=BotPhysique(shape=shape))
    weak = dict.fromkeys(bodies[::2], 1.0)
    graph, seen = add_graph(scene, params, weak), set()
    for _ in range(12):
        for i in random.choice(len(bodies), 6, replace=False).tolist():
            match random.integers(3):
                case 0:
                    bodies[i].apply_impulse(tuple(random.normal(size=3) * 900))
                case 1:
                    bodies[i].set_pose(place())
                case 2:
                    bodies[i].remove()
                    bodies[i] = drop(i)
        scene.step(DT, int(random.integers(1, 150)))
        actors = scene.read_actors()
        resting = set(actors["id"][~actors["awake"]].tolist()) & {it.id for it in bodies}
        expected = swept_by_brute_force(scene, graph, resting - small)
        assert {edge: sorted(it) for edge, it in graph.blockers().items()} == expected

        edges, nodes = graph.read_edges(), graph.nodes
        costs = edges["length"].copy()
        for edge, blockers in expected.items():
            costs[edge] += 5.0 if {*blockers} <= {it.id for it in weak} else np.inf
        seen |= {*edges["difficulty"].tolist()}
        table = coo_array((costs, (edges["first"], edges["second"])), (len(nodes),) * 2)
        reference = dijkstra(table.tocsr(), directed=False)
        for start, goal in random.integers(len(nodes), size=(40, 2)).tolist():
            path = graph.find_path(nodes[start], nodes[goal])
            assert (path.cost if path else np.inf) == pytest.approx(reference[start, goal])
            if path:
                assert path.nodes[[0, -1]].tolist() == [start, goal]
                assert reference[path.nodes[:-1], path.nodes[1:]].sum() == pytest.approx(path.cost)
    assert seen == {"free", "breakable", "blocked"}


def test_a_closed_door_and_a_later_wall_block_and_removal_frees_at_once():
    scene = yard(0)
    graph = add_graph(scene, YARD)
    for add in scene.add_kinematic, scene.add_static:
        door = add(sim.Box((1, 1, 0.1)), position=(0, 1, 0))
        scene.step(DT)
        assert graph.find_path((0, 0, -5), (0, 0, 5)) is None
        door.set_pose((0, 9, 0))
        scene.step(DT)
        assert graph.find_path((0, 0, -5), (0, 0, 5))
    crate = add_crate(scene, 0)
    scene.step(DT, 60)
    assert graph.blockers()
    crate.remove()
    assert not graph.blockers()


def test_a_body_that_is_made_static_blocks_and_cannot_be_broken():
    scene = yard(0)
    panel, _ = add_panel(scene, 0)
    graph = add_graph(scene, YARD, {panel: 1.0})
    for motion in "static", "kinematic":
        panel.change("motion", motion)
        scene.step(DT)
        assert graph.find_path((0, 0, -5), (0, 0, 5)) is None


def test_a_sleeping_body_that_a_server_moves_frees_its_edges():
    scene = yard(0)
    crate, graph = add_crate(scene, 0), add_graph(scene, YARD)
    scene.step(DT, 60)
    scene.apply(Correct((Shift(crate.id, "to_rest", (8, 0.7, 8)),)))
    scene.step(DT)
    assert graph.blockers() and graph.find_path((0, 0, -5), (0, 0, 5))


def test_a_restart_takes_in_static_actors_that_have_moved():
    scene = yard(0)
    graph, wall = add_graph(scene, YARD), scene.actor(2)
    graph.restart()
    assert graph.find_path((-8, 0, -2), (-8, 0, 2)).cost > 10
    wall.set_pose((0, 50, 0))
    graph.restart()
    assert graph.find_path((-8, 0, -2), (-8, 0, 2)).cost == 4


def test_tuning_the_size_builds_it_anew():
    graph = add_graph(yard(0), YARD)
    graph.change("body.height", 2.5)
    graph.change("body.radius", 1.1)
    assert graph.find_path((0, 0, -5), (0, 0, 5)) is None


def test_what_cannot_work_is_refused_and_changes_nothing():
    scene = yard(0)
    panel, _ = add_panel(scene, 0)
    before = scene.state_hash()
    for make, word in (
        (lambda: add_bot(scene, BotParams()), "path graph"),
        (lambda: add_graph(scene, replace(YARD, spacing=0.01)), "250,000"),
        (lambda: add_graph(scene, YARD, {scene.actor(2): 1.0}), "not dynamic"),
        (lambda: add_graph(scene, YARD, {panel: 1.0}, [(panel, panel)]), "no trigger"),
        (lambda: add_graph(scene, YARD, {}, [(panel, panel)]), "not among"),
    ):
        with pytest.raises(sim.ParameterError, match=word):
            make()
    assert scene.state_hash() == before
    graph = add_graph(scene, YARD)
    add_bot(scene, BotParams())
    with pytest.raises(sim.ParameterError, match="at most 1"):
        add_graph(scene, YARD)
    with pytest.raises(sim.ParameterError, match="still has bots"):
        graph.remove()
