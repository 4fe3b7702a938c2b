"""Joins an op to its gradient op, whose arguments and outputs are matched by name."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.autograd import forward_ad

from phi_kernels.torch._layout import has_channels_last
from phi_kernels.torch._spec import REQUIRED, Op

# For each value of a group: the length of a list, or None for one tensor.
Lengths = list[int | None]


def _flatten(values: Iterable[Any]) -> tuple[list[Any], Lengths]:
    """autograd does not look into lists."""
    flat: list[Any] = []
    lengths: Lengths = []
    for value in values:
        if isinstance(value, list):
            flat += value
            lengths.append(len(value))
        else:
            flat.append(value)
            lengths.append(None)
    return flat, lengths


def _regroup(flat: Iterable[Any], lengths: Lengths) -> list[Any]:
    items = iter(flat)
    return [next(items) if n is None else [next(items) for _ in range(n)] for n in lengths]


class _Outline(NamedTuple):
    """What is kept of a tensor whose values the gradient does not read."""

    shape: torch.Size
    dtype: torch.dtype
    device: torch.device
    channels_last: bool

    @staticmethod
    def of(x: Tensor) -> "_Outline":
        return _Outline(x.shape, x.dtype, x.device, has_channels_last(x))

    def stand_in(self) -> Tensor:
        """Its elements overlap, so it takes next to no memory."""
        rank = len(self.shape)
        strides = [0, 1] + [2] * (rank - 2) if self.channels_last else [0] * rank
        return torch.empty_strided(self.shape, strides, dtype=self.dtype, device=self.device)

    def zeros(self) -> Tensor:
        return torch.zeros(self.shape, dtype=self.dtype, device=self.device)


def _each(function: Callable[[Any], Any], value: Any) -> Any:
    if isinstance(value, list):
        return [_each(function, item) for item in value]
    return None if value is None else function(value)


class Link:
    """An op, its gradient, and what the first must keep for the second."""

    def __init__(self, op: Op, gradient: Op | None) -> None:
        self.op = op
        self.gradient = gradient
        self.operator = getattr(torch.ops.phi_kernels, op.name).default
        # Indices into the op's arguments followed by its results.
        names = [arg.name for arg in op.args] + [output.name for output in op.outputs]
        taken = gradient.args if gradient else []
        kept = [(arg, names.index(arg.name)) for arg in taken if arg.name in names]
        self.taken = {arg.name for arg in taken}
        self.attributes = {arg.name: at for arg, at in kept if not arg.is_tensor}
        self.outlined = {arg.name: at for arg, at in kept if arg.shape_only}
        self.saved = {arg.name: at for arg, at in kept if arg.is_tensor and not arg.shape_only}

    def __call__(self, keys: torch.DispatchKeySet, *args: Any) -> Any:
        """The operator's kernel for the Autograd key."""
        inputs, input_lengths = _flatten([args[index] for index in self.op.inputs])
        # That test would pass over a list that holds a None, so it gets the flat inputs.
        tracked = torch.is_grad_enabled() and torch._C._any_requires_grad(*inputs)
        # In forward mode _Node raises if an input has a tangent, which would otherwise be lost.
        if not tracked and forward_ad._current_level < 0:
            return self.run_untracked(keys, args)
        result_lengths: Lengths = []
        results = _Node.apply((self, keys, args, input_lengths, result_lengths), *inputs)
        return self.op.pack(_regroup(results, result_lengths))

    def run_untracked(self, keys: torch.DispatchKeySet, args: Sequence[Any]) -> Any:
        with torch._C._AutoDispatchBelowAutograd():
            return self.operator.redispatch(keys & torch._C._after_autograd_keyset, *args)

    def run_gradient(self, known: dict[str, Any], wanted: list[str]) -> dict[str, Any]:
        """The gradients named in `wanted`, from the arguments in `known`."""
        op, gradient = self.op, self.gradient
        if gradient is None:
            raise NotImplementedError(
                f"phi_kernels.torch.{op.name} has no gradient"
                + (": double backward is not supported" if op.is_gradient else "")
            )
        given = [output.name for output in gradient.outputs]
        for name in wanted:
            if name not in given:
                raise NotImplementedError(
                    f"{gradient.name} gives no {name}; detach() that input of {op.name}"
                )
        args = [known.get(arg.name, arg.default) for arg in gradient.args]
        for arg, value in zip(gradient.args, args, strict=True):
            if value is REQUIRED:
                raise NotImplementedError(
                    f"{gradient.name} needs {arg.name}, which {op.name} lacks"
                )
        if gradient.can_skip_outputs:
            args.append([index for index, name in enumerate(given) if name not in wanted])
        returned = getattr(torch.ops.phi_kernels, gradient.name).default(*args)
        return dict(zip(given, gradient.unpack(returned), strict=True))

    def name_result_grads(self, grads: list[Any], outlines: list[Any]) -> dict[str, Any]:
        """A result that nothing used has a gradient of zeros."""

        def filled(grad: Any, outline: Any) -> Any:
            if isinstance(grad, list):
                return [filled(*pair) for pair in zip(grad, outline, strict=True)]
            return outline.zeros() if grad is None and outline is not None else grad

        named = {}
        for output, grad, outline in zip(self.op.outputs, grads, outlines, strict=True):
            name = output.name + "_grad"
            if name in self.taken:
                named[name] = filled(grad, outline)
            elif self.gradient and any(item is not None for item in _flatten([grad])[0]):
                raise NotImplementedError(f"{self.gradient.name} takes no {name}")
        return named


class _Node(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(ctx: Any, call: tuple[Any, ...], *_inputs: Tensor | None) -> tuple[Any, ...]:
        link, keys, args, ctx.input_lengths, ctx.result_lengths = call
        results = link.op.unpack(link.run_untracked(keys, args))
        values = (*args, *results)
        flat_results, lengths = _flatten(results)
        ctx.result_lengths += lengths  # The caller holds this list too.
        ctx.link = link
        ctx.attributes = {name: values[at] for name, at in link.attributes.items()}
        ctx.outlines = {name: _each(_Outline.of, values[at]) for name, at in link.outlined.items()}
        # A lone result's gradient is never filled in.
        is_lone = len(flat_results) == 1
        ctx.result_outlines = [None] if is_lone else _each(_Outline.of, flat_results)
        saved, ctx.saved_lengths = _flatten([values[at] for at in link.saved.values()])
        ctx.save_for_backward(*saved)
        ctx.set_materialize_grads(False)
        return tuple(flat_results)

    @staticmethod
    def backward(ctx: Any, *grads: Tensor | None) -> tuple[Tensor | None, ...]:
        link: Link = ctx.link
        if all(grad is None for grad in grads):
            return (None,) * len(ctx.needs_input_grad)
        known = link.name_result_grads(
            _regroup(grads, ctx.result_lengths), _regroup(ctx.result_outlines, ctx.result_lengths)
        )
        known |= ctx.attributes
        known |= {name: _each(_Outline.stand_in, kept) for name, kept in ctx.outlines.items()}
        known.update(zip(link.saved, _regroup(ctx.saved_tensors, ctx.saved_lengths), strict=True))

        names = [link.op.args[index].name + "_grad" for index in link.op.inputs]
        needs = dict(zip(names, _regroup(ctx.needs_input_grad[1:], ctx.input_lengths), strict=True))
        wanted = [n for n, need in needs.items() if (any(need) if isinstance(need, list) else need)]
        found = link.run_gradient(known, wanted)

        input_grads: list[Tensor | None] = [None]
        for name, need in needs.items():
            if isinstance(need, list):
                input_grads += [found[name][i] if one else None for i, one in enumerate(need)]
            else:
                input_grads.append(found[name] if need else None)
        return tuple(input_grads)

    @staticmethod
    def jvp(ctx: Any, *_tangents: Tensor | None) -> None:
        raise NotImplementedError(f"phi_kernels.torch.{ctx.link.op.name} has no forward mode")
