"""Tables and charts of a run, and their place in the docs."""

import itertools
import json
import math
import statistics
from dataclasses import asdict, dataclass
from pathlib import Path

from benchmarks.common.pages import DOCS, markdown_table, replace_section, time_text
from benchmarks.common.timing import OURS
from benchmarks.race.measure import PEERS, Row

PAGE = DOCS / "performance.md"
# For every suite but the core.
SUITES_PAGE = PAGE.with_name("benchmarks.md")


@dataclass(frozen=True)
class Run:
    suite: str
    device: str
    seed: int | None
    machine: str
    rows: list[Row]

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self)), encoding="utf-8")

    @staticmethod
    def load(path: Path) -> "Run":
        saved = json.loads(path.read_text(encoding="utf-8"))
        return Run(**saved | {"rows": [Row(**row) for row in saved["rows"]]})

    @property
    def peers(self) -> list[str]:
        return [peer for peer in PEERS if any(peer in row.times for row in self.rows)]

    @property
    def large_rows(self) -> list[Row]:
        return [row for row in self.rows if row.floor]


def _best_peer(row: Row) -> float:
    return min(time for name, time in row.times.items() if name != OURS)


def table(run: Run) -> str:
    lines = [
        ["Family", "Case", "Shapes", "Floor", OURS, *run.peers, "Floor / phi", "Best peer / phi"],
        ["---"] * 3 + ["--:"] * (4 + len(run.peers)),
    ]
    for row in run.rows:
        ours = row.times[OURS]
        floor, share = (time_text(row.floor), f"{row.floor / ours:.0%}") if row.floor else ("", "")
        times = [time_text(row.times[n]) if n in row.times else "" for n in [OURS, *run.peers]]
        lines.append(
            [
                row.family,
                row.name,
                f"`{row.shapes}`",
                floor,
                *times,
                share,
                f"{_best_peer(row) / ours:.2f}",
            ]
        )
    return markdown_table(lines)


def families(run: Run) -> str:
    lines = [["Family", "Cases", "Eager / phi", "Best peer / phi", "Lowest"], ["---"] + ["--:"] * 4]
    for family, group in itertools.groupby(run.rows, lambda row: row.family):
        rows = list(group)
        over_best = [_best_peer(row) / row.times[OURS] for row in rows]
        over_eager = statistics.geometric_mean(row.times["eager"] / row.times[OURS] for row in rows)
        figures = (over_eager, statistics.geometric_mean(over_best), min(over_best))
        lines.append([family, str(len(rows)), *(f"{figure:.2f}" for figure in figures)])
    return markdown_table(lines)


def summary(run: Run) -> str:
    rows, size = (run.large_rows, "large") if run.large_rows else (run.rows, "small")
    over_eager = [row.times["eager"] / row.times[OURS] for row in rows]
    over_best = [_best_peer(row) / row.times[OURS] for row in rows]
    return (
        f"{run.machine}.\nGeometric means of the {len(over_eager)} {size} cases: "
        f"{statistics.geometric_mean(over_eager):.2f}x eager (lowest {min(over_eager):.2f}x), "
        f"{statistics.geometric_mean(over_best):.2f}x the best peer (lowest {min(over_best):.2f}x)."
    )


def _draw_chart(run: Run, path: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    rows, names = run.large_rows, [OURS, *run.peers]
    figure = Figure(figsize=(8, 1 + 0.11 * len(rows) * (len(names) + 1)), layout="constrained")
    axes = figure.subplots()
    for place, name in enumerate(names):
        centres = [i + place / (len(names) + 1) for i in range(len(rows))]
        shares = [100 * row.floor / row.times.get(name, math.inf) for row in rows]
        axes.barh(centres, shares, 1 / (len(names) + 1), label=name)
    axes.set_yticks(
        [i + 0.3 for i in range(len(rows))], [f"{row.family}: {row.name}" for row in rows]
    )
    axes.set(xlabel="Speed, as a percentage of the copy rate", ylim=(len(rows), -0.4))
    axes.axvline(100, color="black", linewidth=0.8)
    figure.legend(loc="outside upper right", ncols=len(names))
    path.parent.mkdir(exist_ok=True)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "phi"}):
        figure.savefig(path, metadata={"Date": None})


def publish(run: Run) -> None:
    """Rewrites the run's section of the performance page. Fresh sizes have their own."""
    key = f"{run.suite}-{run.device}" + ("" if run.seed is None else "-fresh")
    parts = [summary(run)]
    if run.seed is not None:
        parts[0] = f"At fresh sizes, from seed {run.seed}: {parts[0]}"
    elif run.suite == "core":
        _draw_chart(run, PAGE.parent / "charts" / f"{key}.svg")
        parts += [families(run), f"![Each case's speed against the copy rate](charts/{key}.svg)"]
    body = "\n\n".join([*parts, "<details><summary>Each case</summary>", table(run), "</details>"])
    replace_section(PAGE if run.suite == "core" else SUITES_PAGE, key, body)
