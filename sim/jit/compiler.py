"""Compiler options, and the decorators for code that kernels call.

``@subroutine``  a function for kernels to call.
``@inline``      a subroutine of a few lines that is always merged into its caller.
``@value_type``  a NamedTuple whose operators also work in kernels.

All of them stay ordinary Python when Python calls them.
"""

import inspect
import operator
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from numba import njit, types
from numba.core import config
from numba.core.compiler import Compiler
from numba.core.typing.templates import AbstractTemplate, infer, infer_global

from sim.jit.libraries import KernelLibrary, SubroutineLibrary

Function = TypeVar("Function", bound=Callable[..., Any])
Class = TypeVar("Class", bound=type)

JIT_ENABLED = not vars(config)["DISABLE_JIT"]

# No fastmath: it lets the result depend on the processor, which breaks replays.
OPTIONS: dict[str, Any] = {
    "_nrt": False,  # No reference counting, and allocating is a compile error.
    "error_model": "numpy",  # x / 0.0 is inf, not a test and a branch on every division.
    "no_cfunc_wrapper": True,
}
_OPERATORS: dict[str, tuple[Callable[..., object], ...]] = {
    "__add__": (operator.add, operator.iadd),
    "__sub__": (operator.sub, operator.isub),
    "__mul__": (operator.mul, operator.imul),
    "__truediv__": (operator.truediv, operator.itruediv),
    "__matmul__": (operator.matmul,),
    "__neg__": (operator.neg,),
}


class _Implementation(NamedTuple):
    """Calls to ``targets`` compile as calls to ``function``.

    With an ``owner``, only calls whose first argument is of that class are taken.
    """

    targets: tuple[Callable[..., object], ...]
    function: Callable[..., object]
    inlined: bool
    owner: type | None = None


# Telling numba about a function takes time that a start from the cache need not spend.
_undeclared: list[_Implementation] = []


class _SubroutineCompiler(Compiler):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.state.library = SubroutineLibrary(self.state.targetctx.codegen())


def _declare(implementation: _Implementation) -> None:
    """Do what ``numba.extending.overload`` does, but compile once whatever the caller's options."""
    targets, function, inlined, owner = implementation
    options: dict[str, Any] = {"no_cpython_wrapper": True, "forceinline": inlined, **OPTIONS}
    dispatcher: Any = njit(pipeline_class=_SubroutineCompiler, **options)(function)

    def generic(template: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if owner and getattr(args[0], "instance_class", None) is not owner:
            return None
        return types.Dispatcher(dispatcher).get_call_type(template.context, args, kwargs)

    def get_impl_key(template: Any, signature: Any) -> Any:
        return dispatcher.get_overload(signature.args)

    for target in targets:
        members = {"key": target, "generic": generic, "get_impl_key": get_impl_key}
        template = infer(type(function.__name__, (AbstractTemplate,), members))
        infer_global(target, types.Function(template))


_resolve = types.Function.get_call_type
_resolved: dict[object, tuple[Any, Any]] = {}


def _resolve_once(function: Any, context: Any, args: Any, kwargs: Any) -> Any:
    """Remember which implementation suits a call; numba searches anew for every ``a + b``."""
    if kwargs:
        return _resolve(function, context, args, kwargs)
    key = function, tuple(args)
    if key not in _resolved:
        found: Any = _resolve(function, context, args, kwargs)
        _resolved[key] = found, function.get_impl_key(found)
    signature, implementation = _resolved[key]
    function._impl_keys[signature.args] = implementation
    return signature


class KernelCompiler(Compiler):
    """Compiles a kernel and its subroutines. Numba runs one at a time, under its own lock."""

    packs = False

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        while _undeclared:
            _declare(_undeclared.pop())
        super().__init__(*args, **kwargs)
        self.state.library = KernelLibrary(self.state.targetctx.codegen(), self.packs)

    def compile_extra(self, func: Any) -> Any:
        """Compile with ``_resolve_once``, which only saves time."""
        function_type: Any = types.Function
        previous, function_type.get_call_type = function_type.get_call_type, _resolve_once
        try:
            return super().compile_extra(func)
        finally:
            function_type.get_call_type = previous


class PackingCompiler(KernelCompiler):
    """Also joins like operations on a vector's parts into one instruction."""

    packs = True


def subroutine(function: Function) -> Function:
    """Let kernels call ``function``."""
    _undeclared.append(_Implementation((function,), function, inlined=False))
    return function


def inline(function: Function) -> Function:
    """Let kernels call ``function``, and merge it into every caller."""
    _undeclared.append(_Implementation((function,), function, inlined=True))
    return function


def value_type(cls: Class) -> Class:
    """Let kernels use the operators that a NamedTuple class defines, without their wrappers."""
    for name, targets in _OPERATORS.items():
        if name in vars(cls):
            function = inspect.unwrap(vars(cls)[name])
            _undeclared.append(_Implementation(targets, function, inlined=True, owner=cls))
    return cls
