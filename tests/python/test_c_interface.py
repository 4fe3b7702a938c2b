"""Every op through the C interface, from its PhiOp alone, against the Python function."""

import ctypes as c
from itertools import zip_longest

import pytest

torch = pytest.importorskip("torch")

from test_torch_ops import FORWARD, OPS, arguments, layout, operator_calls, tensors  # noqa: E402

import phi_kernels  # noqa: E402

NONE, TENSOR, TENSORS, BOOL, INT, FLOAT, _, STRING, INTS, FLOATS, _, DTYPE, DEVICE = range(13)
LIBRARY = c.CDLL(phi_kernels._core.__file__)
LIBRARY.phi_last_error.restype = c.c_char_p
Integers = c.POINTER(c.c_int64)


def struct(**fields):
    return type("Struct", (c.Structure,), {"_fields_": list(fields.items())})


DLTensor = struct(
    data=c.c_void_p,
    device=c.c_int64,
    ndim=c.c_int32,
    dtype=c.c_int32,
    shape=Integers,
    strides=Integers,
    byte_offset=c.c_uint64,
)
Value = struct(kind=c.c_int32, count=c.c_int64, word=c.c_int64, spare=c.c_int64)
Shape = struct(
    output=c.c_int32, dtype=c.c_int32, ndim=c.c_int32, shape=c.c_int64 * 12, strides=c.c_int64 * 12
)


def packed_dtype(dtype):
    code = 6 if dtype == torch.bool else 2 if dtype.is_floating_point else int(not dtype.is_signed)
    return code | 8 * dtype.itemsize << 8 | 1 << 16


def packed_device(device):
    return 1 if device.type == "cpu" else 2 | device.index << 32


def array(kind, items):
    return (kind * len(items))(*items)


def described(x, has_data):
    if x is None:
        return DLTensor()
    address = x.data_ptr() if has_data else None
    dims = array(c.c_int64, x.shape), array(c.c_int64, x.stride())
    return DLTensor(address, packed_device(x.device), x.ndim, packed_dtype(x.dtype), *dims)


def value(item, is_tensor, kept, has_data=True):
    def at(kind, items):
        kept.append(items)
        return Value(kind, len(items), c.addressof(items))

    if item is None:
        return Value(NONE)
    if is_tensor:
        kind, items = (TENSORS, item) if isinstance(item, list) else (TENSOR, [item])
        return at(kind, array(DLTensor, [described(x, has_data) for x in items]))
    match item:
        case bool() | int():
            return Value(BOOL if isinstance(item, bool) else INT, 0, item)
        case float():
            return Value(FLOAT, 0, c.c_int64.from_buffer(c.c_double(item)).value)
        case str():
            return at(STRING, c.create_string_buffer(item.encode()))
        case torch.dtype():
            return Value(DTYPE, 0, packed_dtype(item))
        case torch.device():
            return Value(DEVICE, 0, packed_device(item))
    if any(isinstance(number, float) for number in item):
        return at(FLOATS, array(c.c_double, item))
    return at(INTS, array(c.c_int64, item))


def call(function, *args):
    assert function(*args) == 0, LIBRARY.phi_last_error()


@pytest.mark.parametrize("name", [name for name in FORWARD if OPS[name].entry is None])
def test_infers_and_gives_what_python_does(name, device):
    for operator, args, _ in operator_calls(name, arguments(name, 1, device)):
        op = OPS[operator._opname]
        args = [x.detach() if torch.is_tensor(x) else x for x in args[: len(op.args)]]
        with torch.no_grad():
            results = op.unpack(getattr(phi_kernels, op.name)(*args))
        handle, kept, count = c.c_void_p(), [], c.c_int64()
        call(LIBRARY.phi_find_op, op.name.encode(), c.byref(handle))

        def given(has_data, op=op, args=args, kept=kept):
            pairs = sorted(zip_longest(args, op.args), key=lambda pair: not pair[1].is_tensor)
            values = [value(item, arg.is_tensor, kept, has_data) for item, arg in pairs]
            return array(Value, values), len(values)

        shapes = (Shape * 64)()
        needs_data = op.name == "segment_pool"
        call(LIBRARY.phi_infer, handle, *given(needs_data), shapes, c.c_int64(64), c.byref(count))
        shapes = [shape for shape in shapes[: count.value] if shape.dtype >> 8 & 255]
        for shape, x in zip(shapes, tensors(results), strict=True):
            assert shape.dtype == packed_dtype(x.dtype)
            dims = shape.shape[: shape.ndim], shape.strides[: shape.ndim]
            assert layout(x.new_empty_strided(*dims)) == layout(x)

        blank = torch.utils._pytree.tree_map_only(torch.Tensor, torch.zeros_like, results)
        outputs = array(Value, [value(output, True, kept) for output in blank])
        call(LIBRARY.phi_run, handle, *given(True), outputs, len(outputs), None)
        torch.testing.assert_close(blank, results, rtol=0, atol=0, equal_nan=True)
