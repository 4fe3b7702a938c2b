"""Every op that Paddle has too, against Paddle's CPU kernels and its autograd."""

import inspect

import numpy as np
import pytest
from numpy import inf, nan

import phi_kernels as pk

paddle = pytest.importorskip("paddle")
paddle.set_device("cpu")

FLOATS = "float32 float64"
INTEGERS = "int32 int64"
NUMBERS = f"{FLOATS} {INTEGERS}"
ALL = f"{NUMBERS} bool"
MOVED = f"{ALL} int16 float16 complex64"
END = 2**63 - 1


class Drawn:
    """An input, in the dtype under test. Whole numbers bring ties, zeros and bounds with them."""

    def __init__(self, *shape, low=-4, high=4, whole=False):
        self.shape, self.low, self.high, self.whole = shape, low, high, whole

    def draw(self, random, dtype):
        values = random.uniform(self.low, self.high, self.shape)
        if dtype == "bool":
            return np.asarray(values > 0)
        return np.asarray(np.round(values) if self.whole else values).astype(dtype)


def positive(*shape):
    return Drawn(*shape, low=1, high=5)


def whole(*shape):
    return Drawn(*shape, low=-2, high=2, whole=True)


def floats(*values):
    return np.array(values, "float64")


def integers(*values):
    return np.array(values, "int64")


def pairs(left, right):
    shapes = [
        ((5, 67), (5, 67)),
        ((2, 3, 4), (4,)),
        ((3, 1), (2, 1, 5)),
        ((), (3,)),
        ((0, 3), (3,)),
    ]
    return [(left(*x), right(*y)) for x, y in shapes]


class Boxes:
    """Inside the map, across its edges and outside it; by default tiny and inverted ones too."""

    def __init__(self, shortest=-inf):
        self.shortest = shortest

    def draw(self, random, dtype):
        starts = random.uniform(-20, 60, (60, 2))
        sides = random.choice([0.3, 20, 20, 300, -15], (60, 1)) * random.random((60, 2))
        return np.hstack([starts, starts + np.maximum(sides, self.shortest)]).astype(dtype)


class DtypeUnderTest:
    def draw(self, _, dtype):
        return np.dtype(dtype)


DTYPE = DtypeUnderTest()
X = Drawn(4, 5, 6)
ONE_INPUT = [(X,), (Drawn(),), (Drawn(0, 3),), (whole(40),), (Drawn(300, low=-30, high=30),)]
AXES = [([], False), ([], True), ([1], False), ([-1, 0], True), ([0, 1, 2], False)]
REDUCTIONS = [*((X, *axes) for axes in AXES), (Drawn(), [], False), (Drawn(3, 700), [1], False)]
COMPARISONS = "less_than less_equal greater_than greater_equal equal not_equal"
DIVISIONS = [*pairs(Drawn, positive), (X, Drawn(6, low=-5, high=-1))]
OVER_NOTHING = (Drawn(0, 3), [0], False)
SEGMENT_IDS = np.array([0, 0, 0, 2, 3, 3, 6])
MAP = Drawn(2, 12, 19, 23)
COUNTS = np.int32([25, 35])


def legacy(op, *attributes):
    """Calls an op of Paddle's older API, whose last arguments are these named attributes."""

    def call(*arguments):
        count = len(arguments) - len(attributes)
        named = [item for pair in zip(attributes, arguments[count:], strict=True) for item in pair]
        return getattr(paddle._legacy_C_ops, op)(*arguments[:count], *named)

    return call


def arg_extreme(op):
    return lambda x, axis, keep, flatten, dtype: op(x, None if flatten else axis, keep, dtype)


LEGACY_ARITHMETIC = {
    "add_raw": "add", "subtract_raw": "sub", "multiply_raw": "mul", "divide_raw": "div",
    "maximum_raw": "max", "minimum_raw": "min", "remainder_raw": "mod",
    "floor_divide_raw": "floordiv", "elementwise_pow_raw": "pow",
}  # fmt: skip

# The kernels that paddle._C_ops lacks, or gives other arguments.
ADAPTERS = {
    **{op: legacy(f"elementwise_{name}", "axis") for op, name in LEGACY_ARITHMETIC.items()},
    **{
        f"{op}_raw": legacy(f"reduce_{op}", "dim", "keep_dim", "reduce_all")
        for op in ("sum", "max", "min")
    },
    "strided_slice_raw": lambda x, *attributes: legacy(
        "strided_slice", "axes", "starts", "ends", "strides", "infer_flags", "decrease_axis"
    )(x, *[None] * 6, *attributes),
    "argmax": arg_extreme(paddle._C_ops.argmax),
    "argmin": arg_extreme(paddle._C_ops.argmin),
    "full": lambda *arguments: paddle._C_ops.full(*arguments, paddle.CPUPlace()),
    "arange": paddle.arange,
}

# Ops, dtypes, and the arguments of each call, which both libraries get in the same order.
TABLE = [
    ("slice", MOVED, [
        (X, [0, 2], [1, -4], [3, END], [1, 1], []),
        (X, [-1], [-100], [100], [1], []),
        (X, [1], [4], [2], [1], []),
        (X, [0, 1], [2, 1], [3, 4], [1, 1], [0]),
        (Drawn(5), [0], [-1], [END], [1], [0]),
    ]),
    ("strided_slice", MOVED, [
        (X, [0, 2], [0, 1], [END, -1], [3, 2]),
        (X, [1, 2], [4, -1], [0, -100], [-2, -1]),
        (X, [2], [100], [2], [-3]),
        (X, [1], [2], [2], [1]),
    ]),
    ("strided_slice_raw", NUMBERS, [(X, [0, 2], [1, 5], [2, 0], [1, -2], [1, 1], [])]),
    # Not floats, since Paddle's gradient throws on a dropped axis.
    ("strided_slice_raw", INTEGERS, [(X, [0, 2], [1, 5], [2, 0], [1, -2], [1, 1], [0])]),
    ("set_value set_value_", ALL, [
        (X, [1], [END], [2], [1], [], [], [1], [1]),
        (X, [4, 0], [0, 2], [-2, 1], [1, 2], [], [], [2], [1, 0]),
        (X, [2], [3], [1], [0], [0], [], [1], [0]),
    ]),
    ("set_value_with_tensor set_value_with_tensor_", NUMBERS, [
        (X, Drawn(4, 2, 6), [1], [END], [2], [1], [], []),
        (X, Drawn(2, 1), [4], [0], [-2], [1], [], []),
        (X, Drawn(4, 6), [2], [3], [1], [1], [1], []),
        (X, Drawn(1, 2, 5, 6), [0], [2], [1], [0], [], [0]),
    ]),
    ("concat", MOVED, [([X, Drawn(4, 0, 6), Drawn(4, 2, 6)], 1), ([X, X], -1), ([X], 0)]),
    ("stack", MOVED, [([X, X, X], 1), ([X, X], -1), ([Drawn(), Drawn()], 0)]),
    ("split", ALL, [(X, [1, 3], 0), (X, [2, -1, 1], 2), (X, [0, 5], 1)]),
    ("split_with_num", ALL, [(X, 2, 0), (X, 3, 2), (X, 1, 1)]),
    ("unstack", NUMBERS, [(X, 0, 4), (X, -1, 6), (Drawn(3), 0, 3)]),
    ("add_n", NUMBERS, [([X],), ([X] * 5,), ([Drawn()] * 2,)]),
    ("transpose", MOVED, [(X, [2, 0, 1]), (X, [0, -1, 1]), (Drawn(0, 3), [1, 0])]),
    ("flip", ALL, [(X, [0]), (X, [-1, 1]), (X, [])]),
    ("expand", ALL, [(Drawn(3, 1), [2, -1, 4]), (Drawn(), [3]), (Drawn(1, 3), [0, 3])]),
    ("tile", ALL, [(X, [2, 1, 3]), (X, [2]), (Drawn(3), [2, 2]), (Drawn(), [3])]),
    ("pad", NUMBERS, [(X, [1, 0, 0, 2, 3, 1], 7), (Drawn(3), [0, 0], 0)]),
    ("gather index_select", NUMBERS, [
        (X, np.int64([3, 0, 3, 3]), 0), (X, np.int32([5, 1]), -1), (X, np.int64([]), 1),
    ]),
    ("gather", NUMBERS, [(X, np.array(2), 0), (X, np.array([[1], [1]]), 0)]),
    ("add subtract multiply", NUMBERS, pairs(Drawn, Drawn)),
    ("maximum minimum", NUMBERS, pairs(Drawn, Drawn) + pairs(whole, whole)),
    ("divide", FLOATS, DIVISIONS),
    ("remainder floor_divide", NUMBERS, DIVISIONS),
    ("elementwise_pow", FLOATS, pairs(positive, Drawn)),
    ("elementwise_pow", INTEGERS, pairs(Drawn, positive)),
    ("add_ subtract_ multiply_ divide_ remainder_ floor_divide_", FLOATS, [(X, positive(6))]),
    (" ".join(LEGACY_ARITHMETIC), NUMBERS, [
        (X, positive(4), 0), (X, positive(5, 1), 1), (X, positive(6), -1),
    ]),
    (COMPARISONS, ALL, pairs(whole, whole)),
    ("logical_and logical_or logical_xor", ALL, pairs(whole, whole)),
    ("logical_not", ALL, ONE_INPUT),
    ("bitwise_and bitwise_or bitwise_xor", f"{INTEGERS} int8 bool", pairs(Drawn, Drawn)),
    ("bitwise_and_ bitwise_or_ bitwise_xor_", INTEGERS, [(X, X)]),
    ("bitwise_not bitwise_not_", f"{INTEGERS} int8 bool", ONE_INPUT),
    ("where", NUMBERS, [(np.arange(120).reshape(X.shape) % 3 == 0, X, X)]),
    ("cast", ALL, [(X, np.dtype(to)) for to in f"{ALL} int8 int16 float16".split()]),
    ("scale scale_", NUMBERS, [(X, 3, 2, True), (X, -2, 1, False)]),
    ("scale", FLOATS, [(X, 0.3, -1.5, False)]),
    ("clip clip_", NUMBERS, [(X, -1, 2), (X, 1, 1)]),
    ("abs abs_ square square_", NUMBERS, ONE_INPUT),
    ("pow pow_", NUMBERS, [(X, 2), (X, 3), (whole(40), 0), (whole(40), 1)]),
    ("pow", FLOATS, [(positive(40), 0.5), (positive(40), -1.5)]),
    ("log log_ sqrt sqrt_ rsqrt rsqrt_", FLOATS, [(positive(5, 67),), (Drawn(40),)]),
    ("exp exp_ tanh tanh_ sigmoid sigmoid_ relu relu_ silu silu_", FLOATS, ONE_INPUT),
    ("leaky_relu leaky_relu_", FLOATS, [(X, 0.02), (X, 1.5), (X, -0.25)]),
    ("gelu", FLOATS, [(x, approximate) for (x,) in ONE_INPUT for approximate in (False, True)]),
    ("softplus", FLOATS, [*((x, 1, 20) for (x,) in ONE_INPUT), (X, 2.5, 3), (whole(40), -1, 1)]),
    ("swiglu", FLOATS, [(X, X)]),
    ("sum", ALL, [(x, axis, None, keep) for x, axis, keep in [*REDUCTIONS, OVER_NOTHING]]),
    ("sum", NUMBERS, [(X, [1], np.dtype(to), False) for to in ("float64", "int64")]),
    ("sum_raw max_raw min_raw", FLOATS, [(X, [0, -1], True, False), (X, [1], False, True)]),
    ("mean", NUMBERS, REDUCTIONS),
    ("mean", FLOATS, [OVER_NOTHING]),
    ("prod", "float32 float64 int64", [
        *((Drawn(2, 3, 2), *axes, False) for axes in AXES),
        (Drawn(2, 3), [1], False, True),
        (*OVER_NOTHING, False),
    ]),
    ("max min amax amin", NUMBERS, [*REDUCTIONS, (whole(4, 30), [1], False)]),
    ("argmax argmin", NUMBERS, [
        (X, 1, False, False, np.dtype("int64")),
        (whole(4, 30), -1, True, False, np.dtype("int32")),
        (X, 0, False, True, np.dtype("int64")),
        (X, 0, True, True, np.dtype("int64")),
    ]),
    ("all any", ALL, [*((whole(4, 2, 3), *axes) for axes in AXES), OVER_NOTHING]),
    ("logsumexp", FLOATS, [(*call, False) for call in [*REDUCTIONS, OVER_NOTHING]]),
    ("softmax softmax_ log_softmax", FLOATS, [
        (X, -1), (X, 0), (X, 1), (Drawn(), 0), (Drawn(0, 3), 1), (Drawn(3, 700, high=40), 1),
    ]),
    ("segment_pool", NUMBERS, [
        (Drawn(7, 3), SEGMENT_IDS.astype(ids), pool)
        for pool in ("SUM", "MEAN", "MAX", "MIN") for ids in INTEGERS.split()
    ]),
    ("roi_align", FLOATS, [
        # Paddle's gradient, unlike its result, stretches an aligned box to one cell.
        (MAP, Boxes(shortest=2), COUNTS, 2, 3, 0.5, 2, True),
        (MAP, Boxes(shortest=2), COUNTS, 2, 3, 0.5, -1, True),
        (MAP, Boxes(), COUNTS, 3, 2, 0.5, -1, False),
    ]),
    ("roi_pool", FLOATS, [(MAP, Boxes(), COUNTS, 4, 2, 0.5)]),
    ("psroi_pool", FLOATS, [(MAP, Boxes(), COUNTS, 2, 2, 3, 0.5)]),
    ("nms", FLOATS, [(Boxes(), threshold) for threshold in (0.0, 0.1, 0.4, 1.0)]),
    ("full", ALL, [([2, 3], 1, DTYPE), ([], 0, DTYPE), ([0, 2], 1, DTYPE)]),
    ("arange", NUMBERS, [(0, 7, 2, DTYPE), (5, -4, -3, DTYPE), (3, 3, 1, DTYPE)]),
    ("arange", FLOATS, [(0.5, 3, 0.25, DTYPE)]),
]  # fmt: skip

# Calls on a TensorArray, which Paddle has only in static graphs; and whether it has a gradient.
ARRAY_TABLE = [
    ("slice_array", ([1], [3]), False),
    ("slice_array", ([-3], [100]), False),
    ("slice_array_dense", ([-1],), False),
    ("array_length", (), False),
    ("array_read", (1,), True),
    ("array_write_", (np.ones((2, 3)), 1), True),
    ("array_write_", (np.ones((2, 3)), 4), True),
    ("array_to_tensor", (1, False), True),
    ("array_to_tensor", (0, True), True),
]

NOT_COMPARED = {
    "array_write": "Paddle's Python has only array_write_",
    **dict.fromkeys(
        ["strided_slice_array", "strided_slice_array_grad"],
        "neither paddle._C_ops nor paddle._legacy_C_ops has it",
    ),
    **dict.fromkeys(
        ["slice_array_grad", "slice_array_dense_grad"],
        "paddle.static.gradients gives None for it",
    ),
    **dict.fromkeys(
        [f"{op}_raw" for op in COMPARISONS.split()],
        "Paddle's Python has no call that heeds its axis",
    ),
}


def each(function, value):
    """Maps over a value or the leaves of a list."""
    if isinstance(value, list | tuple):
        return [each(function, item) for item in value]
    return function(value)


def leaves(value):
    if isinstance(value, list | tuple):
        return [leaf for item in value for leaf in leaves(item)]
    return [value]


def to_paddle(value):
    if isinstance(value, np.dtype):
        return getattr(paddle, value.name)
    return paddle.to_tensor(value) if isinstance(value, np.ndarray) else value


def assert_same(found, expected):
    for ours, theirs in zip(leaves(found), leaves(expected), strict=True):
        tolerance = {"float32": 2e-5, "float64": 1e-11}.get(ours.dtype.name, 0)
        np.testing.assert_allclose(ours, np.asarray(theirs), tolerance, tolerance, strict=True)


def gradient_name(op):
    irregular = {"array_to_tensor": "tensor_to_array", "array_write_": "array_write_grad"}
    return irregular.get(op, f"{op}_grad")


def our_results(op, arguments):
    found = getattr(pk, op)(*arguments)
    return found if isinstance(found, tuple) else (found,)


def our_gradients(op, arguments, results, out_grad):
    """Calls op's gradient, whose parameters are named after op's inputs and outputs."""
    known = inspect.signature(getattr(pk, op)).bind(*arguments).arguments
    known |= {"out": results[0], "out_grad": out_grad}
    known |= dict.fromkeys(["arg_max", "summed_ids"], results[-1])
    gradient = getattr(pk, gradient_name(op))
    wanted = inspect.signature(gradient).parameters.values()
    return gradient(
        **{p.name: known[p.name] for p in wanted if p.name in known and p.kind != p.KEYWORD_ONLY}
    )


def run_both(op, call, dtype, differentiate):
    """Our result and Paddle's, or the gradients of the Drawn inputs."""
    random = np.random.default_rng(0)
    arguments = each(lambda a: a.draw(random, dtype) if hasattr(a, "draw") else a, call)
    tensors = each(to_paddle, arguments)
    tracked = [
        t for t, a in zip(leaves(tensors), leaves(call), strict=True) if isinstance(a, Drawn)
    ]
    for tensor in tracked:
        tensor.stop_gradient = not differentiate
    expected = (ADAPTERS.get(op) or getattr(paddle._C_ops, op))(*tensors)
    results = our_results(op, arguments)
    if not differentiate:
        # Paddle keeps intermediate outputs to itself.
        return results[0], expected
    out_grad = each(lambda out: Drawn(*out.shape).draw(random, out.dtype), results[0])
    found = [
        leaf for leaf in leaves(our_gradients(op, arguments, results, out_grad)) if leaf is not None
    ]
    return found, paddle.grad(expected, tracked, each(to_paddle, out_grad))


CASES = [
    (op, dtype, call)
    for ops, dtypes, calls in TABLE
    for op in ops.split()
    for dtype in dtypes.split()
    for call in calls
]
GRADIENT_CASES = [
    (op, dtype, call)
    for op, dtype, call in CASES
    if hasattr(pk, gradient_name(op))
    and dtype in FLOATS.split()
    and all(to.kind == "f" for to in call if isinstance(to, np.dtype))
]


@pytest.mark.parametrize(("op", "dtype", "call"), CASES)
def test_results_match(op, dtype, call):
    assert_same(*run_both(op, call, dtype, differentiate=False))


@pytest.mark.parametrize(("op", "dtype", "call"), GRADIENT_CASES)
def test_gradients_match(op, dtype, call):
    assert_same(*run_both(op, call, dtype, differentiate=True))


@pytest.mark.filterwarnings("ignore:Tensor do not have 'place'")
@pytest.mark.parametrize(("op", "call", "differentiate"), ARRAY_TABLE)
def test_array_ops_match(op, call, differentiate):
    random = np.random.default_rng(0)
    entries = list(random.random((4, 2, 3)))
    arguments = (entries.copy(), *call)
    results = our_results(op, arguments)
    gives_array = isinstance(results[0], list)
    found = [np.stack(results[0])] if gives_array else list(results)
    out_grad = random.random(found[0].shape)
    if differentiate:
        gradients = our_gradients(
            op, arguments, results, list(out_grad) if gives_array else out_grad
        )
        array_grad, *x_grad = gradients if op == "array_write_" else (gradients,)
        found += [np.zeros((2, 3)) if entry is None else entry for entry in array_grad[:4]] + x_grad

    with paddle.pir_utils.IrGuard(), paddle.static.program_guard(paddle.static.Program()):
        inputs = list(call)
        if op in ("array_read", "array_write_"):
            inputs = each(paddle.assign, [*call[:-1], integers(call[-1])])
        tracked = each(paddle.assign, entries) + (inputs[:1] if op == "array_write_" else [])
        for tensor in tracked:
            tensor.stop_gradient = False
        array = paddle.tensor.create_array("float64", tracked[:4])
        out = getattr(paddle._C_ops, op)(array, *inputs)
        if gives_array:
            out = paddle._C_ops.array_to_tensor(array if op.endswith("_") else out, 0, True)[0]
        fetched = leaves(out)
        if differentiate:
            fetched += paddle.static.gradients([fetched[0]], tracked, [paddle.assign(out_grad)])
        assert_same(found, paddle.static.Executor().run(fetch_list=fetched))


def test_every_shared_op_is_compared_or_excused():
    kernels = paddle.base.core._get_registered_phi_kernels("function")
    shared = {op for op in pk.__all__ if op in kernels or hasattr(paddle._C_ops, op)}
    compared = {op for op, *_ in CASES + ARRAY_TABLE}
    compared |= {gradient_name(op) for op, *_ in GRADIENT_CASES}
    compared |= {gradient_name(op) for op, _, differentiate in ARRAY_TABLE if differentiate}
    assert shared - compared == set(NOT_COMPARED)


ONE = np.int32([1])


def assert_values(array, values):
    np.testing.assert_equal(np.asarray(array).ravel().tolist(), np.ravel(values).tolist())


# Rows of the docs' tables of differences: the op, its arguments, Paddle's result and ours.
@pytest.mark.parametrize(("op", "arguments", "theirs", "ours"), [
    ("divide", (integers(7), integers(2)), 3.5, 3),
    ("elementwise_pow", (integers(3), integers(39)), 3**39 - 11, 3**39),
    ("relu", (floats(nan),), 0, nan),
    ("sum", (np.int8([100, 100]), [], None, False), -56, 200),
    ("prod", (np.int32([2**16, 2**16]), [], False, False), 0, 2**32),
    ("log_softmax", (floats(0, -100), 0), [0, -64], [0, -100]),
    ("logsumexp", (floats(inf, 0), [0], False, False), nan, inf),
    ("logsumexp", (floats([0], [-99]), [1], False, True), [0, -99], 0),
    ("segment_pool", (floats([1], [nan], [2]), integers(0, 0, 0), "MAX"), 2, nan),
    ("roi_align", (np.ones((1, 1, 2, 2)), floats([1, 1, 1, 1]), ONE, 1, 1, 1.0, -1, True), nan, 0),
    ("roi_pool", (floats([[[1, nan]]]), floats([0, 0, 1, 0]), ONE, 1, 1, 1.0), 1, nan),
])  # fmt: skip
def test_results_differ_as_documented(op, arguments, theirs, ours):
    found, expected = run_both(op, arguments, None, differentiate=False)
    assert_values(found, ours)
    assert_values(expected, theirs)


# The same for the first input's gradient, where out_grad is all ones.
@pytest.mark.parametrize(("op", "arguments", "theirs", "ours"), [
    ("clip", (floats(0, 1), 0, 1), [1, 1], [0, 0]),
    ("leaky_relu", (floats(0), 0.5), [1], [0.5]),
    ("abs", (floats(-inf),), [nan], [-1]),
    ("maximum", (floats(nan), floats(1)), [0], [1]),
    ("max", (floats(1, nan), [], False), [nan, nan], [0, 1]),
    ("prod", (floats(2, 0, 3), [], False, False), [0, nan, 0], [0, 6, 0]),
    ("segment_pool", (floats([1], [1]), integers(0, 0), "MAX"), [1, 1], [0.5, 0.5]),
])  # fmt: skip
def test_gradients_differ_as_documented(op, arguments, theirs, ours):
    x, *others = each(to_paddle, arguments)
    x.stop_gradient = False
    (expected,) = paddle.grad(getattr(paddle._C_ops, op)(x, *others), x)
    results = our_results(op, arguments)
    found = leaves(our_gradients(op, arguments, results, np.ones_like(results[0])))[0]
    assert_values(found, ours)
    assert_values(expected, theirs)
