"""Checks and times one case."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import torch

from benchmarks.common.timing import OURS, Runner, median_times, torch_runner
from benchmarks.race.case import Case

PEERS = ("eager", "compile", "jax")


@dataclass(frozen=True)
class Row:
    """A case's times in microseconds. `floor` is 0 where it has none."""

    family: str
    name: str
    shapes: str
    floor: float
    times: dict[str, float]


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
