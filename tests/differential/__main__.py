"""python -m tests.differential --cases 1000000"""

import argparse
import collections
import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from tests.differential.case import Case
from tests.differential.hosts import hosts_on


def run(seed, devices, numbers):
    """Counts the cases by kind, and prints those that fail."""
    hosts = [hosts_on(device) for device in devices]
    counts = collections.Counter()
    for number in numbers:
        case = Case(seed, number, hosts)
        try:
            counts[case.check()] += 1
        except Exception as error:
            counts["failed"] += 1
            print(f"--seed {seed} --first {number} --cases 1: {case}: {error!r}", flush=True)
    return counts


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
    shares = [numbers[first : first + each] for first in range(0, len(numbers), each)]
    work = partial(run, options.seed, ["cpu", "cuda"] if options.gpu else ["cpu"])
    # An executor, unlike a pool, notices a process that crashes.
    with ProcessPoolExecutor(len(shares), multiprocessing.get_context("fork")) as processes:
        counts = sum(processes.map(work, shares), collections.Counter())
    print(dict(counts))
    sys.exit(counts["failed"] > 0)


if __name__ == "__main__":
    main()
