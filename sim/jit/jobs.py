"""A subroutine with its arguments, in a form that any thread can run over part of a range."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import callconv, cgutils
from numba.extending import lower_builtin, type_callable

Job: TypeAlias = Any  # In a kernel, the addresses of its code and of its arguments.

_JOB = types.UniTuple(types.int64, 2)
_ENTRY = (types.voidptr, types.int64, types.int64)


def job_of(work: Callable[..., None], arguments: tuple[Any, ...]) -> Job:
    """Return the job that calls ``work(*arguments, items)``. It ends with the calling function."""
    return partial(work, *arguments)


def attempt(job: Job, first: int, end: int) -> int:
    """Run a job over a range. Return 0, or what ``raise_again`` takes if it raised."""
    job(range(first, end))
    return 0


def raise_again(failure: int) -> None:
    """Raise on this thread what a job raised on any."""


# The rest of this file teaches the compiler the same operations.

type_callable(job_of)(lambda _: lambda work, arguments: _JOB)
type_callable(attempt)(lambda _: lambda job, first, end: types.int64)
type_callable(raise_again)(lambda _: lambda failure: types.none)


@lower_builtin(job_of, types.Function, types.BaseTuple)
def _make_job(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    (work, kinds), convention = signature.args, context.call_conv
    stored = cgutils.alloca_once_value(builder, args[1])
    kind = convention.get_function_type(types.none, _ENTRY)
    entry = ir.Function(builder.module, kind, builder.module.get_unique_name("job"))
    entry.linkage = "internal"

    inner = ir.IRBuilder(entry.append_basic_block())
    address, first, end = convention.get_arguments(entry)
    arguments = cgutils.unpack_tuple(inner, inner.load(inner.bitcast(address, stored.type)))
    items = cgutils.make_anonymous_struct(inner, [first, end, cgutils.intp_t(1)])
    call = work.get_call_type(context.typing_context, (*kinds, types.range_state64_type), {})
    context.get_function(work, call)(inner, [*arguments, items])
    convention.return_native_none(inner)

    addresses = [builder.ptrtoint(it, cgutils.intp_t) for it in (entry, stored)]
    return context.make_tuple(builder, _JOB, addresses)


@lower_builtin(attempt, _JOB, types.int64, types.int64)
def _attempt(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    (code, stored), convention = cgutils.unpack_tuple(builder, args[0]), context.call_conv
    entry = builder.inttoptr(code, convention.get_function_type(types.none, _ENTRY).as_pointer())
    values = [builder.inttoptr(stored, cgutils.voidptr_t), *args[1:]]
    status, _ = convention.call_function(builder, entry, types.none, _ENTRY, values)
    failure = builder.ptrtoint(status.excinfoptr, cgutils.intp_t)
    return builder.select(status.is_error, failure, cgutils.intp_t(0))


@lower_builtin(raise_again, types.int64)
def _raise_again(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    convention, failure = context.call_conv, builder.inttoptr(args[0], callconv.excinfo_ptr_t)
    with builder.if_then(cgutils.true_bit):  # What follows a return needs a block of its own.
        status = convention._get_return_status(builder, callconv.RETCODE_USEREXC, failure)
        convention.return_status_propagate(builder, status)
    return context.get_dummy_value()
