"""Makes each op an operator of torch.ops.phi_kernels."""

import importlib
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch

import phi_kernels
from phi_kernels.torch import _autocast
from phi_kernels.torch._router import Router
from phi_kernels.torch._spec import TENSOR_ARRAY, Op

# The operators last as long as this object.
_LIBRARY = torch.library.Library("phi_kernels", "DEF")
# The strides of a result follow those of the inputs, so a compiler must not change them.
_TAGS = (torch.Tag.pt2_compliant_tag, torch.Tag.needs_exact_strides)


def _schema(op: Op) -> str:
    params = [f"{arg.type} {arg.name}" for arg in op.args]
    if op.can_skip_outputs:
        params.append("int[] skipped_outputs=[]")
    results = ", ".join(output.type for output in op.outputs)
    if not op.is_gradient:
        # Only gradients leave entries unwritten, and torch.export cannot save such a result.
        results = results.replace(TENSOR_ARRAY, "Tensor[]")
    return f"{op.name}({', '.join(params)}) -> ({results})"


def _split(op: Op, args: Sequence[Any]) -> tuple[Sequence[Any], Sequence[int]]:
    """The op's own arguments, and the outputs to skip."""
    count = len(op.args)
    return args[:count], args[count] if len(args) > count else ()


def _without(op: Op, returned: Any, skipped: Sequence[int]) -> Any:
    results = list(op.unpack(returned))
    for index in skipped:
        results[index] = None if op.outputs[index].type == "Tensor" else []
    return op.pack(results)


def _kernel(op: Op) -> Callable[..., Any]:
    function: Callable[..., Any] = getattr(phi_kernels, op.name)

    def skipping(*given: Any) -> Any:
        args, skipped = _split(op, given)
        left_out = {op.outputs[index].name: False for index in skipped}
        return _without(op, function(*args, **left_out), skipped)

    def on_lists(*args: Any) -> Any:
        # A call with no tensor in its lists has nothing to show that it came from torch.
        return torch.as_tensor(function(*args))

    if op.can_skip_outputs:
        return skipping
    takes_lists = all(op.args[index].type == TENSOR_ARRAY for index in op.inputs)
    return on_lists if takes_lists and [out.type for out in op.outputs] == ["Tensor"] else function


def _fake_kernel(op: Op, *given: Any) -> Any:
    # The rules import sympy, which is slow, and which eager calls do not need.
    shapes = importlib.import_module("phi_kernels.torch._shapes")
    args, skipped = _split(op, given)
    return _without(op, shapes.infer(op, args), skipped)


def register(ops: dict[str, Op]) -> dict[str, Callable[..., Any]]:
    """Returns, by name, what to call with the arguments of each operator."""
    calls: dict[str, Callable[..., Any]] = {}
    for op in ops.values():
        _LIBRARY.define(_schema(op), tags=_TAGS)
        router = Router(op, ops[op.gradient] if op.gradient else None)
        _LIBRARY.impl(op.name, _kernel(op), "CompositeExplicitAutograd")
        _LIBRARY.impl(op.name, router.autograd_kernel, "Autograd", with_keyset=True)
        torch.library.register_fake(router.operator, partial(_fake_kernel, op), lib=_LIBRARY)
        if _autocast.applies_to(op):
            for key in _autocast.KEYS:
                _LIBRARY.impl(op.name, _autocast.kernel(op, router.operator), key)
        calls[op.name] = router.call
    return calls
