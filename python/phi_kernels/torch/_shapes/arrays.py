"""Ops on a TensorArray, in which None is an unwritten entry."""

from typing import Any, TypeAlias

import torch
from torch import Tensor

from phi_kernels.torch._shapes import movement
from phi_kernels.torch._shapes.common import Rules, like

Array: TypeAlias = list[Tensor | None]


def _written(array: Array) -> list[Tensor]:
    return [entry for entry in array if entry is not None]


def _read(array: Array, index: int) -> Tensor:
    entry = array[int(index)]
    if entry is None:
        raise RuntimeError(f"entry {index} of the array is not written")
    return like(entry)


def _strided_slice(
    array: Array, _axes: object, starts: list[int], ends: list[int], steps: list[int], *_: object
) -> Array:
    chosen = range(len(array))[int(starts[0]) : int(ends[0]) : int(steps[0])]
    return [_read(array, index) for index in chosen]


def _gradient(array: Array, out_grad: Tensor | Array, *_: object) -> Array:
    typed = _written(out_grad) + _written(array) if isinstance(out_grad, list) else [out_grad]
    return [None if entry is None else typed[0].new_empty(entry.shape) for entry in array]


def _length(array: Array) -> Tensor:
    device = next((entry.device for entry in _written(array)), "cpu")
    return torch.empty([1], dtype=torch.int64, device=device)


def _to_tensor(array: list[Tensor], axis: int, use_stack: bool) -> tuple[Tensor, Tensor]:
    out = (movement.stack if use_stack else movement.concat)(array, axis)
    return out, out.new_empty([len(array)], dtype=torch.int32)


def _to_tensor_grad(array: list[Tensor], out_grad: Tensor, _axis: int, use_stack: bool) -> Any:
    return (movement.stack_grad if use_stack else movement.concat_grad)(array, out_grad)


RULES: Rules = {
    **dict.fromkeys(("SliceArrayGrad", "StridedSliceArrayGrad"), _gradient),
    **dict.fromkeys(("SliceArrayDenseGrad", "ArrayReadGrad"), _gradient),
    "SliceArray": lambda array, starts, ends: _strided_slice(array, [0], starts, ends, [1]),
    "SliceArrayDense": lambda array, starts: _read(array, starts[0]),
    "StridedSliceArray": _strided_slice,
    "ArrayRead": _read,
    "ArrayLength": _length,
    "ArrayToTensor": _to_tensor,
    "TensorToArray": _to_tensor_grad,
    # These are shown an array of one entry.
    **dict.fromkeys(("ArrayWrite", "ArrayReadGradAdd"), lambda array, x, index: [like(x)]),
    "ArrayWriteGrad": lambda x, out_grad, index: ([None], like(x)),
}
