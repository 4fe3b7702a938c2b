"""The elementwise, elementwise_grad and boost families."""

import math
import operator
from typing import Any

import torch

import phi_kernels
from benchmarks.race.case import DTYPES, TOLERANCE, Case, Function, Shape, Sizes, shape_text

OPERATORS: dict[str, Function] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "less_than": operator.lt,
    "logical_and": operator.and_,
}


def _case(
    sizes: Sizes,
    title: tuple[str, str],
    dtype: str,
    shapes: list[Shape],
    functions: tuple[Function, Function, Function],
    written_bytes: int,
) -> Case:
    """`title` is the family and name; `functions` are ours, torch's and JAX's."""
    ours, eager, with_jax = functions
    read_bytes = sum(map(math.prod, shapes)) * DTYPES[dtype].itemsize
    return Case(
        title[0],
        f"{title[1]} {dtype}",
        ", ".join(map(shape_text, shapes)),
        lambda: [sizes.tensor(shape, dtype) for shape in shapes],
        ours,
        eager,
        with_jax,
        read_bytes + written_bytes,
        reference=(lambda *inputs: eager(*(x.float() for x in inputs)))
        if dtype != "bool"
        else None,
        tolerance=TOLERANCE[dtype],
    )


def _binary(sizes: Sizes, name: str, op: str, dtype: str, x: Shape, y: Shape) -> Case:
    width = 1 if op == "less_than" else DTYPES[dtype].itemsize
    written = math.prod(torch.broadcast_shapes(x, y)) * width
    return _case(
        sizes,
        ("elementwise", name),
        dtype,
        [x, y],
        (getattr(phi_kernels, op), OPERATORS[op], OPERATORS[op]),
        written,
    )


def _product_gradient(
    sizes: Sizes, title: tuple[str, str], dtype: str, x: Shape, y: Shape, ours: Function
) -> Case:
    """`y` has x's rank, with 1 on the axes that its gradient is summed over."""
    axes = tuple(axis for axis, size in enumerate(y) if size == 1)

    def peer(left: Any, right: Any, out_grad: Any) -> Any:
        return out_grad * right, (out_grad * left).sum(axes).reshape(y)

    return _case(
        sizes, title, dtype, [x, y, x], (ours, peer, peer), math.prod(x) * DTYPES[dtype].itemsize
    )


def activations(sizes: Sizes) -> list[Case]:
    shape = (sizes.leading(16384), sizes.vary(8192))

    def jax_nn() -> Any:
        import jax

        return jax.nn

    functional = torch.nn.functional
    gelu = (phi_kernels.gelu, functional.gelu, lambda x: jax_nn().gelu(x, approximate=False))
    swiglu = (
        phi_kernels.swiglu,
        lambda x, y: functional.silu(x) * y,
        lambda x, y: jax_nn().silu(x) * y,
    )
    written = math.prod(shape) * 2
    return [
        _case(sizes, ("elementwise", "gelu"), "bf16", [shape], gelu, written),
        _case(sizes, ("elementwise", "swiglu"), "bf16", [shape, shape], swiglu, written),
    ]


def _boosts(sizes: Sizes) -> list[Case]:
    x = (sizes.leading(4000), sizes.vary(512), 7, 7)

    def peer(features: Any, scores: Any) -> Any:
        return features * scores[:, None, None, None]

    def gradient(features: Any, scores: Any, out_grad: Any) -> Any:
        x_grad, scores_grad = phi_kernels.roi_feature_boost_grad(
            features, scores[:, 0, 0], out_grad
        )
        return x_grad, scores_grad[:, None, None]

    functions = (phi_kernels.roi_feature_boost, peer, peer)
    return [
        *(
            _case(
                sizes,
                ("boost", "roi_feature_boost"),
                dtype,
                [x, x[:1]],
                functions,
                math.prod(x) * DTYPES[dtype].itemsize,
            )
            for dtype in ("f32", "f16")
        ),
        _product_gradient(
            sizes, ("boost", "roi_feature_boost_grad"), "f32", x, (x[0], 1, 1, 1), gradient
        ),
    ]


def cases(sizes: Sizes) -> list[Case]:
    lead, vary = sizes.leading, sizes.vary
    square, tokens = (lead(8192), vary(8192)), (lead(16384), vary(8192))
    maps, gated = (lead(256), vary(256), vary(56), vary(56)), (lead(2048), vary(2048), 7, 7)
    scores, masks = (lead(32), 32, vary(512), vary(512)), (lead(256), vary(1024), vary(1024))
    fewer_maps = (lead(128), *maps[1:])
    add_transposed = (
        lambda x, y: phi_kernels.add(x, y.T),
        lambda x, y: x + y.T,
        lambda x, y: x + y.T,
    )
    return [
        _binary(sizes, "add same shape", "add", "f32", square, square),
        _binary(sizes, "bias add", "add", "bf16", tokens, tokens[1:]),
        _binary(sizes, "channel scale", "multiply", "f16", maps, (maps[1], 1, 1)),
        _binary(sizes, "gate 7x7", "multiply", "f16", gated, (*gated[:2], 1, 1)),
        _binary(
            sizes,
            "subtract RGB mean",
            "subtract",
            "f32",
            (lead(16), vary(1080), vary(1920), 3),
            (3,),
        ),
        _binary(sizes, "outer product", "multiply", "bf16", (tokens[0], 1), (1, vary(16384))),
        _binary(sizes, "attention mask", "add", "bf16", scores, (scores[0], 1, 1, scores[3])),
        _binary(sizes, "row threshold", "less_than", "f32", tokens, (tokens[0], 1)),
        _binary(sizes, "and of masks", "logical_and", "bool", masks, masks[1:]),
        _case(
            sizes,
            ("elementwise", "add transposed"),
            "f32",
            [square, square[::-1]],
            add_transposed,
            math.prod(square) * 4,
        ),
        _product_gradient(
            sizes,
            ("elementwise_grad", "multiply_grad row"),
            "bf16",
            tokens,
            (1, tokens[1]),
            phi_kernels.multiply_grad,
        ),
        _product_gradient(
            sizes,
            ("elementwise_grad", "multiply_grad channel"),
            "f32",
            fewer_maps,
            (1, maps[1], 1, 1),
            phi_kernels.multiply_grad,
        ),
        *_boosts(sizes),
    ]
