"""The segment families. Eager is the fastest of torch's three ways."""

import functools
from typing import Any

import torch

import phi_kernels
from benchmarks.race.case import DTYPES, TOLERANCE, Case, Function, Sizes

PARETO_EXPONENT = 1.1


def segment_lengths(law: str, rows: int, count: int) -> Any:
    """`count` lengths that add up to `rows`."""
    draws = torch.rand(count, dtype=torch.float64, generator=torch.Generator().manual_seed(count))
    weights = {
        "even": torch.ones_like(draws),
        "skewed": (1 - draws) ** (-1 / PARETO_EXPONENT),
        "giant": (torch.arange(count) == count // 2).double(),
        "sparse": (draws < 0.05).double(),
    }[law]
    ends = (weights.cumsum(0) * (rows / weights.sum())).round().long()
    return ends.diff(prepend=torch.zeros(1, dtype=torch.long))


def _inputs(sizes: Sizes, law: str, dtype: str, rows: int, width: int, count: int) -> list[Any]:
    """The data, its boundaries, each row's segment, and a gradient for the result."""
    lengths = segment_lengths(law, rows, count).to(sizes.device)
    boundaries = torch.cat([lengths.new_zeros(1), lengths.cumsum(0)])
    data, out_grad = sizes.tensor((rows, width), dtype), sizes.tensor((count, width), dtype)
    return [data, boundaries, torch.repeat_interleave(lengths), out_grad]


def _forward(sizes: Sizes, law: str, kind: str, dtype: str, shape: tuple[int, int, int]) -> Case:
    rows, width, count = shape
    ours = getattr(phi_kernels, f"reduce_slice_{kind}")
    every_row = functools.cache(lambda: torch.arange(rows, device=sizes.device))

    def by_segments(x: Any, boundaries: Any, *_: Any) -> Any:
        return torch.segment_reduce(x, kind, offsets=boundaries, unsafe=True)

    def by_bags(x: Any, boundaries: Any, *_: Any) -> Any:
        return torch.nn.functional.embedding_bag(every_row(), x, boundaries[:-1], mode=kind)

    def by_rows(x: Any, _: Any, ids: Any, out_grad: Any) -> Any:
        return torch.zeros_like(out_grad).index_add_(0, ids, x)

    def reference(x: Any, _: Any, ids: Any, out_grad: Any) -> Any:
        start = torch.full_like(out_grad, 0 if kind == "sum" else -torch.inf).double()
        if kind == "sum":
            return start.index_add_(0, ids, x.double())
        return start.scatter_reduce_(0, ids[:, None].expand_as(x), x.double(), "amax")

    def with_jax(x: Any, _: Any, ids: Any, __: Any) -> Any:
        import jax

        return getattr(jax.ops, f"segment_{kind}")(x, ids, count, indices_are_sorted=True)

    ways: list[Function] = [by_segments, by_bags, *([by_rows] if kind == "sum" else [])]
    # The first two give a segment to one thread, which would take seconds here.
    eager, *others = ways[-1:] if law == "giant" else ways
    return Case(
        "segment",
        f"{law} {kind} w{width} {dtype}",
        f"[{rows},{width}], {count} segments",
        lambda: _inputs(sizes, law, dtype, *shape),
        lambda x, boundaries, *_: ours(x, boundaries),
        eager,
        with_jax,
        (rows + count) * width * DTYPES[dtype].itemsize + 8 * count,
        reference=reference,
        tolerance=10 * TOLERANCE[dtype] if kind == "sum" else 0,
        other_eager=tuple(others),
        compiles=False,
    )


def _gradient(sizes: Sizes, law: str, kind: str, dtype: str, shape: tuple[int, int, int]) -> Case:
    rows, width, count = shape
    ours = getattr(phi_kernels, f"reduce_slice_{kind}_grad")

    def eager(x: Any, _: Any, ids: Any, out_grad: Any) -> Any:
        if kind == "sum":
            return out_grad.index_select(0, ids)
        best = torch.full_like(out_grad, -torch.inf)
        best.scatter_reduce_(0, ids[:, None].expand_as(x), x, "amax")
        ties = x == best[ids]
        counts = torch.zeros_like(out_grad, dtype=torch.float).index_add_(0, ids, ties.float())
        return torch.where(ties, (out_grad / counts).to(x.dtype)[ids], 0)

    def with_jax(x: Any, _: Any, ids: Any, out_grad: Any) -> Any:
        import jax

        pool = getattr(jax.ops, f"segment_{kind}")
        return jax.vjp(lambda data: pool(data, ids, count, indices_are_sorted=True), x)[1](out_grad)

    return Case(
        "segment_grad",
        f"{law} {kind}_grad w{width} {dtype}",
        f"[{rows},{width}], {count} segments",
        lambda: _inputs(sizes, law, dtype, *shape),
        lambda x, boundaries, _, out_grad: ours(x, boundaries, out_grad, out_grad),
        eager,
        with_jax,
        (rows * (1 if kind == "sum" else 2) + count) * width * DTYPES[dtype].itemsize + 8 * count,
        tolerance=TOLERANCE[dtype],
        compiles=False,
    )


def _shape(sizes: Sizes, rows: int, width: int, mean_length: int) -> tuple[int, int, int]:
    rows = sizes.leading(rows)
    return rows, sizes.vary(width), max(rows // mean_length, 1)


def _core(sizes: Sizes) -> list[tuple[str, str, str, tuple[int, int, int]]]:
    return [
        ("even", "sum", "f32", _shape(sizes, 2**21, 64, 32)),
        ("skewed", "sum", "f32", _shape(sizes, 2**20, 128, 32)),
        ("skewed", "max", "f16", _shape(sizes, 2**22, 64, 32)),
        ("skewed", "sum", "f32", _shape(sizes, 2**26, 1, 64)),
    ]


def cases(sizes: Sizes) -> list[Case]:
    return [_forward(sizes, *row) for row in _core(sizes)]


def shape_cases(sizes: Sizes) -> list[Case]:
    """The gradients; then from one giant segment to mostly empty ones, at widths from 1 to 512."""
    return [_gradient(sizes, *row) for row in _core(sizes)] + [
        make(sizes, law, "sum", "f32", _shape(sizes, 2**26 // width, width, 64))
        for make in (_forward, _gradient)
        for law in ("giant", "sparse")
        for width in (1, 3, 16, 512)
    ]
