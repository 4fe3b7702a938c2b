"""python -m tests.differential --cases 1000000"""

import argparse
import collections
import faulthandler
import multiprocessing
import sys

from tests.differential.case import Case
from tests.differential.hosts import hosts_on


def run(seed, devices, numbers):
    """Counts the cases by kind, and prints those that fail."""
    hosts = [hosts_on(device) for device in devices]
    if not all(hosts):
        sys.exit("--gpu needs a GPU, and torch or CuPy")
    counts = collections.Counter()
    for number in numbers:
        case = Case(seed, number, hosts)
        try:
            counts[case.check()] += 1
        except Exception as error:
            counts["failed"] += 1
            print(f"--seed {seed} --first {number} --cases 1: {case}: {error!r}", flush=True)
    return counts


def run_share(seed, devices, numbers, current):
    """Keeps the case's number in `current`, where it outlives a crash, and -1 at the end."""

    def noted():
        for current.value in numbers:
            yield current.value
        current.value = -1

    faulthandler.enable()
    counts = run(seed, devices, noted())
    print(f"{numbers}: {dict(counts)}", flush=True)
    sys.exit(counts["failed"] > 0)


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.differential")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--cases", type=int, default=10_000)
    parser.add_argument("--processes", type=int, default=1)
    parser.add_argument("--gpu", action="store_true", help="run each case on a GPU too")
    options = parser.parse_args()
    numbers = range(options.first, options.first + options.cases)
    each = -(-len(numbers) // options.processes)
    devices = ["cpu", "cuda"] if options.gpu else ["cpu"]
    context, started = multiprocessing.get_context("fork"), []
    for first in range(0, len(numbers), each):
        current = context.RawValue("q", numbers[first])
        args = (options.seed, devices, numbers[first : first + each], current)
        started.append((context.Process(target=run_share, args=args), current))
        started[-1][0].start()
    for process, current in started:
        process.join()
        if current.value >= 0:
            print(f"--seed {options.seed} --first {current.value}: exit code {process.exitcode}")
    sys.exit(any(process.exitcode for process, _ in started))


if __name__ == "__main__":
    main()
