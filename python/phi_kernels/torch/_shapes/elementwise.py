"""Elementwise ops that have no formula, and ops that make a tensor from numbers."""

import math
from typing import Any

import torch
from torch import Tensor

from phi_kernels.torch._shapes.common import Rules, at_least, like, like_ordered, ordered_like


def _full(shape: list[int], _value: object, dtype: torch.dtype, place: torch.device) -> Tensor:
    return torch.empty(shape, dtype=dtype, device=place)


def _arange(start: Any, end: Any, step: Any, dtype: torch.dtype, place: torch.device) -> Tensor:
    if all(isinstance(number, (int, torch.SymInt)) for number in (start, end, step)):
        count = -((start - end) // step)
    else:
        count = math.ceil((end - start) / step)
    return torch.empty([at_least(count, 0)], dtype=dtype, device=place)


RULES: Rules = {
    "Cast": lambda x, dtype: ordered_like([x], dtype, x.shape),
    "CastGrad": lambda x, out_grad: ordered_like([out_grad], x.dtype, x.shape),
    "Full": _full,
    "Arange": _arange,
    "RoiFeatureBoost": like_ordered,
    "RoiFeatureBoostGrad": lambda x, scores, out_grad: (like_ordered(out_grad), like(scores)),
}
