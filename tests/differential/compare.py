"""When two results count as the same."""

import numpy as np

from tests.differential.draw import Tensor, rounded
from tests.differential.spec import FLOATS

EPSILON = {"float16": 2.0**-10, "bfloat16": 2.0**-7, "float32": 2.0**-23, "float64": 2.0**-52}


def map_tensors(function, value):
    if isinstance(value, (list, tuple)):
        return type(value)(map_tensors(function, item) for item in value)
    return function(value) if isinstance(value, Tensor) else value


def tensors_in(value):
    found = []
    map_tensors(found.append, value)
    return found


def expect_close(found, expected, noise):
    """Within a rounding of the value, and `noise`. An expected None is not compared."""
    if isinstance(found, (list, tuple)):
        assert len(found) == len(expected), f"{len(found)} results, not {len(expected)}"
        for pair in zip(found, expected, strict=True):
            expect_close(*pair, noise)
        return
    if expected is None:
        return
    expected = rounded(expected.values if isinstance(expected, Tensor) else expected, found.dtype)
    assert found.shape == expected.shape, f"the shape {found.shape}, not {expected.shape}"
    is_wrong = found.values != expected
    if found.dtype in FLOATS and is_wrong.any():
        compute = EPSILON["float64" if found.dtype == "float64" else "float32"]
        allowed = max(EPSILON[found.dtype], 64 * compute) * abs(expected) + noise
        # A half rounds to a multiple of this at the least.
        allowed += 2.0**-24 if found.dtype == "float16" else 0
        is_near = (abs(found.values - expected) <= allowed) & np.isfinite(expected)
        is_wrong &= ~is_near & ~(np.isnan(found.values) & np.isnan(expected))
    assert not is_wrong.any(), (
        f"{found.values[is_wrong][:4]}, not {expected[is_wrong][:4]}, "
        f"at {np.argwhere(is_wrong)[:4].tolist()}"
    )
