"""Arrays that only speak DLPack, down to hand-made capsules."""

import ctypes
import sys
from types import SimpleNamespace

import numpy as np
import pytest

import phi_kernels as pk
from phi_kernels import _hosts


class ManagedTensor(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device_type", ctypes.c_int32),
        ("device_id", ctypes.c_int32),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
        ("manager", ctypes.c_void_p),
        ("deleter", ctypes.c_void_p),
    )


class Described:
    """The int32 values 0 to 7, as a producer from before DLPack 1.0 might describe them."""

    def __init__(self, shape, strides=None, byte_offset=0):
        self.values = np.arange(8, dtype=np.int32)
        integers = ctypes.c_int64 * len(shape)
        self.managed = ManagedTensor(
            self.values.ctypes.data, 1, 0, len(shape), 0, 32, 1,
            integers(*shape), strides and integers(*strides), byte_offset,
        )  # fmt: skip

    def __dlpack__(self, stream=None):
        signature = ctypes.PYFUNCTYPE(
            ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p
        )
        return signature(("PyCapsule_New", ctypes.pythonapi))(
            ctypes.addressof(self.managed), b"dltensor", None
        )

    def __dlpack_device__(self):
        return 1, 0


@pytest.mark.parametrize(
    ("array", "expected"),
    [
        (Described([2, 2]), [[0, 1], [2, 3]]),
        (Described([3], [1], byte_offset=8), [2, 3, 4]),
        (Described([3], [-2], byte_offset=28), [7, 5, 3]),
        (Described([1, 2], [-(2**63), 1]), [[0, 1]]),
    ],
)
def test_every_form_of_description_is_read(array, expected):
    assert np.from_dlpack(pk.slice(array, [], [], [])).tolist() == expected


def test_memory_that_may_be_immutable_is_not_written():
    with pytest.raises(ValueError, match="out must be writable"):
        pk.slice(np.int32([1, 2]), [], [], [], out=Described([2]))


def test_a_gpu_with_no_index_is_the_current_one_of_torch(monkeypatch):
    # A stand-in, since few machines have two GPUs.
    cuda = SimpleNamespace(is_initialized=lambda: False, current_device=lambda: 3)
    monkeypatch.setitem(sys.modules, "torch", SimpleNamespace(cuda=cuda))
    assert _hosts.gpu_index("cuda") == 0
    cuda.is_initialized = lambda: True
    assert [_hosts.gpu_index(place) for place in ("cuda", "cuda:0", "cpu")] == [3, 0, None]
    monkeypatch.delitem(sys.modules, "torch")
    assert _hosts.gpu_index("cuda") == 0


def need_a_gpu():
    if not pk.gpu_count():
        pytest.skip("no GPU")


@pytest.fixture
def cupy():
    need_a_gpu()
    return pytest.importorskip("cupy")


@pytest.fixture
def jax(monkeypatch):
    # Otherwise JAX keeps most of the GPU's memory from the tests that follow.
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    return pytest.importorskip("jax")


@pytest.fixture
def to_cupy(cupy):
    return cupy.asarray


def jax_uploader(jax, platform):
    try:
        device = jax.devices(platform)[0]
    except RuntimeError:
        pytest.skip(f"JAX has no {platform}")
    return lambda values: jax.device_put(values, device)


@pytest.fixture
def to_jax_cpu(jax):
    return jax_uploader(jax, "cpu")


@pytest.fixture
def to_jax_gpu(jax):
    need_a_gpu()
    return jax_uploader(jax, "gpu")


@pytest.fixture(params=["to_jax_cpu", "to_jax_gpu", "to_cupy"])
def upload(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["to_jax_cpu", "to_jax_gpu"])
def to_jax(request):
    return request.getfixturevalue(request.param)


def assert_holds(found, expected, like):
    assert (type(found), found.device) == (type(like), like.device)
    assert (found.dtype, found.shape) == (expected.dtype, expected.shape)
    assert found.tolist() == expected.tolist()


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int32", "float16", "float32", "complex64"])
@pytest.mark.parametrize("shape", [(), (0, 3), (5, 7)])
def test_an_array_comes_back_as_its_own_type(upload, shape, dtype):
    values = np.random.default_rng(0).integers(0, 3, shape).astype(dtype)
    x = upload(values)
    assert_holds(pk.stack([x, x]), np.stack([values, values]), like=x)
    assert_holds(pk.slice(x, [], [], []), values, like=x)


def test_lists_and_tuples_hold_the_callers_type(upload):
    values = np.arange(6, dtype="float32").reshape(2, 3)
    x = upload(values)
    for found, expected in zip(pk.unstack(x), values, strict=True):
        assert_holds(found, expected, like=x)
    for found in pk.multiply_grad(x, x, x):
        assert_holds(found, values * values, like=x)


def test_jax_gets_bfloat16_back(jax, to_jax):
    values = np.arange(4).astype(jax.numpy.bfloat16)
    x = to_jax(values)
    assert_holds(pk.add(x, x), values + values, like=x)


def test_a_jax_array_is_not_written(to_jax):
    x = to_jax(np.float32([1, 2]))
    with pytest.raises(ValueError, match="must be writable"):
        pk.scale_(x, 2)
    assert x.tolist() == [1, 2]


def test_jax_work_in_flight_is_waited_for(jax, to_jax):
    @jax.jit
    def count_up(x):
        return jax.lax.fori_loop(0, 200, lambda _, y: y[::-1] + 1, x)

    zeros = to_jax(np.zeros(1 << 20, "float32"))
    # Loading a kernel may wait for the whole GPU, so only the second round can race.
    for start in (0, 1):
        assert (pk.min(count_up(zeros + start)) + 1).item() == start + 201


def test_cupy_views_are_read_and_written_in_place(cupy):
    x = cupy.arange(6, dtype="float32").reshape(2, 3)
    assert pk.add(x.T[1:], 1).tolist() == [[2, 5], [3, 6]]
    column = x[:, 1]
    assert pk.scale_(column, 10) is column
    assert x.tolist() == [[0, 10, 2], [3, 40, 5]]


def test_a_reversed_cupy_view_is_read(cupy):
    assert pk.add(cupy.arange(3, dtype="float32")[::-1], 1).tolist() == [3, 2, 1]


@pytest.fixture
def stall(cupy):
    """Makes a non-blocking stream current, and gives a function that holds it up for a while."""
    spin = cupy.RawKernel(
        """extern "C" __global__ void spin() {
          for (long long start = clock64(); clock64() - start < 200000000;) {}
        }""",
        "spin",
    )
    with cupy.cuda.Stream(non_blocking=True) as stream:
        yield lambda: spin((1,), (1,), ())
        stream.synchronize()


# Loading a kernel or growing a pool may wait for the whole GPU, so only later rounds can race.
ROUNDS = (1, 2, 3)


def test_cupy_input_still_being_written_on_its_stream(cupy, stall):
    x = cupy.zeros(1000, "float32")
    for value in ROUNDS:
        stall()
        x.fill(value)
        assert (pk.sum(x) + 1).item() == 1000 * value + 1


def test_cupy_buffer_still_being_read_on_its_stream(cupy, stall):
    x, buffer, before = (cupy.zeros(1000, "float32") for _ in range(3))
    for value in ROUNDS:
        stall()
        cupy.add(buffer, 0, out=before)
        pk.add(x, value, out=buffer)
        assert (before.tolist(), buffer.tolist()) == ([value - 1] * 1000, [value] * 1000)


def test_cupy_result_dropped_while_its_stream_has_yet_to_read_it(cupy, stall):
    x, copied = (cupy.zeros(1000, "float32") for _ in range(2))
    for value in ROUNDS:
        result = pk.add(x, value)
        stall()
        cupy.add(result, 0, out=copied)
        del result
        # This result may be given the same memory.
        pk.add(x, -1)
        assert copied.tolist() == [value] * 1000


def test_jax_keeps_64_bit_results():
    jnp = pytest.importorskip("jax.numpy")
    assert pk.sum(jnp.array([2**30] * 4)).item() == 2**32


def test_a_numpy_result_is_never_on_a_gpu(gpu):
    with pytest.raises(ValueError, match="NumPy's, which cannot be on"):
        pk.full([2], 1, "float32", gpu)
