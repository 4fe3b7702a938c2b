"""One rule for every op that has a formula, and for its gradient."""

from collections.abc import Sequence
from typing import Any

import torch

from phi_kernels.torch._shapes.common import ordered_like
from phi_kernels.torch._shapes.reductions import reduced_shape
from phi_kernels.torch._spec import Formula, Op


def infer_formula(op: Op, formula: Formula, args: Sequence[Any]) -> Any:
    typed = args[formula.dtype_input]
    if formula.reduces and not op.is_gradient:
        return typed.new_empty(_result_shape(op, formula, args))
    # The gradient of a reduction's result is its last input, and is no model.
    inputs = op.inputs[:-1] if formula.reduces else op.inputs
    gradients_first = sorted(inputs, key=lambda index: not op.args[index].name.endswith("_grad"))
    return op.pack(
        [
            ordered_like(
                [args[index] for index in gradients_first],
                torch.bool if result.is_bool else typed.dtype,
                _result_shape(op, formula, args)
                if result.shaped_like is None
                else args[result.shaped_like].shape,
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
