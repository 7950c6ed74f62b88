"""What kernels are written with. This package knows no physics, and alone touches numba."""

from sim.jit import choices as choices  # Importing it adds its layout rule.
from sim.jit.compiler import inline, subroutine, value_type
from sim.jit.crew import Crew, share_out
from sim.jit.kernels import hot_kernel, kernel
from sim.jit.lanes import (
    WIDTH,
    Lanes,
    Real,
    bits_of,
    lowest_bit,
    maximum,
    minimum,
    sqrt,
    where,
    with_lane,
)
from sim.jit.layout import Float32, Int32
from sim.jit.packed import Packed, gather, scatter
from sim.jit.pipeline import Component, Pipeline, Stage, invoke, link
from sim.jit.records import UNSTORED, Record
from sim.jit.snapshot import Scratch, State
from sim.jit.spans import Array, Span, clear, part_of, prefetch, raw_scratch, scratch
from sim.jit.tables import Table, call_with_room, push, reserve, resize

__all__ = [
    "UNSTORED",
    "WIDTH",
    "Array",
    "Component",
    "Crew",
    "Float32",
    "Int32",
    "Lanes",
    "Packed",
    "Pipeline",
    "Real",
    "Record",
    "Scratch",
    "Span",
    "Stage",
    "State",
    "Table",
    "bits_of",
    "call_with_room",
    "clear",
    "gather",
    "hot_kernel",
    "inline",
    "invoke",
    "kernel",
    "link",
    "lowest_bit",
    "maximum",
    "minimum",
    "part_of",
    "prefetch",
    "push",
    "raw_scratch",
    "reserve",
    "resize",
    "scatter",
    "scratch",
    "share_out",
    "sqrt",
    "subroutine",
    "value_type",
    "where",
    "with_lane",
]
