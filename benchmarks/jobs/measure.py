"""Checks one job, and finds each side's times and memory."""

import itertools
import time
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor

from benchmarks.common import timing
from benchmarks.jobs.figures import REST, WHOLE, Figures, replayed
from benchmarks.jobs.job import Job
from benchmarks.jobs.program import Program
from benchmarks.jobs.without_products import Step, product_of, without_products
from examples.jobs.training import Function, in_float64, relative_error, same_bits, step

PEERS = ("eager", "compile")
TOLERANCE = 1e-4
# Some peers take seconds a step on the CPU.
ROUNDS = {"cpu": 3, "cuda": timing.ROUNDS}
LONG_STEP_SECONDS = 0.2


class _StepRunner(timing.Runner):
    def seconds_a_call(self, calls: int) -> float:
        """A long step is timed alone, and needs no call before it to warm the caches."""
        start = time.perf_counter()
        self.wait(self.call())
        seconds = time.perf_counter() - start
        return seconds if seconds > LONG_STEP_SECONDS else super().seconds_a_call(calls)


def captured(run: Step) -> Step:
    """The step as replays of a CUDA graph."""
    stream = torch.cuda.Stream()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        run()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, stream=stream):
        results = run()

    def replay() -> list[Tensor]:
        graph.replay()
        return results

    return replay


def with_peak_bytes(run: Step, device: str) -> tuple[list[Tensor], int]:
    """The step's results, and the most memory that it held at once beyond its inputs."""
    if device == "cuda":
        torch.cuda.reset_peak_memory_stats()
        before = torch.cuda.memory_allocated()
        return run(), torch.cuda.max_memory_allocated() - before
    with torch.autograd.profiler.profile(profile_memory=True) as profile:
        results = run()
    events = [event for event in profile.kineto_results.events() if event.name() == "[memory]"]
    events.sort(key=lambda event: event.start_ns())
    return results, max(itertools.accumulate(event.nbytes() for event in events))


def _check(name: str, error: float) -> float:
    if not error <= TOLERANCE:
        raise AssertionError(f"{name} is {error:.1e} from the float64 reference")
    return error


class _Side(NamedTuple):
    function: Function
    captures: bool
    # What is done to the function, or to its cut form, before it runs.
    wrap: Callable[[Function], Function] = lambda function: function


def _sides(job: Job, peers: list[str]) -> dict[str, _Side]:
    """Those that are written in Python."""
    sides = {} if isinstance(job.ours, Program) else {timing.OURS: _Side(job.ours, True)}
    if "eager" in peers:
        sides["eager"] = _Side(job.eager, job.peers_capture)
    if "compile" in peers:
        sides["compile"] = (
            _Side(job.compile_parts(), job.peers_capture)
            if job.compile_parts
            else _Side(job.eager, job.peers_capture, partial(torch.compile, dynamic=False))
        )
    return sides | {name: _Side(other, job.peers_capture) for name, other in job.others.items()}


def measure(job: Job, sizes: Any, peers: list[str], device: str) -> dict[str, Figures]:
    figures: dict[str, Figures] = {}
    if isinstance(job.ours, Program):
        figures[timing.OURS] = job.ours.measure(sizes, device)
    sides = _sides(job, peers)
    torch.manual_seed(0)
    inputs = job.make_inputs(sizes, device)
    out_grad = torch.randn_like(next(iter(sides.values())).function(**inputs))
    expected = step(job.reference or job.eager, in_float64(inputs), out_grad.double())

    steps: dict[tuple[str, str], Step] = {}
    for name, (function, captures, wrap) in sides.items():
        whole = partial(step, wrap(function), inputs, out_grad)
        first = whole()
        second, peak_bytes = with_peak_bytes(whole, device)
        error = _check(name, relative_error(first, expected))
        figures[name] = Figures(error, same_bits(first, second), peak_bytes)
        ways: dict[str, Step] = {WHOLE: whole}
        if product_of(function):
            ways[REST] = without_products(function, inputs, out_grad, wrap)
            _check(f"{name} without products", relative_error(ways[REST]()[:1], expected[:1]))
        if device == "cuda" and captures:
            ways |= {replayed(way): captured(run) for way, run in ways.items()}
            replay = ways[replayed(WHOLE)]()
            _check(f"{name} in a graph", relative_error(replay, expected))
            figures[name].same_bits &= same_bits(first, replay)
        steps |= {(name, way): run for way, run in ways.items()}
    if not figures[timing.OURS].same_bits:
        raise AssertionError(f"two runs of {job.title} differ")

    wait = (lambda _: torch.cuda.synchronize()) if device == "cuda" else id
    runners = {key: _StepRunner(run, wait) for key, run in steps.items()}
    for (name, way), microseconds in timing.median_times(runners, ROUNDS[device]).items():
        figures[name].microseconds[way] = microseconds
    return figures
