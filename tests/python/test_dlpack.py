"""Arrays that only speak DLPack, down to hand-made capsules."""

import ctypes

import numpy as np
import pytest

import phi_kernels as pk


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


@pytest.mark.parametrize("library", ["jax.numpy", "cupy"])
def test_other_libraries_get_their_own_type_back(library):
    xp = pytest.importorskip(library)
    x = xp.arange(6, dtype="float32")
    out = pk.strided_slice(x, [0], [5], [1], [-2])
    assert type(out) is type(x)
    assert out.tolist() == [5, 3]
