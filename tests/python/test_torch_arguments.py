"""phi_kernels.torch takes and refuses the forms of argument that the plain functions do."""

import contextlib

import numpy as np
import pytest

import phi_kernels as pk

torch = pytest.importorskip("torch")

import phi_kernels.torch as pt  # noqa: E402

TAKEN = {
    "length as index": lambda p, x: p.array_write([x], x, p.array_length([x]))[1],
    "array as axis": lambda p, x: p.concat([x, x], torch.tensor([0])),
    "array as number": lambda p, x: p.scale(x, torch.tensor([2.0])),
    "None as axes": lambda p, x: p.sum(x, axis=None),
    "None as number": lambda p, x: p.scale(x, None),
    "NumPy's dtype": lambda p, x: p.cast(x, np.float64),
    "NumPy's number": lambda p, x: p.add(x, np.float32(0.5)),
    "numbers alone": lambda p, x: p.where(x > 1, 1.0, 0),
    "highest half": lambda p, x: p.maximum(x.half(), 65519),
    "highest float": lambda p, x: p.minimum(x, -3.4028235e38),
    "lowest half": lambda p, x: p.maximum(x.half(), 3e-8),
    "infinity": lambda p, x: p.maximum(x.half(), float("inf")),
}
REFUSED = {
    "complex tensor": lambda p, x: p.add(x * 1j, 0.5),
    "over a half": lambda p, x: p.divide(x.half(), 65520),
    "under a half": lambda p, x: p.multiply(x.half(), 2.0**-25),
    "over a float": lambda p, x: p.multiply(x, 1e300),
    "under a byte": lambda p, x: p.add(x.byte(), -1),
}


@pytest.mark.parametrize("mode", [contextlib.nullcontext, torch.overrides.BaseTorchFunctionMode])
@pytest.mark.parametrize("form", TAKEN)
def test_both_give_the_same(device, form, mode):
    x = torch.arange(4.0, device=device)
    with mode():
        found = TAKEN[form](pt, x)
    torch.testing.assert_close(found, TAKEN[form](pk, x), rtol=0, atol=0)


@pytest.mark.parametrize("package", [pk, pt], ids=["plain", "torch"])
@pytest.mark.parametrize("form", REFUSED)
def test_both_refuse(device, form, package):
    with pytest.raises((TypeError, ValueError), match=r"number|no kernel|fit"):
        REFUSED[form](package, torch.arange(4.0, device=device))


def test_numbers_go_to_the_device_of_the_other_input():
    devices = []

    class Watching(torch.overrides.TorchFunctionMode):
        def __torch_function__(self, function, _types, args=(), kwargs=None):
            if function is torch.ops.phi_kernels.where.default:
                devices.extend(arg.device.type for arg in args)
            return function(*args, **(kwargs or {}))

    with Watching():
        pt.where(torch.ones(2, dtype=torch.bool, device="meta"), 1.0, 0.0)
    assert devices == ["meta"] * 3


def test_an_in_place_form_keeps_its_dtype_under_autocast(device):
    x = torch.zeros(2, dtype=torch.bfloat16, device=device)
    with torch.autocast(device, dtype=torch.bfloat16):
        assert pt.exp_(x) is x
    assert x.tolist() == [1, 1]
