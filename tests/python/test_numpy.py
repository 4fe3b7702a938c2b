import inspect
import random
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import phi_kernels as pk

END = sys.maxsize
DTYPES = "? u1 i1 u2 i2 u4 i4 u8 i8 f2 f4 f8 c8 c16".split()  # noqa: SIM905


@pytest.mark.parametrize("dtype", DTYPES)
def test_slices_and_gradients_match_numpy(dtype):
    draw = random.Random(dtype)
    for _ in range(100):
        shape = [draw.randint(0, 7) for _ in range(draw.randint(0, 4))]
        x = np.arange(np.prod(shape, dtype=int)).astype(dtype).reshape(shape)
        x = x.T[::-1] if shape and draw.random() < 0.5 else x
        starts, ends = ([draw.randint(-9, 9) for _ in shape] for _ in range(2))
        steps = [draw.choice([-3, -1, 1, 2]) for _ in shape]
        index = (*map(slice, starts, ends, steps), ...)
        out = pk.strided_slice(x, range(x.ndim), starts, ends, steps)
        assert type(out) is np.ndarray
        np.testing.assert_array_equal(out, x[index], strict=True)
        x_grad = np.zeros_like(x)
        x_grad[index] = out
        found = pk.strided_slice_grad(x, out, range(x.ndim), starts, ends, steps)
        np.testing.assert_array_equal(found, x_grad, strict=True)


def test_arguments_may_be_named_or_arrays():
    x = np.arange(8.0).reshape(2, 4)
    assert pk.slice(input=x, ends=[2], starts=[1], axes=[0], decrease_axis=[0]).tolist() == [
        4,
        5,
        6,
        7,
    ]
    assert pk.caffe2_slice(x, np.int32([0, 1]), np.int64([-1, 3])).tolist() == [[1, 2], [5, 6]]
    assert list(inspect.signature(pk.caffe2_slice).parameters) == ["x", "starts", "ends", "out"]


def test_out_and_in_place_forms_write_the_callers_memory():
    x, buffer = np.arange(6), np.zeros(6, int)
    view = buffer[::2]
    assert pk.slice(x, [0], [3], [END], out=view) is view
    assert buffer.tolist() == [3, 0, 4, 0, 5, 0]
    assert pk.set_value_(x, [0], [2], [1], [0], [], [], [], [9]) is x
    assert pk.strided_slice_grad_add_(x, np.array([1, 1]), [0], [4], [6], [1]) is x
    assert x.tolist() == [9, 9, 2, 3, 5, 6]


def test_several_outputs_come_as_a_tuple_and_may_be_left_out():
    arguments = (np.empty(()), np.arange(4.0), [1], [3], [1], [0])
    x_grad, values_grad = pk.set_value_with_tensor_grad(*arguments)
    assert (x_grad.tolist(), values_grad.tolist()) == ([0, 0, 0, 3], 3)
    assert pk.set_value_with_tensor_grad(*arguments, x_grad=False) == (None, 3)
    assert pk.set_value_with_tensor_grad(*arguments, out=(False, values_grad))[1] is values_grad


def test_a_tensor_array_is_a_list():
    x = [np.ones(2), None, np.ones((1, 3))]
    assert [entry.shape for entry in pk.strided_slice_array(x, [0], [2], [-9], [-2])] == [
        (1, 3),
        (2,),
    ]
    x_grad = pk.slice_array_dense_grad(x, np.full(2, 5.0), [0])
    assert [None if entry is None else entry.tolist() for entry in x_grad] == [
        [5, 5],
        None,
        [[0, 0, 0]],
    ]
    assert pk.slice_array([], [0], [1]) == []


X = np.arange(6.0)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: pk.slice(X, [1], [0], [1]), ValueError, "slice: axes must lie in"),
        (
            lambda: pk.slice(X, [0], [0.5], [1]),
            TypeError,
            "slice: starts: expected an integer, got float",
        ),
        (lambda: pk.slice(X, [0], [2**70], [1]), ValueError, "fits in 64 bits"),
        (lambda: pk.slice(X, [0], [0]), TypeError, "slice: ends is missing"),
        (lambda: pk.slice(X, [], [], [], axis=1), TypeError, "no argument named 'axis'"),
        (lambda: pk.slice([1.0], [], [], []), TypeError, "slice: input: expected an array"),
        (lambda: pk.slice(np.array(["a"]), [], [], []), ValueError, "slice: input: "),
        (lambda: pk.slice(X.astype(">f8"), [], [], []), ValueError, "slice: input: "),
        (lambda: pk.slice(np.ma.masked_less(X, 1), [], [], []), TypeError, "lose its mask"),
        (lambda: pk.slice(np.ones([1] * 13), [], [], []), ValueError, "rank must be at most 12"),
        (
            lambda: pk.slice(X, [], [], [], out=np.empty(5)),
            ValueError,
            r"out must be float64 of shape \[6\]",
        ),
        (
            lambda: pk.slice(X, [], [], [], out=np.frombuffer(bytes(48))),
            ValueError,
            "must be writable",
        ),
        (lambda: pk.slice(X, [0], [0], [3], out=X[1:4]), ValueError, "out must not overlap input"),
        (
            lambda: pk.slice_array_dense([X], [3]),
            IndexError,
            "slice_array_dense: starts must lie in",
        ),
        (lambda: pk.slice(np.broadcast_to(X, (2**50, 6)), [], [], []), MemoryError, "allocate"),
    ],
)
def test_bad_arguments_get_a_clear_error(call, error, message):
    with pytest.raises(error, match=message):
        call()
    assert X.tolist() == [0, 1, 2, 3, 4, 5]


def test_calls_keep_no_references():
    x = np.arange(6.0)
    before = sys.getrefcount(x)
    out = pk.slice_array([x], [0], [1])[0]
    with pytest.raises(ValueError, match="axes"):
        pk.slice(x, [3], [0], [1])
    assert sys.getrefcount(x) == before
    assert sys.getrefcount(out) == before


def test_many_threads_at_once():
    x = np.arange(1 << 19, dtype=np.float32)
    with ThreadPoolExecutor(8) as pool:
        outs = pool.map(lambda start: pk.strided_slice(x, [0], [start], [END], [2]), range(64))
    assert all(np.array_equal(out, x[start::2]) for start, out in enumerate(outs))


def test_formula_ops_broadcast_like_numpy():
    x, y = np.arange(-6, 6).reshape(4, 3), np.array([2, -5, 3])
    np.testing.assert_array_equal(pk.remainder(x, y), x % y, strict=True)
    np.testing.assert_array_equal(pk.where(pk.less_than(x, y), x, y), np.minimum(x, y), strict=True)
    np.testing.assert_array_equal(pk.full([2], 3, np.int8), np.int8([3, 3]), strict=True)


def test_a_gradient_that_reads_out_names_its_buffer():
    out, buffer = pk.exp(np.zeros(2)), np.empty(2)
    assert pk.exp_grad(out=out, out_grad=np.array([2.0, 3.0]), x_grad=buffer) is buffer
    assert buffer.tolist() == [2, 3]
