"""Fields that hold one of a few words: ``solver: Literal["tgs", "pgs"]``.

The word is stored as its index, and a zeroed field holds the first. A kernel writes
``settings.solver == "tgs"``, which compiles to a comparison of integers. A misspelt word does
not compile.
"""

import operator
from typing import Any, Literal, get_args, get_origin

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, lower_cast, models, register_model, type_callable

from sim.jit.layout import LaidOutType, Layout, Memory, Value, layout_rule

_BYTE = ir.IntType(8)


class _ChoiceType(LaidOutType):
    pass


@register_model(_ChoiceType)
class _ChoiceModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _BYTE)


class Choice(Value):
    """The layout of a ``Literal`` of words."""

    dtype = np.dtype(np.uint8)
    alignment = 1

    def __init__(self, words: tuple[str, ...]) -> None:
        self.words = words
        self.numba_type = _ChoiceType(f"Choice{words}", self)

    def index(self, word: str) -> int:
        """Return the number that stands for a word."""
        if word not in self.words:
            raise ValueError(f"{word!r} is not one of {self.words}")
        return self.words.index(word)

    def convert(self, source: Any, value: Any) -> Any:
        """Return a kernel's constant word, or its value of this type, as a byte."""
        if isinstance(source, types.StringLiteral):
            return _BYTE(self.index(source.literal_value))
        if source != self.numba_type:
            raise TypeError(f"cannot use {source} as {self.numba_type}")
        return value

    def read(self, memory: Memory, offset: int) -> Any:
        return self.words[memory.bytes[offset]]

    def write(self, memory: Memory, offset: int, value: Any) -> None:
        memory.bytes[offset] = self.index(value)

    def load(self, context: Any, builder: Any, address: Any) -> Any:
        return builder.load(address)

    def store(self, context: Any, builder: Any, address: Any, source: Any, value: Any) -> None:
        builder.store(self.convert(source, value), address)


@layout_rule
def _choices(hint: Any, _: tuple[Any, ...]) -> Layout | None:
    return Choice(get_args(hint)) if get_origin(hint) is Literal else None


@lower_cast(types.StringLiteral, _ChoiceType)
def _from_word(context: Any, builder: Any, word: Any, choice: Any, value: Any) -> Any:
    return choice.layout.convert(word, value)


def _define_comparison(function: Any, symbol: str) -> None:
    def result_type(choice: Any, other: Any) -> Any:
        comparable = other == choice or isinstance(other, types.StringLiteral)
        return types.boolean if isinstance(choice, _ChoiceType) and comparable else None

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        choice, other = signature.args
        return builder.icmp_unsigned(symbol, args[0], choice.layout.convert(other, args[1]))

    type_callable(function)(lambda _: result_type)
    lower_builtin(function, _ChoiceType, _ChoiceType)(lower)
    lower_builtin(function, _ChoiceType, types.StringLiteral)(lower)


_define_comparison(operator.eq, "==")
_define_comparison(operator.ne, "!=")
