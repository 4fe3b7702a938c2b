"""The slice and slice_grad families."""

import math
from dataclasses import dataclass
from typing import Any

import torch

import phi_kernels
from benchmarks.race.case import DTYPES, Case, Sizes, shape_text

# Memory moves in sectors, so bytes that share one with a wanted byte are read too.
SECTOR_BYTES = 32
LIMIT = 2**62
ALL = slice(None)
FLIP = slice(None, None, -1)


@dataclass(frozen=True)
class Slicing:
    name: str
    dtype: str
    shape: tuple[int, ...]
    index: tuple[slice, ...]
    has_gradient: bool = False

    @property
    def out_shape(self) -> tuple[int, ...]:
        return tuple(
            len(range(size)[cut]) for size, cut in zip(self.shape, self.index, strict=True)
        )

    @property
    def text(self) -> str:
        def spell(cut: slice) -> str:
            bounds = [cut.start, cut.stop] + ([cut.step] if cut.step else [])
            return ":".join("" if bound is None else str(bound) for bound in bounds)

        return f"{shape_text(self.shape)} [{', '.join(map(spell, self.index))}]"

    def arguments(self) -> tuple[list[int], list[int], list[int], list[int]]:
        """axes, starts, ends and strides."""
        axes = [axis for axis, cut in enumerate(self.index) if cut != ALL]
        kept = [range(self.shape[axis])[self.index[axis]] for axis in axes]
        ends = [-LIMIT if part.stop < 0 else part.stop for part in kept]
        return axes, [part.start for part in kept], ends, [part.step for part in kept]

    def bytes_read(self) -> int:
        width = DTYPES[self.dtype].itemsize
        inner_step = abs(self.index[-1].step or 1)
        return int(math.prod(self.out_shape) * min(inner_step * width, max(SECTOR_BYTES, width)))


def _slicings(sizes: Sizes) -> list[Slicing]:
    lead, vary = sizes.leading, sizes.vary
    rows, hidden = vary(1024), vary(4096)
    height, width, side = vary(1080), vary(1920), vary(224)
    crop = (ALL, slice(7, height - 49), slice(13, width - 115), ALL)
    inner = slice(1, side + 1)
    even, odd = slice(None, None, 2), slice(1, None, 2)
    rank_6 = (ALL, slice(1, 11), ALL, even, slice(2, -2), ALL)
    return [
        Slicing(
            "rows",
            "f32",
            (lead(96), rows, vary(1024)),
            (ALL, slice(rows // 8, rows - rows // 8), ALL),
        ),
        Slicing("qkv", "bf16", (lead(32768), 3 * hidden), (ALL, slice(hidden, 2 * hidden)), True),
        Slicing("crop NHWC", "u8", (lead(64), height, width, 3), crop),
        Slicing(
            "unpad NCHW",
            "f16",
            (lead(64), vary(64), side + 2, side + 2),
            (ALL, ALL, inner, inner),
            True,
        ),
        Slicing(
            "even lanes", "bf16", (lead(32), vary(2048), 32, vary(128)), (ALL, ALL, ALL, even), True
        ),
        Slicing(
            "space-to-depth",
            "f32",
            (lead(32), 3, vary(1280), vary(1280)),
            (ALL, ALL, even, odd),
            True,
        ),
        Slicing("rank 6", "f16", (lead(64), 12, vary(20), vary(24), vary(24), vary(32)), rank_6),
        Slicing("BGR to RGB", "u8", (lead(64), vary(1080), vary(1920), 3), (ALL, ALL, ALL, FLIP)),
        Slicing("mirror", "f16", (lead(128), 3, vary(720), vary(1280)), (ALL, ALL, ALL, FLIP)),
    ]


def _forward_case(slicing: Slicing, sizes: Sizes) -> Case:
    axes, starts, ends, strides = slicing.arguments()
    index = slicing.index
    flipped = [axis for axis, cut in enumerate(index) if cut == FLIP]
    written = math.prod(slicing.out_shape) * DTYPES[slicing.dtype].itemsize
    return Case(
        "slice",
        f"{slicing.name} {slicing.dtype}",
        slicing.text,
        lambda: [sizes.tensor(slicing.shape, slicing.dtype)],
        ours=lambda x: phi_kernels.strided_slice(x, axes, starts, ends, strides),
        # torch has no negative steps.
        eager=(lambda x: x.flip(flipped)) if flipped else (lambda x: x[index].contiguous()),
        jax=lambda x: x[index],
        floor_bytes=slicing.bytes_read() + written,
    )


def _gradient_case(slicing: Slicing, sizes: Sizes) -> Case:
    axes, starts, ends, strides = slicing.arguments()
    shape, index = slicing.shape, slicing.index
    x = torch.empty((), dtype=DTYPES[slicing.dtype], device=sizes.device).expand(shape)

    def eager(out_grad: Any) -> Any:
        x_grad = out_grad.new_zeros(shape)
        x_grad[index] = out_grad
        return x_grad

    def with_jax(out_grad: Any) -> Any:
        return out_grad.__array_namespace__().zeros(shape, out_grad.dtype).at[index].set(out_grad)

    elements = math.prod(shape) + math.prod(slicing.out_shape)
    return Case(
        "slice_grad",
        f"{slicing.name} {slicing.dtype}",
        slicing.text,
        lambda: [sizes.tensor(slicing.out_shape, slicing.dtype)],
        ours=lambda out_grad: phi_kernels.strided_slice_grad(
            x, out_grad, axes, starts, ends, strides
        ),
        eager=eager,
        jax=with_jax,
        floor_bytes=elements * DTYPES[slicing.dtype].itemsize,
    )


def cases(sizes: Sizes) -> list[Case]:
    slicings = _slicings(sizes)
    return [
        *(_forward_case(slicing, sizes) for slicing in slicings),
        *(_gradient_case(slicing, sizes) for slicing in slicings if slicing.has_gradient),
    ]
