"""How LLVM is asked to optimise kernels and subroutines, and what is kept of the result."""

import copy
from functools import cache, partial
from typing import Any

from llvmlite import binding, ir
from numba.core import config
from numba.core.codegen import JITCodeLibrary

_PROVEN_TARGET, _PROVEN_FEATURES = "x86_64-unknown-linux-gnu", "+avx2"


class SubroutineLibrary(JITCodeLibrary):
    """A subroutine's code, which is only ever linked into kernels and is optimised with them.

    Numba would optimise it and make machine code of it, with all that it calls, at every level.
    """

    def __init__(self, codegen: Any) -> None:
        codegen = copy.copy(codegen)
        codegen.set_env = lambda *_: None  # It would write into machine code that is not there.
        super().__init__(codegen, "subroutine")

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0


class KernelLibrary(JITCodeLibrary):
    """A kernel's code with its own copy of every subroutine. Nothing is ever linked to it."""

    _final_module: Any

    def __init__(self, codegen: Any, packs: bool) -> None:
        super().__init__(_tuned(codegen, packs), "kernel")
        self.enable_object_caching()

    def _get_module_for_linking(self) -> Any:
        """Return only the entry points' names. Numba caches this, and parses it at every start."""
        names = ir.Module()
        for function in self._final_module.functions:
            if function.linkage == binding.Linkage.external and not function.is_declaration:
                stub = ir.Function(names, ir.FunctionType(ir.VoidType(), []), function.name)
                ir.IRBuilder(stub.append_basic_block()).ret_void()
        return binding.parse_assembly(str(names))


@cache
def _tuned(codegen: Any, packs: bool) -> Any:
    """Return a code generator that optimises for loops over a few records.

    Vectorising or unrolling those only bloats them, and LLVM unrolls far when it knows that the
    processor is an AMD. Its packing of like operations (SLP) aborts the process on some code, so
    that is only ever given just what the tests have seen it take, for just the same processor.
    """
    triple, features = binding.get_process_triple(), codegen._tm_features
    packs &= triple == _PROVEN_TARGET and _PROVEN_FEATURES in features.split(",")
    packs &= not vars(config)["BOUNDSCHECK"]
    tuned, target = copy.copy(codegen), binding.Target.from_triple(triple)
    tuned._tm = target.create_target_machine(
        features=_PROVEN_FEATURES if packs else features, jit=True
    )
    tuned._pass_builder = partial(tuned._pass_builder, loop_vectorize=False, slp_vectorize=packs)
    return tuned
