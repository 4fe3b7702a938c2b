"""python -m benchmarks.race core --device cuda"""

import argparse
import importlib.util
import os
import re
import sys
from collections.abc import Callable

from benchmarks.common import timing
from benchmarks.common.options import parse, parser_for
from benchmarks.race import (
    calls,
    elementwise,
    measure,
    movement,
    reductions,
    regions,
    report,
    segments,
    slices,
)
from benchmarks.race.case import Case, Sizes


def _core(sizes: Sizes) -> list[Case]:
    families = (slices, elementwise, reductions, segments, regions)
    return [case for family in families for case in family.cases(sizes)]


SUITES: dict[str, Callable[[Sizes], list[Case]]] = {
    "core": _core,
    "activations": lambda sizes: elementwise.activations(sizes) + reductions.softmax_cases(sizes),
    "segment_shapes": segments.shape_cases,
    "region_shapes": regions.shape_cases,
    "calls": calls.cases,
    "movement": movement.cases,
    "small_movement": movement.small_cases,
}


def _parse_arguments() -> argparse.Namespace:
    installed = [peer for peer in measure.PEERS if peer != "jax" or importlib.util.find_spec("jax")]
    parser = parser_for("race", "'family case'")
    parser.add_argument("suite", choices=SUITES)
    parser.add_argument(
        "--peers", nargs="+", choices=installed, default=installed, help="eager always runs"
    )
    parser.add_argument("--seed", type=int, help="draw fresh sizes from this seed")
    parser.add_argument(
        "--publish", action="store_true", help="rewrite this run's part of the docs"
    )
    return parse(parser)


def _race(arguments: argparse.Namespace) -> report.Run:
    device = arguments.device
    cases = SUITES[arguments.suite](Sizes(device, arguments.seed))
    cases = [case for case in cases if re.search(arguments.only, f"{case.family} {case.name}")]
    if not cases:
        sys.exit(f"no case of {arguments.suite} matches {arguments.only!r}")
    # JAX would otherwise take most of the GPU's memory at once.
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    timing.keep_heap_mapped()
    rate = timing.copy_rate(device)
    peers = [peer for peer in measure.PEERS if peer == "eager" or peer in arguments.peers]
    rows = []
    for number, case in enumerate(cases, 1):
        print(f"[{number}/{len(cases)}] {case.family} {case.name}", file=sys.stderr, flush=True)
        rows.append(measure.measure(case, peers, device, rate))
    return report.Run(arguments.suite, device, arguments.seed, timing.machine(device, rate), rows)


def main() -> None:
    arguments = _parse_arguments()
    run = report.Run.load(arguments.load) if arguments.load else _race(arguments)
    print(f"Microseconds a call.\n\n{report.table(run)}\n\n{report.summary(run)}")
    if arguments.save:
        run.save(arguments.save)
    if arguments.publish:
        report.publish(run)


if __name__ == "__main__":
    main()
