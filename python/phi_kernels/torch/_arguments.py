"""From the forms that a function accepts to the one that its operator's schema takes."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

_PLAIN = (int, float, str, torch.SymInt, torch.SymFloat)
_SEQUENCES = (list, tuple, range)


def as_plain(value: Any) -> Any:
    """An array, or one of NumPy's scalars, as Python numbers."""
    if isinstance(value, _PLAIN) or not hasattr(value, "tolist"):
        return value
    if isinstance(value, Tensor) and value.requires_grad and torch.is_grad_enabled():
        raise RuntimeError(
            "an attribute has no gradient, but autograd tracks this one; detach() it"
        )
    return value.tolist()


def as_list(value: Any) -> list[Any]:
    if not isinstance(value, _SEQUENCES):
        value = as_plain(value)
        if not isinstance(value, _SEQUENCES):
            return [value]
    return list(map(as_plain, value))


def as_dtype(value: Any) -> torch.dtype | None:
    dtype = getattr(torch, value, value) if isinstance(value, str) else value
    if dtype is not None and not isinstance(dtype, torch.dtype):
        raise TypeError(f"expected a torch dtype or its name, got {value!r}")
    return dtype


def as_device(value: torch.device | str) -> torch.device:
    # A traced call must name its GPU, and "cuda" is whichever is current.
    return torch.empty(0, device=value).device


def widest_dtype(tensors: Sequence[Tensor]) -> torch.dtype:
    dtype = tensors[0].dtype
    for tensor in tensors[1:]:
        if tensor.dtype != dtype:
            dtype = torch.promote_types(dtype, tensor.dtype)
    return dtype


def promote(*operands: Any) -> Sequence[Tensor]:
    """Tensors of one dtype. The kernels would convert too, but unseen by autograd."""
    first = operands[0]
    for operand in operands:
        if not isinstance(operand, Tensor) or operand.dtype != first.dtype:
            return _convert([x if isinstance(x, Tensor) else as_plain(x) for x in operands])
    return operands


def _convert(operands: Sequence[Any]) -> list[Tensor]:
    tensors = [operand for operand in operands if isinstance(operand, Tensor)]
    dtype, device = (widest_dtype(tensors), tensors[0].device) if tensors else (torch.bool, "cpu")
    for operand in operands:
        if isinstance(operand, (float, torch.SymFloat)) and not dtype.is_floating_point:
            dtype = torch.float32
        elif isinstance(operand, (int, torch.SymInt)) and not isinstance(operand, bool):
            dtype = torch.int64 if dtype == torch.bool else dtype
    return [
        operand.to(dtype) if isinstance(operand, Tensor) else _number(operand, dtype, device)
        for operand in operands
    ]


def _number(value: Any, dtype: torch.dtype, device: torch.device | str) -> Tensor:
    # torch refuses every other number that does not fit, but wraps these.
    if dtype == torch.uint8 and value < 0:
        raise ValueError(f"{value} does not fit in uint8")
    return torch.full((), value, dtype=dtype, device=device)
