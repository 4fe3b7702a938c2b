"""Picks from a call's values, and moves between lists of tensors and single ones."""

from collections.abc import Callable, Iterable, Sequence
from operator import itemgetter
from typing import Any

# For each value of a group: the length of a list, or None for one tensor.
Lengths = Sequence[int | None]


def picker(places: Sequence[int]) -> Callable[[tuple[Any, ...]], tuple[Any, ...]]:
    """itemgetter, but it gives a tuple for one place or none too."""
    if len(places) > 1:
        return itemgetter(*places)
    return itemgetter(slice(places[0], places[0] + 1) if places else slice(0))


def flatten(values: Iterable[Any]) -> tuple[list[Any], Lengths]:
    """autograd does not look into lists."""
    flat: list[Any] = []
    lengths: list[int | None] = []
    for value in values:
        if isinstance(value, (list, tuple)):
            flat += value
            lengths.append(len(value))
        else:
            flat.append(value)
            lengths.append(None)
    return flat, lengths


def regroup(flat: Iterable[Any], lengths: Lengths) -> list[Any]:
    items = iter(flat)
    return [next(items) if n is None else [next(items) for _ in range(n)] for n in lengths]
