"""The dtype that each output must have."""

import re

from tests.differential.compare import tensors_in
from tests.differential.spec import FLOATS, OPS

PREDICATES = re.compile(r"((less|greater)_(than|equal)|(not_)?equal|logical_\w+|all|any)(_raw)?")
# By the name of the output, or of the op.
FIXED = {
    "arg_max": "int32",
    "out_index": "int32",
    "summed_ids": "int64",
    "array_length": "int64",
    "nms": "int64",
}


def _expected(op, output, args, drawn):
    if fixed := FIXED.get(output) or FIXED.get(op) or args.get("dtype"):
        return fixed
    if PREDICATES.fullmatch(op):
        return "bool"
    if op in ("sum", "sum_raw", "prod") and drawn not in FLOATS:
        return "int64"
    return drawn


def expect_dtypes(op, args, drawn, results):
    """`drawn` is the dtype of the inputs that hold values."""
    outputs = OPS[op].outputs
    for output, result in zip(outputs, results if len(outputs) > 1 else [results], strict=True):
        expected = _expected(op, output, args, drawn)
        for tensor in tensors_in(result):
            assert tensor.dtype == expected, f"{output} is {tensor.dtype}, not {expected}"
