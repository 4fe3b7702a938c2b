"""python -m benchmarks.jobs --device cuda"""

import argparse
import os
import re
import sys

import torch

from benchmarks.common import timing
from benchmarks.common.options import parse, parser_for
from benchmarks.jobs import measure, report
from benchmarks.jobs.catalog import JOBS
from benchmarks.jobs.program import Program


def _parse_arguments() -> argparse.Namespace:
    parser = parser_for("jobs", ", ".join(JOBS))
    parser.add_argument("--peers", nargs="*", choices=measure.PEERS, default=measure.PEERS)
    parser.add_argument(
        "--publish", action="store_true", help="rewrite this device's table in the docs"
    )
    return parse(parser)


def _run(arguments: argparse.Namespace) -> report.Run:
    jobs = [job for name, job in JOBS.items() if re.search(arguments.only, name)]
    if not jobs:
        sys.exit(f"no job matches {arguments.only!r}")
    for job in jobs:
        if isinstance(job.ours, Program) and job.ours.find() is None:
            sys.exit(f"{job.title} needs {job.ours.name}, which scripts/test builds")
    # torch's profiler, which counts the CPU's memory, would report each start and stop.
    os.environ.setdefault("KINETO_LOG_LEVEL", "6")
    timing.keep_heap_mapped()
    figures = {}
    for number, job in enumerate(jobs, 1):
        print(f"[{number}/{len(jobs)}] {job.title}", file=sys.stderr, flush=True)
        figures[job.title] = measure.measure(job, job.sizes, arguments.peers, arguments.device)
    machine = f"{timing.device_name(arguments.device)}, torch {torch.__version__}"
    return report.Run(arguments.device, machine, figures)


def main() -> None:
    arguments = _parse_arguments()
    run = report.Run.load(arguments.load) if arguments.load else _run(arguments)
    print(report.table(run))
    if arguments.save:
        run.save(arguments.save)
    if arguments.publish:
        report.publish(run)


if __name__ == "__main__":
    main()
