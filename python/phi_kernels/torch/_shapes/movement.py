"""Joins, transpositions and gathers."""

import math

from torch import Tensor

from phi_kernels.torch._layout import has_channels_last
from phi_kernels.torch._shapes.common import (
    Rules,
    gradient_of,
    in_order,
    in_order_of,
    like_ordered,
    replace_axis,
    wrap_axis,
)


def _share_channels_last(parts: list[Tensor]) -> bool:
    # A part with one channel, or one cell, suits either order.
    return any(has_channels_last(part) for part in parts) and all(
        has_channels_last(part) or part.shape[1] < 2 or math.prod(part.shape[2:]) <= 1
        for part in parts
    )


def concat(parts: list[Tensor], axis: int) -> Tensor:
    axis = wrap_axis(axis, parts[0].ndim)
    shape = replace_axis(parts[0].shape, axis, sum(part.shape[axis] for part in parts))
    return in_order(_share_channels_last(parts), parts[0], shape)


def concat_grad(parts: list[Tensor], out_grad: Tensor, *_: object) -> list[Tensor]:
    return [in_order_of(out_grad, part.shape) for part in parts]


def stack(parts: list[Tensor], axis: int) -> Tensor:
    shape = list(parts[0].shape)
    shape.insert(wrap_axis(axis, len(shape) + 1), len(parts))
    return parts[0].new_empty(shape)


def stack_grad(parts: list[Tensor], out_grad: Tensor, *_: object) -> list[Tensor]:
    return [gradient_of(part, out_grad) for part in parts]


def _split(x: Tensor, sections: list[int], axis: int) -> list[Tensor]:
    rest = x.shape[wrap_axis(axis, x.ndim)] - sum(size for size in sections if size >= 0)
    return [in_order_of(x, replace_axis(x.shape, axis, rest if n < 0 else n)) for n in sections]


def _split_with_num(x: Tensor, num: int, axis: int) -> list[Tensor]:
    return _split(x, [x.shape[wrap_axis(axis, x.ndim)] // num] * int(num), axis)


def _unstack(x: Tensor, axis: int, _num: int) -> list[Tensor]:
    shape = replace_axis(x.shape, axis)
    return [x.new_empty(shape) for _ in range(x.shape[int(axis)])]


def _transpose(x: Tensor, perm: list[int]) -> Tensor:
    return x.new_empty([x.shape[wrap_axis(axis, x.ndim)] for axis in perm])


def _transpose_grad(out_grad: Tensor, perm: list[int]) -> Tensor:
    sources = [wrap_axis(axis, out_grad.ndim) for axis in perm]
    return _transpose(out_grad, [sources.index(axis) for axis in range(out_grad.ndim)])


def _expand(x: Tensor, shape: list[int]) -> Tensor:
    return x.new_empty([x.shape[i - len(shape)] if n < 0 else n for i, n in enumerate(shape)])


def _tile(x: Tensor, repeats: list[int]) -> Tensor:
    shape = [1] * (len(repeats) - x.ndim) + list(x.shape)
    repeats = [1] * (x.ndim - len(repeats)) + repeats
    return x.new_empty([size * times for size, times in zip(shape, repeats, strict=True)])


def _pad(x: Tensor, paddings: list[int], *_: object) -> Tensor:
    sides = zip(x.shape, paddings[::2], paddings[1::2], strict=True)
    return in_order_of(x, [size + before + after for size, before, after in sides])


RULES: Rules = {
    **dict.fromkeys(("Concat", "SplitGrad"), concat),
    **dict.fromkeys(("ConcatGrad", "AddNGrad"), concat_grad),
    **dict.fromkeys(("Stack", "UnstackGrad"), stack),
    **dict.fromkeys(("ExpandGrad", "TileGrad"), gradient_of),
    "StackGrad": stack_grad,
    "Split": _split,
    "SplitWithNum": _split_with_num,
    "Unstack": _unstack,
    "AddN": lambda parts: like_ordered(parts[0]),
    "Transpose": _transpose,
    "TransposeGrad": _transpose_grad,
    "Flip": like_ordered,
    "Expand": _expand,
    "Tile": _tile,
    "Pad": _pad,
    "PadGrad": lambda out_grad, paddings, _: _pad(out_grad, [-length for length in paddings]),
    "Gather": lambda x, index, axis: x.new_empty(replace_axis(x.shape, axis, *index.shape[:1])),
    "GatherGrad": lambda x, index, out_grad, axis: gradient_of(x, out_grad),
}
