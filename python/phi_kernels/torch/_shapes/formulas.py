"""One rule for every op that has a formula, and for its gradient."""

from collections.abc import Sequence
from typing import Any

import torch

from phi_kernels.torch._shapes.reductions import reduced_shape
from phi_kernels.torch._spec import Formula, Op


def infer_formula(op: Op, formula: Formula, args: Sequence[Any]) -> Any:
    typed = args[formula.dtype_input]
    return op.pack(
        [
            typed.new_empty(
                _result_shape(op, formula, args)
                if result.shaped_like is None
                else args[result.shaped_like].shape,
                dtype=torch.bool if result.is_bool else typed.dtype,
            )
            for result in formula.results
        ]
    )


def _result_shape(op: Op, formula: Formula, args: Sequence[Any]) -> Any:
    named = {arg.name: value for arg, value in zip(op.args, args, strict=True)}
    shapes = [list(args[index].shape) for index in op.inputs]
    if formula.lines_up and named["axis"] >= 0:
        rank = max(len(shape) for shape in shapes)
        shapes = [shape + [1] * (rank - len(shape) - int(named["axis"])) for shape in shapes]
    whole = torch.broadcast_shapes(*shapes)
    return reduced_shape(whole, named["axis"], named["keepdim"]) if formula.reduces else whole
