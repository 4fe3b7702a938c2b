"""python -m benchmarks.sweep --seed 1 --device cuda"""

import argparse
import random
import re
import sys

import torch

from benchmarks.common import timing
from benchmarks.common.options import parse, parser_for
from benchmarks.common.pages import DOCS, replace_section
from benchmarks.sweep import report
from benchmarks.sweep.cases import FUNCTIONS, draw_case

# One batch settles a case that is this far ahead, or one call if that is slow.
CLEAR_RATIO = 1.2
SLOW_MICROSECONDS = 20_000


def _parse_arguments() -> argparse.Namespace:
    parser = parser_for("sweep", "the ops to draw")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cases", type=int, default=300)
    parser.add_argument("--numbers", type=int, nargs="+", help="only these cases of the draw")
    parser.add_argument(
        "--bytes", type=float, nargs=2, default=[1e3, 1e9], help="the range of the main tensor"
    )
    parser.add_argument("--worst", type=int, default=20, help="how many cases to list")
    parser.add_argument("--publish", metavar="NAME", help="rewrite this section of the docs")
    return parse(parser)


def _measure(arguments: argparse.Namespace, number: int, rate: float) -> report.Result:
    choices = random.Random(f"{arguments.seed} {number}")
    torch.manual_seed(choices.getrandbits(32))
    name = choices.choice([name for name in FUNCTIONS if re.search(arguments.only, name)])
    print(f"[{number}] {name}", file=sys.stderr, flush=True)
    low, high = arguments.bytes
    case = draw_case(name, round(low * (high / low) ** choices.random()), arguments.device, choices)
    runners = {
        side: timing.torch_runner(call, arguments.device)
        for side, call in ((timing.OURS, case.ours), ("eager", case.eager))
    }
    ours, eager = (runner.seconds_a_call(1) * 1e6 for runner in runners.values())
    if max(ours, eager) < SLOW_MICROSECONDS or eager < CLEAR_RATIO * ours:
        ours, eager = timing.median_times(runners, rounds=1).values()
    if eager < CLEAR_RATIO * ours:
        ours, eager = timing.median_times(runners).values()
    floor = case.floor_bytes / rate
    return report.Result(number, name, case.dtype, case.text, case.floor_bytes, floor, ours, eager)


def _sweep(arguments: argparse.Namespace) -> report.Sweep:
    timing.keep_heap_mapped()
    torch.set_grad_enabled(False)
    rate = timing.copy_rate(arguments.device)
    numbers = arguments.numbers or range(arguments.cases)
    return report.Sweep(
        arguments.device,
        arguments.seed,
        timing.machine(arguments.device, rate),
        [_measure(arguments, number, rate) for number in numbers],
    )


def main() -> None:
    arguments = _parse_arguments()
    sweep = report.Sweep.load(arguments.load) if arguments.load else _sweep(arguments)
    if arguments.save:
        sweep.save(arguments.save)
    text = report.text(sweep, arguments.worst)
    print(f"Microseconds a call.\n\n{text}")
    if arguments.publish:
        replace_section(DOCS / "performance.md", arguments.publish, text)


if __name__ == "__main__":
    main()
