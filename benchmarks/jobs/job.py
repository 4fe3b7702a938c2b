"""What the benchmark needs to know about a job."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from examples.jobs.training import Function, Inputs


@dataclass(frozen=True)
class Job:
    """Each function takes the inputs by name. One with matrix products also takes `linear`."""

    title: str
    sizes: Any
    small_sizes: Any  # For the tests.
    make_inputs: Callable[[Any, str], Inputs]
    ours: Function
    eager: Function
    # The right answer from float64 inputs, where `eager` does not give it.
    reference: Function | None = None
    # False if they wait for the GPU, which a CUDA graph does not allow.
    peers_capture: bool = True


def has_products(function: Function) -> bool:
    return "linear" in inspect.signature(function).parameters
