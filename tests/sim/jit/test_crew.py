import numpy as np
import pytest

from sim.jit import Crew, Record, Table, kernel, share_out, subroutine
from sim.jit.crew import Helpers


class Tally(Record):
    crew: Crew
    visits: Table[int]
    forbidden: int


@subroutine
def visit(tally: Tally, weight: int, rows: range) -> None:
    for row in rows:
        if row == tally.forbidden:
            raise ValueError("forbidden row")
        tally.visits[row] += weight


@kernel
def visit_often(tally: Tally, first: int, end: int, grain: int) -> None:
    for weight in range(1, 201):
        share_out(tally.crew, visit, (tally, weight), range(first, end), grain)


def tally_with(threads):
    tally = Tally()
    tally.visits.add(3000)
    tally.forbidden, helpers = -1, Helpers(tally.crew)
    helpers.hire(threads)
    return tally, helpers


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_each_loop_visits_each_item_once(threads):
    (tally, helpers), rng = tally_with(threads), np.random.default_rng(threads)
    expected = np.zeros(3000, int)
    for _ in range(60):
        first, end = rng.integers(3000, size=2).tolist()
        with helpers:
            visit_often(tally, first, end, int(rng.integers(1, 300)))
        expected[first:end] += sum(range(201))
    assert (tally.visits.array == expected).all()


def test_a_loop_ends_though_no_helper_comes():
    tally, _ = tally_with(4)
    visit_often(tally, 0, 3000, 7)
    assert set(tally.visits.array.tolist()) == {sum(range(201))}


@pytest.mark.parametrize("threads", [1, 3])
def test_an_error_on_any_thread_is_raised_and_the_crew_works_on(threads):
    tally, helpers = tally_with(threads)
    for tally.forbidden in range(0, 3000, 250):
        with helpers, pytest.raises(ValueError, match="forbidden row"):
            visit_often(tally, 0, 3000, 10)
    tally.forbidden, tally.visits.array[:] = -1, 0
    with helpers:
        visit_often(tally, 0, 3000, 10)
    assert set(tally.visits.array.tolist()) == {sum(range(201))}
