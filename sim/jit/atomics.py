"""Words that several threads use at once.

What a thread wrote before it changed such a word is seen by any thread that sees the change.
"""

import ctypes
import platform
import sys
from functools import cache
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from sim.jit.spans import Span, SpanType, item_address


def read_shared(words: Span[int], index: int) -> int:
    """Return a word as it now is."""
    return words[index]


def write_shared(words: Span[int], index: int, value: int) -> None:
    """Set a word."""
    words[index] = value


def add_shared(words: Span[int], index: int, amount: int) -> int:
    """Add to a word in one go, and return the sum."""
    words[index] += amount
    return words[index]


def pause() -> None:
    """Tell the processor that this thread is only waiting for another."""


@cache
def yield_address() -> int:
    """Return where the system's function lies that lets another thread have this one's core."""
    if sys.platform == "win32":
        function = ctypes.windll.kernel32.SwitchToThread
    else:
        function = ctypes.CDLL(None).sched_yield
    return ctypes.cast(function, ctypes.c_void_p).value or 0


def yield_core(address: int) -> None:
    """Call that function."""


# The rest of this file teaches the compiler the same operations.

type_callable(read_shared)(lambda _: lambda words, index: types.int64)
type_callable(write_shared)(lambda _: lambda words, index, value: types.none)
type_callable(add_shared)(lambda _: lambda words, index, amount: types.int64)
type_callable(pause)(lambda _: lambda: types.none)
type_callable(yield_core)(lambda _: lambda address: types.none)


def _word(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    address = item_address(context, builder, signature.args[0], args[0], args[1])
    return builder.bitcast(address, cgutils.intp_t.as_pointer())


@lower_builtin(read_shared, SpanType, types.int64)
def _read(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.load_atomic(_word(context, builder, signature, args), "acquire", 8)


@lower_builtin(write_shared, SpanType, types.int64, types.int64)
def _write(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    builder.store_atomic(args[2], _word(context, builder, signature, args), "release", 8)
    return context.get_dummy_value()


@lower_builtin(add_shared, SpanType, types.int64, types.int64)
def _add(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    word = _word(context, builder, signature, args)
    return builder.add(builder.atomic_rmw("add", word, args[2], "acq_rel"), args[2])


@lower_builtin(pause)
def _pause(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    if platform.machine().lower() in ("x86_64", "amd64"):
        kind = ir.FunctionType(ir.VoidType(), [])
        builder.call(
            cgutils.get_or_insert_function(builder.module, kind, "llvm.x86.sse2.pause"), []
        )
    return context.get_dummy_value()


@lower_builtin(yield_core, types.int64)
def _yield(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    builder.call(builder.inttoptr(args[0], ir.FunctionType(cgutils.int32_t, []).as_pointer()), [])
    return context.get_dummy_value()
