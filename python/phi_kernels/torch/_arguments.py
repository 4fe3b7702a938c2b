"""From the forms that a function accepts to the one that its operator's schema takes."""

from typing import Any

import torch
from torch import Tensor

from phi_kernels._hosts import dtype_name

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


def as_number(value: Any) -> Any:
    """An array of one element stands for that element."""
    plain = as_plain(value)
    is_one = isinstance(plain, list) and len(plain) == 1 and not isinstance(value, list)
    return plain[0] if is_one else plain


def as_list(value: Any) -> list[Any]:
    if not isinstance(value, _SEQUENCES):
        value = as_plain(value)
        if not isinstance(value, _SEQUENCES):
            return [value]
    return list(map(as_plain, value))


def as_dtype(value: Any) -> torch.dtype | None:
    if value is None or isinstance(value, torch.dtype):
        return value
    dtype = getattr(torch, value if isinstance(value, str) else dtype_name(value), None)
    if not isinstance(dtype, torch.dtype):
        raise TypeError(f"expected a dtype or its name, got {value!r}")
    return dtype


def as_device(value: torch.device | str) -> torch.device:
    # A traced call must name its GPU, and "cuda" is whichever is current.
    return torch.empty(0, device=value).device
