"""Includes run one way, as docs/architecture.md says."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# Folders on one line may not include each other.
LAYERS = [
    ["phi/common"],
    ["phi/core"],
    ["phi/backends"],
    ["phi/infermeta"],
    ["phi/kernels/funcs"],
    ["phi/kernels/cpu", "phi/kernels/gpu"],
    ["phi/kernels"],
    ["phi/capi"],
    ["python/src"],
]
HEIGHTS = {folder: height for height, layer in enumerate(LAYERS) for folder in layer}


def includes(*folders):
    for folder in folders:
        for path in (ROOT / folder).rglob("*"):
            if path.suffix in (".h", ".cc", ".cu", ".cuh"):
                text = path.read_text(encoding="utf-8")
                for included in re.findall(r'^#include "(.*)"', text, re.MULTILINE):
                    yield path.relative_to(ROOT), Path(included)


def test_no_file_includes_one_from_a_higher_layer():
    pairs = list(includes("phi", "python/src"))
    upwards = [
        f"{path} includes {included}"
        for path, included in pairs
        if path.parent != included.parent
        and HEIGHTS[str(included.parent)] >= HEIGHTS[str(path.parent)]
    ]
    assert (upwards, len(pairs) > 0) == ([], True)


def test_the_generator_shares_only_the_list_of_dtypes():
    outside = {
        str(included) for _, included in includes("codegen") if included.parts[0] != "codegen"
    }
    assert outside == {"phi/common/data_type_list.h"}
