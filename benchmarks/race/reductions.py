"""The reduce and softmax families."""

import importlib
import math
from typing import Any

import torch

import phi_kernels
from benchmarks.race.case import DTYPES, TOLERANCE, Case, Shape, Sizes, shape_text

# Where torch's and JAX's functions are, if not under our name in torch and jax.numpy.
TORCH_NAMES = {"max": "amax"}
JAX_MODULES = {"logsumexp": "jax.nn", "softmax": "jax.nn"}


def _case(
    sizes: Sizes, title: tuple[str, str], op: str, dtype: str, shape: Shape, axis: Any
) -> Case:
    """`title` is the family and name; `axis` is an int or a tuple."""
    ours, theirs = getattr(phi_kernels, op), getattr(torch, TORCH_NAMES.get(op, op))

    def with_jax(x: Any) -> Any:
        return getattr(importlib.import_module(JAX_MODULES.get(op, "jax.numpy")), op)(x, axis)

    written = theirs(torch.empty(shape, dtype=DTYPES[dtype], device="meta"), axis).nbytes
    return Case(
        title[0],
        f"{title[1]} {dtype}",
        f"{shape_text(shape)} axis {axis}",
        lambda: [sizes.tensor(shape, dtype)],
        lambda x: ours(x, axis),
        lambda x: theirs(x, axis),
        with_jax,
        math.prod(shape) * DTYPES[dtype].itemsize + written,
        reference=lambda x: theirs(x.double(), axis),
        tolerance=0 if "max" in op and op != "softmax" else TOLERANCE[dtype],
    )


def cases(sizes: Sizes) -> list[Case]:
    lead, vary = sizes.leading, sizes.vary
    tokens = (lead(131072), vary(2048))
    table: list[tuple[str, str, str, Shape, Any]] = [
        ("sum all", "sum", "f32", (lead(16384), vary(8192)), (0, 1)),
        ("sum rows", "sum", "bf16", tokens, 1),
        ("sum columns", "sum", "bf16", tokens, 0),
        ("sum of 4", "sum", "f32", (lead(2**25), vary(4)), 1),
        ("mean of points", "mean", "f32", (lead(2**25), 3), 0),
        ("mean per channel", "mean", "f16", (lead(256), vary(256), vary(56), vary(56)), (0, 2, 3)),
        ("mean 7x7", "mean", "f16", (lead(2048), vary(2048), 7, 7), (2, 3)),
        ("max middle", "max", "f16", (lead(4096), vary(1000), vary(67)), 1),
        ("argmax vocabulary", "argmax", "bf16", (lead(2048), vary(151936)), 1),
        ("logsumexp rows", "logsumexp", "f32", (lead(4096), vary(32000)), 1),
    ]
    return [_case(sizes, ("reduce", row[0]), *row[1:]) for row in table]


def softmax_cases(sizes: Sizes) -> list[Case]:
    return [
        _case(
            sizes,
            ("softmax", f"rows of {length}"),
            "softmax",
            dtype,
            (sizes.leading(2**28 // DTYPES[dtype].itemsize // length), sizes.vary(length)),
            1,
        )
        for length in (20, 200, 2048, 32000, 150000)
        for dtype in ("f32", "bf16")
    ]
