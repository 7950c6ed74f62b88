import math
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sim
from sim.jit import kernel
from sim.maths.rotation import (
    Transform,
    axes_of,
    relative,
    rotation_of,
    tensor_along,
    to_local,
    turn_about,
    turned,
)
from sim.maths.scalar import curve_at, path_at
from sim.maths.trigonometry import asin, atan, atan2, sin_cos, tan, without_whole_turns
from sim.maths.vector import X_AXIS, Y_AXIS, Z_AXIS, Vec3
from tests.helpers import random_direction, random_rotation
from tests.places import ROOT

angles = st.floats(-1e6, 1e6)


@kernel
def trigonometry(x: float, y: float) -> tuple[float, float, float]:
    sine, cosine = sin_cos(x)
    return sine, cosine, atan2(y, x)


@given(angles)
def test_sine_and_cosine_agree_with_the_c_library(angle):
    assert sin_cos(angle) == pytest.approx((math.sin(angle), math.cos(angle)), abs=4e-16)
    assert math.sin(without_whole_turns(angle)) == pytest.approx(math.sin(angle), abs=1e-9)


@given(angles.filter(bool), angles.filter(bool))
def test_arctangent_agrees_with_the_c_library(y, x):
    assert atan2(y, x) == pytest.approx(math.atan2(y, x), rel=1e-15, abs=1e-300)


@given(st.floats(-1, 1) | angles)
def test_arctangent_of_a_slope_agrees_with_the_c_library(slope):
    assert atan(slope) == pytest.approx(math.atan(slope), rel=1e-15, abs=1e-300)


@given(st.floats(-1, 1))
def test_tangent_and_arcsine_agree_with_the_c_library(x):
    assert (tan(x), asin(x)) == pytest.approx((math.tan(x), math.asin(x)), rel=2e-15, abs=1e-300)


@given(angles, angles)
def test_compiled_trigonometry_has_the_bits_of_plain_python(x, y):
    assert trigonometry(x, y) == trigonometry.function(x, y)


def test_edge_cases_of_trigonometry():
    assert (atan2(0.0, 0.0), atan2(0.0, -1.0), asin(1.0 + 1e-15)) == (0.0, math.pi, math.pi / 2)
    assert all(math.isnan(it) for it in trigonometry(math.nan, 1.0))


def test_the_engine_calls_no_function_whose_result_varies_between_processors():
    varying = re.compile(
        r"\b(math|np)\.(a?sinh?|a?cosh?|a?tanh?|atan2|arc\w+|exp|log\w*|pow|hypot)\("
    )
    files = [*(ROOT / "sim").rglob("*.py"), *(ROOT / "sandbox" / "documents").glob("*.py")]
    assert len(files) > 50
    assert [path.name for path in files if varying.search(path.read_text())] == []


def test_rotations_are_right_handed():
    assert turn_about(Z_AXIS, math.pi / 2) @ X_AXIS == pytest.approx(Y_AXIS, abs=1e-15)


@pytest.mark.parametrize("seed", range(20))
def test_quaternions_transforms_and_tensors_agree_with_matrices(seed):
    rng = np.random.default_rng(seed)
    p, q, v, w = (
        random_rotation(rng),
        random_rotation(rng),
        random_direction(rng),
        random_direction(rng),
    )
    first, second = np.array(axes_of(p)).T, np.array(axes_of(q)).T
    assert (p * q) @ v == pytest.approx(first @ second @ v)
    assert abs(np.dot(rotation_of(axes_of(p)), p)) == pytest.approx(1.0)
    assert turned(q, v * 0.7) == pytest.approx(turn_about(v, 0.7) * q)
    moments = Vec3(1.0, 2.0, 5.0)
    assert tensor_along(axes_of(p), moments) @ v == pytest.approx(
        first @ np.diag(moments) @ first.T @ v
    )
    a, b = Transform(v, p), Transform(w, q)
    assert (a * relative(a, b)) @ v == pytest.approx(b @ v)
    assert to_local(a, a @ w) == pytest.approx(w)


@given(st.lists(st.integers(-50, 50), min_size=1, max_size=8, unique=True), st.floats(-60, 60))
def test_curves_interpolate_as_numpy_does(places, at):
    points = [(float(x), math.sin(x)) for x in sorted(places)]
    expected = np.interp(at, *np.array(points).T)
    assert curve_at(points, at) == pytest.approx(expected, abs=1e-12)
    assert path_at([(x, 0.0, y, 2 * y) for x, y in points], at).z == pytest.approx(
        2 * expected, abs=1e-12
    )
    assert curve_at((), at) == 0.0


@pytest.mark.parametrize("form", [tuple, list, np.array])
def test_python_may_mix_vectors_with_any_three_numbers(form):
    v, other = Vec3(1.0, 2.0, 4.0), form([1, 0, 0])
    quarter = sim.turn_about(form([0, 0, 1]), math.pi / 2)
    for found, wanted in [
        (v + other, (2, 2, 4)),
        (other + v, (2, 2, 4)),
        (v - other, (0, 2, 4)),
        (other - v, (0, -2, -4)),
        (2 * v, (2, 4, 8)),
        (v / 2, (0.5, 1, 2)),
        (quarter @ other, (0, 1, 0)),
        (quarter * form([0, 0, 0, 1]), quarter),
        (sim.cross(other, v), (0, -4, 2)),
        (sim.unit(form([0, 3, 4])), (0, 0.6, 0.8)),
        ((sim.dot(other, v), sim.length(form([0, 3, 4]))), (1, 5)),
        ((v + np.eye(3))[1], (1, 3, 4)),
    ]:
        assert tuple(found) == pytest.approx(tuple(wanted))
    for mistake in (lambda: v + form([1, 2]), lambda: v + 1, lambda: 2 * quarter):
        with pytest.raises((TypeError, ValueError)):
            mistake()


@kernel
def halved(v: Vec3) -> float:
    return (v / 2.0).z


def test_a_kernel_divides_a_vector():
    assert halved(Vec3(1.0, 2.0, 3.0)) == 1.5
