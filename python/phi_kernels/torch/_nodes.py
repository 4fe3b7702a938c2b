"""The node that a call leaves in autograd's graph."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, is_grad_enabled

from phi_kernels.torch._direct import is_direct
from phi_kernels.torch._outline import outline_of, shared_stand_in, stand_in, zeros
from phi_kernels.torch._values import flatten, regroup


def _filled(grads: Sequence[Any], outlines: Sequence[Any]) -> list[Any]:
    """A result that nothing used has a gradient of zeros, if it has an outline."""
    return [
        zeros(outline) if grad is None and outline is not None else grad
        for grad, outline in zip(grads, outlines, strict=True)
    ]


class Node(torch.autograd.Function):  # type: ignore[misc]
    """For an op whose inputs and results are single tensors."""

    @staticmethod
    def forward(ctx: Any, call: tuple[Any, ...], *_inputs: Tensor | None) -> Any:
        router, run, args = call
        gradient, returned = router.gradient, run(*args)
        if router.has_one_output:
            values, result_outlines = (*args, returned), None
        else:
            values = (*args, *returned)
            pairs = zip(returned, gradient.takes, strict=True)
            result_outlines = [outline_of(x) if takes else None for x, takes in pairs]
        outlines = tuple(map(outline_of, gradient.pick_outlined(values)))
        ctx.kept = router, outlines, gradient.pick_attributes(values), result_outlines
        ctx.save_for_backward(*gradient.pick_saved(values))
        ctx.set_materialize_grads(False)
        return returned

    @staticmethod
    def backward(ctx: Any, *grads: Tensor | None) -> tuple[Any, ...]:
        router, outlines, attributes, result_outlines = ctx.kept
        needs = ctx.needs_input_grad
        if grads[0] is None and all(grad is None for grad in grads):
            return (None,) * len(needs)
        if result_outlines:
            router.gradient.refuse_untaken(grads)
            grads = tuple(_filled(grads, result_outlines))
        tensors = grads + ctx.saved_tensors
        # With create_graph, the operator leaves a node that refuses a second backward pass.
        direct = not is_grad_enabled() and is_direct(tensors)
        known = (*tensors, *map(shared_stand_in if direct else stand_in, outlines), *attributes)
        return None, *router.gradient.run(known, needs[1:], direct)

    @staticmethod
    def jvp(ctx: Any, *_tangents: Tensor | None) -> None:
        raise NotImplementedError(f"phi_kernels.torch.{ctx.kept[0].op.name} has no forward mode")


class ListNode(Node):
    """For an op with lists of tensors, which autograd is shown one tensor at a time."""

    @staticmethod
    def forward(ctx: Any, call: tuple[Any, ...], *_inputs: Tensor | None) -> Any:
        router, run, args, input_lengths, result_lengths = call
        gradient, results = router.gradient, router.op.unpack(run(*args))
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
        ctx.kept = router, outlines, gradient.pick_attributes(values), result_outlines
        ctx.lengths = input_lengths, [*lengths, *saved_lengths, *outlined_lengths]
        ctx.save_for_backward(*saved)
        ctx.set_materialize_grads(False)
        return tuple(flat_results)

    @staticmethod
    def backward(ctx: Any, *grads: Tensor | None) -> tuple[Any, ...]:
        router, outlines, attributes, result_outlines = ctx.kept
        input_lengths, known_lengths = ctx.lengths
        if all(grad is None for grad in grads):
            return (None,) * len(ctx.needs_input_grad)
        tensors = [*(_filled(grads, result_outlines) if result_outlines else grads)]
        tensors += ctx.saved_tensors
        direct = not is_grad_enabled() and is_direct(tensors)
        tensors += map(shared_stand_in if direct else stand_in, outlines)
        known = regroup(tensors, known_lengths)
        router.gradient.refuse_untaken(known[: len(router.op.outputs)])

        needs = regroup(ctx.needs_input_grad[1:], input_lengths)
        wanted = tuple(any(need) if isinstance(need, list) else need for need in needs)
        found = router.gradient.run((*known, *attributes), wanted, direct)
        input_grads: list[Tensor | None] = [None]
        for grad, need in zip(found, needs, strict=True):
            if isinstance(need, list):
                input_grads += [grad[i] if one else None for i, one in enumerate(need)]
            else:
                input_grads.append(grad)
        return tuple(input_grads)
