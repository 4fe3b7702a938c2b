"""What the rules share."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import torch
from torch import Tensor
from torch.fx.experimental.symbolic_shapes import statically_known_true

from phi_kernels.torch._layout import has_channels_last

# By the name of the InferMeta function, less that ending.
Rules: TypeAlias = dict[str, Callable[..., Any]]
Shape: TypeAlias = Sequence[int]


def like(x: Tensor, *_: object) -> Tensor:
    return x.new_empty(x.shape)


def gradient_of(x: Tensor, out_grad: Tensor, *_: object) -> Tensor:
    return out_grad.new_empty(x.shape)


def in_order(channels_last: bool, x: Tensor, shape: Shape) -> Tensor:
    """A new tensor of x's dtype and device."""
    if not channels_last:
        return x.new_empty(shape)
    order = torch.channels_last if len(shape) == 4 else torch.channels_last_3d
    return torch.empty(shape, dtype=x.dtype, device=x.device, memory_format=order)


def in_order_of(x: Tensor, shape: Shape) -> Tensor:
    return in_order(has_channels_last(x), x, shape)


def like_features(x: Tensor, *_: object) -> Tensor:
    return in_order_of(x, x.shape)


def ordered_like(models: Sequence[Tensor], dtype: torch.dtype, shape: Shape) -> Tensor:
    """As InOrderOf in phi/infermeta/axis_order.h."""
    long = [axis for axis, size in enumerate(shape) if not statically_known_true(size == 1)]
    order = list(range(len(shape)))
    for x in models:
        # Tuples compare their items before their lengths, which would add a guard on sizes.
        fits = x.ndim == len(shape) and tuple(x.shape) == tuple(shape)
        if fits and all(x.stride(axis) != 0 for axis in long):
            outermost_first = iter(sorted(long, key=lambda axis: -x.stride(axis)))
            order = [next(outermost_first) if axis in long else axis for axis in order]
            break
    return torch.empty_permuted(shape, order, dtype=dtype, device=models[0].device)


def like_ordered(x: Tensor, *_: object) -> Tensor:
    return ordered_like([x], x.dtype, x.shape)


def wrap_axis(axis: int, rank: int) -> int:
    if not -rank <= axis < rank:
        raise ValueError(f"axis must lie in [{-rank}, {rank}), got {axis}")
    return int(axis) % rank


def replace_axis(shape: Shape, axis: int, *lengths: int) -> list[int]:
    axis = wrap_axis(axis, len(shape))
    return [*shape[:axis], *lengths, *shape[axis + 1 :]]


def at_least(size: int, lowest: int) -> Any:
    """Adds no guard, and keeps the expression plain where the symbols' ranges decide."""
    if statically_known_true(size >= lowest):
        return size
    return lowest if statically_known_true(size <= lowest) else torch.sym_max(size, lowest)


def at_most(size: int, highest: int) -> Any:
    if statically_known_true(size <= highest):
        return size
    return highest if statically_known_true(size >= highest) else torch.sym_min(size, highest)


def given_or_dynamic(size: int) -> Any:
    """A negative size means that the data decides."""
    return torch.library.get_ctx().new_dynamic_size() if size < 0 else size
