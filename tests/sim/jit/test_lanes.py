from typing import Generic, Literal, NamedTuple

import numpy as np

from sim.jit import (
    Array,
    Int32,
    Lanes,
    Packed,
    Real,
    Record,
    State,
    Table,
    gather,
    kernel,
    maximum,
    minimum,
    scatter,
    sqrt,
    where,
)
from sim.maths.vector import Vec3, cross


class Wide(NamedTuple, Generic[Real]):
    """Ten numbers, and so two vectors a row."""

    a: Vec3[Real]
    b: Vec3[Real]
    c: Vec3[Real]
    last: Real


class Bench(Record):
    x: Lanes
    y: Lanes
    results: Array[Lanes, Literal[4]]
    rows: Array[Int32, Literal[8]]
    table: Table[Packed[Wide]]


@kernel
def compute(bench: Bench) -> None:
    x, y = bench.x, bench.y
    bench.results[0] = (x + y) * x - y / (x * x + 1.0)
    bench.results[1] = sqrt(maximum(-x, 0.1)) + minimum(x, y)
    bench.results[2] = where(x > y, x, 2.0)
    bench.results[3] = where(x < 0.25, Lanes(3.0), y)


@kernel
def cross_rows(bench: Bench) -> None:
    wide = gather(bench.table, bench.rows, 1)
    scatter(bench.table, bench.rows, 0, Wide(cross(wide.a, wide.b), wide.c, wide.b, -wide.last))


def filled_bench():
    rng, bench = np.random.default_rng(1), Bench()
    bench.x, bench.y = Lanes(rng.normal(size=8)), Lanes(rng.normal(size=8))
    bench.table.add(20)
    bench.table.array[:, :10] = rng.normal(size=(20, 10))
    bench.rows.array[:] = rng.permutation(10)[:8] * 2
    return bench


def test_lanes_round_as_float32_does():
    bench = filled_bench()
    compute(bench)
    x, y = bench.x.values, bench.y.values
    expected = [
        (x + y) * x - y / (x * x + 1),
        np.sqrt(np.maximum(-x, 0.1)) + np.minimum(x, y),
        np.where(x > y, x, 2),
        np.where(x < 0.25, 3, y),
    ]
    assert np.array_equal(bench.results.array, expected)


def test_gather_and_scatter_keep_each_row_in_its_lane():
    bench = filled_bench()
    before, rows = bench.table.array.copy(), bench.rows.array
    cross_rows(bench)
    expected, source = before.copy(), before[rows + 1]
    expected[rows, :10] = np.hstack(
        [np.cross(source[:, :3], source[:, 3:6]), source[:, 6:9], source[:, 3:6], -source[:, 9:10]]
    )
    assert np.array_equal(bench.table.array, expected)
    assert bench.table[int(rows[0])].last == -source[0, 9]


def test_python_gives_the_same_bits():
    compiled, interpreted = filled_bench(), filled_bench()
    for function in (compute, cross_rows):
        function(compiled)
        function.function(interpreted)
    assert State(compiled).save() == State(interpreted).save()
