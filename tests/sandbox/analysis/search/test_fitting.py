import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import lsq_linear

from sandbox.analysis.search.fitting import Search
from sandbox.analysis.search.ranges import Range
from sandbox.analysis.search.targets import NEAR_ENOUGH, targets_from
from sandbox.errors import InputError


def fit(function, *starts, span=(-2.0, 2.0), enough=1e-4, runs=1000, **notes):
    def misses(batch):
        return [None if (it := function(*values)) is None else np.array(it) for values in batch]

    ranges = [Range(f"x{i}", {f"x{i}": it}, span=span, **notes) for i, it in enumerate(starts)]
    return Search(ranges, misses, enough, runs).fit()


def test_it_follows_rosenbrocks_valley():
    found = fit(lambda x, y: [10 * (y - x * x), 1 - x], -1.2, 1.0)
    assert found.values == pytest.approx((1, 1), abs=1e-3)


@settings(max_examples=20)
@given(st.integers(0, 10**6))
def test_at_walls_it_does_as_well_as_bounded_least_squares(seed):
    random = np.random.default_rng(seed)
    matrix, wanted = random.normal(size=(6, 3)), random.normal(size=6) * 6
    values = fit(lambda *x: matrix @ x - wanted, 0.0, 0.0, 0.0).values
    best = lsq_linear(matrix, wanted, (-2, 2)).cost
    assert max(map(abs, values)) <= 2
    assert 0.5 * np.sum((matrix @ values - wanted) ** 2) <= 1.01 * best


def test_it_leaves_a_false_valley_and_a_start_that_fails():
    two_valleys = fit(lambda x: [x * x - 1, 0.3 * (x - 1)], -1.0)
    failing = fit(lambda x: None if x < 0 else [x - 1], -1.0)
    assert two_valleys.values == pytest.approx([1], abs=1e-3)
    assert failing.values == pytest.approx([1], abs=1e-3)
    assert fit(lambda x: None, 0.0).values is None


def test_it_climbs_stairs_and_keeps_to_whole_numbers():
    assert fit(lambda x: [np.floor(x * 5) - 6], -1.0).values[0] == pytest.approx(1.3, abs=0.1)
    assert fit(lambda x: [x - 6.8], 2, span=(1, 12), is_whole=True).values == (7,)


def test_it_names_what_has_no_effect_and_what_cannot_be_told_apart():
    found = fit(lambda a, b, c, d: [a + b - 1, d - 1, 0.5], 0.0, 0.0, 0.25, 0.0)
    assert [it.name for it in found.idle] == ["x2"]
    assert found.values[2] == 0.25
    assert [(a.name, b.name) for a, b in found.confounded] == [("x0", "x1")]


def test_it_changes_nothing_that_is_good_enough_and_keeps_to_its_runs():
    assert fit(lambda x: [x - 0.5], 0.5)[:3] == ((0.5,), 1, False)
    short = fit(lambda x, y: [10 * (y - x * x), 1 - x], -1.2, 1.0, runs=15)
    assert short.ran_out
    assert short.runs <= 15


@pytest.mark.parametrize(
    ("text", "met", "missed"),
    [
        ("time_to_100=6", [5.95, 6.05], [5.9, 6.1]),
        ("Time to 100 = 6 s", [6], [7]),
        ("time_to_100<=6", [1, 6], [6.001]),
        ("top_speed>250", [300], [249.9]),
        ("understeer_gradient=-1..-0.999", [-0.9995], [-1.001, -0.998]),
        ("understeer_gradient=0", [-0.01, 0.01], [0.02]),
    ],
)
def test_a_target_is_met_wherever_the_search_would_stop(text, met, missed):
    (target,) = targets_from([text])
    assert all(map(target.is_met, met))
    assert not any(map(target.is_met, missed))
    assert all(abs(target.miss(it)) > NEAR_ENOUGH for it in missed)


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["time_to_10=6"], "did you mean 'time_to_100'"),
        (["time_to_100"], "write it as"),
        (["time_to_100=nan"], "finite number, in s"),
        (["top_speed=150mph"], "in km/h"),
        (["top_speed>1", "top_speed<9"], "has a target already"),
    ],
)
def test_a_bad_target_is_explained(texts, message):
    with pytest.raises(InputError, match=message):
        targets_from(texts)
