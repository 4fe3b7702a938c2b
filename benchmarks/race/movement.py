"""Joins, transpositions, gathers and the like. Views that torch would return are materialised."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch

import phi_kernels as pk
from benchmarks.race.case import DTYPES, TOLERANCE, Case, Function, Shape, Sizes, shape_text

TO_NHWC, TO_NCHW = (0, 2, 3, 1), (0, 3, 1, 2)


@dataclass
class Maker:
    """Makes cases. Small ones have no floor, since a call's own cost decides them."""

    sizes: Sizes
    has_floor: bool

    def case(
        self,
        name: str,
        shapes: list[Shape],
        dtype: str,
        ours: Function,
        eager: Function,
        elements_moved: float,
        more_inputs: Callable[[], list[Any]] = list,
        sums: bool = False,
    ) -> Case:
        def in_float64(*inputs: Any) -> Any:
            return eager(*(x.double() if x.is_floating_point() else x for x in inputs))

        is_repeated = len(shapes) > 1 and len(set(shapes)) == 1
        return Case(
            "movement",
            f"{name} {dtype}",
            f"{len(shapes)} of {shape_text(shapes[0])}"
            if is_repeated
            else ", ".join(map(shape_text, shapes)),
            lambda: [self.sizes.tensor(shape, dtype) for shape in shapes] + more_inputs(),
            ours,
            eager,
            None,
            int(elements_moved * DTYPES[dtype].itemsize) if self.has_floor else 0,
            reference=in_float64 if sums else None,
            tolerance=TOLERANCE[dtype] if sums else 0,
            compiles=False,
        )

    def join(self, name: str, shapes: list[Shape], axis: int, dtype: str = "f32") -> Case:
        ours, eager = (pk.stack, torch.stack) if "stack" in name else (pk.concat, torch.cat)
        moved = 2 * sum(map(math.prod, shapes))
        return self.case(
            name, shapes, dtype, lambda *x: ours(x, axis), lambda *x: eager(x, axis), moved
        )

    def one(
        self,
        name: str,
        shape: Shape,
        dtype: str,
        ours: Function,
        eager: Function,
        growth: float = 1,
        sums: bool = False,
    ) -> Case:
        """Of one tensor, whose result is `growth` times its size."""
        return self.case(
            name, [shape], dtype, ours, eager, (1 + growth) * math.prod(shape), sums=sums
        )

    def split(
        self, name: str, shape: Shape, sections: list[int], axis: int, dtype: str = "f32"
    ) -> Case:
        return self.one(
            name,
            shape,
            dtype,
            lambda x: pk.split(x, sections, axis),
            lambda x: torch.split_with_sizes_copy(x, sections, axis),
        )

    def unstack(self, name: str, shape: Shape, axis: int) -> Case:
        return self.one(
            name, shape, "f32", lambda x: pk.unstack(x, axis), lambda x: torch.unbind_copy(x, axis)
        )

    def transpose(self, name: str, shape: Shape, perm: Shape, dtype: str = "f32") -> Case:
        return self.one(
            name,
            shape,
            dtype,
            lambda x: pk.transpose(x, perm),
            lambda x: x.permute(perm).contiguous(),
        )

    def both_ways(self, shape: Shape, dtype: str) -> list[Case]:
        images, channels, height, width = shape
        return [
            self.transpose(f"to NHWC, {channels} channels", shape, TO_NHWC, dtype),
            self.transpose(
                f"to NCHW, {channels} channels", (images, height, width, channels), TO_NCHW, dtype
            ),
        ]

    def flip(self, shape: Shape, axis: int, dtype: str = "f32") -> Case:
        return self.one("flip", shape, dtype, lambda x: pk.flip(x, [axis]), lambda x: x.flip(axis))

    def expand(self, shape: Shape, whole: Shape, dtype: str = "f32") -> Case:
        growth = math.prod(whole) / math.prod(shape)
        return self.one(
            "expand",
            shape,
            dtype,
            lambda x: pk.expand(x, whole),
            lambda x: x.expand(whole).contiguous(),
            growth,
        )

    def tile(self, shape: tuple[int, int], repeats: tuple[int, int]) -> list[Case]:
        tiled = (shape[0] * repeats[0], shape[1] * repeats[1])
        cut = (repeats[0], shape[0], repeats[1], shape[1])
        growth = math.prod(repeats)
        like = torch.empty(1, device=self.sizes.device).expand(shape)
        return [
            self.one(
                "tile",
                shape,
                "f32",
                lambda x: pk.tile(x, repeats),
                lambda x: x.repeat(repeats),
                growth,
            ),
            self.one(
                "tile_grad",
                tiled,
                "f32",
                lambda g: pk.tile_grad(like, g, repeats),
                lambda g: g.view(cut).sum((0, 2)),
                1 / growth,
                True,
            ),
        ]

    def pad(self, shape: Shape, value: float, dtype: str = "f32") -> Case:
        paddings = [0, 0] * (len(shape) - 2) + [1] * 4
        return self.one(
            f"pad with {value:g}",
            shape,
            dtype,
            lambda x: pk.pad(x, paddings, value),
            lambda x: torch.constant_pad_nd(x, (1, 1, 1, 1), value),
            (shape[-1] + 2) * (shape[-2] + 2) / (shape[-1] * shape[-2]),
        )

    def add_n(self, count: int, shape: Shape, dtype: str = "f32") -> Case:
        def eager(first: Any, second: Any, *others: Any) -> Any:
            total = first + second
            for other in others:
                total += other
            return total

        moved = (count + 1) * math.prod(shape)
        return self.case(
            "add_n", [shape] * count, dtype, lambda *x: pk.add_n(x), eager, moved, sums=True
        )

    def arange(self, count: int) -> Case:
        device = self.sizes.device
        return self.case(
            f"arange of {count}",
            [],
            "i64",
            lambda: pk.arange(0, count, 1, torch.int64, device),
            lambda: torch.arange(count, device=device),
            count,
        )

    def gather(
        self,
        name: str,
        shape: Shape,
        count: int,
        axis: int = 0,
        dtype: str = "f32",
        is_skewed: bool = False,
    ) -> list[Case]:
        """The op and its gradient. Skewed indices follow Zipf's law."""
        length = shape[axis]
        picked = (*shape[:axis], count, *shape[axis + 1 :])
        draws = torch.rand(
            count, generator=torch.Generator().manual_seed(count), dtype=torch.float64
        )
        index = (length**draws - 1 if is_skewed else length * draws).long().to(self.sizes.device)
        like = torch.empty(1, dtype=DTYPES[dtype], device=self.sizes.device).expand(shape)
        rows = math.prod(picked) + 8 * count / DTYPES[dtype].itemsize
        share_read = len(index.unique()) / length if axis == 0 else 1
        return [
            self.case(
                f"gather {count} {name}",
                [shape],
                dtype,
                lambda x, i: pk.gather(x, i, axis),
                lambda x, i: x.index_select(axis, i),
                rows + share_read * math.prod(shape),
                lambda: [index],
            ),
            self.case(
                f"gather_grad {length} {name}",
                [picked],
                dtype,
                lambda g, i: pk.gather_grad(like, i, g, axis),
                lambda g, i: g.new_zeros(shape).index_add_(axis, i, g),
                rows + math.prod(shape),
                lambda: [index],
                sums=True,
            ),
        ]


def cases(sizes: Sizes) -> list[Case]:
    make, lead, vary = Maker(sizes, True), sizes.leading, sizes.vary
    points, tokens, wide = lead(1 << 24), lead(32768), vary(1024)
    maps = (lead(64), vary(128), vary(56), vary(56))
    image = (vary(720), vary(1280))
    return [
        make.join("concat rows", [(lead(8192), wide)] * 8, 0),
        make.join("concat channels", [maps] * 4, 1, "f16"),
        make.join("concat features", [(tokens, vary(3072)), (tokens, wide)], 1, "bf16"),
        make.join("concat short axis", [(points, 3), (points, 1)], 1),
        make.join(
            "concat short axis",
            [(points // 2, vary(24)), (points // 2, 3), (points // 2, 5)],
            1,
            "f16",
        ),
        make.join("stack last axis", [(lead(64), *image)] * 3, 3, "u8"),
        make.join("stack steps", [(lead(1024), wide)] * 100, 1),
        make.split("split qkv", (tokens, 6 * wide), [4 * wide, wide, wide], 1, "bf16"),
        make.split("split short axis", (points, 5), [4, 1], 1),
        make.unstack("unstack last axis", (points, 4), 1),
        *make.both_ways((lead(32), 3, *image), "f32"),
        *make.both_ways((lead(64), 3, *image), "f16"),
        *make.both_ways((lead(128), 3, *image), "u8"),
        *make.both_ways((lead(96), 256, vary(56), vary(56)), "f32"),
        *make.both_ways((lead(192), 256, vary(56), vary(56)), "f16"),
        make.transpose("transpose heads", (lead(32), wide, 32, 128), (0, 2, 1, 3), "bf16"),
        make.flip((lead(32), 3, *image), 3),
        make.expand((tokens, 1, wide), (tokens, 8, wide), "bf16"),
        *make.tile((lead(8192), wide), (2, 4)),
        make.pad((lead(64), 64, vary(224), vary(224)), 0, "f16"),
        make.pad((lead(32), 64, vary(224), vary(224)), -math.inf),
        make.add_n(4, (lead(32768), wide)),
        make.add_n(16, (lead(16384), wide), "bf16"),
        make.arange(lead(1 << 26)),
        *make.gather("embeddings", (lead(50000), wide), lead(65536)),
        *make.gather("embeddings, skewed", (lead(50000), wide), lead(131072), 0, "bf16", True),
        *make.gather("nodes, skewed", (lead(170000), vary(128)), lead(1200000), is_skewed=True),
        *make.gather("columns", (lead(16384), vary(4096)), vary(4096), 1),
    ]


def small_cases(sizes: Sizes) -> list[Case]:
    make, vary = Maker(sizes, False), sizes.vary
    square = (vary(32), vary(32))
    return [
        make.join("concat", [square] * 2, 1),
        make.join("concat", [(vary(256), 3)] * 3, 1),
        make.join("concat", [(4, vary(64))] * 500, 0),
        make.join("concat", [(vary(32), 8)] * 500, 1),
        make.join("stack", [(32, vary(256))] * 100, 0),
        make.split("split", (vary(32), 96), [32, 32, 32], 1),
        make.unstack("unstack", (100, 32, vary(256)), 0),
        make.transpose("transpose", square, (1, 0)),
        *make.both_ways((1, 3, vary(224), vary(224)), "f32"),
        *make.both_ways((2, 256, vary(14), vary(14)), "f16"),
        make.flip(square, 1),
        make.expand((1, square[1]), square),
        *make.tile(square, (2, 2)),
        make.pad(square, 0),
        make.pad(square, 1),
        make.add_n(4, square),
        make.arange(vary(1000)),
        *make.gather("rows", (vary(100), 32), vary(64)),
        *make.gather("tokens, skewed", (vary(5000), 256), vary(2048), is_skewed=True),
    ]
