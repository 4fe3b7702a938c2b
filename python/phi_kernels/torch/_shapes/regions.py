"""Regions of interest."""

from typing import Any

import torch
from torch import Tensor

from phi_kernels.torch._shapes.common import (
    Rules,
    given_or_dynamic,
    in_order_of,
    like,
    like_features,
)


def _pool(x: Tensor, boxes: Tensor, _counts: object, height: int, width: int, *_: object) -> Tensor:
    return in_order_of(x, [boxes.shape[0], x.shape[1], height, width])


def _pool_with_arg_max(*args: Any) -> tuple[Tensor, Tensor]:
    out = _pool(*args)
    return out, out.new_empty_strided(out.shape, out.stride(), dtype=torch.int32)


def _pool_grad(x: Tensor, *others: Any) -> tuple[Tensor, Tensor | None]:
    scores = others[-1]
    return like_features(x), None if scores is None else like(scores)


def _psroi_pool(
    x: Tensor, boxes: Tensor, _counts: object, height: int, width: int, channels: int, _scale: float
) -> Tensor:
    return in_order_of(x, [boxes.shape[0], channels, height, width])


RULES: Rules = {
    **dict.fromkeys(("RoiAlignGrad", "RoiPoolGrad"), _pool_grad),
    "RoiAlign": _pool,
    "RoiPool": _pool_with_arg_max,
    "PsroiPool": _psroi_pool,
    "PsroiPoolGrad": like_features,
    "MultilevelRoiAlign": lambda levels, *others: _pool(levels[0], *others),
    "MultilevelRoiAlignGrad": lambda levels, *_: [like_features(level) for level in levels],
    "Nms": lambda x, threshold, size: x.new_empty([given_or_dynamic(size)], dtype=torch.int64),
}
