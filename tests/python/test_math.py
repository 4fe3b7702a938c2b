import numpy as np
import pytest

import phi_kernels as pk

DTYPES = [np.bool_, np.uint8, np.int8, np.int16, np.int32, np.int64]


@pytest.mark.parametrize("left", DTYPES[1:])
@pytest.mark.parametrize("right", DTYPES)
def test_integers_promote_as_in_numpy(left, right):
    x, y = np.array([1, 100], left), np.array([[1], [0]], right)
    out = pk.subtract(x, y)
    assert out.dtype == np.result_type(left, right)
    np.testing.assert_array_equal(out, x.astype(out.dtype) - y.astype(out.dtype))


def test_numbers_are_operands():
    x = np.array([1, 2], np.float16)
    assert pk.divide(1, x).tolist() == [1, 0.5]
    assert pk.multiply(x, np.float64(2)).dtype == np.float16
    assert pk.add(np.array([1]), 0.5).dtype == np.float32
    assert pk.where(x > 1, x, 0).tolist() == [0, 2]
    assert pk.add_(x, True) is x
    assert x.tolist() == [2, 3]
    with pytest.raises(ValueError, match="add: the number 300 does not fit in uint8"):
        pk.add(np.zeros(1, np.uint8), 300)
    with pytest.raises(TypeError, match="add: y"):
        pk.add(x, "1")


def test_reductions_match_numpy():
    x = np.random.default_rng(0).normal(size=(5, 70, 33)).transpose(1, 0, 2)[:, ::-1]
    for axis in (0, -1, (0, 2), ()):
        theirs = axis if axis != () else None
        for name in ("sum", "mean", "max", "min"):
            np.testing.assert_allclose(getattr(pk, name)(x, axis), getattr(np, name)(x, theirs))
    np.testing.assert_array_equal(pk.argmax(x, 1, keepdims=True), x.argmax(1, keepdims=True))
    assert pk.argmin(x, 0, flatten=True) == x.argmin()
    assert pk.sum(x > 0, dtype="float32") == np.count_nonzero(x > 0)


def test_segments_match_numpy():
    x = np.arange(12.0).reshape(6, 2)
    expected = np.add.reduceat(x, [0, 2, 3])
    np.testing.assert_array_equal(pk.reduce_slice_sum(x, np.array([0, 2, 3, 6])), expected)
    out, counts = pk.segment_pool(x, np.array([0, 0, 1, 2, 2, 2], np.int32))
    np.testing.assert_array_equal(out, expected)
    assert counts.tolist() == [[2], [1], [3]]
    with pytest.raises(IndexError, match="must not start below 0, got -1 to 2 for range 0"):
        pk.reduce_slice_max(x, np.array([[-1, 2]]))
