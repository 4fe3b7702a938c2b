"""What a benchmark case is, and how its sizes are chosen."""

import random
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import torch

Function = Callable[..., Any]
Shape = tuple[int, ...]

DTYPES = {
    "bool": torch.bool,
    "u8": torch.uint8,
    "i8": torch.int8,
    "i16": torch.int16,
    "i32": torch.int32,
    "i64": torch.int64,
    "f16": torch.float16,
    "bf16": torch.bfloat16,
    "f32": torch.float32,
    "f64": torch.float64,
}

TOLERANCE = {"bool": 0.0, "f64": 1e-9, "f32": 1e-4, "f16": 2e-3, "bf16": 2e-2}

# The CPU gets an eighth of the work, which is still more than its caches hold.
CPU_DIVISOR = 8


@dataclass(frozen=True)
class Case:
    """One job. Each function takes the tensors that `make_inputs` returns."""

    family: str
    name: str
    shapes: str
    make_inputs: Callable[[], list[Any]]
    ours: Function
    eager: Function
    jax: Function | None
    # The bytes that no implementation can avoid moving; 0 for a call too small to have a floor.
    floor_bytes: int
    # The right answer, where `eager` rounds too much to be it.
    reference: Function | None = None
    # The error allowed, relative to each value. 0 demands the same values.
    tolerance: float = 0.0
    # Other ways to write it in torch. The fastest stands for eager.
    other_eager: tuple[Function, ...] = ()
    compiles: bool = True


@dataclass
class Sizes:
    """Gives the standard sizes or, from a seed, fresh ones of the same kind."""

    device: str
    seed: int | None = None
    _random: random.Random = field(init=False)

    def __post_init__(self) -> None:
        self._random = random.Random(self.seed)

    def vary(self, size: int) -> int:
        """Within a quarter of `size`, and as likely odd as even."""
        if self.seed is None:
            return size
        return self._random.randint(size - size // 4, size + size // 4)

    def leading(self, size: int) -> int:
        """The size of the first axis, which sets the amount of work."""
        return max(self.vary(size) // (CPU_DIVISOR if self.device == "cpu" else 1), 1)

    def tensor(self, shape: tuple[int, ...], dtype: str) -> Any:
        """Random values: zeros would hide faults, and can move faster than real data."""
        if DTYPES[dtype].is_floating_point:
            return torch.randn(shape, dtype=DTYPES[dtype], device=self.device)
        top = 2 if dtype == "bool" else 256
        return torch.randint(top, shape, dtype=DTYPES[dtype], device=self.device)


def shape_text(shape: tuple[int, ...]) -> str:
    return "[" + ",".join(map(str, shape)) + "]"
