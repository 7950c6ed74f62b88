import os
import subprocess
import sys
import textwrap
import threading

import numpy as np
import pytest

from sim.jit import Crew, Record, Table, kernel, share_out, subroutine
from sim.jit.compiler import JIT_ENABLED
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


def run_apart(script):
    """Return what a script prints in a process of its own, which must end cleanly."""
    prelude = f"from {__name__} import *\ntally, helpers = tally_with(3)\n"
    command = [sys.executable, "-c", prelude + textwrap.dedent(script)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True)
    return done.stdout.split()


def test_a_thread_that_outlasts_the_main_one_goes_on_alone():
    script = """
        def outlast():
            threading.main_thread().join()
            with helpers:
                visit_often(tally, 0, 3000, 7)
            print(*set(tally.visits.array.tolist()))

        threading.Thread(target=outlast).start()
    """
    assert run_apart(script) == [str(sum(range(201)))]


@pytest.mark.skipif(not (JIT_ENABLED and hasattr(os, "fork")), reason="needs threads and a fork")
def test_a_forked_process_gets_helpers_of_its_own():
    script = """
        with helpers:
            visit_often(tally, 0, 3000, 7)
        if os.fork():
            os.wait()
        else:
            with helpers:
                visit_often(tally, 0, 3000, 7)
                print(threading.active_count(), *set(tally.visits.array.tolist()))
    """
    assert run_apart(script) == ["3", str(2 * sum(range(201)))]


@pytest.mark.skipif(not JIT_ENABLED, reason="needs threads")
def test_an_interrupt_while_helpers_are_called_lets_the_process_end():
    script = """
        def submit_and_interrupt(*call):
            submit(*call)
            raise KeyboardInterrupt

        submit, helpers._pool.submit = helpers._pool.submit, submit_and_interrupt
        try:
            helpers.begin()
        except KeyboardInterrupt:
            print("interrupted")
    """
    assert run_apart(script) == ["interrupted"]


@pytest.mark.skipif(not JIT_ENABLED, reason="needs threads")
def test_calls_do_not_pile_up_while_the_helpers_have_no_core():
    (_, helpers), freed = tally_with(3), threading.Event()
    for _ in range(2):
        helpers._pool.submit(freed.wait)
    for _ in range(100):
        with helpers:
            pass
    waiting = helpers._pool._work_queue.qsize()
    freed.set()
    assert 2 <= waiting <= 4  # One for each helper, and the two above if they have not begun.
