import contextlib
import os
from pathlib import Path

import numpy as np
import pytest

import phi_kernels as pk

CALLS = 1_000_000
# One leaked pointer a call would come to twice this.
MOST_GROWTH = 4 << 20


def resident_bytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def eight_calls(x, out):
    pk.add(x, 2)
    pk.add(x, x, out=out)
    pk.strided_slice(x, axes=[1], starts=[0], ends=[4], strides=[2])
    pk.concat(pk.split_with_num(x, 2, 1))
    pk.multiply_grad(x, x[0], x, x_grad=False)
    pk.array_write([x, None], x, 1)
    with contextlib.suppress(ValueError):
        pk.sum(x, [7])


@pytest.mark.parametrize("library", ["numpy", "torch"])
def test_a_million_calls_take_no_more_memory(library):
    x, out = (pytest.importorskip(library).asarray(np.ones((4, 4))) for _ in range(2))
    for _ in range(1000):
        eight_calls(x, out)
    before = resident_bytes()
    for _ in range(CALLS // 8):
        eight_calls(x, out)
    assert resident_bytes() - before < MOST_GROWTH
