"""What is found out about each side of a job."""

from dataclasses import dataclass, field

REST, WHOLE = "No products", "Whole step"


def replayed(way: str) -> str:
    return f"{way}, graph"


@dataclass
class Figures:
    error: float
    same_bits: bool
    peak_bytes: int
    # By the way that the step was run. One that does not apply to this side is absent.
    microseconds: dict[str, float] = field(default_factory=dict)
