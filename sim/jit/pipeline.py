"""Runs a sequence of kernels, the engine's or a user's, in a single call.

Stages are called by address. Each is compiled and cached on its own, so adding or editing one
recompiles no other, and a whole run of steps gives up and retakes the GIL only once.
"""

import weakref
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias, cast

from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from sim.jit.clock import clock_address, read_clock
from sim.jit.kernels import Kernel, all_kernels, kernel
from sim.jit.records import Record
from sim.jit.spans import Span, SpanType, retyped
from sim.jit.tables import Table, TableFullError, grow_full, tables_in

_records_by_address: weakref.WeakValueDictionary[int, Record] = weakref.WeakValueDictionary()


class Component(NamedTuple):
    """A kernel ``(root, state)`` together with a record of its own."""

    update: Callable[..., None]
    state: Record
    borrowed: Record | None = None  # Another's record, as a third argument.


Stage: TypeAlias = Callable[[Any], None] | Component


def link(stage: Callable[..., None], *parameters: type) -> int:
    """Return the address for ``invoke`` of a kernel, which must take just these types."""
    if not isinstance(stage, Kernel):
        raise TypeError(f"stage {stage.__name__} must be a @kernel")
    if stage.parameters != parameters:
        names = ", ".join(parameter.__name__ for parameter in parameters)
        raise TypeError(f"stage {stage.name} must take ({names})")
    return stage.address()


def invoke(address: int, arguments: tuple[Any, ...]) -> None:
    """Call a linked kernel. An integer or a span among the arguments is where a record lies."""
    stage = all_kernels()[address]
    stage(*map(_resolved, arguments, stage.parameters))


def _resolved(argument: Any, kind: Any) -> Any:
    if isinstance(argument, Span):
        return retyped(kind, argument)[0]
    return _records_by_address[argument] if isinstance(argument, int) else argument


type_callable(invoke)(lambda _: lambda address, arguments: types.none)


@lower_builtin(invoke, types.Integer, types.BaseTuple)
def _lower_invoke(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    kinds, values = list(signature.args[1]), cgutils.unpack_tuple(builder, args[1])
    for i, kind in enumerate(kinds):
        if isinstance(kind, types.Integer):
            kinds[i], values[i] = types.voidptr, builder.inttoptr(values[i], cgutils.voidptr_t)
        elif isinstance(kind, SpanType):
            kinds[i], values[i] = types.voidptr, builder.extract_value(values[i], 0)
    convention = context.call_conv
    callee = builder.inttoptr(args[0], convention.get_function_type(types.none, kinds).as_pointer())
    status, _ = convention.call_function(builder, callee, types.none, kinds, values)
    with builder.if_then(status.is_error, likely=False):
        convention.return_status_propagate(builder, status)
    return context.get_dummy_value()


class _Call(Record):
    code: int
    state: int  # Zero for a stage without any.
    borrowed: int
    nanoseconds: int  # Spent in it while the clock ran.


class _Program(Record):
    calls: Table[_Call]
    root: int
    rounds_done: int
    next_call: int
    clock: int  # Its address, or zero if stages are not timed.


@kernel
def _run(program: _Program, rounds: int) -> None:
    """Go on from where the last call stopped. A finished run leaves the program at its start."""
    clock = program.clock
    began = read_clock(clock) if clock else 0
    while program.rounds_done < rounds:
        while program.next_call < len(program.calls):
            call = program.calls[program.next_call]
            if call.borrowed:
                invoke(call.code, (program.root, call.state, call.borrowed))
            elif call.state:
                invoke(call.code, (program.root, call.state))
            else:
                invoke(call.code, (program.root,))
            if clock:
                ended = read_clock(clock)
                call.nanoseconds += ended - began
                began = ended
            program.next_call += 1
        program.next_call = 0
        program.rounds_done += 1
    program.rounds_done = 0


class Pipeline:
    """The stages of one step. Building it compiles or loads each of them."""

    def __init__(self, root: Record, stages: Sequence[Stage]) -> None:
        self._records = [root]
        self._names = [(it.update if isinstance(it, Component) else it).__name__ for it in stages]
        self._program = _Program()
        self._program.root = self._keep(root)
        for stage in stages:
            call = self._program.calls[self._program.calls.add()]
            if isinstance(stage, Component):
                records = [it for it in (stage.state, stage.borrowed) if it is not None]
                call.code = link(stage.update, type(root), *map(type, records))
                call.state, call.borrowed = [*map(self._keep, records), 0][:2]
            else:
                call.code = link(stage, type(root))
        self._tables = [table for it in self._records for table in tables_in(it)]
        self._run: Callable[[_Program, int], None] = cast("Kernel", _run).unchecked

    def _keep(self, record: Record) -> int:
        self._records.append(record)
        _records_by_address[record._address] = record
        return record._address

    def start_clock(self) -> None:
        """Time each stage from now on."""
        self._program.calls.array["nanoseconds"] = 0
        self._program.clock = clock_address()

    def stop_clock(self) -> dict[str, float]:
        """Return the seconds spent in the stages of each name since ``start_clock``, in order."""
        self._program.clock = 0
        seconds = dict.fromkeys(self._names, 0.0)
        spent = self._program.calls.array["nanoseconds"].tolist()
        for name, nanoseconds in zip(self._names, spent, strict=True):
            seconds[name] += nanoseconds * 1e-9
        return seconds

    def run(self, rounds: int = 1) -> None:
        """Run all stages in order, ``rounds`` times.

        A stage that finds a table full runs again once it has grown. Any other exception ends
        the run and is raised here.
        """
        while True:
            try:
                return self._run(self._program, rounds)
            except BaseException as error:
                if not (isinstance(error, TableFullError) and grow_full(self._tables)):
                    self._program.rounds_done = self._program.next_call = 0
                    raise
