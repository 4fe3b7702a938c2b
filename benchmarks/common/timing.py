"""Timing, and what is said of the machine."""

import ctypes
import platform
import re
import statistics
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import torch

import phi_kernels

OURS = "phi"
ROUNDS = 7
BATCH_SECONDS = 0.01
COPY_BYTES = {"cpu": 1 << 28, "cuda": 1 << 30}

Key = TypeVar("Key")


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
