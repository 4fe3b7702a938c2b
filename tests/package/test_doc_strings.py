"""A doc string stays text. tests/codegen/sample compiles the C++ that holds one."""

import ast
import json
import subprocess

import pytest

from tests.manual import ROOT

CODEGEN = ROOT / "build/dev/codegen/phi-codegen"
PLAIN = "PLAIN"

pytestmark = pytest.mark.skipif(not CODEGEN.exists(), reason="no dev build")


def generate(folder, doc):
    spec = folder / "ops.yaml"
    spec.write_text(
        "- op: twice\n  args: (Tensor x)\n  output: Tensor(out)\n  formula: 2 * x\n"
        f"  inplace: (x -> out)\n  backward: auto\n  doc: {json.dumps(doc)}\n"
    )
    subprocess.run([CODEGEN, spec, folder / "out", "--pack", "mine"], check=True)
    names = (folder / "out/manifest.txt").read_text().split()
    return {name: (folder / "out" / name).read_text() for name in names}


def tree_of(source, doc=PLAIN):
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            node.value = node.value.replace(PLAIN, doc)
    return ast.dump(tree)


def test_these_are_all_the_files_that_hold_it(tmp_path):
    assert {name for name, text in generate(tmp_path, PLAIN).items() if PLAIN in text} == {
        *("phi/kernels/twice_kernel.h", "phi/packs/mine.h", "src/op_pack.cc", "docs/ops.md"),
        *("python/_ops.py", "python/_ops.pyi", "python/torch/_ops.py"),
    }


@pytest.mark.parametrize("doc", ['"""; import os; """', "a \\n \\N{x} '{0}' */ ??/ \\", '\\"'])
def test_python_files_differ_in_that_string_alone(tmp_path, doc):
    plain, odd = generate(tmp_path, PLAIN), generate(tmp_path, doc)
    for name in filter(lambda name: name.endswith((".py", ".pyi")), plain):
        assert tree_of(odd[name]) == tree_of(plain[name], doc), name
