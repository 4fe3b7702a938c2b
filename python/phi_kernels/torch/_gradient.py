"""The call of a gradient op, whose arguments and outputs are matched to its op's by name."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor

import phi_kernels
from phi_kernels.torch._spec import REQUIRED, Op
from phi_kernels.torch._values import flatten, picker


class _Request(NamedTuple):
    """How to get the gradients of some of an op's inputs, and no others."""

    function: Any
    # The operator's last argument, if it has one for the outputs to skip.
    skipped: tuple[list[int], ...]
    # From the outputs followed by a None, the gradient of each input.
    pick_input_grads: Any


class Gradient:
    """Names are matched once, here. A backward pass only picks from tuples."""

    def __init__(self, op: Op, gradient: Op | None) -> None:
        self._op = op
        self._gradient = gradient
        self._requests: dict[tuple[bool, ...], _Request] = {}
        taken = gradient.args if gradient else []
        names = [arg.name for arg in op.args] + [output.name for output in op.outputs]
        kept = [arg for arg in taken if arg.name in names]
        saved = [arg.name for arg in kept if arg.is_tensor and not arg.shape_only]
        outlined = [arg.name for arg in kept if arg.shape_only]
        attributes = [arg.name for arg in kept if not arg.is_tensor]
        # These pick from the op's arguments followed by its results.
        self.pick_saved, self.pick_outlined, self.pick_attributes = (
            picker([names.index(name) for name in group]) for group in (saved, outlined, attributes)
        )

        result_grads = [output.name + "_grad" for output in op.outputs]
        known = [*result_grads, *saved, *outlined, *attributes]
        self._unknown = [arg for arg in taken if arg.name not in known]
        self._defaults = tuple(arg.default for arg in self._unknown)
        known += [arg.name for arg in self._unknown]
        self._pick_args = picker([known.index(arg.name) for arg in taken])
        # For each result, whether its gradient is an argument.
        self.takes = [any(arg.name == name for arg in taken) for name in result_grads]

    def refuse_untaken(self, result_grads: Sequence[Any]) -> None:
        for output, takes, grad in zip(self._op.outputs, self.takes, result_grads, strict=True):
            if self._gradient and not takes and any(x is not None for x in flatten([grad])[0]):
                raise NotImplementedError(f"{self._gradient.name} takes no {output.name}_grad")

    def run(
        self, known: tuple[Any, ...], needs: tuple[bool, ...], direct: bool
    ) -> tuple[Tensor | list[Tensor] | None, ...]:
        """The gradient of each input that `needs` one.

        `known` holds the results' gradients, then the saved, outlined and attribute arguments.
        """
        request = self._requests.get(needs) or self._requests.setdefault(needs, self._plan(needs))
        args = self._pick_args(known + self._defaults)
        assert self._gradient is not None
        if direct:
            returned = request.function(*args)
        else:
            operator = getattr(torch.ops.phi_kernels, self._gradient.name).default
            returned = operator(*args, *request.skipped)
        outputs = (*returned, None) if request.skipped else (returned, None)
        return request.pick_input_grads(outputs)  # type: ignore[no-any-return]

    def _plan(self, needs: tuple[bool, ...]) -> _Request:
        op, gradient = self._op, self._gradient
        if gradient is None:
            raise NotImplementedError(
                f"phi_kernels.torch.{op.name} has no gradient"
                + (": double backward is not supported" if op.is_gradient else "")
            )
        names = [op.args[index].name + "_grad" for index in op.inputs]
        wanted = [name for name, need in zip(names, needs, strict=True) if need]
        given = [output.name for output in gradient.outputs]
        for name in wanted:
            if name not in given:
                raise NotImplementedError(
                    f"{gradient.name} gives no {name}; detach() that input of {op.name}"
                )
        for arg in self._unknown:
            if arg.default is REQUIRED:
                raise NotImplementedError(
                    f"{gradient.name} needs {arg.name}, which {op.name} lacks"
                )
        skipped = [index for index, name in enumerate(given) if name not in wanted]
        return _Request(
            partial(getattr(phi_kernels, gradient.name), **{given[at]: False for at in skipped}),
            (skipped,) if gradient.can_skip_outputs else (),
            picker([given.index(name) if name in wanted else len(given) for name in names]),
        )
