"""The order of axes in memory, decided as in phi/infermeta/axis_order.h."""

from torch import Tensor


def has_channels_last(x: Tensor) -> bool:
    if x.ndim not in (4, 5) or x.shape[1] < 2:
        return False
    innermost = x.ndim - 1
    while innermost > 1 and x.shape[innermost] < 2:
        innermost -= 1
    return bool(0 < x.stride(1) < x.stride(innermost))
