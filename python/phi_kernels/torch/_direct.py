"""When a call may go straight to the plain function, because the dispatcher would add nothing."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch._C import (
    _are_functorch_transforms_active,
    _dispatch_keys,
    _has_torch_function,
    _is_any_autocast_enabled,
    _is_tracing,
    _len_torch_dispatch_stack,
)
from torch._C._autograd import _profiler_enabled
from torch.autograd import forward_ad
from torch.compiler import is_dynamo_compiling


def _ordinary_keys() -> int:
    keys = torch.DispatchKeySet(torch.DispatchKey.ADInplaceOrView)
    for device in ("CPU", "CUDA"):
        for layer in ("", "Autograd", "Autocast"):
            keys = keys.add(getattr(torch.DispatchKey, layer + device))
    return int(keys.raw_repr())


# Those of subclasses, wrappers, other layouts and other devices.
_SPECIAL_KEYS = ~_ordinary_keys()


def is_direct(inputs: Sequence[Any]) -> bool:
    """Whether the inputs are ordinary tensors, and nothing is watching or changing calls."""
    if (
        is_dynamo_compiling()
        or _has_torch_function(inputs)
        or _len_torch_dispatch_stack()
        or _is_any_autocast_enabled()
        or _are_functorch_transforms_active()
        or _is_tracing()
        or _profiler_enabled()
        or forward_ad._current_level >= 0
    ):
        return False
    # With no tensor, the plain function could not tell that the call came from torch.
    has_tensor = False
    for x in inputs:
        if x is not None:
            if not isinstance(x, Tensor) or _dispatch_keys(x).raw_repr() & _SPECIAL_KEYS:
                return False
            has_tensor = True
    return has_tensor
