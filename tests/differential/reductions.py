"""Calls of the reductions, softmax and the ops on segments."""

import itertools

import numpy as np

from tests.differential.draw import Call

NEAR_ONE = (0.9, 1.11)


def _axes(x, axes):
    return tuple(axes) if len(axes) > 0 and x.ndim > 0 else None


def _mean(x, axis, keepdims):
    total = x.sum(axis, keepdims=keepdims)
    count = x.size // max(total.size, 1)
    return total / count if x.dtype.kind == "f" else np.sign(total) * (abs(total) // max(count, 1))


def _logsumexp(x, axis, keepdims):
    return np.log(np.exp(x).sum(axis, keepdims=keepdims))


def _terms(draw, shape, kind):
    # A mean of huge integers would wrap, which the reference's division cannot follow.
    special = kind != "prod" and (draw.is_float or kind != "mean")
    return draw.tensor(shape, span=NEAR_ONE if kind == "prod" else (-4, 4), special=special)


def _reduction(kind, function, between=(), after=()):
    def build(draw):
        x = _terms(draw, draw.shape(may_be_empty=kind not in ("max", "min")), kind)
        axes, keepdim = draw.axes(len(x.shape)), draw.chance(0.5)
        return Call(
            [x, axes, *between, keepdim, *after],
            lambda x, *_: function(x, axis=_axes(x, axes), keepdims=keepdim),
            x.values.size,
        )

    return build


def _position(function):
    def build(draw):
        x = draw.tensor(draw.shape(1, may_be_empty=False))
        axis, keepdims, flatten = draw.axis(len(x.shape)), draw.chance(0.5), draw.chance(0.2)
        return Call(
            [x, axis, keepdims, flatten, draw.random.choice(("int32", "int64"))],
            lambda x, *_: function(x, axis=None if flatten else axis, keepdims=keepdims),
        )

    return build


def _log_softmax(x, axis):
    shifted = x - x.max(axis, keepdims=True, initial=-np.inf)
    return shifted - _logsumexp(shifted, axis, True)


def _softmax(x, axis):
    return np.exp(_log_softmax(x, axis))


def _along_axis(function):
    def build(draw):
        x = draw.tensor(draw.shape(1))
        axis = draw.axis(len(x.shape))
        return Call([x, axis], function, x.shape[axis])

    return build


def _squared_distance(draw):
    shape = draw.shape()
    args = [draw.tensor(shape), draw.tensor(draw.broadcast(shape)), draw.axes(len(shape))]
    return Call(
        [*args, draw.chance(0.5)],
        lambda x, y, axes, keep: np.square(x - y).sum(_axes(x, axes), keepdims=keep),
        args[0].values.size,
    )


def _pooled(kind, rows, dtype):
    """Down the first axis."""
    if kind == "mean":
        return _mean(rows, 0, False) if len(rows) else rows.sum(0)
    if kind in ("sum", "prod"):
        return getattr(rows, kind)(0)
    low, high = (
        (-np.inf, np.inf) if "float" in dtype else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    )
    return rows.max(0, initial=low) if kind == "max" else rows.min(0, initial=high)


def _stacked(rows, like):
    return np.array(rows, like.dtype).reshape(len(rows), *like.shape[1:])


def _boundaries(draw, rows):
    return np.sort(draw.numpy.integers(0, rows + 1, draw.random.choice((1, 2, 3, 6, 40))))


def _reduce_slice(kind):
    def build(draw):
        data = _terms(draw, draw.shape(1), kind)
        axis = draw.axis(len(data.shape))
        rows = data.shape[axis]
        is_pairs = draw.chance(0.5)
        pairs = draw.numpy.integers(0, rows + 3, (draw.integer(0, 9), 2))
        indices = pairs if is_pairs else _boundaries(draw, rows + 2)

        def reference(data, indices, axis):
            moved = np.moveaxis(data, axis, 0)
            ranges = indices if is_pairs else itertools.pairwise(indices)
            pooled = [_pooled(kind, moved[begin:end], draw.dtype) for begin, end in ranges]
            return np.moveaxis(_stacked(pooled, moved), 0, axis)

        return Call([data, draw.indices(indices), axis], reference, rows)

    return build


def _segment_pool(draw):
    kind = draw.random.choice(("sum", "mean", "max", "min"))
    x, count = _terms(draw, draw.shape(1), kind), draw.random.choice((1, 2, 5, 40))
    ids = np.sort(draw.numpy.integers(0, count, x.shape[0]))
    is_counted = draw.chance(0.7) or len(ids) == 0

    def reference(x, ids, *_):
        groups = [x[ids == id_] for id_ in range(count if is_counted else ids[-1] + 1)]
        pooled = [_pooled(kind if len(rows) else "sum", rows, draw.dtype) for rows in groups]
        return _stacked(pooled, x), np.array([[len(rows)] for rows in groups])

    return Call(
        [x, draw.indices(ids), kind.upper(), count if is_counted else -1], reference, len(ids)
    )


def _segment_softmax(draw):
    def reference(x, boundaries):
        out = np.zeros_like(x)
        for begin, end in itertools.pairwise(boundaries):
            out[begin:end] = _softmax(x[begin:end], 0)
        return out

    x = draw.tensor(draw.shape(1))
    return Call([x, draw.indices(_boundaries(draw, x.shape[0]))], reference, x.shape[0])


def _segment_broadcast(draw):
    def reference(values, boundaries, length):
        out = np.zeros((length, *values.shape[1:]), values.dtype)
        out[boundaries[0] : boundaries[-1]] = values.repeat(np.diff(boundaries), 0)
        return out

    length, *row = draw.shape(1)
    boundaries = _boundaries(draw, length)
    return Call(
        [draw.tensor((len(boundaries) - 1, *row)), draw.indices(boundaries), length],
        reference,
        length,
    )


def _weighted_gather_sum(draw):
    picks, *row = draw.shape(1)
    x = draw.tensor((draw.integer(1, 9), *row))
    weight = draw.tensor((picks, *row[: draw.integer(0, len(row))]))
    index = draw.indices(draw.numpy.integers(0, x.shape[0], picks))

    def reference(x, weight, index, boundaries):
        terms = x[index] * weight.reshape(weight.shape + (1,) * (x.ndim - weight.ndim))
        ranges = itertools.pairwise(boundaries)
        return _stacked([terms[begin:end].sum(0) for begin, end in ranges], x)

    return Call([x, weight, index, draw.indices(_boundaries(draw, picks))], reference, 4 * picks)


BUILDERS = {
    "sum": _reduction("sum", np.sum, between=[None]),
    "sum_raw": _reduction("sum", np.sum, after=[False]),
    "mean": _reduction("mean", _mean),
    "prod": _reduction("prod", np.prod),
    **dict.fromkeys(("max", "amax", "max_raw"), _reduction("max", np.max)),
    **dict.fromkeys(("min", "amin", "min_raw"), _reduction("min", np.min)),
    "all": _reduction("all", np.all),
    "any": _reduction("any", np.any),
    "logsumexp": _reduction("logsumexp", _logsumexp),
    "argmax": _position(np.argmax),
    "argmin": _position(np.argmin),
    "softmax": _along_axis(_softmax),
    "log_softmax": _along_axis(_log_softmax),
    "squared_distance": _squared_distance,
    **{
        f"reduce_slice_{kind}": _reduce_slice(kind)
        for kind in ("sum", "mean", "prod", "max", "min")
    },
    "segment_pool": _segment_pool,
    "segment_softmax": _segment_softmax,
    "segment_broadcast": _segment_broadcast,
    "weighted_gather_sum": _weighted_gather_sum,
}
