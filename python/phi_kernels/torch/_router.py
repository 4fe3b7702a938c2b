"""An op's two routes to its kernel: direct, or through torch's dispatcher."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
from torch import is_grad_enabled
from torch._C import _any_requires_grad
from torch.autograd import forward_ad
from torch.compiler import is_dynamo_compiling

import phi_kernels
from phi_kernels.torch._direct import is_direct
from phi_kernels.torch._gradient import Gradient
from phi_kernels.torch._nodes import ListNode, Node
from phi_kernels.torch._spec import Op
from phi_kernels.torch._values import flatten, picker, regroup


class Router:
    """An op and its gradient."""

    def __init__(self, op: Op, gradient: Op | None) -> None:
        self.op = op
        self.gradient = Gradient(op, gradient)
        self.operator = getattr(torch.ops.phi_kernels, op.name).default
        self.has_one_output = len(op.outputs) == 1
        self._function = getattr(phi_kernels, op.name)
        self._pick_inputs = picker(op.inputs)
        self._has_lists = op.has_tensor_lists
        self._node = ListNode if self._has_lists else Node
        # Function.apply first looks for torch.func's wrappers, which a direct call never has.
        self._apply_directly = super(torch.autograd.Function, self._node).apply  # type: ignore[misc]

    def call(self, *args: Any) -> Any:
        """What a function of the package does with its converted arguments."""
        if is_dynamo_compiling():
            return self.operator(*args)
        inputs: Sequence[Any] = self._pick_inputs(args)
        if self._has_lists:
            inputs = flatten(inputs)[0]
        if not is_direct(inputs):
            return self.operator(*args)
        if is_grad_enabled() and _any_requires_grad(*inputs):
            return self._track(self._apply_directly, self._function, args, inputs)
        return self._function(*args)

    def autograd_kernel(self, keys: torch.DispatchKeySet, *args: Any) -> Any:
        """The operator's kernel for the Autograd key."""
        # torch's test would pass over a list that holds a None, so it gets the flat inputs.
        inputs = flatten(self._pick_inputs(args))[0]
        # In forward mode the node raises if an input has a tangent, which would otherwise be lost.
        if (is_grad_enabled() and _any_requires_grad(*inputs)) or forward_ad._current_level >= 0:
            return self._track(self._node.apply, partial(self._redispatch, keys), args, inputs)
        return self._redispatch(keys, *args)

    def _redispatch(self, keys: torch.DispatchKeySet, *args: Any) -> Any:
        with torch._C._AutoDispatchBelowAutograd():
            return self.operator.redispatch(keys & torch._C._after_autograd_keyset, *args)

    def _track(
        self,
        apply: Callable[..., Any],
        run: Callable[..., Any],
        args: tuple[Any, ...],
        inputs: Sequence[Any],
    ) -> Any:
        if not self._has_lists:
            return apply((self, run, args), *inputs)
        input_lengths = flatten(self._pick_inputs(args))[1]
        result_lengths: list[int | None] = []
        results = apply((self, run, args, input_lengths, result_lengths), *inputs)
        return self.op.pack(regroup(results, result_lengths))
