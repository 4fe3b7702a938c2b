"""Calls so small that their time is the interface's."""

from typing import Any

import torch

import phi_kernels as pk
import phi_kernels.torch as pt
from benchmarks.race.case import Case, Function, Sizes


def cases(sizes: Sizes) -> list[Case]:
    side = sizes.vary(32)

    def case(name: str, ours: Function, eager: Function, tracked: bool = False) -> Case:
        def make_inputs() -> list[Any]:
            square = sizes.tensor((side, side), "f32").requires_grad_(tracked)
            return [square, sizes.tensor((side,), "f32")]

        shapes = f"[{side},{side}] f32"
        return Case(
            "call", name, shapes, make_inputs, ours, eager, None, 0, tolerance=1e-5, compiles=False
        )

    def gradient_of(add: Function) -> Function:
        return lambda x, row: torch.autograd.grad(add(x, row), x, x.detach())

    return [
        case("add a row", pk.add, torch.add),
        case("sum rows", lambda x, _: pk.sum(x, 1), lambda x, _: x.sum(1)),
        case(
            "slice odd columns",
            lambda x, _: pk.strided_slice(x, [1], [1], [side], [2]),
            lambda x, _: x[:, 1::2].contiguous(),
        ),
        case("phi_kernels.torch add", pt.add, torch.add),
        case("phi_kernels.torch add, tracked", pt.add, torch.add, tracked=True),
        case("the same with its gradient", gradient_of(pt.add), gradient_of(torch.add), True),
    ]
