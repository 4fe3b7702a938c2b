"""Inputs on which other libraries have gone wrong, each with its right answer, on both devices.

test_dlpack.py has the odd DLPack descriptions and the side streams.
"""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import phi_kernels as pk

INT64_MAX, INT64_MIN = 2**63 - 1, -(2**63)
IMAGE = np.arange(16, dtype=np.float32).reshape(1, 1, 4, 4)


@pytest.fixture(params=["cpu", "cuda"])
def put(request):
    """Makes an array on the device. The CPU needs nothing but NumPy."""
    if request.param == "cpu":
        return np.array
    gpu, torch = request.getfixturevalue("gpu"), request.getfixturevalue("torch")
    return lambda *args: torch.from_numpy(np.array(*args)).to(gpu)


def read(array):
    pk.wait(array)
    return array if isinstance(array, np.ndarray) else array.cpu().numpy()


def expect(array, expected):
    assert tuple(array.shape) == np.shape(expected)
    assert_array_equal(read(array), expected)


@pytest.mark.parametrize(
    ("start", "end", "step", "expected"),
    [
        (5, 1, -2, [15, 13]),
        (7, 9, 1, []),
        (4, -1, -1, []),
        (-1, INT64_MAX, -1, []),
        (-1, INT64_MIN, -1, [15, 14, 13, 12, 11, 10]),
    ],
)
def test_bounds_of_a_slice(put, start, end, step, expected):
    expect(pk.strided_slice(put(range(10, 16)), [0], [start], [end], [step]), expected)


def test_empty_tensors_keep_their_shapes(put):
    empty = put(np.ones((0, 3)))
    expect(pk.strided_slice(empty, [0], [0], [INT64_MAX], [2]), np.ones((0, 3)))
    expect(pk.add(empty, put(np.ones((1, 3)))), np.ones((0, 3)))
    expect(pk.sum(empty, [0]), [0, 0, 0])


def test_a_slice_ends_past_two_to_the_31(put):
    x = np.zeros(2**31 + 4, np.uint8)
    x[-1] = 9
    expect(pk.slice(x if put is np.array else put(x), [0], [1], [INT64_MAX])[-2:], [0, 9])


def test_ten_axes_are_sliced(put):
    x = np.arange(1024.0).reshape([2] * 10)
    odd = pk.slice(put(x), [9], [1], [2])
    expect(odd, x[..., 1:])
    expect(pk.slice_grad(put(x), odd, [9], [1], [2]), x * (x % 2))


def test_halves_are_sliced_at_an_odd_offset(put):
    x = put([[1, 2, 3, 4], [5, 6, 7, 8]], np.float16)
    middle = pk.slice(x, [1], [1], [3])
    expect(middle, [[2, 3], [6, 7]])
    expect(pk.slice_grad(x, middle, [1], [1], [3]), [[0, 2, 3, 0], [0, 6, 7, 0]])


def test_seven_axes_broadcast_in_turn(put):
    x, y = np.ones((2, 1, 2, 1, 2, 1, 2)), np.ones((1, 2, 1, 2, 1, 2, 1))
    expect(pk.add(put(x), put(y)), np.full([2] * 7, 2))


def test_nan_wins_in_any_position(put):
    expect(pk.maximum(put([4, np.nan]), put([np.nan, 4])), [np.nan, np.nan])
    for turn in range(3):
        x = put(np.roll([2, np.nan, 8], turn))
        expect(pk.segment_pool(x, put([0, 0, 0]), "MIN")[0], [np.nan])


def test_an_integer_remainder_by_zero_is_an_error(put):
    with pytest.raises(ValueError, match="zero"):
        read(pk.remainder(put([7, 8]), put([2, 0])))


def test_adding_a_transposition_in_place_is_refused(put):
    a = put([[1, 2], [3, 4]])
    with pytest.raises(ValueError, match="overlap"):
        pk.add(a, a.T, out=a)
    expect(a, [[1, 2], [3, 4]])


def test_halves_are_added_to_their_neighbours(put):
    v = put(range(17), np.float16)
    expect(pk.add(v[1:], v[:-1]), np.arange(1, 32, 2))


def test_more_than_two_to_the_24_rows_are_reduced(put):
    ones = pk.expand(put([1], np.uint8), [2**24 + 1, 128])
    assert (read(pk.sum(ones, [1])) == 128).all()
    expect(pk.mean(put(np.ones((2**24 + 2**22, 2), np.float32)), [0]), [1, 1])


def test_the_minimum_of_a_scalar_has_no_axes(put):
    expect(pk.min(put(7)), 7)


def test_tied_maxima_share_the_gradient(put):
    expect(pk.max_grad(put([5.0, 5, 1]), put(5.0), put(-6.0)), [-3, -3, 0])


@pytest.mark.parametrize("ids", [[1, 0, 1], [0, 1, 2]])
def test_unsorted_or_excess_segment_ids_are_errors(put, ids):
    with pytest.raises(IndexError, match="segment_ids"):
        read(pk.segment_pool(put(np.ones(3)), put(ids), "SUM", 2)[0])


def test_a_segment_of_bfloat16_counts_past_256(torch, device):
    ones = torch.ones(600, dtype=torch.bfloat16, device=device)
    assert pk.segment_pool(ones, torch.zeros_like(ones, dtype=torch.int64))[0].tolist() == [600]


def align(put, box, sampling_ratio=2, aligned=True):
    return pk.roi_align(put(IMAGE), put([box], np.float32), None, 1, 1, 1, sampling_ratio, aligned)


def test_alignment_moves_a_box_half_a_cell(put):
    expect(align(put, [0, 1, 1, 3, 3]), [[[[7.5]]]])
    expect(align(put, [0, 1, 1, 3, 3], aligned=False), [[[[10]]]])


@pytest.mark.parametrize("box", [[1, 1, 1, 3, 3], [-1, 1, 1, 3, 3], [0, np.nan, 1, 3, 3]])
def test_a_box_off_the_batch_or_not_finite_is_an_error(put, box):
    with pytest.raises((ValueError, IndexError), match="boxes"):
        read(align(put, box))


def test_a_vast_box_is_sampled_only_on_the_image(put):
    assert 0 < read(align(put, [0, 0, 0, 1e6, 1e6], sampling_ratio=-1)).item() < 1e-9


def test_bin_edges_are_exact(put):
    row = put(np.arange(60).reshape(1, 1, 1, 60), np.float32)
    out, _ = pk.roi_pool(row, put([[0, 0, 0, 56, 0]], np.float32), None, 1, 7)
    expect(out, [[[[8, 16, 24, 32, 40, 48, 56]]]])


def test_a_gradient_that_cancels_has_the_same_bits_every_run(put):
    boxes = put([[0, 1, 1, 3, 3]] * 3, np.float32)
    out_grad = put([1e8, 1, -1e8], np.float32).reshape(3, 1, 1, 1)
    runs = (
        pk.roi_align_grad(put(IMAGE), boxes, None, out_grad, 1, 1, 1, 2, True) for _ in range(100)
    )
    assert len({read(x_grad).tobytes() for x_grad, _ in runs}) == 1
