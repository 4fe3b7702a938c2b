"""Checks and times one case."""

import ctypes
import platform
import re
import statistics
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import torch

import phi_kernels
from benchmarks.race.case import Case

OURS = "phi"
PEERS = ("eager", "compile", "jax")
ROUNDS = 7
BATCH_SECONDS = 0.01
COPY_BYTES = {"cpu": 1 << 28, "cuda": 1 << 30}

Key = TypeVar("Key")


@dataclass(frozen=True)
class Row:
    """A case's times in microseconds. `floor` is 0 where it has none."""

    family: str
    name: str
    shapes: str
    floor: float
    times: dict[str, float]


@dataclass(frozen=True)
class Runner:
    call: Callable[[], Any]
    wait: Callable[[Any], object]

    def seconds_a_call(self, calls: int) -> float:
        self.wait(self.call())
        start = time.perf_counter()
        for _ in range(calls - 1):
            self.call()
        self.wait(self.call())
        return (time.perf_counter() - start) / calls


def device_name(device: str) -> str:
    if device == "cuda":
        return str(torch.cuda.get_device_name())
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text(encoding="utf-8"))
    return f"{model[1] if model else platform.machine()}, {torch.get_num_threads()} threads"


def machine(device: str, rate: float) -> str:
    versions = [f"{m} {sys.modules[m].__version__}" for m in ("torch", "jax") if m in sys.modules]
    return ", ".join([device_name(device), f"copy rate {rate / 1e3:.0f} GB/s", *versions])


def keep_heap_mapped() -> None:
    """Stops glibc from unmapping large blocks, or every call would be timed on page faults."""
    trim_threshold, mmap_max = -1, -4
    libc = ctypes.CDLL(None)
    libc.mallopt(mmap_max, 0)
    libc.mallopt(trim_threshold, 2**31 - 1)


def torch_runner(call: Callable[[], Any], device: str) -> Runner:
    return Runner(call, (lambda _: torch.cuda.synchronize()) if device == "cuda" else id)


def median_times(runners: Mapping[Key, Runner], rounds: int = ROUNDS) -> dict[Key, float]:
    """Microseconds a call. Batches are taken in turn, so that drift hits all alike."""
    calls = {
        name: max(int(BATCH_SECONDS / runner.seconds_a_call(2)), 1)
        for name, runner in runners.items()
    }
    samples: dict[Key, list[float]] = {name: [] for name in runners}
    for _ in range(rounds):
        for name, runner in runners.items():
            samples[name].append(runner.seconds_a_call(calls[name]))
    return {name: statistics.median(seconds) * 1e6 for name, seconds in samples.items()}


def copy_rate(device: str) -> float:
    """Bytes read and written a microsecond by the faster of torch's plain copy and ours."""
    source = torch.rand(COPY_BYTES[device] // 4, device=device)
    target = torch.empty_like(source)
    runners = {
        "torch": torch_runner(lambda: target.copy_(source), device),
        OURS: torch_runner(lambda: phi_kernels.slice(source, [], [], [], out=target), device),
    }
    return 2 * COPY_BYTES[device] / min(median_times(runners).values())


def _check(case: Case, inputs: list[Any]) -> None:
    found, expected = case.ours(*inputs), (case.reference or case.eager)(*inputs)
    for ours, theirs in zip(
        *((r,) if torch.is_tensor(r) else r for r in (found, expected)), strict=True
    ):
        # The mean size of the values that are not 0.
        scale = (
            (theirs.float().abs().sum() / theirs.count_nonzero()).item() if case.tolerance else 0
        )
        torch.testing.assert_close(
            ours, theirs.to(ours.dtype), rtol=case.tolerance, atol=case.tolerance * scale
        )


def _runner(name: str, case: Case, inputs: list[Any], device: str) -> Runner:
    if name == "jax":
        import jax

        arrays = [jax.numpy.from_dlpack(tensor) for tensor in inputs]
        return Runner(partial(jax.jit(case.jax), *arrays), jax.block_until_ready)
    function = case.ours if name == OURS else case.eager
    if name == "eager" and case.other_eager:
        ways = [
            torch_runner(partial(way, *inputs), device) for way in (function, *case.other_eager)
        ]
        return min(ways, key=lambda way: way.seconds_a_call(1))
    if name == "compile":
        torch.compiler.reset()
        function = torch.compile(case.eager, dynamic=False)
    return torch_runner(partial(function, *inputs), device)


def measure(case: Case, peers: list[str], device: str, rate: float) -> Row:
    inputs = case.make_inputs()
    _check(case, inputs)
    runners = {
        name: _runner(name, case, inputs, device)
        for name in [OURS, *peers]
        if (case.compiles or name != "compile") and (case.jax or name != "jax")
    }
    return Row(case.family, case.name, case.shapes, case.floor_bytes / rate, median_times(runners))
