"""Calls whose results share memory with their inputs, which those of an operator may not."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from phi_kernels.torch._spec import TENSOR_ARRAY, Op

# As in the kernels.
_MOST_ENTRIES = 2**20


def at_entry(op: Op, operator: Callable[..., Any], *args: Any) -> Any:
    """Shows the operator one entry of each TensorArray, and puts the others back afterwards."""
    assert op.entry is not None
    entry = args[op.entry]
    if not 0 <= entry < _MOST_ENTRIES:
        return operator(*args)  # The kernel has the words for this fault.
    edits = any(output.type == TENSOR_ARRAY for output in op.outputs)
    shown = list(args)
    shown[op.entry] = 0
    for index, arg in enumerate(op.args):
        if arg.type == TENSOR_ARRAY:
            shown[index] = [args[index][entry] if entry < len(args[index]) else None]
            if not edits and shown[index][0] is None:
                return operator(*args)  # And for this one.
    results = list(op.unpack(operator(*shown)))
    for index, output in enumerate(op.outputs):
        if output.type == TENSOR_ARRAY and output.overwrites is not None:
            results[index] = _with_entry(args[output.overwrites], entry, results[index][0])
    return op.pack(results)


def _with_entry(
    array: list[Tensor | None], entry: int, value: Tensor | None
) -> list[Tensor | None]:
    if value is None and entry >= len(array):
        return list(array)
    return [*array[:entry], *[None] * (entry - len(array)), value, *array[entry + 1 :]]


def in_place(op: Op, function: Callable[..., Any], *args: Any) -> Any:
    """Computes new results, and copies them into the inputs that they replace."""
    if torch._C._is_any_autocast_enabled():
        # The result must have its input's dtype.
        with torch.autocast("cpu", enabled=False), torch.autocast("cuda", enabled=False):
            return _in_place(op, function, args)
    return _in_place(op, function, args)


def _in_place(op: Op, function: Callable[..., Any], args: tuple[Any, ...]) -> Any:
    given = list(args)
    if op.gradient is not None and torch.is_grad_enabled():
        # The gradient may need the values that are about to be lost.
        for output in op.outputs:
            if output.type == "Tensor" and output.overwrites is not None:
                given[output.overwrites] = args[output.overwrites].clone()
    results = list(op.unpack(function(*given)))
    for index, output in enumerate(op.outputs):
        if output.overwrites is not None:
            results[index] = _overwrite(op, args[output.overwrites], results[index])
    return op.pack(results)


def _overwrite(op: Op, target: Any, result: Any) -> Any:
    if not isinstance(target, Tensor):
        target[:] = result
        return target
    if result.dtype != target.dtype:
        raise TypeError(f"{op.name}_: the result is {result.dtype}, but the input {target.dtype}")
    if result.shape != target.shape:
        raise ValueError(f"{op.name}_: the result has {result.shape}, but the input {target.shape}")
    return target.copy_(result)
