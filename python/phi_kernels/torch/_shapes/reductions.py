"""Reductions, softmax and segments."""

import torch
from torch import Tensor

from phi_kernels.torch._shapes.common import (
    Rules,
    Shape,
    at_least,
    given_or_dynamic,
    like,
    like_ordered,
    replace_axis,
    wrap_axis,
)


def reduced_shape(shape: Shape, axes: list[int], keepdim: bool) -> list[int]:
    reduced = [wrap_axis(axis, max(len(shape), 1)) for axis in axes] or range(len(shape))
    if keepdim:
        return [1 if axis in reduced else size for axis, size in enumerate(shape)]
    return [size for axis, size in enumerate(shape) if axis not in reduced]


def _reduce(
    x: Tensor,
    axes: list[int],
    keepdim: bool,
    reduce_all: bool = False,
    dtype: torch.dtype | None = None,
) -> Tensor:
    return x.new_empty(reduced_shape(x.shape, [] if reduce_all else axes, keepdim), dtype=dtype)


def _sum(
    x: Tensor, axes: list[int], keepdim: bool, reduce_all: bool, dtype: torch.dtype | None = None
) -> Tensor:
    own = x.dtype if x.is_floating_point() else torch.int64
    return _reduce(x, axes, keepdim, reduce_all, dtype or own)


def _reduce_slice(data: Tensor, indices: Tensor, axis: int) -> Tensor:
    ranges = indices.shape[0] if indices.ndim == 2 else at_least(indices.shape[0] - 1, 0)
    return data.new_empty(replace_axis(data.shape, axis, ranges))


def _segment_pool(x: Tensor, _ids: Tensor, _pooltype: str, count: int) -> tuple[Tensor, Tensor]:
    count = given_or_dynamic(count)
    return x.new_empty(replace_axis(x.shape, 0, count)), x.new_empty([count, 1], dtype=torch.int64)


RULES: Rules = {
    **dict.fromkeys(("Reduce", "ReduceRaw", "Extreme", "ExtremeRaw"), _reduce),
    **dict.fromkeys(("SumRaw", "Prod"), _sum),
    **dict.fromkeys(("ReduceGrad", "Softmax", "SoftmaxGrad"), like_ordered),
    "SumGrad": like,
    **dict.fromkeys(("ReduceSliceGrad", "SegmentPoolGrad", "SegmentSoftmax"), like),
    "Sum": lambda x, axes, dtype, keepdim: _sum(x, axes, keepdim, False, dtype),
    "Truth": lambda x, axes, keepdim: _reduce(x, axes, keepdim, dtype=torch.bool),
    "ArgExtreme": lambda x, axis, *others: _reduce(x, [axis], *others),
    "ReduceSlice": _reduce_slice,
    "SegmentPool": _segment_pool,
    "SegmentSoftmaxGrad": lambda boundaries, out, out_grad: like(out),
    "SegmentBroadcast": lambda x, boundaries, length: x.new_empty(replace_axis(x.shape, 0, length)),
    "SegmentBroadcastGrad": lambda x, boundaries, out_grad: out_grad.new_empty(x.shape),
    "WeightedGatherSum": lambda x, weight, index, boundaries: _reduce_slice(x, boundaries, 0),
    "WeightedGatherSumGrad": lambda x, w, *others: (x.new_empty(x.shape), w.new_empty(w.shape)),
}
