"""A step with its matrix products left out."""

import inspect
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from examples.jobs.training import Function, Inputs, tracked

Step = Callable[[], list[Tensor]]


def product_of(function: Function) -> Function | None:
    """The default of its `linear`, through which a job does its matrix products."""
    parameter = inspect.signature(function).parameters.get("linear")
    return parameter.default if parameter else None


class _Product(NamedTuple):
    result: Tensor
    # By their places in the call, the operands that the job computed. Weights are not among them.
    operands: dict[int, Tensor]


def _record(
    function: Function, inputs: Inputs, out_grad: Tensor
) -> tuple[list[Tensor], list[list[int]], list[Tensor]]:
    """From a whole step: each product's result, its operands' places, and their gradients."""
    products, linear = [], product_of(function)
    assert linear is not None

    def recording(*args: Tensor) -> Tensor:
        # A view's gradient is what this product alone sends back.
        views = {at: x.view_as(x) for at, x in enumerate(args) if x is not None and x.grad_fn}
        result = linear(*(views.get(at, x) for at, x in enumerate(args)))
        products.append(_Product(result, views))
        return result

    out = function(**inputs, linear=recording)
    operands = [x for product in products for x in product.operands.values()]
    return (
        [product.result.detach().requires_grad_() for product in products],
        [list(product.operands) for product in products],
        list(torch.autograd.grad(out, operands, out_grad)) if operands else [],
    )


def without_products(
    function: Function, inputs: Inputs, out_grad: Tensor, wrap: Callable[[Function], Function]
) -> Step:
    """Cuts the graph at each product, so that nothing runs in its place.

    Its stored result becomes an input of the step. Its operands become outputs, which are given
    their stored gradients. So even a compiler must do all of the other work.
    """
    results, places, operand_grads = _record(function, inputs, out_grad)

    def cut() -> list[Tensor]:
        calls: list[list[Tensor]] = []

        def stand_in(*args: Tensor) -> Tensor:
            calls.append([args[at] for at in places[len(calls)]])
            return results[len(calls) - 1]

        out = function(**inputs, linear=stand_in)
        return [out, *(x for operands in calls for x in operands)]

    forward, leaves = wrap(cut), [*tracked(inputs), *results]

    def step() -> list[Tensor]:
        outs = forward()
        grads = torch.autograd.grad(outs, leaves, [out_grad, *operand_grads], allow_unused=True)
        return [outs[0].detach(), *grads]

    return step
