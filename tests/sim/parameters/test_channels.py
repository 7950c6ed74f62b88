import numpy as np
import pytest

from sim.parameters.channels import as_floats

KINDS = ("f8", "f4", "i8", "i4", "?")


@pytest.mark.parametrize("seed", range(20))
def test_rows_of_any_layout_become_the_floats_that_numpy_casts_them_to(seed):
    rng = np.random.default_rng(seed)
    shapes = ((), (), (3,), (4,))
    columns = [(f"c{i}", rng.choice(KINDS), shapes[rng.integers(4)]) for i in range(8)]
    columns.insert(rng.integers(9), ("double", "f8", ()))
    stored = np.zeros(rng.integers(4), np.dtype(columns, align=True))
    for name, _, _ in columns:
        stored[name] = rng.normal(0.0, 3.0, stored[name].shape).round(1)
    chosen = [it for it in columns if rng.random() < 0.7] or columns  # The rest leave gaps.
    rows = stored[[name for name, _, _ in chosen]]
    expected = rows.astype([(name, float, shape) for name, _, shape in chosen])
    found = as_floats(rows)
    assert found.dtype == expected.dtype
    assert found.tobytes() == expected.tobytes()
    assert not np.shares_memory(found, stored)
