"""``@kernel``: an entry point that is cached on disk and runs without the GIL.

A kernel's annotations are its one signature, so it can be compiled before anyone calls it.
``NUMBA_DISABLE_JIT=1`` leaves kernels as ordinary Python, for use with a debugger.
"""

import functools
import inspect
from collections.abc import Callable
from typing import Any, cast, get_args, get_origin, get_type_hints

from numba import njit, types

from sim.jit.cache import KernelCache
from sim.jit.compiler import JIT_ENABLED, OPTIONS, Function, KernelCompiler, PackingCompiler
from sim.jit.layout import field_hints, is_subclass, layout_of
from sim.jit.records import Record
from sim.jit.spans import Span, SpanType

_kernels: list["Kernel"] = []


def _argument_type(hint: Any) -> Any:
    """Unlike a stored tuple, one that is passed may refer to records and spans."""
    if get_origin(hint) is Span:
        return SpanType(layout_of(*get_args(hint)))
    if is_subclass(hint, tuple) and hasattr(hint, "_fields"):
        parts = [_argument_type(part) for part in field_hints(hint).values()]
        return types.BaseTuple.from_types(parts, hint)
    return layout_of(hint).numba_type


class Kernel:
    """A function that is compiled, or loaded from the cache, on first use."""

    def __init__(self, function: Callable[..., Any], compiler: type = KernelCompiler) -> None:
        functools.update_wrapper(self, function)
        self.function, self._compiler = function, compiler
        self.name = f"{function.__module__}:{function.__qualname__}"
        self._cache = KernelCache(function)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Run the kernel. Arguments of the wrong type raise ``TypeError``."""
        if tuple(map(type, args)) == self._plain_parameters and not kwargs:
            return self.unchecked(*args)
        return self._compiled(*args, **kwargs)

    @functools.cached_property
    def _plain_parameters(self) -> tuple[type, ...] | None:
        """Classes that settle an argument's type, which numba takes microseconds to work out."""
        plain = (it in (int, float, bool) or is_subclass(it, Record) for it in self.parameters)
        return self.parameters if JIT_ENABLED and all(plain) else None

    @functools.cached_property
    def unchecked(self) -> Any:
        """The kernel, for a caller that is sure of its arguments' types."""
        if not JIT_ENABLED:
            return self.function
        return self._compiled.overloads[self._signature].entry_point

    @functools.cached_property
    def parameters(self) -> tuple[Any, ...]:
        """The annotation of each parameter."""
        hints = get_type_hints(self.function)
        names = inspect.signature(self.function).parameters
        if missing := [name for name in names if name not in hints]:
            raise TypeError(f"kernel {self.name} needs an annotation for {missing[0]!r}")
        return tuple(hints[name] for name in names)

    @functools.cached_property
    def _signature(self) -> tuple[Any, ...]:
        return tuple(_argument_type(hint) for hint in self.parameters)

    @functools.cached_property
    def _compiled(self) -> Any:
        if not JIT_ENABLED:
            return self.function
        dispatcher: Any = njit(nogil=True, pipeline_class=self._compiler, **OPTIONS)(self.function)
        dispatcher._cache = self._cache
        dispatcher.compile(self._signature)
        dispatcher.disable_compile()
        return dispatcher

    def needs_compiling(self) -> bool:
        """Tell whether first use would have to run the compiler."""
        ready = not JIT_ENABLED or "_compiled" in vars(self)
        return not (ready or self._cache.holds(self._signature))

    def load(self) -> None:
        """Compile or load now, not on first use."""
        _ = self._compiled

    def address(self) -> int:
        """Return a number by which ``pipeline.invoke`` can call this kernel."""
        if not JIT_ENABLED:
            return _kernels.index(self)
        compiled = self._compiled.overloads[self._signature]
        if compiled.signature.return_type != types.none:
            raise TypeError(f"stage {self.name} must not return a value")
        return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))


def kernel(function: Function) -> Function:
    """Make ``function`` an entry point for Python and for pipelines."""
    _kernels.append(Kernel(function))
    return cast("Function", _kernels[-1])


def hot_kernel(function: Function) -> Function:
    """Make a kernel whose vector maths is about a tenth faster, with the same bits.

    It is for the engine's own hottest stages, as LLVM aborts on some code that is packed.
    """
    _kernels.append(Kernel(function, PackingCompiler))
    return cast("Function", _kernels[-1])


def all_kernels() -> list[Kernel]:
    """Return every kernel of the modules imported so far, in the order of definition."""
    return _kernels
