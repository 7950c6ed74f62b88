import math

import pytest

from sandbox.analysis.search.designs import grid, sample
from sandbox.analysis.search.ranges import Range
from sandbox.analysis.search.ranking import ranking


def spans(count, reach=1.0):
    levels = (-reach, 0.0, reach)
    return [Range(f"x{i}", {}, span=(-reach, reach), levels=levels) for i in range(count)]


def shares(ranges, runs, function):
    ranked = ranking(ranges, runs, [function(*it) for it in runs])
    return {it.parameter.name: (it.share, it.direction) for it in ranked.influences}


def test_on_a_grid_the_shares_of_a_sum_are_its_squared_weights():
    ranges = spans(3)
    found = shares(ranges, grid(ranges), lambda a, b, c: 7 + a - 2 * c)
    assert list(found) == ["x2", "x0", "x1"]
    assert found["x2"] == (pytest.approx(0.8), -1)
    assert found["x0"] == (pytest.approx(0.2), 1)
    assert found["x1"] == (pytest.approx(0), 0)


def test_a_parameter_that_acts_only_with_another_or_peaks_in_the_middle_still_counts():
    ranges = spans(3)
    found = shares(ranges, grid(ranges), lambda a, b, c: a * b)
    assert found["x0"] == found["x1"] == (pytest.approx(1), 0)
    assert shares(ranges, grid(ranges), lambda a, b, c: c * c)["x2"] == (pytest.approx(1), 0)


def test_a_sample_estimates_sobols_total_indices():
    ranges = spans(3)
    found = shares(ranges, sample(ranges, 2000), lambda a, b, c: math.sin(3 * a) + 2 * a * b + c)
    wave, product, line = 0.5 - math.sin(6) / 12, 4 / 9, 1 / 3
    exact = [it / (wave + product + line) for it in (wave + product, product, line)]
    assert [found[f"x{i}"][0] for i in range(3)] == pytest.approx(exact, abs=0.04)


def test_words_are_ranked_and_failed_runs_are_left_out():
    ranges = [*spans(1), Range("kind", {}, levels=("a", "b", "c"))]
    found = shares(ranges, sample(ranges, 90), lambda x, kind: None if x > 0.8 else kind == "b")
    assert found == {"kind": (pytest.approx(1, abs=0.15), 0), "x0": (pytest.approx(0, abs=1e-6), 0)}


def test_a_parameter_that_spoils_all_runs_but_at_one_value_is_not_called_idle():
    runs = grid(ranges := spans(2))
    ranked = ranking(ranges, runs, [None if a else b for a, b in runs])
    assert [it.parameter.name for it in ranked.influences] == ["x1"]
    assert ranked.remark == "only one value of x0 gave it"


@pytest.mark.parametrize(
    ("figure", "remark"), [([2.0] * 3, "the same"), ([1.0, 2.0, 4.0], "few"), ([None] * 3, "few")]
)
def test_there_is_no_ranking_without_evidence(figure, remark):
    ranked = ranking(spans(3), sample(spans(3), 3), figure)
    assert not ranked.influences
    assert remark in ranked.remark
