"""The table of a run, and its place in the docs."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from benchmarks.common.pages import DOCS, markdown_table, replace_section
from benchmarks.common.timing import OURS
from benchmarks.jobs.figures import REST, WHOLE, Figures, replayed
from benchmarks.jobs.measure import PEERS

PAGE = DOCS / "jobs.md"


@dataclass(frozen=True)
class Run:
    device: str
    machine: str
    # By the job's title, and then by side.
    jobs: dict[str, dict[str, Figures]]

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self)), encoding="utf-8")

    @staticmethod
    def load(path: Path) -> "Run":
        saved = json.loads(path.read_text(encoding="utf-8"))
        jobs = {
            title: {name: Figures(**figures) for name, figures in sides.items()}
            for title, sides in saved["jobs"].items()
        }
        return Run(**saved | {"jobs": jobs})


def _ratio(values: dict[str, float]) -> str:
    peers = [values[peer] for peer in PEERS if peer in values]
    return f"**{min(peers) / values[OURS]:.2f}**" if peers and OURS in values else ""


def _rows(title: str, sides: dict[str, Figures], ways: list[str]) -> list[list[str]]:
    columns = [
        {
            name: side.microseconds[way] / 1e3
            for name, side in sides.items()
            if way in side.microseconds
        }
        for way in ways
    ]
    peaks = {name: side.peak_bytes / 2**20 for name, side in sides.items()}
    rows = [
        [
            title if name == OURS else "",
            name,
            *(f"{times[name]:.4g}" if name in times else "" for times in columns),
            f"{peaks[name]:.0f}",
            f"{side.error:.0e}",
            "yes" if side.same_bits else "no",
        ]
        for name, side in sides.items()
    ]
    return [*rows, ["", "Best peer / phi", *map(_ratio, [*columns, peaks]), "", ""]]


def table(run: Run) -> str:
    ways = [REST, WHOLE, *([replayed(REST), replayed(WHOLE)] if run.device == "cuda" else [])]
    lines = [
        ["Job", "Side", *ways, "Peak MiB", "Error", "Same bits"],
        ["---"] * 2 + ["--:"] * (len(ways) + 2) + ["---"],
        *(row for title, sides in run.jobs.items() for row in _rows(title, sides, ways)),
    ]
    return f"{run.machine}. Milliseconds a step.\n\n{markdown_table(lines)}"


def publish(run: Run) -> None:
    replace_section(PAGE, f"jobs-{run.device}", table(run))
