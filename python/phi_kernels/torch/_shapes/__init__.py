"""The shapes, strides and dtypes of results, for tensors that have no values.

A rule is the twin of an InferMeta function, and takes all the arguments of its op. Sizes may be
symbols. A rule need not check its arguments: the kernel does, when the compiled code runs.
"""

from collections.abc import Sequence
from typing import Any

from phi_kernels.torch._shapes import arrays, elementwise, movement, reductions, regions, slices
from phi_kernels.torch._shapes.formulas import infer_formula
from phi_kernels.torch._spec import Formula, Op

RULES = {
    f"{name}InferMeta": rule
    for family in (arrays, elementwise, movement, reductions, regions, slices)
    for name, rule in family.RULES.items()
}


def infer(op: Op, args: Sequence[Any]) -> Any:
    if isinstance(op.shapes, Formula):
        return infer_formula(op, op.shapes, args)
    if op.shapes not in RULES:
        raise NotImplementedError(
            f"phi_kernels.torch.{op.name} runs eagerly only: to compile or export it, "
            f"add a shape rule for {op.shapes} to phi_kernels/torch/_shapes"
        )
    return RULES[op.shapes](*args)
