"""Calls of the slices, joins, gathers and ops on arrays."""

import math
from dataclasses import replace
from typing import Any

import torch
from torch.nn import functional

from benchmarks.race.case import Shape
from benchmarks.sweep.draw import ANY, NUMERIC, Builder, Call, Draw, copied


def _input(draw: Draw, share: int = 1) -> Any:
    return draw.tensor(draw.shape(max(draw.elements(ANY) // share, 1)))


class _Cuts:
    """A slice of one to three axes, which keeps at least a quarter of each."""

    def __init__(self, draw: Draw, shape: Shape, steps: tuple[int, ...] = (1,)) -> None:
        index = [slice(None)] * len(shape)
        self.axes = draw.axes(shape)
        for axis in self.axes:
            length = draw.random.randint(-(-shape[axis] // 4), shape[axis])
            start = draw.random.randint(0, shape[axis] - length)
            index[axis] = slice(start, start + length, draw.random.choice(steps))
        self.index = tuple(index)
        self.starts, self.ends, self.steps = (
            [getattr(index[axis], part) for axis in self.axes] for part in ("start", "stop", "step")
        )
        self.text = f"axes {self.axes} {self.starts}:{self.ends}:{self.steps}"

    def assign(self, x: Any, values: Any = 1) -> Any:
        out = copied(x)
        out[self.index] = values
        return out

    def call(self, *args: Any) -> Call:
        index = self.index
        return Call(list(args), lambda x: copied(x[index]), self.text, reads_part=True)


def _slice(draw: Draw) -> Call:
    x = _input(draw)
    cuts = _Cuts(draw, x.shape)
    return cuts.call(x, cuts.axes, cuts.starts, cuts.ends)


def _strided_slice(draw: Draw) -> Call:
    x = _input(draw)
    cuts = _Cuts(draw, x.shape, (1, 2, 2, 3))
    return cuts.call(x, cuts.axes, cuts.starts, cuts.ends, cuts.steps)


def _caffe2_slice(draw: Draw) -> Call:
    x = _input(draw)
    cuts = _Cuts(draw, x.shape)
    return cuts.call(
        x, [cut.start or 0 for cut in cuts.index], [cut.stop or -1 for cut in cuts.index]
    )


def _set_value(draw: Draw) -> Call:
    x = _input(draw)
    cuts = _Cuts(draw, x.shape, (1, 1, 2))
    args = [x, cuts.starts, cuts.ends, cuts.steps, cuts.axes, [], [], [], [1]]
    return Call(args, cuts.assign, cuts.text)


def _set_value_with_tensor(draw: Draw) -> Call:
    x = _input(draw)
    cuts = _Cuts(draw, x.shape, (1, 1, 2))
    values = draw.tensor(draw.broadcast(x[cuts.index].shape))
    return Call([x, values, cuts.starts, cuts.ends, cuts.steps, cuts.axes], cuts.assign, cuts.text)


def _strided_slice_grad_add(draw: Draw) -> Call:
    x = draw.tensor(draw.shape(draw.elements(NUMERIC)))
    cuts = _Cuts(draw, x.shape, (1, 1, 2))

    def eager(x_grad: Any, out_grad: Any) -> Any:
        out = copied(x_grad)
        out[cuts.index].add_(out_grad)
        return out

    out_grad = draw.tensor(x[cuts.index].shape)
    return Call([x, out_grad, cuts.axes, cuts.starts, cuts.ends, cuts.steps], eager, cuts.text)


def _list(draw: Draw, dtypes: tuple[str, ...] = ANY) -> list[Any]:
    count = draw.log_uniform(2, 16)
    shape = draw.shape(max(draw.elements(dtypes) // count, 1))
    tensors = [draw.tensor(shape, layout=draw.layout) for _ in range(count)]
    draw.texts[:] = [f"{count} of {draw.texts[0]}"]
    return tensors


def _concat(draw: Draw) -> Call:
    tensors = _list(draw)
    axis = draw.random.randrange(tensors[0].ndim)
    return Call([tensors, axis], lambda x: torch.cat(x, axis), f"axis {axis}")


def _array_to_tensor(draw: Draw) -> Call:
    """torch has nothing like the second output, which is skipped."""
    return replace(_concat(draw), skipped=("out_index",))


def _stack(draw: Draw) -> Call:
    tensors = _list(draw)
    axis = draw.random.randint(0, tensors[0].ndim)
    return Call([tensors, axis], lambda x: torch.stack(x, axis), f"axis {axis}")


def _add_n(draw: Draw) -> Call:
    return Call([_list(draw, NUMERIC)], lambda x: sum(x[1:], x[0]))


def _splitting(name: str) -> Builder:
    def build(draw: Draw) -> Call:
        count = draw.log_uniform(2, 16)
        shape = list(draw.shape(max(draw.elements(ANY) // count, 1)))
        axis = draw.random.randrange(len(shape))
        length = shape[axis]
        shape[axis : axis + 1] = [count, length] if name == "unstack" else [count * length]
        x, text = draw.tensor(tuple(shape)), f"{count} on axis {axis}"
        if name == "unstack":
            return Call([x, axis], lambda x: torch.unbind_copy(x, axis), text)
        sections = [length] * count
        args = [x, sections if name == "split" else count, axis]
        return Call(args, lambda x: torch.split_with_sizes_copy(x, sections, axis), text)

    return build


def _transpose(draw: Draw) -> Call:
    x = draw.tensor(draw.shape(draw.elements(ANY), 2))
    order = draw.random.sample(range(x.ndim), x.ndim)
    return Call([x, order], lambda x: copied(x.permute(order)), f"to {order}")


def _flip(draw: Draw) -> Call:
    x = _input(draw)
    axes = draw.axes(x.shape)
    return Call([x, axes], lambda x: x.flip(axes), f"axis {axes}")


def _expand(draw: Draw) -> Call:
    shape = draw.shape(draw.elements(ANY), 2)
    axes = draw.axes(shape)
    x = draw.tensor(tuple(1 if axis in axes else size for axis, size in enumerate(shape)))
    return Call([x, list(shape)], lambda x: copied(x.expand(shape)), f"to {list(shape)}")


def _tile(draw: Draw) -> Call:
    x = _input(draw, 4)
    axes = [draw.random.randrange(x.ndim) for _ in range(2)]
    times = [draw.random.randint(2, 3) if axis in axes else 1 for axis in range(x.ndim)]
    return Call([x, times], lambda x: x.repeat(times), f"times {times}")


def _pad(draw: Draw) -> Call:
    x = _input(draw)
    axes = draw.axes(x.shape)
    sides = [draw.random.randint(0, 3) * (axis // 2 in axes) for axis in range(2 * x.ndim)]
    last_first = [sides[2 * axis + side] for axis in reversed(range(x.ndim)) for side in (0, 1)]
    return Call([x, sides], lambda x: functional.pad(x, last_first), f"by {sides}")


def _gather(draw: Draw) -> Call:
    x = _input(draw)
    axis = draw.axis(x.shape)
    # An index may take more memory than what it picks.
    most = min(2 * x.shape[axis], max(draw.size // 8, 1))
    count = draw.log_uniform(math.ceil(most / 8), most)
    index = torch.randint(x.shape[axis], (count,), device=draw.device)
    return Call(
        [x, index, axis],
        lambda x, index: x.index_select(axis, index),
        f"{count} on axis {axis}",
        reads_part=True,
    )


def _array_range(*bounds: Any) -> Builder:
    return lambda draw: Call(
        [_list(draw), *bounds], lambda x: [copied(entry) for entry in x[1:]], reads_part=True
    )


def _array_entry(*index: Any) -> Builder:
    return lambda draw: Call([_list(draw), *index], lambda x: copied(x[1]), reads_part=True)


BUILDERS: dict[str, Builder] = {
    "slice": _slice,
    "strided_slice": _strided_slice,
    "caffe2_slice": _caffe2_slice,
    "strided_slice_grad_add": _strided_slice_grad_add,
    "set_value": _set_value,
    "set_value_with_tensor": _set_value_with_tensor,
    "concat": _concat,
    "stack": _stack,
    "add_n": _add_n,
    **{name: _splitting(name) for name in ("split", "split_with_num", "unstack")},
    "transpose": _transpose,
    "flip": _flip,
    "expand": _expand,
    "tile": _tile,
    "pad": _pad,
    "gather": _gather,
    "index_select": _gather,
    "slice_array": _array_range([1], [99]),
    "strided_slice_array": _array_range([0], [1], [99], [1]),
    "slice_array_dense": _array_entry([1]),
    "array_read": _array_entry(1),
    "array_to_tensor": _array_to_tensor,
}
