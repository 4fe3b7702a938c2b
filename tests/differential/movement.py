"""Calls of the slices, joins, gathers and ops on arrays."""

import numpy as np

from tests.differential.draw import Call

LIMIT = 2**63


class _Cuts:
    def __init__(self, draw, shape, steps=(1, 1, 2, 3, -1, -2, 50)):
        def bound(size):
            return (
                draw.random.choice((-LIMIT, LIMIT - 1))
                if draw.chance(0.15)
                else draw.integer(-size - 2, size + 2)
            )

        self.axes = draw.axes(len(shape))[:3]
        self.steps = [draw.random.choice(steps) for _ in self.axes]
        self.starts, self.ends = [], []
        index = [slice(None)] * len(shape)
        for axis, step in zip(self.axes, self.steps, strict=True):
            # A second try keeps most slices from being empty.
            tries = [slice(bound(shape[axis]), bound(shape[axis]), step) for _ in range(3)]
            index[axis] = max(tries, key=lambda cut, size=shape[axis]: len(range(size)[cut]))
            self.starts.append(index[axis].start)
            self.ends.append(index[axis].stop)
        self.index = (*index, ...)

    def take(self, x, *_):
        return x[self.index]

    def assigned(self, x, values):
        out = x.copy()
        out[self.index] = values
        return out


def _slice(draw):
    x = draw.tensor(draw.shape())
    cuts = _Cuts(draw, x.shape, (1,))
    return Call([x, cuts.axes, cuts.starts, cuts.ends], cuts.take)


def _strided_slice(draw):
    x = draw.tensor(draw.shape())
    cuts = _Cuts(draw, x.shape)
    return Call([x, cuts.axes, cuts.starts, cuts.ends, cuts.steps], cuts.take)


def _strided_slice_raw(draw):
    call = _strided_slice(draw)
    shape = call.reference(call.args[0].values).shape
    dropped = [axis % len(shape) for axis in call.args[1] if shape[axis] == 1]
    return Call([*call.args, [], dropped], lambda x, *_: call.reference(x).squeeze(tuple(dropped)))


def _caffe2_slice(draw):
    x = draw.tensor(draw.shape())
    sizes = x.shape[: draw.integer(0, len(x.shape))]
    bounds = [sorted((draw.integer(0, size), draw.integer(0, size))) for size in sizes]
    starts, ends = (
        [pair[k] - (size + 1) * draw.chance(0.3) for pair, size in zip(bounds, sizes, strict=True)]
        for k in (0, 1)
    )
    return Call([x, starts, ends], lambda x, *_: x[(*(slice(*pair) for pair in bounds), ...)])


def _assignment(kind):
    def build(draw):
        x = draw.tensor(draw.shape())
        cuts = _Cuts(draw, x.shape)
        part = cuts.take(x.values).shape
        where = [cuts.starts, cuts.ends, cuts.steps, cuts.axes]
        if kind == "number":
            return Call([x, *where, [], [], [], [1]], lambda x, *_: cuts.assigned(x, 1))
        if kind == "tensor":
            values = draw.tensor(draw.broadcast(part))
            return Call([x, values, *where], lambda x, values, *_: cuts.assigned(x, values))
        return Call(
            [x, draw.tensor(part), cuts.axes, *where[:3]],
            lambda x, added, *_: cuts.assigned(x, cuts.take(x) + added),
        )

    return build


def _parts(draw, is_stack):
    """Tensors to join, and the axis."""
    shape = draw.shape(0 if is_stack else 1)
    axis = draw.axis(len(shape) + is_stack)
    count = draw.random.choice((1, 2, 2, 3, 4, 7, 20))
    if is_stack:
        return [draw.tensor(shape) for _ in range(count)], axis
    shapes = [list(shape) for _ in range(count)]
    for own in shapes[1:] * draw.chance(0.5):
        own[axis] = draw.integer(0, shape[axis] + 1)
    return [draw.tensor(tuple(own)) for own in shapes], axis


def _array_to_tensor(draw):
    is_stack = draw.chance(0.5)
    join = np.stack if is_stack else np.concatenate
    return Call([*_parts(draw, is_stack), is_stack], lambda x, axis, _: (join(x, axis), None))


def _split(draw):
    x = draw.tensor(draw.shape(1))
    axis = draw.axis(len(x.shape))
    cuts = np.sort(draw.numpy.integers(0, x.shape[axis] + 1, draw.integer(0, 5)))
    sections = np.diff(cuts, prepend=0, append=x.shape[axis]).tolist()
    return Call([x, sections, axis], lambda x, *_: np.split(x, cuts, axis))


def _split_with_num(draw):
    x = draw.tensor(draw.shape(1))
    axis = draw.axis(len(x.shape))
    count = draw.random.choice([n for n in range(1, 20) if x.shape[axis] % n == 0])
    return Call([x, count, axis], np.split)


def _unstack(draw):
    x = draw.tensor(draw.shape(1, may_be_empty=False))
    axis = int(np.argmin(x.shape)) if max(x.shape) > 40 else draw.axis(len(x.shape))
    return Call([x, axis], lambda x, axis: [np.asarray(part) for part in np.moveaxis(x, axis, 0)])


def _transpose(draw):
    x = draw.tensor(draw.shape())
    return Call([x, draw.random.sample(range(len(x.shape)), len(x.shape))], np.transpose)


def _flip(draw):
    x = draw.tensor(draw.shape())
    return Call([x, draw.axes(len(x.shape))], lambda x, axes: np.flip(x, tuple(axes)))


def _expand(draw):
    shape = draw.shape()
    return Call([draw.tensor(draw.broadcast(shape)), list(shape)], np.broadcast_to)


def _tile(draw):
    x = draw.tensor(draw.shape())
    times = [1] * draw.integer(0, len(x.shape) + 1)
    for _ in range(2 if times else 0):
        times[draw.random.randrange(len(times))] = draw.integer(1, 3)
    return Call([x, times], np.tile)


def _pad(draw):
    x = draw.tensor(draw.shape(1))
    sides = [draw.integer(0, 3) * draw.chance(1.5 / len(x.shape)) for _ in range(2 * len(x.shape))]
    return Call(
        [x, sides, draw.integer(0, 1)],
        lambda x, sides, value: np.pad(x, np.reshape(sides, (-1, 2)), constant_values=value),
    )


def _gather(draw):
    x = draw.tensor(draw.shape(1))
    axis = draw.axis(len(x.shape))
    count = draw.integer(0, 2 * x.shape[axis])
    index = draw.numpy.integers(
        0, max(x.shape[axis], 1), () if count and draw.chance(0.1) else count
    )
    return Call([x, draw.indices(index), axis], np.take, count)


def _array(draw):
    return [draw.tensor(draw.shape()) for _ in range(draw.integer(1, 5))]


def _slice_array(draw):
    array = _array(draw)
    start, end = draw.integer(-6, 1), draw.integer(-1, 6)
    return Call([array, [start], [end]], lambda array, *_: array[start:end])


def _strided_slice_array(draw):
    array = _array(draw)
    cut = slice(draw.integer(-6, 6), draw.integer(-6, 6), draw.random.choice((1, 2, -1)))
    return Call([array, [0], [cut.start], [cut.stop], [cut.step]], lambda array, *_: array[cut])


def _entry(as_list):
    def build(draw):
        array = _array(draw)
        i = draw.random.randrange(len(array))
        return Call([array, [i] if as_list else i], lambda array, _: array[i])

    return build


def _array_edit(is_sum):
    def build(draw):
        array = _array(draw)
        i = draw.random.randrange(len(array))
        return Call(
            [array, draw.tensor(array[i].shape if is_sum else draw.shape()), i],
            lambda array, x, _: [*array[:i], array[i] + x if is_sum else x, *array[i + 1 :]],
        )

    return build


BUILDERS = {
    "slice": _slice,
    "strided_slice": _strided_slice,
    "strided_slice_raw": _strided_slice_raw,
    "caffe2_slice": _caffe2_slice,
    "set_value": _assignment("number"),
    "set_value_with_tensor": _assignment("tensor"),
    "strided_slice_grad_add": _assignment("sum"),
    "concat": lambda draw: Call(list(_parts(draw, False)), np.concatenate),
    "stack": lambda draw: Call(list(_parts(draw, True)), np.stack),
    "add_n": lambda draw: Call([_parts(draw, True)[0]], lambda x: np.sum(x, 0), 20),
    "array_to_tensor": _array_to_tensor,
    "split": _split,
    "split_with_num": _split_with_num,
    "unstack": _unstack,
    "transpose": _transpose,
    "flip": _flip,
    "expand": _expand,
    "tile": _tile,
    "pad": _pad,
    "gather": _gather,
    "index_select": _gather,
    "slice_array": _slice_array,
    "strided_slice_array": _strided_slice_array,
    "slice_array_dense": _entry(as_list=True),
    "array_read": _entry(as_list=False),
    "array_write": _array_edit(is_sum=False),
    "array_read_grad_add": _array_edit(is_sum=True),
    "array_length": lambda draw: Call([_array(draw)], lambda array: np.array([len(array)])),
}
