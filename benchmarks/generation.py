"""Times phi-codegen on as many entries as ops.yaml has, and on ten times as many."""

import re
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENTRY = """\
- op: gate{}
  args: (Tensor x, Tensor y, float alpha = 1.5)
  output: Tensor(out)
  formula: sigmoid(alpha * x) * y
  backward: auto
"""


def _seconds(entries: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        spec = Path(folder, "ops.yaml")
        spec.write_text("".join(map(ENTRY.format, range(entries))), encoding="utf-8")
        start = time.perf_counter()
        subprocess.run([ROOT / "build/dev/codegen/phi-codegen", spec, folder], check=True)
        return time.perf_counter() - start


def main() -> None:
    ours = len(re.findall("^- ", (ROOT / "ops.yaml").read_text(encoding="utf-8"), re.MULTILINE))
    for entries in (ours, 10 * ours):
        print(f"{entries} entries: {_seconds(entries):.2f} s")


if __name__ == "__main__":
    main()
