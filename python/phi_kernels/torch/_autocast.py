"""The dtypes that ops work in under torch.autocast."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from phi_kernels.torch._promotion import widest_dtype
from phi_kernels.torch._spec import Op

# Their results need float32's range or precision. torch does the same for its own on a GPU.
_FLOAT32_OPS = {
    *("exp", "log", "pow", "elementwise_pow", "elementwise_pow_raw", "rsqrt", "softplus"),
    *("sum", "sum_raw", "prod", "logsumexp", "squared_distance"),
    *("softmax", "log_softmax", "segment_softmax"),
}
# Coordinates do not follow the dtype of the features.
_FLOAT32_ARGS = {"boxes"}

KEYS = ("AutocastCPU", "AutocastCUDA")
_KEY_SET = torch.DispatchKeySet(torch.DispatchKey.AutocastCPU).add(torch.DispatchKey.AutocastCUDA)


def applies_to(op: Op) -> bool:
    can_mix = len(op.inputs) > 1 or any(op.args[index].type != "Tensor" for index in op.inputs)
    return not op.is_gradient and (can_mix or op.name in _FLOAT32_OPS)


def _is_eligible(value: Any) -> bool:
    return isinstance(value, Tensor) and value.dtype in (torch.half, torch.bfloat16, torch.float32)


def _cast(value: Any, dtype: torch.dtype) -> Any:
    if isinstance(value, list):
        return [_cast(item, dtype) for item in value]
    return value.to(dtype) if _is_eligible(value) else value


def kernel(op: Op, operator: Callable[..., Any]) -> Callable[..., Any]:
    fixed = [i for i in op.inputs if op.name in _FLOAT32_OPS or op.args[i].name in _FLOAT32_ARGS]
    free = [i for i in op.inputs if i not in fixed]

    def run(*given: Any) -> Any:
        args = list(given)
        for index in fixed:
            args[index] = _cast(args[index], torch.float32)
        groups = [args[i] if isinstance(args[i], list) else [args[i]] for i in free]
        if floats := [item for group in groups for item in group if _is_eligible(item)]:
            dtype = widest_dtype(floats)
            for index in free:
                args[index] = _cast(args[index], dtype)
        with torch._C._ExcludeDispatchKeyGuard(_KEY_SET):
            return operator(*args)

    return run
