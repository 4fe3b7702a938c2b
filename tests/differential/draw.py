"""Random arguments. Values are held wide, but are exact in their dtype."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from tests.differential.spec import FLOATS

SPECIALS = np.array([0.0, -0.0, 1.0, -1.0, np.inf, -np.inf, np.nan, 1e-40, 25.0, -25.0])
# On both sides of the widths of vectors, packs, warps and blocks.
LENGTHS = (1, 1, 2, 2, 3, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 33, 64, 65, 130, 257, 1030)


def rounded(values, dtype):
    """The nearest values of a dtype, as long doubles; or integers, wrapped."""
    values = np.asarray(values)
    if dtype not in FLOATS:
        return values.astype(dtype).astype(bool if dtype == "bool" else np.int64)
    if dtype != "bfloat16":
        return values.astype(dtype).astype(np.longdouble)
    bits = values.astype(np.float32).view(np.uint32)
    nearest = ((bits + 0x7FFF + (bits >> 16 & 1)) & 0xFFFF0000).astype(np.uint32).view(np.float32)
    return np.where(np.isnan(values), np.nan, nearest).astype(np.longdouble)


@dataclass(frozen=True)
class Tensor:
    values: Any
    dtype: str

    @property
    def shape(self):
        return self.values.shape

    def __repr__(self):
        return f"{self.dtype}{list(self.shape)}"


@dataclass
class Call:
    """`reference` takes the arguments, with each tensor as its values."""

    args: list
    reference: Any
    # How many values may add up in one result, which bounds its rounding error.
    terms: int = 1


class Draw:
    """For a gradient, values are ordinary and distinct, so that differences find it."""

    def __init__(self, random, dtype, is_gradient):
        self.random = random
        self.numpy = np.random.default_rng(random.getrandbits(64))
        self.dtype = dtype
        self.is_gradient = is_gradient
        self.is_float = dtype in FLOATS
        self.most = 70_000 if self.chance(0.004) else 2_000

    def chance(self, probability):
        return self.random.random() < probability

    def integer(self, low, high):
        return self.random.randint(low, high)

    def shape(self, lowest_rank=0, may_be_empty=True):
        rank = max(self.random.choice((0, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 5, 6, 8, 10)), lowest_rank)
        sizes = []
        for _ in range(rank):
            room = self.most // math.prod(sizes)
            sizes.append(self.random.choice([n for n in LENGTHS if n <= room]))
        self.random.shuffle(sizes)
        if sizes and may_be_empty and self.chance(0.04):
            # The others keep their sizes, which may add up to rows of any width.
            sizes.insert(self.random.randrange(rank), 0)
        return tuple(sizes)

    def broadcast(self, shape):
        if self.chance(0.4):
            return shape
        kept = shape[self.integer(0, len(shape)) * self.chance(0.4) :]
        return tuple(size if self.chance(0.6) else 1 for size in kept)

    def axis(self, rank):
        return self.integer(-rank, rank - 1)

    def axes(self, rank):
        chosen = self.random.sample(range(rank), self.integer(0, rank))
        return [axis - rank * self.chance(0.3) for axis in chosen]

    def tensor(self, shape, dtype=None, span=(-4, 4), special=True):
        dtype = dtype or self.dtype
        if dtype not in FLOATS:
            reach = 2**62 if special and self.chance(0.3) else 9
            low = 0 if dtype in ("bool", "uint8") else -reach
            whole = self.numpy.integers(low, 2 if dtype == "bool" else reach, shape)
            return Tensor(rounded(whole, dtype), dtype)
        values = self.numpy.uniform(*span, shape)
        if special and not self.is_gradient and self.chance(0.4):
            is_special = self.numpy.random(shape) < self.random.choice((0.01, 0.3))
            values = np.where(is_special, self.numpy.choice(SPECIALS, shape), values)
        return Tensor(rounded(values, dtype), dtype)

    def indices(self, values):
        return Tensor(np.asarray(values, np.int64), self.random.choice(("int32", "int64")))
