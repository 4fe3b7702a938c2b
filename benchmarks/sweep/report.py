"""What a sweep found: how the ratios are spread, and the worst cases."""

import json
import statistics
from dataclasses import asdict, dataclass
from pathlib import Path

from benchmarks.common.pages import markdown_table, time_text

# No case should be slower than this, against torch.
LEAST_RATIO = 0.9
BANDS = {"Under 100 KB": 100e3, "100 KB to 30 MB": 30e6, "Over 30 MB": float("inf")}


@dataclass(frozen=True)
class Result:
    """Times are microseconds."""

    number: int
    function: str
    dtype: str
    text: str
    floor_bytes: int
    floor: float
    ours: float
    eager: float

    @property
    def ratio(self) -> float:
        return self.eager / self.ours

    @property
    def band(self) -> str:
        return next(name for name, top in BANDS.items() if self.floor_bytes < top)


@dataclass(frozen=True)
class Sweep:
    device: str
    seed: int
    machine: str
    results: list[Result]

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self)), encoding="utf-8")

    @staticmethod
    def load(path: Path) -> "Sweep":
        saved = json.loads(path.read_text(encoding="utf-8"))
        return Sweep(**saved | {"results": [Result(**result) for result in saved["results"]]})


def _table(labels: list[str], figures: list[str], rows: list[list[str]]) -> str:
    return markdown_table([labels + figures, ["---"] * len(labels) + ["--:"] * len(figures), *rows])


def _spread(name: str, results: list[Result]) -> list[str]:
    ratios = [result.ratio for result in results]
    return [
        name,
        str(len(ratios)),
        f"{statistics.geometric_mean(ratios):.2f}",
        f"{min(ratios):.2f}",
        str(sum(ratio < LEAST_RATIO for ratio in ratios)),
    ]


def _cases(results: list[Result]) -> str:
    rows = [
        [
            str(result.number),
            f"{result.function} {result.dtype}",
            f"`{result.text}`",
            *map(time_text, (result.ours, result.eager)),
            f"{result.floor / result.ours:.0%}",
            f"{result.ratio:.2f}",
        ]
        for result in results
    ]
    return _table(["Case", "Op", "Shapes"], ["phi", "eager", "Floor / phi", "Eager / phi"], rows)


def text(sweep: Sweep, worst: int) -> str:
    results = sweep.results
    groups = {name: [r for r in results if r.band == name] for name in BANDS} | {"All": results}
    spread = _table(
        ["Bytes moved"],
        ["Cases", "Eager / phi, geometric mean", "Lowest", f"Under {LEAST_RATIO}"],
        [_spread(name, group) for name, group in groups.items() if group],
    )
    parts = [
        f"{sweep.machine}. Seed {sweep.seed}.",
        spread,
        "The worst against torch:",
        _cases(sorted(results, key=lambda result: result.ratio)[:worst]),
    ]
    # In a smaller case the time is that of the call, or the data is in a cache.
    if large := groups["Over 30 MB"]:
        slowest = sorted(large, key=lambda result: result.floor / result.ours)
        parts += ["The large cases furthest from the floor:", _cases(slowest[: worst // 2 + 1])]
    return "\n\n".join(parts)
