"""A job in C++, which checks and times itself."""

import dataclasses
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

import torch

from benchmarks.jobs.figures import Figures

_BUILDS = Path(__file__).resolve().parents[2] / "build"


@dataclasses.dataclass(frozen=True)
class Program:
    name: str

    def find(self) -> str | None:
        """On the PATH, or else in a preset's build."""
        built = (str(_BUILDS / preset / "examples") for preset in ("dev", "release", "cpu"))
        return shutil.which(self.name, path=os.pathsep.join([*os.get_exec_path(), *built]))

    def measure(self, sizes: Any, device: str) -> Figures:
        path = self.find()
        if path is None:
            raise FileNotFoundError(f"{self.name} is not built; run scripts/test")
        options = [f"--{name}={size}" for name, size in dataclasses.asdict(sizes).items()]
        done = subprocess.run(
            [path, f"--device={device}", *options],
            env=os.environ | {"PHI_NUM_THREADS": str(torch.get_num_threads())},
            capture_output=True,
            text=True,
        )
        if done.returncode != 0:
            raise AssertionError(f"{self.name} failed:\n{done.stdout}{done.stderr}")
        said = dict(line.split(": ") for line in done.stdout.splitlines())
        return Figures(
            float(said.pop("Error")),
            said.pop("Same bits") == "yes",
            int(said.pop("Peak bytes")),
            {way: float(time.removesuffix(" us")) for way, time in said.items()},
        )
