"""The command-line options that every benchmark has."""

import argparse
from pathlib import Path

import torch


def parser_for(program: str, selected: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=f"python -m benchmarks.{program}")
    parser.add_argument(
        "--device", choices=["cpu", "cuda"], default="cuda" if torch.cuda.is_available() else "cpu"
    )
    parser.add_argument("--only", default="", help=f"a regular expression for {selected}")
    parser.add_argument("--save", type=Path, help="write the results to this JSON file")
    parser.add_argument("--load", type=Path, help="read saved results, and measure nothing")
    return parser


def parse(parser: argparse.ArgumentParser) -> argparse.Namespace:
    arguments = parser.parse_args()
    if arguments.publish and arguments.only:
        parser.error("--publish would erase the rows that --only leaves out")
    return arguments
