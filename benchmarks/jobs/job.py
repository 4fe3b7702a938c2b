"""What the benchmark needs to know about a job."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from benchmarks.jobs.program import Program
from examples.jobs.training import Function, Inputs


@dataclass(frozen=True)
class Job:
    """Each function takes the inputs by name. One with matrix products also takes `linear`."""

    title: str
    sizes: Any
    small_sizes: Any  # For the tests.
    make_inputs: Callable[[Any, str], Inputs]
    ours: Function | Program
    eager: Function
    # The right answer from float64 inputs, where `eager` does not give it.
    reference: Function | None = None
    # False if they wait for the GPU, which a CUDA graph does not allow.
    peers_capture: bool = True
    # Where compiling all of `eager` would take too long: gives it with its parts compiled.
    compile_parts: Callable[[], Function] | None = None
    # Shown beside the peers, but left out of the ratios.
    others: dict[str, Function] = field(default_factory=dict)
