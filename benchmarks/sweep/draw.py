"""Random shapes, dtypes and layouts."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch

from benchmarks.race.case import DTYPES, Function, Shape, shape_text

# Each as often as it is listed.
FLOATS = ("f32", "f32", "f32", "f16", "bf16", "bf16", "f64")
INTEGERS = ("u8", "i8", "i16", "i32", "i64")
NUMERIC = FLOATS * 2 + INTEGERS
ANY = (*NUMERIC, "bool")
LAYOUTS = ("contiguous",) * 6 + ("offset", "padded", "stepped", "permuted", "channels last")
RANKS = (1, 2, 2, 2, 3, 3, 4, 4, 4, 5, 6)
# Values repeat after so many, since drawing a gigabyte takes longer than timing it.
FRESH_VALUES = 1_000_003


@dataclass
class Call:
    """The arguments of one of our functions, and the same job in torch."""

    args: list[Any]
    # Takes the arguments that are tensors or lists of them.
    eager: Function
    # What the text of the shapes leaves out.
    detail: str = ""
    # For an op that reads a part of its inputs: about as much as it writes.
    reads_part: bool = False
    # torchvision defines a few ops differently, and takes others in another form.
    is_comparable: bool = True
    skipped: tuple[str, ...] = ()


Builder = Callable[["Draw"], Call]


@dataclass
class Draw:
    """The choices for one case, whose main tensor has about `size` bytes."""

    random: random.Random
    device: str
    size: int
    is_gradient: bool
    dtype: str = ""
    layout: str = field(init=False)
    texts: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.layout = self.random.choice(LAYOUTS)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def log_uniform(self, low: float, high: float) -> int:
        return round(low * math.pow(max(high, low) / low, self.random.random()))

    def elements(self, dtypes: Sequence[str]) -> int:
        """Also chooses the dtype."""
        self.dtype = self.random.choice([d for d in dtypes if d in FLOATS or not self.is_gradient])
        return int(max(self.size // DTYPES[self.dtype].itemsize, 1))

    def shape(self, elements: int, lowest_rank: int = 1) -> Shape:
        """Half of all shapes have round sizes."""
        rank = max(self.random.choice(RANKS), lowest_rank)
        weights = [self.random.expovariate(1) for _ in range(rank)]
        is_round = self.chance(0.5)
        sizes: list[int] = []
        for axis, weight in enumerate(weights):
            size = max(round((elements / math.prod(sizes)) ** (weight / sum(weights[axis:]))), 1)
            unit = 2 ** max(size.bit_length() - 2, 0) if is_round else 1
            sizes.append(size // unit * unit)
        self.random.shuffle(sizes)
        return tuple(sizes)

    def axis(self, shape: Shape) -> int:
        return self.random.choice([axis for axis, size in enumerate(shape) if size > 1] or [0])

    def axes(self, shape: Shape) -> list[int]:
        return sorted({self.axis(shape) for _ in range(self.random.choice((1, 1, 1, 2, 3)))})

    def broadcast(self, shape: Shape) -> Shape:
        """Half the time `shape` itself; otherwise one that broadcasts to it."""
        if self.chance(0.5):
            return shape
        return tuple(size if self.chance(0.5) else 1 for size in shape)

    def tensor(
        self, shape: Shape, dtype: str = "", span: tuple[float, float] = (-3, 3), layout: str = ""
    ) -> Any:
        """Uniform in `span`. Most of a case's tensors share a layout."""
        layout = layout or (self.layout if not self.texts or self.chance(0.7) else "contiguous")
        tensor = self._lay_out(shape, layout, lambda n: self._values(n, dtype or self.dtype, span))
        is_plain = tensor.is_contiguous() and not tensor.storage_offset()
        strides = f" by {shape_text(tensor.stride())}" if not tensor.is_contiguous() else ""
        self.texts.append(shape_text(shape) + ("" if is_plain else f" {layout}{strides}"))
        return tensor

    def _values(self, count: int, dtype: str, span: tuple[float, float]) -> Any:
        values = torch.empty(min(count, FRESH_VALUES), device=self.device).uniform_(*span)
        if not DTYPES[dtype].is_floating_point:
            values = values > 0 if dtype == "bool" else (values.abs() * 30).ceil()
        values = values.to(DTYPES[dtype])
        return values.repeat(-(-count // FRESH_VALUES))[:count] if count > FRESH_VALUES else values

    def _lay_out(self, shape: Shape, layout: str, values: Callable[[int], Any]) -> Any:
        rank, extra = len(shape), self.random.randint(1, 3)
        if layout == "offset":
            return values(math.prod(shape) + extra)[extra:].view(shape)
        if layout in ("padded", "stepped") and rank > 0:
            axis = self.random.choice((rank - 1, self.axis(shape)))
            cut = slice(extra, None) if layout == "padded" else slice(None, None, 2)
            whole = list(shape)
            whole[axis] += extra if layout == "padded" else whole[axis]
            return values(math.prod(whole)).view(whole)[(slice(None),) * axis + (cut,)]
        order = list(range(rank))
        if layout == "permuted":
            # The same for each tensor of the case.
            random.Random(self.size).shuffle(order)
        elif layout == "channels last" and rank > 2:
            order = [0, *order[2:], 1]
        stored = values(math.prod(shape)).view([shape[axis] for axis in order])
        return stored.permute([order.index(axis) for axis in range(rank)])


def copied(view: Any) -> Any:
    """Where torch gives a view, the race is with its copy."""
    return view.clone(memory_format=torch.contiguous_format)
