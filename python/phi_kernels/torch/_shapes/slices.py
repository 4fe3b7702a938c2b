"""Slices of a tensor, and assignment to them."""

from collections.abc import Sequence
from typing import Any

from torch import Tensor

from phi_kernels.torch._shapes.common import Rules, at_least, at_most, gradient_of, like, wrap_axis

# No axis is this long, though the range of a symbol does not say so.
_BEYOND = 2**59


def _clip(bound: int, size: int, lowest: int) -> Any:
    if isinstance(bound, int) and abs(bound) >= _BEYOND:
        return lowest if bound < 0 else size + lowest
    return at_least(bound + size, lowest) if bound < 0 else at_most(bound, size + lowest)


def _length(size: int, start: int, end: int, step: int) -> Any:
    lowest, sign = (-1, -1) if step < 0 else (0, 1)
    distance = at_least(sign * (_clip(end, size, lowest) - _clip(start, size, lowest)), 0)
    return (distance + sign * step - 1) // (sign * step)


def _strided_slice(
    x: Tensor,
    axes: Sequence[int],
    starts: list[int],
    ends: list[int],
    steps: list[int],
    _infer_flags: object = None,
    decrease_axis: Sequence[int] = (),
) -> Tensor:
    shape = list(x.shape)
    for axis, start, end, step in zip(axes, starts, ends, steps, strict=True):
        axis = wrap_axis(axis, x.ndim)
        shape[axis] = _length(shape[axis], start, end, step)
    dropped = [wrap_axis(axis, x.ndim) for axis in decrease_axis]
    return x.new_empty([size for axis, size in enumerate(shape) if axis not in dropped])


def _slice(x: Tensor, axes: list[int], starts: list[int], ends: list[int], *others: Any) -> Tensor:
    return _strided_slice(x, axes, starts, ends, [1] * len(axes), *others)


def _caffe2_slice(x: Tensor, starts: list[int], ends: list[int]) -> Tensor:
    def from_end(bounds: list[int]) -> list[int]:
        return [x.shape[axis] + 1 + at if at < 0 else at for axis, at in enumerate(bounds)]

    return _slice(x, list(range(len(starts))), from_end(starts), from_end(ends))


RULES: Rules = {
    **dict.fromkeys(("StridedSlice", "StridedSliceRaw"), _strided_slice),
    **dict.fromkeys(("SliceGrad", "StridedSliceGrad", "StridedSliceRawGrad"), gradient_of),
    **dict.fromkeys(("SetValue", "SetValueWithTensor", "SetValueWithScalarGrad"), like),
    "Slice": _slice,
    "StridedSliceGradAdd": like,
    "Caffe2Slice": _caffe2_slice,
    "Caffe2SliceGrad": gradient_of,
    "SetValueGrad": lambda values, out_grad, *_: (like(out_grad), gradient_of(values, out_grad)),
}
