"""Paddle's tensors in and out, with both libraries in one process."""

import subprocess
import sys

import numpy as np
import pytest

import phi_kernels as pk

paddle = pytest.importorskip("paddle")
paddle.set_device("cpu")


DTYPES = "float32 float64 int32 int64 bool int16 float16 complex64 uint8 bfloat16"


@pytest.mark.parametrize("dtype", DTYPES.split())
def test_paddle_tensors_come_back_as_paddle_tensors(dtype):
    x = paddle.arange(6).reshape([2, 3]).astype(dtype)
    for found, expected in zip(pk.unstack(x.T), x.numpy().T, strict=True):
        assert (type(found), found.dtype) == (paddle.Tensor, x.dtype)
        np.testing.assert_array_equal(found.numpy(), expected, strict=True)


def test_a_paddle_tensor_is_written_in_place():
    x = paddle.arange(3)
    assert pk.add_(x, 1) is x
    assert x.tolist() == [1, 2, 3]


def test_a_tensor_that_paddle_tracks_is_refused():
    x = paddle.to_tensor([-1.0], stop_gradient=False)
    with pytest.raises(RuntimeError, match="abs: x: autograd tracks this tensor"):
        pk.abs(x)
    assert pk.abs(x.detach()).tolist() == [1]


@pytest.mark.parametrize("modules", ["paddle, phi_kernels", "phi_kernels, paddle"])
def test_either_may_be_imported_first(modules):
    # Both define symbols in namespace phi. Each must run its own kernels and catch its own errors.
    script = f"""
import {modules}
x = paddle.ones([600, 500])
for library in paddle._C_ops, phi_kernels:
    print(library.sum(library.add(x, x), [], None, False).item())
    try:
        library.add(x, x.T)
    except ValueError:
        print("refused")
"""
    run = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=120
    )
    assert (run.returncode, run.stdout.split()) == (0, ["600000.0", "refused"] * 2), run.stderr


def test_autograd_notices_a_write_to_a_saved_tensor():
    x, weight = paddle.ones([2]), paddle.ones([2])
    weight.stop_gradient = False
    loss = (weight * x).sum()
    pk.scale_(x, 5)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()
