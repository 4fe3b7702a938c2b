"""An op's two routes to its kernel, and the node that either leaves in autograd's graph."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor, is_grad_enabled
from torch._C import _any_requires_grad
from torch.autograd import forward_ad
from torch.compiler import is_dynamo_compiling

import phi_kernels
from phi_kernels.torch._direct import is_direct
from phi_kernels.torch._gradient import Gradient
from phi_kernels.torch._outline import outline_of, shared_stand_in, stand_in, zeros
from phi_kernels.torch._spec import Op
from phi_kernels.torch._values import flatten, picker, regroup


class Link:
    """An op and its gradient."""

    def __init__(self, op: Op, gradient: Op | None) -> None:
        self.op = op
        self.gradient = Gradient(op, gradient)
        self.operator = getattr(torch.ops.phi_kernels, op.name).default
        self.has_one_output = len(op.outputs) == 1
        self._function = getattr(phi_kernels, op.name)
        self._pick_inputs = picker(op.inputs)
        self._has_lists = op.has_tensor_lists
        self._node = _ListNode if self._has_lists else _Node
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


def _filled(grads: Sequence[Any], outlines: Sequence[Any]) -> list[Any]:
    """A result that nothing used has a gradient of zeros, if it has an outline."""
    return [
        zeros(outline) if grad is None and outline is not None else grad
        for grad, outline in zip(grads, outlines, strict=True)
    ]


class _Node(torch.autograd.Function):  # type: ignore[misc]
    """For an op whose inputs and results are single tensors."""

    @staticmethod
    def forward(ctx: Any, call: tuple[Any, ...], *_inputs: Tensor | None) -> Any:
        link, run, args = call
        gradient, returned = link.gradient, run(*args)
        if link.has_one_output:
            values, result_outlines = (*args, returned), None
        else:
            values = (*args, *returned)
            pairs = zip(returned, gradient.takes, strict=True)
            result_outlines = [outline_of(x) if takes else None for x, takes in pairs]
        outlines = tuple(map(outline_of, gradient.pick_outlined(values)))
        ctx.kept = link, outlines, gradient.pick_attributes(values), result_outlines
        ctx.save_for_backward(*gradient.pick_saved(values))
        ctx.set_materialize_grads(False)
        return returned

    @staticmethod
    def backward(ctx: Any, *grads: Tensor | None) -> tuple[Any, ...]:
        link, outlines, attributes, result_outlines = ctx.kept
        needs = ctx.needs_input_grad
        if grads[0] is None and all(grad is None for grad in grads):
            return (None,) * len(needs)
        if result_outlines:
            link.gradient.refuse_untaken(grads)
            grads = tuple(_filled(grads, result_outlines))
        tensors = grads + ctx.saved_tensors
        # With create_graph, the operator leaves a node that refuses a second backward pass.
        direct = not is_grad_enabled() and is_direct(tensors)
        known = (*tensors, *map(shared_stand_in if direct else stand_in, outlines), *attributes)
        return None, *link.gradient.run(known, needs[1:], direct)

    @staticmethod
    def jvp(ctx: Any, *_tangents: Tensor | None) -> None:
        raise NotImplementedError(f"phi_kernels.torch.{ctx.kept[0].op.name} has no forward mode")


class _ListNode(_Node):
    """For an op with lists of tensors, which autograd is shown one tensor at a time."""

    @staticmethod
    def forward(ctx: Any, call: tuple[Any, ...], *_inputs: Tensor | None) -> Any:
        link, run, args, input_lengths, result_lengths = call
        gradient, results = link.gradient, link.op.unpack(run(*args))
        values = (*args, *results)
        flat_results, lengths = flatten(results)
        result_lengths += lengths  # The caller reads it.
        # A lone result's gradient is never filled in.
        result_outlines = len(flat_results) > 1 and [
            outline_of(x) if takes else None
            for result, takes in zip(results, gradient.takes, strict=True)
            for x in flatten([result])[0]
        ]
        outlined, outlined_lengths = flatten(gradient.pick_outlined(values))
        saved, saved_lengths = flatten(gradient.pick_saved(values))
        outlines = tuple(map(outline_of, outlined))
        ctx.kept = link, outlines, gradient.pick_attributes(values), result_outlines
        ctx.lengths = input_lengths, [*lengths, *saved_lengths, *outlined_lengths]
        ctx.save_for_backward(*saved)
        ctx.set_materialize_grads(False)
        return tuple(flat_results)

    @staticmethod
    def backward(ctx: Any, *grads: Tensor | None) -> tuple[Any, ...]:
        link, outlines, attributes, result_outlines = ctx.kept
        input_lengths, known_lengths = ctx.lengths
        if all(grad is None for grad in grads):
            return (None,) * len(ctx.needs_input_grad)
        tensors = [*(_filled(grads, result_outlines) if result_outlines else grads)]
        tensors += ctx.saved_tensors
        direct = not is_grad_enabled() and is_direct(tensors)
        tensors += map(shared_stand_in if direct else stand_in, outlines)
        known = regroup(tensors, known_lengths)
        link.gradient.refuse_untaken(known[: len(link.op.outputs)])

        needs = regroup(ctx.needs_input_grad[1:], input_lengths)
        wanted = tuple(any(need) if isinstance(need, list) else need for need in needs)
        found = link.gradient.run((*known, *attributes), wanted, direct)
        input_grads: list[Tensor | None] = [None]
        for grad, need in zip(found, needs, strict=True):
            if isinstance(need, list):
                input_grads += [grad[i] if one else None for i, one in enumerate(need)]
            else:
                input_grads.append(grad)
        return tuple(input_grads)
