"""Spoils one argument of a call. The call may still be valid."""

import numpy as np

from tests.differential.draw import Tensor
from tests.differential.spec import COMPUTABLE, MAX_RANK

# As sizes, the large ones fit no address space, so that no system promises the memory.
NUMBERS = (-(2**63), -(2**55) - 1, -13, -2, -1, 0, 1, 2, 13, 2**62, 2**63 - 1, 0.5, float("nan"))


def _spoiled_tensor(draw, tensor):
    shape = list(tensor.shape)
    kind = draw.random.randrange(4)
    if kind == 0:
        dtype = draw.random.choice([d for d in COMPUTABLE if d != "bfloat16"])
        return draw.tensor(tensor.shape, dtype, special=False)
    if kind == 1 and tensor.values.size > 0 and tensor.dtype.startswith("int"):
        values = tensor.values.copy()
        values.flat[draw.random.randrange(values.size)] = draw.random.choice((-1, 0, 100, -100))
        return Tensor(values, tensor.dtype)
    if kind == 2 and shape:
        shape[draw.random.randrange(len(shape))] = draw.integer(0, 3)
    else:
        shape = draw.random.choice(
            (shape[1:], [*shape, 1], [], [1] * (MAX_RANK + 1 - len(shape)) + shape)
        )
    return Tensor(np.resize(tensor.values, shape), tensor.dtype)


def spoiled(draw, value):
    if isinstance(value, Tensor):
        return _spoiled_tensor(draw, value)
    if not isinstance(value, list):
        return (
            draw.random.choice(("sum", "float8"))
            if isinstance(value, str)
            else draw.random.choice(NUMBERS)
        )
    if not value or draw.chance(0.3):
        return draw.random.choice((value[1:], value + value[:1] or [0]))
    at = draw.random.randrange(len(value))
    return [*value[:at], spoiled(draw, value[at]), *value[at + 1 :]]
