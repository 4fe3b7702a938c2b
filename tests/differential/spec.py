"""The ops of ops.yaml, read from the reference that the generator writes."""

import re
from dataclasses import dataclass
from pathlib import Path

REFERENCE = Path(__file__).resolve().parents[2] / "docs" / "ops.md"
FLOATS = ("float16", "bfloat16", "float32", "float64")
MAX_RANK = 12
COMPUTABLE = ("bool", "uint8", "int8", "int16", "int32", "int64", *FLOATS)


@dataclass(frozen=True)
class Op:
    name: str
    args: tuple
    outputs: tuple
    dtypes: tuple


def _names(parameters):
    plain = re.sub(r"\{[^}]*\}", "", parameters)
    return tuple(part.split("=")[0].split()[-1] for part in plain.split(",") if part.strip())


def _read():
    pattern = r"^    (\w+)\((.*)\) -> (.*)$[\s\S]*?^- Dtypes: (.*)$"
    found = re.findall(pattern, REFERENCE.read_text(encoding="utf-8"), re.MULTILINE)
    return {
        name: Op(
            name,
            _names(args),
            _names(outputs),
            tuple(d for d in COMPUTABLE if d in dtypes.split(", ") or dtypes.startswith("all")),
        )
        for name, args, outputs, dtypes in found
    }


OPS = _read()
