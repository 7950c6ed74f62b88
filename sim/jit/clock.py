"""Python's own ``perf_counter``, for kernels. Reading it takes no GIL, so no wait is counted."""

import ctypes
import sys
import time
from functools import cache
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

_IS_PUBLIC = sys.version_info >= (3, 13)  # From then on, it writes through a pointer.


@cache
def clock_address() -> int:
    """Return where the clock's code lies in this process."""
    name = "PyTime_PerfCounterRaw" if _IS_PUBLIC else "_PyTime_GetPerfCounter"
    return ctypes.cast(ctypes.pythonapi[name], ctypes.c_void_p).value or 0


def read_clock(address: int) -> int:
    """Return the time in nanoseconds."""
    return time.perf_counter_ns()


type_callable(read_clock)(lambda _: lambda address: types.int64)


@lower_builtin(read_clock, types.Integer)
def _lower_read_clock(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    word = ir.IntType(64)
    if not _IS_PUBLIC:
        return builder.call(builder.inttoptr(args[0], ir.FunctionType(word, []).as_pointer()), [])
    kind = ir.FunctionType(ir.IntType(32), [word.as_pointer()])
    result = cgutils.alloca_once(builder, word)
    builder.call(builder.inttoptr(args[0], kind.as_pointer()), [result])
    return builder.load(result)
