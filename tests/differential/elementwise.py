"""Calls of the elementwise ops."""

import math
import operator

import numpy as np

from tests.differential.draw import Call, Tensor, rounded
from tests.differential.spec import COMPUTABLE, FLOATS

POSITIVE = (0.3, 3)


def _sigmoid(x):
    return 1 / (1 + np.exp(-x))


def _gelu(x, approximate):
    if approximate:
        return x * _sigmoid(2 * math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))
    return x * np.vectorize(math.erfc, otypes=[float])(-x / math.sqrt(2)) / 2


def _truncated(x, y):
    return x / y if x.dtype.kind == "f" else x // y + ((x % y != 0) & ((x < 0) != (y < 0)))


def _pair(draw, span, is_divisor):
    shape = draw.shape()
    x, y = (draw.tensor(draw.broadcast(shape), span=span) for _ in range(2))
    if is_divisor and not draw.is_float:
        y = Tensor(np.where(y.values == 0, 3, y.values), y.dtype)
    return x, y


def _binary(function, span=(-4, 4), is_divisor=False):
    return lambda draw: Call(list(_pair(draw, span, is_divisor)), function)


def _raw(build):
    """The lower-rank input loses its last axes too, and lines up at `axis`."""

    def build_raw(draw):
        call = build(draw)
        x, y = call.args
        if x.values.ndim <= y.values.ndim or y.values.size == 0:
            return Call([x, y, -1], lambda x, y, _: call.reference(x, y))
        dropped = draw.integer(0, y.values.ndim)
        short = Tensor(y.values[(..., *[0] * dropped)], y.dtype)
        axis, ones = x.values.ndim - y.values.ndim, (1,) * dropped
        return Call([x, short, axis], lambda x, y, _: call.reference(x, y.reshape(y.shape + ones)))

    return build_raw


def _unary(function, *attributes, span=(-4, 4)):
    def build(draw):
        chosen = [draw.random.choice(choices) for choices in attributes]
        return Call([draw.tensor(draw.shape(), span=span), *chosen], function)

    return build


def _power(draw):
    x, y = _pair(draw, POSITIVE, False)
    return Call([x, y if draw.is_float else Tensor(y.values % 7, y.dtype)], operator.pow)


def _pow(draw):
    exponent = draw.random.choice((0, 1, 2, 3, 5) + (-1, 0.5, 1.75) * draw.is_float)
    return Call(
        [draw.tensor(draw.shape(), span=POSITIVE), exponent],
        np.float_power if draw.is_float else np.power,
    )


def _where(draw):
    shape = draw.shape()
    dtypes = ("bool", None, None)
    return Call([draw.tensor(draw.broadcast(shape), dtype) for dtype in dtypes], np.where)


def _cast(draw):
    dtype = draw.random.choice(
        [
            d
            for d in (FLOATS if draw.is_gradient else COMPUTABLE)
            if d in (draw.dtype,) or d != "bfloat16"
        ]
    )

    def reference(x, _):
        if x.dtype.kind != "f" or dtype in FLOATS or dtype == "bool":
            return x
        limits = np.iinfo(dtype)
        return np.trunc(
            np.nan_to_num(x).clip(np.longdouble(limits.min), np.longdouble(limits.max))
        ).astype(np.int64)

    return Call([draw.tensor(draw.shape()), dtype], reference)


def _boost(draw):
    x = draw.tensor(draw.shape(1))
    scores = draw.tensor(x.shape[:1] + (1,) * draw.integer(0, 1))
    return Call(
        [x, scores], lambda x, scores: x * scores.reshape(x.shape[:1] + (1,) * (x.ndim - 1))
    )


def _lstm_cell(draw):
    shape = draw.shape()

    def reference(i, f, g, o, h, c, mask):
        cell = _sigmoid(f) * c + _sigmoid(i) * np.tanh(g)
        return np.where(mask, _sigmoid(o) * np.tanh(cell), h), np.where(mask, cell, c)

    tensors = [
        draw.tensor(shape if k == 4 or k == 5 else draw.broadcast(shape), special=False)
        for k in range(6)
    ]
    return Call([*tensors, draw.tensor(draw.broadcast(shape), "bool")], reference)


def _full(draw):
    shape, value = draw.shape(), draw.integer(0, 100)
    return Call(
        [list(shape), value, draw.dtype], lambda *_: rounded(np.full(shape, value), draw.dtype)
    )


def _arange(draw):
    start, end, step = (
        draw.integer(0, 100),
        draw.integer(0, 100),
        draw.random.choice((1, 3, -1, -7)),
    )
    return Call([start, end, step, draw.dtype], lambda *_: np.arange(start, end, step))


def _leaky(x, slope):
    return np.where(x > 0, x, slope * x)


def _add_leaky_relu(draw):
    return Call([*_pair(draw, (-4, 4), False), 0.25], lambda x, y, slope: _leaky(x + y, slope))


_BINARY = {
    "add": _binary(operator.add),
    "subtract": _binary(operator.sub),
    "multiply": _binary(operator.mul),
    "divide": _binary(_truncated, POSITIVE, is_divisor=True),
    "floor_divide": _binary(np.floor_divide, is_divisor=True),
    "remainder": _binary(np.remainder, POSITIVE, is_divisor=True),
    "maximum": _binary(np.maximum),
    "minimum": _binary(np.minimum),
    "elementwise_pow": _power,
    "less_than": _binary(operator.lt),
    "less_equal": _binary(operator.le),
    "greater_than": _binary(operator.gt),
    "greater_equal": _binary(operator.ge),
    "equal": _binary(operator.eq),
    "not_equal": _binary(operator.ne),
    **{
        name: _binary(getattr(np, name))
        for kind in ("logical", "bitwise")
        for name in (f"{kind}_and", f"{kind}_or", f"{kind}_xor")
    },
}

BUILDERS = {
    **_BINARY,
    **{f"{name}_raw": _raw(build) for name, build in _BINARY.items()},
    "logical_not": _unary(np.logical_not),
    "bitwise_not": _unary(np.invert),
    "where": _where,
    "scale": _unary(
        lambda x, scale, bias, after: scale * x + bias if after else scale * (x + bias),
        (0, 1, 3),
        (0, 2),
        (True, False),
    ),
    "clip": _unary(np.clip, (0, 1), (1, 3)),
    "abs": _unary(np.abs),
    "square": _unary(np.square),
    "pow": _pow,
    "log": _unary(np.log, span=POSITIVE),
    "exp": _unary(np.exp),
    "sqrt": _unary(np.sqrt, span=POSITIVE),
    "rsqrt": _unary(lambda x: 1 / np.sqrt(x), span=POSITIVE),
    "tanh": _unary(np.tanh),
    "sigmoid": _unary(_sigmoid),
    "relu": _unary(lambda x: np.maximum(x, 0)),
    "leaky_relu": _unary(_leaky, (0.25, -0.5)),
    "gelu": _unary(_gelu, (False, True)),
    "silu": _unary(lambda x: x * _sigmoid(x)),
    "softplus": _unary(
        lambda x, beta, top: np.where(beta * x > top, x, np.log1p(np.exp(beta * x)) / beta),
        (1, 2),
        (20, 5),
    ),
    "swiglu": _binary(lambda x, y: x * _sigmoid(x) * y),
    "add_leaky_relu": _add_leaky_relu,
    "lstm_cell": _lstm_cell,
    "roi_feature_boost": _boost,
    "cast": _cast,
    "full": _full,
    "arange": _arange,
}
