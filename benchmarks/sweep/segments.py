"""Calls of the ops on segments."""

from typing import Any

import torch

from benchmarks.race.segments import segment_lengths
from benchmarks.sweep.draw import FLOATS, Builder, Call, Draw

# torch gives a whole segment to one thread, and would take seconds over longer ones.
MOST_ROWS = 1 << 22


class _Segments:
    def __init__(self, draw: Draw, span: tuple[float, float] = (-3, 3)) -> None:
        elements = draw.elements(FLOATS)
        width = max(draw.log_uniform(1, min(512, elements // 16)), -(-elements // MOST_ROWS))
        width = 1 << (width - 1).bit_length() if draw.chance(0.5) else width
        self.rows = max(elements // width, 1)
        self.count = max(self.rows // draw.log_uniform(2, 256), 1)
        law = draw.random.choice(("even", "skewed"))
        lengths = segment_lengths(law, self.rows, self.count).to(draw.device)
        self.boundaries = torch.cat([lengths.new_zeros(1), lengths.cumsum(0)])
        self.ids = torch.repeat_interleave(lengths)
        self.text = f"{self.count} {law} segments"
        self.data = draw.tensor((self.rows, width), span=span)


def _reduce_slice(kind: str) -> Builder:
    def build(draw: Draw) -> Call:
        segments = _Segments(draw, (0.999, 1.001) if kind == "prod" else (-3, 3))
        initial = 0 if kind == "mean" else None

        def eager(data: Any, offsets: Any) -> Any:
            return torch.segment_reduce(data, kind, offsets=offsets, unsafe=True, initial=initial)

        # torch gives each tied extreme too much of a negative gradient.
        differs = kind == "prod" or (draw.is_gradient and kind in ("max", "min"))
        args = [segments.data, segments.boundaries]
        return Call(args, eager, segments.text, is_comparable=not differs)

    return build


def _pool(draw: Draw) -> Call:
    segments = _Segments(draw)
    shape = (segments.count, segments.data.shape[1])
    return Call(
        [segments.data, segments.ids, "SUM", segments.count],
        lambda x, ids: x.new_zeros(shape).index_add_(0, ids, x),
        segments.text,
        skipped=("summed_ids",),
    )


def _softmax(draw: Draw) -> Call:
    segments = _Segments(draw)

    def eager(x: Any, offsets: Any) -> Any:
        top = torch.segment_reduce(x.detach(), "max", offsets=offsets, unsafe=True)
        powers = (x - top.index_select(0, segments.ids)).exp()
        sums = torch.zeros_like(top).index_add_(0, segments.ids, powers)
        return powers / sums.index_select(0, segments.ids)

    return Call([segments.data, segments.boundaries], eager, segments.text)


def _broadcast(draw: Draw) -> Call:
    segments = _Segments(draw)
    values = segments.data[: segments.count]
    return Call(
        [values, segments.boundaries, segments.rows],
        lambda values, _: values.index_select(0, segments.ids),
        segments.text,
    )


def _weighted_sum(draw: Draw) -> Call:
    segments = _Segments(draw)
    table = segments.data[: max(segments.rows // draw.log_uniform(1, 16), 1)]
    index = torch.randint(len(table), (segments.rows,), device=draw.device)

    def eager(x: Any, weight: Any, index: Any, offsets: Any) -> Any:
        # embedding_bag has no gradient for the weights in bfloat16 on a GPU.
        if x.is_cuda and x.dtype == torch.bfloat16:
            messages = x.index_select(0, index) * weight[:, None]
            return x.new_zeros(segments.count, x.shape[1]).index_add_(0, segments.ids, messages)
        return torch.nn.functional.embedding_bag(
            index, x, offsets, mode="sum", per_sample_weights=weight, include_last_offset=True
        )

    args = [table, draw.tensor((segments.rows,)), index, segments.boundaries]
    return Call(args, eager, f"{len(table)} rows picked, {segments.text}")


BUILDERS: dict[str, Builder] = {
    **{
        f"reduce_slice_{kind}": _reduce_slice(kind)
        for kind in ("sum", "mean", "prod", "max", "min")
    },
    "segment_pool": _pool,
    "weighted_gather_sum": _weighted_sum,
    "segment_softmax": _softmax,
    "segment_broadcast": _broadcast,
}
