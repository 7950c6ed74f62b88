"""``Lanes``: eight float32 values that are computed on at once.

In a kernel this is the LLVM type ``<8 x float>``: one AVX register, or two SSE or NEON
registers. The width is the same everywhere and every operation is exactly rounded, so the
results do not depend on the processor.
"""

import math
import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import numpy as np
import numpy.typing as npt
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from sim.jit.layout import Layout, Memory, Value, layout_rule

WIDTH = 8

Mask: TypeAlias = npt.NDArray[np.bool_]


class Lanes:
    """Eight float32 values. A float operand is rounded to float32 and used in every lane."""

    def __init__(self, values: npt.ArrayLike) -> None:
        self.values = np.full(WIDTH, values, np.float32)

    def __array__(self, dtype: None = None, copy: None = None) -> npt.NDArray[np.float32]:
        return self.values

    def __getitem__(self, lane: int) -> float:
        return float(self.values[lane])

    def __add__(self, other: "Lanes | float") -> "Lanes":
        return Lanes(self.values + Lanes(other).values)

    def __sub__(self, other: "Lanes | float") -> "Lanes":
        return Lanes(self.values - Lanes(other).values)

    def __mul__(self, other: "Lanes | float") -> "Lanes":
        return Lanes(self.values * Lanes(other).values)

    def __truediv__(self, other: "Lanes | float") -> "Lanes":
        return Lanes(self.values / Lanes(other).values)

    def __neg__(self) -> "Lanes":
        return Lanes(-self.values)

    def __gt__(self, other: "Lanes | float") -> Mask:
        return self.values > Lanes(other).values

    def __lt__(self, other: "Lanes | float") -> Mask:
        return self.values < Lanes(other).values


# Code written in terms of Real serves one item or eight. A bare ``Vec3`` is ``Vec3[float]``.
if TYPE_CHECKING:
    import typing_extensions

    Real = typing_extensions.TypeVar("Real", float, Lanes, default=float)
else:
    Real = TypeVar("Real", float, Lanes)


def where(mask: Mask, chosen: Lanes | float, otherwise: Lanes | float) -> Lanes:
    """Choose lane by lane, by the result of a comparison."""
    return Lanes(np.where(mask, Lanes(chosen), Lanes(otherwise)))


def with_lane(lanes: Lanes, lane: int, value: float) -> Lanes:
    """Return the same values but for one."""
    return where(np.arange(WIDTH) == lane, value, lanes)


def bits_of(mask: Mask) -> int:
    """Return the result of a comparison with a bit for each lane, the first lowest."""
    return int(np.packbits(mask, bitorder="little")[0])


def lowest_bit(bits: int) -> int:
    """Return the place of the lowest bit that is set. One must be."""
    return (bits & -bits).bit_length() - 1


def maximum(a: Real, b: Real | float) -> Real:
    """Return ``a`` where it is the greater, otherwise ``b``."""
    if isinstance(a, Lanes):
        return where(a > b, a, b)
    return a if a > b else b


def minimum(a: Real, b: Real | float) -> Real:
    """Return ``a`` where it is the lesser, otherwise ``b``."""
    if isinstance(a, Lanes):
        return where(a < b, a, b)
    return a if a < b else b


def sqrt(a: Real) -> Real:
    """Return the square root, which IEEE 754 makes the same on every processor."""
    if isinstance(a, Lanes):
        return Lanes(np.sqrt(a.values))
    return math.sqrt(a)


# The rest of this file teaches the compiler the same operations.


class _VectorType(types.Type):
    pass


LANES_TYPE, _MASK_TYPE = _VectorType("Lanes"), _VectorType("Mask")
VECTOR = ir.VectorType(ir.FloatType(), WIDTH)


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        vector = VECTOR if numba_type == LANES_TYPE else ir.VectorType(ir.IntType(1), WIDTH)
        super().__init__(manager, numba_type, vector)


def shuffle(builder: Any, a: Any, b: Any, picks: list[int]) -> Any:
    """Emit a vector whose lanes are picked from the sixteen of ``a`` and ``b``."""
    return builder.shuffle_vector(a, b, ir.VectorType(ir.IntType(32), WIDTH)(picks))


def _convert(context: Any, builder: Any, value: Any, source: Any, target: Any) -> Any:
    if source == target or target != LANES_TYPE:
        return context.cast(builder, value, source, target)
    scalar = context.cast(builder, value, source, types.float32)
    first = builder.insert_element(VECTOR(None), scalar, ir.IntType(32)(0))
    return shuffle(builder, first, first, [0] * WIDTH)


class _LanesLayout(Value):
    dtype = np.dtype((np.float32, WIDTH))
    alignment = dtype.itemsize
    numba_type = LANES_TYPE

    def read(self, memory: Memory, offset: int) -> Any:
        return Lanes(np.frombuffer(memory.bytes, np.float32, WIDTH, offset))

    def write(self, memory: Memory, offset: int, value: Any) -> None:
        memory.bytes[offset : offset + self.size] = Lanes(value).values.tobytes()

    def load(self, context: Any, builder: Any, address: Any) -> Any:
        return builder.load(builder.bitcast(address, VECTOR.as_pointer()))

    def store(self, context: Any, builder: Any, address: Any, source: Any, value: Any) -> None:
        value = _convert(context, builder, value, source, LANES_TYPE)
        builder.store(value, builder.bitcast(address, VECTOR.as_pointer()))


@layout_rule
def _lanes(hint: Any, _: tuple[Any, ...]) -> Layout | None:
    return _LanesLayout() if hint is Lanes else None


def _define_binary(
    function: Any, emit: Callable[..., Any], *firsts: Any, result: Any = None
) -> None:
    """Define ``function(a, b)``, where ``b`` is converted to the type of ``a``."""

    def result_type(a: Any, b: Any) -> Any:
        return (result or a) if a in firsts and (b == a or isinstance(b, types.Float)) else None

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        a_type, b_type = signature.args
        return emit(builder, args[0], _convert(context, builder, args[1], b_type, a_type))

    type_callable(function)(lambda _: result_type)
    for first in firsts:
        lower_builtin(function, first, types.Any)(lower)


def _compare(symbol: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.fcmp_ordered(symbol, a, b)


def _choose(symbol: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(symbol, a, b), a, b)


for _functions, _emit in (
    ((operator.add, operator.iadd), ir.IRBuilder.fadd),
    ((operator.sub, operator.isub), ir.IRBuilder.fsub),
    ((operator.mul, operator.imul), ir.IRBuilder.fmul),
    ((operator.truediv, operator.itruediv), ir.IRBuilder.fdiv),
):
    for _function in _functions:
        _define_binary(_function, _emit, LANES_TYPE)
_define_binary(operator.gt, _compare(">"), LANES_TYPE, result=_MASK_TYPE)
_define_binary(operator.lt, _compare("<"), LANES_TYPE, result=_MASK_TYPE)
_define_binary(maximum, _choose(">"), LANES_TYPE, types.float64)
_define_binary(minimum, _choose("<"), LANES_TYPE, types.float64)

type_callable(Lanes)(lambda _: lambda a: LANES_TYPE if isinstance(a, types.Number) else None)
type_callable(operator.neg)(lambda _: lambda a: a if a == LANES_TYPE else None)
type_callable(sqrt)(lambda _: lambda a: a if a in (LANES_TYPE, types.float64) else None)
type_callable(where)(lambda _: lambda mask, a, b: LANES_TYPE if mask == _MASK_TYPE else None)
type_callable(with_lane)(lambda _: lambda lanes, lane, value: LANES_TYPE)
type_callable(bits_of)(lambda _: lambda mask: types.int64)
type_callable(lowest_bit)(lambda _: lambda bits: types.int64)
type_callable(operator.getitem)(lambda _: lambda a, i: types.float64 if a == LANES_TYPE else None)


@lower_builtin(Lanes, types.Number)
def _lower_broadcast(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return _convert(context, builder, args[0], signature.args[0], LANES_TYPE)


@lower_builtin(operator.neg, LANES_TYPE)
def _lower_neg(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.fneg(args[0])


@lower_builtin(sqrt, types.Any)
def _lower_sqrt(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    name = "llvm.sqrt.v8f32" if signature.return_type == LANES_TYPE else "llvm.sqrt.f64"
    function_type = ir.FunctionType(args[0].type, [args[0].type])
    return builder.call(cgutils.get_or_insert_function(builder.module, function_type, name), args)


@lower_builtin(where, _MASK_TYPE, types.Any, types.Any)
def _lower_where(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    a, b = (_convert(context, builder, args[i], signature.args[i], LANES_TYPE) for i in (1, 2))
    return builder.select(args[0], a, b)


@lower_builtin(operator.getitem, LANES_TYPE, types.Integer)
def _lower_getitem(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.fpext(builder.extract_element(*args), ir.DoubleType())


@lower_builtin(with_lane, LANES_TYPE, types.Integer, types.float64)
def _lower_with_lane(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.insert_element(args[0], builder.fptrunc(args[2], ir.FloatType()), args[1])


@lower_builtin(bits_of, _MASK_TYPE)
def _lower_bits_of(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.zext(builder.bitcast(args[0], ir.IntType(WIDTH)), ir.IntType(64))


@lower_builtin(lowest_bit, types.int64)
def _lower_lowest_bit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.cttz(args[0], cgutils.true_bit)
