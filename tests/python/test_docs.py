import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.manual import INSTALLING_PAGES, PAGES, ROOT, blocks, pages_with, text_of

EXCERPTED = ("cpp", "c", "cmake", "yaml", "text")


def unindented(text):
    return re.sub(r"^ +", "", text, flags=re.MULTILINE)


@pytest.mark.parametrize("page", PAGES)
def test_every_block_has_a_language_that_is_tested(page):
    assert 2 * len(blocks(page, "python", "sh", *EXCERPTED)) == text_of(page).count("```")


@pytest.mark.parametrize("page", pages_with("python"))
def test_python_blocks_run(page):
    names = {}
    for code in blocks(page, "python"):
        if "import torch" in code:
            pytest.importorskip("torch")
        examples = doctest.DocTestParser().get_doctest(code, names, page, page, 0)
        failed, tried = doctest.DocTestRunner().run(examples, clear_globs=False)
        assert (failed, tried > 0) == (0, True)
        names = examples.globs


@pytest.mark.parametrize("page", pages_with(*EXCERPTED))
def test_other_code_is_an_excerpt_of_what_the_tests_build_and_run(page):
    paths = [ROOT / "ops.yaml", *ROOT.glob("examples/**/*"), *ROOT.glob("tests/**/*")]
    built = [path for path in paths if path.suffix in (".c", ".cc", ".h", ".txt", ".yaml")]
    sources = [unindented(text_of(path)) for path in built]
    for code in blocks(page, *EXCERPTED):
        assert any(unindented(code).strip() in source for source in sources), code


@pytest.mark.parametrize("page", [p for p in pages_with("sh") if p not in INSTALLING_PAGES])
def test_commands_run(page):
    pytest.importorskip("torchvision")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    script = "".join(blocks(page, "sh"))
    done = subprocess.run(["bash", "-ec", script], cwd=ROOT, env=os.environ | {"PATH": path})
    assert done.returncode == 0


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"(?<!\[)\]\(([\w./-]*)(?:#([\w-]+))?\)", text_of(page)):
        target = (ROOT / page).parent / name if name else ROOT / page
        assert target.exists(), name
        if anchor:
            titles = re.findall(r"^#+ (.*)", text_of(target), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]
