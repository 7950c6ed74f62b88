import math

import numpy as np
import pytest

import sim


def random_boxes(rng, layout):
    centres = {
        "one": rng.uniform(-1, 1, (1, 3)),
        "scattered": rng.uniform(-5, 5, (300, 3)),
        "coincident": np.zeros((40, 3)),
        "lopsided": rng.uniform(-1, 1, (200, 3)) * 1.08 ** np.arange(200)[:, None],
    }[layout]
    half = np.ones(3) if layout == "coincident" else rng.uniform(-0.2, 1, centres.shape).clip(0)
    return centres - half, centres + half


def entries(lows, highs, low, high, direction):
    """Return how far a moving box goes to meet each of the others."""
    times = np.array([lows - high, highs - low]) / (direction / np.linalg.norm(direction))
    enter = times.min(0).max(1).clip(0)
    return np.where(enter <= times.max(0).min(1), enter, np.inf)


def visited(search, *arguments, **keywords):
    found = []
    assert search(*arguments, found.append, **keywords)
    return sorted(found)


@pytest.mark.parametrize("layout", ["one", "scattered", "coincident", "lopsided"])
def test_each_search_visits_once_what_brute_force_finds(layout):
    rng = np.random.default_rng(0)
    lows, highs = random_boxes(rng, layout)
    bvh = sim.Bvh(lows, highs)
    for _ in range(100):
        low, direction, reach = rng.uniform(-4, 3, 3), rng.normal(size=3), rng.uniform(0, 10)
        high = low + rng.uniform(0, 3, 3)
        for found, expected in (
            (visited(bvh.overlap, low, high), ((lows <= high) & (low <= highs)).all(1)),
            (visited(bvh.raycast, low, direction), entries(lows, highs, low, low, direction) < 1e9),
            (
                visited(bvh.sweep, low, high, direction, reach=reach),
                entries(lows, highs, low, high, direction) <= reach,
            ),
        ):
            assert found == np.flatnonzero(expected).tolist()


@pytest.fixture
def row():
    lows = np.arange(50)[:, None] * (2, 0, 0)
    return sim.Bvh(lows, lows + 1)


@pytest.mark.parametrize("flag", [bool, np.bool_])
def test_a_callback_stops_the_search_with_false_and_goes_on_with_true(row, flag):
    for wanted in (1, 3, 50, 51):
        seen = []

        def visit(box, seen=seen, wanted=wanted):
            seen.append(box)
            return flag(len(seen) < wanted)

        assert row.raycast((-1, 0.5, 0.5), (1, 0, 0), visit) == (wanted > 50)
        assert len(seen) == min(wanted, 50)


def test_a_callback_that_shortens_the_reach_finds_the_nearest_and_skips_what_lies_beyond():
    rng = np.random.default_rng(1)
    lows, highs = random_boxes(rng, "scattered")
    bvh = sim.Bvh(lows, highs)
    for _ in range(30):
        origin = rng.uniform(-9, 9, 3)
        distances, seen = entries(lows, highs, origin, origin, -origin), []

        def visit(box, seen=seen, distances=distances):
            seen.append(distances[box])
            return seen[-1]

        assert bvh.raycast(origin, -origin, visit)
        assert seen == sorted(seen, reverse=True) and seen[-1] == distances.min()


def test_a_ray_along_an_edge_meets_the_boxes(row):
    assert len(visited(row.raycast, (-1, 1, 0), (1, 0, 0))) == 50
    assert not visited(row.raycast, (-1, 1.001, 0), (1, 0, 0))


@pytest.mark.parametrize(
    "ask",
    [
        lambda _: sim.Bvh([(0, 0, math.nan)], [(1, 1, 1)]),
        lambda _: sim.Bvh([(0, 0, 2)], [(1, 1, 1)]),
        lambda _: sim.Bvh([(0, 0, 0)] * 2, [(1, 1, 1)]),
        lambda bvh: bvh.raycast((0, 0, 0), (0, 0, 0), print),
        lambda bvh: bvh.raycast((0, math.nan, 0), (1, 0, 0), print),
        lambda bvh: bvh.raycast((0, 0, 0), (1, 0, 0), print, reach=-1),
        lambda bvh: bvh.overlap((1, 1, 1), (2, 0, 2), print),
    ],
)
def test_senseless_boxes_and_searches_are_refused(row, ask):
    with pytest.raises(sim.ParameterError):
        ask(row)
