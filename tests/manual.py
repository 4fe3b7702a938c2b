"""The manual's code blocks."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PAGES = ["README.md", *sorted(f"docs/{page.name}" for page in ROOT.glob("docs/*.md"))]
# Their commands build the library anew.
INSTALLING_PAGES = ["README.md", "docs/cpp.md", "docs/getting-started.md"]


def text_of(name):
    return (ROOT / name).read_text(encoding="utf-8")


def blocks(page, *languages):
    found = re.findall(r"^```(\w*)\n(.*?)^```", text_of(page), re.MULTILINE | re.DOTALL)
    return [code for language, code in found if language in languages]


def pages_with(*languages):
    return [page for page in PAGES if blocks(page, *languages)]
