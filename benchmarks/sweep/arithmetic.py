"""Calls of the elementwise ops and the reductions."""

from functools import partial
from typing import Any

import torch
from torch.nn import functional

from benchmarks.race.case import DTYPES, Function
from benchmarks.sweep.draw import ANY, FLOATS, INTEGERS, NUMERIC, Builder, Call, Draw

POSITIVE = (0.5, 3.0)
WHOLE = (-3.0, 3.0)
BITS = (*INTEGERS, "bool")
Span = tuple[float, float]


def _unary(eager: Function, dtypes: tuple[str, ...], span: Span, *attributes: Any) -> Builder:
    def build(draw: Draw) -> Call:
        return Call([draw.tensor(draw.shape(draw.elements(dtypes)), span=span), *attributes], eager)

    return build


def _pair(draw: Draw, dtypes: tuple[str, ...], span: Span = WHOLE) -> list[Any]:
    shape = draw.shape(draw.elements(dtypes))
    return [draw.tensor(shape, span=span), draw.tensor(draw.broadcast(shape), span=span)]


def _binary(eager: Function, dtypes: tuple[str, ...], span: Span = WHOLE) -> Builder:
    return lambda draw: Call(_pair(draw, dtypes, span), eager)


def _divide(draw: Draw) -> Call:
    args = _pair(draw, NUMERIC, POSITIVE)
    truncating = partial(torch.div, rounding_mode="trunc")
    return Call(args, torch.div if args[0].is_floating_point() else truncating)


def _where(draw: Draw) -> Call:
    x, y = _pair(draw, ANY)
    return Call([draw.tensor(draw.broadcast(x.shape), "bool"), x, y], torch.where)


def _pow(draw: Draw) -> Call:
    x = draw.tensor(draw.shape(draw.elements(FLOATS)), span=POSITIVE)
    exponent = draw.random.choice((2, 3, 1.7))
    return Call([x, exponent], lambda x: x.pow(exponent), f"to the {exponent}")


def _cast(draw: Draw) -> Call:
    x = draw.tensor(draw.shape(draw.elements(ANY)), span=POSITIVE)
    target = draw.random.choice(
        [d for d in (FLOATS if draw.is_gradient else ANY) if d != draw.dtype]
    )
    dtype = DTYPES[target]
    return Call([x, dtype], lambda x: x.to(dtype, copy=True), f"to {target}")


def _full(draw: Draw) -> Call:
    shape = draw.shape(draw.elements(ANY))
    dtype, device = DTYPES[draw.dtype], torch.device(draw.device)
    return Call(
        [shape, 1, dtype, device],
        lambda: torch.full(shape, 1, dtype=dtype, device=device),
        f"{shape}",
    )


def _arange(draw: Draw) -> Call:
    count = draw.elements(("i32", "i64", "i64", "f32"))
    dtype, device = DTYPES[draw.dtype], torch.device(draw.device)
    return Call(
        [0, count, 1, dtype, device],
        lambda: torch.arange(0, count, 1, dtype=dtype, device=device),
        f"{count}",
    )


def _boost(draw: Draw) -> Call:
    x = draw.tensor(draw.shape(draw.elements(FLOATS), 2))
    column = (-1,) + (1,) * (x.ndim - 1)
    return Call([x, draw.tensor(x.shape[:1])], lambda x, scores: x * scores.view(column))


def _lstm_cell(draw: Draw) -> Call:
    elements = draw.elements(FLOATS) // 4
    hidden = draw.log_uniform(8, min(elements, 4096))
    batch = max(elements // hidden, 1)
    gates = draw.tensor((batch, 4 * hidden), layout="contiguous").chunk(4, 1)
    states = [draw.tensor((batch, hidden)) for _ in range(2)]

    def eager(i: Any, f: Any, g: Any, o: Any, h: Any, c: Any, mask: Any) -> Any:
        next_c = f.sigmoid() * c + i.sigmoid() * g.tanh()
        return torch.where(mask, o.sigmoid() * next_c.tanh(), h), torch.where(mask, next_c, c)

    return Call([*gates, *states, draw.tensor((batch, 1), "bool")], eager)


def _reduction(eager: Function, dtypes: tuple[str, ...], span: Span = WHOLE) -> Builder:
    def build(draw: Draw) -> Call:
        x = draw.tensor(draw.shape(draw.elements(dtypes)), span=span)
        axes = draw.axes(x.shape)
        return Call([x, axes], lambda x: eager(x, axes), f"axis {axes}")

    return build


def _along_axis(eager: Function, dtypes: tuple[str, ...]) -> Builder:
    def build(draw: Draw) -> Call:
        x = draw.tensor(draw.shape(draw.elements(dtypes)))
        axis = draw.axis(x.shape)
        return Call([x, axis], lambda x: eager(x, axis), f"axis {axis}")

    return build


def _prod(draw: Draw) -> Call:
    """torch takes one axis. The factors keep a long product in range."""
    shape = draw.shape(draw.elements(FLOATS))
    axis = draw.axis(shape)
    reach = 0.3 / shape[axis] ** 0.75
    x = draw.tensor(shape, span=(1 - reach, 1 + reach))
    # Errors add up along a product, whatever the order.
    is_comparable = shape[axis] < 1000
    return Call([x, [axis]], lambda x: x.prod(axis), f"axis {axis}", is_comparable=is_comparable)


def _squared_distance(draw: Draw) -> Call:
    args = _pair(draw, FLOATS, (0, 0.1))
    axes = draw.axes(args[0].shape)
    return Call([*args, axes], lambda x, y: (x - y).square().sum(axes), f"axis {axes}")


BUILDERS: dict[str, Builder] = {
    "add": _binary(torch.add, NUMERIC),
    "subtract": _binary(torch.sub, NUMERIC),
    "multiply": _binary(torch.mul, NUMERIC),
    "divide": _divide,
    "maximum": _binary(torch.maximum, NUMERIC),
    "minimum": _binary(torch.minimum, NUMERIC),
    "remainder": _binary(torch.remainder, NUMERIC, POSITIVE),
    "floor_divide": _binary(torch.floor_divide, NUMERIC, POSITIVE),
    "elementwise_pow": _binary(torch.pow, FLOATS, POSITIVE),
    "less_than": _binary(torch.lt, ANY),
    "less_equal": _binary(torch.le, ANY),
    "greater_than": _binary(torch.gt, ANY),
    "greater_equal": _binary(torch.ge, ANY),
    "equal": _binary(torch.eq, ANY),
    "not_equal": _binary(torch.ne, ANY),
    "logical_and": _binary(torch.logical_and, ANY + ("bool",) * 20),
    "logical_or": _binary(torch.logical_or, ANY + ("bool",) * 20),
    "logical_xor": _binary(torch.logical_xor, ANY + ("bool",) * 20),
    "logical_not": _unary(torch.logical_not, ANY + ("bool",) * 20, WHOLE),
    "bitwise_and": _binary(torch.bitwise_and, BITS),
    "bitwise_or": _binary(torch.bitwise_or, BITS),
    "bitwise_xor": _binary(torch.bitwise_xor, BITS),
    "bitwise_not": _unary(torch.bitwise_not, BITS, WHOLE),
    "where": _where,
    "swiglu": _binary(lambda x, y: functional.silu(x) * y, FLOATS),
    "add_leaky_relu": _binary(lambda x, y: functional.leaky_relu(x + y, 0.02), FLOATS, POSITIVE),
    "scale": _unary(lambda x: x * 3, NUMERIC, WHOLE, 3),
    # Its bounds are not values of any dtype, where torch's gradient differs.
    "clip": _unary(lambda x: x.clamp(-1.1, 2.1), FLOATS, WHOLE, -1.1, 2.1),
    "abs": _unary(torch.abs, NUMERIC, WHOLE),
    "square": _unary(torch.square, NUMERIC, WHOLE),
    "pow": _pow,
    "log": _unary(torch.log, FLOATS, POSITIVE),
    "exp": _unary(torch.exp, FLOATS, WHOLE),
    "sqrt": _unary(torch.sqrt, FLOATS, POSITIVE),
    "rsqrt": _unary(torch.rsqrt, FLOATS, POSITIVE),
    "tanh": _unary(torch.tanh, FLOATS, WHOLE),
    "sigmoid": _unary(torch.sigmoid, FLOATS, WHOLE),
    "relu": _unary(torch.relu, FLOATS, WHOLE),
    "leaky_relu": _unary(lambda x: functional.leaky_relu(x, 0.02), FLOATS, WHOLE),
    "gelu": _unary(functional.gelu, FLOATS, WHOLE),
    "silu": _unary(functional.silu, FLOATS, WHOLE),
    "softplus": _unary(functional.softplus, FLOATS, WHOLE),
    "lstm_cell": _lstm_cell,
    "roi_feature_boost": _boost,
    "cast": _cast,
    "full": _full,
    "arange": _arange,
    "sum": _reduction(torch.sum, ANY),
    "mean": _reduction(torch.mean, FLOATS),
    "prod": _prod,
    "max": _reduction(torch.amax, NUMERIC),
    "min": _reduction(torch.amin, NUMERIC),
    "amax": _reduction(torch.amax, NUMERIC),
    "amin": _reduction(torch.amin, NUMERIC),
    "all": _reduction(torch.all, ("bool",), (-0.001, 3)),
    "any": _reduction(torch.any, ("bool",), (-3, 0.001)),
    "logsumexp": _reduction(torch.logsumexp, FLOATS),
    "argmax": _along_axis(torch.argmax, NUMERIC),
    "argmin": _along_axis(torch.argmin, NUMERIC),
    "softmax": _along_axis(torch.softmax, FLOATS),
    "log_softmax": _along_axis(torch.log_softmax, FLOATS),
    "squared_distance": _squared_distance,
}
