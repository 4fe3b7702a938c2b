"""Turns a seed into a case: an op or its gradient, its arguments, and torch's way."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from torch.utils._pytree import tree_leaves, tree_map

import phi_kernels
from benchmarks.race.case import TOLERANCE
from benchmarks.sweep import arithmetic, backward, movement, regions, segments
from benchmarks.sweep.draw import Call, Draw
from phi_kernels.torch._table import OPS

BUILDERS = arithmetic.BUILDERS | movement.BUILDERS | segments.BUILDERS | regions.BUILDERS
# Each function that can be drawn, and the op whose arguments it starts from.
FUNCTIONS = {name: op for op in BUILDERS for name in (op, OPS[op].gradient) if name is not None}
# A larger case is checked against float32, to save time and memory.
MOST_DOUBLE_BYTES = 256 << 20


@dataclass(frozen=True)
class Drawn:
    function: str
    dtype: str
    text: str
    ours: Callable[[], Any]
    eager: Callable[[], Any]
    floor_bytes: int


def _is_tensors(value: Any) -> bool:
    return any(torch.is_tensor(leaf) for leaf in tree_leaves(value))


def _tensors(value: Any) -> list[Any]:
    return [leaf for leaf in tree_leaves(value) if torch.is_tensor(leaf)]


def _bytes(value: Any) -> int:
    return sum(tensor.nbytes for tensor in _tensors(value))


class _Sides:
    """Our function's arguments, and torch's way on any form of the tensors."""

    def __init__(self, name: str, call: Call, draw: Draw) -> None:
        op = OPS[FUNCTIONS[name]]
        self.call, self.args = call, call.args
        self.out_grads: list[Any] = []
        if not draw.is_gradient:
            return
        known = {arg.name: value for arg, value in zip(op.args, call.args, strict=False)}
        results = op.unpack(getattr(phi_kernels, op.name)(*call.args))
        taken = {arg.name for arg in OPS[name].args}
        for output, result in zip(op.outputs, results, strict=True):
            known[output.name] = result
            if output.name + "_grad" in taken:
                known[output.name + "_grad"] = tree_map(_similar, result)
                self.out_grads += _tensors(known[output.name + "_grad"])
        self.args = [known.get(arg.name, arg.default) for arg in OPS[name].args]
        given = {output.name for output in OPS[name].outputs}
        self.tracked = [
            arg.name + "_grad" in given for arg in op.args if _is_tensors(known.get(arg.name))
        ]

    def eager(self, convert: Callable[[Any], Any] = lambda x: x) -> Callable[[], Any]:
        tensors = tree_map(convert, [arg for arg in self.call.args if _is_tensors(arg)])
        function = self.call.eager
        if not self.out_grads:
            return lambda: function(*tensors)
        return backward.prepare(function, tensors, self.tracked, tree_map(convert, self.out_grads))


def _similar(result: Any) -> Any:
    """Other values in the same layout."""
    return torch.nan_to_num(result).sin_().add_(0.5)


def _check(drawn: Drawn, found: Any, expected: Any) -> None:
    """By the size of the whole error, since single values differ at kinks and in long sums."""
    for ours, theirs in zip(_tensors(found), _tensors(expected), strict=False):
        theirs = theirs.to(ours.dtype)
        if ours.shape == theirs.shape and torch.equal(ours, theirs):
            continue
        error = (ours.float() - theirs.float()).nan_to_num_(0).abs_().mean()
        allowed = 2 * TOLERANCE.get(drawn.dtype, 0) * theirs.float().nan_to_num(0).abs().mean()
        if not error <= max(allowed, 1e-7 * ours.is_floating_point()):
            raise AssertionError(f"{drawn.function} {drawn.dtype} {drawn.text} is off by {error}")


def draw_case(name: str, size: int, device: str, choices: random.Random) -> Drawn:
    """The result has been checked against torch's, in a wider dtype."""
    draw = Draw(choices, device, size, is_gradient=name != FUNCTIONS[name])
    call = BUILDERS[FUNCTIONS[name]](draw)
    sides = _Sides(name, call, draw)
    function, args = getattr(phi_kernels, name), sides.args
    if call.skipped and not draw.is_gradient:
        function = partial(function, **dict.fromkeys(call.skipped, False))
    found = function(*args)
    read = _bytes(
        [value for value, arg in zip(args, OPS[name].args, strict=False) if not arg.shape_only]
    )
    if call.reads_part:
        read = min(read, _bytes(found))
    text = ", ".join([*draw.texts, call.detail]).strip(", ")
    drawn = Drawn(
        name, draw.dtype, text, lambda: function(*args), sides.eager(), read + _bytes(found)
    )
    if call.is_comparable:
        wide = torch.float64 if size <= MOST_DOUBLE_BYTES else torch.float32
        widen = lambda x: x.to(torch.promote_types(x.dtype, wide)) if x.is_floating_point() else x  # noqa: E731
        _check(drawn, found, sides.eager(widen)())
    return drawn
