"""Mixed operands as tensors of one dtype. The kernels would convert too, but unseen by autograd."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from phi_kernels.torch._arguments import as_plain


def widest_dtype(tensors: Sequence[Tensor]) -> torch.dtype:
    dtype = tensors[0].dtype
    for tensor in tensors[1:]:
        if tensor.dtype != dtype:
            dtype = torch.promote_types(dtype, tensor.dtype)
    return dtype


def promote(*operands: Any, beside: Tensor | None = None) -> Sequence[Tensor]:
    """If all are numbers, they go to the device of the op's other input, `beside`."""
    first = operands[0]
    for operand in operands:
        if not isinstance(operand, Tensor) or operand.dtype != first.dtype:
            return _convert([x if isinstance(x, Tensor) else as_plain(x) for x in operands], beside)
    return operands


def _convert(operands: Sequence[Any], beside: Tensor | None) -> list[Tensor]:
    tensors = [operand for operand in operands if isinstance(operand, Tensor)]
    dtype = widest_dtype(tensors) if tensors else torch.bool
    device = tensors[0].device if tensors else getattr(beside, "device", "cpu")
    for operand in operands:
        if isinstance(operand, (float, torch.SymFloat)):
            dtype = dtype if dtype.is_floating_point or dtype.is_complex else torch.float32
        elif isinstance(operand, (int, torch.SymInt)) and not isinstance(operand, bool):
            dtype = torch.int64 if dtype == torch.bool else dtype
    return [
        operand.to(dtype) if isinstance(operand, Tensor) else _number(operand, dtype, device)
        for operand in operands
    ]


def _number(value: Any, dtype: torch.dtype, device: torch.device | str) -> Tensor:
    # torch refuses every other integer that does not fit, but wraps these.
    if dtype == torch.uint8 and value < 0:
        raise ValueError(f"{value} does not fit in uint8")
    if dtype.is_floating_point and dtype != torch.float64:
        limits = torch.finfo(dtype)
        if _is_lost(value, limits):
            raise ValueError(
                f"the number {value} would become 0 or inf in {dtype}; cast the tensor"
            )
        # torch may refuse a number that only rounds to the largest.
        if limits.max < abs(value) < math.inf:
            value = math.copysign(limits.max, value)
    return torch.full((), value, dtype=dtype, device=device)


def _is_lost(value: Any, limits: torch.finfo) -> bool:
    """Whether it rounds to infinity or to 0."""
    overflow = limits.max / (1 - limits.eps / 2) * (1 - limits.eps / 4)
    return bool(0 < abs(value) <= limits.tiny * limits.eps / 2 or overflow <= abs(value) < math.inf)
