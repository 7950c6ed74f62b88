import time

import pytest

from sim.jit import Component, Pipeline, Record, Table, kernel, push


class Log(Record):
    entries: Table[int]
    begun: int


class Limit(Record):
    most: int


@kernel
def begin(log: Log) -> None:
    log.begun += 1


@kernel
def note(log: Log) -> None:
    log.entries[push(log.entries)] = log.begun


@kernel
def enforce(log: Log, limit: Limit) -> None:
    if log.begun > limit.most:
        raise OverflowError("too many")


@kernel
def answers(log: Log) -> int:
    return log.begun


def test_a_stage_that_runs_out_of_room_is_resumed_and_no_other_repeats():
    log = Log()
    Pipeline(log, [begin, note, note]).run(50)
    assert log.entries.array.tolist() == [n for n in range(1, 51) for _ in range(2)]


def test_an_exception_reaches_python_and_the_next_run_starts_afresh():
    log, limit = Log(), Limit()
    limit.most = 2
    pipeline = Pipeline(log, [begin, Component(enforce, limit), note])
    with pytest.raises(OverflowError, match="too many"):
        pipeline.run(10)
    limit.most = 100
    pipeline.run(1)
    assert log.entries.array.tolist() == [1, 2, 4]


@pytest.mark.parametrize(
    ("root", "stage", "message"),
    [
        (Limit(), begin, r"must take \(Limit\)"),
        (Log(), Component(enforce, Log()), r"must take \(Log, Log\)"),
        (Log(), begin.function, "must be a @kernel"),
        (Log(), answers, "must not return"),
    ],
)
def test_a_stage_of_another_signature_is_refused(root, stage, message):
    with pytest.raises(TypeError, match=message):
        Pipeline(root, [stage])


@kernel
def dawdle(log: Log) -> None:
    value = 0
    for i in range(20_000):
        value = (value * 31 + i) % 1_000_003
    log.begun += value < 0


def test_the_clock_bills_each_stage_within_pythons_own_time_and_only_while_it_runs():
    log = Log()
    pipeline = Pipeline(log, [begin, dawdle, note, note])
    pipeline.start_clock()
    began = time.perf_counter()
    pipeline.run(5)
    spent, seconds = time.perf_counter() - began, pipeline.stop_clock()
    assert list(seconds) == ["begin", "dawdle", "note"]
    assert 1e-5 < seconds["dawdle"] <= sum(seconds.values()) <= spent  # 10 GHz would be slower.
    assert log.entries.array.tolist() == [n for n in range(1, 6) for _ in range(2)]
    pipeline.run(5)
    assert pipeline.stop_clock() == seconds
    pipeline.start_clock()
    assert not any(pipeline.stop_clock().values())
