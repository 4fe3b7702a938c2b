"""torch's gradient of a call, as autograd computes it, less the cost of autograd's engine."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch.utils._pytree import tree_leaves, tree_map

from benchmarks.race.case import Function
from benchmarks.sweep.draw import copied


def _nodes_in_order(outputs: Sequence[Any]) -> list[Any]:
    """Last made first, and without those that only accumulate."""
    found: set[Any] = set()
    pending = [output.grad_fn for output in outputs]
    while pending:
        node = pending.pop()
        if node is not None and node not in found and not hasattr(node, "variable"):
            found.add(node)
            pending += [following for following, _ in node.next_functions]
    return sorted(found, key=lambda node: -node._sequence_nr())


def prepare(
    eager: Function, tensors: list[Any], tracked: list[bool], out_grads: list[Any]
) -> Callable[[], list[Any]]:
    """A function that gives the gradient of each tensor of the `tracked` arguments."""
    given = [
        tree_map(lambda x: x.detach().requires_grad_(), value) if is_tracked else value
        for value, is_tracked in zip(tensors, tracked, strict=True)
    ]
    leaves = [x for x in tree_leaves(given) if x.requires_grad]
    with torch.enable_grad():
        outputs = [out for out in tree_leaves(eager(*given)) if out.requires_grad]

    # Each input of a node has a place in one list. The leaves come first.
    nodes = _nodes_in_order(outputs)
    places = {(torch.autograd.graph.get_gradient_edge(x).node, 0): i for i, x in enumerate(leaves)}
    for node in nodes:
        places |= {(node, i): len(places) + i for i in range(len(node._input_metadata))}
    shapes = [node._input_metadata[i].shape for node, i in places]
    shapes = [torch.Size(shape) for shape in shapes]
    start: list[Any] = [None] * len(places)
    for output, grad in zip(outputs, out_grads, strict=True):
        start[places[output.grad_fn, output.output_nr]] = grad
    steps = [
        (
            node if callable(node) else node.apply,
            slice(places[node, 0], places[node, 0] + len(node._input_metadata)),
            [places.get(edge) for edge in node.next_functions],
        )
        for node in nodes
    ]

    def run() -> list[Any]:
        grads = start.copy()
        for node, own, targets in steps:
            results = node(*grads[own])
            grads[own] = [None] * (own.stop - own.start)
            for at, grad in zip(targets, results if type(results) is tuple else (results,)):  # noqa: B905
                if at is not None and grad is not None:
                    grad = grad if grad.shape == shapes[at] else grad.sum_to_size(shapes[at])
                    grads[at] = grad if grads[at] is None else grads[at] + grad
        return grads[: len(leaves)]

    # Our gradients are whole tensors of their own, where torch may give a view or nothing.
    borrowed = {grad.untyped_storage().data_ptr() for grad in out_grads}
    finishers: list[Callable[[Any], Any]] = [
        (lambda _, x=x: x.new_zeros(x.shape))  # type: ignore[misc]
        if grad is None
        else copied
        if grad.untyped_storage().data_ptr() in borrowed
        or grad.nbytes > grad.untyped_storage().nbytes()
        else lambda grad: grad
        for x, grad in zip(leaves, run(), strict=True)
    ]
    return lambda: [finish(grad) for finish, grad in zip(finishers, run())]  # noqa: B905
